"""A session starts in one checkout, and may write to others."""

import os
import re

from interlock.gates.session import Session
from interlock.gates.turn import Turn
from interlock.git.repository import Repository

_MAX_WORDS = 100


def checkout_of(session: Session) -> Repository | None:
    return Repository.containing(os.fspath(session.folder)) or _project_of(session)


def checkouts_of(session: Session) -> list[Repository]:
    """The one that the agent is in comes first."""
    found = {repository.root: repository for repository in (checkout_of(session), _project_of(session)) if repository}
    for repository in list(found.values()):
        for root in Turn.peek(repository, session.id).record.get("elsewhere", []):
            if (other := Repository.containing(root)) and other.root == root:
                found.setdefault(root, other)
    return list(found.values())


def _project_of(session: Session) -> Repository | None:
    return Repository.containing(session.project) if session.project else None


def checkouts_named(session: Session, home: Repository, command: str) -> list[Repository]:
    """The repository's other worktrees, and its submodules, that a command has a path into."""
    if not any(os.path.isdir(os.path.join(home.common_dir, kind)) for kind in ("worktrees", "modules")):
        return []
    words = list(dict.fromkeys(re.findall(r"[\w./~@+-]+", command)))[:_MAX_WORDS]
    paths = [os.path.join(session.folder, os.path.expanduser(word)) for word in words]
    named = {each.root: each for path in paths if os.path.exists(path) and (each := Repository.containing(path))}
    named.pop(home.root, None)
    return [each for each in named.values() if (each.common_dir + os.sep).startswith(home.common_dir + os.sep)]


def link(session: Session, repository: Repository) -> None:
    """Both ways, since the agent may move to the other checkout before its turn ends."""
    home = checkout_of(session)
    for one, other in ((home, repository), (repository, home)) if home and home.root != repository.root else ():
        with Turn.open(one, session.id) as turn:
            turn.record["elsewhere"] = sorted({*turn.record.get("elsewhere", []), other.root})
