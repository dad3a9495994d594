"""Gemini CLI."""

import json

from interlock.hosts import claude
from interlock.hosts.event import Event, Kind, Opaque, Payload, Replace, Shell, Tool, Write, optional_text, text

_KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "AfterAgent": "stop",
}
_HABITS = frozenset(("loose-spacing", "reindents"))

reply = claude.reply


def read(payload: Payload) -> Event:
    """Any stop hook's feedback comes as a prompt like the user's, so none may approve."""
    event = claude.read(payload, _KINDS)
    # With no terminal, what the start hooks said is put in front of the first prompt.
    prompt = event.prompt.partition("</hook_context>")[2] if event.prompt.startswith("<hook_context>") else event.prompt
    return event._replace(prompt=prompt, may_approve=False, warns_late=True)


def tool_of(payload: Payload) -> Tool | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if name == "run_shell_command":
        return Shell(text(arguments, "command"), optional_text(payload["tool_input"], "dir_path"))
    if name == "write_file":
        return Write(text(arguments, "file_path"), text(arguments, "content"))
    if name == "replace":
        old, new = text(arguments, "old_string"), text(arguments, "new_string")
        every = bool(payload["tool_input"].get("allow_multiple"))
        return Replace(text(arguments, "file_path"), ((old, new, every),), _HABITS)
    return Opaque(json.dumps(arguments)) if name.startswith("mcp_") else None
