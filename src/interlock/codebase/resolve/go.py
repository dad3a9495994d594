"""Go: the packages of every module in the tree. `.` is the importer's own."""

import posixpath
import re

from interlock.codebase.resolve.folders import files_in, files_named
from interlock.codebase.tree import Tree
from interlock.model.code import Import
from interlock.model.paths import join

_MODULE_LINE = r'(?m)^module\s+"?([^\s"]+)'


def candidates(imported: Import) -> list[str]:
    return [imported.module]


def locate(tree: Tree, importer: str, module: str) -> list[str] | None:
    if module == ".":
        return [path for path in files_in(tree, posixpath.dirname(importer)) or () if path.endswith(".go")]
    for name, folder in tree.derive(_modules):
        if f"{module}/".startswith(f"{name}/") and (package := files_in(tree, join(folder, module[len(name) + 1 :]))):
            return [path for path in package if path.endswith(".go") and not path.endswith("_test.go")]
    return None


def _modules(tree: Tree) -> list[tuple[str, str]]:
    """The longest name first, since a module may lie inside another."""
    declared = ((re.search(_MODULE_LINE, tree.text(path) or ""), path) for path in files_named(tree, "go.mod"))
    return sorted(((name[1], posixpath.dirname(path)) for name, path in declared if name), reverse=True)
