"""One module for each coding agent's client, with its hook protocol and its wiring. The gates make every decision.

This one has what such a module must hold, and the helpers that they share.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

from interlock.gates.decision import Decision
from interlock.gates.events import AnyCall, HookEvent, ShellCall
from interlock.hosts.edits import Write
from interlock.model.errors import InterlockError
from interlock.policy.wiring import HOOK_FILES

HOSTS = tuple(HOOK_FILES)
Payload = Mapping[str, Any]
Json = dict[str, Any]
SampleCall = ShellCall | Write


class Wiring(NamedTuple):
    """How `init` finds a client and wires it. Its settings files are in `policy.wiring`, since rules guard them."""

    title: str
    signs: tuple[str, ...]
    """Paths that show that a repository uses this client."""
    trust_step: str
    """What a person must still do before the client runs the hooks."""
    events: Mapping[str, str]
    """The client's names for the events `before`, `after` and `stop`."""
    matchers: Mapping[str, str] = {}
    """Each event to hook, with the tools to match. With no matcher it fires for all."""
    entry: Callable[[str, str, int], Json] | None = None
    """Makes one entry of the settings from a command, a matcher and a timeout."""
    ticks_per_second: int = 1
    """The unit of that timeout."""
    required: Json = {}  # noqa: RUF012
    """Top-level settings that the file must have."""
    plugin: Callable[[], str] | None = None
    """Makes the text of a plugin, for a client that has no hook settings."""
    personal_copy: Callable[[str, str, int], Json] | None = None
    """As `entry`, for a client that needs each shared hook repeated in the personal file."""


class Host(Protocol):
    WIRING: Wiring

    def read(self, payload: Payload) -> HookEvent:
        """Return the event without its tool, so that a reply is possible even if the tool's arguments are malformed."""

    def tool_of(self, payload: Payload) -> AnyCall | None:
        """Return the tool call, or None for one that only reads."""

    def reply(self, event: HookEvent, decision: Decision) -> Json:
        """Return the reply, empty to say nothing. An explicit allow would skip the user's own permission prompt."""

    def sample_call(self, tool: SampleCall) -> tuple[str, Json]:
        """Return the name and the arguments that the client would give this call."""

    def sample_payload(self, kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
        """Return a payload as the client would send it, for `doctor` to try the hooks with."""


def host_named(name: str) -> Host:
    return cast(Host, import_module(f"interlock.hosts.{name}"))


def text(arguments: object, *names: str) -> str:
    """Return the first of these fields that is there. Raise if none is."""
    for name in names:
        if isinstance(arguments, Mapping) and isinstance(value := arguments.get(name), str):
            return value
    raise malformed(f"it has no `{names[0]}` text")


def optional_text(arguments: Payload, *names: str) -> str:
    return next((value for name in names if isinstance(value := arguments.get(name), str) and value), "")


def malformed(why: str) -> InterlockError:
    return InterlockError(f"the hook's payload is malformed: {why}.", "Run `interlock doctor`, or upgrade interlock.")
