"""Trees that are made of other trees. They share each file's facts, so nothing is parsed twice."""

import posixpath
from collections.abc import Collection, Sequence

from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.model.snapshot import Snapshot


class Shifted(Tree):
    """Another checkout, with each file at its path from this one's root."""

    def __init__(self, snapshot: Snapshot, folder: str) -> None:
        super().__init__(snapshot)
        self.prefix = f"{folder}/"

    def file(self, path: str) -> SourceFile | None:
        if path not in self._files:
            data = self.snapshot.read(path.removeprefix(self.prefix))
            self._files[path] = None if data is None else SourceFile(path, data)
        return self._files[path]

    def exists(self, path: str) -> bool:
        return self.snapshot.exists(path.removeprefix(self.prefix))

    def paths(self) -> list[str]:
        return [self.prefix + path for path in self.snapshot.paths()]

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        return [self.prefix + path for path in self.snapshot.grep(words, patterns)]


class Mounted(Tree):
    """A tree with other checkouts beside it or inside it."""

    def __init__(self, own: Tree, others: Sequence[Shifted], root: str) -> None:
        super().__init__(own.snapshot, own.test_paths)
        self._own = own
        self._others = others
        self._root = root

    def file(self, path: str) -> SourceFile | None:
        tree, path = self._holder(path)
        return tree.file(path) if tree else None

    def exists(self, path: str) -> bool:
        tree, path = self._holder(path)
        return tree is not None and tree.exists(path)

    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for tree in (self._own, *self._others) for path in tree.paths()))

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        return list(dict.fromkeys(path for tree in (self._own, *self._others) for path in tree.grep(words, patterns)))

    def _holder(self, path: str) -> tuple[Tree | None, str]:
        if other := next((tree for tree in self._others if path.startswith(tree.prefix)), None):
            return other, path
        if path.startswith("../"):  # a consumer's relative import may lead back in
            path = posixpath.relpath(posixpath.join(self._root, path), self._root)
        return None if path.startswith("../") else self._own, path


class Rewound(Tree):
    """The old side of a change, which needs the old tree only where the two differ."""

    def __init__(self, new: Tree, old: Tree, touched: Collection[str]) -> None:
        super().__init__(old.snapshot, old.test_paths)
        self._new = new
        self._old = old
        self._touched = frozenset(touched)

    def file(self, path: str) -> SourceFile | None:
        return (self._old if path in self._touched else self._new).file(path)

    def exists(self, path: str) -> bool:
        return self._old.file(path) is not None if path in self._touched else self._new.exists(path)

    def paths(self) -> list[str]:
        kept = (path for path in self._new.paths() if path not in self._touched)
        return [*kept, *(path for path in self._touched if self.exists(path))]
