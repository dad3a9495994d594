"""The after gate: tells the agent, once, of each finding that a call has left on disk."""

import os
import time
from collections.abc import Iterable
from functools import partial

from interlock.gates.decision import Decision, log_verdict, never_raising, to_decision
from interlock.git.repository import Repository
from interlock.model.verdict import Verdict
from interlock.session.calls import call_key
from interlock.session.checkouts import checkouts_of
from interlock.session.context import Session
from interlock.session.turn import Turn

_SECONDS_TO_SAVE = 3


def after_command(session: Session, command: str, call_id: str = "") -> Decision:
    """Judge what a command changed. Call this when it has ended, whether or not it failed."""
    return to_decision("after", session, never_raising(partial(_check_call, session, call_key(call_id, command))))


def wait_until_saved(session: Session, paths: Iterable[str]) -> None:
    """Give an editor a moment to save an edit, which would pass for the user's if it landed later."""
    deadline = time.monotonic() + _SECONDS_TO_SAVE
    for full in (os.path.join(session.folder, path) for path in paths):
        if repository := Repository.containing(full):
            turn, path = Turn.peek(repository, session.id), repository.relative(full)
            while path in turn.paths and turn.stamp(path) == turn.paths[path].stamp and time.monotonic() < deadline:
                time.sleep(0.05)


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
