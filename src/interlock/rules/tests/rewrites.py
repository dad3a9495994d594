"""The one finding for a test that checks something else, but has lost nothing for certain."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.model.terms import Term
from interlock.model.text import plural
from interlock.policy.settings import Policy
from interlock.rules.rule import Violation
from interlock.rules.tests.matching.review import review
from interlock.rules.tests.wording import difference, edit_of, key_of, merged, quoted, scoped

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss

_FIX = "Make sure that it checks what was asked for, and no less than before. If it checks less, tell the user."


def rewrites(rule: str, change: Change, policy: Policy) -> Iterator[Violation]:
    """Yield a fault for each rewritten test that is this rule's to report. Tests with the same edit share one."""
    by_edit: dict[tuple[str, str], list[Violation]] = defaultdict(list)
    for losses in review(change, policy).rewrites():
        if _rule_for(losses) == rule:
            what = _describe(losses[0])
            by_edit[losses[0].old.check.path, what].append(_violation(losses, what))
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


def _violation(losses: "list[Loss]", what: str) -> Violation:
    first, test = losses[0], losses[0].old.test
    others = len({loss.old.check.site for loss in losses}) - 1
    more = f", and {plural(others, 'more check')} changed" if others else ""
    message = f"The test {quoted(test)} was rewritten: {what}{more}."
    now = first.heir or (first.new and first.new.test)
    shown = first.new.check.site.source if first.new else first.replaced_by
    line = now.line + now.text[: max(now.text.find(shown), 0)].count("\n") if now else test.line
    if first.new and now and shown in now.text:
        line = first.new.check.site.line
    key = key_of(test) if first.kind == "test" else key_of(test, first.old.check.written)
    violation = Violation((now or test).path, line, message, key, fix=_FIX, in_old=not now)
    new_text = "\n".join(dict.fromkeys(scoped(violation, loss, loss.replaced_by).new_text for loss in losses))
    return violation._replace(new_text=new_text, edit=edit_of(test, is_rewrite=True))


def _describe(loss: "Loss") -> str:
    old, new = loss.old.check, loss.new.check if loss.new else None
    if loss.kind == "test":
        return f"{quoted(loss.replaced_by)} stands in its place"
    if loss.kind == "row":
        return f"its case {quoted(_row(old.row))} gave way to another"
    if loss.hindrance:
        return f"{quoted(old.written)} now depends on {quoted(loss.hindrance.source)}"
    if new is None and not loss.replaced_by:
        return f"its set-up no longer has {quoted(old.written)}"
    if new is None and loss.replaced_by.split() == old.site.source.split():
        return f"{quoted(old.site)} has moved, or the set-up or a helper behind it changed"
    if new is None:
        return f"{quoted(old.written)} gave way to {quoted(loss.replaced_by)}"
    return difference(old, new)[0]


def _row(rows: tuple[Term, ...]) -> str:
    return rows[-1].source.partition(", func")[0]
