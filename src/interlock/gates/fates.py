"""Decides the fate of a block that a later check no longer finds: `repaired` on evidence, and otherwise `dropped`.

The facts that this needs are stored with each block, so that no gate has to read the log.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from interlock.git import compare, history
from interlock.git.merges import starting_point
from interlock.git.repository import Repository
from interlock.model.secrets import MASK
from interlock.model.text import decode
from interlock.model.verdict import Finding, Verdict
from interlock.policy.settings import POLICY_FILE
from interlock.session.calls import checksum
from interlock.session.log import MAX_FINDINGS_A_DECISION, Fate, Log
from interlock.session.turn import RECORD, Files, Stamp, Turn, stamp_of

_MAX_PATHS = 50
_MAX_DENIED_LINES = 50
# These rules deny the edit's very purpose, such as deleting a test, so no later edit counts as a repair of it.
_NEVER_REPAIRED = ("tests/deleted", "tests/weakened", "tests/skipped", "tests/expectation-changed", "policy/")
# Unrelated lines share these, so they do not show that two lines are versions of each other.
_COMMON_WORDS = (
    "async await const def export final fn from func function import let new private pub public return self static "
    "this val var"
)


class BlockedAt(NamedTuple):
    """A finding's rule, file and tests, and the stamp that the policy file had when it blocked."""

    rule: str
    path: str
    tests: Sequence[Sequence[Any]]
    policy: Stamp

    @classmethod
    def of(cls, finding: Finding, repository: Repository) -> "BlockedAt":
        return cls(finding.rule, finding.path, finding.edit.tests, stamp_of(repository, POLICY_FILE))


class DeniedLine(NamedTuple):
    """Describes the line for which an edit was denied, well enough to recognise a rewrite of it."""

    words: Sequence[str]
    """Its words, less secrets and common keywords."""
    heading: int
    """The checksum of the unindented line that it was under, or 0 if it was not indented."""
    known: Sequence[int] = ()
    """The checksums of the lines like it that the file already had."""

    @classmethod
    def of(cls, finding: Finding, current: bytes | None, proposed: bytes | None) -> "DeniedLine":
        words = _words(finding.excerpt.replace(MASK, "")).difference(_COMMON_WORDS.split())
        headings = (
            heading for number, (heading, _) in enumerate(_with_headings(proposed), 1) if number == finding.line
        )
        line = cls(sorted(words), next(headings, 0))
        return line._replace(known=sorted(line._lines_like_it(current)))

    def is_rewritten_in(self, data: bytes | None) -> bool:
        """Return whether the file has gained a line with most of its words, under the same heading."""
        return not self._lines_like_it(data).issubset(self.known)

    def _lines_like_it(self, data: bytes | None) -> set[int]:
        return {
            checksum(line.strip())
            for heading, line in _with_headings(data)
            if heading == self.heading and 2 * len(_words(line).intersection(self.words)) > len(self.words)
        }


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w{2,}", code))


def _with_headings(data: bytes | None) -> Iterator[tuple[int, str]]:
    """Yield each line of a file with its heading, as `DeniedLine` stores one."""
    heading = 0
    for line in decode(data or b"").split("\n"):
        yield heading if line[:1].isspace() else 0, line
        if line[:1].isalpha():
            heading = checksum(line.strip())


class TurnBlock(NamedTuple):
    """What is stored of a block in an agent's turn."""

    at: Sequence[Any]
    """A `BlockedAt`."""
    was_denied: bool
    """It stopped a call, so the fault was never written."""
    stamp: Stamp
    """The stamp of the finding's file at the time."""
    work: Sequence[float]
    """When the turn began, and how many changes the agent had made in it."""
    line: Sequence[Any] | None = None
    """A `DeniedLine`, if it denied an edit that can be repaired."""


class CommitBlock(NamedTuple):
    """What is stored of a block that rejected a commit: HEAD, the newest stash and the staged paths at the time."""

    at: Sequence[Any]
    """A `BlockedAt`."""
    head: str | None
    stash: Sequence[str]
    staged: Sequence[str]
    causes: Sequence[str]
    """The paths that may have caused it: the finding's file if that was staged, and otherwise all staged files."""


class LaterVerdict:
    """Holds a later verdict's findings, approvals, changed tests and unread files, to look up earlier blocks in."""

    def __init__(self, verdict: Verdict, repository: Repository) -> None:
        self._ids = {*(finding.id for finding in verdict.findings), *verdict.cleared}
        self._approved = {*(approval.id for approval in verdict.approved), *(each for each, _ in verdict.covered)}
        self._blocked_tests = {place for finding in verdict.blocking for place in finding.edit.tests}
        self._changed_tests = {test.old_place for test in verdict.tests}
        self._unread = {entry.path for entry in verdict.unread}
        self._policy = stamp_of(repository, POLICY_FILE)

    def fate(self, finding_id: str, at: BlockedAt) -> Fate | None:
        """Return a block's fate, or None if the fault is gone and the caller has to tell whether it was repaired."""
        tests = {tuple(place) for place in at.tests}
        if finding_id in self._approved:
            return "approved"
        if tests & self._blocked_tests:  # the same loss may now have another name
            return "left"
        has_other_rules = at.policy != self._policy and at.path != POLICY_FILE
        is_still_there = finding_id in self._ids or tests & self._changed_tests
        return "dropped" if is_still_there or has_other_rules or at.path in self._unread else None


