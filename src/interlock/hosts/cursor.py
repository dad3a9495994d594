"""Cursor. Built from its documentation, and not run against the client."""

import json
import re

from interlock.gates.decision import Decision
from interlock.gates.events import AnyCall, EventKind, HookEvent, OpaqueCall, ShellCall
from interlock.hosts import (
    HookOutput,
    Json,
    Payload,
    SampleCall,
    Wiring,
    for_model_alone,
    native_dialect,
    optional_text,
    text,
)
from interlock.hosts.edits import Replace, Write

_KINDS: dict[str, EventKind] = {
    "sessionstart": "start",
    "beforesubmitprompt": "prompt",
    "userpromptsubmit": "prompt",
    "pretooluse": "before",
    "posttooluse": "after",
    "posttoolusefailure": "after",
    "stop": "stop",
}
# They read, keep the client's own records, or wait for the user.
_HARMLESS = ("Read", "ReadLints", "Grep", "Glob", "WebFetch", "WebSearch", "TodoWrite", "SwitchMode", "AskQuestion")


def read(payload: Payload) -> HookEvent:
    name = text(payload, "hook_event_name")
    kind = _KINDS.get(name.lower(), "other")
    return HookEvent(
        "other" if kind == "stop" and payload.get("status") == "aborted" else kind,
        name,
        optional_text(payload, "conversation_id", "session_id"),
        _as_path(optional_text(payload, "cwd")),
        call=optional_text(payload, "tool_use_id"),
        prompt=optional_text(payload, "prompt"),
        sent_back_before=bool(payload.get("loop_count")),
        warns_late=True,
        summarises_late=True,
        roots=tuple(_as_path(root) for root in payload.get("workspace_roots") or ()),
        hides_parent=True,
    )


def _as_path(given: str) -> str:
    """Return a path that Windows can open. Cursor gives it as in a URI: `/c:/repo`."""
    return given[1:] if re.match(r"/[A-Za-z]:(/|$)", given) else given


def tool_of(payload: Payload) -> AnyCall | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if name in ("Shell", "Bash"):
        command = text(arguments, "command")
        folder = _as_path(optional_text(payload["tool_input"], "working_directory", "cwd"))
        return ShellCall(command, folder, native_dialect())
    if name == "Delete":
        return Write(_as_path(text(arguments, "file_path", "path")), None)
    if name in ("Write", "Edit", "StrReplace") and isinstance(arguments, dict):
        path = _as_path(text(arguments, "file_path", "path"))
        if "old_string" in arguments:
            step = (text(arguments, "old_string"), text(arguments, "new_string"), bool(arguments.get("replace_all")))
            return Replace(path, (step,))
        if "content" in arguments or "contents" in arguments:
            return Write(path, text(arguments, "content", "contents"))
    return None if name in _HARMLESS else OpaqueCall(json.dumps(arguments), starts_subagent=name == "Task")


def reply(event: HookEvent, decision: Decision) -> Json:
    """Return a reply with only the keys that Cursor documents for the event. It never holds an `allow`."""
    if event.kind == "stop":
        return {} if decision.allowed else {"followup_message": decision.message}
    if event.kind in ("start", "after"):
        return {"additional_context": context} if (context := for_model_alone(decision)) else {}
    notice = {"user_message": decision.notice} if decision.notice else {}
    if event.kind == "prompt":
        return {"continue": True, **notice}
    denial = {"permission": "deny", "user_message": decision.message, "agent_message": decision.message}
    return notice if decision.allowed else denial


def reply_to_unreadable(decision: Decision) -> HookOutput:
    return HookOutput(json.dumps(reply(HookEvent("before", ""), decision)), decision.notice)


def sample_call(tool: SampleCall) -> tuple[str, Json]:
    if isinstance(tool, ShellCall):
        return "Shell", {"command": tool.command}
    return "Write", {"file_path": tool.path, "content": tool.content}


def sample_payload(kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
    from interlock.hosts.claude import payload_for

    return payload_for(WIRING.events[kind], folder, session, tool and sample_call(tool))


WIRING = Wiring(
    title="Cursor",
    signs=(".cursor", ".cursorrules"),
    trust_step="trust this workspace, and restart it.",
    events={"before": "preToolUse", "after": "postToolUse", "stop": "stop"},
    matchers=dict.fromkeys(("preToolUse", "postToolUse", "postToolUseFailure"), "")
    | dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "stop"), ""),
    entry=lambda command, _, timeout: {"command": command, "timeout": timeout},
    required={"version": 1},
    project_variable="CURSOR_PROJECT_DIR",
    silence="{}",  # some versions take no output for invalid JSON, and block the call
)
