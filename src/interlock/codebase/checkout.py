"""What a command rule may ask about the place where a command would run."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from interlock.git.repository import Repository
from interlock.model.disk_paths import Spellings
from interlock.model.memo import Memo
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.policy.gate_paths import with_gate_spelling

if TYPE_CHECKING:
    from interlock.git.local_work import LocalWork

_MAX_LISTED = 1_000


class Checkout(Memo):
    """Its methods take absolute paths, since a command can reach outside the repository. None of them writes."""

    def __init__(
        self, repository: Repository, folder: str, made_by_agent: frozenset[str] = frozenset(), turn_began: float = 0
    ) -> None:
        self._turn_began = turn_began
        self.repository = repository
        self.folder = folder
        """Where the command starts."""
        self.made_by_agent = made_by_agent
        """Paths whose uncommitted content is wholly the agent's own, and the ids of such commits and stashes."""
        self._spellings = Spellings()
        self.home = self._spellings.real_path(os.path.expanduser("~"))
        temporary = os.environ.get("TEMP" if sys.platform == "win32" else "TMPDIR") or "/tmp"
        self.temporary = self._spellings.real_path(temporary)
        self._real_folders: dict[str, str] = {}
        self._works: dict[str, LocalWork | None] = {}

    def work_at(self, path: str) -> "LocalWork | None":
        """The work in the repository that holds a path. A throw-away repository holds none."""
        from interlock.git.local_work import LocalWork

        if path not in self._works:
            repository = Repository.containing(path)
            if repository is None or self._is_throwaway(repository):
                self._works[path] = None
            else:
                self._works[path] = self._works.setdefault(repository.root, LocalWork(repository))
        return self._works[path]

    def is_temporary(self, path: str) -> bool:
        folders = (self.temporary, "/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp")
        # Windows keeps its temporary folder in the home, and a test may keep a home in a temporary folder.
        holders = [folder for folder in (self.home, *folders) if is_within(path, folder)]
        return max(holders, key=len, default=self.home) != self.home

    def _is_throwaway(self, repository: Repository) -> bool:
        """One in a temporary folder, or cloned inside this one, unless it is a worktree or a submodule of this one."""
        if is_within(repository.common_dir, self.repository.common_dir):
            return False
        return self.is_temporary(repository.root) or is_within(repository.root, self.repository.root)

    def has_variable(self, name: str) -> bool:
        return bool(os.environ.get(name))

    def real(self, path: str) -> str:
        """A path with its links resolved. Files come by the thousand, so each folder is resolved once."""
        if sys.platform == "win32" and path.startswith("/dev/"):  # Git Bash has these
            return path
        parent, name = os.path.split(path + "/" if path[1:] == ":" else path)
        if parent not in self._real_folders:
            self._real_folders[parent] = self._spellings.real_path(parent)
        path = self.child(self._real_folders[parent], name)
        return self._spellings.real_path(path) if os.path.islink(path) else path

    def child(self, folder: str, name: str) -> str:
        """The path of a name in a real folder. Where the file system takes several spellings, it is always the same."""
        path, start = self._spellings.child(folder, name), f"{self.repository.root}/"
        return start + with_gate_spelling(path[len(start) :], self.repository.root) if path.startswith(start) else path

    def stamp(self, path: str) -> tuple[int, int] | None:
        """Return a file's size and modification time."""
        return (about.st_size, about.st_mtime_ns) if self.exists(path) and (about := os.lstat(path)) else None

    def is_new(self, path: str) -> bool:
        """Return whether a file is known to have been created in this turn. Git cannot say that of an ignored one."""
        if not self._turn_began or not self.exists(path) or (about := os.lstat(path)).st_ctime < self._turn_began:
            return False
        return float(getattr(about, "st_birthtime", 0) or _birth_time(path)) >= self._turn_began

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def is_link(self, path: str) -> bool:
        return os.path.islink(path)

    def read(self, path: str) -> bytes | None:
        """None for all but a readable file in a repository or a temporary folder. Stops past `MAX_FILE_BYTES`."""
        in_reach = self.is_temporary(path) or self.work_at(os.path.dirname(path))
        if not (in_reach and os.path.isfile(path) and os.access(path, os.R_OK)):
            return None
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES + 1)

    def names(self, folder: str) -> list[str]:
        return os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []

    def walk(self, folder: str, leaves_out: Callable[[str], bool] = lambda name: False) -> list[str]:
        """The first thousand or so files in a folder that git cannot list. `leaves_out` is asked of each subfolder."""
        files: list[str] = []
        for count, (parent, folders, names) in enumerate(os.walk(folder)):
            folders[:] = [name for name in folders if not leaves_out(name)]
            files += [f"{parent.rstrip('/')}/{name}" for name in names]
            if count + len(files) > _MAX_LISTED:
                break
        return files


def _birth_time(path: str) -> float:
    """Return when a file was created, or 0 if that is not known. On Linux, Python cannot tell and `stat` can."""
    from interlock.model.spawn import run

    try:
        return float(run(["stat", "-c", "%.9W", "--", path], {**os.environ, "LC_ALL": "C"})[1])
    except (OSError, ValueError):
        return 0


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
