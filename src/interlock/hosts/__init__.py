"""One module for each coding agent's client, with its hook protocol and its wiring. The gates make every decision.

This one has what such a module must hold, and the helpers that they share.
"""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

from interlock.gates.decision import Decision
from interlock.gates.events import AnyCall, HookEvent, ShellCall
from interlock.hosts.edits import Write
from interlock.model.errors import InterlockError
from interlock.policy.wiring import HOOK_FILES
from interlock.shell.command import Dialect

HOSTS = tuple(HOOK_FILES)
Payload = Mapping[str, Any]
Json = dict[str, Any]
SampleCall = ShellCall | Write


class HookOutput(NamedTuple):
    stdout: str = ""
    stderr: str = ""
    status: int = 0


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
    guests: Mapping[str, str] = {}
    """The other clients that run these hooks too, each with a key that marks its payloads."""
    project_variable: str = ""
    """The environment variable in which the client names the directory where the session began."""
    silence: str = ""
    """What a hook prints when it has nothing to say."""


class Host(Protocol):
    WIRING: Wiring

    def read(self, payload: Payload) -> HookEvent:
        """Return the event without its tool, so that a reply is possible even if the tool's arguments are malformed."""

    def tool_of(self, payload: Payload) -> AnyCall | None:
        """Return the tool call, or None for a tool that is known to change no file. Any other may."""

    def reply(self, event: HookEvent, decision: Decision) -> Json:
        """Return the reply, empty to say nothing. An explicit allow would skip the user's own permission prompt."""

    def reply_to_unreadable(self, decision: Decision) -> HookOutput:
        """Return the answer to a payload whose event is unknown."""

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


def all_but(tools: Iterable[str]) -> str:
    """Return a matcher for every tool but these. It has no `|`, since Cursor takes a matcher apart there."""
    return "^" + "".join(f"(?!{re.escape(tool)}$)" for tool in tools) + ".*"


def native_dialect() -> Dialect:
    """Return the language of a tool that runs its commands in the system's own shell."""
    return "powershell" if sys.platform == "win32" else "sh"


def typed_call(keys: str, dialect: Dialect) -> ShellCall:
    """Return the call for keys sent to an open terminal. Backspace erases, and other control keys end a line."""
    line: list[str] = []
    for key in keys:
        if key in "\b\x7f":
            if line and line[-1] != "\n":
                line.pop()
        else:
            line.append("\n" if key < " " and key != "\t" else key)
    return ShellCall("".join(line), dialect=dialect, is_typed=True)


def for_model_alone(decision: Decision) -> str:
    """Return the message, with the notice for the model to pass on, where a client would not show it."""
    notice = decision.notice and f"Tell the user this:\n{decision.notice}"
    return "\n\n".join(filter(None, (decision.message, notice)))


def malformed(why: str) -> InterlockError:
    return InterlockError(f"the hook's payload is malformed: {why}.", "Run `interlock doctor`, or upgrade interlock.")
