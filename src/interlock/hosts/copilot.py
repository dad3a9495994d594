"""Copilot CLI, through its own hooks, or through Claude Code's, which it runs too."""

import json

from interlock.gates.session import Decision
from interlock.hosts import claude
from interlock.hosts.event import (
    Event,
    Kind,
    Opaque,
    Patch,
    Payload,
    Replace,
    Reply,
    Shell,
    Tool,
    Write,
    malformed,
    optional_text,
    text,
)

# Its own payloads do not name their event, so each is known by a key.
_KIND_BY_KEY: dict[str, Kind] = {
    "toolResult": "after",
    "error": "after",
    "toolArgs": "before",
    "stopReason": "stop",
    "prompt": "prompt",
    "source": "start",
    "sessionId": "other",
}
_HABITS = frozenset(("loose-spacing", "reindents", "curls-quotes", "eats-newline"))


def read(payload: Payload) -> Event:
    if "hook_event_name" in payload:
        return claude.read(payload)
    kind = next((kind for key, kind in _KIND_BY_KEY.items() if key in payload), None)
    if kind is None:
        raise malformed("it has no `sessionId`")
    parent = optional_text(payload, "parentAgentId")  # a subagent has an id of its own, and works in its parent's turn
    return Event(
        "other" if parent and kind not in ("before", "after") else kind,
        "",
        parent or optional_text(payload, "sessionId"),
        optional_text(payload, "cwd"),
        prompt=optional_text(payload, "prompt"),
        may_approve=True,
        sent_back_before=bool(payload.get("stop_hook_active")),
    )


def tool_of(payload: Payload) -> Tool | None:
    name, arguments = text(payload, "toolName", "tool_name").lower(), payload.get("toolArgs", payload.get("tool_input"))
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        arguments = json.loads(arguments)
    if name in ("apply_patch", "edit", "write") and isinstance(arguments, str):
        return Patch(arguments, adds_at_anchor=True)
    if name == "bash":
        return Shell(text(arguments, "command"))
    if name in ("create", "write"):
        return Write(text(arguments, "path"), text(arguments, "file_text"))
    if name == "edit":
        path = text(arguments, "path")
        return Replace(path, ((text(arguments, "old_str"), optional_text(arguments or {}, "new_str"), False),), _HABITS)
    return Opaque(json.dumps(arguments)) if "-" in name or name in ("powershell", "write_bash") else None


def reply(event: Event, decision: Decision) -> Reply:
    if decision.allowed or event.kind == "after":
        # It shows a hook's words to nobody but the model, so the model is asked to pass a notice on.
        context = decision.message or (decision.notice and f"Tell the user this:\n{decision.notice}")
        return {"additionalContext": context} if context else {}
    if event.name or event.kind == "stop":
        return claude.reply(event, decision._replace(notice=""))
    return {"permissionDecision": "deny", "permissionDecisionReason": decision.message}
