"""Payloads as each agent sends them, for `doctor` to try the real hook commands with."""

from typing import Any

from interlock.hosts.event import Shell, Write

Payload = dict[str, Any]
_EVENTS = {
    "claude": {"before": "PreToolUse", "after": "PostToolUse", "stop": "Stop"},
    "codex": {"before": "PreToolUse", "after": "PostToolUse", "stop": "Stop"},
    "gemini": {"before": "BeforeTool", "after": "AfterTool", "stop": "AfterAgent"},
    "copilot": {"before": "preToolUse", "after": "postToolUse", "stop": "agentStop"},
    "cursor": {"before": "preToolUse", "after": "postToolUse", "stop": "stop"},
    "opencode": {"before": "tool.execute.before", "after": "tool.execute.after", "stop": "session.idle"},
}
_SHELL_TOOLS = {"gemini": "run_shell_command", "copilot": "bash", "opencode": "bash", "cursor": "Shell"}
_WRITE_TOOLS = {
    "gemini": ("write_file", "file_path", "content"),
    "copilot": ("create", "path", "file_text"),
    "opencode": ("write", "filePath", "content"),
}


def event_name(host: str, kind: str) -> str:
    return _EVENTS[host][kind]


def tool_call(host: str, tool: Shell | Write) -> tuple[str, Payload]:
    if isinstance(tool, Shell):
        return _SHELL_TOOLS.get(host, "Bash"), {"command": tool.command}
    if host == "codex":
        lines = "".join(f"+{line}\n" for line in (tool.content or "").splitlines())
        return "apply_patch", {"command": f"*** Begin Patch\n*** Add File: {tool.path}\n{lines}*** End Patch\n"}
    name, path_key, content_key = _WRITE_TOOLS.get(host, ("Write", "file_path", "content"))
    return name, {path_key: tool.path, content_key: tool.content}


def payload(host: str, kind: str, folder: str, tool: Shell | Write | None = None, session: str = "probe") -> Payload:
    name, arguments = tool_call(host, tool) if tool else ("", {})
    if host == "copilot":
        call: Payload = {"toolName": name, "toolArgs": arguments}
        call |= {"toolResult": {}} if kind == "after" else {}
        return {"sessionId": session, "cwd": folder, **(call if tool else {"stopReason": "end_turn"})}
    if host == "opencode":
        given = {"tool": name, "args": arguments}
        return {"event": event_name(host, kind), "session": session, "cwd": folder, "input": given}
    call = {"tool_name": name, "tool_input": arguments} if tool else {}
    return {"hook_event_name": event_name(host, kind), "session_id": session, "cwd": folder, **call}
