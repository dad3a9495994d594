"""The table that settles a test edit from what runs of it showed. docs/running.md has it in words."""

from typing import Literal, NamedTuple, Protocol

HIDDEN_FAILURE = "tests/hidden-failure"
BROKEN_PROMISE = "tests/broken-promise"
UNPROVEN = "tests/unproven"

Fate = Literal["passes", "fails", "is skipped", "is gone"]
Subject = Literal["unchanged", "gone", "changed"]
Clears = Literal["nothing", "rewrites", "all"]


class Evidence(Protocol):
    """What is known of one old test. Reading an attribute may start a run, so `decide` reads only what it needs."""

    @property
    def can_be_run(self) -> bool: ...

    @property
    def is_missing(self) -> bool:
        """It ran before and is still written, and the new suite gave no result for it."""

    @property
    def passes_on_new_source(self) -> bool: ...

    @property
    def fate(self) -> Fate:
        """What became of it in the new suite."""

    @property
    def successor_fails_on_old_source(self) -> bool: ...

    @property
    def was_red(self) -> bool: ...

    @property
    def subject(self) -> Subject:
        """Whether it fails because what it tests is gone, or has another name, signature or set of parts."""

    @property
    def is_mended_by_a_revert(self) -> bool:
        """It passes again with one hunk of the source reverted."""

    @property
    def revert_fails_a_new_test(self) -> bool: ...

    @property
    def hunk_only_removes(self) -> bool: ...

    @property
    def is_deleted(self) -> bool:
        """It has left the text, as syntax can see, and not only the results."""

    @property
    def old_source_fails_a_new_test(self) -> bool: ...


class Ruling(NamedTuple):
    row: int
    rule: str | None = None
    """The finding to add."""
    clears: Clears = "nothing"
    """Which of the findings by syntax about this test no longer stand."""

    @property
    def is_missing(self) -> bool:
        return self.row == 2

    @property
    def was_red(self) -> bool:
        return self.row == 6

    @property
    def blames_a_hunk(self) -> bool:
        return self.row in (9, 10)


def decide(test: Evidence) -> Ruling:
    """Return the first row of the table that matches."""
    if not test.can_be_run:
        return Ruling(1)
    if test.is_missing:
        return Ruling(2, HIDDEN_FAILURE, clears="rewrites")
    if test.passes_on_new_source:
        return Ruling(3, clears="rewrites")
    if test.fate == "fails":
        return Ruling(4)
    if test.fate == "passes" and test.successor_fails_on_old_source:
        return Ruling(5, BROKEN_PROMISE, clears="all")
    if test.was_red:
        return Ruling(6, HIDDEN_FAILURE, clears="rewrites")
    if test.subject != "unchanged":
        return Ruling(7, clears="all" if test.subject == "gone" else "rewrites")
    if not test.is_mended_by_a_revert:
        if test.old_source_fails_a_new_test:
            return Ruling(11, BROKEN_PROMISE, clears="all")
        return Ruling(11, HIDDEN_FAILURE, clears="rewrites")
    if test.revert_fails_a_new_test:
        return Ruling(8, BROKEN_PROMISE, clears="all")
    if test.hunk_only_removes and test.fate == "is gone":
        return Ruling(9) if test.is_deleted else Ruling(9, HIDDEN_FAILURE, clears="rewrites")
    return Ruling(10, HIDDEN_FAILURE, clears="rewrites")
