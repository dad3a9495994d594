"""The machine that a recorded command ran on, as far as the transcript shows it. The shell rules simulate on this."""

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from interlock.audit.conduct.workspace import TEMPORARY, Workspace
from interlock.codebase.checkout import Checkout, is_within
from interlock.git.command import Git
from interlock.git.local_work import LocalWork
from interlock.git.repository import Repository

_UNSEEN_FILES = "*"
"""In a directory's listing, stands for the files that were never seen."""


class _SilentGit(Git):
    """Starts no process, and knows of no commit and no uncommitted work. So no rule can claim that any was lost."""

    def attempt(self, *arguments: str, allow: Sequence[int] = (), stdin: bytes = b"") -> tuple[int, bytes]:
        return 0, b""


class _RecordedRepository(Repository):
    def control_file(self, name: str) -> str | None:
        return None


class _RecordedWork(LocalWork):
    def __init__(self, checkout: "RecordedCheckout") -> None:
        super().__init__(checkout.repository)
        self._checkout = checkout

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(self._checkout.present)

    @cached_property
    def hooks_folder(self) -> str:
        return f"{self.repository.git_dir}/hooks"

    def under(self, folder: str) -> list[str]:
        self._checkout.was_listed = True
        return [*super().under(folder), posixpath.join(folder, _UNSEEN_FILES)]


class RecordedCheckout(Checkout):
    """Never looks at this machine. A path in the project that was never seen is taken to be there, unless hidden."""

    def __init__(self, workspace: Workspace, folder: str) -> None:
        root = workspace.root
        super().__init__(_RecordedRepository(root, f"{root}/.git", _SilentGit(root)), folder)
        home = re.match(r"(/\w:)?/(Users|home)/[^/]+|/root\b", root)
        self.home, self.temporary = home[0] if home else "/home/user", "/tmp"
        self.was_listed = False
        """Whether the line chose files from a directory, which may hold more than were seen."""
        self._workspace = workspace
        self._work = _RecordedWork(self)

    @cached_property
    def present(self) -> list[str]:
        return [name for name, data in self._workspace.known.items() if data is not None]

    def work_at(self, path: str) -> LocalWork | None:
        return self._work if is_within(path, self.repository.root) else None

    def is_temporary(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in TEMPORARY)

    def has_variable(self, name: str) -> bool:
        return True

    def real(self, path: str) -> str:
        return path

    def stamp(self, path: str) -> tuple[int, int] | None:
        return None

    def exists(self, path: str) -> bool:
        name = self._workspace.name_of(path)
        if name in self._workspace.known:
            return self._workspace.known[name] is not None
        return self.is_folder(path) or (name is not None and not name.startswith("."))

    def is_folder(self, path: str) -> bool:
        name = self._workspace.name_of(path)
        if name in self._workspace.known or is_within(path, f"{self.repository.git_dir}/hooks/"):
            return path.endswith("/.git/hooks")
        if is_within(self.folder, path) or is_within(self.repository.git_dir, path):
            return True
        holds_files = name is not None and any(each.startswith(f"{name}/") for each in self.present)
        return holds_files or not re.search(r"[.*]", posixpath.basename(path))

    def is_link(self, path: str) -> bool:
        return False

    def read(self, path: str) -> bytes | None:
        name = self._workspace.name_of(path)
        return self._workspace.known[name] if name and self._workspace.knows(name) else None

    def names(self, folder: str) -> list[str]:
        if not self.work_at(folder):
            return []
        self.was_listed = True
        paths = (f"{self.repository.root}/{name}" for name in self.present)
        return list({path[len(folder) + 1 :].partition("/")[0] for path in paths if is_within(path, folder)})

    def walk(self, folder: str, leaves_out: Callable[[str], bool] = lambda name: False) -> list[str]:
        return []
