"""The repository as it was when a call was made, as far as that can still be told."""

import os
from datetime import datetime

from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.git.snapshots import Stored


class History:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._head = repository.head()
        self._trees: dict[str, Tree] = {}

    def before_change(self, path: str, time: datetime) -> Tree | None:
        """Return the last commit before `time`, if the file has been written since and git has so old a commit."""
        git, seconds = self._repository.git, int(time.timestamp())
        if self._head is None or os.path.getmtime(os.path.join(self._repository.root, path)) < seconds:
            return None
        commit = git.text("rev-list", "--max-count=1", "--first-parent", f"--min-age={seconds}", self._head, "--")
        return self._trees.setdefault(commit, Tree(Stored(git, commit))) if commit else None
