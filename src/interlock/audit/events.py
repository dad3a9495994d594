"""The events of a transcript, in a form that is the same for all clients."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from interlock.trace.usage import Usage


class TranscriptLine(NamedTuple):
    path: str
    line: int


class Thread(NamedTuple):
    """One context window: a session's own, or that of one of its subagents."""

    session: str
    subagent: str = ""


class TokenSource(NamedTuple):
    """Where tokens came from."""

    name: str
    tool: str = ""


SYSTEM = TokenSource("system")
TOOL_DESCRIPTIONS = TokenSource("tool descriptions")
UNSEEN = TokenSource("unseen")  # billed, but not in the transcript
TASK = TokenSource("task")
HISTORY = TokenSource("history")  # the model's earlier replies, read again
OUTPUT = TokenSource("output")


def output_of(tool: str) -> TokenSource:
    return TokenSource("tool output", tool)


@dataclass(slots=True)
class Text:
    """Text that was added to the context."""

    thread: Thread
    source: TokenSource
    characters: int
    prose: str = ""  # what the model said to the person, without its thoughts and calls
    place: TranscriptLine | None = None  # of that prose


@dataclass(slots=True)
class Compaction:
    """The client replaced the conversation with a summary."""

    thread: Thread


@dataclass(slots=True)
class ModelRequest:
    """A request to the model. Clients record one many times over, and all its copies share a key."""

    thread: Thread
    place: TranscriptLine
    key: Hashable
    model: str
    usage: Usage
    time: datetime | None = None
    final: bool = True  # false if the output count is a placeholder from the start of the stream
    fast: bool = False
    parent_key: Hashable = None  # the key that it has in the parent's transcript, if a fork copied it from there
    aside: bool = False  # not a turn of this conversation, so the context says nothing about its prompt
    count: int = 1  # more, if the client recorded only a sum

    def __post_init__(self) -> None:
        self.model = self.model or "unnamed"


@dataclass(slots=True)
class ToolUse:
    """A call of a tool, with its result."""

    thread: Thread
    place: TranscriptLine
    key: Hashable
    tool: str
    arguments: dict[str, Any]
    result: str
    failed: bool
    directory: str = ""  # where the agent was working
    scripted: bool = False  # made by a script of the model's, so only what that script printed joined the context
    time: datetime | None = None  # its own, or else that of the request that asked for it
    originals: dict[str, str | None] | None = None  # the files before an edit, if recorded. None did not exist


Event = Text | Compaction | ModelRequest | ToolUse
