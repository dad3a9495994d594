"""From a hook's payload to its reply. Whatever goes wrong, the host gets an answer in its own protocol."""

import json
import os
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, cast

from interlock.engine.isolation import Worker
from interlock.gates.session import Decision, Session
from interlock.hosts.event import Event, Host, Payload, Shell, malformed
from interlock.model.errors import as_failure
from interlock.model.text import decode
from interlock.model.verdict import Verdict

HOSTS = ("claude", "codex", "gemini", "copilot", "cursor", "opencode")
CALL_SECONDS = 25
_BLOCKING_STATUS = 2


class Answer(NamedTuple):
    stdout: str = ""
    stderr: str = ""
    status: int = 0


def respond(wired_for: str, raw: bytes) -> Answer:
    try:
        payload = _payload(raw)
        name = _sender(wired_for, payload)
        event = _host(name).read(payload)
    except Exception as error:
        return _unreadable(wired_for, error)
    host, session = _host(name), _session(name, event)
    try:
        event = event._replace(tool=host.tool_of(payload)) if event.kind in ("before", "after") else event
        if _is_nothing(event) or (name != wired_for and _has_own_hooks(session)):
            return Answer()
        return Answer(Worker(partial(_reply, host, event, session), _seconds_for(event, session)).answer().decode())
    except Exception as error:
        return Answer(_as_json(host.reply(event, _on_failure(event, session, error))))


def _payload(raw: bytes) -> Payload:
    try:
        payload = json.loads(decode(raw))
    except (ValueError, RecursionError) as error:
        raise malformed("it is not JSON") from error
    if not isinstance(payload, dict):
        raise malformed("it is not a JSON object")
    return payload


def _host(name: str) -> Host:
    return cast(Host, import_module(f"interlock.hosts.{name}"))


def _sender(wired_for: str, payload: Payload) -> str:
    """Copilot and Cursor also run Claude Code's hooks, with their own payloads."""
    if wired_for == "claude" and "cursor_version" in payload:
        return "cursor"
    return "copilot" if wired_for == "claude" and "timestamp" in payload else wired_for


def _has_own_hooks(session: Session) -> bool:
    """Then those judge the call, and it is judged once."""
    from interlock.gates.checkouts import checkout_of
    from interlock.gates.wired import has_host

    repository = checkout_of(session)
    return repository is not None and has_host(repository, session.agent)


def _session(agent: str, event: Event) -> Session:
    project = os.environ.get("CLAUDE_PROJECT_DIR", "")
    return Session(event.folder or project or ".", event.session, agent, project=project)


def _is_nothing(event: Event) -> bool:
    return event.kind == "other" or (event.kind in ("before", "after") and event.tool is None)


def _seconds_for(event: Event, session: Session) -> float:
    if event.kind != "stop":
        return CALL_SECONDS
    from interlock.gates.stop import seconds_to_stop

    return seconds_to_stop(session)


def _reply(host: Host, event: Event, session: Session) -> bytes:
    from interlock.hosts.routing import decide

    try:
        decision = decide(event, session)
    except Exception as error:
        if os.environ.get("INTERLOCK_TRACEBACK"):
            raise
        decision = _on_failure(event, session, error)
    return _as_json(host.reply(event, decision)).encode()


def _on_failure(event: Event, session: Session, error: Exception) -> Decision:
    """Follows `on_error`, but never refuses a prompt or a read, and never sends an agent back twice."""
    from interlock.gates.deciding import decide
    from interlock.gates.reading import only_reads_or_repairs

    verdict = Verdict(errors=(as_failure(error),))
    if event.kind == "stop":
        decision = decide("stop", session, verdict, despite_errors=event.sent_back_before)
        return decision._replace(message="") if decision.allowed else decision
    reads = isinstance(event.tool, Shell) and only_reads_or_repairs(event.tool.command)
    return decide("write", session, verdict, despite_errors=reads or event.kind != "before")


def _unreadable(name: str, error: Exception) -> Answer:
    """The event is unknown, so a denial is given in each way that the host might read it."""
    event = Event("before", "" if name == "copilot" else "PreToolUse")
    decision = _on_failure(event, _session(name, event), error)
    if name in ("copilot", "cursor", "opencode"):
        return Answer(_as_json(_host(name).reply(event, decision)), decision.notice)
    if decision.allowed:
        return Answer(_as_json({"systemMessage": decision.notice}), decision.notice)
    return Answer("", decision.message, _BLOCKING_STATUS)


def _as_json(reply: dict[str, Any]) -> str:
    return json.dumps(reply) if reply else ""
