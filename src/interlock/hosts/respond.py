"""Turns a hook's payload into its reply. Whatever goes wrong, the client gets an answer in its own protocol."""

import json
import os
from functools import partial

from interlock.engine.isolation import Worker
from interlock.gates import events
from interlock.gates.decision import Decision
from interlock.gates.events import HookEvent
from interlock.hosts import HookOutput, Host, Payload, host_named, malformed
from interlock.model.text import decode
from interlock.policy.wiring import PLUGIN
from interlock.session.context import Session


def respond(wired_for: str, raw: bytes, origin: str = "") -> HookOutput:
    """Answer a hook. `origin` is where it is wired, if its command says so."""
    name = wired_for
    try:
        payload = _payload(raw)
        name = next((guest for guest, key in host_named(wired_for).WIRING.guests.items() if key in payload), wired_for)
        host = host_named(name)
        event = host.read(payload)._replace(origin=origin)
    except Exception as error:
        unknown = HookEvent("before", "")
        return host_named(name).reply_to_unreadable(events.on_failure(unknown, _session(name, unknown), error))
    session = _session(name, event)
    try:
        event = event._replace(tool=host.tool_of(payload)) if event.kind in ("before", "after") else event
        # A client trusts all of a repository's hooks or none, so its own run if another's there do.
        if not event.has_gate or (name != wired_for and origin != PLUGIN and events.has_own_hooks(session)):
            return HookOutput(host.WIRING.silence)
        worker = Worker(partial(_reply, host, event, session), events.time_limit(event, session))
        return HookOutput(worker.answer().decode())
    except Exception as error:
        return HookOutput(_worded(host, event, events.on_failure(event, session, error)))


def _payload(raw: bytes) -> Payload:
    try:
        payload = json.loads(decode(raw))
    except (ValueError, RecursionError) as error:
        raise malformed("it is not JSON") from error
    if not isinstance(payload, dict):
        raise malformed("it is not a JSON object")
    return payload


def _session(agent: str, event: HookEvent) -> Session:
    project = event.roots[0] if event.roots else os.environ.get(host_named(agent).WIRING.project_variable, "")
    return Session(event.folder or project or ".", event.session, agent, project=project, roots=event.roots)


def _reply(host: Host, event: HookEvent, session: Session) -> bytes:
    try:
        decision = events.handle(event, session)
    except Exception as error:
        if os.environ.get("INTERLOCK_TRACEBACK"):
            raise
        decision = events.on_failure(event, session, error)
    return _worded(host, event, decision).encode()


def _worded(host: Host, event: HookEvent, decision: Decision) -> str:
    reply = host.reply(event, decision)
    return json.dumps(reply) if reply else host.WIRING.silence
