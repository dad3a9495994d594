"""What one hook call leaves for a later one in the same session, filed under the text that it is about."""

from typing import Any

from interlock.gates.calls import checksum
from interlock.gates.checkouts import checkout_of
from interlock.gates.session import Session
from interlock.gates.state import DamagedStateError, State
from interlock.gates.turn import SESSIONS, folder_name

_NOTES = "notes.json"
_MOST_KEPT = 200


def leave(session: Session, subject: str, note: str) -> None:
    if state := _state(session):
        with state.locked():
            notes = _notes(state) | {_key(subject): note}
            state.save(_NOTES, dict(list(notes.items())[-_MOST_KEPT:]))


def find(session: Session, subject: str) -> str:
    """Empty if none was left."""
    state = _state(session)
    return str(_notes(state).get(_key(subject), "")) if state else ""


def _notes(state: State) -> dict[str, Any]:
    """Return the notes. Damaged ones are reported once, since they are read before a prompt can heal anything."""
    try:
        return state.load(_NOTES)
    except DamagedStateError:
        state.remove(_NOTES)
        raise


def _state(session: Session) -> State | None:
    repository = checkout_of(session._replace(folder=session.project or session.folder))
    return State.of(repository, SESSIONS, folder_name(session.id)) if repository else None


def _key(subject: str) -> str:
    """The text itself may be long, or hold a secret."""
    return f"{checksum(subject.strip()):08x}"
