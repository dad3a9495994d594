"""Paths from a project's root, with `/` between their names. The root itself is the empty path."""

import os
import posixpath
import re
import sys

FOLDER_FILES = ("index", "__init__")


def join(*names: str) -> str:
    joined = posixpath.normpath(posixpath.join(*names))
    return "" if joined == "." else joined


def resolve(folder: str, name: str) -> str:
    """Return the path that a name stands for in a command that runs in `folder`, without a look at the disk.

    On Windows it starts as `C:/` does, which Git Bash calls `/c/`, and Git Bash's `/tmp` is `%TEMP%`.
    """
    if sys.platform == "win32":
        if name == "/tmp" or name.startswith("/tmp/"):
            name = os.environ.get("TEMP", "/tmp") + name[4:]
        name = name.replace("\\", "/")
        if drive := re.match(r"([a-zA-Z]):(?=/|$)|/([a-zA-Z])(?:(?=/|$)|:)", name):
            folder, name = f"{(drive[1] or drive[2]).upper()}:/", name[drive.end() :].lstrip("/")
        if folder[1:2] == ":" and not name.startswith(("/dev/", "//")):
            return folder[:2] + posixpath.normpath(posixpath.join(folder[2:] or "/", name))
    return posixpath.normpath(posixpath.join(folder, name))


def folders_above(path: str) -> list[str]:
    """Return a path's directories, from the nearest to the root. The `..` of another checkout is not one of them."""
    names = path.split("/")
    above = ("/".join(names[:count]) for count in range(len(names) - 1, -1, -1))
    return [folder for folder in above if not folder.endswith("..")]


def import_name(path: str) -> str:
    """Return the last word of an import of this file: for a directory's main file, the directory's name."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0] or name
    return (posixpath.basename(folder) or stem) if stem in FOLDER_FILES else stem
