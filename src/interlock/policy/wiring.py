"""Where each agent keeps its hooks, which of its events the gates need, and the command that they run."""

from collections.abc import Mapping
from typing import NamedTuple

APPROVALS_FOLDER = ".interlock/approved"
STATE_FOLDER = "interlock"
"""Inside each worktree's git directory."""
GIT_HOOK = "prepare-commit-msg"
LEFTHOOK_LOCAL = "lefthook-local.yml"
PROGRAM_SETTING = "interlock.program"
"""The git setting that holds this machine's path to interlock, for a client whose PATH is short."""
NOT_INSTALLED = (
    "This repository is guarded by interlock, which is not installed here, so nothing is being checked. "
    "Install it from its git URL or a checkout, then run: interlock init"
)


class Wiring(NamedTuple):
    title: str
    shared: str
    """The file that a team commits."""
    personal: str
    """The file for one person. It is the shared one where the agent has no other."""
    events: Mapping[str, str]
    """Each event, with the tools to match. With no matcher it fires for all."""
    stop: str = ""
    """The event that ends a turn, which needs time for the checks."""


_CLAUDE_TOOLS = "Bash|Monitor|PowerShell|Write|Edit|MultiEdit|NotebookEdit|mcp__.*"
_CODEX_TOOLS = "Bash|apply_patch|Edit|Write|mcp__.*"
_GEMINI_TOOLS = "run_shell_command|write_file|replace|mcp_.*"
WIRING = {
    "claude": Wiring(
        "Claude Code",
        ".claude/settings.json",
        ".claude/settings.local.json",
        {"PreToolUse": f"{_CLAUDE_TOOLS}|CronCreate|ScheduleWakeup"}
        | dict.fromkeys(("PostToolUse", "PostToolUseFailure"), _CLAUDE_TOOLS)
        | dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "ConfigChange"), ""),
        "Stop",
    ),
    "codex": Wiring(
        "Codex",
        ".codex/hooks.json",
        ".codex/hooks.json",
        {"PreToolUse": f"{_CODEX_TOOLS}|.*send_input", "PostToolUse": _CODEX_TOOLS}
        | dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), ""),
        "Stop",
    ),
    "gemini": Wiring(
        "Gemini CLI",
        ".gemini/settings.json",
        ".gemini/settings.json",
        dict.fromkeys(("BeforeTool", "AfterTool"), _GEMINI_TOOLS)
        | dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent"), ""),
        "AfterAgent",
    ),
    "copilot": Wiring(
        "Copilot CLI",
        ".github/hooks/interlock.json",
        ".github/hooks/interlock.json",
        dict.fromkeys(("preToolUse", "postToolUse", "postToolUseFailure"), "")
        | dict.fromkeys(("sessionStart", "userPromptSubmitted", "agentStop"), ""),
        "agentStop",
    ),
    "opencode": Wiring("OpenCode", ".opencode/plugins/interlock.js", ".opencode/plugins/interlock.js", {}),
    "cursor": Wiring(
        "Cursor",
        ".cursor/hooks.json",
        ".cursor/hooks.json",
        dict.fromkeys(("preToolUse", "postToolUse", "postToolUseFailure"), "")
        | dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "stop"), ""),
        "stop",
    ),
}
WIRING_FILES = frozenset(path for wiring in WIRING.values() for path in (wiring.shared, wiring.personal))

# The command is committed, so it names no path of one machine, and no script that a `cd` could lose.
FIND_PROGRAM = (
    f'interlock=$(command -v interlock || git -C "${{CLAUDE_PROJECT_DIR:-.}}" config {PROGRAM_SETTING}'
    " || echo ~/.local/bin/interlock)"
)
COMMIT_GATE = f"""\
{FIND_PROGRAM}
if [ -x "$interlock" ]; then
  "$interlock" hook git || exit 1
else
  echo "{NOT_INSTALLED}" >&2
fi
"""
# The start of the reply that each agent shows to a person.
_NOTICE_KEYS = {"copilot": '"type": "progress", "message"', "cursor": '"user_message"'}
_START_CONTEXT = (
    ', "hookSpecificOutput": {"hookEventName": "SessionStart", '
    '"additionalContext": "Tell the user that interlock, which guards this repository, is not installed."}'
)


def hook_command(host: str, event: str = "") -> str:
    key = _NOTICE_KEYS.get(host, '"systemMessage"')
    # With no terminal, a client shows no notice, so at the start the model is told as well.
    context = _START_CONTEXT if event == "SessionStart" else ""
    notice = f'{{{key}: "{NOT_INSTALLED}"{context}}}'
    return f'{FIND_PROGRAM}; [ -x "$interlock" ] && exec "$interlock" hook {host}; echo \'{notice}\''


def calls_us(text: str, host: str) -> bool:
    return "interlock" in text and f" hook {host}" in text
