"""Cursor. Built from its documentation, and not run against the client."""

import json

from interlock.gates.decision import Decision
from interlock.gates.events import AnyCall, EventKind, HookEvent, OpaqueCall, ShellCall
from interlock.hosts import Json, Payload, SampleCall, Wiring, optional_text, text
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


def read(payload: Payload) -> HookEvent:
    name = text(payload, "hook_event_name")
    kind = _KINDS.get(name.lower(), "other")
    roots = payload.get("workspace_roots") or [""]
    return HookEvent(
        "other" if kind == "stop" and payload.get("status") == "aborted" else kind,
        name,
        optional_text(payload, "conversation_id", "session_id"),
        optional_text(payload, "cwd") or str(roots[0]),
        call=optional_text(payload, "tool_use_id"),
        prompt=optional_text(payload, "prompt"),
        sent_back_before=bool(payload.get("loop_count")),
    )


def tool_of(payload: Payload) -> AnyCall | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if name in ("Shell", "Bash"):
        return ShellCall(text(arguments, "command"), optional_text(payload["tool_input"], "working_directory", "cwd"))
    if name == "Delete":
        return Write(text(arguments, "file_path", "path"), None)
    if name in ("Write", "Edit", "StrReplace") and isinstance(arguments, dict):
        path = text(arguments, "file_path", "path")
        if "old_string" in arguments:
            step = (text(arguments, "old_string"), text(arguments, "new_string"), bool(arguments.get("replace_all")))
            return Replace(path, (step,))
        if "content" in arguments or "contents" in arguments:
            return Write(path, text(arguments, "content", "contents"))
    return None if name in ("Read", "Grep", "Glob", "Task") else OpaqueCall(json.dumps(arguments))


def reply(event: HookEvent, decision: Decision) -> Json:
    if not decision.allowed and event.kind == "stop":
        return {"followup_message": decision.message}
    if not decision.allowed and event.kind != "after":
        return {"permission": "deny", "user_message": decision.message, "agent_message": decision.message}
    answer = {"additional_context": decision.message, "user_message": decision.notice}
    return {key: value for key, value in answer.items() if value}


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
)
