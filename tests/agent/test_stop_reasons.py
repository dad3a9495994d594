"""The loop against both real SDKs: every way in which a reply can end, or fail to arrive."""

import json
import socket
from dataclasses import replace

import pytest

from interlock.agent import Agent, Budget, Model
from interlock.model.errors import InterlockError
from tests.agent.server import Turn, call, every_api, messages_of


def noting(reason, **more):
    return Turn(calls=[("note", {"text": "a"})], reason=reason, **more)


def limit(request):
    return request.get("max_tokens") or request.get("max_output_tokens") or request["max_completion_tokens"]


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


@every_api
def test_parallel_calls_each_get_a_result_in_order(run, note):
    calls = [("note", {"text": "a"}), ("absent", {}), ("note", {"text": 1}), ("note", '{"text": "b", "x": "cu')]
    _, server = run([Turn(calls=[*calls, ("note", {"text": "c"})]), "Done."], tools=[note])
    first, absent, invalid, broken, last = server.results()
    assert (note.taken, first, last) == (["a", "c"], "noted a", "noted c")
    assert "no tool `absent`" in absent
    assert "valid string" in invalid
    assert "not a JSON object" in broken


CUT_OFF = [("anthropic", "max_tokens"), ("openai", "length"), ("openai-responses", "max_output_tokens")]


@pytest.mark.parametrize(("provider", "reason"), CUT_OFF)
class TestCutOff:
    def test_nothing_runs_and_it_is_asked_again_with_more_room(self, run, note, reason):
        outcome, server = run([noting(reason), "Done."], tools=[note])
        assert (outcome.answer, note.taken) == ("Done.", [])
        assert [limit(request) for request in server.requests] == [8192, 16384]
        assert messages_of(server.requests[0]) == messages_of(server.requests[1])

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
        ("openai-responses", "content_filter", "refused"),
        ("openai-responses", "refusal", "refused"),
        ("openai-responses", "reasoning_deadline_exceeded", "failed"),
        ("openai-responses", "steered", "failed"),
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


@every_api
@pytest.mark.parametrize("drop", ["reset", "early", "error"])
def test_a_dropped_stream_runs_nothing_and_is_charged_its_worst_case(run, note, drop):
    outcome, _ = run([noting(None, drop=drop), "Done."], tools=[note])
    assert (outcome.answer, note.taken, outcome.cost_is_exact) == ("Done.", [], False)
    assert outcome.cost > 8192 * 10 / 1e6


@every_api
def test_streams_that_keep_dropping_end_the_run(run):
    outcome, _ = run([Turn("Half", drop="reset")] * 3)
    assert outcome.status == "failed"
    assert "dropped stream" in outcome.reason


@pytest.mark.parametrize(("provider", "cut_off"), CUT_OFF)
def test_a_server_that_cannot_stream_is_held_to_the_same_rules(run, note, cut_off):
    two = Turn(calls=[("note", {"text": "b"}), ("note", {"text": "c"})])
    script = [noting(cut_off), noting(None, drop="reset"), two, Turn("Done.")]
    outcome, server = run([replace(turn, streamed=False) for turn in script], tools=[note])
    assert (outcome.answer, server.results(), note.taken) == ("Done.", ["noted b", "noted c"], ["b", "c"])
    assert (outcome.usage.input, outcome.usage.output) == (300, 30)


def test_one_address_that_ends_in_v1_serves_both_apis(serve):
    server = serve(["Done."])
    assert Agent(Model(server.name, base_url=f"{server.url}/v1/"), Budget(1)).run("Hello.").answer == "Done."


@every_api
def test_a_wrong_key_is_tried_once(run):
    outcome, server = run([401])
    assert (outcome.status, outcome.cost, len(server.requests)) == ("failed", 0, 1)
    assert "Check the API key" in outcome.reason


@every_api
@pytest.mark.parametrize("status", [429, 529])
def test_a_busy_server_is_tried_ten_times_at_no_cost(run, status):
    recovered, _ = run([status] * 9 + ["Done."])
    failed, server = run([status] * 10)
    assert (recovered.answer, recovered.turns) == ("Done.", 1)
    assert (failed.status, failed.cost, len(server.requests)) == ("failed", 0, 10)
    assert (str(status) in failed.reason, failed.provider_failed) == (True, True)


@every_api
def test_an_overload_in_mid_stream_is_waited_out_for_longer_each_time(run, note, monkeypatch):
    pauses = []
    monkeypatch.setattr("interlock.agent.exchange.pause", pauses.append)
    outcome, _ = run([noting(None, drop="error")] * 5 + ["Done."], tools=[note])
    assert (outcome.answer, note.taken, len(pauses), sorted(pauses)) == ("Done.", [], 5, pauses)
    outcome, server = run([noting(None, drop="error")] * 5, model={"patience": 2.5}, tools=[note])
    assert (outcome.status, len(server.requests), "Overloaded" in outcome.reason) == ("failed", 4, True)


@pytest.mark.parametrize("provider", ["openai-responses"])
def test_waiting_cannot_mend_a_spent_quota_or_a_bad_prompt(run, note):
    for failure in ((429, "insufficient_quota"), noting("failed:invalid_prompt")):
        outcome, server = run([failure], tools=[note])
        assert (outcome.status, len(server.requests), note.taken) == ("failed", 1, [])
    assert run([noting("failed:server_error"), "Done."], tools=[note])[0].answer == "Done."


@pytest.mark.parametrize("provider", ["openai-responses"])
def test_a_gateway_that_asks_for_the_responses_api_gets_it(serve, note):
    server = serve([noting(None, thinking="Hm."), "Done."])
    outcome = Agent(Model("openai:gpt-4o", base_url=server.url), Budget(1), system="Be exact.", tools=[note]).run("Go.")
    last = server.requests[-1]
    assert (outcome.answer, last["store"], last["instructions"]) == ("Done.", False, "Be exact.")
    assert [item.get("type") for item in last["input"]] == [None, "reasoning", "function_call", "function_call_output"]


@pytest.mark.parametrize(
    ("name", "address", "api"),
    [
        ("openai:gpt-4o", None, "Responses"),
        ("openai:gpt-4o", "http://127.0.0.1:1/v1", "Chat"),
        ("openai-chat:gpt-4o", None, "Chat"),
    ],
)
def test_only_openai_itself_is_taken_to_have_the_responses_api(environment, name, address, api):
    assert type(Model(name, base_url=address, api_key="none")._api).__name__ == api


@pytest.mark.parametrize(
    ("provider", "thinking", "sent"),
    [
        ("anthropic", "high", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "high"}}),
        ("anthropic", 2000, {"thinking": {"type": "enabled", "budget_tokens": 2000}}),
        ("anthropic", "none", {"thinking": {"type": "disabled"}}),
        ("openai", "low", {"reasoning_effort": "low"}),
        ("openai-responses", "low", {"reasoning": {"effort": "low"}}),
    ],
)
def test_thinking_and_sampling_are_sent_only_if_they_are_set(run, thinking, sent):
    _, server = run(["Done."], model={"thinking": thinking, "temperature": 0, "top_p": 0.5})
    sent |= {"temperature": 0, "top_p": 0.5}
    assert sent.items() <= server.requests[0].items()
    assert sent.keys().isdisjoint(run(["Done."])[1].requests[0])


@pytest.mark.parametrize(("name", "thinking"), [("openai:gpt-4o", 2000), ("anthropic:x", 9000), ("anthropic:x", "a")])
def test_thinking_that_the_provider_would_refuse_is_refused_first(name, thinking):
    with pytest.raises(InterlockError, match="think"):
        Model(name, thinking=thinking)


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
