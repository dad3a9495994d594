"""Gemini CLI."""

import json

from interlock.gates.events import AnyCall, EventKind, HookEvent, OpaqueCall, ShellCall
from interlock.hosts import Json, Payload, SampleCall, Wiring, claude, optional_text, text
from interlock.hosts.edits import Habit, Replace, Write

_KINDS: dict[str, EventKind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "AfterAgent": "stop",
}
_HABITS: tuple[Habit, ...] = ("loose-spacing", "reindents")

reply = claude.reply


def read(payload: Payload) -> HookEvent:
    """Return the event. No prompt may approve, since any stop hook's feedback comes as a prompt like the user's."""
    event = claude.read(payload, _KINDS)
    # With no terminal, what the start hooks said is put in front of the first prompt.
    prompt = event.prompt.partition("</hook_context>")[2] if event.prompt.startswith("<hook_context>") else event.prompt
    return event._replace(prompt=prompt, may_approve=False, warns_late=True)


def tool_of(payload: Payload) -> AnyCall | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if name == "run_shell_command":
        return ShellCall(text(arguments, "command"), optional_text(payload["tool_input"], "dir_path"))
    if name == "write_file":
        return Write(text(arguments, "file_path"), text(arguments, "content"))
    if name == "replace":
        old, new = text(arguments, "old_string"), text(arguments, "new_string")
        every = bool(payload["tool_input"].get("allow_multiple"))
        return Replace(text(arguments, "file_path"), ((old, new, every),), _HABITS)
    return OpaqueCall(json.dumps(arguments)) if name.startswith("mcp_") else None


def sample_call(tool: SampleCall) -> tuple[str, Json]:
    return "run_shell_command" if isinstance(tool, ShellCall) else "write_file", claude.sample_call(tool)[1]


def sample_payload(kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
    return claude.payload_for(WIRING.events[kind], folder, session, tool and sample_call(tool))


WIRING = Wiring(
    title="Gemini CLI",
    signs=(".gemini", "GEMINI.md"),
    trust_step="trust this folder, and start it here: from a subfolder it loads no hooks.",
    events={"before": "BeforeTool", "after": "AfterTool", "stop": "AfterAgent"},
    matchers=dict.fromkeys(("BeforeTool", "AfterTool"), "run_shell_command|write_file|replace|mcp_.*")
    | dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent"), ""),
    entry=claude.entry,
    ticks_per_second=1000,
)
