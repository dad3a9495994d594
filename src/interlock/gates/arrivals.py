"""Code that git brought during a shell call, by pull, merge, checkout or stash, is not the agent's.

Each arrival is a step from one snapshot to another. The baseline takes the same step, so what is left between the
baseline and the disk is the agent's own work.
"""

import re
from collections.abc import Iterator

from interlock.gates.marks import NOT_KEPT, Mark, call_of, starting_tree, stashes_if_named
from interlock.gates.turn import Turn
from interlock.git import history
from interlock.git.compare import revisions
from interlock.git.repository import Repository
from interlock.git.snapshots import CheckedOut
from interlock.model.snapshot import Overlay, Snapshot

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
_TRACELESS = r"\bgit\b[^;&|\n]*?\s(checkout|restore|cherry-pick|merge(?=[^;&|\n]*--squash))\s([^;&|\n]*)"
_MAX_NAMED_REVISIONS = 8
# Both capture what may hold the entry's number.
_APPLIES_STASH = r"\bstash\s+(?:pop|apply|branch)\b([^;&|\n]*)"
_TAKES_FROM_STASH = r"\b(?:checkout|restore)\b[^;&|\n]*?[\s='\"]stash(@\{\d+\}|(?=\s))"
_MAKES_STASH = r"\bgit\s+stash\b(?!\s+(?:pop|apply|branch|list|show|drop))"


def with_arrivals(
    turn: Turn, mark: Mark, head: str | None, then: Snapshot, baseline: Files
) -> dict[str, tuple[bytes | None, bool]]:
    """Each path's baseline with the arrivals in it, and whether they included someone's uncommitted work."""
    repository = turn.repository
    baseline = dict(baseline)
    stashes = stashes_if_named(turn, call_of(mark))
    for stash in (stash for stash in stashes if stash not in mark["stashes"]):
        _put_away(turn, mark, stash, then, baseline)
    for old, new in (*_moves_of_head(turn, mark, head), *_traceless_steps(repository, mark)):
        _take_step(repository, baseline, _stored(repository, old), _stored(repository, new))
    committed = dict(baseline)
    for stash in _applied(mark, stashes):
        _take_step(repository, baseline, _stored(repository, f"{stash}^1"), _others_part(turn, stash))
    return {path: (before, before != committed[path]) for path, before in baseline.items()}


def _take_step(repository: Repository, baseline: Files, old: Snapshot, new: Snapshot) -> None:
    for path, before in baseline.items():
        baseline[path] = history.carry_over(repository, before, old.read(path), new.read(path))


def _stored(repository: Repository, tree: str | None) -> Snapshot:
    return CheckedOut(repository.git, tree) if tree else Overlay(None, {})


def _moves_of_head(turn: Turn, mark: Mark, head: str | None) -> Iterator[Step]:
    """Moves in a row are one step, or a rebase would seem to bring the agent's own commits."""
    moves = history.moves_since(turn.repository, mark["head"]) if head and head != mark["head"] else []
    reflog_is_no_witness = not moves or "GIT_REFLOG_ACTION" in call_of(mark).git
    only_commits = set(re.findall(_HEAD_MOVERS, call_of(mark).git)) == {"commit"} and mark["start"] == mark["head"]
    if reflog_is_no_witness and only_commits:
        return
    since = position = mark["start"]
    for move in moves:
        if not move.subject.startswith(_FOREIGN_MOVES):
            if position != since:
                yield since, position
            since = move.id
        position = move.id
    if (now := starting_tree(turn, head)) != since:
        yield since, now


def _traceless_steps(repository: Repository, mark: Mark) -> Iterator[Step]:
    """Going back to one of the branch's own commits is not among them: that is how a new test gets undone."""
    for verb, rest in re.findall(_TRACELESS, call_of(mark).git) if mark["head"] else []:
        words = [word.removeprefix("--source=").strip("\"'") for word in rest.partition(" -- ")[0].split()]
        if verb == "checkout" and len([word for word in rest.split() if not word.startswith("-")]) < 2:
            continue  # a change of branch, which the reflog has
        for word in [word for word in words if re.fullmatch(r"(?!stash$)\w[\w./~^-]*", word)][:_MAX_NAMED_REVISIONS]:
            commit = repository.find_commit(word)
            if commit and not history.is_ancestor(repository, commit, mark["head"]):
                yield _start_of(repository, verb, commit, mark["head"]), commit


def _start_of(repository: Repository, verb: str, commit: str, head: str) -> str | None:
    if verb == "merge":
        return repository.merge_base(head, commit)
    return repository.find_commit(f"{commit}^") if verb == "cherry-pick" else head


def _put_away(turn: Turn, mark: Mark, stash: str, then: Snapshot, baseline: Files) -> None:
    """The baseline follows the disk back to HEAD, and the stash remembers it for when it is applied."""
    committed = _stored(turn.repository, f"{stash}^1")
    remembered = turn.record.setdefault("stashed", {})[stash] = {}
    for path in _stashed_files(turn.repository, stash):
        if path in mark["baseline"]:
            remembered[path] = mark["baseline"][path]
        elif path not in mark["dirty"]:
            remembered[path] = turn.keep(then.read(path))
        elif mark["dirty"][path][1] != NOT_KEPT:
            remembered[path] = mark["dirty"][path][1]
        if path in baseline:
            baseline[path] = committed.read(path)


def _applied(mark: Mark, stashes_now: list[str]) -> list[str]:
    earlier: list[str] = mark["stashes"]
    asked = re.findall(_APPLIES_STASH, call_of(mark).git) + re.findall(_TAKES_FROM_STASH, call_of(mark).git)
    if not asked or re.search(_MAKES_STASH, call_of(mark).git):
        return [stash for stash in earlier if asked and stash not in stashes_now]  # it may have popped its own
    numbers = [int(number[1]) if (number := re.search(r"[{\s](\d+)\b", rest)) else 0 for rest in asked]
    named = [earlier[number] for number in numbers if number < len(earlier)]
    return [stash for stash in earlier if stash in named or stash not in stashes_now]


def _others_part(turn: Turn, stash: str) -> Snapshot:
    """What the stash holds, less what the agent itself had put there."""
    remembered = turn.record.get("stashed", {}).get(stash, {})
    files = _stashed_files(turn.repository, stash) | {path: turn.fetch(copy) for path, copy in remembered.items()}
    return Overlay(_stored(turn.repository, f"{stash}^1"), files)


def _stashed_files(repository: Repository, stash: str) -> Files:
    tracked = revisions(repository, f"{stash}^1", stash)
    untracked = _stored(repository, repository.find_commit(f"{stash}^3"))
    files = {path: tracked.new.read(path) for path in tracked.paths}
    return files | {path: untracked.read(path) for path in untracked.paths()}
