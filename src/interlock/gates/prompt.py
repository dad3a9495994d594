"""The prompt gate: the user's prompt starts a turn, and so a new baseline."""

import os
import time
from contextlib import suppress
from functools import partial, reduce

from interlock.approvals.store import Receipts
from interlock.engine.check import check_change
from interlock.gates.decision import Decision, log_verdict, never_raising
from interlock.gates.reported import awaits_summary, new_to_person, new_unread
from interlock.gates.stop import base_of_turn, cleared_by_last_run, close_findings, summary_of
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.text import printable
from interlock.model.verdict import Verdict
from interlock.session.checkouts import checkouts_of
from interlock.session.context import GateContext, Session
from interlock.session.notes import record_scheduled
from interlock.session.shell_checkpoints import attribute_changes, own_paths, unattributed_tests
from interlock.session.store import DamagedStateError, StateStore
from interlock.session.turn import RECORD, SESSIONS, Turn

_SESSION_SECONDS = 14 * 24 * 3600
_MAX_SESSIONS = 50
_MAX_STASHES = 20
_AFTER_REPAIR = "`interlock check` shows what is open."
_REFUSAL = "interlock denied this call. Only the user can approve a finding: tell them why it should stand."


def start_turn(session: Session, *, with_denials: bool = True) -> Decision:
    """Start a turn, at each prompt of the user's. A path with an open finding keeps its old baseline."""
    removed: list[str] = []
    base = base_of_turn(session)  # of the turn that ends here
    verdict = never_raising(partial(_start_everywhere, session, removed))
    repairs = [f"interlock: {path} was damaged, and starts afresh. {_AFTER_REPAIR}" for path in removed]
    summary = summary_of(session, verdict, with_denials, base)
    return Decision(notice="\n".join(filter(None, [*map(printable, repairs), summary])), verdict=verdict)


def is_approval(prompt: str) -> bool:
    return prompt.strip().strip("`").split()[:2] == ["interlock", "approve"]


def before_scheduling(session: Session, prompt: str) -> Decision:
    """Record a prompt that the agent schedules for itself. An approval is refused, as it can outlive the record."""
    if is_approval(prompt):
        return Decision(False, _REFUSAL)
    record_scheduled(session, prompt)
    return Decision()


def _start_everywhere(session: Session, removed: list[str]) -> Verdict:
    """Start the turn in each checkout. Damaged state is deleted and added to `removed`, so it stops no second turn."""
    while True:
        try:
            started = [_start_in(repository, session) for repository in checkouts_of(session)]
        except DamagedStateError as error:
            if error.path in removed:
                raise
            _remove(error.path)
            removed.append(error.path)
        else:
            return reduce(Verdict.merged, started, Verdict())


def _start_in(repository: Repository, session: Session) -> Verdict:
    """Start the turn in one checkout. Return what the person has yet to hear of a turn that they interrupted."""
    Receipts(repository).set_in_advance(session.id, [])
    with Turn.locked(repository, session.id) as turn:
        turn.check_copies()
        unattributed = _close_calls(turn)
        turn.take_outside_edits()
        own = own_paths(turn)
        context = turn.context("stop", session)._replace(run=False)
        verdict = never_raising(partial(check_change, turn.comparison(), context)).without(cleared_by_last_run(turn))
        unsummarised = Verdict()
        if awaits_summary(turn):
            warnings = Verdict(tuple(finding for finding in verdict.findings if finding.level == "warn"))
            log_verdict("stop", session, turn, warnings)
            unsummarised = new_to_person(turn, warnings._replace(approved=verdict.approved, tests=verdict.tests))
        _move_baseline(turn, own, _paths_with_open_findings(turn, verdict, context))
    _remove_old_sessions(repository)
    return unattributed.merged(unsummarised)


def _close_calls(turn: Turn) -> Verdict:
    """Close the calls whose after gate failed, or that the user interrupted. Return the tests that nobody claims."""
    for key, checkpoint in list(turn.calls.items()):
        if checkpoint.ended or checkpoint.call.writes:  # a test run names a file, but has not changed it
            attribute_changes(turn, key)
    unattributed = new_unread(turn, unattributed_tests(turn))
    turn.calls.clear()
    return unattributed


def _paths_with_open_findings(turn: Turn, verdict: Verdict, context: GateContext) -> set[str]:
    """Return the paths that keep their baseline: all, if a finding rests on others, such as where a test moved to."""
    comparison = turn.comparison()
    if verdict.errors:
        return set(comparison.paths)
    close_findings(turn, verdict)
    if turn.last_run.hides:
        return set(comparison.paths)
    paths = {finding.path for finding in verdict.blocking}
    alone = check_change(turn.comparison(only=paths), context._replace(listing="none"))
    return paths if {f.id for f in alone.blocking} == {f.id for f in verdict.blocking} else set(comparison.paths)


def _move_baseline(turn: Turn, own: set[str], still_open: set[str]) -> None:
    """Move the baseline up to now, except where a finding is open, and start the turn's counts again."""
    for path, changed in list(turn.paths.items()):
        changed.expected = ...
        if path not in still_open:
            changed.before = changed.left
            if path not in own:
                del turn.paths[path]
    turn.stashed = dict(list(turn.stashed.items())[-_MAX_STASHES:])
    turn.last_run.cleared = sorted(cleared_by_last_run(turn))
    turn.last_run.changes = turn.changes = turn.summarised_at = 0
    turn.last_began, turn.began = turn.began, time.time()
    turn.returns, turn.own_commits, turn.unread, turn.uncompared = [], [], [], []
    # Git is asked again which files it ignores, but ignoring one must not wipe the baseline of an open finding.
    turn.ignored = {path: is_ignored for path, is_ignored in turn.ignored.items() if path in still_open}
    if not still_open:
        turn.since = turn.repository.head()
        turn.told, turn.warned, turn.summarised = [], [], []


def _remove_old_sessions(repository: Repository) -> None:
    sessions = StateStore.of(repository, SESSIONS)
    used = sorted(((_last_used(sessions.path(name)), name) for name in sessions.names()), reverse=True)
    for number, (when, name) in enumerate(used):
        idle = time.time() - when
        if idle > _SESSION_SECONDS or (number >= _MAX_SESSIONS and idle > 3600):
            with suppress(OSError):  # another hook may be removing it too
                _remove(sessions.path(name))
        else:
            _drop_ignored_content(repository, StateStore.of(repository, SESSIONS, name))


def _drop_ignored_content(repository: Repository, store: StateStore) -> None:
    """Save a turn again if git has not been asked about its copies, which drops any ignored file's content."""
    with suppress(InterlockError, OSError):  # a turn that cannot be read is reported by its own gates
        if (saved := store.load(RECORD)) and "ignored" not in saved:
            with store.locked():
                Turn(repository, store).save()


def _last_used(directory: str) -> float:
    try:
        return os.path.getmtime(directory)
    except FileNotFoundError:  # another hook has just removed it
        return 0


def _remove(path: str) -> None:
    import shutil

    (shutil.rmtree if os.path.isdir(path) else os.remove)(path)
