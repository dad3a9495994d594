"""Lists what a test lost: itself, a row, an assertion, or some of an assertion's force."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from interlock.codebase.change import Change
from interlock.languages.testing.vocabulary import HELPER_PREFIXES, PRINTS, UNWRAPPERS, meaning_of
from interlock.model.terms import EMPTY, NULL, Term, operator
from interlock.model.tests import Assertion, Contents, Predicate, Suppressor, SuppressorKind, Test
from interlock.rules.tests.matching.strength import PARTIAL, Alteration, alteration, is_within, share, strength_of

LossKind = Literal["test", "row", "removed", "context", "call"] | Alteration | SuppressorKind
"""`context` is a change to what leads up to the same assertion. `call` is one of the mixed steps of a test that only
shows that nothing raises."""


class Loss(NamedTuple):
    kind: LossKind
    old: Assertion
    new: Assertion | None = None
    suppressor: Suppressor | None = None
    matched_test: Test | None = None
    """What the old test became."""
    is_test_gone: bool = False
    """No test has the old one's name, though one may have been matched with it by similarity."""
    is_rewrite: bool = False
    """The loss is not certain."""
    replaced_by: str = ""
    """For a rewrite, the name of the test or the code of the assertion that stands in the place of a lost one."""


def losses_of(test: Test, matched: Test | None, pairs: dict[Assertion, Assertion]) -> list[Loss]:
    olds = [each for each in test.assertions if each.can_fail]
    survivors = {old: pairs[old] for old in olds if old in pairs}
    lost = [old for old in olds if old not in survivors and not _is_incidental(old, matched)]
    if matched is None and lost and all(old.in_setup or old.expected == NULL for old in survivors):
        return [Loss("test", lost[0])]
    if matched and olds and not test.asserts and not lost:  # it only ran, and may now run other steps
        return _suppressed(olds[0], matched.effective[0])[:1] or list(_lost_calls(test, matched))
    losses = [loss for old, new in survivors.items() for loss in (_suppressed(old, new) or _altered(old, new))[:1]]
    return [*losses, *_missing(test, matched, lost, survivors)]


def is_setup(each: Assertion) -> bool:
    """Return whether an assertion only guards the way to the real ones."""
    is_in_a_step = each.call_site is not each.written and not each.call_site.title.lower().startswith(HELPER_PREFIXES)
    return each.in_setup or (is_in_a_step and _is_error_check(each))


def with_tests_for_rows(losses: list[Loss], change: Change) -> list[Loss]:
    """Return the losses, with one lost test in place of the rows that are still written, and went with their test."""
    kept, gone = [], {}
    for loss in losses:
        path, is_row = loss.old.test.path, loss.kind == "row" and not loss.is_rewrite and loss.matched_test is None
        row = loss.old.row[-1].source if is_row else ""
        if row and row in (change.new.text(change.new_paths.get(path, path)) or ""):
            gone[loss.old.test] = loss._replace(kind="test")
        else:
            kept.append(loss)
    return [*(loss for loss in kept if not (loss.is_rewrite and loss.old.test in gone)), *gone.values()]


# Tests that only show that nothing raises.


def _lost_calls(test: Test, matched: Test) -> Iterator[Loss]:
    """Yield each call that is now caught, or is gone with nothing in its place.

    If the test only calls one function, each call is a case. Among other steps it may be set-up, so it is not certain.
    """
    if matched.asserts:
        return
    calls = [step for step in dict.fromkeys(test.steps) if step.kind == "call" and step.title not in PRINTS]
    own = [step for step in calls if step.title and step.source and step.source in test.text]
    are_cases = len({step.parts[0] for step in calls}) == 1
    kept = set(matched.steps)
    has_nothing_new = kept <= set(test.steps)
    for step in (step for step in own if step not in test.caught):
        if catch := matched.caught.get(step):
            yield Loss("swallowed" if are_cases else "call", _as_assertion(step, test), None, catch)
        elif has_nothing_new and step not in kept:
            yield Loss("removed" if are_cases else "call", _as_assertion(step, test))


