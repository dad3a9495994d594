"""One side of a change."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from interlock.languages.facts import Facts
from interlock.languages.test_paths import has_inline_tests, is_test_path
from interlock.model.globs import matches
from interlock.model.memo import Memo
from interlock.model.snapshot import CHUNK_BYTES, Snapshot, whole_of

if TYPE_CHECKING:
    from interlock.model.facts import Import


class Tree(Memo):
    """A project's files as facts. It is lazy and read-only, and it is all the I/O that a rule has."""

    def __init__(self, snapshot: Snapshot, test_paths: Sequence[str] = ()) -> None:
        self.snapshot = snapshot
        self.test_paths = test_paths
        self._facts: dict[str, Facts | None] = {}
        self._exists: dict[str, bool] = {}

    def facts(self, path: str) -> Facts | None:
        if path not in self._facts:
            data = self.snapshot.read(path)
            self._facts[path] = None if data is None else Facts(path, data)
        return self._facts[path]

    def text(self, path: str) -> str | None:
        facts = self.facts(path)
        return facts.text if facts else None

    def whole(self, facts: Facts) -> Iterator[bytes] | None:
        """All of a file in chunks, however large. None if only its start was kept."""
        if blob := whole_of(facts.data)[0]:
            return self.snapshot.stream(facts.path, blob)
        return (facts.data[start : start + CHUNK_BYTES] for start in range(0, len(facts.data), CHUNK_BYTES))

    def exists(self, path: str) -> bool:
        if path not in self._exists:  # resolving imports asks about the same few paths over and over
            self._exists[path] = self.snapshot.exists(path)
        return self._exists[path]

    def paths(self) -> list[str]:
        return self.snapshot.paths()

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        """The files that hold any of the words: the candidates that are worth parsing."""
        return self.snapshot.grep(words, patterns)

    def is_test(self, path: str) -> bool:
        return is_test_path(path) or matches(path, self.test_paths)

    def has_test_code(self, facts: Facts) -> bool:
        """Whether it has tests or their helpers, in a language that is read."""
        return facts.language is not None and (self.is_test(facts.path) or has_inline_tests(facts.path, facts.text))

    def resolve(self, importer: str, imported: "Import") -> list[str]:
        """The files of this tree that an import names. None for another project's package; a Go package is several."""
        from interlock.codebase.resolve import resolve

        return resolve(self, importer, imported)
