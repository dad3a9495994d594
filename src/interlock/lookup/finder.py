"""The files of a tree that mention a name, and the definitions of it in them."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.languages.mentions import mentioned
from interlock.languages.source_file import SourceFile
from interlock.lookup.declared import Declared, declared_as
from interlock.lookup.result import Place
from interlock.model.paths import folders_above, join
from interlock.symbols.names import Use
from interlock.symbols.program import Program
from interlock.symbols.scopes import uses_of
from interlock.symbols.values import Site

_MANIFEST_NAMES = {
    "go.mod": r"(?m)^module\s+(\S+)",
    "Cargo.toml": r'(?m)^name\s*=\s*"([^"]+)"',
    "package.json": r'"name"\s*:\s*"([^"]+)"',
}
_FOLDER_MODULE = r"(?:/src)?/(?:(?:__init__|index)(?:\.d)?\.\w+|(?:mod|lib)\.rs)$"


class Found(NamedTuple):
    file: SourceFile
    declared: Declared

    @property
    def site(self) -> Site | None:
        return Site(self.file, self.declared.node) if self.declared.node else None

    @property
    def holders(self) -> list[str]:
        """The classes, namespaces and functions around it, the outermost first."""
        return self.declared.qualified_name.split(".")[:-1]

    def place_in(self, tree: Tree) -> Place:
        name = ".".join(filter(None, self.declared.qualified_name.split(".")))  # less anonymous holders
        return Place.at(tree, self.file.path, self.declared.line, name, self.declared.kind)


class Finder:
    def __init__(self, tree: Tree, *, reads_all: bool = False) -> None:
        """`reads_all` trusts no `git grep`, which cannot see into UTF-16 and can fail in silence."""
        self.tree = tree
        self.program = Program(tree)
        self._reads_all = reads_all

    def candidates(self, *words: str) -> list[str]:
        """The paths that may hold one of the words."""
        return self.tree.paths() if self._reads_all else self.tree.derive(_holding, words)

    def sources(self, *words: str) -> list[SourceFile]:
        """The parsed files that hold one of the words, source before tests."""
        files = (self.tree.file(path) for path in self.candidates(*words) if language_of(path))
        parsed = (file for file in files if file and mentioned(file, words) and not file.why_unreadable)
        return sorted(parsed, key=lambda file: (self.tree.is_test(file.path), file.path))

    def declared_as(self, name: str) -> Iterator[Found]:
        own = (file for file in self.sources(name) if is_own(file.path))
        return (Found(file, one) for file in own for one in declared_as(file, name))

    def uses(self, name: str) -> list[tuple[SourceFile, Use]]:
        found = ((file, use) for file in self.sources(name) for use in uses_of(file, [name]))
        return sorted(
            ((file, use) for file, use in found if use.role != "member" and use.name == name),
            key=lambda pair: (self.tree.is_test(pair[0].path), pair[0].path, pair[1].line),
        )

    def modules(self, name: str) -> list[str]:
        """The files that are a module of this name, in the languages where one file is a module."""
        files = (path for path in self.tree.paths() if is_own(path) and (name in path or path.endswith("lib.rs")))
        modules = (path for path in files if (language := language_of(path)) and language.name not in ("go", "java"))
        return [path for path in modules if name in self._module_names(path)]

    def qualifiers(self, path: str) -> set[str]:
        """The words that may stand before a name from this file: its folders, its package and its project."""
        package = re.findall(r"(?m)^package\s+([\w.]+)", self.tree.text(path) or "")[:1]
        written = " ".join((path.rpartition(".")[0], *package, *self._project_names(path)))
        return {*re.findall(r"\w+", written), *re.findall(r"\w+", written.replace("-", "_"))}

    def _module_names(self, path: str) -> list[str]:
        if path.endswith("lib.rs"):
            return [name.replace("-", "_") for name in self._project_names(path)]
        return [posixpath.basename(re.sub(rf"{_FOLDER_MODULE}|(?:\.d)?\.\w+$", "", path))]

    def _project_names(self, path: str) -> Iterator[str]:
        for folder in folders_above(path):
            for manifest, pattern in _MANIFEST_NAMES.items():
                yield from re.findall(pattern, self.tree.text(join(folder, manifest)) or "")[:1]


def is_own(path: str) -> bool:
    """Whether a file is in this checkout, and not in a consumer beside it."""
    return not path.startswith("../")


def _holding(tree: Tree, words: tuple[str, ...]) -> list[str]:
    return tree.grep(words)
