"""Java: a class or a package, under any source root. `.` is the importer's own package."""

import posixpath
import re

from interlock.codebase.resolve.folders import all_folders, files_in
from interlock.codebase.tree import Tree
from interlock.model.code import Import


def candidates(imported: Import) -> list[str]:
    """The last names may be a nested class or a static member."""
    names = [*imported.module.split("."), *filter(None, [imported.name.strip("*")])]
    classes = [".".join(names[:count]) for count in range(len(names), 0, -1) if names[count - 1][:1].isupper()]
    return classes or [".".join(names)]


def locate(tree: Tree, importer: str, module: str) -> list[str] | None:
    if module == ".":
        declared = re.search(r"(?m)^\s*package\s+([\w.]+)", tree.text(importer) or "")
        beside = [path for path in files_in(tree, posixpath.dirname(importer)) or () if path.endswith(".java")]
        return list(dict.fromkeys(beside + (tree.derive(_package, declared[1]) if declared else [])))
    package, _, name = module.rpartition(".")
    classes = [path for path in tree.derive(_package, package) if posixpath.basename(path) == f"{name}.java"]
    return classes or tree.derive(_package, module) or None


def _package(tree: Tree, name: str) -> list[str]:
    ending = "/" + name.replace(".", "/")
    folders = (folder for folder in all_folders(tree) if f"/{folder}".endswith(ending))
    return [path for folder in folders for path in files_in(tree, folder) or () if path.endswith(".java")]
