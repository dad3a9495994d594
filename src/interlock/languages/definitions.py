"""Functions, classes and types, in any language."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Protocol

from interlock.languages.nodes import Node, find_kinds, line_of_name, tokens
from interlock.model.code import DefinitionKind, Signature


class DefinitionReader(Protocol):
    """What a language's `definitions` module holds."""

    KINDS: Mapping[str, DefinitionKind]

    def name_of(self, node: Node) -> str:
        """Nothing for an anonymous function. A method declared outside its type is `Type.method`."""

    def signature_of(self, node: Node) -> Signature: ...

    def is_public(self, node: Node, name: str) -> bool: ...


class Definition:
    """Only its name and place are read at once: most definitions in a changed file have not changed."""

    def __init__(self, node: Node, reader: DefinitionReader, parent: "Definition | None") -> None:
        self.node = node
        self.parent = parent
        self.kind = reader.KINDS[str(node.kind())]
        declared = reader.name_of(node)
        self.name = declared.rpartition(".")[2]
        self.qualified_name: str = f"{parent.qualified_name}.{declared}" if parent else declared
        self._reader = reader

    @cached_property
    def text(self) -> str:
        return self.node.text()

    @cached_property
    def line(self) -> int:
        """The line of its name, which annotations above it do not move."""
        return line_of_name(self.node)

    @cached_property
    def signature(self) -> Signature:
        return self._reader.signature_of(self.node)

    @cached_property
    def body(self) -> tuple[str, ...]:
        """Its body's words, which are the same after a reformat, a move or a rename."""
        return tuple(tokens(self.node.field("body") or self.node))

    @property
    def is_nested(self) -> bool:
        """Whether it is inside a function."""
        return self.parent is not None and (self.parent.kind == "function" or self.parent.is_nested)

    @property
    def is_public(self) -> bool:
        hidden = self.is_nested or (self.parent is not None and not self.parent.is_public)
        return not hidden and self._reader.is_public(self.node, self.name)


def read_definitions(root: Node, reader: DefinitionReader) -> Iterator[Definition]:
    around: list[tuple[int, Definition]] = []
    for node in find_kinds(root, reader.KINDS):
        span = node.range()
        while around and around[-1][0] <= span.start.index:
            around.pop()
        definition = Definition(node, reader, around[-1][1] if around else None)
        around.append((span.end.index, definition))
        yield definition
