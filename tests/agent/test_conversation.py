"""Further turns, resuming from a journal, streamed text, a forced first step, and use from an event loop."""

import asyncio
import json
import threading

import pytest
from pydantic import BaseModel

from interlock.agent import Agent, Budget, Model, RequiredStep, ToolError, ToolResult
from interlock.model.errors import InterlockError
from interlock.trace.journal import read_journal
from tests.agent.server import Turn, call, every_api, messages_of


@pytest.fixture
def agent_for(serve):
    def agent_for(script, budget=None, **settings):
        server = serve(script)
        return Agent(Model(server.name, base_url=server.url), budget or Budget(5), **settings), server

    return agent_for


def verify(email: str) -> bool:
    return True


def refund(email: str) -> str:
    return "refunded"


GUARDED = {"tools": [verify, refund], "required": [RequiredStep("verify", before="refund", same=["email"])]}


@every_api
def test_turns_share_the_history_the_required_steps_and_the_budget(agent_for):
    script = [call("verify", email="a"), "Who?", call("refund", email="a"), call("refund", email="b"), "Done."]
    agent, server = agent_for(script, Budget(5, turns=5), **GUARDED)
    chat = agent.conversation()
    first, second, third = chat.send("Hello."), chat.send("Refund a."), chat.send("More.")
    assert (first.answer, second.answer, second.turns, third.status) == ("Who?", "Done.", 5, "out_of_budget")
    assert (server.results()[1], "must succeed" in server.results()[2]) == ("refunded", True)
    assert messages_of(server.requests[-1])[0]["content"] == "Hello."


def test_each_turn_has_its_own_retries_and_no_stale_answer(agent_for):
    agent, _ = agent_for(
        ["no", "yes", "no", "no"], checks=[lambda text: None if text == "yes" else "Again."], retries=1
    )
    chat = agent.conversation()
    assert (chat.send("One.").answer, chat.send("Two.").status) == ("yes", "blocked")


@every_api
def test_a_run_that_is_cut_after_any_byte_of_its_journal_resumes_with_no_call_run_twice(agent_for, note, tmp_path):
    both = Turn("Two.", [("note", {"text": "b"}), ("note", {"text": "c"})], thinking="Hm.")
    agent_for([call("note", text="a"), both, "Done."], tools=[note])[0].run("Take notes.", journal=tmp_path / "whole")
    lines = (tmp_path / "whole").read_bytes().splitlines(keepends=True)
    agent, server = agent_for(["Done."] * len(lines), tools=[note])
    for count in range(2, len(lines)):
        (cut := tmp_path / f"{count}.jsonl").write_bytes(b"".join(lines[:count]) + lines[count][:30])
        assert agent.resume(cut).send().answer == "Done."
        records = read_journal(cut)
        asked = [each["id"] for record in records if record["type"] == "reply" for each in record["calls"]]
        assert [record["call"]["id"] for record in records if record["type"] == "result"] == asked
    assert note.taken == ["a", "b", "c"]
    recap = messages_of(server.requests[3])[0]["content"]
    assert [text in recap for text in ("Take notes.", "noted a", "may or may not have acted", "Not run")] == [True] * 4


def test_a_resumed_run_has_a_new_budget_and_must_repeat_a_required_step(agent_for, tmp_path):
    agent, server = agent_for([call("verify", email="a"), call("refund", email="a")], Budget(5, turns=1), **GUARDED)
    assert agent.run("Refund a.", journal=tmp_path / "run.jsonl").status == "out_of_budget"
    assert agent.resume(tmp_path / "run.jsonl").send().turns == 1
    assert read_journal(tmp_path / "run.jsonl")[-2]["denied"]
    assert "It has not." in server.requests[-1]["messages"][0]["content"]


def test_a_finished_run_takes_only_a_follow_up_and_only_from_one_process(agent_for, tmp_path):
    agent, _ = agent_for(["Done.", "Again."])
    agent.run("Go.", journal=tmp_path / "run.jsonl")
    one, other = agent.resume(tmp_path / "run.jsonl"), agent.resume(tmp_path / "run.jsonl")
    with pytest.raises(InterlockError, match="has finished"):
        one.send()
    assert one.send("More.").answer == "Again."
    with pytest.raises(InterlockError, match="another run is writing"):
        other.send("More.")


def test_the_note_of_an_output_that_was_lost_fetches_no_other(agent_for, tmp_path):
    def long(letter: str) -> str:
        return letter * 30_000

    script = [call("long", letter="a"), "Done.", call("long", letter="b"), call("read_output", output=1), "Done."]
    agent, server = agent_for(script, tools=[long])
    agent.run("Go.", journal=tmp_path / "run.jsonl")
    agent.resume(tmp_path / "run.jsonl").send("More.")
    assert "was not kept" in server.results()[-1]


@every_api
@pytest.mark.parametrize("streamed", [True, False])
def test_text_is_passed_on_as_it_arrives(agent_for, note, streamed):
    script = [
        Turn("Noting.", [("note", {"text": "a"})], thinking="Hm.", streamed=streamed),
        Turn("Done.", streamed=streamed),
    ]
    pieces = []
    agent_for(script, tools=[note])[0].run("Go.", on_text=pieces.append)
    assert pieces == (["Not", "ing.", "Do", "ne."] if streamed else ["Noting.", "Done."])


