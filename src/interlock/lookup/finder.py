"""Finds the files that mention a name, the definitions in them, and mentions in text that cannot be resolved."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.languages.definitions import Definition
from interlock.languages.mentions import has_word, mentioned
from interlock.languages.nodes import Node, line_of
from interlock.languages.source_file import SourceFile
from interlock.lookup.implicit import implicit_of
from interlock.lookup.result import NAME_SUFFIXES, LookupPlace, Query
from interlock.model.paths import folders_above, join
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.symbols.names import (
    Bindings,
    ClassInfo,
    Use,
    describe,
    exported,
    has_resolver,
    may_be_in_parse_error,
    top_level,
    uses_of,
    written_in_place,
)
from interlock.symbols.program import CodeSite, Program

_MANIFEST_NAMES = {
    "go.mod": r"(?m)^module\s+(\S+)",
    "Cargo.toml": r'(?m)^name\s*=\s*"([^"]+)"',
    "package.json": r'"name"\s*:\s*"([^"]+)"',
}
_FILE_IS_MODULE = ("python", "javascript", "rust")
_DIRECTORY_MODULE = r"(?:/src)?/(?:(?:__init__|index)(?:\.d)?\.\w+|(?:mod|lib)\.rs)$"

_ADDS_TO_A_TYPE = "impl_item"

_OTHER_CODE = (
    r"\.(?:[ch](?:c|h|pp|xx)?|cu|cs|fs|vb|mm?|swift|kts?|scala|groovy|gradle|clj[sc]?|rb|php|lua|dart|exs?|erl|hs|ml"
    r"|zig|nim|[rR]|jl|p[lm]|sql|proto|graphql|pyx|pxd|pyw|coffee|vue|svelte|astro|ipynb)$"
)
_TEMPLATES = r"\.(?:html?|xml|mdx|jinja2?|j2|njk|hbs|ejs|erb|pug|twig|liquid|mustache|tmpl|tpl|gohtml|templ|jsp|ftl)$"
_IN_A_TYPE = r"[\w\[\]]|, | \| "
_JOINT = r"(?<=[^\W_])(?=_)|(?<=[^\W_]_)(?=\w)|(?<=[a-z])(?=[A-Z])"
_NO_ENDING = r"(?:^|/)[^./]+$"
_SCRIPTS = r"\.(?:ba|z)?sh$"
_SETTINGS = r"\.(?:toml|ya?ml|json|cfg|ini|properties|tf)$|(?:^|/)(?:Makefile|Dockerfile|Procfile|bin/[^./]+)$"


class FoundDefinition(NamedTuple):
    """A definition of a name, variables and fields included."""

    file: SourceFile
    qualified_name: str
    kind: str
    line: int
    node: Node | None
    """The function or class, where one is written there and its language has a resolver."""

    @classmethod
    def of(cls, file: SourceFile, definition: Definition) -> "FoundDefinition":
        node = definition.node if has_resolver(file.path) else None
        return cls(file, definition.qualified_name, definition.kind, definition.line, node)

    @property
    def name(self) -> str:
        return self.qualified_name.rpartition(".")[2]

    @property
    def site(self) -> CodeSite | None:
        return CodeSite(self.file, self.node) if self.node else None

    @property
    def holders(self) -> list[str]:
        """The classes, namespaces and functions around it, the outermost first."""
        return self.qualified_name.replace("::", ".").split(".")[:-1]

    def place_in(self, tree: Tree) -> LookupPlace:
        name = ".".join(filter(None, self.qualified_name.split(".")))  # less anonymous holders
        return LookupPlace.at(tree, self.file.path, self.line, name, self.kind)


class NameFinder:
    """Finds a name in one tree.

    `reads_all` does without `git grep`, which cannot see into UTF-16 and can fail in silence.
    """

    def __init__(self, tree: Tree, *, reads_all: bool = False) -> None:
        self.tree = tree
        self.program = Program(tree)
        self._reads_all = reads_all

    def candidates(self, *words: str) -> list[str]:
        """Return the paths that may hold one of the words."""
        return self.tree.paths() if self._reads_all else self.tree.derive(_holding, words)

    def sources(self, *words: str) -> list[SourceFile]:
        """Return the parsed files that hold one of the words, source before tests."""
        files = (self.tree.file(path) for path in self.candidates(*words) if language_of(path))
        parsed = (file for file in files if file and mentioned(file, words) and not file.why_unreadable)
        return sorted(parsed, key=lambda file: (self.tree.is_test(file.path), file.path))

    def declared_as(self, name: str) -> Iterator[FoundDefinition]:
        own = (file for file in self.sources(name) if is_own(file.path))
        return (found for file in own for found in _definitions_in(file, name))

    def uses(self, name: str) -> list[tuple[SourceFile, Use]]:
        found = ((file, use) for file in self.sources(name) for use in uses_of(file, [name]))
        return sorted(
            ((file, use) for file, use in found if use.role != "member" and use.name == name),
            key=lambda pair: (self.tree.is_test(pair[0].path), pair[0].path, pair[1].line),
        )

    def modules(self, name: str) -> list[str]:
        """Return the files that are a module of this name, in the languages where one file is a module."""
        files = (path for path in self.tree.paths() if is_own(path) and (name in path or path.endswith("lib.rs")))
        modules = (path for path in files if (language := language_of(path)) and language.name in _FILE_IS_MODULE)
        return [path for path in modules if name in self._module_names(path)]

    def qualifiers(self, path: str) -> set[str]:
        """Return the words that may stand before a name from this file: its directories, package and project."""
        package = re.findall(r"(?m)^package\s+([\w.]+)", self.tree.text(path) or "")[:1]
        written = " ".join((path.rpartition(".")[0], *package, *self._project_names(path)))
        return {*re.findall(r"\w+", written), *re.findall(r"\w+", written.replace("-", "_"))}

    def _module_names(self, path: str) -> list[str]:
        if path.endswith("lib.rs"):
            return [name.replace("-", "_") for name in self._project_names(path)]
        return [posixpath.basename(re.sub(rf"{_DIRECTORY_MODULE}|(?:\.d)?\.\w+$", "", path))]

    def _project_names(self, path: str) -> Iterator[str]:
        for directory in folders_above(path):
            for manifest, pattern in _MANIFEST_NAMES.items():
                yield from re.findall(pattern, self.tree.text(join(directory, manifest)) or "")[:1]


def is_own(path: str) -> bool:
    """Return whether a file is in this checkout, and not in a consumer beside it."""
    return not path.startswith("../")


def _holding(tree: Tree, words: tuple[str, ...]) -> list[str]:
    return tree.grep(words)


def _definitions_in(file: SourceFile, name: str) -> list[FoundDefinition]:
    found = {
        definition.line: FoundDefinition.of(file, definition)
        for definition in file.definitions
        if definition.name.rpartition("::")[2].rstrip(NAME_SUFFIXES) == name
        and definition.node.kind() != _ADDS_TO_A_TYPE
    }
    for scope in (top_level(file), exported(file)):
        found = {entry.line: entry for entry in _in_scope(file, scope, name, "")} | found
    return sorted(found.values(), key=lambda entry: entry.line)


def enclosing_name(file: SourceFile, node: Node) -> str:
    """Return the qualified name of the definition that holds a node."""
    names = file.derive(_names_by_node)
    return next((names[ancestor] for ancestor in node.ancestors() if ancestor in names), "")


def holder_of(file: SourceFile, node: Node) -> Node | None:
    """Return the class in which a method is written."""
    holder = next((found.parent for found in file.definitions if found.node == node), None)
    return holder.node if holder and holder.kind == "class" and holder.node.kind() != _ADDS_TO_A_TYPE else None


def _names_by_node(file: SourceFile) -> dict[Node, str]:
    named = (definition for definition in file.definitions if definition.name)
    return {definition.node: ".".join(filter(None, definition.qualified_name.split("."))) for definition in named}


def _in_scope(file: SourceFile, scope: Bindings, name: str, prefix: str) -> Iterator[FoundDefinition]:
    for key, declarations in scope.items():
        spelled = key.removesuffix("()")
        own = [found for found in declarations if found.kind not in ("import", "parameter")]
        if spelled.rpartition(".")[2] == name:
            assigned = [found for found in own if found.kind in ("variable", "field")]
            for found in (found for found in own if found not in assigned[1:]):
                yield FoundDefinition(file, prefix + spelled, found.kind, line_of(found.node), written_in_place(found))
        for node in filter(None, map(written_in_place, declarations)):
            if name in node.text() and isinstance(described := describe(file, node), ClassInfo):
                inner_prefix = f"{prefix}{spelled}." if key.isidentifier() else ""
                yield from _in_scope(file, described.members, name, inner_prefix)


def possible_definitions(finder: NameFinder, query: Query) -> Iterator[LookupPlace]:
    """Yield the lines of unresolved text that may define a name. The file must hold its qualifier too."""
    name = query.name
    for file in _files(finder, [name], f"{_OTHER_CODE}|{_SCRIPTS}"):
        if not (is_own(file.path) and file.path.endswith(query.path)):
            continue
        if _is_shell(file):  # most words there are other programs' arguments
            defines = rf"^\s*(?:function\s+{re.escape(name)}\b|(?:export\s+)?{re.escape(name)}(?:=|\s*\(\)))"
            yield from () if query.owners else _lines(finder, file, defines)
        elif _holds_qualifier(file, query) and (_is_unparsed(file, name) or _is_in_macro(file, name)):
            yield from _lines(finder, file, _word(name))


def unresolved_mentions(finder: NameFinder, query: Query) -> Iterator[LookupPlace]:
    """Yield the lines that hold a name in the languages that are parsed and have no resolver."""
    for file in finder.sources(query.name):
        if not has_resolver(file.path):
            yield from _lines(finder, file, _word(query.name))


def possible_uses(finder: NameFinder, names: Collection[str]) -> Iterator[LookupPlace]:
    """Yield the lines that hold a name in templates, in languages with no resolver, and in files that do not parse."""
    for file in _files(finder, names, f"{_OTHER_CODE}|{_TEMPLATES}"):
        for name in mentioned(file, names):
            if not _is_shell(file) and (_is_unparsed(file, name) or file.derive(_has_errors)):
                yield from _lines(finder, file, _word(name))


def uses_by_string(finder: NameFinder, name: str, qualifiers: Collection[str]) -> Iterator[LookupPlace]:
    """Yield the strings that are the name, a path to it or a type with it, and settings that name it qualified."""
    for file in _files(finder, [name], f"{_SETTINGS}|{_SCRIPTS}"):
        if file.language:
            whole = rf"""(["'])(?:{_IN_A_TYPE}|[.:/#])*{_word(name)}(?:{_IN_A_TYPE})*\1"""
            in_template = rf"""["'][^"']*\{{ ?[\w.]*\.{_word(name)}"""
            yield from _lines(finder, file, f"{whole}|{in_template}")
        elif mentioned(file, qualifiers):
            yield from _lines(finder, file, _word(name))


def uses_by_part(finder: NameFinder, name: str) -> Iterator[LookupPlace]:
    """Yield the strings from which the name may be put together, as `visit_Call` is from `"visit_" + kind`."""
    for cut in (joint.start() for joint in re.finditer(_JOINT, name)):
        start, end = re.escape(name[:cut]), re.escape(name[cut:])
        pattern = rf"""["'`]{start}(?:["'] *\+|\$?\{{|%s)|(?:\+ *["']|\}}|%s){end}["'`]"""
        for file in finder.sources(name[:cut], name[cut:]):
            yield from _lines(finder, file, pattern)


def too_large(finder: NameFinder, name: str) -> list[str]:
    """Return the files of code that may hold the name beyond the part that is read."""
    files = (finder.tree.file(path) for path in finder.candidates(name) if _is_wanted(path, _OTHER_CODE))
    return [file.path for file in files if file and len(file.data) > MAX_FILE_BYTES]


def _files(finder: NameFinder, names: Collection[str], others: str) -> Iterator[SourceFile]:
    """Return the files of code, the scripts with a `#!` line and the `others` that hold one of the names."""
    paths = (path for path in finder.candidates(*sorted(names)) if _is_wanted(path, f"{others}|{_NO_ENDING}"))
    files = (file for file in map(finder.tree.file, paths) if file)
    wanted = (file for file in files if _is_wanted(file.path, others) or file.data.startswith(b"#!"))
    return (file for file in wanted if mentioned(file, names))


def _is_shell(file: SourceFile) -> bool:
    return not file.language and bool(re.search(_SCRIPTS, file.path) or re.match(r"#!.*sh\b", file.text))


def _is_wanted(path: str, others: str) -> bool:
    return bool(language_of(path) or re.search(others, path))


def _holds_qualifier(file: SourceFile, query: Query) -> bool:
    return all(has_word(file.text, owner) or has_word(file.path, owner) for owner in query.owners[-1:])


def _is_unparsed(file: SourceFile, name: str) -> bool:
    return not has_resolver(file.path) or bool(file.why_unreadable) or may_be_in_parse_error(file, name)


def _has_errors(file: SourceFile) -> bool:
    return file.root.find(kind="ERROR") is not None


def _is_in_macro(file: SourceFile, name: str) -> bool:
    return any(has_word(macro.text(), name) for macro in implicit_of(file).macros(file))


def _word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def _lines(finder: NameFinder, file: SourceFile, pattern: str) -> Iterator[LookupPlace]:
    numbers = (number for number, line in enumerate(file.lines, 1) if re.search(pattern, line))
    return (LookupPlace.at(finder.tree, file.path, number, "", "text") for number in numbers)
