"""The commit gate: checks the index against HEAD, or against what git would make of a merge."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from interlock.gates.check import check_repository, check_uncommitted
from interlock.gates.decision import Decision, failed, never_raising, to_decision
from interlock.gates.messages import shown_to
from interlock.gates.reported import committing_turns, heard_by_committer
from interlock.git.merges import is_clean_rebase_pick
from interlock.git.repository import Repository
from interlock.model.verdict import Verdict
from interlock.session.context import GateContext, Session
from interlock.session.store import DamagedStateError, StateStore
from interlock.session.turn import Turn

_REJECTED = "rejected.json"
# What each agent leaves in the environment of its shell, and so of git's hooks.
_AGENT_VARIABLES = {
    "CODEX_THREAD_ID": "codex",
    "CODEX_SESSION_ID": "codex",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT_SESSION_ID": "copilot",
    "OPENCODE": "opencode",
    "CURSOR_AGENT": "cursor",
    "CLAUDECODE": "claude",
    "CLAUDE_CODE_SESSION_ID": "claude",
    "AI_AGENT": "agent",
    "AGENT": "agent",
}


def agent_in_environment() -> str | None:
    return next((agent for name, agent in _AGENT_VARIABLES.items() if os.environ.get(name)), None)


def before_commit(session: Session) -> Decision:
    """Judge what is staged. Git's own hook does this once `interlock init` has wired it."""
    find = partial(Repository.at, os.fspath(session.folder))
    return _decide(session, never_raising(partial(_check_index, session, find)), find)


def in_git_hook() -> Decision:
    """Judge what is staged, and the range that `pre-commit run --from-ref A --to-ref B` names."""
    session = Session(".", "", agent_in_environment() or "person")
    verdict = never_raising(partial(_check_index, session, Repository.here))
    base, head = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    if base and head:
        in_range = never_raising(lambda: check_repository(Repository.here(), base=base, head=head, run=True))
        verdict = verdict.merged(in_range)
    return _decide(session, verdict, Repository.here)


def _decide(session: Session, verdict: Verdict, find: Callable[[], Repository]) -> Decision:
    """Return the decision, whose words leave out the warnings that an agent's own gates have dealt with."""
    news = verdict
    if session.agent != "person" and (warnings := {f.id for f in verdict.findings if f.level == "warn"}):
        news = verdict.without(warnings & heard_by_committer(find(), session.id))
    return to_decision("commit", session, news)._replace(verdict=verdict)


def _check_index(session: Session, find: Callable[[], Repository]) -> Verdict:
    repository = find()
    if is_clean_rebase_pick(repository):
        return Verdict()
    rejected = {}
    with suppress(DamagedStateError):  # then the log has them as left
        rejected = StateStore.of(repository).load(_REJECTED)
    context = GateContext("commit", repository, sandbox=session.sandbox, listing="losses" if rejected else "none")
    verdict = check_uncommitted(context, staged=True)
    try:
        _record(repository, session, verdict, rejected)
    except Exception as error:  # a block stands, whatever `on_error` says
        return verdict.merged(failed(error))
    return verdict


def _record(repository: Repository, session: Session, verdict: Verdict, rejected: dict[str, Any]) -> None:
    """Log the verdict, and what it shows of the blocks of commits that were `rejected` earlier."""
    if verdict.findings or verdict.approvable or verdict.approved:
        from interlock.session.log import Log

        Log(repository).record("commit", session.agent, session.id, verdict, set(shown_to(session.agent, verdict)))
    if rejected or verdict.approvable:
        from interlock.gates.fates import after_commit_check

        StateStore.of(repository).save(_REJECTED, after_commit_check(repository, verdict, rejected))
    if verdict.approvable and session.agent != "person":
        _add_to_summary(repository, session, verdict)


def _add_to_summary(repository: Repository, session: Session, verdict: Verdict) -> None:
    from interlock.gates.fates import record_denials

    for store in (turn.store for turn in committing_turns(repository, session.id)):
        with store.locked():
            turn = Turn(repository, store)
            record_denials(turn, verdict.approvable)
            turn.save()
