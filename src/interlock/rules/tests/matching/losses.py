"""Compares a test with what became of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from interlock.languages.testing.values import truth_of
from interlock.languages.testing.vocabulary import HELPER_PREFIXES, LAXER_MATCHERS, UNWRAPPERS
from interlock.model.terms import EMPTY, NOTHING, NULL, Term, operator, raised
from interlock.model.tests import Hindrance, HindranceKind, Test
from interlock.rules.tests.matching.likeness import HALF, Case, Content, Site, kept
from interlock.rules.tests.matching.strength import (
    NEAR,
    PARTIAL,
    Comparison,
    as_membership,
    compare,
    is_within,
    relates_values,
    strength_of,
)

LossKind = Literal["test", "row", "removed", "unplugged", "inputs", "context", "laxer"] | Comparison | HindranceKind
"""`inputs` is another value in the subject, and `context` any other change to what leads up to the same check."""


class Loss(NamedTuple):
    kind: LossKind
    old: Site
    new: Site | None = None
    hindrance: Hindrance | None = None
    is_test_gone: bool = False
    """No test has the old one's name. It was matched with another by their likeness."""
    is_rewrite: bool = False
    """It is not certain."""
    heir: Test | None = None
    """What the test became."""
    replaced_by: str = ""
    """For a rewrite, the name of the test or the text of the assertion that stands in the place of a lost one."""


def losses_of(case: Case, heir: Case | None, successors: dict[Site, Site]) -> list[Loss]:
    sites = [site for site in case.sites if site.check.can_fail]
    survivors = {site: successors[site] for site in sites if site in successors}
    lost = [site for site in sites if site not in survivors and not _is_incidental(site, heir)]
    if heir is None and lost and not any(map(_is_distinctive, survivors)):
        return [Loss("test", lost[0])]
    if heir and sites and not case.test.asserts and not lost:
        return _hindered(sites[0], heir.sites[0])[:1]
    losses = [loss for old, new in survivors.items() for loss in (_hindered(old, new) or _altered(old, new))[:1]]
    return [*losses, *_missing(case, heir, lost, survivors)]


def is_set_up(site: Site) -> bool:
    """Return whether a check only guards the way to the real ones."""
    check = site.check
    is_in_step = check.site is not check.written and not check.site.title.lower().startswith(HELPER_PREFIXES)
    is_in_step = is_in_step or (check.path != site.test.path and check.site is check.written)
    return check.prepares or (is_in_step and _is_error_check(site))


def _is_incidental(site: Site, heir: Case | None) -> bool:
    """Return whether a check went with the step that it guarded, or is implied by one that is left."""
    is_error_check = _is_error_check(site)
    if is_set_up(site):
        return heir is None or is_error_check or all(each.site != site.check.site for each in heir.test.checks)
    if heir is None:
        return False
    if site.claim.relation == "runs":
        expected = Content(each.claim.expected for each in heir.test.checks)
        return kept(site.subject.words, heir.inputs.words + expected.words) >= HALF
    return _is_implied(site, heir) or (is_error_check and _has_no_error_left(site, heir))


def _is_error_check(site: Site) -> bool:
    """That a call gave no error."""
    is_null = site.kind == ("equal", False) and site.claim.expected == NULL
    return site.check.written.title in UNWRAPPERS or (is_null and site.claim.subject.kind in ("item", "call"))


def _has_no_error_left(site: Site, heir: Case) -> bool:
    """Whether the call that could give an error has given way to other steps, or now has just one result."""
    subject = site.claim.subject
    if site.check.written.title in UNWRAPPERS:
        return subject not in heir.test.steps or subject in _subjects(heir).atoms
    if subject.kind != "item":
        return False
    action, used = subject.parts[0], _subjects(heir).atoms
    has_one_result = action in used and not any(each.kind == "item" and each.parts[0] == action for each in used)
    is_reworked = not heir.written <= site.case.written or not set(heir.test.steps) <= set(site.test.steps)
    return has_one_result or (is_reworked and action not in heir.test.steps)


