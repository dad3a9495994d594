"""The after gate: tells the agent, once, of each finding that a call has left on disk."""

from functools import partial

from interlock.gates.decision import Decision, log_verdict, never_raising, to_decision
from interlock.git.repository import Repository
from interlock.model.verdict import Verdict
from interlock.session.calls import call_key
from interlock.session.checkouts import checkouts_of
from interlock.session.context import Session
from interlock.session.turn import Turn


def after_command(session: Session, command: str, call_id: str = "") -> Decision:
    """Judge what a command changed. Call this when it has ended, whether or not it failed."""
    return to_decision("after", session, never_raising(partial(_check_call, session, call_key(call_id, command))))


def new_findings(session: Session, turn: Turn) -> Verdict:
    """Check the whole turn, and return what the agent has not been told."""
    from interlock.engine.check import check_change
    from interlock.gates.reported import new_blocks, new_unread, new_warnings
    from interlock.session.shell_checkpoints import uncompared_files

    turn.take_outside_edits()
    turn.save()  # what the agent changed must be remembered even if checking it fails
    verdict = check_change(turn.comparison(), turn.context("after", session))
    verdict = verdict.merged(Verdict(skipped=uncompared_files(turn).skipped))
    news = new_unread(turn, new_warnings(turn, new_blocks(turn, verdict)))
    log_verdict("after", session, turn, news)
    return news


def _check_call(session: Session, key: str) -> Verdict:
    verdict = Verdict()
    for repository in checkouts_of(session):
        try:
            verdict = verdict.merged(_check_call_in(repository, session, key))
        except Exception:
            with Turn.locked(repository, session.id) as turn:  # so that the stop gate tries again
                if key in turn.calls:
                    turn.calls[key].ended = True
            raise
    return verdict


def _check_call_in(repository: Repository, session: Session, key: str) -> Verdict:
    with Turn.locked(repository, session.id) as turn:
        if key not in turn.calls:  # it only reads, or does not reach this checkout
            return Verdict()
        from interlock.session.shell_checkpoints import attribute_changes

        turn.calls[key].ended = True
        return new_findings(session, turn) if attribute_changes(turn, key, may_wait=True) else Verdict()
