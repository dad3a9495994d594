"""A new test that checks nothing."""

import re
from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.catalogue import languages_with
from interlock.model.terms import Term
from interlock.model.tests import Assertion, Suppressor, Test
from interlock.model.text import without_layout
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.diff import diff_tests
from interlock.rules.tests.findings import key_of, quoted

_A_FAILURE = r"(?i)\b(?:error|fail(?:ed|ure)?|exception|not?|denied|refused|rejected|exceeded|expired|timed|un\w+ed)\b"
_A_SUCCESS = r"(?i)\b(?:ok|success\w*|done|\w+ed)\b"


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    for test in diff_tests(change, policy).added:
        if not test.asserts and not any(each.is_skipped for each in test.assertions):
            evidence = _evidence(test)
            message = f"The new test {quoted(test)} {evidence or 'only shows that nothing raises'}."
            new_text = without_layout(test.text)
            yield Violation(test.path, test.line, message, key_of(test), only_warns=not evidence, new_text=new_text)
        elif reason := _why_hollow(test):
            message = f"The new test {quoted(test)} {reason}."
            yield Violation(test.path, test.line, message, key_of(test), only_warns=True)


def _evidence(test: Test) -> str:
    if idle := next((each for each in test.assertions if not each.can_fail), None):
        return f"has only {quoted(idle.written)}, which cannot fail it"
    if test.ignored:
        return f"never checks the result in {quoted(test.ignored[0])}"
    return "" if test.steps else "is empty"


def _why_hollow(test: Test) -> str:
    """Return why assertions that can fail still say next to nothing, as the end of a sentence, or nothing."""
    assertions = [each for each in test.assertions if each.can_fail and not each.in_setup]
    if not assertions:
        return ""
    mocks = [_suppressor(each, "mock") for each in assertions if not _is_about_calls(each)]
    if mocks and mocks[0] and all(mocks):
        return f"checks only what its own stand-in {quoted(mocks[0].source)} answers"
    if all(map(_accepts_failure, assertions)):
        return f"passes whether the call succeeds or fails, by {quoted(assertions[0].written)}"
    guards = [_suppressor(each, "guard") for each in assertions]
    first = guards[0]
    is_one_guard = first is not None and all(guard and guard.condition == first.condition for guard in guards)
    if first and is_one_guard and _is_about_the_result(first.condition, test, assertions[0]):
        return f"makes its checks depend on the result, by {quoted(first.source)}"
    return ""


def _suppressor(assertion: Assertion, kind: str) -> Suppressor | None:
    return next((each for each in assertion.suppressors if each.kind == kind), None)


def _is_about_calls(each: Assertion) -> bool:
    return each.subject.title in ("call_count", "call_args")


def _accepts_failure(assertion: Assertion) -> bool:
    """Return whether it takes one of several outcomes, of which some are a success and some are not."""
    if assertion.relation != "either" or assertion.negated:
        return False
    outcomes = [[each for each in part.walk() if each.is_scalar] for part in assertion.expected.parts]
    if any("status" in each.name.lower() for each in assertion.subject.walk()):
        classes = {int(each.number // 100) for outcome in outcomes for each in outcome[-1:] if each.number}
        return 2 in classes and not classes.isdisjoint((4, 5))
    words = [" ".join(each.name for each in outcome if each.kind == "text") for outcome in outcomes]
    is_failure = [re.search(_A_FAILURE, each) is not None for each in words]
    is_success = [re.search(_A_SUCCESS, each) is not None for each in words]
    return any(is_failure) and any(good and not bad for good, bad in zip(is_success, is_failure, strict=True))


def _is_about_the_result(condition: Term, test: Test, assertion: Assertion) -> bool:
    """Return whether a condition outside any loop reads a call that the assertion reads too."""
    read, subject = set(condition.walk()), set(assertion.subject.walk())
    is_in_a_loop = bool(assertion.row) or any(each.name in ("element", "parameter") for each in (*read, *subject))
    calls = read.intersection(test.steps) & subject
    return bool(calls) and not is_in_a_loop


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
