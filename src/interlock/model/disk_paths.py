"""Gives each file on disk one spelling, where a file system takes several: on macOS and Windows, `Tests` is `tests`."""

import os
import sys
from collections.abc import Iterable


class Spellings:
    """Finds how paths are spelled on disk. It lists each directory once, so keep it only for a moment."""

    def __init__(self) -> None:
        self._listed: dict[str, tuple[set[str], dict[str, str]]] = {}

    def real_path(self, path: str) -> str:
        """Return an absolute path with no links, `/` between its names, and each name that exists as it is stored."""
        drive, names = os.path.splitdrive(portable(os.path.realpath(path + "/" if path[1:] == ":" else path)))
        found = drive + "/"
        for name in filter(None, names.split("/")):
            found = self.child(found, name)
        return found

    def child(self, folder: str, name: str) -> str:
        """Return the path of a name in a directory, spelled as git would list it."""
        start = folder.rstrip("/") + "/"
        other = name.swapcase() if name.isascii() else name
        # One look settles it where case matters, which spares listing the directory.
        if (name.isascii() and other == name) or not os.path.lexists(start + other):
            return start + name
        if folder not in self._listed:
            names = _names_in(folder)
            self._listed[folder] = set(names), {folded(each): each for each in names}
        exact, by_fold = self._listed[folder]
        stored = name if name in exact or not os.path.lexists(start + name) else by_fold.get(folded(name), name)
        return start + (_composed(stored) if sys.platform == "darwin" else stored)  # as `core.precomposeUnicode` has it


def real_path(path: str) -> str:
    return Spellings().real_path(path)


def portable(path: str) -> str:
    """Return a path of this system with `/` between its names, which Windows takes too."""
    return path.replace(os.sep, "/")


def folded(name: str) -> str:
    return name.lower() if name.isascii() else _composed(name.casefold())


def ignores_case(root: str) -> bool:
    """Return whether the file system of a repository's worktree takes `A` for `a`."""
    return os.path.lexists(f"{root}/.GIT") and ".GIT" not in _names_in(root)


def as_one_of(known: Iterable[str], path: str, root: str) -> str:
    """Return a path with the spelling of the known file or directory that it is, or would be once it is made."""
    names = path.split("/")
    for each in known:
        count = each.count("/") + 1
        start = "/".join(names[:count])
        if start != each and folded(start) == folded(each) and ignores_case(root):
            return "/".join([each, *names[count:]])
    return path


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:  # a directory can be passed through without the right to list it
        return []


def _composed(name: str) -> str:
    if name.isascii():
        return name
    from unicodedata import normalize

    return normalize("NFC", name)
