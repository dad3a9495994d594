"""Builds the violations that the rules about tests share: quotations, keys, and the one warning for a rewrite."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.model.secrets import mask
from interlock.model.terms import Term
from interlock.model.tests import Assertion, Test
from interlock.model.text import plural, shorten, without_layout
from interlock.model.verdict import TestEdit
from interlock.policy.settings import Policy
from interlock.rules.rule import Violation
from interlock.rules.tests.diff import diff_tests

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss

_WIDTH = 90
_LEAD = 30
"""How much of a long quotation is shown before the place where it differs."""
_REWRITE_FIX = "Make sure that it checks what was asked for, and no less than before. If it checks less, tell the user."


def quoted(code: Term | Test | str) -> str:
    text = code.name if isinstance(code, Test) else code.source if isinstance(code, Term) else code
    return f"`{shorten(mask(text), _WIDTH)}`"


def contrasted(was: Term, now: Term) -> tuple[str, str]:
    """Quote two pieces of code. If the difference would be cut off the end, their shared start is cut instead."""
    old, new = (" ".join(mask(term.source).split()) for term in (was, now))
    shared = next((index for index, letter in enumerate(old) if letter != new[index : index + 1]), len(old))
    if old != new and max(len(old), len(new)) > _WIDTH and shared > _WIDTH - _LEAD:
        old, new = (f"…{text[shared - _LEAD :]}" for text in (old, new))
    return quoted(old), quoted(new)


def difference(old: Assertion, new: Assertion) -> tuple[str, Term, Term]:
    """Return in words how an assertion changed, with the two pieces of code that show it."""
    places = [(old.call_site, new.call_site), *zip(old.row, new.row, strict=False), (old.expected, new.expected)]
    shown = [(was, now) for was, now in (*places, (old.written, new.written)) if _read_differently(was, now)]
    if shown:
        return " became ".join(contrasted(*shown[0])), *shown[0]
    behind = zip(
        (old.expected, old.subject, old.tolerance, *old.steps),
        (new.expected, new.subject, new.tolerance, *new.steps),
        strict=False,
    )
    if pieces := next(filter(None, (_innermost_difference(was, now) for was, now in behind)), None):
        return f"in its set-up or a helper, {' became '.join(contrasted(*pieces))}", old.call_site, new.call_site
    return f"its set-up or a helper gives {quoted(old.call_site)} other values", old.call_site, new.call_site


def _read_differently(was: Term, now: Term) -> bool:
    return was != now and bool(was.source and now.source) and was.source.split() != now.source.split()


def _innermost_difference(was: Term, now: Term) -> tuple[Term, Term] | None:
    """Follow the first parts that differ, and return the last two whose text shows it. A bare number says little."""
    found = None
    while was != now:
        found = (was, now) if _read_differently(was, now) and not (found and was.kind == "number") else found
        if (was.kind, was.name, len(was.parts)) != (now.kind, now.name, len(now.parts)):
            break
        was, now = next((pair for pair in zip(was.parts, now.parts, strict=True) if pair[0] != pair[1]), (was, was))
    return found


def key_of(test: Test, *code: Term) -> str:
    """Return a key made from the old side of the change, which is the same at every gate, and blind to layout."""
    return " ".join([test.name, *(re.sub(r"[\s'\"`,;()]", "", term.source) for term in code)])


def scoped(violation: Violation, loss: "Loss", *written: str) -> Violation:
    """Return the violation with what an approval of it covers: this test, with this new text in place of the old."""
    test, old = loss.old.test, loss.old
    violation = violation._replace(edit=edit_of(test))
    within = ("tests/deleted", key_of(test)) if loss.is_test_gone else None
    if loss.new:
        now = loss.new
        values = [term.source for term in (now.expected, now.tolerance)]
        written += (now.written.source, *(value for value in values if value not in now.written.source))
    if loss.suppressor:
        written += (loss.suppressor.source,)
    if written:
        return violation._replace(subject=key_of(test), new_text=without_layout("\n".join(written)), within=within)
    # What a removed assertion expected may differ from one range to another. What it looked at tells it apart.
    subject = old.subject
    is_only_one = sum(each.subject.source == subject.source for each in test.assertions) == 1
    about = subject if is_only_one and subject.source and subject.source in old.call_site.source else old.written
    return violation._replace(subject=key_of(test, about), old_text=about.source, within=within)


def once_each(violations: Iterable[Violation]) -> Iterator[Violation]:
    """Merge the violations on each line, so that a helper or a loop is reported once however often it ran."""
    by_place: dict[tuple[str, int, bool], list[Violation]] = defaultdict(list)
    for violation in violations:
        by_place[violation.path, violation.line, violation.in_old].append(violation)
    return map(merged, by_place.values())


def merged(violations: list[Violation]) -> Violation:
    """Return the first violation, standing for the old tests of them all."""
    tests = tuple(dict.fromkeys(test for violation in violations for test in violation.edit.tests))
    return violations[0]._replace(edit=violations[0].edit._replace(tests=tests))


def edit_of(*tests: Test, is_rewrite: bool = False) -> TestEdit:
    return TestEdit(tuple((test.path, test.line) for test in tests), is_rewrite)


def rewrites(rule: str, change: Change, policy: Policy) -> Iterator[Violation]:
    """Yield a violation for each rewritten test that is this rule's to report. Tests with the same edit share one."""
    by_edit: dict[tuple[str, str], list[Violation]] = defaultdict(list)
    for losses in diff_tests(change, policy).rewrites():
        if _rule_for(losses) == rule:
            what = _describe(losses[0])
            by_edit[losses[0].old.path, what].append(_rewrite(losses, what))
    for (_, what), violations in by_edit.items():
        if len(violations) == 1:
            yield violations[0]
        else:
            first = violations[0].message.partition(" was rewritten")[0]
            message = f"{first} and {plural(len(violations) - 1, 'other')} were rewritten: {what}."
            new_text = "\n".join(dict.fromkeys(violation.new_text for violation in violations))
            yield merged(violations)._replace(message=message, new_text=new_text)


