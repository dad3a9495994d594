"""What happened in a host, in no host's words."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Protocol

from interlock.gates.session import Decision
from interlock.model.errors import InterlockError

Payload = Mapping[str, Any]
Reply = dict[str, Any]
Kind = Literal["start", "prompt", "before", "after", "stop", "settings", "other"]


class Shell(NamedTuple):
    command: str
    folder: str = ""


class Opaque(NamedTuple):
    """A tool that may change files in ways that its arguments do not show."""

    arguments: str
    prompt: str = ""
    """Text that the call will send to the agent itself, as if the user had."""


class Write(NamedTuple):
    path: str
    content: str | None


class Replace(NamedTuple):
    path: str
    edits: tuple[tuple[str, str, bool], ...]
    """The old text, the new text, and whether to replace every match."""
    habits: frozenset[str] = frozenset()
    """How this client bends an edit: see `hosts/replace.py`."""


class Patch(NamedTuple):
    text: str
    adds_at_anchor: bool = False


class Cell(NamedTuple):
    path: str
    arguments: Payload


Tool = Shell | Opaque | Write | Replace | Patch | Cell


class Event(NamedTuple):
    kind: Kind
    name: str
    """The host's own name for it, which some replies must repeat."""
    session: str = ""
    folder: str = ""
    tool: Tool | None = None
    call: str = ""
    prompt: str = ""
    may_approve: bool = False
    """Whether the host shows that a person, and not a hook or an agent, sent the prompt."""
    sent_back_before: bool = False
    warns_late: bool = False
    """Whether the host drops a warning that is given before a call."""


class Host(Protocol):
    """What a host's module holds."""

    def read(self, payload: Payload) -> Event:
        """All but the tool, so that a reply is possible even where its arguments are malformed."""

    def tool_of(self, payload: Payload) -> Tool | None:
        """None for one that only reads."""

    def reply(self, event: Event, decision: Decision) -> Reply:
        """Empty to say nothing. Never an explicit allow, which would skip the user's own permission prompt."""


def text(arguments: object, *names: str) -> str:
    """The first of these fields that is there."""
    for name in names:
        if isinstance(arguments, Mapping) and isinstance(value := arguments.get(name), str):
            return value
    raise malformed(f"it has no `{names[0]}` text")


def optional_text(arguments: Payload, *names: str) -> str:
    return next((value for name in names if isinstance(value := arguments.get(name), str) and value), "")


def malformed(why: str) -> InterlockError:
    return InterlockError(f"the hook's payload is malformed: {why}.", "Run `interlock doctor`, or upgrade interlock.")
