"""A mark is the state of the checkout just before a shell call, from which to tell what the call changed."""

import os
from collections.abc import Container
from typing import Any

from interlock.gates.calls import Call
from interlock.gates.turn import Turn
from interlock.git.status import status
from interlock.languages.catalogue import language_of
from interlock.languages.test_paths import is_test_path
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.policy.settings import POLICY_FILE
from interlock.policy.wiring import GIT_HOOK, LEFTHOOK_LOCAL, WIRING_FILES

Mark = dict[str, Any]
NOT_KEPT = ""
MAX_COPIES = 2_000
MAX_COPIED_BYTES = 64_000_000
_MAX_OPEN_CALLS = 64
# Git may ignore these, or be told not to look at them.
WATCHED = (POLICY_FILE, LEFTHOOK_LOCAL, *sorted(WIRING_FILES), f".git/hooks/{GIT_HOOK}")
_INSTALLED = frozenset(("node_modules", "site-packages"))
_IN_PROGRESS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply")


def open_call(turn: Turn, key: str, call: Call) -> None:
    head, dirty = uncommitted(turn, call)
    note_committed(turn, dirty)
    turn.record.setdefault("since", head)  # where no prompt has said so
    turn.record["dirty"] = _copy_uncommitted(turn, dict.fromkeys(WATCHED, True) | dirty)
    turn.calls[key] = {
        "call": call,
        "head": head,
        "start": starting_tree(turn, head),
        "stashes": stashes_if_named(turn, call),
        "dirty": turn.record["dirty"],
        "baseline": {path: entry["before"] for path, entry in turn.paths.items()},
    }
    for stale in list(turn.calls)[:-_MAX_OPEN_CALLS]:
        del turn.calls[stale]


def call_of(mark: Mark) -> Call:
    return Call(*mark["call"])


def uncommitted(turn: Turn, call: Call) -> tuple[str | None, dict[str, bool]]:
    """Return HEAD, and whether git tracks each path that may differ from it. Installed packages are nobody's work."""
    head, dirty = status(turn.repository)
    paths = {path: bool(blob) for path, blob in dirty.items() if blob or _INSTALLED.isdisjoint(path.split("/"))}
    turn.record["ignored"] = turn.record.get("ignored", {}) | dict.fromkeys(paths, False)
    if call.edits_ignores:  # it may hide a file that it writes
        from interlock.git.work import Work

        ignored = (path for path, state in Work(turn.repository).states.items() if state == "ignored")
        paths.update((path, False) for path in ignored if call.names_file(path))
    return head, paths


def note_committed(turn: Turn, dirty: Container[str]) -> None:
    """Mark each path with nothing uncommitted as the agent's own, since no work of the user's can be lost there."""
    for path, entry in turn.paths.items():
        if path not in dirty and entry["stamp"] and path not in WATCHED:
            entry["own"] = True


def starting_tree(turn: Turn, head: str | None) -> str | None:
    """HEAD, or what git has made of a merge or pick that is not committed yet."""
    if head is None or not any(os.path.exists(os.path.join(turn.repository.git_dir, name)) for name in _IN_PROGRESS):
        return head
    from interlock.git.merges import starting_point

    return starting_point(turn.repository).tree


def stashes_if_named(turn: Turn, call: Call) -> list[str]:
    if "stash" not in call.git:
        return []
    from interlock.git.history import stashes

    return stashes(turn.repository)


def _copy_uncommitted(turn: Turn, is_tracked: dict[str, bool]) -> dict[str, list[Any]]:
    """Return the stamp and a copy of each path. Git can give back any other file.

    A file is copied once for each change. However many there are, tracked files and tests are, and code comes next.
    """
    earlier = turn.record.get("dirty", {})
    is_crowded = len(is_tracked) > MAX_COPIES
    vital = {path for path, tracked in is_tracked.items() if tracked or not is_crowded or is_test_path(path)}
    copies: dict[str, list[Any]] = {}
    count = size = 0
    for path in sorted(
        is_tracked, key=lambda path: (path not in WATCHED, path not in vital, not language_of(path), path)
    ):
        stamp = turn.stamp(path)
        cost = min(stamp[0], MAX_FILE_BYTES) if stamp else 0
        fits = (count < MAX_COPIES or path in vital) and size + cost <= MAX_COPIED_BYTES
        if path in earlier and earlier[path][0] == stamp and (earlier[path][1] != NOT_KEPT or not fits):
            copies[path] = earlier[path]
        elif stamp is None:
            copies[path] = [None, None]
        elif fits and not turn.disk.is_unreadable(path):
            copies[path] = [stamp, turn.keep(turn.disk.read(path))]
        else:
            copies[path] = [stamp, NOT_KEPT]
        if copies[path][1]:
            count, size = count + 1, size + cost
    return copies
