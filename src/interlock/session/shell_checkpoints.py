"""Finds what a shell call changed, by comparing the checkout with a checkpoint from just before it."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress

from interlock.git.snapshots import CheckedOut
from interlock.git.status import status
from interlock.languages.catalogue import language_of
from interlock.model.errors import InterlockError
from interlock.model.snapshot import MAX_FILE_BYTES, Overlay, Snapshot
from interlock.model.verdict import Failure, Skipped, Verdict
from interlock.policy.settings import POLICY_FILE
from interlock.policy.wiring import GIT_HOOK, LEFTHOOK_LOCAL, WIRING_FILES
from interlock.session.calls import CERTAIN, UNLIKELY, CallSummary
from interlock.session.copies import NOT_KEPT, same_text
from interlock.session.turn import ChangedPath, Checkpoint, Dirty, Turn, all_turns

MAX_COPIES = 2_000
MAX_COPIED_BYTES = 64_000_000
_MAX_OPEN_CALLS = 64
_MAX_OWN_STASHES = 100
# Git may ignore these, or be told not to look at them.
_WATCHED = (POLICY_FILE, LEFTHOOK_LOCAL, *sorted(WIRING_FILES), f".git/hooks/{GIT_HOOK}")
_INSTALLED = frozenset(("node_modules", "site-packages"))
_IN_PROGRESS = ("MERGE_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply")


def open_checkpoint(turn: Turn, key: str, call: CallSummary) -> None:
    """Record the state of the checkout before a call."""
    head, dirty = _uncommitted(turn, call)
    _mark_committed_as_own(turn, dirty)
    turn.since = turn.since or head  # where no prompt has said so
    turn.dirty = _copy_uncommitted(turn, dict.fromkeys(_WATCHED, True) | dirty)
    baseline = {path: changed.before for path, changed in turn.paths.items()}
    turn.calls[key] = Checkpoint(call, head, _starting_tree(turn, head), _stashes(turn, call), turn.dirty, baseline)
    for stale in list(turn.calls)[:-_MAX_OPEN_CALLS]:
        del turn.calls[stale]


def attribute_changes(turn: Turn, key: str, *, may_wait: bool = False) -> list[str]:
    """Add what a call changed to the turn, and return those paths.

    A call that the host never reported as ended may never have run, so it gets only the paths that it names. With
    `may_wait`, a path that another session's running call more likely wrote is left until this is called again.
    """
    checkpoint = turn.calls[key]
    head, dirty = _uncommitted(turn, checkpoint.call)
    touched = _touched_since(turn, checkpoint, {*dirty, *_committed_since(turn, checkpoint, head)})
    touched.intersection_update(checkpoint.waiting or touched)
    if not checkpoint.ended:
        touched = set(filter(checkpoint.call.names, touched))
    unknown = {path for path in touched if _cannot_compare(turn, checkpoint, path)}
    then = _files_at(turn, checkpoint, touched - unknown)
    changed = [path for path in sorted(touched - unknown) if not same_text(then.read(path), turn.disk.read(path))]
    claimed, contested = _claims_of_others(turn, checkpoint.call, changed)
    waiting = contested - claimed if may_wait else set()
    changed = [path for path in changed if path not in claimed and path not in waiting]
    stashes = checkpoint.stashes if checkpoint.waiting else _stashes(turn, checkpoint.call)
    if checkpoint.ended and not checkpoint.waiting and (head != checkpoint.head or stashes != checkpoint.stashes):
        _record_own_commits(turn, checkpoint, head, stashes)
    if changed or stashes != checkpoint.stashes:
        _add_to_turn(turn, checkpoint, head, then, changed)
    _mark_committed_as_own(turn, dirty)
    turn.uncompared = sorted({*turn.uncompared, *unknown})
    if waiting:
        checkpoint.waiting = sorted(waiting)
    elif checkpoint.ended:
        del turn.calls[key]
    return [*changed, *sorted(unknown)]


def uncompared_files(turn: Turn) -> Verdict:
    """Return a verdict that names the files which calls changed, but of which no copy had been kept."""
    reason = "it changed, and no copy of its earlier content could be kept"
    skipped = tuple(Skipped(path, reason, unread=language_of(path) is not None) for path in turn.uncompared)
    hint = "Tell the user, who can see what `interlock check` makes of it. Their next prompt clears this."
    tests = [path for path in turn.uncompared if language_of(path) and _is_test(path)]
    return Verdict(skipped=skipped, errors=tuple(Failure(f"{path}: {reason}.", hint, path) for path in tests))


def unattributed_tests(turn: Turn) -> Verdict:
    """Return a verdict that names the tests which changed while a call was open, and that no session answers for.

    The call may have written them, or it may never have run and the user did. So they are named, and not judged.
    """
    paths = set()
    for checkpoint in (each for each in turn.calls.values() if not each.ended):
        _, dirty = _uncommitted(turn, checkpoint.call)
        tests = set(filter(_is_test, _touched_since(turn, checkpoint, set(dirty))))
        tests -= {path for path, changed in turn.paths.items() if changed.stamp == turn.stamp(path)}
        tests = {path for path in tests if not _cannot_compare(turn, checkpoint, path)}
        then = _files_at(turn, checkpoint, tests)
        paths |= {path for path in tests if (was := then.read(path)) and not same_text(was, turn.disk.read(path))}
    for other in _other_turns(turn) if paths else ():
        claimed = {path: changed for path, changed in other.paths.items() if changed.claim is not None}
        paths -= {path for path, changed in claimed.items() if changed.stamp == turn.stamp(path)}
    reason = "it changed during a command that was never reported as ended. `interlock check` judges it"
    return Verdict(skipped=tuple(Skipped(path, reason, unread=True) for path in sorted(paths)))


def own_paths(turn: Turn, head: str | None = None) -> set[str]:
    """Return the paths whose uncommitted content is all the agent's, and so the agent's to throw away."""
    # An edit does not wait for git, so whether it started from a clean file is found out here.
    if undecided := {path: changed for path, changed in turn.paths.items() if changed.own is None}:
        committed = CheckedOut(turn.repository.git, head or turn.repository.head() or turn.repository.empty_tree())
        for path, changed in undecided.items():
            changed.own = same_text(turn.copies.read(changed.before), committed.read(path))
    return {path for path, changed in turn.paths.items() if changed.own}


def _uncommitted(turn: Turn, call: CallSummary) -> tuple[str | None, dict[str, bool]]:
    """Return HEAD, and whether git tracks each path that may differ from it. Installed packages are nobody's work."""
    head, dirty, _ = status(turn.repository)
    paths = {path: bool(blob) for path, blob in dirty.items() if blob or _INSTALLED.isdisjoint(path.split("/"))}
    turn.ignored |= dict.fromkeys(paths, False)
    if call.edits_ignores:  # it may hide a file that it writes
        from interlock.git.local_work import LocalWork

        ignored = (path for path, state in LocalWork(turn.repository).states.items() if state == "ignored")
        paths.update((path, False) for path in ignored if call.names_file(path))
    return head, paths


