"""The loop: ask the model, run its calls through the gates, and go on until an answer passes its checks."""

import os
import uuid
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, replace
from pathlib import Path
from typing import Any, Generic

from interlock.agent.answers import AnswerChecker
from interlock.agent.apis import ApiError
from interlock.agent.budget import Budget, Meter
from interlock.agent.dispatch import Dispatcher, Handled
from interlock.agent.hooks import AfterHook, BeforeHook
from interlock.agent.messages import Json, Reply, Request, Stop, ToolCall, ToolResult
from interlock.agent.model import Model
from interlock.agent.outcome import Answer, Halt, Outcome
from interlock.agent.steps import RequiredStep
from interlock.agent.tools import Tool
from interlock.model.errors import InterlockError
from interlock.model.text import shorten
from interlock.trace import atif
from interlock.trace.journal import (
    FORMAT,
    VERSION,
    CallRecord,
    Ended,
    Journal,
    Prompted,
    Record,
    Replied,
    Returned,
    Started,
    Status,
)

MOST_PAUSES = 5

MOST_SPOILED = 3


@dataclass(frozen=True)
class Agent(Generic[Answer]):
    """A model, its tools, and the rules that hold whatever it says. Runs share nothing, and each has the whole budget.

    A `before` hook returns a reason to deny a call, an `after` hook a result to replace the tool's, and a check a
    reason to send the answer back, which happens at most `retries` times. None lets each through.
    `redact` rewrites each tool result, denial and check's reason before it is cut, sent or journalled.
    """

    model: Model
    budget: Budget
    _: KW_ONLY
    system: str = ""
    tools: Sequence[Tool | Callable[..., Any]] = ()
    required: Sequence[RequiredStep] = ()
    before: Sequence[BeforeHook] = ()
    after: Sequence[AfterHook] = ()
    answer: type[Answer] = str  # type: ignore[assignment]
    checks: Sequence[Callable[[Answer], str | None]] = ()
    retries: int = 3
    redact: Callable[[str], str] = str

    def run(
        self,
        task: str,
        *,
        journal: str | os.PathLike[str] | None = None,
        watch: Callable[[Record], None] | None = None,
    ) -> Outcome[Answer]:
        """Run a task. `journal` names a new file for the run's records, and `watch` is shown each as it is made."""
        if not task.strip():
            raise InterlockError("the task is empty")
        return _Run(self, Journal(Path(journal) if journal else None, watch, self.redact)).complete(task)


class _Run(Generic[Answer]):
    def __init__(self, agent: Agent[Answer], journal: Journal) -> None:
        self.agent, self.journal = agent, journal
        self.dispatcher = Dispatcher(agent.tools, agent.required, agent.before, agent.after, agent.redact)
        self.checker = AnswerChecker(agent.answer, agent.checks, agent.retries, journal)
        if self.checker.tool in self.dispatcher.tools:
            raise InterlockError(f"the name `{self.checker.tool}` is taken", "Use Tool(function, name=...).")
        self.tools = [tool.definition for tool in self.dispatcher.tools.values()] + self.checker.definitions
        self.meter = Meter(agent.budget, agent.model.price_at)
        self.conversation = Conversation(agent.model, agent.system, self.tools, self.meter, journal)

    def complete(self, task: str) -> Outcome[Answer]:
        self.journal.add(_start_record(self.agent.model.name, self.agent.system, self.tools))
        try:
            self.loop(task)
        except Halt as halt:
            return self.end(halt.status, halt.message)
        except KeyboardInterrupt:
            self.end("interrupted", "the run was interrupted")
            raise
        except BaseException as error:
            self.end("failed", f"{type(error).__name__}: {error}")
            raise
        return self.end("finished", "")

    def loop(self, task: str) -> None:
        self.conversation.say(task)
        force, pauses = None, 0
        while self.checker.accepted is None:
            reply = self.conversation.next_reply(force)
            pauses = pauses + 1 if reply.stop is Stop.PAUSED else 0
            if pauses > MOST_PAUSES:
                raise Halt("failed", f"the model paused {pauses} times in a row")
            if reply.calls:
                force = self.answer_calls(reply)
            elif reply.stop is Stop.COMPLETE and (reason := self.checker.take_text(reply.text)):
                if halt := self.checker.out_of_retries(reason):
                    raise halt
                self.conversation.say(self.agent.redact(reason))
                force = self.checker.tool

    def answer_calls(self, reply: Reply) -> str | None:
        """Give every call a result, in order. Returns the tool to force next, if a required step was missing."""
        results, force, halt = [], None, None
        for call in reply.calls:
            handled = Handled.error("Not run: the run has ended.") if halt else self.handle(call, reply)
            self.journal.add(_result_record(call, handled))
            results.append((call.id, handled.result))
            force, halt = force or handled.force, halt or handled.halt
        self.conversation.give_results(results)
        if halt:
            raise halt
        return force

    def handle(self, call: ToolCall, reply: Reply) -> Handled:
        if reply.stop is Stop.PAUSED:
            return Handled.error("Not run: the reply was paused before its end. Call it again.")
        if call.id in reply.malformed:
            return Handled.error("Not run: the arguments were not a JSON object.")
        if call.name != self.checker.tool:
            return self.dispatcher.handle(call)
        if len(reply.calls) > 1:
            return Handled.error("Give the answer on its own, once you have read the other results.")
        reason = self.checker.take_arguments(call.arguments)
        if reason is None:
            return Handled(ToolResult("Accepted."))
        reason = self.agent.redact(reason)
        return replace(Handled.error(reason), denied=True, halt=self.checker.out_of_retries(reason))

    def end(self, status: Status, reason: str) -> Outcome[Answer]:
        meter = self.meter
        self.journal.add(_end_record(status, reason, meter))
        if self.journal.path:
            atif.export(self.journal.records, self.journal.path)
        return Outcome(status, reason, meter.spent, meter.exact, meter.turns, meter.usage, self.checker.accepted)


