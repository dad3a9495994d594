"""Other checkouts that import this one. Their files are seen at their paths from its root: `../crm/app.py`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from interlock.git.command import Git
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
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
    found = Consumers({}, [])
    for entry in entries:
        folders = next(filter(None, (_folders(start, entry["path"]) for start in _starts(root))), [])
        found.snapshots.update({_from_root(root, folder): _snapshot_of(folder) for folder in folders})
        if not folders and entry.get("optional"):
            found.absent.append(Skipped(entry["path"], "this optional consumer is not checked out here"))
        elif not folders:
            message = f"the consumer {entry['path']} is not there, so its uses could not be checked"
            found.absent.append(Failure(message, "Check it out at that path.", entry["path"]))
    return found


def _starts(root: str) -> Iterator[str]:
    """A linked worktree can be anywhere, so the main one's neighbours are its own."""
    if root:
        yield root
        if (repository := Repository.containing(root)) and repository.common_dir != repository.git_dir:
            yield os.path.dirname(repository.common_dir)


def _folders(start: str, pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)
    paths = [pattern]
    if any(wildcard in pattern for wildcard in "*?["):
        from glob import glob

        paths = sorted(glob(pattern, root_dir=start))
    folders = (os.path.realpath(os.path.join(start, path)) for path in paths)
    # An empty folder is what a submodule leaves until it is checked out.
    return [
        folder
        for folder in folders
        if os.path.isdir(folder) and os.listdir(folder) and folder != os.path.realpath(start)
    ]


def _from_root(root: str, folder: str) -> str:
    return os.path.relpath(folder, os.path.realpath(root)).replace(os.sep, "/")


def _snapshot_of(folder: str) -> Snapshot:
    return Disk(Git(folder)) if os.path.exists(os.path.join(folder, ".git")) else _Folder(Git(folder))


class _Folder(Disk):
    """One that is not the root of a repository."""

    def paths(self) -> list[str]:
        found = []
        for folder, below, names in os.walk(self._git.folder, onerror=_cannot_list):
            below[:] = [name for name in below if not name.startswith(".") and name not in _NOT_SOURCE]
            found += [
                os.path.relpath(os.path.join(folder, name), self._git.folder).replace(os.sep, "/") for name in names
            ]
        return sorted(found)

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        contents = ((path, self.read(path) or b"") for path in self.paths() if matches_pathspec(path, patterns))
        return [path for path, data in contents if any(word.encode() in data for word in words)]


def _cannot_list(error: OSError) -> None:
    raise InterlockError(f"cannot list {error.filename}: {error.strerror}", "Check the folder's permissions.")
