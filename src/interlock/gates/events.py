"""Sends each event of an agent's session to its gate, and decides what happens when a gate fails.

Each gate is imported only when its event comes, since imports are most of a hook's time.
"""

import os
from collections.abc import Mapping
from functools import partial
from types import EllipsisType
from typing import Literal, NamedTuple, Protocol

from interlock.gates.decision import Decision, failed, to_decision
from interlock.policy.wiring import PLUGIN
from interlock.session.context import Session
from interlock.shell.command import Dialect

CALL_SECONDS = 25
_SUMMARY = "the summary of the last turn"
EventKind = Literal["start", "prompt", "before", "after", "stop", "settings", "other"]
Predicted = Mapping[str, str | EllipsisType | None]
"""The new text of each file: None if it is deleted, `...` if it cannot be predicted."""


class ShellCall(NamedTuple):
    command: str
    folder: str = ""
    dialect: Dialect = "sh"
    is_typed: bool = False
    """Whether it is typed into an open terminal, where a shell or any other program may read it."""
    keeps_folder: bool = False
    """Whether it starts where the session's last such command ended, which the client does not say."""


class OpaqueCall(NamedTuple):
    """A call that may change files in ways that its arguments do not show."""

    arguments: str
    prompt: str = ""
    """Text that the call will send to the agent itself, as if the user had."""
    starts_subagent: bool = False
    """Whether it starts an agent whose calls will not name their parent."""


class EditCall(Protocol):
    """A call of one of the client's tools for editing files."""

    def paths(self) -> list[str]: ...

    def predict(self, folder: str) -> Predicted: ...


AnyCall = ShellCall | OpaqueCall | EditCall


class HookEvent(NamedTuple):
    """What happened in a client, in a form that is the same for all of them."""

    kind: EventKind
    name: str
    """The client's own name for it, which some replies must repeat."""
    session: str = ""
    folder: str = ""
    tool: AnyCall | None = None
    call: str = ""
    prompt: str = ""
    may_approve: bool = False
    """Whether the client shows that a person, and not a hook or an agent, sent the prompt."""
    sent_back_before: bool = False
    warns_late: bool = False
    """Whether the client drops a warning that is given before a call."""
    can_send_back: bool = True
    """Whether the client lets the stop gate keep the turn going."""
    summarises_late: bool = False
    """Whether the client can show the person nothing when a turn ends."""
    saves_late: bool = False
    """Whether an edit may still be only in the editor when it is reported as done."""
    hides_parent: bool = False
    """Whether the client sends a subagent's calls with nothing to show whose subagent it is."""
    roots: tuple[str, ...] = ()
    """The directories of the client's workspace."""
    origin: str = ""
    """Where the hook is wired: `repository`, `plugin`, or empty if its command does not say."""

    @property
    def has_gate(self) -> bool:
        return self.tool is not None if self.kind in ("before", "after") else self.kind != "other"


def handle(event: HookEvent, session: Session) -> Decision:
    """Return the decision of the event's gate. If several hooks are wired for the event, only the first gets it."""
    from interlock.session.duplicates import record_delivery

    if event.hides_parent:
        from interlock.session.subagents import parent_session, record_root

        if event.tool is not None:
            session = parent_session(session)
        elif event.kind in ("prompt", "stop"):  # a subagent gets neither
            record_root(session)
    subject = repr((event.kind, event.call, event.tool, event.prompt))
    delivery = record_delivery(session, event.origin, subject, partial(time_limit, event, session))
    if delivery.is_duplicate and event.kind != "settings":  # each hook vetoes what would stop that hook
        return Decision()
    if set(delivery.origins) == {PLUGIN}:
        from interlock.gates.session_start import accepted_checkouts

        session = session._replace(trusted=accepted_checkouts(session))
    return _dispatch(event, session)


def _dispatch(event: HookEvent, session: Session) -> Decision:
    if event.tool is not None:
        decision = (_before if event.kind == "before" else _after)(event.tool, event, session)
        return _with_late_warning(decision, event, session) if event.warns_late else decision
    if event.kind == "prompt":
        decision = _prompt(event, session)
        return _with_late_summary(decision, event, session) if event.summarises_late else decision
    if event.kind == "stop":
        from interlock.gates.stop import end_turn

        decision = end_turn(session, sent_back_before=event.sent_back_before, can_send_back=event.can_send_back)
        return _with_late_summary(decision, event, session) if event.summarises_late else decision
    from interlock.gates.session_start import check_settings, start_session

    return (start_session if event.kind == "start" else check_settings)(session, event.origin)


def time_limit(event: HookEvent, session: Session) -> float:
    """Return the seconds that the event's gate may take."""
    if event.kind != "stop":
        return CALL_SECONDS
    from interlock.gates.stop import seconds_to_stop

    return seconds_to_stop(session)


