"""Paths from a project's root, with `/` between their names. The root itself is the empty path."""

import posixpath

FOLDER_FILES = ("index", "__init__")


def join(*names: str) -> str:
    joined = posixpath.normpath(posixpath.join(*names))
    return "" if joined == "." else joined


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
