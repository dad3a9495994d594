"""OpenCode, through the plugin that `init` writes. The plugin passes on each hook's `input` and `output`."""

import json

from interlock.gates.session import Decision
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
    optional_text,
    text,
)

_KINDS: dict[str, Kind] = {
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
_HABITS = frozenset(("loose-spacing",))


def read(payload: Payload) -> Event:
    name, given = _name_of(payload), payload.get("input") or payload.get("properties") or {}
    return Event(
        _KINDS.get(name, "other"),
        name,
        optional_text(payload, "session") or optional_text(given, "sessionID"),
        optional_text(payload, "cwd"),
        call=optional_text(given, "callID"),
        prompt=_as_typed(optional_text(payload, "prompt")),
        may_approve=True,
    )


def _name_of(payload: Payload) -> str:
    """The plugin names the event. Without that, a hook's own arguments show which it is."""
    given = payload.get("input")
    if "event" in payload or not isinstance(given, dict) or "tool" not in given:
        return text(payload, "event", "type")
    return "tool.execute.after" if "args" in given else "tool.execute.before"


def _as_typed(prompt: str) -> str:
    """`opencode run` puts quotes round an argument that has a space."""
    return prompt[1:-1].replace('\\"', '"') if prompt[:1] == prompt[-1:] == '"' else prompt


def tool_of(payload: Payload) -> Tool | None:
    name = text(payload.get("input"), "tool")
    arguments = payload["input"].get("args") or payload.get("output", {}).get("args") or {}
    if name == "bash":
        return Shell(text(arguments, "command"), optional_text(arguments, "workdir"))
    if name == "write":
        return Write(text(arguments, "filePath"), text(arguments, "content"))
    if name == "edit":
        step = (text(arguments, "oldString"), text(arguments, "newString"), bool(arguments.get("replaceAll")))
        return Replace(text(arguments, "filePath"), (step,), _HABITS)
    if name == "apply_patch":
        return Patch(text(arguments, "patchText"))
    if name == "task" and arguments.get("task_id"):  # it resumes whichever session it names
        return Opaque(json.dumps(arguments), optional_text(arguments, "prompt"))
    return None if name in _READERS else Opaque(json.dumps(arguments))


def reply(event: Event, decision: Decision) -> Reply:
    if event.kind == "stop":  # it cannot send the agent back, so the person is told at once
        from interlock.gates.messages import for_person

        notice = decision.notice if decision.allowed else for_person(decision.verdict)
        return {"notice": notice} if notice else {}
    key = "context" if decision.allowed or event.kind == "after" else "deny"
    return {name: value for name, value in ((key, decision.message), ("notice", decision.notice)) if value}
