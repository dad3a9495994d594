"""Claude Code. Codex and Gemini CLI speak dialects of its protocol."""

import json

from interlock.gates.session import Decision
from interlock.hosts.event import (
    Cell,
    Event,
    Kind,
    Opaque,
    Payload,
    Replace,
    Reply,
    Shell,
    Tool,
    Write,
    optional_text,
    text,
)

KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "Stop": "stop",
    "ConfigChange": "settings",
}
_HABITS = frozenset(("curls-quotes", "eats-newline", "trims"))
# Clients send these through the prompt hook themselves, when a background task or another agent has news.
NOT_FROM_THE_USER = ("<task-notification", "<teammate-message", "<system-reminder", "<system_notification")
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")


def read(payload: Payload, kinds: dict[str, Kind] = KINDS) -> Event:
    name, prompt = text(payload, "hook_event_name"), optional_text(payload, "prompt")
    kind = kinds.get(name, "other")
    by_subagent = kind in ("prompt", "stop", "start") and payload.get("agent_id")
    if by_subagent or (kind == "prompt" and prompt.startswith(NOT_FROM_THE_USER)):
        kind = "other"
    return Event(
        kind,
        name,
        optional_text(payload, "session_id"),
        optional_text(payload, "cwd"),
        call=optional_text(payload, "tool_use_id"),
        prompt=prompt,
        may_approve=True,
        sent_back_before=bool(payload.get("stop_hook_active")),
    )


def tool_of(payload: Payload) -> Tool | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if name == "Bash" or (name == "Monitor" and arguments and "command" in arguments):
        return Shell(text(arguments, "command"))
    if name == "Write":
        return Write(text(arguments, "file_path"), text(arguments, "content"))
    if name in ("Edit", "MultiEdit"):
        path = text(arguments, "file_path")
        edits = payload["tool_input"].get("edits", [arguments])
        steps = tuple((text(e, "old_string"), text(e, "new_string"), bool(e.get("replace_all"))) for e in edits)
        return Replace(path, steps, _HABITS)
    if name == "NotebookEdit":
        return Cell(text(arguments, "notebook_path"), payload["tool_input"])
    if name in _SCHEDULERS:
        return Opaque(json.dumps(arguments), optional_text(payload["tool_input"], "prompt"))
    return Opaque(json.dumps(arguments)) if name.startswith("mcp__") or name == "PowerShell" else None


def reply(event: Event, decision: Decision) -> Reply:
    answer: Reply = {"systemMessage": decision.notice} if decision.notice else {}
    specific = {"hookEventName": event.name}
    if not decision.allowed and event.kind == "before":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": decision.message}
        return answer | {"decision": "block", "reason": decision.message, "hookSpecificOutput": specific | denial}
    if not decision.allowed and event.kind != "after":
        return answer | {"decision": "block", "reason": decision.message}
    # After a call, context is added to the tool's output, whereas a block would replace it on most hosts.
    context = {"hookSpecificOutput": specific | {"additionalContext": decision.message}}
    return answer | context if decision.message else answer
