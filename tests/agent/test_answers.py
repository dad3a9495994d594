import json

import pytest
from pydantic import BaseModel

from interlock.model.errors import InterlockError
from tests.agent.server import Turn, call


class Count(BaseModel):
    number: int
    unit: str | None


def is_even(count):
    return f"{count.number} is odd." if count.number % 2 else None


def answer(number):
    return call("final_answer", number=number, unit=None)


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_each_retry_carries_the_reason(run):
    outcome, server = run(["Two.", answer("many"), answer(3), answer(2)], answer=Count, checks=[is_even])
    assert outcome.answer == Count(number=2, unit=None)
    assert "by calling `final_answer`" in server.requests[1]["messages"][-1]["content"]
    assert "final_answer" in json.dumps(server.requests[1]["tool_choice"])
    invalid, odd = server.results()
    assert "number: Input should be a valid integer" in invalid
    assert "3 is odd." in odd


@pytest.mark.parametrize("wrong", [answer(3), Turn("Two."), Turn("")])
def test_retries_are_bounded(run, wrong):
    outcome, server = run([wrong] * 2, answer=Count, checks=[is_even], retries=1)
    assert (outcome.status, len(server.requests)) == ("blocked", 2)
    with pytest.raises(InterlockError, match="rejected 2 times"):
        _ = outcome.answer


def test_a_check_that_crashes_accepts_nothing(run):
    outcome, _ = run([answer(2)], answer=Count, checks=[lambda count: count.unit.upper()], retries=0)
    assert outcome.status == "blocked"


def test_an_answer_given_before_its_own_calls_have_returned_is_not_taken(run, note):
    hasty = Turn(calls=[*answer(4).calls, ("note", {"text": "a"})])
    outcome, _ = run([hasty, answer(2)], answer=Count, tools=[note])
    assert (outcome.answer.number, note.taken) == (2, ["a"])


def test_a_text_answer_is_checked_too(run):
    outcome, _ = run(["Hi", "Hi."], checks=[lambda text: None if text.endswith(".") else "End with a full stop."])
    assert outcome.answer == "Hi."


def test_an_answer_is_text_or_a_model(run):
    with pytest.raises(InterlockError, match="cannot be a `dict`"):
        run([], answer=dict)
