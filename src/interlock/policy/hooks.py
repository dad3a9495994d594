"""Reads interlock's own entries in an agent's hook settings."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from interlock.policy.wiring import HOOK_FILES, calls_us


class WiredHook(NamedTuple):
    event: str
    matcher: str
    command: str
    timeout: float | None
    extras: frozenset[str]
    """Its other keys. A new one may make it conditional or asynchronous, or give one client another command."""


_USUAL_KEYS = frozenset(("type", "name", "description", "statusMessage", "matcher", "timeout", "timeoutSec"))


def our_hooks(text: str, host: str) -> list[WiredHook]:
    """Return interlock's hooks for a client. Text that is not JSON has none: the client reads none from it either."""
    return [hook for hook in _hooks(_settings(text)) if calls_us(hook.command, host)]


def switches_hooks_off(text: str) -> bool:
    settings = _settings(text)
    gemini = [table for key in ("hooksConfig", "hooks") if isinstance(table := settings.get(key), dict)]
    return bool(settings.get("disableAllHooks")) or any(
        table.get("enabled") is False or "interlock" in json.dumps(table.get("disabled")) for table in gemini
    )


def our_part(text: str) -> dict[str, Any]:
    """Return settings that hold only interlock's hooks, and whether hooks are off. Empty if they hold neither."""
    part: dict[str, Any] = {"disableAllHooks": True} if switches_hooks_off(text) else {}
    for hook in _hooks(_settings(text)):
        if any(calls_us(hook.command, host) for host in HOOK_FILES):
            entry = dict.fromkeys(hook.extras) | {"command": hook.command, "timeout": hook.timeout}
            part.setdefault("hooks", {}).setdefault(hook.event, []).append({"matcher": hook.matcher, "hooks": [entry]})
    return part


def _settings(text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _hooks(settings: dict[str, Any]) -> Iterator[WiredHook]:
    events = settings.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in _tables(groups):
            for entry in _tables(group.get("hooks", [group])):
                timeout = entry.get("timeout", entry.get("timeoutSec"))
                yield WiredHook(
                    event,
                    str(group.get("matcher", "")),
                    str(entry.get("command", entry.get("bash", ""))),
                    timeout if isinstance(timeout, int | float) else None,
                    frozenset(entry) - _USUAL_KEYS,
                )


def _tables(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