def test_a_listener_that_fails_is_no_dropped_stream(agent_for):
    with pytest.raises(ZeroDivisionError):
        agent_for(["Done."])[0].run("Go.", on_text=lambda _: 1 / 0)


class Sum(BaseModel):
    total: int


@every_api
@pytest.mark.parametrize("early", ["Done.", call("refund", email="a"), call("final_answer", total=0), call("verify")])
def test_nothing_comes_before_the_first_step_even_if_the_server_does_not_force_it(agent_for, early):
    ran = []
    script = [early, call("verify", email="a"), call("final_answer", total=1)]
    agent, server = agent_for(script, tools=[verify, refund], first="verify", answer=Sum, before=[ran.append])
    assert (agent.run("Go.").answer.total, [each.name for each in ran]) == (1, ["verify"])
    assert ["verify" in json.dumps(request.get("tool_choice")) for request in server.requests] == [True, True, False]


def test_a_first_step_that_is_no_tool_is_refused(agent_for):
    with pytest.raises(InterlockError, match="`verfy` is to be called first"):
        agent_for([], tools=[verify], first="verfy")[0].run("Go.")


@pytest.mark.parametrize("how", ["run", "run in a loop", "arun"])
def test_async_tools_hooks_and_checks_keep_every_guarantee(agent_for, how):
    loops = []

    async def verify(email: str) -> str:
        loops.append(asyncio.get_running_loop())
        if email == "down":
            raise ToolError("It is down.")
        return email

    async def is_known(email):
        return email == "a"

    async def no_bees(call):
        return "No bees." if call.arguments["email"] == "b" else None

    async def hide(call, result):
        return ToolResult("hidden") if call.name == "refund" else None

    async def is_done(answer):
        return None if answer == "Done." else "Not yet."

    calls = [("verify", "down"), ("verify", "b"), ("refund", "a"), ("verify", "a"), ("refund", "a")]
    agent, server = agent_for(
        [Turn(calls=[(name, {"email": email}) for name, email in calls]), "Soon.", "Done."],
        tools=[verify, refund],
        required=[RequiredStep("verify", before="refund", succeeded=is_known)],
        before=[no_bees],
        after=[hide],
        checks=[is_done],
    )

    async def main():
        outcome = await agent.arun("Go.") if how == "arun" else agent.run("Go.")
        assert (set(loops) == {asyncio.get_running_loop()}) == (how == "arun")
        return outcome

    assert (agent.run("Go.") if how == "run" else asyncio.run(main())).answer == "Done."
    expected = ("It is down.", "No bees.", "must succeed", "a", "hidden")
    assert all(text in result for text, result in zip(expected, server.results(), strict=True))


def test_runs_go_side_by_side_on_one_loop(agent_for):
    async def main():
        barrier = asyncio.Barrier(12)

        async def meet() -> int:
            return await barrier.wait()

        agents = [agent_for([call("meet"), "Done."], tools=[meet])[0] for _ in range(12)]
        return await asyncio.gather(*(agent.arun("Go.") for agent in agents))

    assert {outcome.answer for outcome in asyncio.run(main())} == {"Done."}


@pytest.mark.parametrize("is_async", [True, False])
def test_cancelling_starts_no_further_call_and_the_conversation_goes_on(agent_for, note, tmp_path, is_async):
    started, released = threading.Event(), threading.Event()

    def slow() -> object:
        started.set()
        return asyncio.sleep(600) if is_async else released.wait()

    agent, _ = agent_for([Turn(calls=[("slow", {}), ("note", {"text": "a"})]), "Done."], tools=[slow, note])
    chat = agent.conversation(journal=tmp_path / "run.jsonl")

    async def main():
        task = asyncio.create_task(chat.asend("Go."))
        await asyncio.to_thread(started.wait)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        released.set()
        return await chat.asend()

    assert (asyncio.run(main()).answer, note.taken) == ("Done.", [])
    ends = [record["status"] for record in read_journal(tmp_path / "run.jsonl") if record["type"] == "end"]
    assert ends == ["interrupted", "finished"]


@every_api
@pytest.mark.parametrize("kind", ["reply", "result"])
def test_a_watcher_that_raises_leaves_a_history_that_can_go_on(agent_for, note, tmp_path, kind):
    failures = [KeyboardInterrupt()]

    def watch(record):
        if record["type"] == kind and failures:
            raise failures.pop()

    agent, server = agent_for([call("note", text="a"), call("note", text="b"), "Done.", "Done."], tools=[note])
    chat = agent.conversation(journal=tmp_path / "run.jsonl", watch=watch)
    with pytest.raises(KeyboardInterrupt):
        chat.send("Go.")
    assert chat.send().answer == "Done."
    agent.resume(tmp_path / "run.jsonl").send("More.")
    assert '{"text": "b"}, "result": "noted b"' in messages_of(server.requests[-1])[0]["content"]