def _as_assertion(step: Term, test: Test) -> Assertion:
    assertion = Assertion(
        Predicate("runs", step),
        written=step,
        path=test.path,
        call_site=step,
        row=(),
        steps=(),
        history=0,
        suppressors=(),
        in_setup=False,
    )
    assertion.test = test
    return assertion


# Assertions that may go unnoticed.


def _is_incidental(old: Assertion, matched: Test | None) -> bool:
    """Return whether an assertion went with the step that it guarded, or is implied by one that is left."""
    if is_setup(old):
        return not matched or _is_error_check(old) or all(new.call_site != old.call_site for new in matched.assertions)
    if matched is None:
        return False
    if old.relation == "runs":
        return share(Contents([old.subject]).words, matched.inputs.words + matched.outputs.words) >= 0.5
    return _is_implied(old, matched) or (_is_error_check(old) and _has_no_error_left(old, matched))


def _is_error_check(each: Assertion) -> bool:
    """Return whether it says that a call gave no error."""
    is_null = each.kind == ("equal", False) and each.expected == NULL and each.subject.kind in ("item", "call")
    return is_null or each.written.title in UNWRAPPERS


def _has_no_error_left(old: Assertion, matched: Test) -> bool:
    """Return whether the call that could give an error has given way to other steps, or now has just one result."""
    used = Contents(each.subject for each in matched.effective).terms
    if old.written.title in UNWRAPPERS:
        return old.subject not in matched.steps or old.subject in used
    if old.subject.kind != "item":
        return False
    action = old.subject.parts[0]
    has_one_result = action in used and not any(each.kind == "item" and each.parts[0] == action for each in used)
    is_reworked = not matched.written <= old.test.written or not set(matched.steps) <= set(old.test.steps)
    return has_one_result or (is_reworked and action not in matched.steps)


def _is_implied(old: Assertion, matched: Test) -> bool:
    """Return whether an assertion only said that something is there, and another looks into it."""
    is_not_null = (old.kind, old.expected) == (("equal", True), NULL)
    is_not_empty = (old.kind, old.expected) == (("equal", True), EMPTY)
    if not (is_not_null or is_not_empty or old.kind == ("truthy", False) or old.expected.title == "Ok"):
        return False
    for new in matched.effective:
        is_part = is_within(new.subject, old.subject)
        if not is_part and new.subject != old.subject:
            continue
        looks_into_it = new.expected != NULL if is_part else new.relation == "size" or new.expected == EMPTY
        if is_not_null and looks_into_it and new.history == old.history and _is_as_free(new, old):
            return True
        is_telling = strength_of(new.predicate) >= PARTIAL and not new.negated and new.expected not in (NULL, EMPTY)
        if is_telling and (new.written not in old.test.written or _shows_the_error(new, old)):
            return True
    return False


def _shows_the_error(new: Assertion, old: Assertion) -> bool:
    """Return whether an assertion on an error can only pass if the old one, that there is an error, does."""
    if old.subject.kind != "raised" or old.relation != "truthy" or not _is_as_free(new, old):
        return False
    if old.written.kind == "catch":  # what a handler asserts is not reached if nothing is thrown
        return False
    # An error's message reads as the error, and its type does not show that it has a message.
    return new.relation != "type" or meaning_of(old.written.title)[0].endswith("null")


def _is_as_free(new: Assertion, old: Assertion) -> bool:
    """Return whether two assertions have the same suppressors, on whatever lines those now stand."""
    was, now = ([(each.kind, each.source, each.condition) for each in side.suppressors] for side in (old, new))
    return was == now


# Assertions that have a match.


def _suppressed(old: Assertion, new: Assertion) -> list[Loss]:
    """Return a loss for each suppressor that was added. A guard counts only around an assertion that is unchanged."""
    is_unchanged = (old.written == new.written or old.meaning == new.meaning) and old.written.title not in UNWRAPPERS
    return [
        Loss(each.kind, old, new, each)
        for each in new.suppressors
        if _is_added(each, old, new)
        and (is_unchanged or each.kind not in ("guard", "unawaited"))
        and not (each.kind == "guard" and is_setup(old))
    ]


