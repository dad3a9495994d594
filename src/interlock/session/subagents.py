"""Finds the parent of a subagent, for a client that gives each a session of its own and ends only the parent's turn."""

import time

from interlock.session import notes
from interlock.session.checkouts import checkouts_of
from interlock.session.context import Session
from interlock.session.turn import RECORD, store_of

_SHARED = "subagents"
"""Stands for a session's id, for the note that all sessions read."""
_PARENT = "parent"
_SECONDS = 3600
"""How long a subagent may read before its first call that could write."""


def record_parent(session: Session) -> None:
    """Record that this session is the last to have started a subagent."""
    notes.leave(session._replace(id=_SHARED), _PARENT, f"{time.time()} {session.id}")


def answering_for(session: Session) -> Session:
    """Return the session in whose turn this one works.

    One that has had no prompt and made no call is taken for a subagent of the last session to have started one.
    """
    started, _, latest = notes.find(session._replace(id=_SHARED), _PARENT).partition(" ")
    if not latest or any(RECORD in store_of(each, session.id).names() for each in checkouts_of(session)):
        return session
    parent = notes.find(session, _PARENT)
    if not parent and time.time() - float(started) < _SECONDS:
        notes.leave(session, _PARENT, parent := latest)
    return session._replace(id=parent or session.id)
