"""The stop gate: judges all that the agent changed in its turn, and sends it back at most three times."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from interlock.gates import last_run
from interlock.gates.attribution import absorb, unattributed_tests
from interlock.gates.checkouts import checkout_of, checkouts_of
from interlock.gates.deciding import context_of, decide, judge_turn, record, uncompared
from interlock.gates.marks import call_of
from interlock.gates.messages import for_agent, for_person
from interlock.gates.news import awaits_summary, new_to_person, new_unread, new_warnings
from interlock.gates.policies import DEFAULT_POLICY, policy_of
from interlock.gates.session import Decision, Session, never_raising
from interlock.gates.turn import Turn
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.errors import InterlockError
from interlock.model.verdict import Verdict

MAX_RETURNS = 3
_OWN_SECONDS = 60


def end_turn(session: Session, *, sent_back_before: bool = False) -> Decision:
    """When it gives up, the decision is `allowed` with a `notice`, and its verdict still holds the findings.

    `sent_back_before` is the host's own word, which ends the loop even if interlock's state cannot be written.
    """
    verdict = never_raising(partial(_judge_everywhere, session))
    decision = decide("stop", session, verdict)
    try:
        send_back = not decision.allowed and _count_return(session)
    except Exception:  # the verdict reports the same fault
        send_back = not sent_back_before
    if send_back:
        return decision._replace(message=for_agent("stop", _news(session, verdict, new_warnings), allowed=False))
    return Decision(notice=for_person(_for_summary(session, verdict)), verdict=verdict)


def seconds_to_stop(session: Session) -> float:
    """Long enough for each check to use all of its time."""
    repository = checkout_of(session)
    try:
        policy = policy_of(Disk(repository.git)) if repository else DEFAULT_POLICY
    except InterlockError:  # the gate itself reports it
        policy = DEFAULT_POLICY
    return _OWN_SECONDS + policy.seconds_for_checks


def _for_summary(session: Session, verdict: Verdict) -> Verdict:
    if verdict.errors:  # it may lack warnings, which are then still to be summarised
        return verdict
    with suppress(InterlockError, OSError):
        if not any(awaits_summary(Turn.peek(repository, session.id)) for repository in checkouts_of(session)):
            return verdict._replace(findings=verdict.blocking, skipped=verdict.unread)
    return _news(session, verdict, new_to_person)


def _news(session: Session, verdict: Verdict, news_in: Callable[[Turn, Verdict], Verdict]) -> Verdict:
    """Return what is news in every checkout. If the state cannot be used, all of it is said again."""
    news = verdict
    try:
        for repository in checkouts_of(session):
            with Turn.open(repository, session.id) as turn:
                news = news_in(turn, news)
    except Exception:
        return verdict
    return news


def _judge_everywhere(session: Session) -> Verdict:
    verdict = Verdict()
    for repository in checkouts_of(session):
        verdict = verdict.merged(_judge(session, repository))
    if verdict.outcome == "pass" and (home := checkout_of(session)):
        with Turn.open(home, session.id) as turn:
            turn.record["returns"] = []  # not every turn starts with a prompt
    return verdict


def _judge(session: Session, repository: Repository) -> Verdict:
    with Turn.open(repository, session.id) as turn:
        _absorb_open_calls(turn)
        unattributed = new_unread(turn, unattributed_tests(turn))
        turn.settle()
        comparison, context = turn.comparison(), context_of("stop", session, turn)
        # Open findings from an earlier turn are judged again, but a turn that changed nothing runs nothing.
        context = context._replace(run=bool(turn.record.get("changes")))
        unknown = uncompared(turn).merged(unattributed)
    verdict = judge_turn(comparison, context).merged(unknown)  # checks take long, so the lock is not held
    with Turn.open(repository, session.id) as turn:
        if not context.run:
            verdict = last_run.without_cleared(turn, verdict)
        elif not verdict.errors:
            last_run.remember_run(turn, verdict)
        record("stop", session, turn, verdict)
        if not verdict.errors:
            close_findings(session, turn, verdict)
    return verdict


def _absorb_open_calls(turn: Turn) -> None:
    """A script names none of the files that it changes, so it is taken to have run until now."""
    for key, mark in list(turn.calls.items()):
        if call_of(mark).runs_script:
            mark["ended"] = True
        absorb(turn, key)


def close_findings(session: Session, turn: Turn, verdict: Verdict) -> None:
    """Tell the log which of the session's findings the turn no longer has."""
    standing = {finding.id for finding in verdict.blocking} | last_run.left_open(turn)
    if repaired := set(turn.record.get("open", [])) - standing - {approval.id for approval in verdict.approved}:
        from interlock.gates.log import Log

        Log(turn.repository).close(repaired, "repaired")
    turn.record["open"] = sorted(standing)


def _count_return(session: Session) -> bool:
    """Whether the agent may be sent back once more."""
    home, *others = checkouts_of(session)
    changes = sum(Turn.peek(repository, session.id).record.get("changes", 0) for repository in (home, *others))
    with Turn.open(home, session.id) as turn:
        returns = turn.record.setdefault("returns", [])
        if len(returns) >= MAX_RETURNS or returns[-1:] == [changes]:
            return False
        returns.append(changes)
    return True