def _is_added(suppressor: Suppressor, old: Assertion, new: Assertion) -> bool:
    """Return whether a suppressor is new, as opposed to kept or reworded."""
    before, after = ([each for each in side.suppressors if each.kind == suppressor.kind] for side in (old, new))
    if any((each.condition, each.source) == (suppressor.condition, suppressor.source) for each in before):
        return False
    is_reversed = suppressor.kind != "guard" and any(_is_negation(each, suppressor) for each in before)
    return is_reversed or sum(map(_ways_to_fire, after)) > sum(map(_ways_to_fire, before))


def _is_negation(old: Suppressor, new: Suppressor) -> bool:
    """Return whether a skip's one condition has been negated, so that it fires wherever the test ran."""
    if len(old.condition.parts) != 1 or len(new.condition.parts) != 1:
        return False
    was, now = old.condition.parts[0], new.condition.parts[0]
    is_flipped = was.parts == now.parts and {was.name, now.name} in ({"==", "!="}, {"in", "not in"})
    return is_flipped or was == operator("not", now) or now == operator("not", was)


def _ways_to_fire(suppressor: Suppressor) -> int:
    conditions = suppressor.condition.parts if suppressor.kind == "conditional skip" else ()
    return 1 + sum((each.kind, each.name) == ("operator", "or") for each in conditions)


def _altered(old: Assertion, new: Assertion) -> list[Loss]:
    kind = alteration(old, new)
    if kind != "kept":
        return [Loss(kind, old, new)]
    return [Loss("context", old, new)] if not is_setup(old) and _has_lost_input(old, new) else []


def _has_lost_input(old: Assertion, new: Assertion) -> bool:
    """Return whether a value that led up to an assertion is nowhere in the test that now makes it."""
    if (old.history, old.subject) == (new.history, new.subject):
        return False
    inputs, outputs = new.test.inputs.values, new.test.outputs.values
    lost = {value for value in old.inputs.values if value not in inputs and value not in outputs}
    indexed = (each for each in old.inputs.terms if each.kind == "item" or (each.name == "parameter" and each.parts))
    return bool(lost) and not lost <= {each.parts[-1].name for each in indexed}


# Assertions that have none.


def _missing(
    test: Test, matched: Test | None, lost: list[Assertion], survivors: dict[Assertion, Assertion]
) -> Iterator[Loss]:
    """Yield a loss for each lost assertion. Those that make up a whole row or subtest are one loss."""
    rows = _by_row(each for each in test.effective if not each.in_setup)
    edited = {old.row: new for old, new in survivors.items() if new.row not in ((), old.row)}
    # One piece of code may assert several predicates, and keep only some.
    remains = {(old.written, old.row): new for old, new in survivors.items() if new.test is matched}
    for row, gone in _by_row(lost).items():
        is_still_written = matched is None or any(each.written in matched.written for each in gone)
        if row and len(gone) == len(rows[row]) and (is_still_written or row[-1].kind == "subtest"):
            yield Loss("row", gone[0])
        elif row and row in edited and is_still_written:  # the row now takes another branch
            yield Loss("changed", gone[0], edited[row])
        else:
            yield from (_removal(old, matched, remains.get((old.written, row))) for old in gone)


def _removal(old: Assertion, matched: Test | None, remains: Assertion | None) -> Loss:
    """Return the loss of one assertion. If the test has gained one that cannot fail, that is what became of it."""
    if remains and remains.written != old.written:
        return Loss("looser", old, remains)
    before = old.test.assertions
    for new in matched.assertions if matched else ():
        is_idle = not new.can_fail and not new.is_skipped and old.row in ((), new.row)
        if is_idle and not any(each.predicate == new.predicate and not each.can_fail for each in before):
            suppressor = next(each for each in new.suppressors if each.is_fatal)
            return Loss(suppressor.kind, old, None, suppressor)
    return Loss("removed", old)


def _by_row(assertions: Iterable[Assertion]) -> dict[tuple[Term, ...], list[Assertion]]:
    rows = defaultdict(list)
    for each in assertions:
        rows[each.row].append(each)
    return rows