def on_failure(event: HookEvent, session: Session, error: Exception) -> Decision:
    """Return the decision for a gate that failed.

    It follows `on_error`, but never refuses a prompt or a read, and never sends an agent back twice.
    """
    from interlock.gates.command import only_reads_or_repairs

    verdict = failed(error)
    if event.kind == "stop":
        decision = to_decision("stop", session, verdict, despite_errors=event.sent_back_before)
        return decision._replace(message="") if decision.allowed else decision
    reads = isinstance(event.tool, ShellCall) and only_reads_or_repairs(event.tool.command, event.tool.dialect)
    return to_decision("write", session, verdict, despite_errors=reads or event.kind != "before")


def has_own_hooks(session: Session) -> bool:
    """Return whether the session's client is wired itself. If so, it need not be judged through another's hooks."""
    from interlock.gates.session_start import has_host
    from interlock.session.checkouts import checkout_of

    repository = checkout_of(session)
    return repository is not None and has_host(repository, session.agent)


def _with_late_warning(decision: Decision, event: HookEvent, session: Session) -> Decision:
    """Store a warning that comes before a call, and give it with the call's result."""
    from interlock.session import notes

    call = repr(event.tool)
    warning = notes.find(session, call)
    waiting = decision.message if event.kind == "before" and decision.allowed else ""
    if waiting != warning:
        notes.leave(session, call, waiting)
    return decision._replace(message=decision.message or warning) if event.kind == "after" else decision


def _with_late_summary(decision: Decision, event: HookEvent, session: Session) -> Decision:
    """Store the summary of a turn, and give it with the next prompt."""
    from interlock.session import notes

    stored = notes.find(session, _SUMMARY)
    notice = "\n".join(filter(None, (stored, decision.notice if decision.allowed else "")))
    waiting = notice if event.kind == "stop" else ""
    if waiting != stored:
        notes.leave(session, _SUMMARY, waiting)
    return decision if event.kind == "stop" else decision._replace(notice=notice)


def _before(tool: AnyCall, event: HookEvent, session: Session) -> Decision:
    if isinstance(tool, OpaqueCall) and tool.starts_subagent:
        from interlock.session.subagents import record_parent

        record_parent(session)
        return Decision()
    if isinstance(tool, OpaqueCall) and tool.prompt:
        from interlock.gates.prompt import before_scheduling

        return before_scheduling(session, tool.prompt)
    if isinstance(tool, ShellCall | OpaqueCall):
        from interlock.gates.command import before_command, before_tool

        if isinstance(tool, OpaqueCall):
            return before_tool(session, tool.arguments, event.call)
        session = _in_folder_of(tool, session)
        return before_command(session, tool.command, event.call, tool.dialect, is_typed=tool.is_typed)
    from interlock.gates.write import before_write

    return before_write(session, tool.predict(os.fspath(session.folder)))


def _after(tool: AnyCall, event: HookEvent, session: Session) -> Decision:
    if isinstance(tool, ShellCall | OpaqueCall):
        from interlock.gates.after import after_command

        if isinstance(tool, OpaqueCall):
            return after_command(session, tool.arguments, event.call)
        started = _in_folder_of(tool, session)
        decision = after_command(started, tool.command, event.call)
        if tool.keeps_folder:
            from interlock.session.terminal import record_terminal_folder

            record_terminal_folder(started, tool.command, tool.dialect)
        return decision
    from interlock.gates.write import after_write

    if event.saves_late:
        from interlock.gates.after import wait_until_saved

        wait_until_saved(session, tool.paths())
    return after_write(session, tool.paths())


def _in_folder_of(tool: ShellCall, session: Session) -> Session:
    folder = tool.folder
    if tool.keeps_folder:
        from interlock.session.terminal import terminal_folder

        folder = terminal_folder(session)
    if not folder:
        return session
    return session._replace(folder=os.path.join(session.folder, folder), project=os.fspath(session.folder))


def _prompt(event: HookEvent, session: Session) -> Decision:
    from interlock.gates.messages import SENT_BACK
    from interlock.gates.prompt import is_approval, start_turn
    from interlock.session.notes import was_scheduled

    # Some hosts hand the stop gate's words back as a prompt.
    if SENT_BACK in event.prompt or was_scheduled(session, event.prompt):
        return Decision()
    if not is_approval(event.prompt):
        return start_turn(session)
    summary = start_turn(session, with_denials=False).notice  # of a turn that they interrupted at a denial
    decision = _approval(event, session)
    return decision._replace(notice="\n".join(filter(None, (summary, decision.notice))))


def _approval(event: HookEvent, session: Session) -> Decision:
    if not event.may_approve:
        refusal = "interlock: this client does not show who sent a prompt. Run `interlock approve` in a terminal."
        return Decision(message=refusal, notice=refusal)
    from interlock.gates.approve import approve_from_prompt

    return approve_from_prompt(session, event.prompt)
