"""What a change takes from the tests. Each of the rules reports one kind of loss."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.source_change import SourceChange
from interlock.codebase.touched_tests import touched_tests
from interlock.model.terms import NULL, Term, operator, sequence
from interlock.model.tests import Hindrance, Test
from interlock.policy.settings import Policy
from interlock.rules.tests.excuses import Excuses
from interlock.rules.tests.likeness import Content, Site, kept
from interlock.rules.tests.matching import Case, Matching
from interlock.rules.tests.strength import compare, is_within, strength_of


class Loss(NamedTuple):
    kind: str
    """`test`, `row`, `removed`, `looser`, `wider`, `changed`, `unclear`, `inputs`, `unplugged` or a hindrance's."""
    old: Site
    new: Site | None = None
    hindrance: Hindrance | None = None
    is_doubtful: bool = False
    """Something speaks for the change, so it only warns."""


class Review:
    def __init__(self, change: Change, assertions: tuple[str, ...]) -> None:
        self.touched = touched_tests(change, assertions)
        renames = {file.old.path: file.path for file in change.files if file.old}
        source = change.derive(SourceChange)
        self.matching = Matching(self.touched, renames, source.has_renamed)
        self._excuses = Excuses(change, assertions, self.matching, self.touched)
        self.losses = [loss for case in self.matching.old for loss in self._excuses.sift(case, self._losses_of(case))]

    def of_kinds(self, *kinds: str) -> list[Loss]:
        return [loss for loss in self.losses if loss.kind in kinds]

    def added_tests(self) -> list[Test]:
        heirs = set(self.matching.heirs.values())
        return [case.test for case in self.matching.new if case not in heirs]

    def _losses_of(self, case: Case) -> list[Loss]:
        heir, successors = self.matching.heirs.get(case), self.matching.successors
        sites = [site for site in case.sites if site.check.can_fail]
        losses = [loss for site in sites if site in successors and (loss := self._compared(site, successors[site]))]
        lost = [site for site in sites if site not in successors and not _is_incidental(site, heir)]
        halves = {(site.check.written, site.check.row): successors[site] for site in sites if site in successors}
        for site in [site for site in lost if heir]:  # one assertion may make several claims, and keep only some
            if (new := halves.get((site.check.written, site.check.row))) and new.check.written != site.check.written:
                losses.append(Loss("looser", site, new))
                lost.remove(site)
        if heir is None and lost and not any(site in successors and _is_telling(site) for site in sites):
            return [Loss("test", lost[0])]
        if heir and not lost and not losses and len(sites) == 1 and sites[0] not in successors:
            return list(_hindered(sites[0], heir.sites[0])) if heir.sites else []
        return losses + list(_lost(lost, sites, heir, losses))

    def _compared(self, old: Site, new: Site) -> Loss | None:
        if hindered := next(_hindered(old, new), None):
            return hindered
        was, now = old.claim.subject, new.claim.subject
        if old.meaning == new.meaning:
            return None
        if now.is_fixed and not was.is_scalar and was.kind != "list":
            return Loss("unplugged", old, new)
        if is_within(now, was) and strength_of(old.claim) > 3:
            return None if self._is_spelled_out(old, new) else Loss("looser", old, new)
        if is_within(was, now):
            return _absorbed(old, new)
        comparison = compare(old.claim, new.claim)
        if comparison != "kept":
            return Loss(comparison, old, new)
        has_other_inputs = old.subject.shape == new.subject.shape and old.subject.values != new.subject.values
        return Loss("inputs", old, new) if has_other_inputs else None

    def _is_spelled_out(self, old: Site, new: Site) -> bool:
        """Whether checks on the parts of a subject expect all that one check on the whole did."""
        parts = [check.claim for check in new.test.checks if is_within(check.claim.subject, old.claim.subject)]
        said = Content(term for claim in parts if strength_of(claim) >= 4 for term in (claim.expected,))
        return kept(old.expected.values, said.values) == 1 and strength_of(new.claim) >= min(4, strength_of(old.claim))


def review(change: Change, policy: Policy) -> Review:
    return change.derive(Review, tuple(policy.test_assertions))


