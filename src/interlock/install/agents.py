"""Puts the gates into each client's hook settings, and keeps all else that is there."""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from interlock.hosts import HOSTS, Json, host_named
from interlock.install.plan import Plan
from interlock.model.errors import InterlockError
from interlock.policy.wiring import HOOK_FILES, REPOSITORY, calls_us, hook_command

CALL_SECONDS = 60
STOP_SECONDS = 3600


def in_use(plan: Plan) -> list[str]:
    """Return the clients that are installed, or that the repository has settings for."""
    return [
        host
        for host in HOSTS
        if shutil.which(host) or any(plan.path(sign).exists() for sign in host_named(host).WIRING.signs)
    ]


def trust_note(host: str) -> str:
    wiring = host_named(host).WIRING
    return f"{wiring.title}: {wiring.trust_step}"


def wire(plan: Plan, host: str, stop_seconds: int, *, local: bool) -> None:
    wiring = host_named(host).WIRING
    shared, personal = plan.path(HOOK_FILES[host][0]), plan.path(HOOK_FILES[host][-1])
    if wiring.plugin:
        plan.write(shared, wiring.plugin())
    if wiring.entry:
        _wire_file(plan, host, personal if local else shared, stop_seconds, wiring.entry)
    if wiring.personal_copy and calls_us(plan.read(shared) or "", host):
        _wire_file(plan, host, personal, stop_seconds, wiring.personal_copy)


def _wire_file(plan: Plan, host: str, path: Path, stop_seconds: int, entry: Callable[[str, str, int], Json]) -> None:
    before = _read(plan, path)
    settings = host_named(host).WIRING.required | before
    events = settings["hooks"] = dict(before.get("hooks", {}))
    for event, ours in hook_entries(host, entry, stop_seconds).items():
        groups = events.get(event, [])
        events[event] = groups if ours in groups else [*_without_ours(groups, host), ours]
    if settings != before:
        _write(plan, path, settings)


def hook_entries(
    host: str, entry: Callable[[str, str, int], Json], stop_seconds: int = STOP_SECONDS, origin: str = REPOSITORY
) -> dict[str, Json]:
    """Return the entry that runs interlock for each of a client's events."""
    wiring, entries = host_named(host).WIRING, {}
    for event, matcher in wiring.matchers.items():
        seconds = stop_seconds if event == wiring.events["stop"] else CALL_SECONDS
        entries[event] = entry(hook_command(host, event, origin), matcher, seconds * wiring.ticks_per_second)
    return entries


def unwire(plan: Plan, host: str, path: Path) -> None:
    if not calls_us(plan.read(path) or "", host):
        return
    if host_named(host).WIRING.plugin:
        plan.write(path, None)
        return
    settings = _read(plan, path)
    events = {name: _without_ours(groups, host) for name, groups in settings.get("hooks", {}).items()}
    settings["hooks"] = {name: groups for name, groups in events.items() if groups != []}
    if not settings["hooks"]:
        del settings["hooks"]
    _write(plan, path, None if settings.keys() <= {"version"} else settings)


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


def _read(plan: Plan, path: Path) -> Json:
    hint = "Correct it, or take out its comments, and run this again. Nothing was changed."
    try:
        settings = json.loads((plan.read(path) or "").strip() or "{}")
    except ValueError as error:
        raise InterlockError(f"{path} is not valid JSON: {error}", hint) from error
    events = settings.get("hooks", {}) if isinstance(settings, dict) else None
    known = {event for host in HOSTS for event in host_named(host).WIRING.matchers}
    if not isinstance(events, dict) or not all(isinstance(events[event], list) for event in events.keys() & known):
        raise InterlockError(f"{path} does not have the form of hook settings", hint)
    result: Json = settings
    return result


def _write(plan: Plan, path: Path, settings: Json | None) -> None:
    indent = re.search(r"(?m)^[ \t]+", plan.read(path) or "")
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    plan.write(path, None if settings is None else text)
