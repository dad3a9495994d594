"""Adds what a shell call changed to the turn's baseline."""

import os

from interlock.gates.marks import NOT_KEPT, Mark
from interlock.gates.state import State
from interlock.gates.turn import RECORD, SESSIONS, Turn, has_conflict_marker, same_text
from interlock.model.snapshot import Overlay, Snapshot
from interlock.model.verdict import Skipped
from interlock.repo.snapshots import Stored
from interlock.repo.status import status


def absorb(turn: Turn, mark: Mark) -> tuple[list[str], list[Skipped]]:
    """The paths that the call changed, and those of them of which no copy had been kept.

    A call that the host never reported as ended may never have run, so it gets only the paths that it names.
    """
    head, dirty = status(turn.repository)
    suspects = {path for path in dirty if path not in mark["dirty"]} | _committed_meanwhile(turn, mark, head)
    suspects -= mark["dirty"].keys()
    suspects |= {path for path, (stamp, _) in mark["dirty"].items() if turn.stamp(path) != stamp}
    suspects |= {path for path, entry in turn.paths.items() if turn.stamp(path) != entry["stamp"]} - mark[
        "dirty"
    ].keys()
    if not mark.get("ended"):
        suspects = {path for path in suspects if names(mark["command"], path)}
    unknown = {path for path in suspects if path in mark["dirty"] and mark["dirty"][path][1] == NOT_KEPT}
    then = _as_marked(turn, mark, suspects - unknown)
    changed = [path for path in sorted(suspects - unknown) if not same_text(then.read(path), turn.disk.read(path))]
    changed = _not_another_agents(turn, mark, changed)
    if changed or mark["stashes"] or "stash" in mark["command"]:
        _rebase(turn, mark, head, then, changed)
    return changed, [Skipped(path, "too much is uncommitted for a copy to have been kept") for path in sorted(unknown)]


def names(command: str, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name in command or (bool(folder) and any(word.strip("\"'./*") == folder for word in command.split()))


def _committed_meanwhile(turn: Turn, mark: Mark, head: str | None) -> set[str]:
    if head == mark["head"]:
        return set()
    from interlock.repo.compare import revisions

    empty = turn.repository.empty_tree()
    return set(revisions(turn.repository, mark["head"] or empty, head or empty).paths)


def _as_marked(turn: Turn, mark: Mark, paths: set[str]) -> Snapshot:
    committed = Stored(turn.repository.git, mark["head"]) if mark["head"] else None
    return Overlay(committed, {path: turn.fetch(mark["dirty"][path][1]) for path in paths if path in mark["dirty"]})


def _rebase(turn: Turn, mark: Mark, head: str | None, then: Snapshot, changed: list[str]) -> None:
    from interlock.gates.arrivals import with_arrivals

    known = mark["baseline"]
    baseline = {path: turn.fetch(known[path]) if path in known else then.read(path) for path in changed}
    for path, (before, brought_users_work) in with_arrivals(turn, mark, head, then, baseline).items():
        entry = turn.paths.setdefault(path, {"left": turn.keep(then.read(path))})
        if brought_users_work:
            entry["own"] = False
        elif path not in known and path not in mark["dirty"]:
            entry["own"] = True
        turn.claim(path)
        now = turn.disk.read(path)
        left_in_conflict = (
            "git" in mark["command"] and has_conflict_marker(now) and not has_conflict_marker(then.read(path))
        )
        entry["before"] = entry["left"] if left_in_conflict or same_text(before, now) else turn.keep(before)
        if entry["before"] == entry["left"] and path not in known:
            del turn.paths[path]


def _not_another_agents(turn: Turn, mark: Mark, paths: list[str]) -> list[str]:
    """Two agents may share a checkout. A path that this call does not name is left to one with a better claim."""
    sessions = State.of(turn.repository, SESSIONS)
    others = [
        State(sessions.path(name)) for name in sessions.names() if paths and sessions.path(name) != turn.state.folder
    ]
    for state in others:
        if os.path.exists(state.path(RECORD)):
            other = Turn(turn.repository, state)
            paths = [path for path in paths if names(mark["command"], path) or not _has_claim(other, path)]
    return paths


def _has_claim(other: Turn, path: str) -> bool:
    entry = other.paths.get(path)
    if entry and entry["stamp"] == other.stamp(path):
        return True
    try:
        if entry and "expected" in entry and same_text(other.fetch(entry["expected"]), other.disk.read(path)):
            return True
    except FileNotFoundError:  # the other session has moved on since its record was read
        return False
    return any(names(call["command"], path) for call in other.calls.values())
