"""Notes that one hook call leaves for a later one: scheduled prompts, a terminal's directory, and late warnings."""

import os

from interlock.session.calls import checksum
from interlock.session.checkouts import checkout_of
from interlock.session.context import Session
from interlock.session.store import DamagedStateError, StateStore
from interlock.session.turn import store_of
from interlock.shell import parse
from interlock.shell.command import Dialect, as_sh

_NOTES = "notes.json"
_MAX_NOTES = 200
_SCHEDULED = "scheduled"
_TERMINAL = "the terminal's directory"


def record_scheduled(session: Session, prompt: str) -> None:
    """Record a prompt that the agent wrote for itself. A client hands it to the prompt hook as it does the user's."""
    leave(session, prompt, _SCHEDULED)


def was_scheduled(session: Session, prompt: str) -> bool:
    return find(session, prompt) == _SCHEDULED


def record_terminal_folder(session: Session, line: str, dialect: Dialect) -> None:
    """Record where a line that started in the session's folder leaves its terminal, if that is another directory."""
    if any(word in line.lower() for word in ("cd", "pushd", "popd", "-location", "sl ")):
        last = parse(as_sh(f"{line}\ntrue", dialect))[-1]
        folder = os.path.normpath(os.path.join(session.folder, os.path.expanduser(last.folder)))
        leave(session, _TERMINAL, folder)


def terminal_folder(session: Session) -> str:
    """Return the directory that the session's terminal was left in, or the empty string if it is not known."""
    folder = find(session, _TERMINAL)
    return folder if os.path.isdir(folder) else ""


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
