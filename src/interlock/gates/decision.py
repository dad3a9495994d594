"""Turns a verdict into a gate's decision, and logs it.

Every hook imports this, so what only a block or a failure needs is imported then.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from interlock.model.errors import InterlockError, as_failure
from interlock.model.verdict import Verdict
from interlock.session.context import Gate, Session

if TYPE_CHECKING:
    from interlock.session.turn import Files, Turn


class Decision(NamedTuple):
    allowed: bool = True
    """False denies the call, or sends the agent back from the end of its turn."""
    message: str = ""
    """For the agent, at most 2 KB. A warning comes with `allowed`."""
    notice: str = ""
    """For the person."""
    verdict: Verdict = Verdict()


def never_raising(check: Callable[[], Verdict]) -> Verdict:
    """Return the verdict, with any exception as an error in it: a gate that fails has not passed."""
    try:
        return check()
    except Exception as error:
        return failed(error)


def failed(error: Exception) -> Verdict:
    return Verdict(errors=(as_failure(error),))


def to_decision(gate: Gate, session: Session, verdict: Verdict, *, despite_errors: bool = False) -> Decision:
    if not verdict.findings and not verdict.errors and not verdict.unread:
        return Decision(verdict=verdict)
    from interlock.gates.messages import for_agent, for_person_in_turn

    allowed = not verdict.blocking and (not verdict.errors or despite_errors or not _errors_block(gate, session))
    return Decision(allowed, for_agent(gate, verdict, allowed), for_person_in_turn(gate, verdict), verdict)


def log_verdict(gate: Gate, session: Session, turn: "Turn", verdict: Verdict, proposed: "Files | None" = None) -> None:
    """Add a verdict's findings and approvals to the log, and its blocks to those that the turn has open."""
    if not verdict.findings and not verdict.errors and not verdict.approved:
        return
    from interlock.gates.messages import is_for_person, shown_to

    is_before = gate in ("write", "command")
    if gate == "stop":
        logged = verdict
    elif is_before and verdict.blocking:  # its warnings are about what did not happen
        logged = verdict._replace(findings=verdict.blocking)
    else:  # these are not settled until the turn ends
        logged = verdict.without({each.id for each in verdict.findings if each.blocks_at_stop or is_for_person(each)})
    comparison = turn.comparison(proposed) if verdict.approvable else None
    if logged.findings or logged.approvable or logged.approved:
        from interlock.session.log import Log

        shown = set(shown_to(session.agent, verdict)) if verdict.approvable else set()
        Log(turn.repository).record(gate, session.agent, session.id, logged, shown, comparison)
    if verdict.approvable:
        from interlock.gates.fates import record_blocks

        record_blocks(turn, verdict.approvable, were_denied=is_before, proposed=proposed)


def _errors_block(gate: Gate, session: Session) -> bool:
    """Return whether either side's policy blocks on errors, so that no change can break it and excuse the error."""
    from interlock.engine.policies import errors_block, warns_on_error
    from interlock.git.snapshots import Stored
    from interlock.policy.settings import POLICY_FILE
    from interlock.session.checkouts import checkout_of
    from interlock.session.turn import Turn

    repository = checkout_of(session)
    if repository is None or errors_block(repository):
        return True
    try:
        base = (
            Stored(repository.git, "HEAD") if gate == "commit" else Turn.peek(repository, session.id).comparison().old
        )
        policy = base.read(POLICY_FILE)
    except (InterlockError, OSError):  # git or the state is what failed, which is what `warn` is for
        return False
    return not warns_on_error(policy) and (policy is not None or gate != "commit")
