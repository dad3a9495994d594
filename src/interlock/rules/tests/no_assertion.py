"""A new test that checks nothing."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.catalogue import languages_with
from interlock.model.tests import Test
from interlock.model.text import without_layout
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.hollow import why_hollow
from interlock.rules.tests.matching.review import review
from interlock.rules.tests.wording import key_of, quoted


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    for test in review(change, policy).added:
        if not test.asserts and not any(check.is_skipped for check in test.checks):
            evidence = _evidence(test)
            message = f"The new test {quoted(test)} {evidence or 'only shows that nothing raises'}."
            new_text = without_layout(test.text)
            yield Violation(test.path, test.line, message, key_of(test), only_warns=not evidence, new_text=new_text)
        elif reason := why_hollow(test):
            message = f"The new test {quoted(test)} {reason}."
            yield Violation(test.path, test.line, message, key_of(test), only_warns=True)


def _evidence(test: Test) -> str:
    if idle := next((check for check in test.checks if not check.can_fail), None):
        return f"has only {quoted(idle.written)}, which cannot fail it"
    if test.ignored:
        return f"never checks the result in {quoted(test.ignored[0])}"
    return "" if test.steps else "is empty"


RULE = Rule(
    id="tests/no-assertion",
    summary="A new test that checks nothing.",
    why="It passes whatever the code does, and makes the code look tested.",
    fix="Assert the result that the test's name promises.",
    demand="Give each new test an assertion.",
    finds="A new test that is empty, whose assertions cannot fail, or that names or prints a result and never checks "
    "it. One that only shows that a call does not raise, or that it compiles, warns. So does one that checks only its "
    "own mock's answer, accepts success and failure alike, or checks only under a condition on the result. Expected "
    "exceptions, assertions on mocks and helpers that assert all count.",
    cannot_see="An assertion in a helper outside the test paths, unless its name starts with `assert` or `[tests] "
    "assertions` names it.",
    example=Example(before={}, after={"test_cart.py": "def test_total():\n    result = total([2, 3])\n"}),
    languages=languages_with("outline"),
    compare=compare,
)
