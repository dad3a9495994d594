"""A session starts in one checkout, and may write to others."""

import os

from interlock.gates.session import Session
from interlock.gates.state import State
from interlock.gates.turn import RECORD, SESSIONS, Turn, folder_name
from interlock.repo.repository import Repository


def checkout_of(session: Session) -> Repository | None:
    return Repository.containing(os.fspath(session.folder)) or _project_of(session)


def checkouts_of(session: Session) -> list[Repository]:
    """The one that the agent is in comes first."""
    found = {repository.root: repository for repository in (checkout_of(session), _project_of(session)) if repository}
    for repository in list(found.values()):
        for root in State.of(repository, SESSIONS, folder_name(session.id)).load(RECORD).get("elsewhere", []):
            if (other := Repository.containing(root)) and other.root == root:
                found.setdefault(root, other)
    return list(found.values())


def _project_of(session: Session) -> Repository | None:
    return Repository.containing(session.project) if session.project else None


def link(session: Session, repository: Repository) -> None:
    """Both ways, since the agent may move to the other checkout before its turn ends."""
    home = checkout_of(session)
    for one, other in ((home, repository), (repository, home)) if home and home.root != repository.root else ():
        with Turn.open(one, session.id) as turn:
            turn.record["elsewhere"] = sorted({*turn.record.get("elsewhere", []), other.root})
