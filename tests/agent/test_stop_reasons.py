"""The loop against both real SDKs: every way in which a reply can end, or fail to arrive."""

import json
import socket
from dataclasses import replace

import pytest

from interlock.agent import Agent, Budget, Model
from interlock.model.errors import InterlockError
from tests.agent.server import Turn, call

both = pytest.mark.parametrize("provider", ["anthropic", "openai"])


def noting(reason, **more):
    return Turn(calls=[("note", {"text": "a"})], reason=reason, **more)


def limit(request):
    return request.get("max_tokens") or request["max_completion_tokens"]


@pytest.mark.parametrize(
    ("provider", "reason"), [("anthropic", "end_turn"), ("anthropic", "stop_sequence"), ("openai", "stop")]
)
def test_an_ended_turn_is_the_answer_whatever_its_text_says(run, reason):
    outcome, _ = run([Turn("I will now call a tool.", reason=reason)])
    assert (outcome.status, outcome.answer) == ("finished", "I will now call a tool.")


@pytest.mark.parametrize(
    ("provider", "reason"),
    [("anthropic", "tool_use"), ("anthropic", "end_turn"), ("openai", "tool_calls"), ("openai", "stop")],
)
def test_text_and_calls_in_one_reply_both_count(run, note, reason):
    outcome, server = run([noting(reason, text="All done!", thinking="Hm."), "Really done."], tools=[note])
    assert (outcome.answer, note.taken, server.results()) == ("Really done.", ["a"], ["noted a"])
    replayed = json.dumps(server.requests[1]["messages"][1])
    assert "All done!" in replayed
    assert "Hm." in replayed


@pytest.mark.parametrize("provider", ["openai"])
def test_a_legacy_function_call_runs(run, note):
    legacy = Turn(reason="function_call", delta={"function_call": {"name": "note", "arguments": '{"text": "a"}'}})
    _, server = run([legacy, "Done."], tools=[note])
    assert server.results() == ["noted a"]


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize("labels", [[(0, "a"), (0, "b")], [(0, "a"), (1, "a")], [(0, None), (1, None)]])
def test_calls_stay_apart_where_a_server_repeats_an_index_or_an_id(run, note, labels):
    function = {"name": "note", "arguments": '{"text": "a"}'}
    calls = [{"index": index, "id": id, "function": function} for index, id in labels]
    _, server = run([Turn(delta={"tool_calls": calls}), "Done."], tools=[note])
    assert server.results() == ["noted a"] * 2
    assert len({message["tool_call_id"] for message in server.requests[1]["messages"][2:]}) == 2


@both
def test_parallel_calls_each_get_a_result_in_order(run, note):
    calls = [("note", {"text": "a"}), ("absent", {}), ("note", {"text": 1}), ("note", '{"text": "b", "x": "cu')]
    _, server = run([Turn(calls=[*calls, ("note", {"text": "c"})]), "Done."], tools=[note])
    first, absent, invalid, broken, last = server.results()
    assert (note.taken, first, last) == (["a", "c"], "noted a", "noted c")
    assert "no tool `absent`" in absent
    assert "valid string" in invalid
    assert "not a JSON object" in broken


@pytest.mark.parametrize(("provider", "reason"), [("anthropic", "max_tokens"), ("openai", "length")])
class TestCutOff:
    def test_nothing_runs_and_it_is_asked_again_with_more_room(self, run, note, reason):
        outcome, server = run([noting(reason), "Done."], tools=[note])
        assert (outcome.answer, note.taken) == ("Done.", [])
        assert [limit(request) for request in server.requests] == [8192, 16384]
        assert server.requests[0]["messages"] == server.requests[1]["messages"]

    def test_a_second_time_ends_the_run(self, run, note, reason):
        outcome, _ = run([noting(reason)] * 2, tools=[note])
        assert (outcome.status, note.taken) == ("failed", [])

    def test_more_room_must_fit_the_budget(self, run, note, reason):
        outcome, _ = run([noting(reason, usage=(100, 0, 0, 8192))], Budget(0.2), tools=[note])
        assert (outcome.status, outcome.turns) == ("out_of_budget", 1)


@pytest.mark.parametrize(
    ("provider", "reason", "status"),
    [
        ("anthropic", "refusal", "refused"),
        ("anthropic", "model_context_window_exceeded", "failed"),
        ("anthropic", "server_timeout", "failed"),
        ("anthropic", "something_new", "failed"),
        ("openai", "content_filter", "refused"),
        ("openai", "something_new", "failed"),
    ],
)
def test_a_well_formed_call_in_a_reply_that_went_wrong_never_runs(run, note, reason, status):
    outcome, _ = run([noting(reason)], tools=[note])
    assert (outcome.status, note.taken) == (status, [])
    assert outcome.cost > 0
    with pytest.raises(InterlockError, match=reason):
        _ = outcome.answer


