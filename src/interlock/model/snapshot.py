"""A project's files at one moment, wherever they are kept."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from interlock.model.globs import matches_pathspec
from interlock.model.text import decode, is_binary
from interlock.model.verdict import Skipped

MAX_FILE_BYTES = 4_000_000
CHUNK_BYTES = 1 << 20
_CUT_MARK = b"\n[cut short; git object] "


class Snapshot(Protocol):
    """A set of files. Paths are relative to the root and use `/`. A link or a submodule counts as absent."""

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if there is no such file. One past `MAX_FILE_BYTES` is `cut_short`."""

    def stream(self, path: str, blob: str) -> Iterator[bytes] | None:
        """Return the whole of a file that `read` cut short, in chunks. None if that version can no longer be had."""

    def exists(self, path: str) -> bool: ...

    def paths(self) -> list[str]: ...

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        """Return the files that hold any of the words. In a pattern such as `*.py`, `*` also matches `/`."""


class Overlay:
    """A snapshot with some files replaced, and with those given as None removed."""

    def __init__(self, under: Snapshot | None, files: Mapping[str, bytes | None]) -> None:
        self.under = under
        self.files = files

    def read(self, path: str) -> bytes | None:
        if path in self.files or self.under is None:
            return self.files.get(path)
        return self.under.read(path)

    def stream(self, path: str, blob: str) -> Iterator[bytes] | None:
        return self.under.stream(path, blob) if self.under else None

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


def cut_short(head: bytes, size: int, blob: Callable[[], str]) -> bytes:
    """Return the stand-in for a large file: its first `MAX_FILE_BYTES + 1` bytes and, for text, its object id and size.

    So two versions differ wherever their change lies, and a copy of one still leads to the whole.
    """
    return head if is_binary(decode(head[:8000])) else head + _CUT_MARK + f"{blob()} {size}".encode()


def whole_of(data: bytes) -> tuple[str, int]:
    """Return the object id and size of a text file that was cut short. For any other, no id and the size of `data`."""
    if not data.startswith(_CUT_MARK, MAX_FILE_BYTES + 1):
        return "", len(data)
    blob, size = data[MAX_FILE_BYTES + 1 + len(_CUT_MARK) :].split()
    return blob.decode(), int(size)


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
    uncommitted: "Callable[[], Comparison] | None" = None
    """For an agent's turn, compares the last commit with the files on disk."""
    agent_paths: frozenset[str] = frozenset()
    """For an agent's turn, the files that hold its work, from earlier turns too."""
