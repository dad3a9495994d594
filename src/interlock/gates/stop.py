"""The stop gate: checks all that the agent changed in its turn, and sends it back at most three times."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from interlock.engine.check import check_change
from interlock.engine.policies import local_policy
from interlock.gates.decision import Decision, log_verdict, never_raising, to_decision
from interlock.gates.messages import for_agent
from interlock.gates.reported import awaits_summary, new_denials, new_to_person, new_unread, new_warnings
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.verdict import Verdict
from interlock.rules.tests.decision import HIDDEN_FAILURE
from interlock.session.checkouts import checkout_of, checkouts_of
from interlock.session.context import Session
from interlock.session.shell_checkpoints import attribute_changes, unattributed_tests, uncompared_files
from interlock.session.turn import LastRun, Turn

MAX_RETURNS = 3
_OWN_SECONDS = 60


def end_turn(
    session: Session, *, sent_back_before: bool = False, can_send_back: bool = True, with_denials: bool = True
) -> Decision:
    """Judge the whole turn. When it gives up, the decision is `allowed` with a `notice`, and still has the findings.

    `sent_back_before` is the host's own word, which ends the loop even if interlock's state cannot be written.
    A host that cannot send the agent back gets the summary at once. One that lists denials itself can do without them.
    """
    verdict = never_raising(partial(_check_everywhere, session))
    decision = to_decision("stop", session, verdict)
    try:
        send_back = can_send_back and not decision.allowed and _may_send_back(session)
    except Exception:  # the verdict reports the same fault
        send_back = not sent_back_before
    if send_back:
        return decision._replace(message=for_agent("stop", _unreported(session, verdict, new_warnings), allowed=False))
    summary = summary_of(session, _for_summary(session, verdict), with_denials, base_of_turn(session))
    return Decision(notice=summary, verdict=verdict)


def base_of_turn(session: Session) -> str | None:
    """Return the commit at which the turn began, if HEAD has moved since."""
    with suppress(InterlockError, OSError):  # the verdict reports state that cannot be used
        if (home := checkout_of(session)) and (since := Turn.peek(home, session.id).since) and since != home.head():
            return since
    return None


def summary_of(session: Session, news: Verdict, with_denials: bool, base: str | None) -> str:
    """Return the person's summary of these news and of the denials since the last one. It is empty if there is none."""
    denials = []
    with suppress(InterlockError, OSError):  # the verdict reports state that cannot be used
        denials = [entry for repository in checkouts_of(session) for entry in new_denials(repository, session.id)]
    if not (news.findings or news.errors or news.skipped or news.tests or denials):
        return ""
    from interlock.gates.summary import for_person

    return for_person(news, denials if with_denials else (), base)


def seconds_to_stop(session: Session) -> float:
    """Return the gate's time limit, which is long enough for each check to use all of its own."""
    try:
        seconds = sum(local_policy(repository).seconds_for_checks for repository in checkouts_of(session))
    except (InterlockError, OSError):  # the gate itself reports it
        seconds = 0
    return _OWN_SECONDS + seconds


def cleared_by_last_run(turn: Turn) -> set[str]:
    """Return the ids that the last run cleared, unless the agent has changed something since."""
    return set(turn.last_run.cleared) if turn.last_run.changes == turn.changes else set()


def close_findings(turn: Turn, verdict: Verdict) -> None:
    """Tell the log which of the session's findings the turn no longer has."""
    standing = {finding.id for finding in verdict.blocking}.union(turn.last_run.open)
    if gone := set(turn.open) - standing:
        from interlock.gates.fates import close_in_turn

        standing |= close_in_turn(turn, verdict, gone)
    turn.open = sorted(standing)
    turn.blocks = {finding_id: block for finding_id, block in turn.blocks.items() if finding_id in standing}


def _check_everywhere(session: Session) -> Verdict:
    verdict = Verdict()
    for repository in checkouts_of(session):
        verdict = verdict.merged(_check_in(repository, session))
    if verdict.outcome == "pass" and (home := checkout_of(session)):
        with Turn.locked(home, session.id) as turn:
            turn.returns = []  # not every turn starts with a prompt
    return verdict


def _check_in(repository: Repository, session: Session) -> Verdict:
    with Turn.locked(repository, session.id) as turn:
        for key, checkpoint in list(turn.calls.items()):
            # A script names none of the files that it changes, so it is taken to have run until now.
            checkpoint.ended |= checkpoint.call.runs_script
            attribute_changes(turn, key)
        unattributed = new_unread(turn, unattributed_tests(turn))
        turn.take_outside_edits()
        # Open findings from an earlier turn are checked again, but a turn that changed nothing runs nothing.
        comparison, context = (
            turn.comparison(),
            turn.context("stop", session)._replace(run=session.trusts(repository) and turn.changes > 0),
        )
        unknown = uncompared_files(turn).merged(unattributed)
    verdict = check_change(comparison, context).merged(unknown)  # checks take long, so the lock is not held
    with Turn.locked(repository, session.id) as turn:
        if not context.run:
            verdict = verdict.without(cleared_by_last_run(turn))
        elif not verdict.errors:
            _record_run(turn, verdict)
        log_verdict("stop", session, turn, verdict)
        if not verdict.errors:
            close_findings(turn, verdict)
    return verdict


def _record_run(turn: Turn, verdict: Verdict) -> None:
    """Store what a run showed. If some tests could not be run this time, what was open stays open."""
    earlier = turn.last_run if any(entry.not_run for entry in verdict.skipped) else LastRun()
    by_running = [finding for finding in verdict.blocking if finding.rule.startswith(("check/", HIDDEN_FAILURE))]
    turn.last_run = LastRun(
        changes=turn.changes,
        cleared=sorted(verdict.cleared),
        open=sorted({finding.id for finding in by_running}.union(earlier.open)),
        hides=earlier.hides or any(finding.rule == HIDDEN_FAILURE for finding in by_running),
    )


def _may_send_back(session: Session) -> bool:
    """Return whether the agent may be sent back once more, and count that."""
    home, *others = checkouts_of(session)
    changes = sum(Turn.peek(repository, session.id).changes for repository in (home, *others))
    with Turn.locked(home, session.id) as turn:
        if len(turn.returns) >= MAX_RETURNS or turn.returns[-1:] == [changes]:
            return False
        turn.returns.append(changes)
    return True


def _for_summary(session: Session, verdict: Verdict) -> Verdict:
    if verdict.errors:  # it may lack warnings, which are then still to be summarised
        return verdict
    with suppress(InterlockError, OSError):
        if not any(awaits_summary(Turn.peek(repository, session.id)) for repository in checkouts_of(session)):
            return verdict._replace(findings=verdict.blocking, skipped=verdict.unread, tests=())
    return _unreported(session, verdict, new_to_person)


def _unreported(session: Session, verdict: Verdict, new_in: Callable[[Turn, Verdict], Verdict]) -> Verdict:
    """Return what is new in every checkout. If the state cannot be used, all of it is said again."""
    news = verdict
    try:
        for repository in checkouts_of(session):
            with Turn.locked(repository, session.id) as turn:
                news = new_in(turn, news)
    except Exception:
        return verdict
    return news
