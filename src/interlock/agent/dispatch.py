"""Takes a model's call to its tool: validate, check the required steps, ask the hooks, run, and cut a long result."""

import json
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import to_jsonable_python

from interlock.agent.hooks import AfterHook, BeforeHook, refusal, run_after_hooks, run_hooks
from interlock.agent.messages import Json, ToolCall, ToolResult
from interlock.agent.outcome import Halt
from interlock.agent.outputs import Outputs
from interlock.agent.steps import RequiredStep, StepTracker
from interlock.agent.tools import InvalidArgumentsError, Tool, ToolError
from interlock.agent.waiting import pause, stop_if_cancelled, waited
from interlock.model.errors import InterlockError
from interlock.trace.journal import DecisionRecord, Record, map_strings

RETRY_PAUSES = (0.5, 2.0)  # seconds before each new try of a call that failed in a passing way
MOST_REPEATS = 5  # of one failing call in a row


@dataclass(frozen=True)
class Handled:
    """The result of one call, and the decisions that led to it."""

    result: ToolResult
    decisions: list[DecisionRecord] = field(default_factory=list)
    denied: bool = False
    force: str | None = None  # the step that was missing
    halt: Halt | None = None

    @classmethod
    def error(cls, message: str) -> "Handled":
        return cls(ToolResult(message, is_error=True))


class Dispatcher:
    """The tools of one run, and what has succeeded in it."""

    def __init__(
        self,
        tools: Sequence[Tool | Callable[..., Any]],
        required: Sequence[RequiredStep],
        first: str | None,
        before: Sequence[BeforeHook],
        after: Sequence[AfterHook],
        redact: Callable[[str], str],
    ) -> None:
        self.outputs = Outputs()
        known = _by_name([*tools, Tool(self.outputs.read_output)] if tools else [])
        self.tools = {name: tool for name, tool in known.items() if tool.configured}
        for step in required:
            step.validate(self.tools, known)
        if first is not None and first not in self.tools:
            raise InterlockError(f"`{first}` is to be called first, and is not one of the tools")
        self.awaited = first
        """The tool that must run before any other, until it has."""
        self._steps = [StepTracker(step) for step in required]
        self._before, self._after, self._redact = before, after, redact
        self._latest: deque[tuple[str, Json, ToolResult]] = deque(maxlen=MOST_REPEATS)

    def recall(self, records: Sequence[Record]) -> None:
        """Take up a run from its journal. A required step has to succeed again, since its proof may be stale."""
        for record in records:
            self.outputs.skip_those_in(json.dumps(record))
            if record["type"] == "result" and record["call"]["name"] == self.awaited and not record["is_error"]:
                self.awaited = None

    def standing(self) -> list[str]:
        """Return each required step, and whether it has succeeded."""
        return [tracker.describe() for tracker in self._steps]

    def handle(self, call: ToolCall) -> Handled:
        handled = self._handle(call)
        self._latest.append((call.name, call.arguments, handled.result))
        if handled.result.is_error and self._latest.count(self._latest[-1]) == MOST_REPEATS:
            reason = f"`{call.name}` failed in the same way {MOST_REPEATS} times in a row"
            handled = replace(handled, halt=Halt("blocked", reason))
        redacted = replace(handled.result, content=map_strings(handled.result.content, self._redact))
        return replace(handled, result=self.outputs.cut(redacted))

    def _handle(self, call: ToolCall) -> Handled:
        if call.name not in self.tools:
            return Handled.error(f"There is no tool `{call.name}`. The tools are: {', '.join(self.tools) or 'none'}.")
        try:
            call = replace(call, arguments=self.tools[call.name].bind(call.arguments))
        except InvalidArgumentsError as error:
            return Handled.error(f"Invalid arguments. {error}")
        decisions, missing = self._check_steps(call)
        if not missing:
            decisions += run_hooks(self._before, call)
        attempted = [tracker for tracker in self._steps if tracker.required.step == call.name]
        for tracker in attempted:
            tracker.record_failure(call)  # it stands unless the call runs and returns
        if reason := refusal(decisions):
            return Handled(ToolResult(reason, is_error=True), decisions, denied=True, force=missing)
        value, returned, halt = self._run(call)
        original = returned.text  # a hook may change the content in place
        result, later = run_after_hooks(self._after, call, returned, self._redact)
        if not (returned.is_error or result.is_error):
            self.awaited = None
            for tracker in attempted:
                tracker.record_return(call, value, replaced=result.text != original)
        return Handled(result, decisions + later, halt=halt)

    def _check_steps(self, call: ToolCall) -> tuple[list[DecisionRecord], str | None]:
        if self.awaited not in (None, call.name):
            return [DecisionRecord(gate="first", allowed=False, reason=f"Call `{self.awaited}` first.")], self.awaited
        decisions = []
        for tracker in self._steps:
            if tracker.required.before == call.name:
                decisions.append(tracker.decide(call))
                if not decisions[-1]["allowed"]:
                    return decisions, tracker.required.step
        return decisions, None

    def _run(self, call: ToolCall) -> tuple[Any, ToolResult, Halt | None]:
        """Return the function's own value, the result made from it, and what ends the run, if anything does."""
        pauses = list(RETRY_PAUSES)
        while True:
            stop_if_cancelled()
            try:
                value = waited(self.tools[call.name].function(**call.arguments))
                return value, _as_result(value), None
            except ToolError as error:
                if not (error.retryable and pauses):
                    halt = Halt("failed", f"`{call.name}` failed: {error}") if error.fatal else None
                    return None, ToolResult(str(error), is_error=True, is_retryable=error.retryable), halt
            except Exception as error:
                return None, ToolResult(f"{type(error).__name__}: {error}", is_error=True), None
            pause(pauses.pop(0))


def _as_result(value: Any) -> ToolResult:
    result = value if isinstance(value, ToolResult) else ToolResult(value)
    if isinstance(result.content, str):
        return result
    return replace(result, content=to_jsonable_python(result.content, fallback=str))


def _by_name(given: Sequence[Tool | Callable[..., Any]]) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for item in given:
        tool = item if isinstance(item, Tool) else Tool(item)
        if tool.name in tools:
            raise InterlockError(f"two tools are named `{tool.name}`", "Rename one with Tool(function, name=...).")
        tools[tool.name] = tool
    return tools
