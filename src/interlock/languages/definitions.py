"""Reads a file's functions, classes and imports, and counts branches, as the language's data file describes them."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from interlock.languages.catalogue import Language
from interlock.languages.nodes import Node, find_kinds, line_of, tokens
from interlock.languages.selectors import Entry, EntryMatcher, holds, name_from, select, text_of, texts
from interlock.model.code import DefinitionKind, Import, Parameter, ParameterKind, Signature


class Definition:
    """A function, class, type or module. Only its name is read at once: most definitions in a file have not changed."""

    def __init__(self, node: Node, language: Language, parent: "Definition | None") -> None:
        self.node = node
        self.language = language
        self.parent = parent
        self.kind: DefinitionKind = language.section("definitions")["kinds"][node.kind()]
        declared = name_of(node, language)
        self.name = declared.rpartition(".")[2]
        self.qualified_name: str = f"{parent.qualified_name}.{declared}" if parent else declared

    @cached_property
    def text(self) -> str:
        return self.node.text()

    @cached_property
    def line(self) -> int:
        """The line of its name, which annotations above it do not move."""
        return line_of(self._part("line", "$name"))

    @cached_property
    def signature(self) -> Signature:
        return signature_of(self.node, self.language)

    @cached_property
    def body(self) -> tuple[str, ...]:
        """Its body's words, which are the same after a reformat, a move or a rename."""
        return tuple(tokens(self._part("body", "$body")))

    @property
    def is_nested(self) -> bool:
        """Whether it is inside a function."""
        return self.parent is not None and (self.parent.kind == "function" or self.parent.is_nested)

    def _part(self, key: str, default: str) -> Node:
        return next(iter(select(self.node, self.language.section("definitions").get(key, default))), self.node)


def read_definitions(root: Node, language: Language) -> Iterator[Definition]:
    around: list[tuple[int, Definition]] = []
    for node in find_kinds(root, language.section("definitions").get("kinds", ())):
        span = node.range()
        while around and around[-1][0] <= span.start.index:
            around.pop()
        definition = Definition(node, language, around[-1][1] if around else None)
        around.append((span.end.index, definition))
        yield definition


def name_of(node: Node, language: Language) -> str:
    """Return a definition's name: empty if it has none, and `Type.method` for a method declared outside its type."""
    section = language.section("definitions")
    return ".".join([*texts(node, section.get("owner", "")), text_of(node, section.get("name", "$name"))])


def signature_of(node: Node, language: Language) -> Signature:
    section = language.section("definitions")
    described = section.get("parameter", {})
    parameters: list[Parameter] = []
    kind: ParameterKind = "either" if described.get("by_keyword") else "positional"
    for part in select(node, section.get("parameters", "$parameters/*")):
        written = part.text()
        if written == "/":
            parameters = [parameter._replace(kind="positional") for parameter in parameters]
        elif written != "*":
            parameters += _parameters(part, described, kind)
        if kind == "either" and written.startswith("*"):
            kind = "keyword"
    return Signature(tuple(parameters), text_of(node, section.get("returns", "")), holds(node, section.get("async")))


def _parameters(node: Node, described: Entry, kind: ParameterKind) -> list[Parameter]:
    """Return the parameters that one node declares: Go's `a, b int` is two."""
    is_rest = holds(node, described.get("rest"))
    if is_rest:
        kind = "keyword-rest" if node.text().startswith("**") else "rest"
    is_optional = is_rest or holds(node, described.get("optional"))
    names = texts(node, described.get("name", "$name|self")) or ["_"]
    return [Parameter(name, kind, is_optional, text_of(node, described.get("type", ""))) for name in names]


def branching_functions(definitions: Iterable[Definition], limit: int, *, error_checks: bool) -> dict[Definition, int]:
    """Return the functions with more than `limit` branches, with their counts. A nested function counts on its own.

    `error_checks` is whether to count the branches that a language with no exceptions needs after each call.
    """
    counts = {
        definition: _count_branches(definition, error_checks)
        for definition in definitions
        if definition.kind == "function" and len(definition.language.branch_words(definition.text)) > limit
    }
    return {definition: count for definition, count in counts.items() if count > limit}


def _count_branches(function: Definition, error_checks: bool) -> int:
    section, kinds = function.language.section("branches"), function.language.section("definitions")["kinds"]
    functions = {kind for kind, meaning in kinds.items() if meaning == "function"}
    uncounted = list(filter(None, [section.get("default"), None if error_checks else section.get("error_check")]))
    count = nested_end = 0
    for node in find_kinds(function.node, [*section["kinds"], *functions])[1:]:
        span = node.range()
        if span.start.index < nested_end:
            continue
        if node.kind() in functions:
            nested_end = span.end.index
        elif not any(re.match(pattern, node.text()) for pattern in uncounted):
            count += 1
    return count


def read_imports(root: Node, language: Language) -> list[Import]:
    matcher = EntryMatcher(language.section("imports").get("statements", ()), root)
    return [imported for node in matcher.candidates() for _, imported in _imports_in(node, matcher, language)]


def imports_in(statement: Node, language: Language) -> list[tuple[Node, Import]]:
    """Return what one statement imports, each with the node that names it."""
    return _imports_in(statement, EntryMatcher(language.section("imports")["statements"], statement), language)


def _imports_in(statement: Node, matcher: EntryMatcher, language: Language) -> list[tuple[Node, Import]]:
    found: list[tuple[Node, Import]] = []
    for entry, matched in matcher.matches(statement):
        nodes = select(matched, entry["each"]) if "each" in entry else [] if found else [matched]
        found += [(node, _import(node, matched, entry, language)) for node in nodes]
    return sorted(found, key=lambda each: each[0].range().start.index) if found[1:] else found


def _import(node: Node, statement: Node, entry: Entry, language: Language) -> Import:
    alias = name_from(node, entry.get("alias", ""))
    if "path" not in entry:
        module = name_from(statement, entry["from"]) if "from" in entry else name_from(node, entry["module"])
        return Import(module, name_from(node, entry.get("name", "")), alias, line_of(node))
    separator = language.section("imports")["separator"]
    written = separator.join(text for source in entry["path"] for text in texts(node, source))
    *modules, name = [word.strip() for word in written.split(separator) if word.strip()] or [""]
    return Import(separator.join(modules) or name, name if modules else "", alias or name.strip("*"), line_of(node))
