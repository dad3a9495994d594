"""Gemini CLI."""

import json

from interlock.gates.events import AnyCall, EventKind, HookEvent, OpaqueCall, ShellCall
from interlock.hosts import Json, Payload, SampleCall, Wiring, all_but, claude, native_dialect, optional_text, text
from interlock.hosts.edits import Habit, Replace, Write

_KINDS: dict[str, EventKind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "AfterAgent": "stop",
}
_HABITS: tuple[Habit, ...] = ("loose-spacing", "reindents")
# They read, keep the client's own records, wait for the user, or start agents whose calls are hooked.
_HARMLESS = (
    *("read_file", "read_many_files", "list_directory", "glob", "grep_search", "web_fetch", "google_web_search"),
    *("list_mcp_resources", "read_mcp_resource", "get_internal_docs", "activate_skill", "write_todos", "update_topic"),
    *("ask_user", "enter_plan_mode", "exit_plan_mode", "invoke_agent", "complete_task"),
)

reply = claude.reply
reply_to_unreadable = claude.reply_to_unreadable


def read(payload: Payload) -> HookEvent:
    """Return the event. No prompt may approve, since any stop hook's feedback comes as a prompt like the user's."""
    event = claude.read(payload, _KINDS)
    # With no terminal, what the start hooks said is put in front of the first prompt.
    prompt = event.prompt.partition("</hook_context>")[2] if event.prompt.startswith("<hook_context>") else event.prompt
    return event._replace(prompt=prompt, may_approve=False, warns_late=True)


def tool_of(payload: Payload) -> AnyCall | None:
    name, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if name == "run_shell_command":
        return ShellCall(text(arguments, "command"), optional_text(payload["tool_input"], "dir_path"), native_dialect())
    if name == "write_file":
        return Write(text(arguments, "file_path"), text(arguments, "content"))
    if name == "replace":
        old, new = text(arguments, "old_string"), text(arguments, "new_string")
        every = bool(payload["tool_input"].get("allow_multiple"))
        return Replace(text(arguments, "file_path"), ((old, new, every),), _HABITS)
    return None if name in _HARMLESS else OpaqueCall(json.dumps(arguments))


def sample_call(tool: SampleCall) -> tuple[str, Json]:
    return "run_shell_command" if isinstance(tool, ShellCall) else "write_file", claude.sample_call(tool)[1]


def sample_payload(kind: str, folder: str, session: str, tool: SampleCall | None) -> Json:
    return claude.payload_for(WIRING.events[kind], folder, session, tool and sample_call(tool))


_TOOLS = "run_shell_command|write_file|replace|mcp_.*"
WIRING = Wiring(
    title="Gemini CLI",
    signs=(".gemini", "GEMINI.md"),
    trust_step="trust this folder, and start it here: from a subfolder it loads no hooks.",
    events={"before": "BeforeTool", "after": "AfterTool", "stop": "AfterAgent"},
    matchers=dict.fromkeys(("BeforeTool", "AfterTool"), f"{_TOOLS}|{all_but(_HARMLESS)}")
    | dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent"), ""),
    entry=claude.entry,
    ticks_per_second=1000,
    project_variable="GEMINI_PROJECT_DIR",
)
