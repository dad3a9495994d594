"""Adds what a shell call changed to the turn's baseline."""

import os

from interlock.gates.marks import NOT_KEPT, Mark, note_committed, stashes_if_named, uncommitted
from interlock.gates.state import State
from interlock.gates.turn import RECORD, SESSIONS, Turn, has_conflict_marker, same_text
from interlock.languages.catalogue import language_of
from interlock.model.globs import matches
from interlock.model.snapshot import Overlay, Snapshot
from interlock.model.verdict import Skipped
from interlock.repo.snapshots import Stored


def absorb(turn: Turn, mark: Mark) -> tuple[list[str], list[Skipped]]:
    """The paths that the call changed, and those that it may have but which cannot be compared.

    A call that the host never reported as ended may never have run, so it gets only the paths that it names.
    """
    head, dirty = uncommitted(turn, mark["command"])
    suspects = _touched_since(turn, mark, {*dirty, *_committed_meanwhile(turn, mark, head)})
    if not mark.get("ended"):
        suspects = {path for path in suspects if names(mark["command"], path)}
    unknown = {path for path in suspects if _cannot_compare(turn, mark, path)}
    then = _as_marked(turn, mark, suspects - unknown)
    changed = [path for path in sorted(suspects - unknown) if not same_text(then.read(path), turn.disk.read(path))]
    changed = _not_another_agents(turn, mark, changed)
    stashes = stashes_if_named(turn, mark["command"])
    if mark.get("ended") and (head != mark["head"] or stashes != mark["stashes"]):
        from interlock.gates.ownership import note_saved_work

        note_saved_work(turn, mark, head, stashes)
    if changed or stashes != mark["stashes"]:
        _add_to_baseline(turn, mark, head, then, changed)
    note_committed(turn, dirty)
    return changed, [Skipped(path, "no copy of it could be kept") for path in sorted(unknown)]


def _touched_since(turn: Turn, mark: Mark, listed_by_git: set[str]) -> set[str]:
    """Stamps tell of the files that were uncommitted at the mark or are the agent's, and git of the rest."""
    stamps = {path: entry["stamp"] for path, entry in turn.paths.items()}
    stamps |= {path: stamp for path, (stamp, _) in mark["dirty"].items()}
    return listed_by_git.difference(mark["dirty"]) | {path for path in stamps if turn.stamp(path) != stamps[path]}


def _cannot_compare(turn: Turn, mark: Mark, path: str) -> bool:
    """A container leaves data that only root may read. Code that cannot be read is an error."""
    if path in mark["dirty"]:
        return bool(mark["dirty"][path][1] == NOT_KEPT)
    return language_of(path) is None and turn.disk.is_unreadable(path)


def names(command: str, path: str) -> bool:
    """By its name, its folder, or a pattern such as `tests/*.py`."""
    folder, _, name = path.rpartition("/")
    words = [word.strip("\"'").removeprefix("./") for word in command.split()]
    patterns = [word for word in words if "*" in word and word.strip("*")]
    in_folder = bool(folder) and any(word.strip("./*") == folder for word in words)
    return name in command or in_folder or matches(path, patterns)


def _committed_meanwhile(turn: Turn, mark: Mark, head: str | None) -> set[str]:
    if head == mark["head"]:
        return set()
    from interlock.repo.compare import revisions

    empty = turn.repository.empty_tree()
    return set(revisions(turn.repository, mark["head"] or empty, head or empty).paths)


def _as_marked(turn: Turn, mark: Mark, paths: set[str]) -> Snapshot:
    committed = Stored(turn.repository.git, mark["head"]) if mark["head"] else None
    return Overlay(committed, {path: turn.fetch(mark["dirty"][path][1]) for path in paths if path in mark["dirty"]})


def _add_to_baseline(turn: Turn, mark: Mark, head: str | None, then: Snapshot, changed: list[str]) -> None:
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
        if not same_text(before, now) and not _is_new_conflict(mark, then.read(path), now):
            entry["before"] = turn.keep(before)
        elif path in known:
            entry["before"] = entry["left"]
        else:  # git brought all of it
            del turn.paths[path]


def _is_new_conflict(mark: Mark, then: bytes | None, now: bytes | None) -> bool:
    return "git" in mark["command"] and has_conflict_marker(now) and not has_conflict_marker(then)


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
