"""The loop: ask the model, run its calls through the gates, and go on until an answer passes its checks."""

import asyncio
import os
import threading
import uuid
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Generic

from interlock.agent.answers import AnswerChecker
from interlock.agent.budget import Budget, Meter
from interlock.agent.dispatch import Dispatcher, Handled
from interlock.agent.exchange import Exchange
from interlock.agent.history import ChatHistory, ModelStep
from interlock.agent.hooks import AfterHook, BeforeHook, Check
from interlock.agent.messages import Reply, Request, Stop, ToolCall, ToolResult
from interlock.agent.model import Model
from interlock.agent.outcome import Answer, Halt, Outcome
from interlock.agent.steps import RequiredStep
from interlock.agent.tools import Tool
from interlock.agent.waiting import in_thread, stop_if_cancelled, waited
from interlock.model.errors import InterlockError
from interlock.trace import atif
from interlock.trace.journal import (
    FORMAT,
    VERSION,
    CallRecord,
    Ended,
    Journal,
    Prompted,
    Record,
    Resumed,
    Returned,
    Started,
    Status,
    is_finished,
)

MOST_PAUSES = 5
MAY_HAVE_RUN = "The run stopped during this call, so it may or may not have acted. Look before you call it again."
NEVER_RAN = "Not run: the run stopped first."

JournalPath = str | os.PathLike[str]
Watcher = Callable[[Record], object]
TextListener = Callable[[str], object]


@dataclass(frozen=True)
class Agent(Generic[Answer]):
    """A model, its tools, and the rules that hold whatever it says. Runs share nothing, and each has the whole budget.

    A `before` hook returns a reason to deny a call, an `after` hook a result to replace the tool's, and a check a
    reason to send the answer back, which happens at most `retries` times. None lets each through.
    `redact` rewrites each tool result, denial and check's reason before it is cut, sent or journalled.
    The tool `first` must have run before any other, and before an answer. What `reminder` returns is repeated word
    for word whenever the history is compacted. Tools, hooks, checks and listeners may be async.
    """

    model: Model
    budget: Budget
    _: KW_ONLY
    system: str = ""
    tools: Sequence[Tool | Callable[..., Any]] = ()
    required: Sequence[RequiredStep] = ()
    first: str | None = None
    before: Sequence[BeforeHook] = ()
    after: Sequence[AfterHook] = ()
    answer: type[Answer] = str  # type: ignore[assignment]
    checks: Sequence[Check[Answer]] = ()
    retries: int = 3
    redact: Callable[[str], str] = str
    reminder: Callable[[], str] = str

    def run(
        self,
        task: str,
        *,
        journal: JournalPath | None = None,
        watch: Watcher | None = None,
        on_text: TextListener | None = None,
    ) -> Outcome[Answer]:
        """Run a task. `journal` names a new file for the run's records, and `watch` is shown each as it is made.

        `on_text` gets the model's words as they arrive. No check has seen them, so they are not yet the answer.
        """
        return self.conversation(journal=journal, watch=watch).send(task, on_text=on_text)

    async def arun(
        self,
        task: str,
        *,
        journal: JournalPath | None = None,
        watch: Watcher | None = None,
        on_text: TextListener | None = None,
    ) -> Outcome[Answer]:
        """Do as `run` does, without blocking the event loop."""
        return await self.conversation(journal=journal, watch=watch).asend(task, on_text=on_text)

    def conversation(
        self, *, journal: JournalPath | None = None, watch: Watcher | None = None
    ) -> "Conversation[Answer]":
        """Return a new conversation, whose turns share one history, one journal and one budget."""
        return Conversation(self, Journal(Path(journal) if journal else None, _waiting_for(watch), self.redact))

    def resume(self, journal: JournalPath, *, watch: Watcher | None = None) -> "Conversation[Answer]":
        """Return the conversation that a journal records, with a new budget. None of its calls is run again."""
        return Conversation(self, Journal.reopened(Path(journal), _waiting_for(watch), self.redact))


