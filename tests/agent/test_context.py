"""A history that outgrows the context window."""

import json
import re

import pytest

from interlock.agent import FREE, Agent, Budget, Model, RequiredStep
from interlock.cli.main import main
from interlock.trace.journal import read_journal
from tests.agent.server import Turn, call, every_api, messages_of

TASK = 'Keep the "LIGHTHOUSE" rule.\n\tAnd this línea.'


def page(number: int) -> str:
    """Read a page."""
    return f"page {number} starts. " + "word " * 1200 + f"page {number} ends."


def verify(email: str) -> bool:
    return True


def refund(email: str) -> str:
    return "refunded"


def pages(count):
    return [Turn(f"Reading {n}.", [("page", {"number": n})], thinking="Hm.") for n in range(count)]


def recaps(server):
    firsts = (next(each for each in messages_of(body) if each["role"] == "user")["content"] for body in server.requests)
    return list(dict.fromkeys(firsts))[1:]


@every_api
@pytest.mark.parametrize("is_known", [True, False])
def test_200_turns_end_under_budget_with_the_task_and_the_rules_intact(serve, tmp_path, is_known):
    script = ["Too early.", call("verify", email="a@b"), *pages(196), call("refund", email="a@b"), "Done."]
    server = serve(script, window=40_000)
    agent = Agent(
        Model(server.name, base_url=server.url, context_window=40_000 if is_known else None),
        Budget(25, turns=200),
        system="The contract.",
        tools=[page, verify, refund],
        required=[RequiredStep("verify", before="refund", same=["email"])],
        checks=[lambda answer: None if answer == "Done." else "Read\nevery page."],
        reminder=lambda: "An open finding.",
    )
    outcome = agent.run(TASK, journal=tmp_path / "run.jsonl")
    assert (outcome.answer, outcome.turns, outcome.cost < 25) == ("Done.", 200, True)
    assert "refunded" in json.dumps(server.requests[-1])
    assert all("The contract." in json.dumps(request) for request in server.requests)
    kept = (TASK, "`verify` must succeed for the same email before `refund`. It has, for ['a@b'].", "Read\nevery page.")
    assert all(text in recap for recap in recaps(server) for text in (*kept, "An open finding."))
    assert server.overflows == (0 if is_known else 1)
    assert 8 <= len(recaps(server)) <= 17  # the cache is lost no more often than that
    assert sum(record["type"] == "compact" for record in read_journal(tmp_path / "run.jsonl")) == len(recaps(server))


def test_old_output_goes_first_and_can_be_fetched(run):
    def fetch(request):
        [line] = re.findall(r'.*"number": 0\}.*', request["messages"][0]["content"])
        output, offset = map(int, re.findall(r"output=(\d+), offset=(\d+)", line)[0])
        return call("read_output", output=output, offset=offset)

    _, server = run([*pages(30), fetch, "Done."], tools=[page], window=30_000)
    recap = recaps(server)[-1]
    assert ("Reading 0." in recap, "page 0 ends." in recap, " ends." in recap) == (True, False, True)
    assert server.results()[-1] == page(0)[200:]


def test_steps_that_no_longer_fit_can_be_fetched_too(run):
    def fetch(request):
        return call("read_output", output=int(re.findall(r"See read_output\(output=(\d+)", json.dumps(request))[0]))

    _, server = run([*pages(40), fetch, "Done."], tools=[page], window=12_000, model={"max_tokens": 1024})
    assert ("Reading 0." in recaps(server)[-1], "Reading 0." in json.dumps(server.requests[-1])) == (False, True)


def test_a_result_larger_than_the_window_is_shown_in_part(run):
    outcome, server = run([call("page", number=1), "Done."], tools=[page], window=1500)
    assert (outcome.answer, "page 1 starts." in recaps(server)[-1]) == ("Done.", True)


def test_a_reply_that_ran_out_of_window_is_asked_for_again(run):
    full = Turn(calls=[("refund", {"email": "a"})], reason="model_context_window_exceeded")
    outcome, server = run([*pages(9), full, "Done."], tools=[page, refund], window=10**6)
    assert (outcome.answer, len(recaps(server)), "refund" in recaps(server)[0]) == ("Done.", 1, False)


@every_api
def test_a_task_that_cannot_fit_fails_with_the_cause(serve):
    server = serve([], window=1000)
    outcome = Agent(Model(server.name, base_url=server.url, price=FREE), Budget(0)).run("word " * 2000)
    assert (outcome.status, outcome.provider_failed, server.overflows) == ("failed", False, 1)
    assert "the task does not fit the model's context window" in outcome.reason


def test_the_audit_takes_no_compaction_for_a_lost_cache(run, tmp_path, capsys):
    outcome, _ = run([*pages(30), "Done."], tools=[page], window=30_000, journal=tmp_path / "run.jsonl")
    assert main(["audit", str(tmp_path / "run.atif.json"), "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["skipped"], report["totals"]["cost"]) == ([], pytest.approx(outcome.cost))


@pytest.mark.parametrize("provider", ["openai"])
def test_a_reply_is_shortened_to_fit_a_small_window(run):
    outcome, server = run([(400, "This model's maximum context length is 8192 tokens."), "Done."])
    assert (outcome.answer, server.requests[1]["max_completion_tokens"] < 7400, recaps(server)) == ("Done.", True, [])