class Conversation:
    """The history, which only grows. The system text and tools are fixed, so that every request hits the cache."""

    def __init__(self, model: Model, system: str, tools: list[Json], meter: Meter, journal: Journal) -> None:
        self._model, self._meter, self._journal = model, meter, journal
        self._system, self._tools = system, tools
        self._history: list[Json] = []

    def say(self, text: str) -> None:
        self._history.append({"role": "user", "content": text})
        self._journal.add(Prompted(type="prompt", text=text))

    def give_results(self, results: Sequence[tuple[str, ToolResult]]) -> None:
        self._history += self._model.results(results)

    def next_reply(self, force: str | None) -> Reply:
        """Return a reply that may be acted on. Any other is paid for and journalled, and then dropped."""
        request = Request(self._system, self._tools, self._history, self._model.max_tokens, force)
        spoiled = cut_at = 0
        while True:
            sent = self._meter.reserve(request, at_least=2 * cut_at)
            reply = self._send(sent)
            match reply.stop:
                case Stop.COMPLETE | Stop.PAUSED:
                    self._history += reply.messages
                    return reply
                case Stop.CUT_OFF:
                    if cut_at:
                        raise Halt("failed", f"the reply was cut off at {cut_at} tokens, and at {sent.max_tokens}")
                    cut_at = sent.max_tokens
                    request = replace(request, max_tokens=2 * cut_at)
                case Stop.SPOILED:
                    spoiled += 1
                    if spoiled == MOST_SPOILED:
                        raise Halt("failed", f"{spoiled} replies in a row were unusable ({reply.reason})")
                case Stop.REFUSED:
                    raise Halt("refused", f"the model refused: {shorten(reply.text, 300) or reply.reason}")
                case Stop.EXHAUSTED:
                    raise Halt("failed", f"the model could not go on ({reply.reason})")
                case Stop.UNKNOWN:
                    raise Halt("failed", f"the model stopped for a reason that is not known: `{reply.reason}`")

    def _send(self, request: Request) -> Reply:
        try:
            reply = self._model.send(request)
        except ApiError as error:
            self._meter.release()
            raise Halt("failed", f"{error.message} {error.hint}".strip()) from error
        cost = self._meter.settle(reply.usage)
        self._journal.add(_reply_record(reply, cost, self._meter.spent))
        return reply


def _start_record(model: str, system: str, tools: list[Json]) -> Started:
    return Started(
        type="start", format=FORMAT, version=VERSION, id=str(uuid.uuid4()), model=model, system=system, tools=tools
    )


def _reply_record(reply: Reply, cost: float | None, spent: float) -> Replied:
    return Replied(
        type="reply",
        text=reply.text,
        calls=[_call(call) for call in reply.calls],
        stop_reason=reply.reason,
        discarded=reply.stop not in (Stop.COMPLETE, Stop.PAUSED),
        usage=asdict(reply.usage) if reply.usage else None,
        cost=cost,
        spent=spent,
    )


def _result_record(call: ToolCall, handled: Handled) -> Returned:
    return Returned(
        type="result",
        call=_call(call),
        text=handled.result.text,
        is_error=handled.result.is_error,
        is_retryable=handled.result.is_retryable,
        denied=handled.denied,
        decisions=handled.decisions,
    )


def _end_record(status: Status, reason: str, meter: Meter) -> Ended:
    return Ended(
        type="end",
        status=status,
        reason=reason,
        spent=meter.spent,
        exact=meter.exact,
        turns=meter.turns,
        usage=asdict(meter.usage),
    )


def _call(call: ToolCall) -> CallRecord:
    return CallRecord(id=call.id, name=call.name, arguments=call.arguments)
