"""Where each agent keeps its hooks, and which of its events the gates need."""

from typing import NamedTuple

APPROVALS_FOLDER = ".interlock/approved"
STATE_FOLDER = "interlock"
"""Inside each worktree's git directory."""
GIT_HOOK = "prepare-commit-msg"
HOOK_FILES_OF_MANAGERS = (f".husky/{GIT_HOOK}",)
"""Committed files in which a hook manager may hold the commit gate."""


class Wiring(NamedTuple):
    title: str
    shared: str
    """The file that a team commits."""
    personal: str
    """The file for one person. It is the shared one where the agent has no other."""
    events: tuple[str, ...]


WIRING = {
    "claude": Wiring(
        "Claude Code",
        ".claude/settings.json",
        ".claude/settings.local.json",
        (
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "Stop",
            "ConfigChange",
        ),
    ),
    "codex": Wiring(
        "Codex",
        ".codex/hooks.json",
        ".codex/hooks.json",
        ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
    ),
    "gemini": Wiring(
        "Gemini CLI",
        ".gemini/settings.json",
        ".gemini/settings.json",
        ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
    ),
    "copilot": Wiring(
        "Copilot CLI",
        ".github/hooks/interlock.json",
        ".github/hooks/interlock.json",
        ("sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "postToolUseFailure", "agentStop"),
    ),
    "opencode": Wiring("OpenCode", ".opencode/plugins/interlock.js", ".opencode/plugins/interlock.js", ()),
    "cursor": Wiring(
        "Cursor",
        ".cursor/hooks.json",
        ".cursor/hooks.json",
        ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "stop"),
    ),
}
WIRING_FILES = frozenset(path for wiring in WIRING.values() for path in (wiring.shared, wiring.personal))
