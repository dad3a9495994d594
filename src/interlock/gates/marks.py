"""A mark is the state of the checkout just before a shell call, from which to tell what the call changed."""

import os
from collections.abc import Container
from typing import Any

from interlock.gates.turn import Turn
from interlock.languages.catalogue import language_of
from interlock.policy.settings import POLICY_FILE
from interlock.policy.wiring import GIT_HOOK, LEFTHOOK_LOCAL, WIRING_FILES
from interlock.repo.status import status

Mark = dict[str, Any]
NOT_KEPT = ""
MAX_COPIES = 2_000
MAX_COPIED_BYTES = 64_000_000
_MAX_OPEN_CALLS = 64
_COMMAND_CHARACTERS = 20_000
# Git may ignore these, or be told not to look at them.
WATCHED = (POLICY_FILE, LEFTHOOK_LOCAL, *sorted(WIRING_FILES), f".git/hooks/{GIT_HOOK}")
_INSTALLED = frozenset(("node_modules", "site-packages"))
_IN_PROGRESS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply")


def open_call(turn: Turn, call: str, command: str) -> None:
    head, dirty = uncommitted(turn, command)
    note_committed(turn, dirty)
    turn.record.setdefault("since", head)  # where no prompt has said so
    turn.record["dirty"] = _copy_uncommitted(turn, {*dirty, *WATCHED})
    turn.calls[call] = {
        "command": command[:_COMMAND_CHARACTERS],
        "head": head,
        "start": starting_tree(turn, head),
        "stashes": stashes_if_named(turn, command),
        "dirty": turn.record["dirty"],
        "baseline": {path: entry["before"] for path, entry in turn.paths.items()},
    }
    for stale in list(turn.calls)[:-_MAX_OPEN_CALLS]:
        del turn.calls[stale]


def uncommitted(turn: Turn, command: str) -> tuple[str | None, set[str]]:
    """HEAD, and the paths that may differ from it. What a package manager installs is nobody's work."""
    head, dirty = status(turn.repository)
    paths = {path for path, blob in dirty.items() if blob or _INSTALLED.isdisjoint(path.split("/"))}
    if ".gitignore" in command or "info/exclude" in command:  # it may hide a file that it writes
        from interlock.repo.work import Work

        ignored = (path for path, state in Work(turn.repository).states.items() if state == "ignored")
        paths.update(path for path in ignored if path.rpartition("/")[2] in command)
    return head, paths


def note_committed(turn: Turn, dirty: Container[str]) -> None:
    """Where all is committed, whatever the agent adds next is its own."""
    for path, entry in turn.paths.items():
        if path not in dirty and entry["stamp"] and path not in WATCHED:
            entry["own"] = True


def starting_tree(turn: Turn, head: str | None) -> str | None:
    """HEAD, or what git has made of a merge or pick that is not committed yet."""
    if head is None or not any(os.path.exists(os.path.join(turn.repository.git_dir, name)) for name in _IN_PROGRESS):
        return head
    from interlock.repo.merges import starting_point

    return starting_point(turn.repository).tree


def stashes_if_named(turn: Turn, command: str) -> list[str]:
    if "stash" not in command:
        return []
    from interlock.repo.history import stashes

    return stashes(turn.repository)


def _copy_uncommitted(turn: Turn, paths: set[str]) -> dict[str, list[Any]]:
    """Git can give back any other file. A file is copied once for each change, and code first if there are too many."""
    earlier = turn.record.get("dirty", {})
    copies: dict[str, list[Any]] = {}
    count = size = 0
    for path in sorted(paths, key=lambda path: (path not in WATCHED, language_of(path) is None, path.count("/"), path)):
        stamp = turn.stamp(path)
        count, size = count + 1, size + (stamp[0] if stamp else 0)
        if path in earlier and earlier[path][0] == stamp:
            copies[path] = earlier[path]
        elif stamp is None:
            copies[path] = [None, None]
        elif count <= MAX_COPIES and size <= MAX_COPIED_BYTES and not turn.disk.is_unreadable(path):
            copies[path] = [stamp, turn.keep(turn.disk.read(path))]
        else:
            copies[path] = [stamp, NOT_KEPT]
    return copies
