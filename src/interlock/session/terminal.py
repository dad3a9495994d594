"""Follows the directory of a terminal that stays open between commands, for a client that does not report it."""

import os

from interlock.session import notes
from interlock.session.context import Session
from interlock.shell import parse
from interlock.shell.command import Dialect, as_sh

_NOTE = "the terminal's directory"


def record_terminal_folder(session: Session, line: str, dialect: Dialect) -> None:
    """Record where a line that started in the session's folder leaves its terminal, if that is another directory."""
    if any(word in line.lower() for word in ("cd", "pushd", "popd", "-location", "sl ")):
        last = parse(as_sh(f"{line}\ntrue", dialect))[-1]
        folder = os.path.normpath(os.path.join(session.folder, os.path.expanduser(last.folder)))
        notes.leave(session, _NOTE, folder)


def terminal_folder(session: Session) -> str:
    """Return the directory that the session's terminal was left in, or the empty string if it is not known."""
    folder = notes.find(session, _NOTE)
    return folder if os.path.isdir(folder) else ""
