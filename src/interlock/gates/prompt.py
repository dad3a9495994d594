"""The user's prompt starts a turn, and so a new baseline."""

import os
import time
from contextlib import suppress
from functools import partial, reduce

from interlock.gates import last_run
from interlock.gates.approvals.store import Receipts
from interlock.gates.attribution import absorb, unattributed_tests
from interlock.gates.checkouts import checkouts_of
from interlock.gates.context import GateContext
from interlock.gates.deciding import context_of, judge_turn
from interlock.gates.marks import call_of
from interlock.gates.messages import for_person
from interlock.gates.news import awaits_summary, new_to_person, new_unread
from interlock.gates.ownership import own_paths
from interlock.gates.session import Decision, Session, never_raising
from interlock.gates.state import DamagedStateError, State
from interlock.gates.stop import close_findings
from interlock.gates.turn import RECORD, SESSIONS, Turn
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.text import printable
from interlock.model.verdict import Verdict

_SESSION_SECONDS = 14 * 24 * 3600
_MAX_SESSIONS = 50
_MAX_STASHES = 20
_AFTER_REPAIR = "`interlock check` shows what is open."


def start_turn(session: Session) -> Decision:
    """Call for each prompt of the user's. A path with an open finding keeps its old baseline."""
    removed: list[str] = []
    verdict = never_raising(partial(_start_everywhere, session, removed))
    repairs = [f"interlock: {path} was damaged, and starts afresh. {_AFTER_REPAIR}" for path in removed]
    return Decision(notice="\n".join(filter(None, [*map(printable, repairs), for_person(verdict)])), verdict=verdict)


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
    Receipts(repository).set_in_advance(session.id, [])
    with Turn.open(repository, session.id) as turn:
        turn.check_record()
        news = _start(session, turn)
    _forget_old_sessions(repository)
    return news


def _remove(path: str) -> None:
    import shutil

    (shutil.rmtree if os.path.isdir(path) else os.remove)(path)


def _start(session: Session, turn: Turn) -> Verdict:
    """Move the baseline up to now. Return what the person has yet to hear of a turn that they interrupted."""
    for key, mark in list(turn.calls.items()):
        # Its after gate failed, or the user interrupted it. A test run names a file, but has not changed it.
        if mark.get("ended") or call_of(mark).writes:
            absorb(turn, key)
    unattributed = new_unread(turn, unattributed_tests(turn))
    turn.calls.clear()
    turn.settle()
    own = own_paths(turn)
    context = context_of("stop", session, turn)._replace(run=False)
    verdict = last_run.without_cleared(turn, never_raising(partial(judge_turn, turn.comparison(), context)))
    warnings = Verdict(tuple(finding for finding in verdict.findings if finding.level == "warn"))
    unsummarised = new_to_person(turn, warnings) if awaits_summary(turn) else Verdict()
    still_open = _paths_with_open_findings(session, turn, verdict, context)
    for path, entry in list(turn.paths.items()):
        entry.pop("expected", None)
        if path not in still_open:
            entry["before"] = entry["left"]
            if path not in own:
                del turn.paths[path]
    stashed = dict(list(turn.record.get("stashed", {}).items())[-_MAX_STASHES:])
    last_run.carry_over(turn)
    turn.record["last_began"] = turn.record.get("began", 0)
    turn.record.update(began=time.time(), changes=0, summarised_at=0, returns=[], own_commits=[], stashed=stashed)
    # Git is asked again which files it ignores, but ignoring one must not wipe the baseline of an open finding.
    ignored = {path: value for path, value in turn.record.get("ignored", {}).items() if path in still_open}
    turn.record.update(unread=[], uncompared=[], ignored=ignored)
    if not still_open:
        turn.record.update(since=turn.repository.head(), told=[], warned=[], summarised=[])
    return unattributed.merged(unsummarised)


def _paths_with_open_findings(session: Session, turn: Turn, verdict: Verdict, context: GateContext) -> set[str]:
    """A finding can rest on other paths than its own, such as the file that a test was moved to. Then all stay."""
    comparison = turn.comparison()
    if verdict.errors:
        return set(comparison.paths)
    close_findings(session, turn, verdict)
    if last_run.hides_a_failure(turn):
        return set(comparison.paths)
    paths = {finding.path for finding in verdict.blocking}
    alone = judge_turn(turn.comparison(only=paths), context)
    return paths if {f.id for f in alone.blocking} == {f.id for f in verdict.blocking} else set(comparison.paths)


def _forget_old_sessions(repository: Repository) -> None:
    sessions = State.of(repository, SESSIONS)
    used = sorted(((_last_used(sessions.path(name)), name) for name in sessions.names()), reverse=True)
    for number, (when, name) in enumerate(used):
        idle = time.time() - when
        if idle > _SESSION_SECONDS or (number >= _MAX_SESSIONS and idle > 3600):
            with suppress(OSError):  # another hook may be removing it too
                _remove(sessions.path(name))
        else:
            _migrate(repository, State.of(repository, SESSIONS, name))


def _migrate(repository: Repository, state: State) -> None:
    """Save a record again if git has not been asked about its copies, which drops any ignored file's content."""
    with suppress(InterlockError, OSError):  # a record that cannot be read is its own session's fault
        if (record := state.load(RECORD)) and "ignored" not in record:
            with state.locked():
                Turn(repository, state).save()


def _last_used(folder: str) -> float:
    try:
        return os.path.getmtime(folder)
    except FileNotFoundError:  # another hook has just removed it
        return 0
