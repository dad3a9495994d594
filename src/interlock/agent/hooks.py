"""Running the user's hooks and checks so that a broken one never lets anything through."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from interlock.agent.messages import ToolCall, ToolResult
from interlock.agent.outcome import Halt
from interlock.model.secrets import mask
from interlock.trace.journal import Decision

LONGEST_REASON = 2000  # an objection is added after the output, which the journal holds already

Subject = TypeVar("Subject")
BeforeHook = Callable[[ToolCall], str | None]  # a reason denies the call
AfterHook = Callable[[ToolCall, ToolResult], ToolResult | None]  # a result replaces the tool's


def consult(hooks: Iterable[Callable[[Subject], str | None]], subject: Subject) -> list[Decision]:
    """The decisions up to the first refusal. Only None allows: False, True and a crash all refuse."""
    decisions = []
    for hook in hooks:
        try:
            reason = hook(subject)
        except Halt:
            raise
        except Exception as error:
            reason = _crashed(hook, error)
        if reason is not None and not (reason and isinstance(reason, str)):
            reason = f"Refused by `{_name(hook)}`."
        decisions.append(Decision(gate=_name(hook), allowed=reason is None, reason=reason or ""))
        if reason:
            break
    return decisions


def refusal(decisions: Iterable[Decision]) -> str | None:
    return next((decision["reason"] for decision in decisions if not decision["allowed"]), None)


def normalise(
    hooks: Iterable[AfterHook], call: ToolCall, result: ToolResult, redact: Callable[[str], str]
) -> tuple[ToolResult, list[Decision]]:
    """A hook that crashes may have been there to redact, so the result is then withheld."""
    decisions = []
    for hook in hooks:
        try:
            changed = hook(call, result)
            changed = result if changed is None else changed
            if not isinstance(changed, ToolResult):
                raise TypeError(f"it returned a {type(changed).__name__}, not a ToolResult")
        except Exception as error:
            changed = ToolResult(f"The tool ran, but its result is withheld. {_crashed(hook, error)}", is_error=True)
        objects = changed.is_error and changed != result
        reason = mask(redact(str(changed.content)))[-LONGEST_REASON:] if objects else ""
        decisions.append(Decision(gate=_name(hook), allowed=not objects, reason=reason))
        result = changed
    return result, decisions


def _crashed(hook: object, error: Exception) -> str:
    return f"`{_name(hook)}` could not decide: {type(error).__name__}: {error}"


def _name(hook: object) -> str:
    return str(getattr(hook, "__name__", hook))
