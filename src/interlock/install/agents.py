"""Puts the gates into each agent's hook settings, and keeps all else that is there."""

import json
import re
import shutil
from importlib import resources
from pathlib import Path
from typing import Any

from interlock.install.plan import Plan
from interlock.model.errors import InterlockError
from interlock.policy.wiring import WIRING, calls_us, hook_command

CALL_SECONDS = 60
STOP_SECONDS = 3600
_SIGNS_OF_USE = {
    "claude": (".claude", "CLAUDE.md"),
    "codex": (".codex",),
    "gemini": (".gemini", "GEMINI.md"),
    "copilot": (".github/hooks", ".github/copilot-instructions.md"),
    "opencode": (".opencode", "opencode.json", "opencode.jsonc"),
    "cursor": (".cursor", ".cursorrules"),
}
TRUST_STEPS = {
    "claude": "accept the trust dialog for this folder, and restart any open session.",
    "codex": "trust this folder, then each hook with /hooks. Until then Codex skips them without a word.",
    "gemini": "trust this folder, and start it here: from a subfolder it loads no hooks.",
    "copilot": "trust this folder. Until then Copilot skips the hooks without a word.",
    "opencode": "restart any open session.",
    "cursor": "trust this workspace, and restart it.",
}

Settings = dict[str, Any]


def in_use(plan: Plan) -> list[str]:
    """Those that the repository has settings for, or that are installed."""
    return [
        host
        for host, signs in _SIGNS_OF_USE.items()
        if shutil.which(host) or any(plan.path(sign).exists() for sign in signs)
    ]


def wire(plan: Plan, host: str, stop_seconds: int, *, local: bool) -> None:
    shared, personal = plan.path(WIRING[host].shared), plan.path(WIRING[host].personal)
    if host == "opencode":
        plan.write(shared, plugin_text())
        return
    _wire_file(plan, host, personal if local else shared, stop_seconds, {})
    if personal != shared and calls_us(plan.read(shared) or "", host):
        # Started in a subfolder, Claude Code reads only the personal file. It runs a hook that is in both once.
        # Copilot would run it twice, but prefers `bash` to `command`.
        _wire_file(plan, host, personal, stop_seconds, {"bash": ":"})


def _wire_file(plan: Plan, host: str, path: Path, stop_seconds: int, extras: Settings) -> None:
    before = _read(plan, path)
    settings = {"version": 1} | before if host in ("copilot", "cursor") else dict(before)
    events = settings["hooks"] = dict(before.get("hooks", {}))
    for event in WIRING[host].events:
        ours = _entry(host, event, stop_seconds if event == WIRING[host].stop else CALL_SECONDS, extras)
        groups = events.get(event, [])
        events[event] = groups if ours in groups else [*_without_ours(groups, host), ours]
    if settings != before:
        _write(plan, path, settings)


def unwire(plan: Plan, host: str, path: Path) -> None:
    if not calls_us(plan.read(path) or "", host):
        return
    if host == "opencode":
        plan.write(path, None)
        return
    settings = _read(plan, path)
    events = {name: _without_ours(groups, host) for name, groups in settings.get("hooks", {}).items()}
    settings["hooks"] = {name: groups for name, groups in events.items() if groups != []}
    if not settings["hooks"]:
        del settings["hooks"]
    _write(plan, path, None if settings.keys() <= {"version"} else settings)


def plugin_text() -> str:
    plugin = resources.files("interlock.install").joinpath("opencode.js").read_text()
    return plugin.replace("HOOK_COMMAND", json.dumps(hook_command("opencode")))


def in_hosts_unit(host: str, seconds: float) -> int:
    return int(seconds * 1000 if host == "gemini" else seconds)


def _entry(host: str, event: str, seconds: int, extras: Settings) -> Settings:
    command, matcher = hook_command(host, event), WIRING[host].events[event]
    if host == "copilot":
        return {"type": "command", "bash": command, "timeoutSec": seconds}
    if host == "cursor":
        return {"command": command, "timeout": seconds}
    hook = {"type": "command", "command": command, "timeout": in_hosts_unit(host, seconds)} | extras
    if host == "claude":  # shown in place of the command
        hook["statusMessage"] = "interlock"
    return {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}  # Copilot rejects an empty matcher


def _without_ours(groups: Any, host: str) -> Any:
    if not isinstance(groups, list):
        return groups
    kept = []
    for group in groups:
        if not calls_us(json.dumps(group), host):
            kept.append(group)
        elif isinstance(group, dict) and (others := _without_ours(group.get("hooks", []), host)):
            kept.append(group | {"hooks": others})
    return kept


def _read(plan: Plan, path: Path) -> Settings:
    hint = "Correct it, or take out its comments, and run this again. Nothing was changed."
    try:
        settings = json.loads((plan.read(path) or "").strip() or "{}")
    except ValueError as error:
        raise InterlockError(f"{path} is not valid JSON: {error}", hint) from error
    events = settings.get("hooks", {}) if isinstance(settings, dict) else None
    known = {event for wiring in WIRING.values() for event in wiring.events}
    if not isinstance(events, dict) or not all(isinstance(events[event], list) for event in events.keys() & known):
        raise InterlockError(f"{path} does not have the form of hook settings", hint)
    result: Settings = settings
    return result


def _write(plan: Plan, path: Path, settings: Settings | None) -> None:
    indent = re.search(r"(?m)^[ \t]+", plan.read(path) or "")
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    plan.write(path, None if settings is None else text)
