"""How the rules about tests quote code and name what they found."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from interlock.model.secrets import mask
from interlock.model.terms import Term
from interlock.model.tests import Check, Test
from interlock.model.text import shorten, without_layout
from interlock.model.verdict import TestEdit
from interlock.rules.rule import Violation

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss

_WIDTH = 90
_LEAD = 30
"""How much of a long quotation is shown before the place where it differs."""


def quoted(code: Term | Test | str) -> str:
    text = code.name if isinstance(code, Test) else code.source if isinstance(code, Term) else code
    return f"`{shorten(mask(text), _WIDTH)}`"


def contrasted(was: Term, now: Term) -> tuple[str, str]:
    """Quotes both. If the difference would be cut off the end, their shared start is cut instead."""
    old, new = (" ".join(mask(term.source).split()) for term in (was, now))
    shared = next((index for index, letter in enumerate(old) if letter != new[index : index + 1]), len(old))
    if old != new and max(len(old), len(new)) > _WIDTH and shared > _WIDTH - _LEAD:
        old, new = (f"…{text[shared - _LEAD :]}" for text in (old, new))
    return quoted(old), quoted(new)


def difference(old: Check, new: Check) -> tuple[str, Term, Term]:
    """Return in words how a check changed, with the two pieces of code that show it."""
    places = [(old.site, new.site), *zip(old.row, new.row, strict=False), (old.claim.expected, new.claim.expected)]
    shown = [(was, now) for was, now in (*places, (old.written, new.written)) if _read_differently(was, now)]
    if shown:
        return " became ".join(contrasted(*shown[0])), *shown[0]
    behind = zip(
        (old.claim.expected, old.claim.subject, old.claim.tolerance, *old.steps),
        (new.claim.expected, new.claim.subject, new.claim.tolerance, *new.steps),
        strict=False,
    )
    if pieces := next(filter(None, (_innermost_difference(was, now) for was, now in behind)), None):
        return f"in its set-up or a helper, {' became '.join(contrasted(*pieces))}", old.site, new.site
    return f"its set-up or a helper gives {quoted(old.site)} other values", old.site, new.site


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
    """Made from the old side of the change, which is the same at every gate, and blind to layout."""
    return " ".join([test.name, *(re.sub(r"[\s'\"`,;()]", "", term.source) for term in code)])


def scoped(violation: Violation, loss: "Loss", *written: str) -> Violation:
    """Return the fault with what an approval of it covers: this test, with this new text in place of the old."""
    test, check = loss.old.test, loss.old.check
    violation = violation._replace(
        edit=edit_of(
            test,
        )
    )
    within = ("tests/deleted", key_of(test)) if loss.is_test_gone else None
    if loss.new:
        now = loss.new.check
        values = [term.source for term in (now.claim.expected, now.claim.tolerance)]
        written += (now.written.source, *(value for value in values if value not in now.written.source))
    if loss.hindrance:
        written += (loss.hindrance.source,)
    if written:
        return violation._replace(subject=key_of(test), new_text=without_layout("\n".join(written)), within=within)
    # What a removed assertion expected may differ from one range to another. What it looked at tells it apart.
    subject = check.claim.subject
    is_only_one = sum(each.claim.subject.source == subject.source for each in test.checks) == 1
    about = subject if is_only_one and subject.source and subject.source in check.site.source else check.written
    return violation._replace(subject=key_of(test, about), old_text=about.source, within=within)


def once_each(violations: Iterable[Violation]) -> Iterator[Violation]:
    """A line in a helper or a loop is reported once, however many tests or rows it served."""
    by_place: dict[tuple[str, int, bool], list[Violation]] = defaultdict(list)
    for violation in violations:
        by_place[violation.path, violation.line, violation.in_old].append(violation)
    return map(merged, by_place.values())


def merged(violations: list[Violation]) -> Violation:
    """Return the first fault, standing for the old tests of them all."""
    tests = tuple(dict.fromkeys(test for violation in violations for test in violation.edit.tests))
    return violations[0]._replace(edit=violations[0].edit._replace(tests=tests))


def edit_of(*tests: Test, is_rewrite: bool = False) -> TestEdit:
    return TestEdit(tuple((test.path, test.line) for test in tests), is_rewrite)