def _rule_for(losses: "list[Loss]") -> str:
    kinds = {loss.kind for loss in losses}
    if kinds <= {"changed", "unclear", "inputs", "context"}:
        return "tests/expectation-changed"
    return "tests/deleted" if kinds <= {"test", "row"} else "tests/weakened"


def _rewrite(losses: "list[Loss]", what: str) -> Violation:
    first, test = losses[0], losses[0].old.test
    others = len({loss.old.call_site for loss in losses}) - 1
    more = f", and {plural(others, 'more check')} changed" if others else ""
    message = f"The test {quoted(test)} was rewritten: {what}{more}."
    now = first.matched_test or (first.new and first.new.test)
    shown = first.new.call_site.source if first.new else first.replaced_by
    line = now.line + now.text[: max(now.text.find(shown), 0)].count("\n") if now else test.line
    if first.new and now and shown in now.text:
        line = first.new.call_site.line
    key = key_of(test) if first.kind == "test" else key_of(test, first.old.written)
    violation = Violation((now or test).path, line, message, key, fix=_REWRITE_FIX, in_old=not now)
    new_text = "\n".join(dict.fromkeys(scoped(violation, loss, loss.replaced_by).new_text for loss in losses))
    return violation._replace(new_text=new_text, edit=edit_of(test, is_rewrite=True))


def _describe(loss: "Loss") -> str:
    old, new = loss.old, loss.new
    if loss.kind == "test":
        return f"{quoted(loss.replaced_by)} stands in its place"
    if loss.kind == "row":
        return f"its case {quoted(row_text(old.row[-1]))} gave way to another"
    if loss.suppressor:
        return f"{quoted(old.written)} now depends on {quoted(loss.suppressor.source)}"
    if loss.kind == "call":
        return f"it no longer shows that {quoted(old.written)} runs without an error"
    if new is None and not loss.replaced_by:
        return f"its set-up no longer has {quoted(old.written)}"
    if new is None and loss.replaced_by.split() == old.call_site.source.split():
        return f"{quoted(old.call_site)} has moved, or the set-up or a helper behind it changed"
    if new is None:
        return f"{quoted(old.written)} gave way to {quoted(loss.replaced_by)}"
    return difference(old, new)[0]


def row_text(row: Term) -> str:
    """Return the code of a row, or of a subtest up to its body."""
    return row.source.partition(", func")[0]
