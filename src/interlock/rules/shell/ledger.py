"""What git holds of one worktree as a command line goes on: which work is still unsaved, and where the rest went."""

from functools import cached_property
from posixpath import basename

from interlock.git.work import State, Work


class Stash:
    """What dropping an entry would lose: a real entry's commit, or the user's work in one that the line made."""

    def __init__(self, commit: str = "", work: dict[str, State] | None = None) -> None:
        self.commit = commit
        self.work = work or {}


class Ledger:
    """Paths are absolute. `git stash && git reset --hard` loses nothing, which only the order of the two shows."""

    def __init__(self, work: Work, made_by_agent: frozenset[str]) -> None:
        self.work = work
        self.made_by_agent = made_by_agent
        """Paths, commits and stashes that hold only the agent's own work."""
        self.switched_to = ""
        """The branch that the line has checked out."""
        self.committed: list[str] = []
        """The user's files that the line has committed."""
        self.kept: set[str] = set()
        """Branches whose commits the line has merged, pushed or given another name."""
        self.piped: list[str] = []
        """The files of the last `git diff`, which `git apply -R` would undo."""

    @property
    def branch(self) -> str:
        return self.switched_to or self.work.branch

    @cached_property
    def unsaved(self) -> dict[str, State]:
        """Uncommitted work that the agent did not make. Of ignored files, only `.env` ones cannot be built again."""
        return {
            f"{self.work.root}/{name}": state
            for name, state in self.work.states.items()
            if name not in self.made_by_agent
            and state != "deleted"
            and (state != "ignored" or basename(name).split(".")[:2] == ["", "env"])
        }

    @cached_property
    def stashes(self) -> list[Stash]:
        """Newest first."""
        return [Stash("" if commit in self.made_by_agent else commit) for commit in self.work.stashes]

    @property
    def stashed(self) -> list[str]:
        return [path for entry in self.stashes for path in entry.work]

    def take(self, paths: list[str]) -> dict[str, State]:
        """Stop counting these as unsaved."""
        return {path: self.unsaved.pop(path) for path in paths}
