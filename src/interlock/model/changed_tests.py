"""What a change did to each test that it touched, for the person who has to judge it. Secrets are masked."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple

ChangeKind = Literal["rewritten", "removed", "added", "edited"]
"""A `rewritten` test checks something else. An `edited` one was renamed, moved or edited, and lost no check."""
RemovalCause = Literal["lost", "replaced", "subject gone", "checked elsewhere"]
RunResult = Literal["proven", "unproven", "passes", "fails", "skipped", "not run"]


class TestVersion(NamedTuple):
    """A test on one side of a change."""

    path: str
    line: int
    name: str
    text: str = ""


class ChangedCheck(NamedTuple):
    """One assertion or case, in the test's own words. With no `new` it is gone, unless the note says otherwise."""

    old: str
    new: str = ""
    note: str = ""


class TestProof(NamedTuple):
    """What runs showed of a test as it now is. It is `proven` if it passes, and fails on the old source."""

    result: RunResult
    detail: str = ""


class ChangedTest(NamedTuple):
    kind: ChangeKind
    old: TestVersion | None
    new: TestVersion | None
    checks: tuple[ChangedCheck, ...] = ()
    cause: RemovalCause | None = None
    proof: TestProof | None = None

    @property
    def latest(self) -> TestVersion:
        version = self.new or self.old
        assert version is not None
        return version

    @property
    def old_place(self) -> tuple[str, int] | None:
        """The path and line by which a finding's `edit` names it."""
        return (self.old.path, self.old.line) if self.old else None

    @property
    def identity(self) -> Hashable:
        return self.old_place or self.latest[:3]


def by_edit(tests: Iterable[ChangedTest]) -> list[list[ChangedTest]]:
    """Group rewritten tests by the words that they lost and gained, with the smallest group first.

    So the one test that went from 403 to 200 comes before a thousand that followed a rename.
    """
    groups: dict[Hashable, list[ChangedTest]] = {}
    for test in tests:
        groups.setdefault(frozenset(map(_edit, test.checks)), []).append(test)
    return sorted(groups.values(), key=len)


def _edit(check: ChangedCheck) -> Hashable:
    old, new = (Counter(re.findall(r"\w+|\S", code)) for code in (check.old, check.new))
    return (frozenset(old - new), frozenset(new - old), check.note) if old != new else check
