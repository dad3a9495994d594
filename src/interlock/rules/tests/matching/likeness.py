"""Tests and checks as they are compared, and how alike two of them are."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from interlock.model.terms import Term, sequence
from interlock.model.tests import Check, Test

MOST = 0.75
HALF = 0.5
_COMMON = 40
"""A feature that more candidates than this share says nothing, and would make the search quadratic."""


class Content:
    """What some terms are made of."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.atoms = list(sequence(terms).walk())[1:]
        self._keys = Counter(each.parts[0].name for each in self.atoms if each.kind == "pair")

    @cached_property
    def values(self) -> Counter[str]:
        return Counter(atom.name for atom in self.atoms if atom.is_scalar) - self._keys

    @cached_property
    def names(self) -> set[str]:
        return {atom.name for atom in self.atoms if atom.kind in ("name", "member")} | set(self._keys)

    @cached_property
    def words(self) -> Counter[str]:
        """Its names, and its values cut into words, so that a small edit to a long string is a small difference."""
        return Counter([*self.names, *(word for value in self.values for word in re.findall(r"\w+", value) or [value])])

    @cached_property
    def shape(self) -> list[tuple[str, str]]:
        return [("", "") if atom.is_scalar else (atom.kind, atom.name) for atom in self.atoms]

    @property
    def is_telling(self) -> bool:
        """Whether it holds a value that two checks would hardly share by chance."""
        return any(len(value) > 2 and value not in ("true", "false", "null") for value in self.values)


class Case:
    """A test on one side of the change."""

    def __init__(self, test: Test, path: str) -> None:
        self.test = test
        self.path = path
        """The path that its file has now."""
        self.sites = [Site(self, check) for check in test.checks if check.can_fail or check.is_skipped]

    @cached_property
    def inputs(self) -> Content:
        return Content([*self.test.steps, *(check.claim.subject for check in self.test.checks)])

    @cached_property
    def values(self) -> set[str]:
        """Every literal that it uses, whether as an input or not."""
        return {*self.inputs.values, *Content(site.claim.expected for site in self.sites).values}

    @cached_property
    def written(self) -> set[Term]:
        return {site.check.written for site in self.sites}

    def lines_of(self, written: Term) -> set[int]:
        return {site.check.written.line for site in self.sites if site.check.written == written}

    def has_written(self, new: "Site") -> bool:
        """Return whether a later assertion's text was here, as opposed to being used once more to say something new."""
        written = new.check.written
        if written not in self.written:
            return False
        is_repeated = len(new.case.lines_of(written)) > len(self.lines_of(written))
        return not is_repeated or any(site.meaning == new.meaning for site in self.sites)


class Site:
    """A check in its test. Sites are compared by identity: a test may make the same check twice."""

    def __init__(self, case: Case, check: Check) -> None:
        self.case = case
        self.test = case.test
        self.check = check
        self.claim = claim = check.claim
        self.kind = claim.relation, claim.negated
        operands = claim.subject, claim.expected
        self.meaning = self.kind, claim.tolerance, frozenset(operands) if claim.relation == "equal" else operands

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
    def wording(self) -> Content:
        return Content([self.check.written])


Item = TypeVar("Item", Case, Site)
Rank = tuple[float, ...]
"""Reasons to pair two, compared in order. Two with none are not paired."""
IsGone = Callable[[str], bool]
"""Whether the source no longer declares a name, so that a test had to use another."""


def kept(old: Counter[str], new: Counter[str]) -> float:
    """The share of the old that is in the new."""
    return sum(min(count, new[word]) for word, count in old.items()) / old.total() if old else 1


def names_kept(old: Content, new: Content, is_gone: IsGone) -> float:
    lost = [word for word in old.names - new.names if not is_gone(word)]
    return 1 - len(lost) / len(old.names) if old.names else 1


def pair_off(olds: Iterable[Item], news: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Item, Item]:
    """Pairs those with the same key, in order. A key of None matches nothing."""
    waiting: dict[Hashable, deque[Item]] = defaultdict(deque)
    for new in news:
        waiting[key(new)].append(new)
    waiting.pop(None, None)
    return {old: alike.popleft() for old in olds if (alike := waiting.get(key(old)))}


def candidates(
    olds: Sequence[Item], news: Sequence[Item], features: Callable[[Item], Iterable[Hashable]]
) -> Iterator[tuple[Item, Item]]:
    """Each old one with the few new ones that share the most features with it."""
    holders = defaultdict(list)
    for index, new in enumerate(news if olds else ()):
        for feature in set(features(new)):
            holders[feature].append(index)
    for old in olds if news else ():
        rare = (holders[feature] for feature in set(features(old)) if len(holders[feature]) <= _COMMON)
        shared = Counter(index for indexes in rare for index in indexes)
        yield from ((old, news[index]) for index in sorted(shared, key=lambda each: (-shared[each], each))[:_COMMON])


def ranked(pairs: Iterable[tuple[Item, Item]], score: Callable[[Item, Item], Rank]) -> list[tuple[Item, Item]]:
    """The best first, less those that score nothing."""
    scores = {pair: score(*pair) for pair in pairs}
    return sorted(filter(scores.get, scores), key=scores.__getitem__, reverse=True)


def first_come(pairs: Iterable[tuple[Item, Item]]) -> dict[Item, Item]:
    chosen: dict[Item, Item] = {}
    taken = set()
    for old, new in pairs:
        if old not in chosen and new not in taken:
            chosen[old] = new
            taken.add(new)
    return chosen


def left_over(olds: Iterable[Item], news: Iterable[Item], pairs: dict[Item, Item]) -> tuple[list[Item], list[Item]]:
    taken = set(pairs.values())
    return [old for old in olds if old not in pairs], [new for new in news if new not in taken]
