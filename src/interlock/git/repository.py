"""Finds a repository and names its commits."""

import os
from functools import cached_property

from interlock.git.command import Git, GitError
from interlock.model.disk_paths import portable, real_path
from interlock.model.errors import InterlockError

_REFS_ARE_NOT_FILES = "ref: refs/heads/.invalid"  # what the file `HEAD` then holds


class Repository:
    """One worktree of a repository, or a bare one."""

    def __init__(self, root: str, git_dir: str, git: Git | None = None) -> None:
        self.root = root
        self.git_dir = git_dir
        self.git = git or Git(root)

    @classmethod
    def containing(cls, path: str) -> "Repository | None":
        """Return the worktree that holds a path, which need not exist yet. Starts no process."""
        folder = real_path(path)
        while True:
            if git_dir := _git_dir_at(folder):
                return cls(folder, git_dir)
            if folder == (folder := os.path.dirname(folder)):
                return None

    @classmethod
    def at(cls, folder: str) -> "Repository":
        """Return the repository that a directory is in, bare or not, as git sees it."""
        return cls._ask(Git(os.path.abspath(folder)))

    @classmethod
    def here(cls) -> "Repository":
        """Return the repository that git would use now, with the temporary index that `commit -a` gives a hook."""
        names = [name for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE") if os.environ.get(name)]
        return cls._ask(Git(os.getcwd(), {name: os.path.abspath(os.environ[name]) for name in names}))

    @classmethod
    def _ask(cls, git: Git) -> "Repository":
        try:
            inside, _, git_dir = git.text("rev-parse", "--is-inside-work-tree", "--absolute-git-dir").partition("\n")
        except GitError as error:
            if "not a git repository" not in error.message:
                raise
            raise InterlockError(
                f"{git.folder} is not in a git repository", "Change to your project's folder, or run `git init`."
            ) from error
        git_dir = real_path(git_dir)
        root = real_path(git.text("rev-parse", "--show-toplevel")) if inside == "true" else git_dir
        return cls(root, git_dir, Git(root, git.variables))

    @property
    def has_worktree(self) -> bool:
        return self.root != self.git_dir

    @cached_property
    def common_dir(self) -> str:
        """The git directory that all worktrees share."""
        return portable(os.path.normpath(os.path.join(self.git_dir, self.control_file("commondir") or ".")))

    @cached_property
    def hooks_folder(self) -> str:
        return portable(os.path.normpath(os.path.join(self.root, self.git.text("rev-parse", "--git-path", "hooks"))))

    def relative(self, path: str) -> str:
        return portable(os.path.relpath(real_path(path), self.root))

    def root_refs(self, *names: str) -> dict[str, str]:
        """Return the commit of each of these refs that exists, such as `CHERRY_PICK_HEAD`.

        Only git's `files` format keeps them as files. `MERGE_HEAD` is no ref, and is a `control_file` in every format.
        """
        if self.control_file("HEAD") != _REFS_ARE_NOT_FILES:
            return {name: commit for name in names if (commit := self.control_file(name))}
        # `rev-parse` would fall back on a branch or a tag of the same name.
        listed = self.git.text("for-each-ref", "--include-root-refs", "--format=%(refname) %(objectname)", *names)
        return dict(line.partition(" ")[::2] for line in listed.splitlines())

    def control_file(self, name: str) -> str | None:
        """Return the text of a file that git keeps for this worktree, such as `MERGE_HEAD`."""
        try:
            with open(os.path.join(self.git_dir, name), "rb") as file:
                return os.fsdecode(file.read()).strip()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def find_commit(self, revision: str) -> str | None:
        found = self.git.text(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", allow=[1]
        )
        return found or None

    def commit(self, revision: str) -> str:
        if found := self.find_commit(revision):
            return found
        hint = self._deepen_hint() or "Check the spelling; a remote's branch needs `git fetch` first."
        raise InterlockError(f"unknown revision `{revision}`", hint)

    def head(self) -> str | None:
        """Return HEAD's commit, or None before the first one. Raise if the branch points at a lost commit."""
        if found := self.find_commit("HEAD"):
            return found
        self.git.output("status", "--porcelain", "--untracked-files=no")  # fails where HEAD is damaged
        if self.git.text("rev-parse", "--verify", "--quiet", "HEAD", allow=[1]):
            raise GitError("HEAD names a commit that cannot be read", "Run `git fsck`.")
        branch = self.git.text("symbolic-ref", "--quiet", "HEAD", allow=[1])  # fails where the ref is empty
        if branch and self.git.attempt("reflog", "exists", branch, allow=[1])[0] == 0:
            hint = "Point it at its last commit, which is at the end of .git/logs/HEAD, and run `git fsck`."
            raise GitError("the current branch's ref is lost", hint)
        return None

    def empty_tree(self) -> str:
        return self.git.text("hash-object", "-t", "tree", "--stdin")

    def merge_base(self, base: str, head: str) -> str:
        if found := self.git.text("merge-base", self.commit(base), self.commit(head), allow=[1]):
            return found
        hint = self._deepen_hint() or "Name a base that shares history with the head."
        raise InterlockError(f"`{base}` and `{head}` have no merge base", hint)

    def setting(self, name: str) -> str | None:
        return self.git.text("config", "--get", name, allow=[1]) or None

    def _deepen_hint(self) -> str:
        if not os.path.exists(os.path.join(self.common_dir, "shallow")):
            return ""
        return "This clone is shallow. Run: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"


def _git_dir_at(folder: str) -> str | None:
    marker = portable(os.path.join(folder, ".git"))
    if any(os.path.exists(os.path.join(marker, name)) for name in ("HEAD", "objects")):  # git skips an empty folder
        return marker
    if not os.path.isfile(marker):
        return None
    with open(marker, "rb") as file:  # a linked worktree or a submodule: "gitdir: PATH"
        return real_path(os.path.join(folder, os.fsdecode(file.read()).removeprefix("gitdir:").strip()))
