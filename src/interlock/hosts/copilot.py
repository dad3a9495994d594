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
    """Any stop hook's feedback comes as a prompt like the user's, so none may approve."""
    if "hook_event_name" in payload:
        return claude.read(payload)._replace(may_approve=False)
    kind = next((kind for key, kind in _KIND_BY_KEY.items() if key in payload), None)
    if kind is None:
        raise malformed("it has no `sessionId`")
    parent = optional_text(payload, "parentAgentId")  # a subagent has an id of its own, and works in its parent's turn
    prompt = optional_text(payload, "prompt")
    is_aside = (parent and kind not in ("before", "after")) or prompt.startswith(claude.NOT_FROM_THE_USER)
    return Event(
        "other" if is_aside else kind,
        "",
        parent or optional_text(payload, "sessionId"),
        optional_text(payload, "cwd"),
        prompt=prompt,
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
        return _remark(decision.message, decision.notice)
    if event.name or event.kind == "stop":
        return claude.reply(event, decision._replace(notice=""))
    return {"permissionDecision": "deny", "permissionDecisionReason": decision.message}


def _remark(message: str, notice: str) -> Reply:
    """A reply reaches either the person, as progress, or the model, which is then asked to pass the notice on."""
    if not message:
        return {"type": "progress", "message": notice} if notice else {}
    return {"additionalContext": f"{message}\n\nTell the user this:\n{notice}" if notice else message}
