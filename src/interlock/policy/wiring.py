"""The files that hold interlock's hooks and state, and the commands that the hooks run.

The rules guard these, so they are kept below `hosts`, which has the rest of each client's wiring.
"""

import json

APPROVALS_FOLDER = ".interlock/approved"
STATE_FOLDER = "interlock"
"""Inside each worktree's git directory."""
GIT_HOOK = "prepare-commit-msg"
LEFTHOOK_LOCAL = "lefthook-local.yml"
PROGRAM_SETTING = "interlock.program"
"""The git setting that holds this machine's path to interlock, for a client whose PATH is short.

Only `init` writes it, and git does not clone it, so it is also the record that this clone's policy is accepted.
"""
NOT_INSTALLED = (
    "This repository is guarded by interlock, which is not installed here, so nothing is being checked. "
    "Install it from its git URL or a checkout, then run: interlock init"
)
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
"""Where a project's root keeps what it tells coding agents."""
HOOK_FILES = {
    "claude": (".claude/settings.json", ".claude/settings.local.json"),
    "codex": (".codex/hooks.json",),
    "gemini": (".gemini/settings.json",),
    "copilot": (".github/hooks/interlock.json",),
    "opencode": (".opencode/plugins/interlock.js",),
    "cursor": (".cursor/hooks.json",),
}
"""Where each client keeps its hooks: the file that a team commits, then the personal one if it has one."""
SWITCH_FILES = {"copilot": (".github/copilot/settings.json", ".github/copilot/settings.local.json")}
"""A client's other settings, which hold none of interlock's hooks but can switch them off."""
EDITOR_SETTINGS = ".vscode/settings.json"
"""It can switch off Copilot's hooks too, but is mostly about other things, so a command may write it."""
WIRING_FILES = frozenset(path for paths in (*HOOK_FILES.values(), *SWITCH_FILES.values()) for path in paths)
REPOSITORY, PLUGIN = ORIGINS = ("repository", "plugin")
"""Where a hook is wired, which its command says with `--from`."""
DO_NOTHING = {"bash": ":", "powershell": "exit 0"}
"""Copilot prefers these keys to `command`, so they hide an entry from it."""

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
_PLUGIN_ALONE = (
    "The interlock plugin is on, but the program is not installed here, so nothing is being checked. "
    "Install it from its git URL or a checkout."
)
_TELL_THE_USER = "Tell the user that interlock, which guards this repository, is not installed."

# Each of these defines `gate`, which runs interlock, or else prints its argument. Neither may hold a single quote.
_IN_SH = 'gate() { FIND; [ -x "$interlock" ] && exec "$interlock" ARGUMENTS; echo "$1"; }'.replace("FIND", FIND_PROGRAM)
# Gemini CLI expands `$HOME` and `$_` in its settings, so they are spelt `$Home` and `$PSItem`.
_IN_POWERSHELL = (
    "function gate { "
    f'$interlock = & {{ "interlock"; try {{ git config {PROGRAM_SETTING} }} catch {{}}; "$Home/.local/bin/interlock" }}'
    " | ForEach-Object { Get-Command $PSItem -Type Application -ErrorAction Ignore } | Select-Object -First 1; "
    "if (!$interlock) { $args[0]; exit 0 }; "
    "if ($payload) { $payload | & $interlock ARGUMENTS } else { & $interlock ARGUMENTS }; "
    "exit $LASTEXITCODE }"
)


def hook_command(host: str, event: str = "", origin: str = REPOSITORY) -> str:
    r"""Return the command for a client's hook, which is valid in sh, zsh and PowerShell.

    `\'` is a plain character to sh, and opens or closes a string in PowerShell, so each skips the other's half. `set`
    is a command in both. Cursor pipes the payload into the first command on Windows, where `set` keeps it, and
    elsewhere gives it to the last as a here-document.
    """
    halves = rf"set payload; set sh \'; {_IN_SH}; : '; {_IN_POWERSHELL}; set powershell \' \'"
    notice = json.dumps(_not_installed(host, event, _PLUGIN_ALONE if origin == PLUGIN else NOT_INSTALLED))
    return f"{halves.replace('ARGUMENTS', f'hook {host} --from {origin}')}; gate '{notice}'"


def _not_installed(host: str, event: str, notice: str) -> dict[str, object]:
    """Return a reply that blocks nothing. With no terminal, a client shows no notice, so the model is told as well."""
    if host == "cursor":
        return {"additional_context": _TELL_THE_USER} if event == "sessionStart" else {}
    if host == "copilot":  # its command line shows the first, and VS Code the second
        return {"type": "progress", "message": notice, "systemMessage": notice}
    context = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": _TELL_THE_USER}}
    return {"systemMessage": notice, **(context if event == "SessionStart" else {})}


def opencode_plugin(origin: str = REPOSITORY) -> str:
    """Return the JavaScript that hands OpenCode's events to interlock."""
    from importlib import resources

    template = resources.files("interlock.policy").joinpath("opencode.js").read_text("utf-8")
    return template.replace("HOOK_COMMAND", json.dumps(hook_command("opencode", origin=origin)))


def settings_files(host: str) -> tuple[str, ...]:
    """Return each file of a repository that can hold a client's hooks or switch them off."""
    return (*HOOK_FILES[host], *SWITCH_FILES.get(host, ()))


def calls_us(text: str, host: str) -> bool:
    """Return whether a command, a script or a settings file runs interlock's hook for this client."""
    return "interlock" in text and f" hook {host}" in text