class Conversation(Generic[Answer]):
    """One history, which each `send` takes a turn further."""

    def __init__(self, agent: Agent[Answer], journal: Journal) -> None:
        self._agent, self._journal = agent, journal
        self._dispatcher = Dispatcher(agent.tools, agent.required, agent.first, agent.before, agent.after, agent.redact)
        self._checker = AnswerChecker(agent.answer, agent.checks, agent.retries, journal)
        if self._checker.tool in self._dispatcher.tools:
            raise InterlockError(f"the name `{self._checker.tool}` is taken", "Use Tool(function, name=...).")
        self._tools = [tool.definition for tool in self._dispatcher.tools.values()] + self._checker.definitions
        self._history = ChatHistory.from_journal(journal.records) if journal.records else ChatHistory()
        self._dispatcher.recall(journal.records)
        self._checker.recall(journal.records)
        self._meter = Meter(agent.budget, agent.model.price_at)
        start = Request(agent.system, self._tools, [], agent.model.max_tokens)
        self._exchange = Exchange(agent.model, start, self._history, self._meter, journal, self._recap)
        self._is_begun = False
        self._turn = threading.Lock()

    def send(self, text: str | None = None, *, on_text: TextListener | None = None) -> Outcome[Answer]:
        """Say something, and go on until there is an answer. With no text, carry on with what is unfinished."""
        with self._turn:
            self._require_work(text)
            with self._journal.held():
                self._begin()
                try:
                    self._loop(text, _waiting_for(on_text))
                except Halt as halt:
                    return self._end(halt.status, halt.message, halt.provider_failed)
                except (KeyboardInterrupt, asyncio.CancelledError):
                    self._end("interrupted", "the run was interrupted")
                    raise
                except BaseException as error:
                    self._end("failed", f"{type(error).__name__}: {error}")
                    raise
                return self._end("finished", "")

    async def asend(self, text: str | None = None, *, on_text: TextListener | None = None) -> Outcome[Answer]:
        """Do as `send` does, without blocking the event loop."""
        return await in_thread(partial(self.send, text, on_text=on_text))

    def _loop(self, text: str | None, on_text: TextListener) -> None:
        self._checker.start()
        if text:
            self._say(text, is_users=True)
        force, pauses = None, 0
        while self._checker.accepted is None:
            reply = self._exchange.next_reply(self._dispatcher.awaited or force, on_text)
            pauses = pauses + 1 if reply.stop is Stop.PAUSED else 0
            if pauses > MOST_PAUSES:
                raise Halt("failed", f"the model paused {pauses} times in a row")
            if reply.calls:
                force = self._answer_calls(reply)
            elif reply.stop is Stop.COMPLETE and (reason := self._checker.take(reply.text, self._dispatcher.awaited)):
                if halt := self._checker.out_of_retries(reason):
                    raise halt
                self._say(self._agent.redact(reason), is_users=False)
                force = self._checker.tool

    def _answer_calls(self, reply: Reply) -> str | None:
        """Give every call a result, in order. Returns the tool to force next, if a required step was missing."""
        results, force, halt = [], None, None
        for call, step in zip(reply.calls, self._history.unanswered(), strict=True):
            stop_if_cancelled()
            handled = Handled.error("Not run: the run has ended.") if halt else self._handle(call, reply)
            self._record(step, handled)
            results.append((call.id, handled.result))
            force, halt = force or handled.force, halt or handled.halt
        self._history.add_results(self._agent.model.results(results))
        if halt:
            raise halt
        return force

    def _handle(self, call: ToolCall, reply: Reply) -> Handled:
        if reply.stop is Stop.PAUSED:
            return Handled.error("Not run: the reply was paused before its end. Call it again.")
        if call.id in reply.malformed:
            return Handled.error("Not run: the arguments were not a JSON object.")
        if call.name != self._checker.tool:
            return self._dispatcher.handle(call)
        if len(reply.calls) > 1:
            return Handled.error("Give the answer on its own, once you have read the other results.")
        reason = self._checker.take(call.arguments, self._dispatcher.awaited)
        if reason is None:
            return Handled(ToolResult("Accepted."))
        reason = self._agent.redact(reason)
        return replace(Handled.error(reason), denied=True, halt=self._checker.out_of_retries(reason))

    def _require_work(self, text: str | None) -> None:
        if text is not None and text.strip():
            return
        if text is not None or not self._history.entries:
            raise InterlockError("the task is empty")
        if is_finished(self._journal.records):
            raise InterlockError("the run has finished, so there is nothing to carry on", "Give it a follow-up.")

    def _begin(self) -> None:
        """Open the journal, and answer the calls that a crash left open. Only the first of them can have started."""
        model, system = self._agent.model.name, self._agent.system
        for number, step in enumerate(self._history.unanswered()):
            self._record(step, Handled.error(NEVER_RAN if number else MAY_HAVE_RUN))
        if not self._journal.records:
            id, tools = str(uuid.uuid4()), self._tools
            self._journal.add(
                Started(type="start", format=FORMAT, version=VERSION, id=id, model=model, system=system, tools=tools)
            )
        elif not self._is_begun:
            self._journal.add(Resumed(type="resume", model=model, system=system, tools=self._tools))
        self._is_begun = True

    def _say(self, text: str, *, is_users: bool) -> None:
        self._history.add_prompt(text, is_users=is_users)
        self._journal.add(Prompted(type="prompt", text=text))

    def _record(self, step: ModelStep, handled: Handled) -> None:
        assert step.call
        step.result = handled.result.text
        self._journal.add(_result_record(step.call, handled))

    def _recap(self, room: int) -> str:
        standing = [*self._dispatcher.standing(), self._checker.objection, self._agent.reminder()]
        outputs = self._dispatcher.outputs if self._dispatcher.tools else None
        return self._history.recap(room, list(map(self._agent.redact, standing)), outputs)

    def _end(self, status: Status, reason: str, provider_failed: bool = False) -> Outcome[Answer]:
        meter, answer = self._meter, self._checker.accepted
        outcome = Outcome(status, reason, meter.spent, meter.exact, meter.turns, meter.usage, answer, provider_failed)
        self._journal.add(_end_record(outcome))
        if self._journal.path:
            atif.export(self._journal.records, self._journal.path)
        return outcome


def _waiting_for(listener: Callable[[Any], object] | None) -> Callable[[Any], object]:
    return lambda value: waited(listener(value)) if listener else None


def _result_record(call: ToolCall, handled: Handled) -> Returned:
    return Returned(
        type="result",
        call=CallRecord(id=call.id, name=call.name, arguments=call.arguments),
        text=handled.result.text,
        is_error=handled.result.is_error,
        is_retryable=handled.result.is_retryable,
        denied=handled.denied,
        decisions=handled.decisions,
    )


def _end_record(outcome: Outcome[Any]) -> Ended:
    return Ended(
        type="end",
        status=outcome.status,
        reason=outcome.reason,
        provider_failed=outcome.provider_failed,
        spent=outcome.cost,
        exact=outcome.cost_is_exact,
        turns=outcome.turns,
        usage=asdict(outcome.usage),
    )
