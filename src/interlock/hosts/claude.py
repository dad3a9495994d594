"""Claude Code. Codex and Gemini CLI speak dialects of its protocol."""

import json
from functools import partial

from interlock.gates.decision import Decision
from interlock.gates.events import AnyCall, EventKind, HookEvent, OpaqueCall, ShellCall
from interlock.hosts import HookOutput, Json, Payload, SampleCall, Wiring, all_but, optional_text, text
from interlock.hosts.edits import Habit, NotebookEdit, Replace, Write
from interlock.policy.wiring import DO_NOTHING

KINDS: dict[str, EventKind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "Stop": "stop",
    "ConfigChange": "settings",
}
_HABITS: tuple[Habit, ...] = ("curls-quotes", "eats-newline", "trims")
# Clients send these through the prompt hook themselves, when a background task or another agent has news.
NOT_FROM_THE_USER = ("<task-notification", "<teammate-message", "<system-reminder", "<system_notification")
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
# They read, keep the client's own records, wait for the user, or start agents whose calls are hooked.
_HARMLESS = (
    *("Read", "Grep", "Glob", "LSP", "WebFetch", "WebSearch", "ToolSearch", "Skill"),
    *("Agent", "Task", "Workflow", "ListAgents", "SendMessage", "ReportFindings"),
    *("TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite"),
    *("AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "EnterWorktree", "CronDelete", "CronList"),
)
_DISCARD_WORKTREE = "git reset --hard && git clean -fd :/  # as ExitWorktree does with discard_changes"
_BLOCKING_STATUS = 2


def read(payload: Payload, kinds: dict[str, EventKind] = KINDS) -> HookEvent:
    name, prompt = text(payload, "hook_event_name"), optional_text(payload, "prompt")
    kind = kinds.get(name, "other")
    by_subagent = kind in ("prompt", "stop", "start") and payload.get("agent_id")
    if by_subagent or (kind == "prompt" and prompt.startswith(NOT_FROM_THE_USER)):
        kind = "other"
    return HookEvent(
        kind,
        name,
        optional_text(payload, "session_id"),
        optional_text(payload, "cwd"),
        call=optional_text(payload, "tool_use_id"),
        prompt=prompt,
        may_approve=True,
        sent_back_before=bool(payload.get("stop_hook_active")),
    )


def tool_of(payload: Payload) -> AnyCall | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if name == "Bash" or (name == "Monitor" and arguments and "command" in arguments):
        return ShellCall(text(arguments, "command"))
    if name == "PowerShell":
        return ShellCall(text(arguments, "command"), dialect="powershell")
    if name == "Write":
        return Write(text(arguments, "file_path"), text(arguments, "content"))
    if name in ("Edit", "MultiEdit"):
        path = text(arguments, "file_path")
        edits = payload["tool_input"].get("edits", [arguments])
        steps = tuple((text(e, "old_string"), text(e, "new_string"), bool(e.get("replace_all"))) for e in edits)
        return Replace(path, steps, _HABITS)
    if name == "NotebookEdit":
        return NotebookEdit(text(arguments, "notebook_path"), payload["tool_input"])
    if name == "ExitWorktree":  # without `discard_changes`, it refuses to remove a worktree that holds work
        discards = arguments and arguments.get("action") == "remove" and arguments.get("discard_changes")
        return ShellCall(_DISCARD_WORKTREE) if discards else None
    if name in _SCHEDULERS:
        return OpaqueCall(json.dumps(arguments), optional_text(payload["tool_input"], "prompt"))
    return None if name in _HARMLESS else OpaqueCall(json.dumps(arguments))


def reply(event: HookEvent, decision: Decision) -> Json:
    answer: Json = {"systemMessage": decision.notice} if decision.notice else {}
    specific = {"hookEventName": event.name}
    if not decision.allowed and event.kind == "before":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": decision.message}
        return answer | {"decision": "block", "reason": decision.message, "hookSpecificOutput": specific | denial}
    if not decision.allowed and event.kind != "after":
        return answer | {"decision": "block", "reason": decision.message}
    # After a call, context is added to the tool's output, whereas a block would replace it on most hosts.
    context = {"hookSpecificOutput": specific | {"additionalContext": decision.message}}
    return answer | context if decision.message else answer


def reply_to_unreadable(decision: Decision) -> HookOutput:
    """Return a reply that needs no event's name. The exit status denies whatever the event was."""
    if decision.allowed:
        return HookOutput(json.dumps({"systemMessage": decision.notice}), decision.notice)
    return HookOutput("", decision.message, _BLOCKING_STATUS)


def sample_call(tool: SampleCall) -> tuple[str, Json]:
    if isinstance(tool, ShellCall):
        return "Bash", {"command": tool.command}
    return "Write", {"file_path": tool.path, "content": tool.content}


def sample_payload(kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
    return payload_for(WIRING.events[kind], folder, session, tool and sample_call(tool))


def payload_for(event: str, folder: str, session: str, call: tuple[str, Json] | None) -> Json:
    """Return a payload in this protocol, from the name of the event and the name and arguments of a call."""
    fields = {"tool_name": call[0], "tool_input": call[1]} if call else {}
    return {"hook_event_name": event, "session_id": session, "cwd": folder, **fields}


def entry(command: str, matcher: str, timeout: int, **more: str) -> Json:
    hooks = [{"type": "command", "command": command, "timeout": timeout, **more}]
    return {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks}  # Copilot rejects an empty matcher


def _personal_entry(command: str, matcher: str, timeout: int) -> Json:
    return entry(command, matcher, timeout, **DO_NOTHING, statusMessage="interlock")


# Cursor and Copilot translate these names into their own.
_TOOLS = "Bash|Monitor|PowerShell|Write|Edit|MultiEdit|NotebookEdit|mcp__.*"
WIRING = Wiring(
    title="Claude Code",
    signs=(".claude", "CLAUDE.md"),
    trust_step="accept the trust dialog for this folder, and restart any open session.",
    events={"before": "PreToolUse", "after": "PostToolUse", "stop": "Stop"},
    matchers={"PreToolUse": "|".join((_TOOLS, *_SCHEDULERS, all_but(_HARMLESS)))}
    | dict.fromkeys(("PostToolUse", "PostToolUseFailure"), f"{_TOOLS}|{all_but(_HARMLESS)}")
    | dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "ConfigChange"), ""),
    entry=partial(entry, statusMessage="interlock"),  # shown in place of the command
    # Started in a subfolder, Claude Code reads only the personal file. It runs a hook that is in both once.
    # Copilot would run it twice.
    personal_copy=_personal_entry,
    guests={"cursor": "cursor_version", "copilot": "timestamp"},
    project_variable="CLAUDE_PROJECT_DIR",
)
