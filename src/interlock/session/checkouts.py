"""Finds the checkouts that a session works in: an agent may move between worktrees and repositories."""

import os

from interlock.git.repository import Repository
from interlock.session.context import Session
from interlock.session.turn import Turn


def checkout_of(session: Session) -> Repository | None:
    """Return the checkout that the agent is in or, if it is in none, the one in which it started."""
    here = Repository.containing(os.fspath(session.folder)) or _project_of(session)
    return here or next(iter(workspace_of(session)), None)


def workspace_of(session: Session) -> list[Repository]:
    """Return the checkouts at the roots of the session's workspace."""
    return list({each.root: each for root in session.roots if (each := Repository.containing(root))}.values())


def checkouts_of(session: Session) -> list[Repository]:
    """Return every checkout that the session has worked in. The one that the agent is in comes first."""
    known = (checkout_of(session), _project_of(session), *workspace_of(session))
    found = {repository.root: repository for repository in known if repository}
    for repository in list(found.values()):
        for root in Turn.peek(repository, session.id).elsewhere:
            if (other := Repository.containing(root)) and other.root == root:
                found.setdefault(root, other)
    return list(found.values())


def link_checkout(session: Session, repository: Repository) -> None:
    """Record that the session works in another checkout: in both, since it may move there before its turn ends."""
    home = checkout_of(session)
    for one, other in ((home, repository), (repository, home)) if home and home.root != repository.root else ():
        with Turn.locked(one, session.id) as turn:
            turn.elsewhere = sorted({*turn.elsewhere, other.root})


def _project_of(session: Session) -> Repository | None:
    return Repository.containing(session.project) if session.project else None
