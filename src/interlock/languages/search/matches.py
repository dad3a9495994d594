"""A piece of code that a search found."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from interlock.languages.nodes import Node, column_of, find_kinds, line_of, tokens
from interlock.languages.search.signs import Query
from interlock.languages.search.syntax import end_of, start_of, syntax_of
from interlock.languages.source_file import SourceFile
from interlock.model.secrets import quoted

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition


class Match:
    def __init__(self, file: SourceFile, node: Node, name: str = "", whole: Node | None = None) -> None:
        """`whole` is the code that it is known by, where that is more than the node."""
        self.file = file
        self.node = node
        self.line = line_of(node)
        self.column = column_of(node)
        self.text = node.text()
        self._name = name
        self._whole = whole or node

    @property
    def name(self) -> str:
        return self._name or quoted(self.text)

    @property
    def words(self) -> str:
        """Its text, less all that a formatter may change."""
        return " ".join(tokens(self._whole)) or " ".join(self.text.split())

    @property
    def owner(self) -> str:
        """The name of the nearest function or type around it."""
        return next((around.name for around in definitions_around(self.file, self.node) if around.name), "")

    def captured(self, variable: str) -> str | None:
        """The text of one of the query's variables."""
        one, several = self.node.get_match(variable), self.node.get_multiple_matches(variable)
        if several:
            return self.file.text[start_of(several[0]) : end_of(several[-1])]
        return one.text() if one else self.node.get_transformed(variable)


def search(root: Node, query: Query, **settings: Any) -> list[Node]:
    """The one place where a shield meets ast-grep. The settings are `constraints`, `utils` and `transform`."""
    return root.find_all(cast(Any, {"rule": query, **settings}))


def comments_in(file: SourceFile) -> list[Match]:
    return [Match(file, comment) for comment in find_kinds(file.root, syntax_of(file).comments)]


def definitions_around(file: SourceFile, node: Node) -> "Iterator[Definition]":
    """From the innermost outwards."""
    by_place = file.derive(_definitions_by_place)
    return (by_place[place] for place in map(_place, node.ancestors()) if place in by_place)


def functions_around(file: SourceFile, node: Node) -> "list[Definition]":
    return [definition for definition in definitions_around(file, node) if definition.kind == "function"]


def _definitions_by_place(file: SourceFile) -> "dict[tuple[int, str], Definition]":
    return {_place(definition.node): definition for definition in file.definitions}


def _place(node: Node) -> tuple[int, str]:
    return start_of(node), str(node.kind())
