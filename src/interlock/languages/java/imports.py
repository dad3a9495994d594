"""Java's imports."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, find_kinds, line_of, parts
from interlock.model.code import Import


def read(root: Node) -> Iterator[Import]:
    for declaration in find_kinds(root, ("import_declaration",)):
        module, _, name = ".".join(part.text() for part in parts(declaration)).rpartition(".")
        yield Import(module, name, name.strip("*"), line_of(declaration))
