"""Rust: `crate`, `self` and `super`, child modules, and the other crates of a workspace."""

import posixpath
import re

from interlock.codebase.resolve.folders import files_named, first_file, folders_above, join
from interlock.codebase.tree import Tree
from interlock.model.facts import Import

_OWN_CRATES = ("tests", "examples", "benches", "bin")


def candidates(imported: Import) -> list[str]:
    """The last names may be items, not modules."""
    names = [*imported.module.split("::"), *filter(None, [imported.name.strip("*")])]
    return ["::".join(names[:count]) for count in range(len(names), 0, -1)]


def locate(tree: Tree, importer: str, module: str) -> list[str] | None:
    first, *rest = module.split("::")
    file = _start(tree, importer, first)
    for name in rest:
        file = file and (_parent(tree, file) if name == "super" else _child(tree, file, name))
    return [file] if file else None


def _start(tree: Tree, importer: str, name: str) -> str | None:
    if name == "self":
        return importer
    if name == "super":
        return _parent(tree, importer)
    if name == "crate":
        return importer if _is_root(importer) else _root_above(tree, importer)
    return _child(tree, importer, name) or tree.derive(_libraries).get(name)


def _is_root(path: str) -> bool:
    folder, name = posixpath.split(path)
    return name in ("lib.rs", "main.rs") or (posixpath.basename(folder) in _OWN_CRATES and "src/tests/" not in path)


def _root_above(tree: Tree, path: str) -> str | None:
    return _first(tree, [join(folder, name) for folder in folders_above(path) for name in ("lib.rs", "main.rs")])


def _child(tree: Tree, file: str, name: str) -> str | None:
    folder = posixpath.dirname(file) if _is_root(file) or file.endswith("/mod.rs") else file.removesuffix(".rs")
    return _first(tree, [join(folder, f"{name}.rs"), join(folder, name, "mod.rs")])


def _parent(tree: Tree, file: str) -> str | None:
    folder = posixpath.dirname(file.removesuffix("/mod.rs"))
    return _first(tree, [f"{folder}.rs", *(join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))])


def _libraries(tree: Tree) -> dict[str, str]:
    found = {}
    for manifest in files_named(tree, "Cargo.toml"):
        names = re.findall(r'(?ms)^\[(?:package|lib)\](?:(?!^\[).)*?^name\s*=\s*"([^"]+)"', tree.text(manifest) or "")
        if names and tree.exists(root := join(posixpath.dirname(manifest), "src/lib.rs")):
            found[names[-1].replace("-", "_")] = root
    return found


def _first(tree: Tree, paths: list[str]) -> str | None:
    return next(iter(first_file(tree, paths) or ()), None)
