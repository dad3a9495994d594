"""The files that hold interlock's hooks and state, and the commands that the hooks run.

The rules guard these, so they are kept below `hosts`, which has the rest of each client's wiring.
"""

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
HOOK_FILES = {
    "claude": (".claude/settings.json", ".claude/settings.local.json"),
    "codex": (".codex/hooks.json",),
    "gemini": (".gemini/settings.json",),
    "copilot": (".github/hooks/interlock.json",),
    "opencode": (".opencode/plugins/interlock.js",),
    "cursor": (".cursor/hooks.json",),
}
"""Where each client keeps its hooks: the file that a team commits, then the personal one if it has one."""
WIRING_FILES = frozenset(path for paths in HOOK_FILES.values() for path in paths)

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
    """Return the shell command for a client's hook. If interlock is missing, it prints a notice."""
    key = _NOTICE_KEYS.get(host, '"systemMessage"')
    # With no terminal, a client shows no notice, so at the start the model is told as well.
    context = _START_CONTEXT if event == "SessionStart" else ""
    notice = f'{{{key}: "{NOT_INSTALLED}"{context}}}'
    return f'{FIND_PROGRAM}; [ -x "$interlock" ] && exec "$interlock" hook {host}; echo \'{notice}\''


def calls_us(text: str, host: str) -> bool:
    """Return whether a command, a script or a settings file runs interlock's hook for this client."""
    return "interlock" in text and f" hook {host}" in text
