"""What passes between the loop, a model and the tools, in no provider's terms."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from interlock.trace.usage import Usage

Json = dict[str, Any]


class Stop(Enum):
    """What a provider's stop reason means for the loop."""

    COMPLETE = auto()  # the model has said all it meant to: calls if it made any, else its answer
    PAUSED = auto()
    CUT_OFF = auto()
    SPOILED = auto()  # lost on the way or malformed; the same request may do better
    BUSY = auto()  # the same request may do better after a pause
    OVERFLOW = auto()  # the prompt does not fit the context window
    REFUSED = auto()
    EXHAUSTED = auto()  # no time left, or a lasting failure; the same request would end the same way
    UNKNOWN = auto()


@dataclass(frozen=True)
class ToolCall:
    """A model's request to run a tool. Hooks get the arguments validated, with their defaults filled in."""

    id: str
    name: str
    arguments: Json


@dataclass(frozen=True)
class ToolResult:
    """The result of a call. `content` is the tool's return value as JSON data, or an error's message."""

    content: Any
    is_error: bool = False
    is_retryable: bool = False

    def with_note(self, note: str) -> "ToolResult":
        return replace(self, content=f"{_as_text(self.content)}\n\n{note}")

    @property
    def text(self) -> str:
        """The result as the model reads it.

        OpenAI's API has no error flag, so an error says in its text that it is one.
        """
        if self.is_error:
            return _as_text({"isError": True, "isRetryable": self.is_retryable, "message": self.content})
        return _as_text(self.content) or "(empty)"


@dataclass(frozen=True)
class Request:
    system: str
    tools: list[Json]  # name, description, parameters
    history: list[Json]  # in the provider's own form
    max_tokens: int
    force: str | None = None  # the tool that the model should call next
    on_text: Callable[[str], object] = str  # gets the reply's text as it arrives

    def size(self) -> int:
        """Return the bytes of all that the model is to read."""
        return len(json.dumps([self.system, self.tools, self.history]))


@dataclass(frozen=True)
class Reply:
    stop: Stop
    reason: str  # the provider's own word for it
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    malformed: frozenset[str] = frozenset()  # ids of the calls whose arguments were not a JSON object
    usage: Usage | None = None
    messages: list[Json] = field(default_factory=list)  # what the history gains, to be replayed untouched
    retry_after: float | None = None  # the seconds that a busy server asks for
    window: int | None = None  # the tokens that a server says it can take


def parse_arguments(text: str) -> Json | None:
    """Parse one whole JSON object, or return None. A lenient parser would turn half a call into a different call."""
    try:
        arguments = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def _as_text(content: Any) -> str:
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, default=str)
    return text.encode(errors="replace").decode()  # a lone surrogate could not be sent