@pytest.mark.parametrize("provider", ["openai"])
def test_a_refusal_that_ends_with_a_plain_stop_is_a_refusal(run):
    outcome, _ = run([Turn(delta={"refusal": "I cannot."})])
    assert (outcome.status, outcome.reason) == ("refused", "the model refused: I cannot.")


@pytest.mark.parametrize("reason", ["pause_turn", "compaction"])
def test_a_paused_turn_is_sent_back_as_it_is(run, reason):
    outcome, server = run([Turn("So far", reason=reason), "Done."])
    assert outcome.answer == "Done."
    assert server.requests[1]["messages"][1:] == [
        {"role": "assistant", "content": [{"type": "text", "text": "So far"}]}
    ]


def test_pauses_are_bounded_and_run_nothing(run, note):
    outcome, _ = run([noting("pause_turn")] * 6, tools=[note])
    assert (outcome.status, note.taken) == ("failed", [])


def test_a_reply_that_failed_its_schema_is_discarded(run, note):
    outcome, server = run([noting("schema_enforcement_failed"), "Done."], tools=[note])
    assert (outcome.answer, note.taken, len(server.requests[1]["messages"])) == ("Done.", [], 1)


@pytest.mark.parametrize(("provider", "reason"), [("anthropic", "tool_use"), ("openai", "tool_calls")])
def test_a_promised_call_that_is_missing_is_no_answer(run, reason):
    outcome, _ = run([Turn("Calling.", reason=reason), "Done."])
    assert outcome.answer == "Done."


@both
@pytest.mark.parametrize("drop", ["reset", "early", "error"])
def test_a_dropped_stream_runs_nothing_and_is_charged_its_worst_case(run, note, drop):
    outcome, _ = run([noting(None, drop=drop), "Done."], tools=[note])
    assert (outcome.answer, note.taken, outcome.cost_is_exact) == ("Done.", [], False)
    assert outcome.cost > 8192 * 10 / 1e6


@both
def test_streams_that_keep_dropping_end_the_run(run):
    outcome, _ = run([Turn("Half", drop="reset")] * 3)
    assert outcome.status == "failed"
    assert "dropped stream" in outcome.reason


@pytest.mark.parametrize(("provider", "cut_off"), [("anthropic", "max_tokens"), ("openai", "length")])
def test_a_server_that_cannot_stream_is_held_to_the_same_rules(run, note, cut_off):
    two = Turn(calls=[("note", {"text": "b"}), ("note", {"text": "c"})])
    script = [noting(cut_off), noting(None, drop="reset"), two, Turn("Done.")]
    outcome, server = run([replace(turn, streamed=False) for turn in script], tools=[note])
    assert (outcome.answer, server.results(), note.taken) == ("Done.", ["noted b", "noted c"], ["b", "c"])
    assert (outcome.usage.input, outcome.usage.output) == (300, 30)


def test_one_address_that_ends_in_v1_serves_both_apis(serve):
    server = serve(["Done."])
    assert Agent(Model(server.name, base_url=f"{server.url}/v1/"), Budget(1)).run("Hello.").answer == "Done."


@both
def test_a_wrong_key_is_tried_once(run):
    outcome, server = run([401])
    assert (outcome.status, outcome.cost, len(server.requests)) == ("failed", 0, 1)
    assert "Check the API key" in outcome.reason


@both
@pytest.mark.parametrize("status", [429, 529])
def test_a_busy_server_is_retried_by_the_sdk_alone(run, status):
    recovered, _ = run([status, status, "Done."])
    failed, server = run([status] * 3)
    assert (recovered.answer, recovered.turns) == ("Done.", 1)
    assert (failed.status, failed.cost, len(server.requests)) == ("failed", 0, 3)
    assert str(status) in failed.reason


def test_a_server_that_is_down_is_named(environment):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        outcome = Agent(Model("openai:gpt-4o", base_url=url), Budget(1)).run("Hello.")
    assert outcome.status == "failed"
    assert outcome.reason.startswith(f"{url} could not be reached")


def test_the_prefix_and_the_history_are_marked_for_the_cache(run, note):
    _, server = run([call("note", text="a"), "Done."], system="Be exact.", tools=[note])
    for request in server.requests:
        assert all("cache_control" in marked for marked in (request, request["system"][0], request["tools"][-1]))


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_the_scripted_server_does_refuse_a_call_with_no_result(serve):
    server = serve([])
    asked = {"role": "assistant", "content": [{"type": "tool_use", "id": "a"}]}
    assert server.answer({"messages": [asked, {"role": "user", "content": "Go on."}]}) == 400
    assert server.rejections.pop() == "results for [] where ['a'] are owed"
