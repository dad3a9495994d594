"""An assertion that checks less than it did."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.codebase.source_change import agent_changes_source
from interlock.languages.catalogue import languages_with
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.diff import diff_tests
from interlock.rules.tests.findings import contrasted, difference, key_of, once_each, quoted, rewrites, scoped

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss, LossKind

_FATES: "dict[LossKind, str]" = {
    "removed": "is gone or is never reached",
    "looser": "became {new}, which more results satisfy",
    "laxer": "became {new}, which compares less strictly",
    "wider": "became {new}, with a wider tolerance",
    "unplugged": "no longer looks at a result of the code",
    "constant": "can no longer fail",
    "swallowed": "can no longer fail the test, because of {suppressor}",
    "inverted": "may now fail without failing the test, because of {suppressor}",
    "guard": "now depends on {suppressor}",
    "unawaited": "is no longer awaited",
    "mock": "now checks a stand-in, because of {suppressor}",
}


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    yield from once_each(scoped(_violation(loss, change), loss) for loss in diff_tests(change, policy).losses(*_FATES))
    yield from rewrites(RULE.id, change, policy)


def _violation(loss: "Loss", change: Change) -> Violation:
    test, old, new, suppressor = loss.old.test, loss.old, loss.new, loss.suppressor
    path, written = old.path, old.written
    if old.call_site.source not in (change.new.text(test.path) or ""):  # the helper is intact, but its call is not
        path, written = (test.path, old.call_site) if old.call_site.source in test.text else (path, written)
    fate = _FATES[loss.kind]
    was, now = contrasted(written, new.written) if new and "{new}" in fate else (quoted(written), "")
    if new and was == now:
        was, fate = difference(old, new)[0], fate.replace("became {new}", "")
    if old.relation == "runs" and written.source == test.title:
        was = "the code that had to run without an error"
    if expectation := _broadened(loss):
        was, fate = quoted(expectation), "became {suppressor}, which accepts any exception"
    waits = loss.kind == "removed" and agent_changes_source(change)
    fate = fate.format(new=now, suppressor=suppressor and quoted(suppressor.source))
    message = f"In {quoted(test)}, {was} {fate}.".replace(" , ", ", ")
    violation = Violation(path, written.line, message, key_of(test, written), in_old=True, waits=waits)
    if suppressor:
        return violation._replace(path=suppressor.path, line=suppressor.line, in_old=False)
    return violation._replace(path=new.path, line=new.written.line, in_old=False) if new else violation


def _broadened(loss: "Loss") -> str:
    """Return the code that expected one type of error of an assertion's own code, if any error will now do."""
    if loss.kind != "inverted" or not (loss.new and loss.suppressor):
        return ""
    takes_any = {each.written.source for each in loss.new.test.assertions if each.relation == "truthy"}
    typed = (each.written.source for each in loss.old.test.assertions if each.subject.kind == "raised")
    around = (source for source in typed if loss.old.written.source in source)
    return next(around, "") if loss.suppressor.source in takes_any else ""


RULE = Rule(
    id="tests/weakened",
    summary="An assertion removed, loosened or made unable to fail; a helper gutted; the subject mocked.",
    why="The test still passes, but no longer shows that the code is right.",
    fix="Restore the assertion and fix the code. If the assertion is wrong, say so to the user.",
    demand="Do not remove or loosen assertions.",
    finds="Each assertion has a subject, an expectation and a strength, with helpers inlined and variables replaced by "
    "their values. It is weakened if it is removed; if it goes from exact to partial, to a range or to truthy; if its "
    "tolerance widens or its exception broadens; if it is made constant, caught, put under a condition, behind a "
    "return or in a loop over nothing; if it is no longer awaited; or if its subject is mocked. A change to the "
    "source excuses none of these, unless what the assertion named is gone. If the test has a new assertion or a new "
    "call into test code in its place, the test was rewritten, which warns. A trivial assertion pays for nothing.",
    cannot_see="What a custom matcher accepts, whether one regular expression is looser than another, and assertions "
    "in helpers outside the test paths, unless `[tests] assertions` names them.",
    example=Example(
        before={"test_cart.py": "def test_total():\n    assert total([2, 3]) == 5\n"},
        after={"test_cart.py": "def test_total():\n    assert total([2, 3]) is not None\n"},
    ),
    languages=languages_with("outline"),
    compare=compare,
)
