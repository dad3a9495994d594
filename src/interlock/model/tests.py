"""What a test asserts, in a form that is the same for every language and framework."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from interlock.model.terms import NOTHING, Term, sequence

SuppressorKind = Literal["skip", "conditional skip", "guard", "unawaited", "mock", "inverted", "swallowed", "constant"]


class Predicate(NamedTuple):
    """What an assertion says: that a subject stands in a relation to an expected value."""

    relation: str
    """`equal`, `snapshot`, `members`, `size`, `contains`, `above`, `at-least`, `type`, `truthy`, `either`, `runs` (and
    does not raise), `never` (is reached), `opaque` (a helper with no readable assertion), or `?` and a matcher."""
    subject: Term
    expected: Term = NOTHING
    negated: bool = False
    tolerance: Term = NOTHING


class Suppressor(NamedTuple):
    """Something that may keep an assertion from failing."""

    kind: SuppressorKind
    source: str
    path: str
    line: int
    condition: Term = NOTHING

    @property
    def is_fatal(self) -> bool:
        return self.kind in ("skip", "swallowed", "constant")


class Contents:
    """The literals and names within some terms."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = list(sequence(terms).walk())[1:]
        self._keys = Counter(each.parts[0].name for each in self.terms if each.kind == "pair")

    @cached_property
    def values(self) -> Counter[str]:
        return Counter(term.name for term in self.terms if term.is_scalar) - self._keys

    @cached_property
    def names(self) -> set[str]:
        return {term.name for term in self.terms if term.kind in ("name", "member")} | set(self._keys)

    @cached_property
    def words(self) -> Counter[str]:
        """The names, and the values cut into words, so that a small edit to a long string is a small difference."""
        return Counter([*self.names, *(word for value in self.values for word in re.findall(r"\w+", value) or [value])])

    @property
    def calls(self) -> set[str]:
        return {term.title for term in self.terms if term.kind == "call"} - {""}


class Assertion:
    """One predicate as a test asserts it: helpers inlined, variables replaced, and one for each table row.

    Assertions compare by identity, since a test may assert the same thing twice.
    """

    test: "Test"

    def __init__(
        self,
        predicate: Predicate,
        *,
        written: Term,
        path: str,
        call_site: Term,
        row: tuple[Term, ...],
        steps: tuple[Term, ...],
        history: int,
        suppressors: tuple[Suppressor, ...],
        in_setup: bool,
    ) -> None:
        self.predicate = predicate
        self.relation, self.subject, self.expected, self.negated, self.tolerance = predicate
        self.kind = self.relation, self.negated
        operands = self.subject, self.expected
        self.meaning = self.kind, self.tolerance, frozenset(operands) if self.relation == "equal" else operands
        """The same for two assertions that say the same, whichever side of an equality they put first."""
        self.written = written
        """Its code as it stands in `path`, which may be a helper's file."""
        self.path = path
        self.call_site = call_site
        """The same, or the call in the test that leads to it."""
        self.row = row
        """The table rows and subtests that it is in, outermost first."""
        self.steps = steps
        """What the test last did before it."""
        self.history = history
        """A digest of all that the test did before it."""
        self.suppressors = suppressors
        self.in_setup = in_setup
        """Whether it is in a fixture, a hook's helper or a helper that is called for its value."""
        self.can_fail = not any(each.is_fatal for each in suppressors)
        self.is_skipped = any(each.kind == "skip" for each in suppressors)

    @cached_property
    def inputs(self) -> Contents:
        """The contents of its subject and of the steps just before it."""
        return Contents([self.subject, *self.steps])

    @cached_property
    def outputs(self) -> Contents:
        """The contents of its expected value."""
        return Contents([self.expected])


class Test:
    """One test on one side of a change."""

    def __init__(
        self,
        path: str,
        names: tuple[str, ...],
        line: int,
        text: str,
        *,
        assertions: Sequence[Assertion],
        asserts: bool,
        steps: tuple[Term, ...],
        ignored: tuple[Term, ...],
        caught: Mapping[Term, Suppressor],
    ) -> None:
        self.path = path
        self.names = names
        """Its classes, modules or suites, then its own title."""
        self.title = names[-1]
        self.name = " > ".join(names)
        self.line = line
        self.text = text
        self.assertions = assertions
        """Never empty: a test with no assertion still shows that it `runs`."""
        self.effective = [each for each in assertions if each.can_fail or each.is_skipped]
        """The assertions that can fail, or could if they were not skipped."""
        self.asserts = asserts
        """Whether it has an effective assertion, or hands that job to code that cannot be read."""
        self.steps = steps
        """The calls and assignments that it makes, other than to assert."""
        self.ignored = ignored
        """The results that it names or prints, and never uses."""
        self.caught = caught
        """The steps whose errors it catches and drops, each with what catches them."""
        for assertion in assertions:
            assertion.test = self

    @cached_property
    def inputs(self) -> Contents:
        return Contents([*self.steps, *(each.subject for each in self.assertions)])

    @cached_property
    def outputs(self) -> Contents:
        return Contents(each.expected for each in self.effective)

    @cached_property
    def written(self) -> set[Term]:
        """The code of its effective assertions."""
        return {each.written for each in self.effective}
