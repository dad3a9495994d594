"""Steps that must succeed before a tool may run."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from interlock.agent.messages import ToolCall
from interlock.agent.tools import Tool
from interlock.model.errors import InterlockError


@dataclass(frozen=True)
class RequiredStep:
    """The tool `step` must have succeeded, in this run, `before` the other is called.

    `same` names arguments that the two calls must share, so that checking one customer does not unlock another.
    A step that raises, or returns False, has not succeeded.
    """

    step: str
    _: KW_ONLY
    before: str
    same: Sequence[str] = ()

    def validate(self, offered: Mapping[str, Tool], known: Mapping[str, Tool]) -> None:
        """A misspelt name must not leave a tool unguarded."""
        for name in (self.step, self.before):
            if name not in known:
                raise InterlockError(f"a required step names `{name}`, which is not one of the tools")
            if missing := [argument for argument in self.same if argument not in known[name].parameters]:
                raise InterlockError(f"a required step compares `{missing[0]}`, which `{name}` does not take")
        if self.before in offered and self.step not in offered:
            raise InterlockError(f"`{self.before}` requires `{self.step}`, which is not configured")

    def objection(self, call: ToolCall, succeeded: Sequence[ToolCall]) -> str | None:
        for earlier in succeeded:
            if earlier.name == self.step and all(earlier.arguments[key] == call.arguments[key] for key in self.same):
                return None
        same = f" for the same {' and '.join(self.same)}" if self.same else ""
        return f"`{self.step}` must succeed{same} before `{self.before}`."
