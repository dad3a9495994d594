"""The after gate: tells the agent, once, of each finding that a call has left on disk."""

from functools import partial

from interlock.gates.attribution import absorb
from interlock.gates.calls import call_key
from interlock.gates.checkouts import checkouts_of
from interlock.gates.deciding import context_of, decide, judge_turn, record, uncompared
from interlock.gates.news import new_blocks, new_unread, new_warnings
from interlock.gates.session import Decision, Session, never_raising
from interlock.gates.turn import Turn
from interlock.git.repository import Repository
from interlock.model.verdict import Verdict


def after_command(session: Session, command: str, call_id: str = "") -> Decision:
    """Call when a command has ended, whether or not it failed."""
    return decide("after", session, never_raising(partial(_judge, session, call_key(call_id, command))))


def news_of(session: Session, turn: Turn) -> Verdict:
    turn.settle()
    turn.save()  # what the agent changed must be remembered even if judging it fails
    verdict = judge_turn(turn.comparison(), context_of("after", session, turn))
    verdict = verdict.merged(Verdict(skipped=uncompared(turn).skipped))
    news = new_unread(turn, new_warnings(turn, new_blocks(turn, verdict)))
    record("after", session, turn, news)
    return news


def _judge(session: Session, call: str) -> Verdict:
    verdict = Verdict()
    for repository in checkouts_of(session):
        try:
            verdict = verdict.merged(_judge_in(repository, session, call))
        except Exception:
            with Turn.open(repository, session.id) as turn:  # so that the stop gate tries again
                turn.calls.get(call, {})["ended"] = True
            raise
    return verdict


def _judge_in(repository: Repository, session: Session, call: str) -> Verdict:
    with Turn.open(repository, session.id) as turn:
        if call not in turn.calls:
            return Verdict()
        turn.calls[call]["ended"] = True
        return news_of(session, turn) if absorb(turn, call, may_wait=True) else Verdict()
