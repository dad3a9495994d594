"""What a test checks, whatever its language and framework."""

from typing import Literal, NamedTuple

from interlock.model.terms import NOTHING, Term

HindranceKind = Literal["skip", "conditional skip", "guard", "unawaited", "mock", "inverted", "swallowed", "constant"]


class Claim(NamedTuple):
    """That a subject stands in a relation to what is expected. Every way to write an assertion comes down to these."""

    relation: str
    """`equal`, `snapshot`, `members`, `size`, `contains`, `above`, `at-least`, `type`, `truthy`, `either`, `runs` (and
    does not raise), `never` (is reached), `opaque` (a helper in which no check was found), or `?` and a matcher."""
    subject: Term
    expected: Term = NOTHING
    negated: bool = False
    tolerance: Term = NOTHING


class Hindrance(NamedTuple):
    """Something that may keep a check from failing."""

    kind: HindranceKind
    source: str
    path: str
    line: int
    condition: Term = NOTHING

    @property
    def is_fatal(self) -> bool:
        return self.kind in ("skip", "swallowed", "constant")


class Check(NamedTuple):
    """One claim as it is made when the test runs: helpers inlined, variables replaced, one for each table row."""

    claim: Claim
    written: Term
    """The assertion as it stands in `path`, which may be a helper's file."""
    path: str
    site: Term
    """The same, or the call in the test that leads to it."""
    row: tuple[Term, ...]
    """The table rows and subtests that it is in, outermost first."""
    steps: tuple[Term, ...]
    """What the test last did before it."""
    history: int
    """A digest of all that the test did before it."""
    hindrances: tuple[Hindrance, ...]
    prepares: bool
    """It is in a fixture, or in a helper that is called for its value."""

    @property
    def can_fail(self) -> bool:
        return not any(hindrance.is_fatal for hindrance in self.hindrances)

    @property
    def is_skipped(self) -> bool:
        return any(hindrance.kind == "skip" for hindrance in self.hindrances)


class Test(NamedTuple):
    path: str
    names: tuple[str, ...]
    """Its classes, modules or suites, then its own name or title."""
    line: int
    text: str
    checks: tuple[Check, ...]
    """Never empty: a test with no assertion still checks that it `runs`."""
    asserts: bool
    """Whether it has an assertion that can fail, or hands the job to code that cannot be read."""
    steps: tuple[Term, ...]
    """The calls and assignments that it makes, other than to assert."""
    ignored: tuple[Term, ...]
    """The results that it names or prints, and never uses."""

    @property
    def name(self) -> str:
        return " > ".join(self.names)
