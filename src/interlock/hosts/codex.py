"""Codex, which edits with `apply_patch`."""

import json

from interlock.hosts import claude
from interlock.hosts.event import Opaque, Patch, Payload, Tool, optional_text, text

read = claude.read
reply = claude.reply


def tool_of(payload: Payload) -> Tool | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input") or {}
    if name == "apply_patch":
        return Patch(text(arguments, "command"))
    if name.endswith("send_input") and not name.startswith("mcp__"):  # an agent may address its own thread
        parts = [optional_text(part, "message", "text") for part in (arguments, *(arguments.get("items") or ()))]
        return Opaque(json.dumps(arguments), "\n".join(parts).strip())
    return claude.tool_of(payload)
