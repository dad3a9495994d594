"""A project's files at one moment, wherever they are kept."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from interlock.model.globs import matches_pathspec
from interlock.model.verdict import Skipped

MAX_FILE_BYTES = 4_000_000


class Snapshot(Protocol):
    """Paths are relative to the root and use `/`. Only regular files count: a link or a submodule is absent."""

    def read(self, path: str) -> bytes | None:
        """None if there is no such file. Stops one byte past `MAX_FILE_BYTES`, so that a reader can tell."""

    def exists(self, path: str) -> bool: ...

    def paths(self) -> list[str]: ...

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        """The files that hold any of the words. In a pattern such as `*.py`, `*` also matches `/`."""


class Overlay:
    """A snapshot with some files replaced, and with those given as None removed."""

    def __init__(self, under: Snapshot | None, files: Mapping[str, bytes | None]) -> None:
        self.under = under
        self.files = files

    def read(self, path: str) -> bytes | None:
        if path in self.files or self.under is None:
            return self.files.get(path)
        return self.under.read(path)

    def exists(self, path: str) -> bool:
        if path in self.files or self.under is None:
            return self.files.get(path) is not None
        return self.under.exists(path)

    def paths(self) -> list[str]:
        own = [path for path, data in self.files.items() if data is not None]
        return self._beside(own, self.under.paths() if self.under else [])

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        own = [path for path, data in self.files.items() if matches_pathspec(path, patterns) and holds_any(data, words)]
        return self._beside(own, self.under.grep(words, patterns) if self.under else [])

    def _beside(self, own: list[str], under: list[str]) -> list[str]:
        return sorted(own + [path for path in under if path not in self.files])


def holds_any(data: bytes | None, words: Sequence[str]) -> bool:
    return data is not None and any(word.encode(errors="surrogateescape") in data for word in words)


class Comparison(NamedTuple):
    """Two snapshots, and the paths at which they may differ."""

    old: Snapshot
    new: Snapshot
    paths: Sequence[str]
    root: str = ""
    """The checkout's folder, where there is one."""
    skipped: tuple[Skipped, ...] = ()
