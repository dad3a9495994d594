"""OpenCode, through the plugin that `init` writes. The plugin passes on each hook's `input` and `output`."""

import json

from interlock.gates.decision import Decision
from interlock.gates.events import AnyCall, EventKind, HookEvent, OpaqueCall, ShellCall
from interlock.hosts import HookOutput, Json, Payload, SampleCall, Wiring, native_dialect, optional_text, text
from interlock.hosts.edits import ApplyPatch, Habit, Replace, Write
from interlock.policy.wiring import opencode_plugin

_KINDS: dict[str, EventKind] = {
    "session.start": "start",
    "chat.message": "prompt",
    "tool.execute.before": "before",
    "tool.execute.after": "after",
    "session.idle": "stop",
}
_READERS = (
    "read",
    "grep",
    "glob",
    "list",
    "task",
    "todowrite",
    "todoread",
    "webfetch",
    "websearch",
    "skill",
    "question",
)
_HABITS: tuple[Habit, ...] = ("loose-spacing",)


def read(payload: Payload) -> HookEvent:
    name, given = _name_of(payload), payload.get("input") or payload.get("properties") or {}
    return HookEvent(
        _KINDS.get(name, "other"),
        name,
        optional_text(payload, "session") or optional_text(given, "sessionID"),
        optional_text(payload, "cwd"),
        call=optional_text(given, "callID"),
        prompt=_as_typed(optional_text(payload, "prompt")),
        may_approve=True,
        can_send_back=False,
    )


def _name_of(payload: Payload) -> str:
    """Return the event's name. The plugin gives it; failing that, the hook's arguments show which it is."""
    given = payload.get("input")
    if "event" in payload or not isinstance(given, dict) or "tool" not in given:
        return text(payload, "event", "type")
    return "tool.execute.after" if "args" in given else "tool.execute.before"


def _as_typed(prompt: str) -> str:
    """Return the prompt without the quotes that `opencode run` puts round an argument that has a space."""
    return prompt[1:-1].replace('\\"', '"') if prompt[:1] == prompt[-1:] == '"' else prompt


def tool_of(payload: Payload) -> AnyCall | None:
    name = text(payload.get("input"), "tool")
    arguments = payload["input"].get("args") or payload.get("output", {}).get("args") or {}
    if name == "bash":
        return ShellCall(text(arguments, "command"), optional_text(arguments, "workdir"), native_dialect())
    if name == "write":
        return Write(text(arguments, "filePath"), text(arguments, "content"))
    if name == "edit":
        step = (text(arguments, "oldString"), text(arguments, "newString"), bool(arguments.get("replaceAll")))
        return Replace(text(arguments, "filePath"), (step,), _HABITS)
    if name == "apply_patch":
        return ApplyPatch(text(arguments, "patchText"))
    if name == "task" and arguments.get("task_id"):  # it resumes whichever session it names
        return OpaqueCall(json.dumps(arguments), optional_text(arguments, "prompt"))
    return None if name in _READERS else OpaqueCall(json.dumps(arguments))


def reply(event: HookEvent, decision: Decision) -> Json:
    if event.kind == "stop":  # it cannot send the agent back, so the person is told at once
        return {"notice": decision.notice} if decision.notice else {}
    key = "context" if decision.allowed or event.kind == "after" else "deny"
    return {name: value for name, value in ((key, decision.message), ("notice", decision.notice)) if value}


def reply_to_unreadable(decision: Decision) -> HookOutput:
    return HookOutput(json.dumps(reply(HookEvent("before", ""), decision)), decision.notice)


def sample_call(tool: SampleCall) -> tuple[str, Json]:
    if isinstance(tool, ShellCall):
        return "bash", {"command": tool.command}
    return "write", {"filePath": tool.path, "content": tool.content}


def sample_payload(kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
    name, arguments = sample_call(tool) if tool else ("", {})
    return {"event": WIRING.events[kind], "session": session, "cwd": folder, "input": {"tool": name, "args": arguments}}


WIRING = Wiring(
    title="OpenCode",
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    trust_step="restart any open session.",
    events={"before": "tool.execute.before", "after": "tool.execute.after", "stop": "session.idle"},
    plugin=opencode_plugin,
)
