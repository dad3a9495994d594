"""One side of a change."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from interlock.languages.source_file import SourceFile
from interlock.languages.test_paths import has_inline_tests, is_test_path
from interlock.model.globs import matches
from interlock.model.memo import Memo
from interlock.model.snapshot import CHUNK_BYTES, Snapshot, whole_of

if TYPE_CHECKING:
    from interlock.model.code import Import

_FILES: "WeakValueDictionary[tuple[str, bytes], SourceFile]" = WeakValueDictionary()


def _shared_file(path: str, data: bytes) -> SourceFile:
    """Return the one object for this version of a file, so that it is parsed once however many trees hold it."""
    return _FILES.setdefault((path, data), SourceFile(path, data))


class Tree(Memo):
    """A project's files on one side of a change. It is lazy and read-only, and it is all the I/O that a rule has."""

    def __init__(self, snapshot: Snapshot, test_paths: Sequence[str] = ()) -> None:
        self.snapshot = snapshot
        self.test_paths = test_paths
        self._files: dict[str, SourceFile | None] = {}
        self._exists: dict[str, bool] = {}
        self._is_test: dict[str, bool] = {}

    def file(self, path: str) -> SourceFile | None:
        if path not in self._files:
            data = self.snapshot.read(path)
            self._files[path] = None if data is None else _shared_file(path, data)
        return self._files[path]

    def text(self, path: str) -> str | None:
        file = self.file(path)
        return file.text if file else None

    def whole(self, file: SourceFile) -> Iterator[bytes] | None:
        """Return all of a file in chunks, however large, or None if only its start was kept."""
        if blob := whole_of(file.data)[0]:
            return self.snapshot.stream(file.path, blob)
        return (file.data[start : start + CHUNK_BYTES] for start in range(0, len(file.data), CHUNK_BYTES))

    def exists(self, path: str) -> bool:
        if path not in self._exists:  # resolving imports asks about the same few paths over and over
            self._exists[path] = self.snapshot.exists(path)
        return self._exists[path]

    def paths(self) -> list[str]:
        return self.snapshot.paths()

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        """Return the files that hold any of the words: the candidates that are worth parsing."""
        return self.snapshot.grep(words, patterns)

    def is_test(self, path: str) -> bool:
        if path not in self._is_test:
            self._is_test[path] = is_test_path(path) or matches(path, self.test_paths)
        return self._is_test[path]

    def has_test_code(self, file: SourceFile) -> bool:
        """Return whether a file has tests or their helpers, in a language whose tests are read."""
        is_read = file.language is not None and file.language.has("outline")
        return is_read and (self.is_test(file.path) or has_inline_tests(file.path, file.text))

    def resolve(self, importer: str, imported: "Import") -> list[str]:
        """Return the files that an import names: none for another project's package, several for a Go package."""
        from interlock.codebase.resolve import resolve

        return resolve(self, importer, imported)
