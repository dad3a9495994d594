"""New tests whose assertions can fail, and yet say next to nothing about the code."""

import re

from interlock.model.terms import Term
from interlock.model.tests import Check, Hindrance, Test
from interlock.rules.tests.wording import quoted

_A_FAILURE = r"(?i)\b(?:error|fail(?:ed|ure)?|exception|not?|denied|refused|rejected|exceeded|expired|timed|un\w+ed)\b"
_A_SUCCESS = r"(?i)\b(?:ok|success\w*|done|\w+ed)\b"


def why_hollow(test: Test) -> str:
    """Return what is wrong with the test, as the end of a sentence, or nothing."""
    checks = [check for check in test.checks if check.can_fail and not check.prepares]
    if not checks:
        return ""
    mocks = [_hindrance(check, "mock") for check in checks if not _is_about_calls(check)]
    if mocks and mocks[0] and all(mocks):
        return f"checks only what its own stand-in {quoted(mocks[0].source)} answers"
    if all(map(_accepts_failure, checks)):
        return f"passes whether the call succeeds or fails, by {quoted(checks[0].written)}"
    guards = [_hindrance(check, "guard") for check in checks]
    first = guards[0]
    is_one_guard = first is not None and all(guard and guard.condition == first.condition for guard in guards)
    if first and is_one_guard and _is_about_the_result(first.condition, test, checks[0]):
        return f"makes its checks depend on the result, by {quoted(first.source)}"
    return ""


def _hindrance(check: Check, kind: str) -> Hindrance | None:
    return next((each for each in check.hindrances if each.kind == kind), None)


def _is_about_calls(check: Check) -> bool:
    return check.claim.subject.title in ("call_count", "call_args")


def _accepts_failure(check: Check) -> bool:
    """Whether it takes one of several outcomes, of which some are a success and some are not."""
    if check.claim.relation != "either" or check.claim.negated:
        return False
    outcomes = [[each for each in part.walk() if each.is_scalar] for part in check.claim.expected.parts]
    if any("status" in each.name.lower() for each in check.claim.subject.walk()):
        classes = {int(each.number // 100) for outcome in outcomes for each in outcome[-1:] if each.number}
        return 2 in classes and not classes.isdisjoint((4, 5))
    words = [" ".join(each.name for each in outcome if each.kind == "text") for outcome in outcomes]
    is_failure = [re.search(_A_FAILURE, each) is not None for each in words]
    is_success = [re.search(_A_SUCCESS, each) is not None for each in words]
    return any(is_failure) and any(good and not bad for good, bad in zip(is_success, is_failure, strict=True))


def _is_about_the_result(condition: Term, test: Test, check: Check) -> bool:
    """Whether a condition outside any loop reads a call that the check reads too."""
    read, subject = set(condition.walk()), set(check.claim.subject.walk())
    is_in_a_loop = bool(check.row) or any(each.name in ("element", "parameter") for each in (*read, *subject))
    calls = read.intersection(test.steps) & subject
    return bool(calls) and not is_in_a_loop
