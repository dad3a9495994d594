"""Finds the parent of a subagent, for a client that gives each a session of its own and ends only the parent's turn."""

import json
import time

from interlock.session import notes
from interlock.session.checkouts import checkouts_of
from interlock.session.context import Session
from interlock.session.turn import RECORD, store_of

_SHARED = "subagents"
"""Stands for a session's id, for the note that all sessions read."""
_PARENT = "parent"
_PARENTS = "parents"
_SECONDS = 3600
"""How long a subagent may read before its first call that could write."""


def record_parent(session: Session) -> None:
    """Record that this session is the last to have started a subagent."""
    _save_parents(session, _parents(session) | {session.id: time.time()})


def record_root(session: Session) -> None:
    """Record that a turn of this session starts or ends: it is no subagent, and waits for none."""
    if notes.find(session, _PARENT) != session.id:
        notes.leave(session, _PARENT, session.id)
    parents = _parents(session)
    if parents.pop(session.id, None):
        _save_parents(session, parents)


def parent_session(session: Session) -> Session:
    """Return the session in whose turn this one works, which is itself unless it is a subagent.

    One that has had no turn is taken for a subagent of the last session to have started one in a turn that is open.
    """
    if parent := notes.find(session, _PARENT):
        return session._replace(id=parent)
    parents = _parents(session)
    if not parents or any(RECORD in store_of(each, session.id).names() for each in checkouts_of(session)):
        return session
    parent = max(parents, key=parents.__getitem__)
    notes.leave(session, _PARENT, parent)
    return session._replace(id=parent)


def _parents(session: Session) -> dict[str, float]:
    """Return the sessions that may be waiting for a subagent, each with the time at which it last started one."""
    saved = json.loads(notes.find(session._replace(id=_SHARED), _PARENTS) or "{}")
    return {parent: started for parent, started in saved.items() if time.time() - started < _SECONDS}


def _save_parents(session: Session, parents: dict[str, float]) -> None:
    notes.leave(session._replace(id=_SHARED), _PARENTS, json.dumps(parents))
