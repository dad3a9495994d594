"""Every place in a file that defines a name, variables and fields included."""

from collections.abc import Iterator
from typing import NamedTuple

from interlock.languages.nodes import Node, line_of
from interlock.languages.source_file import SourceFile
from interlock.symbols.names import Class, Scope
from interlock.symbols.scopes import describe, exported, top_level, written_in_place

_ADDS_TO_A_TYPE = "impl_item"


class Declared(NamedTuple):
    qualified_name: str
    kind: str
    line: int
    node: Node | None
    """The function or class, where one is written there."""


def declared_as(file: SourceFile, name: str) -> list[Declared]:
    found = {
        definition.line: Declared(definition.qualified_name, definition.kind, definition.line, definition.node)
        for definition in file.definitions
        if definition.name == name and definition.node.kind() != _ADDS_TO_A_TYPE
    }
    for scope in (top_level(file), exported(file)):
        found = {entry.line: entry for entry in _in_scope(file, scope, name, "")} | found
    return sorted(found.values(), key=lambda entry: entry.line)


def around(file: SourceFile, node: Node) -> str:
    """The qualified name of the definition that holds a node."""
    names = file.derive(_names_by_node)
    return next((names[ancestor] for ancestor in node.ancestors() if ancestor in names), "")


def holder_of(file: SourceFile, node: Node) -> Node | None:
    """The class in which a method is written."""
    holder = next((found.parent for found in file.definitions if found.node == node), None)
    return holder.node if holder and holder.kind == "class" and holder.node.kind() != _ADDS_TO_A_TYPE else None


def _names_by_node(file: SourceFile) -> dict[Node, str]:
    named = (definition for definition in file.definitions if definition.name)
    return {definition.node: ".".join(filter(None, definition.qualified_name.split("."))) for definition in named}


def _in_scope(file: SourceFile, scope: Scope, name: str, prefix: str) -> Iterator[Declared]:
    for key, declarations in scope.items():
        spelled = key.removesuffix("()")
        own = [found for found in declarations if found.kind not in ("import", "parameter")]
        if spelled.rpartition(".")[2] == name:
            assigned = [found for found in own if found.kind in ("variable", "field")]
            for found in (found for found in own if found not in assigned[1:]):
                yield Declared(prefix + spelled, found.kind, line_of(found.node), written_in_place(found))
        for node in filter(None, map(written_in_place, declarations)):
            if name in node.text() and isinstance(described := describe(file, node), Class):
                inner_prefix = f"{prefix}{spelled}." if key.isidentifier() else ""
                yield from _in_scope(file, described.members, name, inner_prefix)