def _mark_committed_as_own(turn: Turn, dirty: Container[str]) -> None:
    """Mark each path with nothing uncommitted as the agent's own, since no work of the user's can be lost there."""
    for path, changed in turn.paths.items():
        if path not in dirty and changed.stamp and path not in _WATCHED:
            changed.own = True


def _starting_tree(turn: Turn, head: str | None) -> str | None:
    """Return HEAD, or what git has made of a merge or pick that is not committed yet."""
    has_mark = any(os.path.exists(os.path.join(turn.repository.git_dir, name)) for name in _IN_PROGRESS)
    if head is None or not (has_mark or turn.repository.root_refs("CHERRY_PICK_HEAD")):
        return head
    from interlock.git.merges import starting_point

    return starting_point(turn.repository).tree


def _stashes(turn: Turn, call: CallSummary) -> list[str]:
    """Return the stash's entries, if the call names the stash."""
    if "stash" not in call.git:
        return []
    from interlock.git.history import stashes

    return stashes(turn.repository)


def _copy_uncommitted(turn: Turn, is_tracked: dict[str, bool]) -> Dirty:
    """Return the stamp and a copy of each path. Git can give back any other file.

    A file is copied once for each change. However many there are, tracked files and tests are, and code comes next.
    """
    is_crowded = len(is_tracked) > MAX_COPIES
    vital = {path for path, tracked in is_tracked.items() if tracked or not is_crowded or _is_test(path)}

    def rank(path: str) -> tuple[bool, bool, bool, str]:
        return path not in _WATCHED, path not in vital, not language_of(path), path

    copies: Dirty = {}
    count = size = 0
    for path in sorted(is_tracked, key=rank):
        stamp, earlier = turn.stamp(path), turn.dirty.get(path)
        cost = min(stamp[0], MAX_FILE_BYTES) if stamp else 0
        fits = (count < MAX_COPIES or path in vital) and size + cost <= MAX_COPIED_BYTES
        if earlier and earlier[0] == stamp and (earlier[1] != NOT_KEPT or not fits):
            copies[path] = earlier
        elif stamp is None:
            copies[path] = None, None
        elif fits and not turn.disk.is_unreadable(path):
            copies[path] = stamp, turn.copies.keep(turn.disk.read(path))
        else:
            copies[path] = stamp, NOT_KEPT
        if copies[path][1]:
            count, size = count + 1, size + cost
    return copies


def _is_test(path: str) -> bool:
    from interlock.languages.test_paths import is_test_path

    return is_test_path(path)


def _touched_since(turn: Turn, checkpoint: Checkpoint, listed_by_git: set[str]) -> set[str]:
    """Return the paths that may have changed. Stamps tell of uncommitted files and the agent's, and git of the rest."""
    stamps = {path: changed.stamp for path, changed in turn.paths.items()}
    stamps |= {path: stamp for path, (stamp, _) in checkpoint.dirty.items()}
    return listed_by_git.difference(checkpoint.dirty) | {path for path in stamps if turn.stamp(path) != stamps[path]}


