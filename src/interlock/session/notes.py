"""Notes that one hook call leaves for a later one: scheduled prompts, and warnings that wait for a call's result."""

from interlock.session.calls import checksum
from interlock.session.checkouts import checkout_of
from interlock.session.context import Session
from interlock.session.store import DamagedStateError, StateStore
from interlock.session.turn import store_of

_NOTES = "notes.json"
_MAX_NOTES = 200
_SCHEDULED = "scheduled"


def record_scheduled(session: Session, prompt: str) -> None:
    """Record a prompt that the agent wrote for itself. A client hands it to the prompt hook as it does the user's."""
    leave(session, prompt, _SCHEDULED)


def was_scheduled(session: Session, prompt: str) -> bool:
    return find(session, prompt) == _SCHEDULED


def leave(session: Session, subject: str, note: str) -> None:
    """Store a note under the text that it is about."""
    if store := _store(session):
        with store.locked():
            notes = _load(store) | {_key(subject): note}
            store.save(_NOTES, dict(list(notes.items())[-_MAX_NOTES:]))


def find(session: Session, subject: str) -> str:
    """Return the note about a text, or the empty string."""
    store = _store(session)
    return str(_load(store).get(_key(subject), "")) if store else ""


def _load(store: StateStore) -> dict[str, str]:
    """Return the notes. Damaged ones are reported once, since they are read before a prompt can heal anything."""
    try:
        return store.load(_NOTES)
    except DamagedStateError:
        store.remove(_NOTES)
        raise


def _store(session: Session) -> StateStore | None:
    repository = checkout_of(session._replace(folder=session.project or session.folder))
    return store_of(repository, session.id) if repository else None


def _key(subject: str) -> str:
    """Return a checksum, since the text itself may be long or hold a secret."""
    return f"{checksum(subject.strip()):08x}"
