"""The one import resolver: from an import as it is written to the files that it names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from interlock.languages.catalogue import JAVASCRIPT, language_of
from interlock.model.facts import Import

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree


def resolve(tree: "Tree", importer: str, imported: Import) -> list[str]:
    language = language_of(importer)
    return _RESOLVERS[language.name](tree, importer, imported) if language else []


def _python(tree: "Tree", importer: str, imported: Import) -> list[str]:
    module = imported.module.lstrip(".")
    if dots := len(imported.module) - len(module):
        roots = _folders_above(importer)[dots - 1 : dots]
    else:
        outside_packages = [
            folder for folder in _folders_above(importer) if not tree.exists(_join(folder, "__init__.py"))
        ]
        roots = [_join(folder, source) for folder in outside_packages for source in ("", "src", "lib")]
    stems = [_join(root, module.replace(".", "/"), name) for name in (imported.name, "") for root in roots]
    return _first(tree, (path for stem in stems for path in (f"{stem}.py", _join(stem, "__init__.py"))))


def _javascript(tree: "Tree", importer: str, imported: Import) -> list[str]:
    if not imported.module.startswith("."):
        return []
    written = _join(posixpath.dirname(importer), imported.module)
    stems = (re.sub(r"\.[cm]?jsx?$", "", written), _join(written, "index"))
    return _first(tree, [written, *(stem + ending for stem in stems for ending in JAVASCRIPT.grammars)])


def _go(tree: "Tree", importer: str, imported: Import) -> list[str]:
    for folder in _folders_above(importer):
        declared = re.search(r'^module\s+"?([^\s"]+)', tree.text(_join(folder, "go.mod")) or "", re.MULTILINE)
        if declared and f"{imported.module}/".startswith(f"{declared[1]}/"):
            package = tree.derive(_files_by_folder)[_join(folder, imported.module[len(declared[1]) + 1 :])]
            return [path for path in package if path.endswith(".go") and not path.endswith("_test.go")]
    return []


def _rust(tree: "Tree", importer: str, imported: Import) -> list[str]:
    first, *rest = [*imported.module.split("::"), imported.name]
    own = re.sub(r"(/(mod|lib|main))?\.rs$", "", importer)
    crate = next((folder for folder in _folders_above(importer) if tree.exists(_join(folder, "Cargo.toml"))), "")
    start = {"crate": _join(crate, "src"), "self": own, "super": posixpath.dirname(own)}.get(first)
    if start is None:
        return []
    stems = [_join(start, *(".." if name == "super" else name for name in rest[:n])) for n in range(len(rest), -1, -1)]
    return _first(tree, (stem + ending for stem in stems for ending in (".rs", "/mod.rs", "/lib.rs", "/main.rs")))


def _java(tree: "Tree", importer: str, imported: Import) -> list[str]:
    names = [*imported.module.split("."), imported.name]
    for count in range(len(names), 0, -1):  # the last names may be a nested class or a static member
        ending = "/" + "/".join(names[:count]) + ".java"
        if found := [path for path in tree.paths() if f"/{path}".endswith(ending)]:
            return found
    return []


def _files_by_folder(tree: "Tree") -> dict[str, list[str]]:
    folders = defaultdict(list)
    for path in tree.paths():
        folders[posixpath.dirname(path)].append(path)
    return folders


def _folders_above(path: str) -> list[str]:
    names = path.split("/")
    return ["/".join(names[:count]) for count in range(len(names) - 1, -1, -1)]


def _join(*names: str) -> str:
    joined = posixpath.normpath(posixpath.join(*names))
    return "" if joined == "." else joined


def _first(tree: "Tree", candidates: Iterable[str]) -> list[str]:
    return next(([path] for path in candidates if tree.exists(path)), [])


_RESOLVERS: dict[str, Callable[["Tree", str, Import], list[str]]] = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _java,
}
