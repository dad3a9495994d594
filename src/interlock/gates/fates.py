"""Decides what became of a block that is no longer found. It is `repaired` only on evidence, and else `dropped`.

What a later gate needs for that is stored when the block is made, so that no gate has to read the log.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from interlock.git import compare, history
from interlock.git.merges import starting_point
from interlock.git.repository import Repository
from interlock.model.verdict import Finding, Verdict
from interlock.policy.settings import POLICY_FILE
from interlock.session.log import MAX_FINDINGS_A_DECISION, Fate, Log
from interlock.session.turn import RECORD, Stamp, Turn, stamp_of

_MAX_PATHS = 50
# Such an edit is its own fault. No other edit of the file does the same thing properly.
_NO_PROPER_FORM = ("tests/deleted", "tests/weakened", "tests/skipped", "tests/expectation-changed", "policy/")


class BlockedAt(NamedTuple):
    """A finding's place, and the policy file, when it blocked."""

    rule: str
    path: str
    tests: Sequence[Sequence[Any]]
    policy: Stamp

    @classmethod
    def of(cls, finding: Finding, repository: Repository) -> "BlockedAt":
        return cls(finding.rule, finding.path, finding.edit.tests, stamp_of(repository, POLICY_FILE))


class TurnBlock(NamedTuple):
    at: Sequence[Any]
    was_denied: bool
    stamp: Stamp
    work: Sequence[float]
    """When the turn began, and its count of changes."""


class CommitBlock(NamedTuple):
    at: Sequence[Any]
    head: str | None
    stash: Sequence[str]
    staged: Sequence[str]
    causes: Sequence[str]
    """Its own file if that was staged, and else all that was."""


class Remains:
    """What a later verdict still says of the faults that it no longer blocks."""

    def __init__(self, verdict: Verdict, repository: Repository) -> None:
        self._ids = {*(finding.id for finding in verdict.findings), *verdict.cleared}
        self._approved = {*(approval.id for approval in verdict.approved), *(each for each, _ in verdict.covered)}
        self._blocked_tests = {place for finding in verdict.blocking for place in finding.edit.tests}
        self._changed_tests = {test.old_place for test in verdict.tests}
        self._unread = {entry.path for entry in verdict.unread}
        self._policy = stamp_of(repository, POLICY_FILE)

    def fate(self, finding_id: str, at: BlockedAt) -> Fate | None:
        """Return the fate that the verdict settles by itself. None means that the fault is gone from the change."""
        tests = {tuple(place) for place in at.tests}
        if finding_id in self._approved:
            return "approved"
        if tests & self._blocked_tests:  # the same loss may now have another name
            return "left"
        has_other_rules = at.policy != self._policy and at.path != POLICY_FILE
        is_still_there = finding_id in self._ids or tests & self._changed_tests
        return "dropped" if is_still_there or has_other_rules or at.path in self._unread else None


def record_blocks(turn: Turn, findings: Sequence[Finding], *, were_denied: bool) -> None:
    """Add blocks to those that the turn has open, and denials to those that its summary will show."""
    turn.blocked_since = turn.began
    turn.open = sorted({*turn.open, *(finding.id for finding in findings)})
    for finding in findings[:MAX_FINDINGS_A_DECISION]:
        stamp = turn.stamp(finding.path) if finding.path else None
        at = BlockedAt.of(finding, turn.repository)
        turn.blocks[finding.id] = TurnBlock(at, were_denied, stamp, (turn.began, turn.changes))
    if were_denied:
        record_denials(turn, findings)


def record_denials(turn: Turn, findings: Sequence[Finding]) -> None:
    turn.denied = list(dict.fromkeys([*turn.denied, *(finding.id for finding in findings[:MAX_FINDINGS_A_DECISION])]))


