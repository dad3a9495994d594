"""Which work is wholly the agent's, and so is the agent's to throw away."""

import re

from interlock.gates.copies import same_text
from interlock.gates.marks import Mark, call_of
from interlock.gates.turn import Turn
from interlock.git import history
from interlock.git.snapshots import CheckedOut
from interlock.git.work import Work

_MAX_STASHES = 100


def made_by_agent(turn: Turn) -> frozenset[str]:
    """The paths of its uncommitted work, and the ids of its stashes and of this turn's commits."""
    saved = (*turn.record.get("own_commits", []), *turn.record.get("own_stashes", []))
    return frozenset((*own_paths(turn), *saved))


def own_paths(turn: Turn, head: str | None = None) -> set[str]:
    # An edit does not wait for git, so whether it started from a clean file is found out here.
    if undecided := [entry for entry in turn.paths.items() if "own" not in entry[1]]:
        committed = CheckedOut(turn.repository.git, head or turn.repository.head() or turn.repository.empty_tree())
        for path, entry in undecided:
            entry["own"] = same_text(turn.fetch(entry["before"]), committed.read(path))
    return {path for path, entry in turn.paths.items() if entry["own"]}


def note_saved_work(turn: Turn, mark: Mark, head: str | None, stashes: list[str]) -> None:
    """Remember the commits and stashes that a call made, unless they hold any of the user's work."""
    users_paths = mark["dirty"].keys() - own_paths(turn, mark["head"])
    if re.search(r"\b(stash\s+(pop|apply)|git\s+(reset|apply))\b", call_of(mark).git):
        return  # it may have saved work that was not on disk at the mark
    work = Work(turn.repository)
    for stash in set(stashes).difference(mark["stashes"]):
        if users_paths.isdisjoint(path for path, _, _ in work.stashed_files(stash)):
            turn.record["own_stashes"] = [*turn.record.get("own_stashes", []), stash][-_MAX_STASHES:]
    commits, previous = turn.record.setdefault("own_commits", []), mark["head"]
    for move in history.moves_since(turn.repository, previous) if previous and head and head != previous else []:
        is_new = move.subject.startswith("commit:") or (
            move.subject.startswith("commit (amend)") and previous in commits
        )
        if is_new and users_paths.isdisjoint(Work(turn.repository).changed(previous, move.id)):
            commits.append(move.id)
        previous = move.id
