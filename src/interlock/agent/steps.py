"""Steps that must succeed before a tool may run."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from interlock.agent.messages import ToolCall
from interlock.agent.tools import Tool
from interlock.agent.waiting import waited
from interlock.model.errors import InterlockError
from interlock.trace.journal import DecisionRecord


@dataclass(frozen=True)
class RequiredStep:
    """The latest call of the tool `step` must have succeeded, in this run, `before` the other is called.

    It has succeeded if it returned True, or if `succeeded` returns True for the value that it returned.
    `same` names arguments that the two calls must share, so that checking one customer does not unlock another.
    """

    step: str
    _: KW_ONLY
    before: str
    same: Sequence[str] = ()
    succeeded: Callable[[Any], bool] | None = None

    def validate(self, offered: Mapping[str, Tool], known: Mapping[str, Tool]) -> None:
        """Raise if a tool or an argument is unknown, since a misspelt name would leave a tool unguarded."""
        for name in (self.step, self.before):
            if name not in known:
                raise InterlockError(f"a required step names `{name}`, which is not one of the tools")
            if missing := [argument for argument in self.same if argument not in known[name].parameters]:
                raise InterlockError(f"a required step compares `{missing[0]}`, which `{name}` does not take")
        if self.before in offered and self.step not in offered:
            raise InterlockError(f"`{self.before}` requires `{self.step}`, which is not configured")


class StepTracker:
    """The attempts at one required step in one run."""

    def __init__(self, required: RequiredStep) -> None:
        self.required = required
        self._attempts: list[tuple[list[Any], bool]] = []  # the `same` arguments, and whether it succeeded

    def decide(self, call: ToolCall) -> DecisionRecord:
        """Return whether the guarded tool may run."""
        key = self._key(call)
        allowed = next((success for earlier, success in reversed(self._attempts) if earlier == key), False)
        return DecisionRecord(
            gate=f"required:{self.required.step}", allowed=allowed, reason="" if allowed else self._rule
        )

    def describe(self) -> str:
        """Return the rule, and for which arguments it has been met."""
        latest = {repr(key): success for key, success in self._attempts}
        met = [key for key, success in latest.items() if success]
        state = f"It has, for {', '.join(met)}." if met and self.required.same else "It has." if met else "It has not."
        return f"{self._rule} {state}"

    @property
    def _rule(self) -> str:
        scope = f" for the same {' and '.join(self.required.same)}" if self.required.same else ""
        return f"`{self.required.step}` must succeed{scope} before `{self.required.before}`."

    def record_failure(self, call: ToolCall) -> None:
        self._attempts.append((self._key(call), False))

    def record_return(self, call: ToolCall, value: Any, *, replaced: bool) -> None:
        """Judge what the step returned. `replaced` says that an after hook changed the result."""
        success = self._is_success(value)
        if success and replaced:
            self._warn("an after hook replaced its result. Have the hook return None for this tool")
        self._attempts.append((self._key(call), success and not replaced))

    def _is_success(self, value: Any) -> bool:
        predicate = self.required.succeeded
        try:
            answer = waited(predicate(value)) if predicate else value
        except Exception as error:
            self._warn(f"`succeeded` raised {type(error).__name__}")
            return False
        if not isinstance(answer, bool):
            source = "`succeeded`" if predicate else "it"
            fix = "Return a bool" if predicate else "Return a bool, or give RequiredStep(..., succeeded=predicate)"
            self._warn(f"{source} returned a value of type {type(answer).__name__}, and only True is success. {fix}")
        return answer is True

    def _key(self, call: ToolCall) -> list[Any]:
        return [call.arguments.get(name) for name in self.required.same]

    def _warn(self, cause: str) -> None:
        """Tell the developer, who would otherwise see only a tool that never runs."""
        message = f"`{self.required.step}` did not unlock `{self.required.before}`: {cause}."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
