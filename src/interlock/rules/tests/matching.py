"""Finds what became of each test and each check. The surest evidence is used first, and each new check pays once."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache
from typing import TypeVar

from interlock.codebase.touched_tests import TouchedTests
from interlock.model.terms import NOTHING, Term
from interlock.model.tests import Test
from interlock.rules.tests.likeness import Content, Site, candidates, inputs_of, kept
from interlock.rules.tests.strength import is_within, strength_of

Item = TypeVar("Item", Site, "Case")
_MOST = 0.75
_HALF = 0.5


class Case:
    """A test on one side of the change."""

    def __init__(self, test: Test, path: str) -> None:
        self.test = test
        self.path = path
        """The path that its file has now."""
        self.sites = [Site(test, check) for check in test.checks if check.can_fail or _is_skipped(check.hindrances)]
        self.inputs = cache(lambda: inputs_of(test))
        self.expected = cache(lambda: Content(check.claim.expected for check in test.checks))


def _is_skipped(hindrances: Iterable[tuple[object, ...]]) -> bool:
    return any(hindrance[0] == "skip" for hindrance in hindrances)


class Matching:
    def __init__(self, tests: TouchedTests, renames: Mapping[str, str], is_renamed: Callable[[str], bool]) -> None:
        """`is_renamed` says whether the source no longer has a name, so that a test had to use another."""
        self.old = [Case(test, renames.get(test.path, test.path)) for test in tests.old]
        self.new = [Case(test, test.path) for test in tests.new]
        self._shadowed = {test.text for test in tests.uncollected}
        self.heirs: dict[Case, Case] = {}
        self.successors: dict[Site, Site] = {}
        self._is_renamed = is_renamed
        self._case_of = {site: case for case in (*self.old, *self.new) for site in case.sites}
        self._pair_tests()
        self._match_checks()

    def _pair_tests(self) -> None:
        keys: list[Callable[[Case], Hashable]] = [
            lambda case: (case.path, case.test.names, case.test.text),
            lambda case: (case.path, case.test.names, case.test.text in self._shadowed),
            lambda case: (case.test.names[-1], _body(case)),
            _body,
        ]
        for key in keys:
            self.heirs |= _pair_off(*self._unpaired(), key)
        olds, news = self._unpaired()
        found = candidates(olds, news, lambda case: [case.test.names[-1], *case.inputs().words, *_texts(case)])
        self.heirs |= _best_pairs((self._resemblance(old, new), old, new) for old, near in found for new in near)

    def _unpaired(self) -> tuple[list[Case], list[Case]]:
        taken = set(self.heirs.values())
        return [case for case in self.old if case not in self.heirs], [case for case in self.new if case not in taken]

    def _resemblance(self, old: Case, new: Case) -> float:
        """Zero unless the new test gives the same code the same inputs, or at least has the same name."""
        was, now = old.inputs(), new.inputs()
        values, names = kept(was.values, now.values), self._names_kept(was, now)
        texts = len(_texts(old) & _texts(new)) / len(_texts(old)) if old.sites else 0
        is_namesake = old.test.names[-1] == new.test.names[-1] and old.test.text not in self._shadowed
        if is_namesake and names >= _HALF and kept(was.words, now.words) >= _HALF:
            return 3 + values + names + texts
        is_same_call = values >= _MOST and names >= (_MOST if was.values else 1)
        is_edited = texts >= _HALF and len(old.sites) > 1 and kept(was.words, now.words) >= _MOST
        return values + names + texts if is_same_call or is_edited else 0

    def _names_kept(self, old: Content, new: Content) -> float:
        lost = [word for word in old.names - new.names if not self._is_renamed(word)]
        return 1 - len(lost) / len(old.names) if old.names else 1

    def _match_checks(self) -> None:
        self._match_by(
            lambda site: (self._pair_of(site), site.meaning, site.check.history, site.check.hindrances == ())
        )
        self._match_by(lambda site: (self._pair_of(site), site.meaning, site.check.history))
        self._match_by(lambda site: (self._pair_of(site), site.meaning, site.check.steps))
        self._match_by(lambda site: (site.meaning, site.check.history))
        self._match_by(lambda site: (self._pair_of(site), site.meaning, site.check.row))
        self._match_by(lambda site: (self._pair_of(site), site.check.written, site.check.row, _kind_of(site)))
        self._match_by(lambda site: (site.meaning, site.check.steps))
        self._match_by(lambda site: (self._pair_of(site), site.check.row or site, site.claim.expected, _kind_of(site)))
        self._match_by(lambda site: (self._pair_of(site), site.check.written, _labels(site) or site, _kind_of(site)))
        olds, fresh = self._unmatched()
        options = [(self._fit(old, new), old, new) for old, near in self._near(olds, fresh) for new in near]
        self.successors |= _best_pairs(options)
        self._share(options)

    def _pair_of(self, site: Site) -> Case:
        case = self._case_of[site]
        return self.heirs.get(case, case)

    def _match_by(self, key: Callable[[Site], Hashable]) -> None:
        self.successors |= _pair_off(*self._unmatched(), key)

    def _unmatched(self) -> tuple[list[Site], list[Site]]:
        taken = set(self.successors.values())
        return (
            [site for case in self.old for site in case.sites if site not in self.successors],
            [site for case in self.new for site in case.sites if site not in taken],
        )

    def _near(self, olds: list[Site], fresh: list[Site]) -> Iterator[tuple[Site, list[Site]]]:
        def features(site: Site) -> Iterator[Hashable]:
            home = self._pair_of(site)
            yield from (site.meaning, site.claim.subject, home, (home, site.check.written), (home, site.claim.expected))
            yield from (*site.inputs.words, (home, site.check.row))
            yield from ((home, word) for word in site.inputs.words)

        return candidates(olds, fresh, features)

    def _fit(self, old: Site, new: Site) -> float:
        """Zero if the new check cannot stand for the old one. Otherwise the more the better."""
        closeness = self._closeness(old, new)
        if not closeness:
            return 0
        is_as_strong = strength_of(new.claim) >= strength_of(old.claim)
        agreement = kept(old.expected.words, new.expected.words) + kept(old.inputs.words, new.inputs.words)
        return closeness + is_as_strong + agreement + (self._pair_of(old) is self._pair_of(new)) / 2

    def _closeness(self, old: Site, new: Site) -> int:
        was, now = old.claim.subject, new.claim.subject
        is_paired = self._pair_of(old) is self._pair_of(new)
        offered = self._case_of[new].inputs() if not new.check.row else new.inputs
        has_inputs = kept(old.inputs.values, offered.values) >= _MOST
        is_same_case = (is_paired and old.check.row in ((), new.check.row)) or (
            has_inputs and self._names_kept(old.inputs, offered) >= _MOST
        )
        if new.claim.relation == "runs" and old.claim.relation != "runs":
            return 0
        if was is not NOTHING and was in (now, new.claim.expected) and is_same_case:
            return 8 if old.meaning == new.meaning else 4
        if is_same_case and (is_within(was, now) or is_within(now, was)):
            return 3
        if not (
            is_same_case or (is_paired and kept(old.inputs.words, new.inputs.words) > _HALF and _is_same_row(old, new))
        ):
            return 0
        if old.check.written == new.check.written and _kind_of(old) == _kind_of(new):
            return 3
        return 1 if self._is_same_aspect(old, new) else 0

    def _is_same_aspect(self, old: Site, new: Site) -> bool:
        """Whether two subjects that differ are still about the same thing."""
        was, now = _head(old), _head(new)
        is_related = kept(old.inputs.words, self._case_of[new].inputs().words) >= _HALF
        if is_related and (was.title == now.title or self._is_renamed(was.title)):
            return True
        if old.claim.expected != new.claim.expected or _kind_of(old) != _kind_of(new):
            return False
        asks_the_same = was.arguments == now.arguments and _is_telling(Content(was.arguments))
        return asks_the_same or _is_telling(old.expected) or old.claim.relation == "type"

    def _share(self, options: list[tuple[float, Site, Site]]) -> None:
        """One check stands for several if it is exact where they were partial, or if their tests were merged."""
        for fit, old, new in sorted(options, key=lambda option: -option[0]):
            was, now = old.claim.subject, new.claim.subject
            is_wider = is_within(was, now) or (was == now and strength_of(new.claim) > strength_of(old.claim))
            if fit and is_wider and new.claim.relation == "equal" and not new.claim.negated:
                self.successors.setdefault(old, new)
        alike = defaultdict(list)
        for case in self.new:
            for site in case.sites:
                alike[site.meaning].append(site)
        for case in (case for case in self.old if case not in self.heirs):
            for old in (site for site in case.sites if site not in self.successors):
                if same := next((new for new in alike[old.meaning][:50] if self._closeness(old, new)), None):
                    self.successors[old] = same


def _is_same_row(old: Site, new: Site) -> bool:
    was, now = Content(old.check.row), Content(new.check.row)
    values = was.values - old.expected.values
    return kept(values, now.values) >= _HALF or kept(was.words - old.expected.words, now.words) > _HALF


def _labels(site: Site) -> tuple[str, ...]:
    """The first string of each row that it is in, which is most often the row's name."""
    labels = (next((each.name for each in _cells(row) if each.kind == "text"), "") for row in site.check.row)
    return tuple(label for label in labels if label) if any(len(_cells(row)) > 2 for row in site.check.row) else ()


