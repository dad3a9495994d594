"""Codex, which edits with `apply_patch`."""

from interlock.hosts import claude
from interlock.hosts.event import Event, Patch, Payload, Tool, text

reply = claude.reply


def read(payload: Payload) -> Event:
    return claude.read(payload)


def tool_of(payload: Payload) -> Tool | None:
    if payload.get("tool_name") == "apply_patch":
        return Patch(text(payload.get("tool_input"), "command"))
    return claude.tool_of(payload)
