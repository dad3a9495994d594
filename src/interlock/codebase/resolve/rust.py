"""Rust: `crate`, `self` and `super`, child modules, and the other crates of a workspace."""

import posixpath
import re
from collections.abc import Iterator

from interlock.codebase.resolve.folders import files_named, first_file
from interlock.codebase.tree import Tree
from interlock.model.code import Import
from interlock.model.paths import folders_above, join

_HEADS = ("mod.rs", "lib.rs", "main.rs")
_OWN_CRATES = ("tests", "examples", "benches", "bin")


def candidates(imported: Import) -> list[str]:
    """The last names may be items, not modules."""
    names = [*imported.module.split("::"), *filter(None, [imported.name.strip("*")])]
    return ["::".join(names[:count]) for count in range(len(names), 0, -1)]


def locate(tree: Tree, importer: str, module: str) -> list[str] | None:
    first, *rest = module.split("::")
    if first == "self" and not rest:
        return [importer]
    below = [".." if name == "super" else name for name in rest]
    stems = (join(start, *below) for start in _starts(tree, importer, first))
    return first_file(tree, (path for stem in stems for path in (f"{stem}.rs", *(join(stem, name) for name in _HEADS))))


def _starts(tree: Tree, importer: str, name: str) -> Iterator[str]:
    """The folders that may hold the children of the module with this name."""
    folder, file = posixpath.split(importer)
    own = folder if file in _HEADS or posixpath.basename(folder) in _OWN_CRATES else importer.removesuffix(".rs")
    if name in ("self", "super"):
        yield own if name == "self" else posixpath.dirname(own)
    elif name == "crate":
        yield _crate_of(tree, importer)
    else:
        yield join(own, name)
        if library := tree.derive(_libraries).get(name):
            yield library


def _crate_of(tree: Tree, path: str) -> str:
    for folder in folders_above(path):
        if first_file(tree, (join(folder, "lib.rs"), join(folder, "main.rs"))):
            return folder
        if tree.exists(join(folder, "Cargo.toml")):
            return join(folder, "src") if path.startswith(join(folder, "src")) else posixpath.dirname(path)
    return "src"


def _libraries(tree: Tree) -> dict[str, str]:
    found = {}
    for manifest in files_named(tree, "Cargo.toml"):
        names = re.findall(r'(?ms)^\[(?:package|lib)\](?:(?!^\[).)*?^name\s*=\s*"([^"]+)"', tree.text(manifest) or "")
        if names:
            found[names[-1].replace("-", "_")] = join(posixpath.dirname(manifest), "src")
    return found
