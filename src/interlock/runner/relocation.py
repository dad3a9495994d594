"""Maps the user's absolute paths to their places in a copy."""

import os
import re
from collections.abc import Iterable
from functools import cache

_PATH_CHARACTER = r"""[^\s:;,"'`=?#<>|()\[\]{}\\\x00]"""
# Not the rest of a longer path, nor a URL's host, nor the database in `postgres:///name`.
_PATH_START = rf"(?<![\w.~$}}-])(?<!:/)(?!(?<=://)/(?:(?!/){_PATH_CHARACTER})*+(?!/))"
_IN_HOME = re.compile(rf"(?<![\w.~-])(?:~|\$HOME|\$\{{HOME\}})(/{_PATH_CHARACTER}+)")


def named_paths(settings: str) -> set[str]:
    """Return the paths in a `.env` file that are absolute, or start from the home directory."""
    expanded = _IN_HOME.sub(lambda match: os.path.expanduser(f"~{match[1]}"), settings)
    return {"/" + path.lstrip("/") for path in re.findall(f"{_PATH_START}/{_PATH_CHARACTER}+", expanded)}


def is_inside(path: str, directory: str) -> bool:
    return f"{path}/".startswith(f"{directory.rstrip('/')}/")


def innermost(path: str, directories: Iterable[str]) -> str | None:
    return max((directory for directory in directories if is_inside(path, directory)), key=len, default=None)


class Relocation:
    """The copy holds each path under `root`, so `../library` and relative links lead to the same things there.

    A path in another worktree stands for the same path in the checkout, unless it was copied for its own sake.
    """

    def __init__(self, root: str, checkout: str, worktrees: Iterable[str], outside: Iterable[str]) -> None:
        self.root, self.copy = root, root + checkout
        self._copied = {path: root + path for path in (checkout, *outside)}
        self._places = dict.fromkeys(worktrees, self.copy) | self._copied
        self._real = cache(os.path.realpath)
        starts = sorted([*self._places, *(f"/{name}/" for name in os.listdir("/"))], key=len, reverse=True)
        self._paths = re.compile(f"(?=/){_PATH_START}(?:{'|'.join(map(re.escape, starts))}){_PATH_CHARACTER}*")

    def text(self, text: str, *, from_other_worktrees: bool = True) -> str:
        """Return the text with each path that has a place in the copy replaced by it."""
        return self._paths.sub(lambda match: self.path(match[0], from_other_worktrees=from_other_worktrees), text)

    def home_paths(self, settings: str) -> str:
        """Return a `.env` file with each path from the home directory that has a place in the copy replaced by it."""

        def move(match: re.Match[str]) -> str:
            path = os.path.expanduser(f"~{match[1]}")
            return moved if (moved := self.path(path)) != path else match[0]

        return _IN_HOME.sub(move, settings)

    def path(self, path: str, *, from_other_worktrees: bool = True) -> str:
        if not os.path.isabs(path) or is_inside(path, self.root):
            return path
        directory, name = os.path.split(path)
        for spelling in (path, os.path.join(self._real(directory), name), self._real(path)):
            if place := innermost(spelling, self._places):
                is_moved = from_other_worktrees or place in self._copied
                return self._places[place] + spelling[len(place) :] if is_moved else path
        return path