def _cells(row: Term) -> list[Term]:
    if row.kind not in ("list", "map", "pair"):
        return [row]
    return [cell for part in row.parts[row.kind == "pair" :] if part.name != "index" for cell in _cells(part)]


def _head(site: Site) -> Term:
    """The last thing that a subject calls or reads."""
    subject = site.claim.subject
    while subject.parts and subject.kind != "raised" and (not subject.title or subject.title == "len"):
        subject = subject.arguments[0] if subject.title and subject.arguments else subject.parts[0]
    return subject


def _is_telling(content: Content) -> bool:
    return any(len(value) > 2 and value not in ("true", "false", "null") for value in content.values)


def _kind_of(site: Site) -> tuple[str, bool]:
    return site.claim.relation, site.claim.negated


def _body(case: Case) -> Hashable:
    return tuple((site.meaning, site.check.history) for site in case.sites)


def _texts(case: Case) -> set[Hashable]:
    return {site.check.written for site in case.sites}


def _pair_off(olds: Iterable[Item], news: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Item, Item]:
    waiting: dict[Hashable, deque[Item]] = defaultdict(deque)
    for new in news:
        waiting[key(new)].append(new)
    return {old: alike.popleft() for old in olds if (alike := waiting.get(key(old)))}


def _best_pairs(options: Iterable[tuple[float, Item, Item]]) -> dict[Item, Item]:
    pairs: dict[Item, Item] = {}
    taken = set()
    for score, old, new in sorted(options, key=lambda option: -option[0]):
        if score and old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs
