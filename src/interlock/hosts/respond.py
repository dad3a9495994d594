"""Turns a hook's payload into its reply. Whatever goes wrong, the client gets an answer in its own protocol."""

import json
import os
from functools import partial
from typing import NamedTuple

from interlock.engine.isolation import Worker
from interlock.gates import events
from interlock.gates.events import HookEvent
from interlock.hosts import Host, Json, Payload, host_named, malformed
from interlock.model.text import decode
from interlock.session.context import Session

_BLOCKING_STATUS = 2


class HookOutput(NamedTuple):
    stdout: str = ""
    stderr: str = ""
    status: int = 0


def respond(wired_for: str, raw: bytes) -> HookOutput:
    try:
        payload = _payload(raw)
        name = _sender(wired_for, payload)
        host = host_named(name)
        event = host.read(payload)
    except Exception as error:
        return _unreadable(wired_for, error)
    session = _session(name, event)
    try:
        event = event._replace(tool=host.tool_of(payload)) if event.kind in ("before", "after") else event
        if not event.has_gate or (name != wired_for and events.has_own_hooks(session)):
            return HookOutput()
        worker = Worker(partial(_reply, host, event, session), events.time_limit(event, session))
        return HookOutput(worker.answer().decode())
    except Exception as error:
        return HookOutput(_as_json(host.reply(event, events.on_failure(event, session, error))))


def _payload(raw: bytes) -> Payload:
    try:
        payload = json.loads(decode(raw))
    except (ValueError, RecursionError) as error:
        raise malformed("it is not JSON") from error
    if not isinstance(payload, dict):
        raise malformed("it is not a JSON object")
    return payload


def _sender(wired_for: str, payload: Payload) -> str:
    """Return the client that sent the payload. Copilot and Cursor also run Claude Code's hooks."""
    if wired_for == "claude" and "cursor_version" in payload:
        return "cursor"
    return "copilot" if wired_for == "claude" and "timestamp" in payload else wired_for


def _session(agent: str, event: HookEvent) -> Session:
    project = os.environ.get("CLAUDE_PROJECT_DIR", "")
    return Session(event.folder or project or ".", event.session, agent, project=project)


def _reply(host: Host, event: HookEvent, session: Session) -> bytes:
    try:
        decision = events.handle(event, session)
    except Exception as error:
        if os.environ.get("INTERLOCK_TRACEBACK"):
            raise
        decision = events.on_failure(event, session, error)
    return _as_json(host.reply(event, decision)).encode()


def _unreadable(name: str, error: Exception) -> HookOutput:
    """Answer a payload whose event is unknown. A denial is given in each way that the client might read it."""
    event = HookEvent("before", "" if name == "copilot" else "PreToolUse")
    decision = events.on_failure(event, _session(name, event), error)
    if name in ("copilot", "cursor", "opencode"):
        return HookOutput(_as_json(host_named(name).reply(event, decision)), decision.notice)
    if decision.allowed:
        return HookOutput(_as_json({"systemMessage": decision.notice}), decision.notice)
    return HookOutput("", decision.message, _BLOCKING_STATUS)


def _as_json(reply: Json) -> str:
    return json.dumps(reply) if reply else ""