def close_in_turn(turn: Turn, verdict: Verdict, finding_ids: Iterable[str]) -> set[str]:
    """Log the fates of blocks that a verdict on the whole turn does not have. Return those that stay open."""
    remains = Remains(verdict, turn.repository)
    fates: dict[str, Fate] = {}
    for finding_id in finding_ids:
        with turn.store.reading(RECORD):
            block = TurnBlock(*turn.blocks[finding_id]) if finding_id in turn.blocks else None
        fates[finding_id] = _fate_in_turn(turn, finding_id, block, remains) if block else "dropped"
    _log(turn.repository, fates)
    return {finding_id for finding_id, fate in fates.items() if fate == "left"}


def _fate_in_turn(turn: Turn, finding_id: str, block: TurnBlock, remains: Remains) -> Fate:
    at = BlockedAt(*block.at)
    if fate := remains.fate(finding_id, at):
        return fate
    changed = turn.paths.get(at.path)
    if changed and changed.claim is None:  # someone else has edited it, which moves the baseline
        return "dropped"
    if block.was_denied:
        was_redone = changed is not None and changed.stamp not in (block.stamp, None)
        return "repaired" if was_redone and not at.rule.startswith(_NO_PROPER_FORM) else "dropped"
    began, changes = block.work
    return "repaired" if turn.changes > (changes if began == turn.began else 0) else "dropped"


def after_commit_check(repository: Repository, verdict: Verdict, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """Log the fates of the blocks of `earlier` commits. Return the blocks that are open now, with this verdict's."""
    staged = compare.index(repository, starting_point(repository).tree).paths
    head, stash = repository.head(), history.stashes(repository)[:1]
    blocks: dict[str, Any] = dict(earlier)
    if not verdict.errors:
        gone = earlier.keys() - {finding.id for finding in verdict.blocking}
        commit = LaterCommit(repository, Remains(verdict, repository), set(staged), head, stash)
        fates: dict[str, Fate] = dict.fromkeys(gone, "dropped")
        for finding_id in gone:
            with suppress(TypeError):  # a damaged record is no evidence
                fates[finding_id] = commit.fate(finding_id, CommitBlock(*earlier[finding_id]))
        _log(repository, fates)
        blocks = {key: block for key, block in blocks.items() if fates.get(key, "left") == "left"}
    for finding in verdict.approvable[:MAX_FINDINGS_A_DECISION]:
        causes = [finding.path] if finding.path in staged else staged[:_MAX_PATHS]
        blocks[finding.id] = CommitBlock(BlockedAt.of(finding, repository), head, stash, staged[:_MAX_PATHS], causes)
    return blocks


class LaterCommit:
    """A commit that is checked after one was rejected. It need not hold the same files."""

    def __init__(
        self, repository: Repository, remains: Remains, staged: set[str], head: str | None, stash: Sequence[str]
    ) -> None:
        self._repository, self._remains, self._staged = repository, remains, staged
        self._head, self._stash = head, stash
        self._uncommitted = set(compare.working_tree(repository).paths)
        self._committed = cache(self._was_committed)

    def fate(self, finding_id: str, block: CommitBlock) -> Fate:
        if fate := self._remains.fate(finding_id, BlockedAt(*block.at)):
            return fate
        if any(self._committed(path, block.head) for path in block.causes):  # past the gate, or as part of another
            return "dropped"
        if not (missing := set(block.causes) - self._staged):
            return "repaired"
        if missing & self._uncommitted:
            return "left"
        is_retry = not self._staged.isdisjoint(block.staged) and block.stash == self._stash
        return "repaired" if is_retry else "dropped"

    def _was_committed(self, path: str, since: str | None) -> bool:
        head = self._head
        return head is not None and head != since and history.was_changed(self._repository, path, since, head)


def _log(repository: Repository, fates: Mapping[str, Fate]) -> None:
    """Log the fates that are new. An approval is logged with the verdict that has it."""
    Log(repository).close({key: fate for key, fate in fates.items() if fate in ("repaired", "dropped")})
