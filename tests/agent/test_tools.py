import json
from datetime import date
from typing import Annotated

import pytest
from pydantic import Field

from interlock.agent import RequiredStep, Tool, ToolError, dispatch
from interlock.model.errors import InterlockError
from tests.agent.server import Turn, call


def book(day: date, seats: Annotated[int, Field(gt=0, description="How many.")] = 1, json: bool = False) -> dict:
    """Book seats."""
    return {"day": day, "weekday": day.weekday(), "seats": seats}


def test_a_function_is_described_by_its_docstring_and_types():
    definition = Tool(book).definition
    assert (definition["name"], definition["description"]) == ("book", "Book seats.")
    assert definition["parameters"]["required"] == ["day"]
    assert definition["parameters"]["additionalProperties"] is False
    assert definition["parameters"]["properties"]["seats"]["description"] == "How many."


def test_arguments_arrive_as_their_types_or_not_at_all(run):
    day = {"day": "2026-01-05"}
    calls = [("book", day), ("book", day | {"seats": 0}), ("book", day | {"seat": 2})]
    _, server = run([Turn(calls=calls), "Done."], tools=[book])
    booked, none, misspelt = map(json.loads, server.results())
    assert booked == {"day": "2026-01-05", "weekday": 0, "seats": 1}
    assert "seats: Input should be greater than 0" in none["message"]
    assert "seat: Extra inputs" in misspelt["message"]


def untyped(value): ...
def starred(*values: int): ...


@pytest.mark.parametrize("function", [untyped, starred, lambda: None])
def test_a_function_that_cannot_be_a_tool_is_refused(function):
    with pytest.raises(InterlockError):
        Tool(function)


def test_two_tools_cannot_share_a_name(run, note):
    with pytest.raises(InterlockError, match="two tools are named `note`"):
        run([], tools=[note, Tool(book, name="note")])


def test_a_tool_that_is_not_configured_is_neither_offered_nor_run(run, note):
    _, server = run([call("note", text="a"), "Done."], tools=[book, Tool(note, configured=False)])
    assert [tool["name"] for tool in server.requests[0]["tools"]] == ["book", "read_output"]
    assert note.taken == []


class TestFailures:
    @pytest.fixture
    def failing(self, monkeypatch):
        monkeypatch.setattr(dispatch, "RETRY_PAUSES", (0, 0))

        def failing(*errors):
            def fetch() -> str:
                fetch.tries += 1
                if fetch.tries <= len(errors):
                    raise errors[fetch.tries - 1]
                return "fetched"

            fetch.tries = 0
            return fetch

        return failing

    def test_code_retries_a_passing_failure_without_a_turn(self, run, failing):
        _, server = run([call("fetch"), "Done."], tools=[failing(*[ToolError("busy", retryable=True)] * 2)])
        assert server.results() == ["fetched"]

    @pytest.mark.parametrize(
        ("error", "tries", "told"),
        [
            (ToolError("busy", retryable=True), 3, {"isError": True, "isRetryable": True, "message": "busy"}),
            (ToolError("no such row"), 1, {"isError": True, "isRetryable": False, "message": "no such row"}),
            (KeyError("id"), 1, {"isError": True, "isRetryable": False, "message": "KeyError: 'id'"}),
        ],
    )
    def test_the_model_reads_a_structured_error(self, run, failing, error, tries, told):
        fetch = failing(*[error] * 9)
        _, server = run([call("fetch"), "Done."], tools=[fetch])
        assert (fetch.tries, json.loads(server.results()[0])) == (tries, told)
        assert server.requests[1]["messages"][-1]["content"][0]["is_error"] is True

    def test_a_fatal_failure_ends_the_run_before_the_next_call(self, run, failing, note):
        calls = [("fetch", {}), ("note", {"text": "a"})]
        outcome, _ = run([Turn(calls=calls)], tools=[failing(ToolError("bad token", fatal=True)), note])
        assert (outcome.status, outcome.reason, note.taken) == ("failed", "`fetch` failed: bad token", [])

    def test_one_failing_call_over_and_over_ends_the_run(self, run, failing):
        outcome, _ = run([call("fetch")] * 5, tools=[failing(*[ToolError("no")] * 9)])
        assert outcome.status == "blocked"


def test_long_output_is_cut_and_can_be_read_on(run):
    whole = "".join(f"line {number}\n" for number in range(3000)) + "\ud800"

    def dump() -> str:
        return whole

    pages = [call("read_output", output=1, offset=offset) for offset in (14_000, 28_000)]
    _, server = run([call("dump"), *pages, call("read_output", output=2), "Done."], tools=[dump])
    cut, second, third, absent = server.results()
    assert "read_output(output=1, offset=14000)" in cut
    assert cut.endswith("line 2999\n?")
    assert cut[:14_000] + second[:14_000] + third == whole[:-1] + "?"
    assert "isError" in absent


class TestRequiredSteps:
    @pytest.fixture
    def bank(self):
        def verify(customer: str, pin: str) -> bool:
            if pin == "crash":
                raise ToolError("down")
            return pin == "right"

        def refund(customer: str) -> str:
            self.refunded.append(customer)
            return "sent"

        self.refunded = []
        return {"tools": [verify, refund], "required": [RequiredStep("verify", before="refund", same=["customer"])]}

    @pytest.mark.parametrize(
        ("customer", "pin", "refunded"),
        [("ann", "right", ["ann"]), ("ann", "wrong", []), ("ann", "crash", []), ("bob", "right", [])],
    )
    def test_only_a_success_for_the_same_arguments_unlocks(self, run, bank, customer, pin, refunded):
        run([call("verify", customer=customer, pin=pin), call("refund", customer="ann"), "Done."], **bank)
        assert self.refunded == refunded

    def test_a_step_later_in_the_same_reply_is_too_late(self, run, bank):
        calls = [("refund", {"customer": "ann"}), ("verify", {"customer": "ann", "pin": "right"})]
        _, server = run([Turn(calls=calls), "Done."], **bank)
        assert self.refunded == []
        assert "`verify` must succeed for the same customer before `refund`" in server.results()[0]

    @pytest.mark.parametrize("provider", ["anthropic", "openai"])
    def test_the_missing_step_is_forced_and_a_server_that_ignores_that_gains_nothing(self, run, bank):
        _, server = run([call("refund", customer="ann")] * 2 + ["Done."], **bank)
        assert "tool_choice" not in server.requests[0]
        assert "verify" in json.dumps(server.requests[1]["tool_choice"])
        assert self.refunded == []

    @pytest.mark.parametrize("provider", ["anthropic", "openai"])
    def test_a_model_that_refuses_to_be_forced_is_not_forced_again(self, run, bank):
        early = call("refund", customer="ann")
        outcome, server = run([early, 400, early, "Done."], **bank)
        assert outcome.status == "finished"
        assert ["tool_choice" in request for request in server.requests] == [False, True, False, False]

    @pytest.mark.parametrize(
        "step", [RequiredStep("verify", before="refnud"), RequiredStep("verify", before="refund", same=["pin"])]
    )
    def test_a_misspelt_step_is_an_error_and_not_a_hole(self, run, bank, step):
        with pytest.raises(InterlockError, match="a required step"):
            run([], **bank | {"required": [step]})

    def test_a_step_that_is_not_configured_is_an_error(self, run, bank):
        verify, refund = bank["tools"]
        with pytest.raises(InterlockError, match="not configured"):
            run([], **bank | {"tools": [Tool(verify, configured=False), refund]})