def _subjects(case: Case) -> Content:
    return Content(site.claim.subject for site in case.sites)


def _is_implied(site: Site, heir: Case) -> bool:
    """Return whether a check only said that something is there, and another looks into it."""
    claim, subject = site.claim, site.claim.subject
    is_not_null = site.kind == ("equal", True) and claim.expected == NULL
    is_presence = site.kind == ("truthy", False) or (site.kind == ("equal", True) and claim.expected == EMPTY)
    if not (is_not_null or is_presence or claim.expected.title == "Ok"):
        return False
    for new in heir.sites:
        is_part, is_new = is_within(new.claim.subject, subject), new.check.written not in site.case.written
        if new.check.hindrances != site.check.hindrances and not is_new:
            continue
        is_filled = new.claim.subject == subject and (new.kind, new.claim.expected) == (("equal", True), EMPTY)
        is_read = is_filled or (is_part and new.claim.expected != NULL)
        if is_not_null and is_read and new.check.history == site.check.history:
            return True
        is_telling = strength_of(new.claim) >= PARTIAL and not (
            new.claim.negated or new.claim.expected in (NULL, EMPTY)
        )
        if is_new and new.check.can_fail and is_telling and (is_part or new.claim.subject == subject):
            return True
    return False


def _is_distinctive(site: Site) -> bool:
    return not site.check.prepares and site.claim.expected != NULL


def _hindered(old: Site, new: Site) -> list[Loss]:
    is_unchanged = old.check.written == new.check.written or old.meaning == new.meaning
    is_same_check = is_unchanged and old.check.written.title not in UNWRAPPERS  # those may just be set-up
    return [
        Loss(hindrance.kind, old, new, hindrance)
        for hindrance in new.check.hindrances
        if _is_added(hindrance, old, new)
        and (is_same_check or hindrance.kind not in ("guard", "unawaited"))
        and not (hindrance.kind == "guard" and (is_set_up(old) or _is_checked_either_way(new, hindrance)))
    ]


def _is_added(hindrance: Hindrance, old: Site, new: Site) -> bool:
    """As opposed to kept or reworded. A skip's condition that gains an `or` counts as one more."""
    before, after = ([each for each in site.check.hindrances if each.kind == hindrance.kind] for site in (old, new))
    is_known = any((each.condition, each.source) == (hindrance.condition, hindrance.source) for each in before)
    is_reversed = any(_is_opposite(each.condition, hindrance.condition) for each in before if each.kind != "guard")
    return not is_known and (is_reversed or sum(map(_ways_to_hinder, after)) > sum(map(_ways_to_hinder, before)))


def _is_opposite(old: Term, new: Term) -> bool:
    """Return whether a skip's one condition has been negated, so that it fires wherever the test ran."""
    if len(old.parts) != 1 or len(new.parts) != 1:
        return False
    was, now = old.parts[0], new.parts[0]
    is_flipped = was.parts == now.parts and {was.name, now.name} in ({"==", "!="}, {"in", "not in"})
    return is_flipped or was == operator("not", now) or now == operator("not", was)


def _ways_to_hinder(hindrance: Hindrance) -> int:
    conditions = hindrance.condition.parts if hindrance.kind == "conditional skip" else ()
    return 1 + sum(each.kind == "operator" and each.name == "or" for each in conditions)


def _is_checked_either_way(site: Site, guard: Hindrance) -> bool:
    """Whether the other branch checks the same thing as closely."""
    head, strength = site.claim.subject.head.title, strength_of(site.claim)
    alike = (each for each in site.test.checks if each.claim.subject.head.title == head)
    others = [other.condition for each in alike if strength_of(each.claim) >= strength for other in each.hindrances]
    return any(guard.condition == operator("not", each) or each == operator("not", guard.condition) for each in others)


def _altered(old: Site, new: Site) -> list[Loss]:
    kind = alteration(old, new)
    if kind == "kept" and not is_set_up(old) and _has_lost_input(old, new):
        kind = "context"
    return [] if kind == "kept" else [Loss(kind, old, new)]


