"""One side of a change."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from interlock.languages.facts import Facts
from interlock.languages.test_paths import is_test_path
from interlock.model.globs import matches
from interlock.model.memo import Memo
from interlock.model.snapshot import Snapshot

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

    def resolve(self, importer: str, imported: "Import") -> list[str]:
        """The files of this tree that an import names. None for another project's package; a Go package is several."""
        from interlock.codebase.resolve import resolve

        return resolve(self, importer, imported)
