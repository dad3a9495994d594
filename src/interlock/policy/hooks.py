"""Reads interlock's own entries in an agent's hook settings."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from interlock.policy.wiring import HOOK_FILES, calls_us


class WiredHook(NamedTuple):
    event: str
    matcher: str
    command: str
    timeout: float | None
    extras: frozenset[str]
    """Its other keys. A new one may make it conditional or asynchronous."""
    overrides: frozenset[tuple[str, str]]
    """Each key that gives some client or system another command, with that command."""


_USUAL_KEYS = frozenset(("type", "name", "description", "statusMessage", "matcher", "timeout", "timeoutSec"))
_COMMAND_KEYS = ("command", "bash", "powershell", "linux", "osx", "windows", "commandWindows")
_STRING_OR_NOISE = r'(?s)("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?(?:\*/|$)'
_STRING_OR_LAST_COMMA = r'(?s)("(?:[^"\\]|\\.)*+")|,(?=\s*[}\]])'


def our_hooks(text: str, host: str) -> list[WiredHook]:
    """Return interlock's hooks for a client. Text that is not JSON has none: the client reads none from it either."""
    return [hook for hook in _hooks(_settings(text)) if calls_us(hook.command, host)]


def switches_hooks_off(text: str) -> bool:
    settings = _lenient_settings(text)
    gemini = [_table(settings, key) for key in ("hooksConfig", "hooks")]
    places = _table(settings, "chat.hookFilesLocations")
    return (
        bool(settings.get("disableAllHooks"))
        or any(table.get("enabled") is False or "interlock" in json.dumps(table.get("disabled")) for table in gemini)
        or settings.get("chat.useHooks") is False
        or any(is_read is False and ".github/hooks" in place for place, is_read in places.items())
    )


def switches_plugin_off(text: str) -> bool:
    """Return whether a repository's settings turn off the plugin that a person has installed."""
    plugins = _table(_lenient_settings(text), "enabledPlugins")
    return any(is_on is False and name.startswith("interlock@") for name, is_on in plugins.items())


def our_part(text: str) -> dict[str, Any]:
    """Return settings that hold only interlock's hooks, and whether hooks are off. Empty if they hold neither."""
    part: dict[str, Any] = {"disableAllHooks": True} if switches_hooks_off(text) else {}
    if switches_plugin_off(text):
        part["enabledPlugins"] = {"interlock@interlock": False}
    for hook in _hooks(_settings(text)):
        if any(calls_us(hook.command, host) for host in HOOK_FILES):
            entry = {**dict.fromkeys(hook.extras), **dict(hook.overrides), "command": hook.command}
            entry |= {"timeout": hook.timeout}
            part.setdefault("hooks", {}).setdefault(hook.event, []).append({"matcher": hook.matcher, "hooks": [entry]})
    return part


def _settings(text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _lenient_settings(text: str) -> dict[str, Any]:
    """Return settings that may have comments and trailing commas, as several clients allow."""
    return _settings(text) or _settings(re.sub(_STRING_OR_LAST_COMMA, r"\1", re.sub(_STRING_OR_NOISE, r"\1", text)))


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    return table if isinstance(table := settings.get(key), dict) else {}


def _hooks(settings: dict[str, Any]) -> Iterator[WiredHook]:
    events = settings.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in _tables(groups):
            for entry in _tables(group.get("hooks", [group])):
                yield _hook(event, str(group.get("matcher", "")), entry)


def _hook(event: str, matcher: str, entry: dict[str, Any]) -> WiredHook:
    timeout = entry.get("timeout", entry.get("timeoutSec"))
    command = str(entry.get("command", entry.get("bash", "")))
    commands = {key: str(entry[key]) for key in _COMMAND_KEYS if key in entry}
    if "command" not in entry:  # then nothing runs on Windows, unless it has a command of its own
        commands.setdefault("powershell", "")
    return WiredHook(
        event,
        matcher,
        command,
        timeout if isinstance(timeout, int | float) else None,
        frozenset(entry).difference(_USUAL_KEYS, _COMMAND_KEYS),
        frozenset((key, other) for key, other in commands.items() if other != command),
    )


def _tables(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
