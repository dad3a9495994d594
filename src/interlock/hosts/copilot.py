"""Copilot's command line and cloud agent, through their own hooks or Claude Code's. VS Code runs the same hooks."""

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
    claude,
    for_model_alone,
    malformed,
    native_dialect,
    optional_text,
    text,
    typed_call,
    vscode,
)
from interlock.hosts.edits import ApplyPatch, Habit, Replace, UnpredictedEdit, Write

# Its own payloads do not name their event, so each is known by a key.
_KIND_BY_KEY: dict[str, EventKind] = {
    "toolResult": "after",
    "error": "after",
    "toolArgs": "before",
    "stopReason": "stop",
    "prompt": "prompt",
    "source": "start",
    "sessionId": "other",
}
_KEYS = {"enter": "\n", "backspace": "\b", "up": "", "down": "", "left": "", "right": ""}
_HABITS: tuple[Habit, ...] = ("loose-spacing", "reindents", "curls-quotes", "eats-newline")
# They read, keep the client's own records, wait for the user, or run agents whose calls are hooked. Through Claude
# Code's hooks, some come under its names.
_HARMLESS = (
    *("view", "read", "grep", "rg", "glob", "web_fetch", "webfetch", "web_search", "websearch", "skill"),
    *("fetch_copilot_cli_documentation", "sql", "session_store_sql", "report_intent", "update_todo", "todowrite"),
    *("list_bash", "stop_bash", "list_powershell", "stop_powershell", "ask_user", "askuserquestion", "exit_plan_mode"),
    *("task", "agent", "task_complete", "list_agents", "read_agent", "write_agent"),
)


def read(payload: Payload) -> HookEvent:
    """Return the event. No prompt may approve, since any stop hook's feedback comes as a prompt like the user's."""
    if "hook_event_name" in payload:
        return claude.read(payload)._replace(may_approve=False, saves_late=vscode.has_tool(payload))
    kind = next((kind for key, kind in _KIND_BY_KEY.items() if key in payload), None)
    if kind is None:
        raise malformed("it has no `sessionId`")
    parent = optional_text(payload, "parentAgentId")  # a subagent has an id of its own, and works in its parent's turn
    prompt = optional_text(payload, "prompt")
    is_aside = (parent and kind not in ("before", "after")) or prompt.startswith(claude.NOT_FROM_THE_USER)
    return HookEvent(
        "other" if is_aside else kind,
        "",
        parent or optional_text(payload, "sessionId"),
        optional_text(payload, "cwd"),
        prompt=prompt,
        sent_back_before=bool(payload.get("stop_hook_active")),
    )


def tool_of(payload: Payload) -> AnyCall | None:
    if vscode.has_tool(payload):
        return vscode.tool_of(payload)
    name, arguments = text(payload, "toolName", "tool_name").lower(), payload.get("toolArgs", payload.get("tool_input"))
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        arguments = json.loads(arguments)
    if name in ("apply_patch", "edit", "write") and isinstance(arguments, str):
        return ApplyPatch(arguments, adds_at_anchor=True)
    if name in ("bash", "powershell"):
        # Through Claude Code's hooks, either is called `Bash`.
        is_powershell = name == "powershell" or ("tool_name" in payload and native_dialect() == "powershell")
        return ShellCall(text(arguments, "command"), dialect="powershell" if is_powershell else "sh")
    if name in ("write_bash", "write_powershell"):
        keys = re.sub(r"\{(\w+)\}", lambda key: _KEYS.get(key[1], key[0]), optional_text(arguments or {}, "input"))
        return typed_call(keys, "sh" if name == "write_bash" else "powershell")
    if name in ("create", "write", "edit", "str_replace_editor"):
        return _edit_of(optional_text(arguments or {}, "command") or name, arguments or {})
    return None if name in _HARMLESS else OpaqueCall(json.dumps(arguments))


def _edit_of(action: str, arguments: Payload) -> AnyCall | None:
    """Return what an editing tool does. `str_replace_editor` is several in one, and names which in its `command`."""
    if action == "view":
        return None
    path = text(arguments, "path")
    if action in ("create", "write"):
        return Write(path, text(arguments, "file_text"))
    if action in ("edit", "str_replace"):
        return Replace(path, ((text(arguments, "old_str"), optional_text(arguments, "new_str"), False),), _HABITS)
    return UnpredictedEdit(path)


def reply(event: HookEvent, decision: Decision) -> Json:
    """Return the reply. A payload that names its event may be VS Code's, so it gets what each of the two reads."""
    for_editor = vscode.reply(event, decision) if event.name else {}
    if decision.allowed or event.kind == "after":
        return for_editor | _remark(decision)
    if event.name or event.kind == "stop":
        return claude.reply(event, decision._replace(notice="")) | for_editor
    return {"permissionDecision": "deny", "permissionDecisionReason": decision.message}


def _remark(decision: Decision) -> Json:
    """Return a reply for the model, or if there is nothing for it, one that the person sees as progress."""
    if decision.message:
        return {"additionalContext": for_model_alone(decision)}
    return {"type": "progress", "message": decision.notice} if decision.notice else {}


def reply_to_unreadable(decision: Decision) -> HookOutput:
    both = reply(HookEvent("before", "PreToolUse"), decision) | reply(HookEvent("before", ""), decision)
    return HookOutput(json.dumps(both), decision.notice)


def sample_call(tool: SampleCall) -> tuple[str, Json]:
    if isinstance(tool, ShellCall):
        return "bash", {"command": tool.command}
    return "create", {"path": tool.path, "file_text": tool.content}


def sample_payload(kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
    common = {"sessionId": session, "cwd": folder}
    if tool is None:
        return common | {"stopReason": "end_turn"}
    name, arguments = sample_call(tool)
    return {**common, "toolName": name, "toolArgs": arguments, **({"toolResult": {}} if kind == "after" else {})}


def _entry(command: str, matcher: str, timeout: int) -> Json:
    return {"type": "command", "bash": command, "powershell": command, "timeoutSec": timeout}


WIRING = Wiring(
    title="Copilot",
    signs=(".github/hooks", ".github/copilot-instructions.md"),
    trust_step="trust this folder. Until then Copilot skips the hooks without a word.",
    events={"before": "preToolUse", "after": "postToolUse", "stop": "agentStop"},
    matchers=dict.fromkeys(("preToolUse", "postToolUse", "postToolUseFailure"), "")
    | dict.fromkeys(("sessionStart", "userPromptSubmitted", "agentStop"), ""),
    entry=_entry,
    required={"version": 1},
    project_variable="CLAUDE_PROJECT_DIR",
)