def _absorbed(old: Site, new: Site) -> Loss | None:
    """A check on a part has given way to one on the whole."""
    if strength_of(new.claim) < min(4, strength_of(old.claim)):
        return Loss("looser", old, new)
    was = old.claim.subject
    if was.kind == "member" and was.parts[0] == new.claim.subject and (field := new.claim.expected.get(was.name)):
        comparison = compare(old.claim, new.claim._replace(relation="equal", subject=was, expected=field))
        return None if comparison == "kept" else Loss(comparison, old, new)
    is_exact = old.claim.relation == "equal" and not old.claim.negated and old.claim.expected.is_scalar
    is_repeated = any(old.claim.expected.name in value for value in new.expected.values)
    return Loss("unclear", old, new) if is_exact and new.claim.expected.is_fixed and not is_repeated else None


def _hindered(old: Site, new: Site) -> Iterator[Loss]:
    before = old.check.hindrances
    for hindrance in new.check.hindrances:
        alike = [each for each in before if each.kind == hindrance.kind]
        is_known = any(each.condition == hindrance.condition or each.source == hindrance.source for each in alike)
        is_extra = sum(each.kind == hindrance.kind for each in new.check.hindrances) > len(alike)
        is_same_check = old.check.written == new.check.written or old.meaning == new.meaning
        if hindrance.kind == "guard" and _is_checked_either_way(new, hindrance):
            continue
        if not is_known and is_extra and (is_same_check or hindrance.kind not in ("guard", "unawaited")):
            yield Loss(hindrance.kind, old, new, hindrance)


def _is_checked_either_way(site: Site, guard: Hindrance) -> bool:
    """Whether the other branch checks the same subject."""
    others = (
        each for check in site.test.checks if check.claim.subject == site.claim.subject for each in check.hindrances
    )
    return any(
        operator("not", each.condition) == guard.condition or each.condition == operator("not", guard.condition)
        for each in others
    )


def _is_incidental(site: Site, heir: Case | None) -> bool:
    """A check that only guards the way to the real ones goes with the step that it guarded."""
    claim, steps = site.claim, heir.test.steps if heir else ()
    if claim.relation == "runs":
        return heir is not None and kept(site.subject.words, heir.inputs().words + heir.expected().words) >= 0.5
    if site.check.prepares:
        return heir is None or all(check.site != site.check.site for check in heir.test.checks)
    is_error_check = claim.relation == "equal" and claim.expected == NULL and claim.subject.kind == "item"
    if not is_error_check or claim.negated or heir is None:
        return False
    made, used = claim.subject.parts[0], set(sequence(each.claim.subject for each in heir.sites).walk())
    has_one_result = made in used and not any(each.kind == "item" and each.parts[0] == made for each in used)
    return made not in steps or has_one_result


def _is_telling(site: Site) -> bool:
    return not site.check.prepares and site.claim.expected != NULL


def _lost(lost: list[Site], sites: list[Site], heir: Case | None, others: list[Loss]) -> Iterator[Loss]:
    rows = _by_row(sites)
    changed_rows = {loss.old.check.row for loss in others if loss.kind == "changed"}
    written = {site.check.written for site in heir.sites} if heir else set()
    idle = {check.written: check for check in heir.test.checks if not check.can_fail} if heir else {}
    made = {check.written for check in sites[0].test.checks} if sites else set()
    impostor = next((check for written, check in idle.items() if written not in made), None)
    for row, gone in _by_row(lost).items():
        is_whole_row = bool(row) and len(gone) == len([site for site in rows[row] if not site.check.prepares])
        is_subtest = bool(row) and row[-1].kind == "subtest"
        if is_whole_row and (is_subtest or heir is None or any(site.check.written in written for site in gone)):
            yield Loss("row", gone[0])
            continue
        for site in gone:
            if check := idle.get(site.check.written, impostor):
                hindrance = next(each for each in check.hindrances if each.is_fatal)
                yield Loss(hindrance.kind, site, None, hindrance)
            elif not (row and row in changed_rows):
                yield Loss("removed", site)


def _by_row(sites: Iterable[Site]) -> dict[tuple[Term, ...], list[Site]]:
    rows = defaultdict(list)
    for site in sites:
        rows[site.check.row].append(site)
    return rows