def _has_lost_input(old: Site, new: Site) -> bool:
    """Return whether a value that led up to the check is nowhere in the test that now makes it."""
    is_same = old.check.history == new.check.history and old.claim.subject == new.claim.subject
    positions = {
        each.parts[-1].name
        for each in old.inputs.atoms
        if each.kind == "item" or (each.kind, each.name) == ("other", "parameter")
    }
    return not is_same and not old.inputs.values.keys() <= new.case.values | positions


def alteration(old: Site, new: Site) -> LossKind:
    was, now = old.claim.subject, new.claim.subject
    if old.meaning == new.meaning:
        return "laxer" if LAXER_MATCHERS.get(old.check.written.title) == new.check.written.title else "kept"
    if now.is_scalar and not was.is_scalar and not new.claim.expected.parts:
        return "unplugged"
    if raised(was) == now or raised(now) == was:
        return "unclear"  # it raised and now returns, or the reverse
    before, after = as_membership(old.claim), as_membership(new.claim)
    if was != now and (before.relation, before.subject) == (after.relation, after.subject):
        return compare(before, after)
    if _reads_what_was_present(old, new):
        return "kept"
    if is_within(now, was) and strength_of(old.claim) >= PARTIAL:
        if not _is_spelled_out(old, new):
            return "looser"
        return "inputs" if now.kind == "call" and old.claim.expected == new.claim.expected else "kept"
    if is_within(was, now):
        return _absorbed(old, new)
    comparison = compare(old.claim, new.claim)
    has_other_inputs = old.subject.shape == new.subject.shape and old.subject.values != new.subject.values
    return "inputs" if comparison == "kept" and has_other_inputs else comparison


def checks_less(old: Site, new: Site) -> bool:
    """Return whether the new check asks less of the same value, its part or its whole, and nothing new."""
    was, now = old.claim.subject, new.claim.subject
    if now.title in ("any", "some") and any(each.name == "element" for each in old.subject.atoms):
        return old.subject.names <= new.subject.names
    if relates_values(new.claim) and was != now:
        return any(_is_about(was, condition) for condition in new.claim.expected.parts)
    if alteration(old, new) not in ("looser", "wider", "laxer") or _says_something_new(old, new):
        return False
    if was in (now, new.claim.expected) or (was.source and was.source == now.source) or is_within(was, now):
        return True
    is_weaker = strength_of(new.claim) < strength_of(old.claim) and old.claim.relation != "type"
    return is_within(now, was) and (is_weaker or strength_of(old.claim) >= NEAR)


def _is_about(subject: Term, condition: Term) -> bool:
    """Return whether a condition is on the subject or on what is read off it, and on nothing else."""
    if condition.kind == "operator":
        return any(_is_about(subject, each) for each in condition.parts)
    takes_another_result = any(each.kind == "call" for each in condition.arguments[1:])
    return condition == subject or (is_within(condition, subject) and not takes_another_result)


def _says_something_new(old: Site, new: Site) -> bool:
    """Return whether a result that satisfied the old check may well fail the new one."""
    was, now = old.claim, new.claim
    if was.subject == now.expected:
        return False
    if now.relation == "never" or (was.expected == NULL and was.subject != now.subject):
        return True
    if new.kind == ("truthy", True) and not was.negated and was.subject != now.subject:
        return True
    if now.relation == "truthy" and old.kind == ("equal", False) and was.subject == now.subject:
        is_boxed = not was.expected.is_fixed and any(
            each.name.lower() in ("true", "false") for each in old.expected.atoms
        )
        return is_boxed or (was.expected.is_fixed and truth_of(was.expected) == now.negated)
    if (
        now.relation not in ("equal", "contains")
        or now.negated
        or now.tolerance is not NOTHING
        or _is_wrapped(old, new)
    ):
        return False
    if (old.kind, was.expected) == (new.kind, now.expected):
        return is_within(now.subject, was.subject)
    said = " ".join([*old.expected.values, *old.expected.names])
    is_pattern = any(each.name == "regex" for each in new.expected.atoms)
    return was.expected.kind != "name" and not is_pattern and any(value not in said for value in new.expected.values)


