import itertools
import json
import math

import pytest

from interlock.agent import FREE, Budget, Model, Price
from interlock.model.errors import InterlockError
from interlock.trace.usage import Usage
from tests.agent.server import Turn, call

both = pytest.mark.parametrize("provider", ["anthropic", "openai"])


def dearest_reply(request):
    """A token for every byte, none of it cached, and as long a reply as is allowed."""
    prompt = len(json.dumps([request.get("tools"), request["messages"]]))
    output = request.get("max_tokens") or request["max_completion_tokens"]
    return Turn(calls=[("note", {"text": "again " * 300})], usage=(0, 0, prompt, output))


@both
@pytest.mark.parametrize("dollars", [0.05, 0.3, 1])
def test_a_runaway_loop_stops_under_its_budget(run, note, dollars):
    price = Price(3, 15, 0.3, 3.75)
    outcome, _ = run(itertools.repeat(dearest_reply), Budget(dollars), {"price": price}, tools=[note])
    assert (outcome.status, outcome.cost_is_exact) == ("out_of_budget", True)
    assert outcome.cost == pytest.approx(price.cost(outcome.usage).total)
    assert dollars / 2 < outcome.cost <= dollars


def test_a_free_model_is_stopped_by_its_turns(run, note):
    outcome, server = run(itertools.repeat(call("note", text="a")), Budget(0, turns=4), {"price": FREE}, tools=[note])
    assert (outcome.status, outcome.cost, len(server.requests)) == ("out_of_budget", 0, 4)


def test_no_request_is_sent_that_the_budget_could_not_pay_for(run):
    outcome, server = run([], Budget(0.001))
    assert (outcome.status, server.requests) == ("out_of_budget", [])


@both
def test_usage_is_counted_by_billing_type(run):
    outcome, _ = run([Turn("Done.", usage=(1000, 2000, 3000, 400))], model={"price": Price(1, 10, 0.1, 2)})
    assert outcome.usage == Usage(input=1000, cache_read=2000, cache_write=3000, output=400)
    assert outcome.cost == pytest.approx(0.001 + 0.0002 + 0.006 + 0.004)


@both
def test_a_server_that_reports_no_usage_is_not_free(run, note):
    silent = Turn(calls=[("note", {"text": "a"})], usage=None)
    outcome, _ = run(itertools.repeat(silent), Budget(0.5), tools=[note])
    assert (outcome.status, outcome.cost_is_exact) == ("out_of_budget", False)
    assert outcome.cost <= 0.5


def reasoning(tokens):
    return {"completion_tokens_details": {"reasoning_tokens": tokens}}


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize(
    ("reported", "output"),
    [
        pytest.param(reasoning(300) | {"total_tokens": 500}, 400, id="included"),
        pytest.param(reasoning(400), 400, id="included, with no total"),
        pytest.param(reasoning(300) | {"total_tokens": 800}, 700, id="apart"),
        pytest.param(reasoning(900), 1300, id="apart, with no total"),
        pytest.param(reasoning(900) | {"total_tokens": 500}, 1300, id="apart from the total too"),
        pytest.param({"reasoning_tokens": 900}, 1300, id="apart, at the top"),
        pytest.param({"total_tokens": 800}, 700, id="only in the total"),
        pytest.param(reasoning(None) | {"total_tokens": None}, 400, id="null"),
    ],
)
def test_reasoning_is_counted_once(run, reported, output):
    outcome, _ = run([Turn("Done.", usage=(100, 0, 0, 400), more_usage=reported)], model={"price": Price(1, 10)})
    assert (outcome.usage.output, outcome.cost) == (output, pytest.approx((100 + 10 * output) / 1e6))


@pytest.mark.parametrize("provider", ["openai"])
def test_reasoning_that_max_tokens_does_not_bound_is_reserved_for(run, note):
    turn = Turn(calls=[("note", {"text": "a"})], more_usage=reasoning(40_000))
    outcome, server = run(itertools.repeat(turn), Budget(1), {"price": Price(1, 10)}, tools=[note])
    assert (outcome.status, len(server.requests)) == ("out_of_budget", 2)
    assert outcome.cost <= 1


def test_a_cache_rate_that_nobody_gave_is_charged_at_its_dearest(run):
    outcome, _ = run([Turn("Done.", usage=(0, 1000, 1000, 0))], model={"price": Price(1, 10)})
    assert (outcome.cost, outcome.cost_is_exact) == (pytest.approx(0.003), False)


@pytest.mark.parametrize("name", ["anthropic:claude-sonnet-4-5-typo", "openai:qwen3:8b"])
def test_a_model_with_no_exact_price_cannot_be_used(name, environment):
    with pytest.raises(InterlockError, match="no exact price"):
        Model(name, api_key="unused")


@pytest.mark.parametrize(
    ("name", "options", "problem"),
    [
        ("gpt-4o", {}, "is not a model"),
        ("openai:", {}, "is not a model"),
        ("openai:gpt-4o", {}, "no API key"),
        ("openai:gpt-4o", {"base_url": "localhost"}, "is not an address"),
        ("openai:gpt-4o", {"max_tokens": 0}, "0 tokens"),
    ],
)
def test_a_model_that_cannot_work_says_so_at_once(name, options, problem, environment):
    with pytest.raises(InterlockError, match=problem):
        Model(name, **options)


@pytest.mark.parametrize("limits", [(-1, 5), (math.nan, 5), (math.inf, 5), (1, 0)])
def test_a_budget_must_be_a_limit(limits):
    with pytest.raises(InterlockError, match="not a budget"):
        Budget(*limits)
