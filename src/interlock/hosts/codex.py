"""Codex, which edits with `apply_patch`."""

import json

from interlock.gates.events import AnyCall, OpaqueCall, ShellCall
from interlock.hosts import Json, Payload, SampleCall, Wiring, claude, native_dialect, optional_text, text
from interlock.hosts.edits import ApplyPatch

read = claude.read
reply = claude.reply
reply_to_unreadable = claude.reply_to_unreadable

# They read, keep the client's own records, wait for the user, or run agents whose calls are hooked.
_AGENT_TOOLS = ("spawn_agent", "wait_agent", "resume_agent", "close_agent", "list_agents", "list_agent_models")
_HARMLESS = (
    *("view_image", "web_search", "tool_search", "update_plan", "request_user_input"),
    # A tool's namespace is put in front of its name.
    *(namespace + tool for namespace in ("", "multi_agent_v1", "collaboration") for tool in _AGENT_TOOLS),
)


def tool_of(payload: Payload) -> AnyCall | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input") or {}
    if name == "Bash":  # it has this name for any shell
        return ShellCall(text(arguments, "command"), dialect=native_dialect())
    if name == "apply_patch":
        return ApplyPatch(text(arguments, "command"))
    if name.endswith("send_input") and not name.startswith("mcp__"):  # an agent may address its own thread
        parts = [optional_text(part, "message", "text") for part in (arguments, *(arguments.get("items") or ()))]
        return OpaqueCall(json.dumps(arguments), "\n".join(parts).strip())
    return None if name in _HARMLESS else claude.tool_of(payload)


def sample_call(tool: SampleCall) -> tuple[str, Json]:
    if isinstance(tool, ShellCall):
        return claude.sample_call(tool)
    lines = "".join(f"+{line}\n" for line in (tool.content or "").splitlines())
    return "apply_patch", {"command": f"*** Begin Patch\n*** Add File: {tool.path}\n{lines}*** End Patch\n"}


def sample_payload(kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
    return claude.payload_for(WIRING.events[kind], folder, session, tool and sample_call(tool))


WIRING = Wiring(
    title="Codex",
    signs=(".codex",),
    trust_step="trust this folder, then each hook with /hooks. Until then Codex skips them without a word.",
    events=claude.WIRING.events,
    # Its matchers cannot say "all but these". It reads files through the shell, so few calls are hooked in vain.
    matchers=dict.fromkeys(("PreToolUse", "PostToolUse", "SessionStart", "UserPromptSubmit", "Stop"), ""),
    entry=claude.entry,
)
