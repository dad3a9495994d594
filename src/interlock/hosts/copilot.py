"""Copilot CLI, through its own hooks, or through Claude Code's, which it runs too."""

import json

from interlock.gates.decision import Decision
from interlock.gates.events import AnyCall, EventKind, HookEvent, OpaqueCall, ShellCall
from interlock.hosts import Json, Payload, SampleCall, Wiring, claude, malformed, optional_text, text
from interlock.hosts.edits import ApplyPatch, Habit, Replace, Write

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
_HABITS: tuple[Habit, ...] = ("loose-spacing", "reindents", "curls-quotes", "eats-newline")


def read(payload: Payload) -> HookEvent:
    """Return the event. No prompt may approve, since any stop hook's feedback comes as a prompt like the user's."""
    if "hook_event_name" in payload:
        return claude.read(payload)._replace(may_approve=False)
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
    name, arguments = text(payload, "toolName", "tool_name").lower(), payload.get("toolArgs", payload.get("tool_input"))
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        arguments = json.loads(arguments)
    if name in ("apply_patch", "edit", "write") and isinstance(arguments, str):
        return ApplyPatch(arguments, adds_at_anchor=True)
    if name == "bash":
        return ShellCall(text(arguments, "command"))
    if name in ("create", "write"):
        return Write(text(arguments, "path"), text(arguments, "file_text"))
    if name == "edit":
        path = text(arguments, "path")
        return Replace(path, ((text(arguments, "old_str"), optional_text(arguments or {}, "new_str"), False),), _HABITS)
    return OpaqueCall(json.dumps(arguments)) if "-" in name or name in ("powershell", "write_bash") else None


def reply(event: HookEvent, decision: Decision) -> Json:
    if decision.allowed or event.kind == "after":
        return _remark(decision.message, decision.notice)
    if event.name or event.kind == "stop":
        return claude.reply(event, decision._replace(notice=""))
    return {"permissionDecision": "deny", "permissionDecisionReason": decision.message}


def _remark(message: str, notice: str) -> Json:
    """Return a reply for the person, as progress, or else for the model, which is asked to pass the notice on."""
    if not message:
        return {"type": "progress", "message": notice} if notice else {}
    return {"additionalContext": f"{message}\n\nTell the user this:\n{notice}" if notice else message}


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


WIRING = Wiring(
    title="Copilot CLI",
    signs=(".github/hooks", ".github/copilot-instructions.md"),
    trust_step="trust this folder. Until then Copilot skips the hooks without a word.",
    events={"before": "preToolUse", "after": "postToolUse", "stop": "agentStop"},
    matchers=dict.fromkeys(("preToolUse", "postToolUse", "postToolUseFailure"), "")
    | dict.fromkeys(("sessionStart", "userPromptSubmitted", "agentStop"), ""),
    entry=lambda command, _, timeout: {"type": "command", "bash": command, "timeoutSec": timeout},
    required={"version": 1},
)
