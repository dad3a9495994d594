"""A worktree on a new branch, where an agent works and commits without touching the user's checkout."""

import os
from collections.abc import Collection
from typing import NamedTuple, Self

from interlock.git.command import STAND_IN_IDENTITY, Git, GitError
from interlock.git.history import Commit, is_ancestor
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError

_GREP = ("grep", "--untracked", "--extended-regexp", "--line-number", "-I", "--no-color", "--no-recurse-submodules")
_NO_HOOKS = ("-c", "core.hooksPath=/dev/null")  # a hook may run the agent's code, so those are left to the caller


class Setting(NamedTuple):
    scope: str
    key: str
    value: str


class Worktree:
    def __init__(self, origin: Repository, folder: str, branch: str, base: str) -> None:
        self.base = base
        self.branch = branch
        self.repository = Repository.at(folder)
        self.hooks_directory = self.repository.hooks_folder
        self.origin = origin
        self._git = self.repository.git

    @classmethod
    def create(cls, origin: Repository, folder: str, branch: str) -> Self:
        """Check out the origin's HEAD in `folder`, on a new branch. No hook runs."""
        head = origin.head()
        if head is None:
            raise InterlockError("this repository has no commit to start from", "Commit something first.")
        origin.git.output(*_NO_HOOKS, "worktree", "add", "--quiet", "-b", branch, folder, head)
        return cls(origin, folder, branch, head)

    @classmethod
    def reopen(cls, origin: Repository, folder: str, branch: str) -> Self:
        """Return a branch's worktree, or a new one at its base if that has been removed.

        `return_to_branch` then runs git's filters as the branch has them, so the caller confines it.
        """
        if origin.root == folder:
            raise InterlockError("this is the run's own worktree", "Resume the run from your checkout.")
        base = _base_of(origin, branch)
        if not os.path.exists(folder):
            if f"worktree {folder}" in origin.git.records("worktree", "list", "--porcelain", "-z"):  # only deleted
                origin.git.output("worktree", "remove", folder)
            origin.git.output(*_NO_HOOKS, "worktree", "add", "--quiet", "--detach", folder, base)
        worktree = cls(origin, folder, branch, base)
        if worktree.repository.common_dir != origin.common_dir:
            raise InterlockError(f"{folder} is a worktree of another repository", "Resume the run from that one.")
        return worktree

    def discard(self) -> None:
        """Remove it and its branch, with all that is in them."""
        self.origin.git.output("worktree", "remove", "--force", self.repository.root)
        self.origin.git.output(*_NO_HOOKS, "update-ref", "-d", f"refs/heads/{self.branch}")

    def is_on_branch(self) -> bool:
        return self._git.text("symbolic-ref", "--quiet", "HEAD", allow=[1]) == f"refs/heads/{self.branch}"

    def return_to_branch(self) -> None:
        self._git.output(*_NO_HOOKS, "switch", "--quiet", self.branch)

    def stage_all(self) -> None:
        self._git.output("add", "--all")

    def stage_files_of(self, index: str) -> None:
        """Stage, as it is on disk, each file that this index or another one lists."""
        names = self._git.output("ls-files", "-z")
        names += self._git.with_variables(GIT_INDEX_FILE=index).output("ls-files", "-z")
        update = ("update-index", "--add", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin")
        self._git.output(*update, stdin=names)

    def files_named(self, *names: str) -> list[str]:
        return self._git.records("ls-files", "-z", "--", *(f":(glob)**/{name}" for name in names))

    def has_staged(self) -> bool:
        return bool(self._git.output("diff-index", "--cached", "--name-only", "HEAD", "--"))

    def commit(self, message: bytes) -> Commit:
        """Commit the index. No hook runs."""
        _with_identity(self._git).output(*_NO_HOOKS, "commit", "-q", "--file=-", stdin=message)
        return self.commits()[-1]

    def commits(self) -> list[Commit]:
        """Return the commits that the branch has gained, oldest first."""
        log = ("log", "-z", "--reverse", "--no-show-signature", "--format=%H %s")
        records = self.origin.git.records(*log, f"{self.base}..refs/heads/{self.branch}", "--")
        return [Commit(*record.split(" ", 1)) for record in records]

    def search(self, pattern: str, path: str) -> str:
        """Return the lines that match an extended regular expression, in all files that are not ignored."""
        wanted = ("-e", pattern, "--", f":(literal){path}")
        found = self._git.output("-c", "core.quotePath=false", *_GREP, *wanted, allow=[1])
        return found.decode(errors="replace")

    def files_holding(self, text: str) -> list[str]:
        return self._git.records("grep", "-z", "-l", "-I", "-F", "--no-color", "-e", text, allow=[1])

    def find_committed(self, values: Collection[str]) -> set[str]:
        """Return those of the values that a tracked file holds."""
        if not values:
            return set()
        grep = ("grep", "-h", "-I", "-F", "--no-color", "-f", "-")
        lines = os.fsdecode(self._git.output(*grep, allow=[1], stdin=os.fsencode("\n".join(values))))
        return {value for value in values if value in lines}

    def settings(self) -> list[Setting]:
        """Return git's settings here, in the order in which git reads them."""
        fields = self._git.records("config", "--list", "--show-scope", "-z")
        entries = (entry if "\n" in entry else f"{entry}\ntrue" for entry in fields[1::2])
        return [Setting(scope, *entry.split("\n", 1)) for scope, entry in zip(fields[::2], entries, strict=True)]

    def other_checkouts(self) -> list[str]:
        """Return the user's checkout, and the repository's main one if that is another."""
        main, state, *_ = self._git.records("worktree", "list", "--porcelain", "-z")
        roots = {main.removeprefix("worktree ")} if state != "bare" else set()
        return sorted((roots | {self.origin.root}) - {self.origin.git_dir, self.repository.common_dir})

    def left_out(self) -> list[str]:
        """Return the paths of the user's untracked and ignored files. A directory of nothing else is one path."""
        listing = ("ls-files", "-z", "--others", "--directory")
        return [os.path.join(root, name) for root in self.other_checkouts() for name in Git(root).records(*listing)]


def has_uncommitted_work(repository: Repository) -> bool:
    return repository.has_worktree and bool(repository.git.output("status", "--porcelain"))


def _base_of(origin: Repository, branch: str) -> str:
    """Return the commit that a branch was made at, or a later one that it has come to share with HEAD."""
    ref = f"refs/heads/{branch}"
    if not origin.find_commit(ref):
        raise InterlockError(
            f"this repository has no branch {branch}", "`git branch --list 'interlock/*'` lists the runs."
        )
    made_at = origin.git.text("reflog", "show", "--no-show-signature", "--format=%H", ref, "--").split()[-1:]
    shared = origin.merge_base("HEAD", ref)
    is_later = made_at and is_ancestor(origin, shared, made_at[0]) and is_ancestor(origin, made_at[0], ref)
    return made_at[0] if is_later else shared


def _with_identity(git: Git) -> Git:
    """Return git with the user's identity, or with a stand-in on a machine that has none, as in CI."""
    try:
        for role in ("AUTHOR", "COMMITTER"):
            git.output("var", f"GIT_{role}_IDENT")
    except GitError:
        return git.with_variables(**STAND_IN_IDENTITY)
    return git
