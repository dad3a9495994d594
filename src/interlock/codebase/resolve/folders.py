"""What every language's resolver asks of a tree's folders."""

from collections.abc import Iterable

from interlock.codebase.tree import Tree


def first_file(tree: Tree, candidates: Iterable[str]) -> list[str] | None:
    return next(([path] for path in candidates if tree.exists(path)), None)


def files_in(tree: Tree, folder: str) -> list[str] | None:
    """The files right in a folder, or None if there is no such folder."""
    return tree.derive(_by_folder).get(folder)


def all_folders(tree: Tree) -> Iterable[str]:
    return tree.derive(_by_folder)


def files_named(tree: Tree, name: str) -> list[str]:
    return tree.derive(_named, name)


def _named(tree: Tree, name: str) -> list[str]:
    ending = f"/{name}"
    return [path for path in tree.paths() if (path == name or path.endswith(ending)) and "node_modules/" not in path]


def _by_folder(tree: Tree) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in tree.paths():
        folders.setdefault(path.rpartition("/")[0], []).append(path)
    for folder in list(folders):
        while (folder := folder.rpartition("/")[0]) not in folders:
            folders[folder] = []
    return folders