def _is_wrapped(old: Site, new: Site) -> bool:
    """Return whether the result now goes through a function, such as `round` or `sorted`, before it is compared."""
    return old.claim.subject in new.claim.subject.arguments


def _reads_what_was_present(old: Site, new: Site) -> bool:
    """Return whether a check that a key or a result is there became one on its value."""
    if old.claim.relation == "type" and old.claim.expected.title in ("Ok", "Some"):
        return any(each.title in UNWRAPPERS for each in new.wording.atoms) and old.claim.subject in new.subject.atoms
    now = new.claim.subject
    is_key = now.kind == "member" and (*now.parts, now.name) == (old.claim.subject, old.claim.expected.name)
    return is_key and old.kind == ("contains", False)


def _is_spelled_out(old: Site, new: Site) -> bool:
    """Whether checks on the parts of a subject expect all that one check on the whole did."""
    parts = [check.claim for check in new.test.checks if is_within(check.claim.subject, old.claim.subject)]
    said = Content(claim.expected for claim in parts if strength_of(claim) >= PARTIAL)
    return kept(old.expected.values, said.values) == 1 and strength_of(new.claim) >= PARTIAL


def _absorbed(old: Site, new: Site) -> Comparison:
    """A check on a part has given way to one on the whole."""
    part, whole = old.claim, new.claim
    if strength_of(whole) < min(PARTIAL, strength_of(part)):
        return "looser"
    if part.subject.parts[:1] == (whole.subject,) and (field := whole.expected.get(part.subject.name)):
        return compare(part, whole._replace(relation="equal", subject=part.subject, expected=field))
    is_exact = old.kind == ("equal", False) and part.expected.is_scalar
    is_repeated = any(part.expected.name in value for value in new.expected.values)
    return "unclear" if is_exact and whole.expected.is_fixed and not is_repeated else "kept"


def _missing(case: Case, heir: Case | None, lost: list[Site], survivors: dict[Site, Site]) -> Iterator[Loss]:
    """The checks with no successor. Those that make up a whole row or subtest are one loss."""
    rows = _by_row(site for site in case.sites if not site.check.prepares)
    edited = {old.check.row: new for old, new in survivors.items() if new.check.row not in ((), old.check.row)}
    # One assertion may make several claims, and keep only some.
    remains = {(old.check.written, old.check.row): new for old, new in survivors.items() if new.case is heir}
    for row, gone in _by_row(lost).items():
        is_still_written = heir is None or any(site.check.written in heir.written for site in gone)
        if row and len(gone) == len(rows[row]) and (is_still_written or row[-1].kind == "subtest"):
            yield Loss("row", gone[0])
        elif row and row in edited and is_still_written:  # the row now takes another branch
            yield Loss("changed", gone[0], edited[row])
        else:
            yield from (_removal(site, heir, remains.get((site.check.written, row))) for site in gone)


def _removal(site: Site, heir: Case | None, remains: Site | None) -> Loss:
    if remains and remains.check.written != site.check.written:
        return Loss("looser", site, remains)
    idle = [check for check in heir.test.checks if not check.can_fail and not check.is_skipped] if heir else []
    before = {check.written for check in site.test.checks}
    idle = [check for check in idle if all(each.claim != check.claim or each.can_fail for each in site.test.checks)]
    for check in idle:
        is_same_row = site.check.row in ((), check.row)
        if is_same_row and (check.written == site.check.written or check.written not in before):
            hindrance = next(each for each in check.hindrances if each.is_fatal)
            return Loss(hindrance.kind, site, None, hindrance)
    return Loss("removed", site)


def _by_row(sites: Iterable[Site]) -> dict[tuple[Term, ...], list[Site]]:
    rows = defaultdict(list)
    for site in sites:
        rows[site.check.row].append(site)
    return rows
