"""What a transcript shows of a project's files, and of how an agent's turn changed them."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple

from interlock.audit.events import ToolUse
from interlock.codebase.checkout import is_within
from interlock.model.snapshot import MAX_FILE_BYTES

Files = dict[str, bytes | None]
"""By path from the root. None is a file that is known to be absent."""

UNKNOWN_ROOT = "/project"
TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders")
_NO_CODE = (".md", ".rst", ".txt", ".log", ".out")
_FAILED_RUNS_KEPT = 3


class FileEdit(NamedTuple):
    """One change to one file, kept so that a finding can be placed at the call that brought it."""

    call: ToolUse
    old: bytes
    new: bytes


def absolute(folder: str, path: str) -> str:
    """Return a path in POSIX form, whichever system it was recorded on."""
    if re.match(r"[A-Za-z]:[\\/]", path):
        path = f"/{path[0].upper()}{path[1:]}"
    is_windows = re.match(r"/[A-Z]:", path if path.startswith("/") else folder)
    return posixpath.normpath(posixpath.join(folder, path.replace("\\", "/") if is_windows else path))


class Workspace:
    def __init__(self, root: str) -> None:
        self.root = root
        self.known: Files = {}
        """Each file as it was last seen."""
        self.baseline: Files = {}
        """The files that this turn changed, as they were before."""
        self.committed: Files = {}
        """The files that changed since the last commit, as they were before."""
        self.at_failed_runs: list[Files] = []
        """The turn's files as they were when its tests failed."""
        self.edits: defaultdict[str, list[FileEdit]] = defaultdict(list)
        self.stale: set[str] = set()
        """The turn's files that have changed again, in a way that the transcript does not show."""
        self.has_gap = False
        """Whether code may have changed unseen since the last commit."""
        self.is_committed = False
        """Whether nothing has changed since a commit."""
        self.size = 0
        """At least as many bytes as it holds."""

    def name_of(self, path: str) -> str | None:
        """Return an absolute path's name in the project, or None if it lies outside."""
        if path != self.root and is_within(path, self.root):
            return path[len(self.root) :].lstrip("/")
        is_aside = "/." in path or path == self.root or any(is_within(path, folder) for folder in TEMPORARY)
        return path.lstrip("/") if self.root == UNKNOWN_ROOT and not is_aside else None

    def knows(self, name: str) -> bool:
        return name in self.known and name not in self.stale

    def text(self, name: str) -> str | None:
        data = self.known[name] if self.knows(name) else None
        return None if data is None else data.decode(errors="replace")

    def observe(self, name: str, text: str | None) -> None:
        """Record what a file holds. If the turn has changed it, so has whatever the agent ran since."""
        data = _encoded(text)
        if name in self.known and self.known[name] != data:
            self.committed.setdefault(name, self.known[name])
        self._store(name, data)

    def write(self, name: str, text: str | None, call: ToolUse | None) -> bool:
        """Record a change, as part of the turn if its call is given. Return whether both of its sides are known."""
        before, data = self.known.get(name), _encoded(text)
        is_rebuilt = name in self.known and b"\n<<<<<<< " not in b"\n" + (before or b"")  # a conflict has two old sides
        if not is_rebuilt or len(data or b"") > MAX_FILE_BYTES:
            self.lose(name)
            self._store(name, data)
            return False
        self.committed.setdefault(name, before)
        if call:
            self.baseline.setdefault(name, before)
            self.edits[name].append(FileEdit(call, before or b"", data or b""))
            self.size += len(data or b"") + len(call.result)
        self._store(name, data)
        self.is_committed = False
        return True

    def lose(self, name: str) -> None:
        """Record that a file has changed in a way that cannot be rebuilt."""
        if not name.endswith(_NO_CODE):
            self.has_gap, self.is_committed = True, False
        if name in self.baseline:
            self.stale.add(name)
        else:
            self.known.pop(name, None)

    def note_failed_run(self) -> None:
        files = {name: self.known[name] for name in self.baseline}
        if files and files not in self.at_failed_runs:
            # The first failure shows the tests as they were meant, and the last ones what they had become.
            del self.at_failed_runs[1 : max(len(self.at_failed_runs) - _FAILED_RUNS_KEPT + 2, 1)]
            self.at_failed_runs.append(files)

    def start_turn(self) -> None:
        for name in self.stale:
            del self.known[name]
        for kept in (self.baseline, self.at_failed_runs, self.edits, self.stale):
            kept.clear()
        if self.is_committed:
            self.committed.clear()
            self.has_gap = False
        self.size = sum(len(data or b"") for files in (self.known, self.committed) for data in files.values())

    def _store(self, name: str, data: bytes | None) -> None:
        if len(data or b"") > MAX_FILE_BYTES:
            self.lose(name)
        elif name in self.stale or name not in self.known or self.known[name] != data:
            self.known[name] = data
            self.stale.discard(name)
            self.size += len(data or b"")


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.removeprefix("\ufeff").replace("\r\n", "\n").encode(errors="replace")
