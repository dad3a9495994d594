"""Runs the user's hooks and checks, whether functions or commands, so that a broken one never lets anything through."""

import json
import os
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import TypeVar, overload

from pydantic_core import to_json

from interlock.agent.messages import Json, ToolCall, ToolResult
from interlock.agent.outcome import Halt
from interlock.agent.waiting import waited
from interlock.model.secrets import mask
from interlock.model.text import shorten
from interlock.runner.process import run_command
from interlock.trace.journal import DecisionRecord

LONGEST_REASON = 2000  # an objection is added after the output, which the journal holds already

Subject = TypeVar("Subject")
Check = Callable[[Subject], str | Awaitable[str | None] | None]  # a reason refuses
BeforeHook = Check[ToolCall]
AfterHook = Callable[[ToolCall, ToolResult], ToolResult | Awaitable[ToolResult | None] | None]  # a result replaces it

BLOCKS = 2


def run_hooks(hooks: Iterable[Check[Subject]], subject: Subject) -> list[DecisionRecord]:
    """Run the hooks up to the first refusal, and return their decisions.

    Only None allows: False, True and a crash refuse.
    """
    decisions = []
    for hook in hooks:
        try:
            reason = waited(hook(subject))
        except Halt:
            raise
        except Exception as error:
            reason = _crashed(hook, error)
        if reason is not None and not (reason and isinstance(reason, str)):
            reason = f"Refused by `{_name(hook)}`."
        decisions.append(DecisionRecord(gate=_name(hook), allowed=reason is None, reason=reason or ""))
        if reason:
            break
    return decisions


def refusal(decisions: Iterable[DecisionRecord]) -> str | None:
    return next((decision["reason"] for decision in decisions if not decision["allowed"]), None)


def run_after_hooks(
    hooks: Iterable[AfterHook], call: ToolCall, result: ToolResult, redact: Callable[[str], str]
) -> tuple[ToolResult, list[DecisionRecord]]:
    """Return the result as the hooks leave it.

    One that crashes may have been there to redact, so it is then withheld.
    """
    decisions = []
    for hook in hooks:
        try:
            changed = waited(hook(call, result))
            changed = result if changed is None else changed
            if not isinstance(changed, ToolResult):
                raise TypeError(f"it returned a {type(changed).__name__}, not a ToolResult")
        except Exception as error:
            changed = ToolResult(f"The tool ran, but its result is withheld. {_crashed(hook, error)}", is_error=True)
        objects = changed.is_error and changed != result
        reason = mask(redact(str(changed.content)))[-LONGEST_REASON:] if objects else ""
        decisions.append(DecisionRecord(gate=_name(hook), allowed=not objects, reason=reason))
        result = changed
    return result, decisions


def _crashed(hook: object, error: Exception) -> str:
    return f"`{_name(hook)}` could not decide: {type(error).__name__}: {error}"


def _name(hook: object) -> str:
    return str(getattr(hook, "__name__", hook))


@dataclass(frozen=True)
class CommandHook:
    """A shell command that gets the call as JSON on stdin. It serves in `before` and in `after`.

    Exit 2 blocks, with stderr as the reason. Unlike in Claude Code, so does any other failure, or a timeout.
    `matcher` is a regular expression for the whole name of the tools that it applies to.
    """

    command: str
    _: KW_ONLY
    matcher: str = ".*"
    timeout: float = 60

    def __str__(self) -> str:
        return shorten(self.command)

    @overload
    def __call__(self, call: ToolCall) -> str | None: ...
    @overload
    def __call__(self, call: ToolCall, result: ToolResult) -> ToolResult | None: ...

    def __call__(self, call: ToolCall, result: ToolResult | None = None) -> str | ToolResult | None:
        if self.matcher not in ("", "*") and not re.fullmatch(self.matcher, call.name):
            return None
        return self._before(call) if result is None else self._after(call, result)

    def _before(self, call: ToolCall) -> str | None:
        reply = self._ask("PreToolUse", call, {})
        if "updatedInput" in reply:
            raise ValueError("`updatedInput` is not supported")
        if reply.get("permissionDecision") in (None, "allow"):
            return _objection(reply)
        return reply.get("permissionDecisionReason") or "Denied by a hook."  # "ask" too: nobody is there to ask

    def _after(self, call: ToolCall, result: ToolResult) -> ToolResult:
        if result.is_error:
            reply = self._ask("PostToolUseFailure", call, {"error": result.content})
        else:
            reply = self._ask("PostToolUse", call, {"tool_response": result.content})
        result = replace(result, content=reply.get("updatedToolOutput", result.content))
        if note := reply.get("additionalContext"):
            result = result.with_note(note)
        if reason := _objection(reply):
            result = ToolResult(f"The tool ran, but a hook blocked its result: {reason}", is_error=True)
        return result

    def _ask(self, event: str, call: ToolCall, more: Json) -> Json:
        """Return the hook's reply, with its event's own keys raised to the top."""
        tool = {"tool_name": call.name, "tool_input": call.arguments, "tool_use_id": call.id}
        payload = to_json({"hook_event_name": event, "cwd": os.getcwd(), **tool, **more}).decode()
        done = run_command(self.command, cwd=os.getcwd(), timeout=self.timeout, stdin=payload)
        if done.ending == "timeout":
            raise TimeoutError(f"no answer in {self.timeout:g} seconds")
        if done.status == BLOCKS:
            return {"decision": "block", "reason": done.stderr.strip()}
        if done.status != 0:
            raise ChildProcessError(f"exit status {done.status}: {shorten(done.stderr, 300)}")
        reply: Json = json.loads(done.stdout) if done.stdout.lstrip().startswith("{") else {}
        return {**reply, **(reply.get("hookSpecificOutput") or {})}


def _objection(reply: Json) -> str | None:
    if reply.get("decision") in ("block", "deny") or reply.get("continue") is False:
        return reply.get("reason") or reply.get("stopReason") or "Denied by a hook."
    return None
