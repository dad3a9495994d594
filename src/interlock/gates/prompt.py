"""The user's prompt starts a turn, and so a new baseline."""

import os
import time
from functools import partial

from interlock.gates.approvals import Receipts
from interlock.gates.attribution import absorb
from interlock.gates.checkouts import checkouts_of
from interlock.gates.deciding import judge_turn, occasion_of
from interlock.gates.messages import for_person
from interlock.gates.ownership import own_paths
from interlock.gates.session import Decision, Session, never_raising
from interlock.gates.state import DamagedStateError, State
from interlock.gates.stop import close_findings
from interlock.gates.turn import SESSIONS, Turn
from interlock.model.errors import InterlockError
from interlock.model.verdict import Verdict
from interlock.repo.repository import Repository

_SESSION_SECONDS = 14 * 24 * 3600
_MAX_SESSIONS = 50
_MAX_STASHES = 20


def start_turn(session: Session) -> Decision:
    """Call for each prompt of the user's. A path with an open finding keeps its old baseline."""
    verdict = never_raising(partial(_start_everywhere, session))
    return Decision(notice=for_person(verdict), verdict=verdict)


def _start_everywhere(session: Session) -> Verdict:
    try:
        for repository in checkouts_of(session):
            with Turn.open(repository, session.id) as turn:
                _start(session, turn)
            Receipts(repository).set_in_advance(session.id, [])
            _forget_old_sessions(repository)
    except DamagedStateError as error:
        os.remove(error.path)
        raise InterlockError(f"{error.message}, and was removed.", "`interlock check` shows what is open.") from error
    return Verdict()


def _start(session: Session, turn: Turn) -> None:
    for mark in turn.calls.values():
        # Its after gate failed, or the user interrupted it. A test run names a file, but has not changed it.
        if mark.get("ended") or _may_write(mark["command"]):
            absorb(turn, mark)
    turn.calls.clear()
    turn.settle()
    own = own_paths(turn)
    still_open = _paths_with_open_findings(session, turn)
    for path, entry in list(turn.paths.items()):
        entry.pop("expected", None)
        if path not in still_open:
            entry["before"] = entry["left"]
            if path not in own:
                del turn.paths[path]
    stashed = dict(list(turn.record.get("stashed", {}).items())[-_MAX_STASHES:])
    turn.record.update(began=time.time(), changes=0, returns=[], own_commits=[], stashed=stashed)
    if not still_open:
        turn.record.update(since=turn.repository.head(), told=[])


def _may_write(command: str) -> bool:
    from interlock.shell.screen import is_harmless

    try:
        return not is_harmless(command)
    except InterlockError:  # the command gate could not read it either
        return False


def _paths_with_open_findings(session: Session, turn: Turn) -> set[str]:
    """A finding can rest on other paths than its own, such as the file that a test was moved to. Then all stay."""
    comparison = turn.comparison()
    occasion = occasion_of("stop", session, turn)._replace(run=False)
    verdict = never_raising(partial(judge_turn, comparison, occasion))
    if verdict.errors:
        return set(comparison.paths)
    close_findings(session, turn, verdict)
    paths = {finding.path for finding in verdict.blocking}
    alone = judge_turn(turn.comparison(only=paths), occasion)
    return paths if {f.id for f in alone.blocking} == {f.id for f in verdict.blocking} else set(comparison.paths)


def _forget_old_sessions(repository: Repository) -> None:
    sessions = State.of(repository, SESSIONS)
    used = sorted(((_last_used(sessions.path(name)), name) for name in sessions.names()), reverse=True)
    for number, (when, name) in enumerate(used):
        idle = time.time() - when
        if idle > _SESSION_SECONDS or (number >= _MAX_SESSIONS and idle > 3600):
            import shutil

            shutil.rmtree(sessions.path(name), ignore_errors=True)


def _last_used(folder: str) -> float:
    try:
        return os.path.getmtime(folder)
    except FileNotFoundError:  # another hook has just removed it
        return 0