def _cannot_compare(turn: Turn, checkpoint: Checkpoint, path: str) -> bool:
    """Return whether a file has no copy, or is data that only root may read. Unreadable code is an error instead."""
    if path in checkpoint.dirty:
        return checkpoint.dirty[path][1] == NOT_KEPT
    return language_of(path) is None and turn.disk.is_unreadable(path)


def _committed_since(turn: Turn, checkpoint: Checkpoint, head: str | None) -> set[str]:
    if head == checkpoint.head:
        return set()
    from interlock.git.compare import revisions

    empty = turn.repository.empty_tree()
    return set(revisions(turn.repository, checkpoint.head or empty, head or empty).paths)


def _files_at(turn: Turn, checkpoint: Checkpoint, paths: set[str]) -> Snapshot:
    """Return a snapshot in which these paths are as they were at the checkpoint."""
    committed = CheckedOut(turn.repository.git, checkpoint.head) if checkpoint.head else None
    copied = {path: turn.copies.read(checkpoint.dirty[path][1]) for path in paths if path in checkpoint.dirty}
    return Overlay(committed, copied)


def _add_to_turn(turn: Turn, checkpoint: Checkpoint, head: str | None, then: Snapshot, paths: list[str]) -> None:
    from interlock.git.merges import has_conflict_marker
    from interlock.session.upstream_changes import CallEnd, with_upstream_changes

    known, call = checkpoint.baseline, checkpoint.call
    baseline = {path: turn.copies.read(known[path]) if path in known else then.read(path) for path in paths}
    end = CallEnd(head, _starting_tree(turn, head), _stashes(turn, call))
    for path, (before, has_users_work) in with_upstream_changes(turn, checkpoint, end, then, baseline).items():
        was, now = then.read(path), turn.disk.read(path)
        copy = turn.copies.keep(was)
        changed = turn.paths.setdefault(path, ChangedPath(copy, copy, None))
        if has_users_work:
            changed.own = False
        elif path not in known and path not in checkpoint.dirty:
            changed.own = True
        turn.record_write(path, call.likelihood_for(path) if checkpoint.ended else UNLIKELY)
        is_new_conflict = bool(call.git) and has_conflict_marker(now) and not has_conflict_marker(was)
        if not same_text(before, now) and not is_new_conflict:
            changed.before = turn.copies.keep(before)
        elif path in known:
            changed.before = changed.left
        else:  # git brought all of it
            del turn.paths[path]


def _record_own_commits(turn: Turn, checkpoint: Checkpoint, head: str | None, stashes: list[str]) -> None:
    """Record the commits and stashes that a call made, unless they hold any of the user's work."""
    from interlock.git.history import moves_since
    from interlock.git.local_work import LocalWork

    users_paths = checkpoint.dirty.keys() - own_paths(turn, checkpoint.head)
    if re.search(r"\b(stash\s+(pop|apply)|git\s+(reset|apply))\b", checkpoint.call.git):
        return  # it may have saved work that was not on disk at the checkpoint
    work = LocalWork(turn.repository)
    for stash in set(stashes).difference(checkpoint.stashes):
        if users_paths.isdisjoint(path for path, _, _ in work.stashed_files(stash)):
            turn.own_stashes = [*turn.own_stashes, stash][-_MAX_OWN_STASHES:]
    previous = checkpoint.head
    if not previous or not head or head == previous:
        return
    for move in moves_since(turn.repository, previous):
        amends_own = move.subject.startswith("commit (amend)") and previous in turn.own_commits
        is_new = move.subject.startswith("commit:") or amends_own
        if is_new and users_paths.isdisjoint(LocalWork(turn.repository).changed(previous, move.id)):
            turn.own_commits.append(move.id)
        previous = move.id


def _claims_of_others(turn: Turn, call: CallSummary, paths: list[str]) -> tuple[set[str], set[str]]:
    """Return the paths that another session more likely wrote, and those that its running call may have.

    Two agents may share a checkout. Where their claims are equal, both answer for the change.
    """
    ours = {path: call.likelihood_for(path) for path in paths}
    claimed, contested = set(), set()
    for other in _other_turns(turn) if paths else ():
        with suppress(InterlockError):  # it has moved on since its turn was read, and so excuses nothing
            claimed |= {path for path in paths if _claim_of(other, path) > ours[path]}
        running = [each.call for each in other.calls.values() if not each.ended]
        contested |= {path for path in paths if any(each.likelihood_for(path) > ours[path] for each in running)}
    return claimed, contested


def _other_turns(turn: Turn) -> Iterator[Turn]:
    return (other for other in all_turns(turn.repository) if other.store.directory != turn.store.directory)


def _claim_of(other: Turn, path: str) -> int:
    if (changed := other.paths.get(path)) is None:
        return UNLIKELY
    if other.is_expected(path, other.disk.read(path)):
        return CERTAIN
    return changed.claim if changed.claim is not None and changed.stamp == other.stamp(path) else UNLIKELY