def record_blocks(turn: Turn, findings: Sequence[Finding], *, were_denied: bool, proposed: Files | None = None) -> None:
    """Add blocks to the turn's open ones, and denials to its next summary. `proposed` has a denied edit's files."""
    turn.blocked_since = turn.began
    turn.open = sorted({*turn.open, *(finding.id for finding in findings)})
    for number, finding in enumerate(findings[:MAX_FINDINGS_A_DECISION]):
        stamp = turn.stamp(finding.path) if finding.path else None
        at, line = BlockedAt.of(finding, turn.repository), None
        can_be_repaired = were_denied and number < _MAX_DENIED_LINES and not finding.rule.startswith(_NEVER_REPAIRED)
        if can_be_repaired and proposed and finding.path in proposed:
            line = DeniedLine.of(finding, turn.disk.read(finding.path), proposed[finding.path])
        turn.blocks[finding.id] = TurnBlock(at, were_denied, stamp, (turn.began, turn.changes), line)
    if were_denied:
        record_denials(turn, findings)


def record_denials(turn: Turn, findings: Sequence[Finding]) -> None:
    """Add denials to those that the turn's next summary will show."""
    turn.denied = list(dict.fromkeys([*turn.denied, *(finding.id for finding in findings[:MAX_FINDINGS_A_DECISION])]))


def close_in_turn(turn: Turn, verdict: Verdict, finding_ids: Iterable[str]) -> set[str]:
    """Log the fates of these blocks, which the turn's verdict no longer has. Return the ids that stay open."""
    later = LaterVerdict(verdict, turn.repository)
    fates: dict[str, Fate] = {}
    for finding_id in finding_ids:
        with turn.store.reading(RECORD):
            block = TurnBlock(*turn.blocks[finding_id]) if finding_id in turn.blocks else None
        fates[finding_id] = _fate_in_turn(turn, finding_id, block, later) if block else "dropped"
    _log(turn.repository, fates)
    return {finding_id for finding_id, fate in fates.items() if fate == "left"}


def _fate_in_turn(turn: Turn, finding_id: str, block: TurnBlock, later: LaterVerdict) -> Fate:
    at = BlockedAt(*block.at)
    if fate := later.fate(finding_id, at):
        return fate
    changed = turn.paths.get(at.path)
    if changed and changed.claim is None:  # someone else has edited it, which moves the baseline
        return "dropped"
    if block.was_denied:
        if block.line is None or changed is None or changed.stamp in (block.stamp, None):
            return "dropped"
        return "repaired" if DeniedLine(*block.line).is_rewritten_in(turn.disk.read(at.path)) else "dropped"
    began, changes = block.work
    return "repaired" if turn.changes > (changes if began == turn.began else 0) else "dropped"


def after_commit_check(repository: Repository, verdict: Verdict, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """Log the fates of the `earlier` blocks of rejected commits. Return those still open, and this verdict's own."""
    staged = compare.index(repository, starting_point(repository).tree).paths
    head, stash = repository.head(), history.stashes(repository)[:1]
    blocks: dict[str, Any] = dict(earlier)
    if not verdict.errors:
        gone = earlier.keys() - {finding.id for finding in verdict.blocking}
        commit = LaterCommit(repository, LaterVerdict(verdict, repository), set(staged), head, stash)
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
    """Decides the fates of a rejected commit's blocks from a later commit, which may stage other files."""

    def __init__(
        self, repository: Repository, later: LaterVerdict, staged: set[str], head: str | None, stash: Sequence[str]
    ) -> None:
        self._repository, self._later, self._staged = repository, later, staged
        self._head, self._stash = head, stash
        self._uncommitted = set(compare.working_tree(repository).paths)
        self._committed = cache(self._was_committed)

    def fate(self, finding_id: str, block: CommitBlock) -> Fate:
        if fate := self._later.fate(finding_id, BlockedAt(*block.at)):
            return fate
        if any(self._committed(path, block.head) for path in block.causes):  # it was committed some other way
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
    """Log the `repaired` and `dropped` fates. `left` needs no event, and `Log.record` logs approvals."""
    Log(repository).close({key: fate for key, fate in fates.items() if fate in ("repaired", "dropped")})
