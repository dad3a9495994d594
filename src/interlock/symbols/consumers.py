"""Other checkouts that import this one. Their files are seen at their paths from its root: `../crm/app.py`."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from interlock.codebase.tree import Tree
from interlock.git.command import Git
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.languages.source_file import SourceFile
from interlock.model.errors import InterlockError
from interlock.model.globs import matches_pathspec
from interlock.model.snapshot import Snapshot
from interlock.model.verdict import Failure, Skipped

_NOT_SOURCE = ("node_modules", "__pycache__", "site-packages")


class Consumers(NamedTuple):
    snapshots: dict[str, Snapshot]
    """By the path from this checkout's root."""
    absent: list[Failure | Skipped]


def find_consumers(root: str, entries: Iterable[Mapping[str, Any]]) -> Consumers:
    """Return the checkouts that the policy's `[[consumer]]` entries name, and a note for each that is absent."""
    found = Consumers({}, [])
    for entry in entries:
        directories = next(filter(None, (_directories(start, entry["path"]) for start in _starts(root))), [])
        found.snapshots.update({_from_root(root, directory): _snapshot_of(directory) for directory in directories})
        if not directories and entry.get("optional"):
            found.absent.append(Skipped(entry["path"], "this optional consumer is not checked out here"))
        elif not directories:
            message = f"the consumer {entry['path']} is not there, so its uses could not be checked"
            found.absent.append(Failure(message, "Check it out at that path.", entry["path"]))
    return found


def _starts(root: str) -> Iterator[str]:
    """Yield the directories that a consumer's path may start from: this worktree's root, then the main one's."""
    if root:
        yield root
        if (repository := Repository.containing(root)) and repository.common_dir != repository.git_dir:
            yield os.path.dirname(repository.common_dir)


def _directories(start: str, pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)
    paths = [pattern]
    if any(wildcard in pattern for wildcard in "*?["):
        from glob import glob

        paths = sorted(glob(pattern, root_dir=start))
    directories = (os.path.realpath(os.path.join(start, path)) for path in paths)
    # An empty folder is what a submodule leaves until it is checked out.
    return [
        directory
        for directory in directories
        if os.path.isdir(directory) and os.listdir(directory) and directory != os.path.realpath(start)
    ]


def _from_root(root: str, directory: str) -> str:
    return os.path.relpath(directory, os.path.realpath(root)).replace(os.sep, "/")


def _snapshot_of(directory: str) -> Snapshot:
    return Disk(Git(directory)) if os.path.exists(os.path.join(directory, ".git")) else _PlainDirectory(Git(directory))


class _PlainDirectory(Disk):
    """A consumer that is not the root of a repository."""

    def paths(self) -> list[str]:
        found = []
        for directory, below, names in os.walk(self._git.folder, onerror=_cannot_list):
            below[:] = [name for name in below if not name.startswith(".") and name not in _NOT_SOURCE]
            found += [
                os.path.relpath(os.path.join(directory, name), self._git.folder).replace(os.sep, "/") for name in names
            ]
        return sorted(found)

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        contents = ((path, self.read(path) or b"") for path in self.paths() if matches_pathspec(path, patterns))
        return [path for path, data in contents if any(word.encode() in data for word in words)]


def _cannot_list(error: OSError) -> None:
    raise InterlockError(f"cannot list {error.filename}: {error.strerror}", "Check the folder's permissions.")


class PrefixedTree(Tree):
    """Another checkout, with each file at its path from this one's root."""

    def __init__(self, snapshot: Snapshot, directory: str) -> None:
        super().__init__(snapshot)
        self.prefix = f"{directory}/"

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


class CombinedTree(Tree):
    """A tree with other checkouts beside it or inside it."""

    def __init__(self, own: Tree, others: Sequence[PrefixedTree], root: str) -> None:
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
