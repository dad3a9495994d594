"""The file system that bubblewrap shows a command: nothing but the system, the toolchains and the worktree."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from interlock.agent.coding.toolchains import SYSTEM, is_inside
from interlock.git.repository import Repository

# What git reads in the directory that all worktrees share. Its settings and other worktrees' state are left out.
_SHARED_GIT_FILES = ("HEAD", "objects", "packed-refs", "reftable", "shallow", "info", "hooks", "lfs/objects")
# What tells git where the repository and the branch are, and the gates' own state.
_CONTROL_FILES = ("commondir", "gitdir", "HEAD", "interlock")
_SYSTEM_LOGINS = [Path("/etc", name) for name in ("environment", "gitconfig", "pip.conf", "npmrc")]


class Mounts:
    """Collects mounts in any order, and gives them to bubblewrap with each directory before what is inside it."""

    def __init__(self, blank: Path) -> None:
        """`blank` is an empty file, to be shown in place of a hidden one."""
        self._blank = blank
        self._mounts: dict[Path, list[str]] = {}

    def add(self, option: str, path: Path, source: Path | None = None) -> None:
        self._mounts[path] = [option, str(source or path), str(path)]

    def hide(self, path: Path) -> None:
        if path.is_dir():
            self._mounts[path] = ["--tmpfs", str(path)]
        elif path.is_file():
            self.add("--ro-bind", path, self._blank)

    def words(self) -> list[str]:
        return [word for path in sorted(self._mounts) for word in self._mounts[path]]

    def show_system(self) -> None:
        """Show the system's directories, less what only some users may read of its settings."""
        for path in (*SYSTEM, Path("/etc/resolv.conf").resolve()):
            self.add("--ro-bind-try", path)
        self.hide(Path("/var/tmp"))
        for path in (*_SYSTEM_LOGINS, *_private_files(Path("/etc"))):
            if not path.is_symlink():
                self.hide(path)

    def show_toolchains(self, paths: Iterable[Path], hidden: Sequence[Path]) -> None:
        """Hide these directories but for the `paths`. One that is a project still hides its `.env` and `.git`."""
        for directory in hidden:
            self.hide(directory)
        for path in paths:
            if is_inside(path, hidden) or not is_inside(path, SYSTEM):
                self.add("--ro-bind-try", path)
                for private in (*path.glob(".env*"), *path.glob(".git")):
                    if not private.is_symlink():
                        self.hide(private)

    def show_worktree(self, repository: Repository, config: Path) -> None:
        """Let commands write the worktree and its index, and read history. `config` stands in for git's settings."""
        root, git_dir, shared = Path(repository.root), Path(repository.git_dir), Path(repository.common_dir)
        self.hide(shared)
        refs = [path for path in (shared / "refs").iterdir() if path.is_dir()]  # so not the user's stash
        for path in (*(shared / name for name in _SHARED_GIT_FILES), *refs, *alternates(shared / "objects")):
            self.add("--ro-bind-try", path)
        self.add("--ro-bind", shared / "config", config)
        self.add("--bind", root)
        self.add("--bind", git_dir)
        for path in (root / ".git", *(git_dir / name for name in _CONTROL_FILES)):
            self.add("--ro-bind-try", path)
        (git_dir / "config.worktree").touch()  # or a command could write settings that git obeys outside
        self.hide(git_dir / "config.worktree")

    def link_to_worktree(self, checkout: Path, worktree: Path) -> None:
        """Fill a hidden checkout with links to the worktree, so that whatever still names it gets the new code."""
        for entry in worktree.iterdir():
            path = checkout / entry.name
            if entry.name == ".git" or path in self._mounts:
                continue
            if not any(mount.is_relative_to(path) for mount in self._mounts):
                self.add("--symlink", path, entry)
            elif entry.is_dir():
                self.link_to_worktree(path, entry)


def _private_files(directory: Path) -> Iterator[Path]:
    """Yield what this user may read in a directory, and others may not."""
    for entry in list(os.scandir(directory)):
        if entry.is_symlink() or not os.access(entry, os.R_OK):
            continue
        if not entry.stat().st_mode & stat.S_IROTH:
            yield Path(entry)
        elif entry.is_dir():
            yield from _private_files(Path(entry))


def alternates(objects: Path) -> Iterator[Path]:
    """Yield the object directories that a clone made with `--shared` or `--reference` borrows from."""
    listing = objects / "info/alternates"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        yield (borrowed := (objects / line).resolve())
        yield from alternates(borrowed)
