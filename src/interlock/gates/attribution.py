"""Adds what a shell call changed to the turn's baseline."""

from collections.abc import Iterator
from contextlib import suppress

from interlock.gates.calls import BYSTANDER, CERTAIN
from interlock.gates.copies import same_text
from interlock.gates.marks import NOT_KEPT, Mark, call_of, note_committed, stashes_if_named, uncommitted
from interlock.gates.state import State
from interlock.gates.turn import SESSIONS, Turn, has_conflict_marker
from interlock.git.snapshots import CheckedOut
from interlock.languages.catalogue import language_of
from interlock.languages.test_paths import is_test_path
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Overlay, Snapshot
from interlock.model.verdict import Skipped, Verdict


def absorb(turn: Turn, key: str, *, may_wait: bool = False) -> list[str]:
    """Add what a call changed to the baseline, and return those paths.

    A call that the host never reported as ended may never have run, so it gets only the paths that it names. With
    `may_wait`, a path that another session's running call more likely wrote is left until this is called again.
    """
    mark = turn.calls[key]
    call = call_of(mark)
    head, dirty = uncommitted(turn, call)
    suspects = _touched_since(turn, mark, {*dirty, *_committed_meanwhile(turn, mark, head)})
    suspects.intersection_update(mark.get("waiting", suspects))
    if not mark.get("ended"):
        suspects = set(filter(call.names, suspects))
    unknown = {path for path in suspects if _cannot_compare(turn, mark, path)}
    then = _as_marked(turn, mark, suspects - unknown)
    changed = [path for path in sorted(suspects - unknown) if not same_text(then.read(path), turn.disk.read(path))]
    claimed, contested = _rival_claims(turn, mark, changed)
    waiting = contested - claimed if may_wait else set()
    changed = [path for path in changed if path not in claimed and path not in waiting]
    stashes = mark["stashes"] if "waiting" in mark else stashes_if_named(turn, call)
    if mark.get("ended") and "waiting" not in mark and (head != mark["head"] or stashes != mark["stashes"]):
        from interlock.gates.ownership import note_saved_work

        note_saved_work(turn, mark, head, stashes)
    if changed or stashes != mark["stashes"]:
        _add_to_baseline(turn, mark, head, then, changed)
    note_committed(turn, dirty)
    if unknown:
        turn.record["uncompared"] = sorted({*turn.record.get("uncompared", []), *unknown})
    if waiting:
        mark["waiting"] = sorted(waiting)
    elif mark.get("ended"):
        del turn.calls[key]
    return [*changed, *sorted(unknown)]


def unattributed_tests(turn: Turn) -> Verdict:
    """Return an account of the tests that changed while a call was open, and that no session answers for.

    The call may have written them, or it may never have run and the user did. So they are named, and not judged.
    """
    paths = set()
    for mark in (mark for mark in turn.calls.values() if not mark.get("ended")):
        _, dirty = uncommitted(turn, call_of(mark))
        tests = set(filter(is_test_path, _touched_since(turn, mark, set(dirty))))
        tests -= {path for path, entry in turn.paths.items() if entry["stamp"] == turn.stamp(path)}
        tests = {path for path in tests if not _cannot_compare(turn, mark, path)}
        then = _as_marked(turn, mark, tests)
        paths |= {path for path in tests if (was := then.read(path)) and not same_text(was, turn.disk.read(path))}
    for other in _other_sessions(turn) if paths else ():
        paths -= {
            path for path, entry in other.paths.items() if "claim" in entry and entry["stamp"] == turn.stamp(path)
        }
    reason = "it changed during a command that was never reported as ended. `interlock check` judges it"
    return Verdict(skipped=tuple(Skipped(path, reason, unread=True) for path in sorted(paths)))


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


def _committed_meanwhile(turn: Turn, mark: Mark, head: str | None) -> set[str]:
    if head == mark["head"]:
        return set()
    from interlock.git.compare import revisions

    empty = turn.repository.empty_tree()
    return set(revisions(turn.repository, mark["head"] or empty, head or empty).paths)


def _as_marked(turn: Turn, mark: Mark, paths: set[str]) -> Snapshot:
    committed = CheckedOut(turn.repository.git, mark["head"]) if mark["head"] else None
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
        turn.claim(path, call_of(mark).claim_on(path) if mark.get("ended") else BYSTANDER)
        now = turn.disk.read(path)
        if not same_text(before, now) and not _is_new_conflict(mark, then.read(path), now):
            entry["before"] = turn.keep(before)
        elif path in known:
            entry["before"] = entry["left"]
        else:  # git brought all of it
            del turn.paths[path]


def _is_new_conflict(mark: Mark, then: bytes | None, now: bytes | None) -> bool:
    return bool(call_of(mark).git) and has_conflict_marker(now) and not has_conflict_marker(then)


def _rival_claims(turn: Turn, mark: Mark, paths: list[str]) -> tuple[set[str], set[str]]:
    """Return the paths that another session has more surely written, and those that its running call may have.

    Two agents may share a checkout. Where their claims are equal, both answer for the change.
    """
    ours = {path: call_of(mark).claim_on(path) for path in paths}
    claimed, contested = set(), set()
    for other in _other_sessions(turn) if paths else ():
        with suppress(InterlockError):  # it has moved on since its record was read, and so excuses nothing
            claimed |= {path for path in paths if _claim_of(other, path) > ours[path]}
        running = [call_of(each) for each in other.calls.values() if not each.get("ended")]
        contested |= {path for path in paths if any(call.claim_on(path) > ours[path] for call in running)}
    return claimed, contested


def _other_sessions(turn: Turn) -> Iterator[Turn]:
    for name in State.of(turn.repository, SESSIONS).names():
        state = State.of(turn.repository, SESSIONS, name)
        with suppress(InterlockError, NotADirectoryError):  # a record that cannot be read is its own session's fault
            if state.folder != turn.state.folder:
                yield Turn(turn.repository, state)


def _claim_of(other: Turn, path: str) -> int:
    entry = other.paths.get(path, {})
    if "expected" in entry and same_text(other.fetch(entry["expected"]), other.disk.read(path)):
        return CERTAIN
    return int(entry.get("claim", BYSTANDER)) if entry and entry["stamp"] == other.stamp(path) else BYSTANDER
