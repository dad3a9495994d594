"""Answers questions about work that exists in one place only: uncommitted files, stashes, unmerged commits."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import Literal

from interlock.git.command import Git
from interlock.git.repository import Repository
from interlock.git.snapshots import Stored
from interlock.git.status import ignored
from interlock.model.disk_paths import real_path
from interlock.model.errors import InterlockError

_MAX_QUESTIONS = 400

FileState = Literal["staged", "unstaged", "untracked", "ignored", "deleted"]


class LocalWork:
    """A checkout's state. Paths start at the root. An ignored directory, or a nested repository, is one path."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.root = repository.root
        self._questions = 0
        self._commits: dict[str, str | None] = {}

    @property
    def _git(self) -> Git:
        self._questions += 1
        if self._questions > _MAX_QUESTIONS:
            raise InterlockError("the command has too many git steps to check", "Split it into smaller commands.")
        return self.repository.git

    @cached_property
    def states(self) -> dict[str, FileState]:
        """Each path that is not as HEAD has it. What a merge in progress staged, or left in conflict, is git's own."""
        merging = self.repository.control_file("MERGE_HEAD") or self.repository.root_refs(
            "CHERRY_PICK_HEAD", "REVERT_HEAD"
        )
        status = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
        states: dict[str, FileState] = {}
        for record in self._git.records(*status, "--ignore-submodules=all"):
            code, path = record[:2], record[3:].removesuffix("/")
            if code in ("??", "!!"):
                states[path] = "untracked" if code == "??" else "ignored"
            elif "D" in code:
                states[path] = "deleted"
            elif "U" not in code and code != "AA" and not (merging and code[1] == " "):
                states[path] = "staged" if code[1] == " " else "unstaged"
        return states

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(self._git.records("ls-files", "-z"))

    def under(self, folder: str) -> list[str]:
        """Return the paths on disk in a directory, which is the empty string for the root."""
        start = bisect_left(self._present, folder)
        nearby = takewhile(lambda path: path.startswith(folder), islice(self._present, start, None))
        return [path for path in nearby if not folder or path[len(folder) :][:1] in ("", "/")]

    @cached_property
    def _present(self) -> list[str]:
        return sorted(path for path in {*self.tracked, *self.states} if self.states.get(path) != "deleted")

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Return those of the paths that git would ignore, whether or not they exist."""
        return ignored(self._git, paths)

    @cached_property
    def hooks_folder(self) -> str:
        return real_path(os.path.join(self.root, self._git.text("rev-parse", "--git-path", "hooks")))

    @cached_property
    def settings(self) -> dict[str, str]:
        """Git's configuration, with section and key in lower case."""
        return dict(record.partition("\n")[::2] for record in self._git.records("config", "-z", "--list"))

    def all_values(self, key: str) -> list[str]:
        """Return the values of a setting that may be given several times."""
        return self._git.records("config", "-z", "--get-all", key) if key in self.settings else []

    @cached_property
    def branch(self) -> str:
        """The current branch, or `HEAD` when there is none."""
        return self._git.text("symbolic-ref", "--quiet", "--short", "HEAD", allow=[1]) or "HEAD"

    @cached_property
    def refs(self) -> dict[str, str]:
        """Every ref but the symbolic ones, with the object that it names."""
        lines = self._git.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)").splitlines()
        return {fields[0]: fields[1] for fields in map(str.split, lines) if len(fields) == 2}

    def commit(self, revision: str) -> str | None:
        """Return the commit that a revision names, or None. Git itself fails on a missing upstream or log entry."""
        if "@{" in revision:
            name, _, suffix = revision.partition("@{")
            upstream = self.upstream(name or self.branch) if suffix in ("u}", "upstream}") else None
            return self.refs.get(upstream or "")
        if revision not in self._commits and revision.isprintable() and ":" not in revision and len(revision) < 256:
            found = self._git.text("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^0", allow=[1])
            self._commits[revision] = found if found.isalnum() else None  # `^main` and `a..b` name no one commit
        return self._commits.get(revision)

    def upstream(self, branch: str) -> str | None:
        """Return the remote-tracking ref that a branch follows, whether or not it still exists."""
        remote, merge = (self.settings.get(f"branch.{branch}.{key}") for key in ("remote", "merge"))
        return f"refs/remotes/{remote}/{merge.removeprefix('refs/heads/')}" if remote and merge else None

    def content(self, commit: str, path: str) -> bytes | None:
        return Stored(self._git, commit, {}).read(path)

    def changed(self, old: str, new: str) -> list[str]:
        return self._git.records("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)

    def commits_beyond(self, tip: str, kept: Sequence[str]) -> set[str]:
        """Return the commits that `tip` reaches, and none of `kept`."""
        revisions = "".join(f"^{commit}\n" for commit in kept) + tip
        return set(self._git.output("rev-list", "--stdin", stdin=revisions.encode()).decode().split())

    def holds_changes_of(self, keeper: str, tip: str) -> bool:
        """Return whether `keeper` has each file as `tip` left it, as it does after a squash or a rebase."""
        base = self._git.text("merge-base", keeper, tip, allow=[1])
        return bool(base) and set(self.changed(base, tip)).isdisjoint(self.changed(keeper, tip))

    @cached_property
    def stashes(self) -> list[str]:
        """The commit of each stash entry, newest first."""
        return self._git.text("rev-list", "-g", "refs/stash", "--").split() if "refs/stash" in self.refs else []

    def stashed_files(self, stash: str) -> Iterator[tuple[str, bytes, bytes]]:
        """Yield each file in a stash entry, with its content before the stashed change and after it."""
        sides = [(f"{stash}^1", stash)]
        if untracked := self.commit(f"{stash}^3"):
            sides.append((self.repository.empty_tree(), untracked))
        for old, new in sides:
            before, after = Stored(self._git, old, {}), Stored(self._git, new, {})
            for path in self.changed(old, new):
                yield path, before.read(path) or b"", after.read(path) or b""
