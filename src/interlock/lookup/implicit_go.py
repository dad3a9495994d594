"""The members that a Go type takes from another, and the calls that need no name."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, find_kinds
from interlock.languages.source_file import SourceFile
from interlock.lookup.implicit import Implicit

_NAMED_TYPES = ("qualified_type", "type_identifier", "generic_type")
_BASIC_TYPES = ("int", "uint", "float", "complex", "string", "bool", "byte", "rune", "uintptr")


def _generators(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    shape = node.field("type")
    if shape and shape.kind() in _NAMED_TYPES and shape.text().rstrip("0123456789") not in _BASIC_TYPES:
        yield f"the underlying type `{shape.text()}`"
    embedded = (
        field_text(field, "type") for field in find_kinds(node, ["field_declaration"]) if not field.field("name")
    )
    yield from (f"the embedded `{one}`" for one in embedded if one.partition("[")[0].rpartition(".")[2] == name)


def _callers(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    if node.kind() == "function_declaration" and name in ("main", "init"):
        yield "the runtime"
    if node.kind() == "method_declaration" and name[0].isupper():
        yield "a library, through an interface that the type satisfies"


IMPLICIT = Implicit(_generators, _callers)
