"""What counts as the success of a required step."""

from dataclasses import dataclass

import pytest

from interlock.agent import RequiredStep, ToolError, ToolResult
from tests.agent.server import call

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ANN = call("verify", customer="ann")


@dataclass
class Identity:
    verified: bool


@pytest.fixture
def is_paid(run):
    """Whether Ann is refunded after `verify` has returned or raised each of these in turn."""

    def is_paid(*values, attempts=None, succeeded=None, **hooks):
        left, paid = list(values), []

        def verify(customer: str) -> object:
            if isinstance(value := left.pop(0), Exception):
                raise value
            return value

        def refund(customer: str) -> None:
            paid.append(customer)

        step = RequiredStep("verify", before="refund", same=["customer"], succeeded=succeeded)
        script = [*(attempts or [ANN] * len(values)), call("refund", customer="ann"), "Done."]
        run(script, tools=[verify, refund], required=[step], **hooks)
        return paid == ["ann"]

    return is_paid


@pytest.mark.parametrize("value", [None, {"verified": False}, {"verified": True}, "Verified.", "true", 1, [True]])
def test_any_value_but_true_fails_and_the_developer_is_told(is_paid, value):
    with pytest.warns(RuntimeWarning, match=f"type {type(value).__name__}.*succeeded=predicate"):
        assert not is_paid(value)


@pytest.mark.parametrize("error", [ToolError("no"), OSError("down"), ToolResult(True, is_error=True)])
def test_an_error_fails_whatever_the_predicate(is_paid, error):
    assert not is_paid(error, succeeded=lambda _: True)


@pytest.mark.parametrize("verified", [True, False])
def test_a_predicate_gets_the_value_as_it_was_returned(is_paid, verified):
    assert is_paid(Identity(verified), succeeded=lambda identity: identity.verified) == verified


@pytest.mark.parametrize(("value", "cause"), [({}, "raised KeyError"), ({"verified": "false"}, "type str")])
def test_a_predicate_that_gives_no_bool_fails(is_paid, value, cause):
    with pytest.warns(RuntimeWarning, match=cause):
        assert not is_paid(value, succeeded=lambda reply: reply["verified"])


@pytest.mark.parametrize(
    ("values", "paid"), [((True, False), False), ((True, ToolError("no")), False), ((False, True), True)]
)
def test_the_latest_attempt_decides(is_paid, values, paid):
    assert is_paid(*values) == paid


def test_anothers_failure_takes_nothing_back(is_paid):
    assert is_paid(True, False, attempts=[ANN, call("verify", customer="bob")])


def test_an_attempt_that_a_hook_denies_is_a_failure(is_paid):
    reasons = iter([None, "Too many attempts.", None])
    assert not is_paid(True, True, before=[lambda _: next(reasons)])


@pytest.mark.parametrize("hook", [lambda _, result: ToolResult("Withheld."), lambda _, result: result.content.clear()])
def test_a_result_that_a_hook_changes_fails(is_paid, hook):
    with pytest.warns(RuntimeWarning, match="after hook"):
        assert not is_paid({"verified": True}, succeeded=lambda reply: reply["verified"], after=[hook])


def test_a_hook_cannot_make_a_success_and_one_that_only_looks_spoils_none(is_paid):
    assert not is_paid(False, after=[lambda _, result: ToolResult(True)])
    assert is_paid(True, after=[lambda _, result: result])
