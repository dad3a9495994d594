"""The loop: ask the model, run its calls through the gates, and go on until an answer passes its checks."""

import os
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, Generic

from interlock.agent import records
from interlock.agent.answers import Examiner
from interlock.agent.budget import Budget, Meter
from interlock.agent.conversation import Conversation
from interlock.agent.dispatch import Dispatcher, Handled
from interlock.agent.hooks import AfterHook, BeforeHook
from interlock.agent.messages import Reply, Stop, ToolCall, ToolResult
from interlock.agent.model import Model
from interlock.agent.outcome import Answer, Halt, Outcome
from interlock.agent.steps import RequiredStep
from interlock.agent.tools import Tool
from interlock.model.errors import InterlockError
from interlock.trace import atif
from interlock.trace.journal import Journal, Record, Status

MOST_PAUSES = 5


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
        """`journal` names a new file for the run's records, and `watch` is shown each of them as it is made."""
        if not task.strip():
            raise InterlockError("the task is empty")
        return _Run(self, Journal(Path(journal) if journal else None, watch, self.redact)).complete(task)


class _Run(Generic[Answer]):
    def __init__(self, agent: Agent[Answer], journal: Journal) -> None:
        self.agent, self.journal = agent, journal
        self.dispatcher = Dispatcher(agent.tools, agent.required, agent.before, agent.after, agent.redact)
        self.examiner = Examiner(agent.answer, agent.checks, agent.retries, journal)
        if self.examiner.tool in self.dispatcher.tools:
            raise InterlockError(f"the name `{self.examiner.tool}` is taken", "Use Tool(function, name=...).")
        self.tools = [tool.definition for tool in self.dispatcher.tools.values()] + self.examiner.definitions
        self.meter = Meter(agent.budget, agent.model.price_at)
        self.conversation = Conversation(agent.model, agent.system, self.tools, self.meter, journal)

    def complete(self, task: str) -> Outcome[Answer]:
        self.journal.add(records.started(self.agent.model.name, self.agent.system, self.tools))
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
        while self.examiner.accepted is None:
            reply = self.conversation.next_reply(force)
            pauses = pauses + 1 if reply.stop is Stop.PAUSED else 0
            if pauses > MOST_PAUSES:
                raise Halt("failed", f"the model paused {pauses} times in a row")
            if reply.calls:
                force = self.answer_calls(reply)
            elif reply.stop is Stop.COMPLETE and (reason := self.examiner.take_text(reply.text)):
                if halt := self.examiner.out_of_retries(reason):
                    raise halt
                self.conversation.say(self.agent.redact(reason))
                force = self.examiner.tool

    def answer_calls(self, reply: Reply) -> str | None:
        """Give every call a result, in order. Returns the tool to force next, if a required step was missing."""
        results, force, halt = [], None, None
        for call in reply.calls:
            handled = Handled.error("Not run: the run has ended.") if halt else self.handle(call, reply)
            self.journal.add(records.returned(call, handled))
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
        if call.name != self.examiner.tool:
            return self.dispatcher.handle(call)
        if len(reply.calls) > 1:
            return Handled.error("Give the answer on its own, once you have read the other results.")
        reason = self.examiner.take_arguments(call.arguments)
        if reason is None:
            return Handled(ToolResult("Accepted."))
        reason = self.agent.redact(reason)
        return replace(Handled.error(reason), denied=True, halt=self.examiner.out_of_retries(reason))

    def end(self, status: Status, reason: str) -> Outcome[Answer]:
        meter = self.meter
        self.journal.add(records.ended(status, reason, meter))
        if self.journal.path:
            atif.export(self.journal.records, self.journal.path)
        return Outcome(status, reason, meter.spent, meter.exact, meter.turns, meter.usage, self.examiner.accepted)
