"""Sends a host's event to its gate."""

import os

from interlock.gates.session import Decision, Session
from interlock.hosts.event import Event, Opaque, Shell


def decide(event: Event, session: Session) -> Decision:
    """Each gate is imported only when its event comes, since imports are most of a hook's time."""
    if event.warns_late and event.tool:
        return _with_late_warning(event, session, repr(event.tool[:2]))
    if event.kind == "before":
        return _before(event, session)
    if event.kind == "after":
        return _after(event, session)
    if event.kind == "prompt":
        return _prompt(event, session)
    if event.kind == "stop":
        from interlock.gates.stop import end_turn

        return end_turn(session, sent_back_before=event.sent_back_before)
    from interlock.gates import greeting

    return greeting.greet(session) if event.kind == "start" else greeting.vet_settings(session)


def _with_late_warning(event: Event, session: Session, call: str) -> Decision:
    """A warning waits for the call's result."""
    from interlock.gates import notes

    decision, warning = (_before if event.kind == "before" else _after)(event, session), notes.find(session, call)
    waiting = decision.message if event.kind == "before" and decision.allowed else ""
    if waiting != warning:
        notes.leave(session, call, waiting)
    return decision._replace(message=decision.message or warning) if event.kind == "after" else decision


def _before(event: Event, session: Session) -> Decision:
    tool = event.tool
    assert tool is not None
    if isinstance(tool, Opaque) and tool.prompt:
        from interlock.gates.authorship import before_scheduling

        return before_scheduling(session, tool.prompt)
    if isinstance(tool, Shell | Opaque):
        from interlock.gates.command import before_command, before_tool

        if isinstance(tool, Opaque):
            return before_tool(session, tool.arguments, event.call)
        return before_command(_where(tool, session), tool.command, event.call)
    from interlock.gates.write import before_write
    from interlock.hosts.predict import predict

    return before_write(session, predict(tool, os.fspath(session.folder)))


def _after(event: Event, session: Session) -> Decision:
    tool = event.tool
    assert tool is not None
    if isinstance(tool, Shell | Opaque):
        from interlock.gates.after import after_command

        if isinstance(tool, Opaque):
            return after_command(session, tool.arguments, event.call)
        return after_command(_where(tool, session), tool.command, event.call)
    from interlock.gates.write import after_write
    from interlock.hosts.predict import paths_of

    return after_write(session, paths_of(tool))


def _where(tool: Shell, session: Session) -> Session:
    if not tool.folder:
        return session
    return session._replace(folder=os.path.join(session.folder, tool.folder), project=os.fspath(session.folder))


def _prompt(event: Event, session: Session) -> Decision:
    from interlock.gates.authorship import is_approval, was_scheduled
    from interlock.gates.messages import SENT_BACK
    from interlock.gates.prompt import start_turn

    # Some hosts hand the stop gate's words back as a prompt.
    if SENT_BACK in event.prompt or was_scheduled(session, event.prompt):
        return Decision()
    decision = start_turn(session)
    if not is_approval(event.prompt):
        return decision
    if not event.may_approve:
        refusal = "interlock: this client does not show who sent a prompt. Run `interlock approve` in a terminal."
        return Decision(message=refusal, notice=refusal)
    from interlock.gates.approvals.chat import approve_from_prompt

    return approve_from_prompt(session, event.prompt)
