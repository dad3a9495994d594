"""Keeps code that git brought during a shell call, by pull, merge, checkout or stash, out of the agent's work.

Each such change is a step from one snapshot to another. The baseline takes the same step, so what is left between the
baseline and the disk is the agent's own.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.git import history
from interlock.git.compare import revisions
from interlock.git.repository import Repository
from interlock.git.snapshots import CheckedOut
from interlock.model.snapshot import Overlay, Snapshot
from interlock.session.copies import NOT_KEPT
from interlock.session.turn import Checkpoint, Turn

Files = dict[str, bytes | None]
Step = tuple[str | None, str | None]

# How the reflog words a move to other people's commits. Any other move, an unnamed one too, is the agent's.
_FOREIGN_MOVES = (
    "pull",
    "merge",
    "checkout",
    "reset",
    "rebase",
    "cherry-pick",
    "commit (merge)",
    "commit (cherry-pick)",
)
_HEAD_MOVERS = r"\bgit\s+(commit|pull|merge|checkout|switch|reset|rebase|cherry-pick)\b"
# These bring a revision's content and leave no trace in the reflog.
_UNLOGGED = r"\bgit\b[^;&|\n]*?\s(checkout|restore|cherry-pick|merge(?=[^;&|\n]*--squash))\s([^;&|\n]*)"
_MAX_NAMED_REVISIONS = 8
# Both capture what may hold the entry's number.
_APPLIES_STASH = r"\bstash\s+(?:pop|apply|branch)\b([^;&|\n]*)"
_TAKES_FROM_STASH = r"\b(?:checkout|restore)\b[^;&|\n]*?[\s='\"]stash(@\{\d+\}|(?=\s))"
_MAKES_STASH = r"\bgit\s+stash\b(?!\s+(?:pop|apply|branch|list|show|drop))"


class CallEnd(NamedTuple):
    """Git's state after a call, in the same terms as its checkpoint."""

    head: str | None
    start: str | None
    stashes: list[str]


def with_upstream_changes(
    turn: Turn, checkpoint: Checkpoint, end: CallEnd, then: Snapshot, baseline: Files
) -> dict[str, tuple[bytes | None, bool]]:
    """Return each path's baseline with what git brought, and whether that included someone's uncommitted work."""
    repository = turn.repository
    baseline = dict(baseline)
    for stash in (stash for stash in end.stashes if stash not in checkpoint.stashes):
        _follow_stash(turn, checkpoint, stash, then, baseline)
    for old, new in (*_moves_of_head(repository, checkpoint, end), *_unlogged_steps(repository, checkpoint)):
        _take_step(repository, baseline, _stored(repository, old), _stored(repository, new))
    committed = dict(baseline)
    for stash in _applied_stashes(checkpoint, end.stashes):
        _take_step(repository, baseline, _stored(repository, f"{stash}^1"), _others_part(turn, stash))
    return {path: (before, before != committed[path]) for path, before in baseline.items()}


def _take_step(repository: Repository, baseline: Files, old: Snapshot, new: Snapshot) -> None:
    for path, before in baseline.items():
        baseline[path] = history.carry_over(repository, before, old.read(path), new.read(path))


def _stored(repository: Repository, tree: str | None) -> Snapshot:
    return CheckedOut(repository.git, tree) if tree else Overlay(None, {})


def _moves_of_head(repository: Repository, checkpoint: Checkpoint, end: CallEnd) -> Iterator[Step]:
    """Yield HEAD's moves to other people's commits. Moves in a row are one step, or a rebase would bring our own."""
    commands = checkpoint.call.git
    moves = history.moves_since(repository, checkpoint.head) if end.head and end.head != checkpoint.head else []
    is_reflog_unreliable = not moves or "GIT_REFLOG_ACTION" in commands
    only_commits = set(re.findall(_HEAD_MOVERS, commands)) == {"commit"} and checkpoint.start == checkpoint.head
    if is_reflog_unreliable and only_commits:
        return
    since = position = checkpoint.start
    for move in moves:
        if not move.subject.startswith(_FOREIGN_MOVES):
            if position != since:
                yield since, position
            since = move.id
        position = move.id
    if end.start != since:
        yield since, end.start


def _unlogged_steps(repository: Repository, checkpoint: Checkpoint) -> Iterator[Step]:
    """Yield the steps that the reflog lacks. Going back to the branch's own commit is none: it undoes a new test."""
    if (head := checkpoint.head) is None:
        return
    for verb, rest in re.findall(_UNLOGGED, checkpoint.call.git):
        words = [word.removeprefix("--source=").strip("\"'") for word in rest.partition(" -- ")[0].split()]
        if verb == "checkout" and len([word for word in rest.split() if not word.startswith("-")]) < 2:
            continue  # a change of branch, which the reflog has
        for word in [word for word in words if re.fullmatch(r"(?!stash$)\w[\w./~^-]*", word)][:_MAX_NAMED_REVISIONS]:
            commit = repository.find_commit(word)
            if commit and not history.is_ancestor(repository, commit, head):
                yield _start_of(repository, verb, commit, head), commit


def _start_of(repository: Repository, verb: str, commit: str, head: str) -> str | None:
    if verb == "merge":
        return repository.merge_base(head, commit)
    return repository.find_commit(f"{commit}^") if verb == "cherry-pick" else head


def _follow_stash(turn: Turn, checkpoint: Checkpoint, stash: str, then: Snapshot, baseline: Files) -> None:
    """Take the baseline back to HEAD with the disk, and store it for when the stash is applied."""
    committed = _stored(turn.repository, f"{stash}^1")
    stored = turn.stashed[stash] = {}
    for path in _stashed_files(turn.repository, stash):
        if path in checkpoint.baseline:
            stored[path] = checkpoint.baseline[path]
        elif path not in checkpoint.dirty:
            stored[path] = turn.copies.keep(then.read(path))
        elif checkpoint.dirty[path][1] != NOT_KEPT:
            stored[path] = checkpoint.dirty[path][1]
        if path in baseline:
            baseline[path] = committed.read(path)


def _applied_stashes(checkpoint: Checkpoint, stashes_now: list[str]) -> list[str]:
    earlier, commands = checkpoint.stashes, checkpoint.call.git
    asked = re.findall(_APPLIES_STASH, commands) + re.findall(_TAKES_FROM_STASH, commands)
    if not asked or re.search(_MAKES_STASH, commands):
        return [stash for stash in earlier if asked and stash not in stashes_now]  # it may have popped its own
    numbers = [int(number[1]) if (number := re.search(r"[{\s](\d+)\b", rest)) else 0 for rest in asked]
    named = [earlier[number] for number in numbers if number < len(earlier)]
    return [stash for stash in earlier if stash in named or stash not in stashes_now]


def _others_part(turn: Turn, stash: str) -> Snapshot:
    """Return what a stash holds, less what the agent itself had put there."""
    baselines = {path: turn.copies.read(copy) for path, copy in turn.stashed.get(stash, {}).items()}
    return Overlay(_stored(turn.repository, f"{stash}^1"), _stashed_files(turn.repository, stash) | baselines)


def _stashed_files(repository: Repository, stash: str) -> Files:
    tracked = revisions(repository, f"{stash}^1", stash)
    untracked = _stored(repository, repository.find_commit(f"{stash}^3"))
    files = {path: tracked.new.read(path) for path in tracked.paths}
    return files | {path: untracked.read(path) for path in untracked.paths()}
