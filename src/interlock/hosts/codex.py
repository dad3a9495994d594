"""Codex, which edits with `apply_patch`."""

import json

from interlock.gates.events import AnyCall, OpaqueCall, ShellCall
from interlock.hosts import Json, Payload, SampleCall, Wiring, claude, optional_text, text
from interlock.hosts.edits import ApplyPatch

read = claude.read
reply = claude.reply


def tool_of(payload: Payload) -> AnyCall | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input") or {}
    if name == "apply_patch":
        return ApplyPatch(text(arguments, "command"))
    if name.endswith("send_input") and not name.startswith("mcp__"):  # an agent may address its own thread
        parts = [optional_text(part, "message", "text") for part in (arguments, *(arguments.get("items") or ()))]
        return OpaqueCall(json.dumps(arguments), "\n".join(parts).strip())
    return claude.tool_of(payload)


def sample_call(tool: SampleCall) -> tuple[str, Json]:
    if isinstance(tool, ShellCall):
        return claude.sample_call(tool)
    lines = "".join(f"+{line}\n" for line in (tool.content or "").splitlines())
    return "apply_patch", {"command": f"*** Begin Patch\n*** Add File: {tool.path}\n{lines}*** End Patch\n"}


def sample_payload(kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
    return claude.payload_for(WIRING.events[kind], folder, session, tool and sample_call(tool))


_TOOLS = "Bash|apply_patch|Edit|Write|mcp__.*"
WIRING = Wiring(
    title="Codex",
    signs=(".codex",),
    trust_step="trust this folder, then each hook with /hooks. Until then Codex skips them without a word.",
    events=claude.WIRING.events,
    matchers={"PreToolUse": f"{_TOOLS}|.*send_input", "PostToolUse": _TOOLS}
    | dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), ""),
    entry=claude.entry,
)
