"""How alike two checks or two tests are, going by the names and values in them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from interlock.model.terms import Term
from interlock.model.tests import Check, Test

Old = TypeVar("Old")
New = TypeVar("New")
_COMMON = 40
"""A feature that more candidates than this share says nothing, and would make the search quadratic."""


class Content:
    """What some terms are made of."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._atoms = list(Term("list", "", terms).walk())

    @cached_property
    def values(self) -> Counter[str]:
        keys = Counter(atom.parts[0].name for atom in self._atoms if atom.kind == "pair" and atom.parts[0].is_scalar)
        return Counter(atom.name for atom in self._atoms if atom.is_scalar) - keys

    @cached_property
    def names(self) -> set[str]:
        keys = {atom.parts[0].name for atom in self._atoms if atom.kind == "pair" and atom.parts[0].kind == "text"}
        return {atom.name for atom in self._atoms if atom.kind in ("name", "member")} | keys

    @cached_property
    def words(self) -> Counter[str]:
        """Its names, and its values cut into words, so that a small edit to a long string is a small difference."""
        return Counter([*self.names, *(word for value in self.values for word in re.findall(r"\w+", value) or [value])])

    @cached_property
    def shape(self) -> list[tuple[str, str]]:
        return [("", "") if atom.is_scalar else (atom.kind, atom.name) for atom in self._atoms]


class Site:
    """A check in its test. Sites are compared by identity: a test may make the same check twice."""

    def __init__(self, test: Test, check: Check) -> None:
        self.test = test
        self.check = check
        self.claim = check.claim

    @cached_property
    def subject(self) -> Content:
        return Content([self.claim.subject])

    @cached_property
    def inputs(self) -> Content:
        """Its subject, and what was last done to bring that about."""
        return Content([self.claim.subject, *self.check.steps])

    @cached_property
    def expected(self) -> Content:
        return Content([self.claim.expected])

    @cached_property
    def meaning(self) -> Hashable:
        claim = self.claim
        operands = (claim.subject, claim.expected)
        return (
            claim.relation,
            claim.negated,
            claim.tolerance,
            frozenset(operands) if claim.relation == "equal" else operands,
        )


def inputs_of(test: Test) -> Content:
    return Content([*test.steps, *(check.claim.subject for check in test.checks)])


def kept(old: Counter[str], new: Counter[str]) -> float:
    """The share of the old that is in the new."""
    return (old & new).total() / old.total() if old else 1.0


def candidates(
    olds: Sequence[Old], news: Sequence[New], features: Callable[[Old | New], Iterable[Hashable]]
) -> Iterator[tuple[Old, list[New]]]:
    """For each old one, the few new ones that share the most features with it."""
    holders = defaultdict(list)
    for index, new in enumerate(news if olds else ()):
        for feature in set(features(new)):
            holders[feature].append(index)
    for old in olds:
        shared = Counter(
            index for feature in set(features(old)) if len(holders[feature]) <= _COMMON for index in holders[feature]
        )
        yield old, [news[index] for index in sorted(shared, key=lambda index: (-shared[index], index))[:_COMMON]]
