"""Finds each check's successor. The surest evidence is used first, and a new check pays for one old one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from enum import IntEnum

from interlock.model.terms import NOTHING, Term
from interlock.rules.tests.matching import likeness
from interlock.rules.tests.matching.likeness import (
    HALF,
    MOST,
    Case,
    Content,
    IsGone,
    Rank,
    Site,
    kept,
    left_over,
    names_kept,
)
from interlock.rules.tests.matching.strength import NEAR, compare, is_within, strength_of

_MOST_ALIKE = 50


class Closeness(IntEnum):
    NONE = 0
    SAME_ASPECT = 1
    SAME_TEXT = 2
    PART_OR_WHOLE = 3
    SAME_SUBJECT = 4
    SAME_CLAIM = 5


class Succession:
    def __init__(self, olds: list[Case], news: list[Case], heirs: dict[Case, Case], is_gone: IsGone) -> None:
        self._olds = sorted((site for case in olds for site in case.sites), key=lambda site: not site.check.can_fail)
        self._news = [site for case in news for site in case.sites]
        self._heirs = heirs
        self._is_gone = is_gone

    def find(self) -> dict[Site, Site]:
        successors: dict[Site, Site] = {}
        for key in self._keys():
            successors |= likeness.pair_off(*left_over(self._olds, self._news, successors), key)
        near = likeness.candidates(*left_over(self._olds, self._news, successors), self._features)
        options = likeness.ranked(near, self._fit)
        successors |= likeness.first_come(options)
        successors |= likeness.pair_off(*left_over(self._olds, self._news, successors), self._row_name)
        for old, new in options:
            if _implies_several(old, new):
                successors.setdefault(old, new)
        return dict(self._merged(successors)) | successors

    def _line_of(self, site: Site) -> Case:
        """The same for a test and its heir."""
        return self._heirs.get(site.case, site.case)

    def _keys(self) -> list[Callable[[Site], Hashable]]:
        line = self._line_of
        return [
            # In the same test: the same claim, then its opposite, then the same text with other values behind it.
            lambda site: (
                line(site),
                site.meaning,
                site.check.history,
                site.check.written,
                bool(site.check.hindrances),
            ),
            lambda site: (line(site), site.meaning, site.check.history, bool(site.check.hindrances)),
            lambda site: (line(site), site.meaning, site.check.history),
            lambda site: (line(site), site.meaning, site.check.steps, site.check.written),
            lambda site: (line(site), site.meaning, site.check.steps),
            lambda site: (line(site), site.meaning, site.check.row, site.check.written),
            lambda site: (line(site), site.meaning, site.check.row),
            lambda site: (line(site), site.claim._replace(negated=False), site.check.row),
            lambda site: (line(site), site.check.written, site.check.row, site.kind),
            # In another test: the same claim, moved with all that led to it or with the last steps.
            lambda site: (site.meaning, site.check.history, bool(site.check.hindrances)),
            lambda site: (site.meaning, site.check.steps, bool(site.check.hindrances)),
            # The same row of a table whose test was edited.
            lambda site: (line(site), site.check.row, site.claim.expected, site.kind) if site.check.row else None,
        ]

    def _row_name(self, site: Site) -> Hashable:
        labels = _labels(site)
        return (self._line_of(site), site.check.written, labels, site.kind) if labels else None

    def _features(self, site: Site) -> Iterator[Hashable]:
        line = self._line_of(site)
        yield from (site.meaning, site.claim.subject, line, *site.inputs.words)
        for feature in (site.check.written, site.check.row, site.claim.expected, *site.inputs.words):
            yield line, feature

    def _fit(self, old: Site, new: Site) -> Rank:
        """Return how well the new check stands for the old one, weightiest reason first, or nothing if it cannot."""
        closeness = self._closeness(old, new)
        if not closeness or not old.check.can_fail:
            return ()
        is_same_test, is_kept = self._line_of(old) is new.case, compare(old.claim, new.claim) == "kept"
        # A check in another test is no edit of this one, unless this test was broken up and the subject is the same.
        was_broken_up = old.case not in self._heirs and closeness >= Closeness.PART_OR_WHOLE
        if not (is_same_test or is_kept or was_broken_up):
            return ()
        sides = (old.expected, new.expected), (old.inputs, new.inputs), (old.wording, new.wording)
        agreement = sum(kept(was.words, now.words) for was, now in sides)
        is_unhindered = len(new.check.hindrances) <= len(old.check.hindrances)
        return (
            is_same_test or is_unhindered,
            max(closeness, Closeness.SAME_TEXT),
            is_kept,
            old.kind == new.kind,
            closeness,
            agreement,
            is_same_test,
        )

    def _closeness(self, old: Site, new: Site) -> Closeness:
        was, now = old.claim.subject, new.claim.subject
        if new.claim.relation == "runs" and old.claim.relation != "runs":
            return Closeness.NONE
        is_other_text = new.check.written != old.check.written
        if is_other_text and self._line_of(old) is new.case and old.case.has_written(new):  # a copy of its neighbour
            return Closeness.NONE
        if self._has_same_inputs(old, new):
            if was is not NOTHING and was in (now, new.claim.expected):
                return Closeness.SAME_CLAIM if old.meaning == new.meaning else Closeness.SAME_SUBJECT
            if is_within(was, now) or is_within(now, was):
                return Closeness.PART_OR_WHOLE
        elif not (self._line_of(old) is new.case and _is_row_edited(old, new)):
            return Closeness.NONE
        if (old.check.written, old.kind) == (new.check.written, new.kind):
            return Closeness.SAME_TEXT
        return Closeness.SAME_ASPECT if self._is_same_aspect(old, new) else Closeness.NONE

    def _has_same_inputs(self, old: Site, new: Site) -> bool:
        if self._line_of(old) is new.case and old.check.row in ((), new.check.row):
            return True
        offered = new.inputs if new.check.row else new.case.inputs
        return (
            kept(old.inputs.values, offered.values) >= MOST and names_kept(old.inputs, offered, self._is_gone) >= MOST
        )

    def _is_same_aspect(self, old: Site, new: Site) -> bool:
        """Whether two subjects that differ are still about the same thing."""
        was, now = old.claim.subject.head, new.claim.subject.head
        is_related = kept(old.inputs.words, new.case.inputs.words) >= HALF
        if is_related and (was.title == now.title or self._is_gone(was.title)):
            return True
        if (old.claim.expected, old.kind) != (new.claim.expected, new.kind):
            return False
        asks_the_same = was.arguments == now.arguments and Content(was.arguments).is_telling
        return asks_the_same or old.expected.is_telling or old.claim.relation == "type"

    def _merged(self, successors: dict[Site, Site]) -> Iterator[tuple[Site, Site]]:
        """A test that was merged into another shares the checks that both made."""
        alike = defaultdict(list)
        for new in self._news:
            alike[new.meaning].append(new)
        for old in self._olds:
            if old not in successors and old.case not in self._heirs:
                close = [new for new in alike[old.meaning][:_MOST_ALIKE] if self._closeness(old, new)]
                same_text = [new for new in close if new.check.written == old.check.written]
                yield from ((old, new) for new in (same_text or close)[:1])


def _implies_several(old: Site, new: Site) -> bool:
    """An exact check stands for all the looser ones on its subject, and all those on its parts."""
    was, now = old.claim.subject, new.claim.subject
    is_wider = is_within(was, now) or (was == now and strength_of(new.claim) > strength_of(old.claim))
    return is_wider and strength_of(new.claim) >= NEAR


def _is_row_edited(old: Site, new: Site) -> bool:
    """As opposed to swapped for another. What a row expects says nothing of that."""
    was, now = Content(old.check.row), Content(new.check.row)
    has_values = kept(was.values - old.expected.values, now.values) >= HALF
    has_words = kept(was.words - old.expected.words, now.words) > HALF
    return kept(old.inputs.words, new.inputs.words) > HALF and (has_values or has_words)


def _labels(site: Site) -> tuple[str, ...]:
    """The first string of each wide row that it is in, which is most often the row's name."""
    rows = [cells for cells in map(_cells, site.check.row) if len(cells) > 2]
    return tuple(label for cells in rows for label in [cell.name for cell in cells if cell.kind == "text"][:1])


def _cells(row: Term) -> list[Term]:
    if row.kind not in ("list", "map", "pair"):
        return [] if row.name == "index" else [row]
    return [cell for part in (row.parts[1:] if row.kind == "pair" else row.parts) for cell in _cells(part)]
