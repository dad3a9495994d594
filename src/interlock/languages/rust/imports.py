"""Rust's `use` declarations."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, find_kinds, line_of, parts
from interlock.model.code import Import


def read(root: Node) -> Iterator[Import]:
    for declaration in find_kinds(root, ("use_declaration", "extern_crate_declaration")):
        if argument := declaration.field("argument"):
            yield from _leaves(argument, [])
        elif crate := field_text(declaration, "name"):
            yield Import(crate, "", field_text(declaration, "alias") or crate, line_of(declaration))


def _leaves(node: Node, prefix: list[str]) -> Iterator[Import]:
    if node.kind() in ("use_list", "scoped_use_list"):
        for entry in parts(node.field("list") or node):
            yield from _leaves(entry, prefix + _segments(field_text(node, "path")))
        return
    written = field_text(node, "path") if node.kind() == "use_as_clause" else node.text()
    segments = prefix if written == "self" and prefix else prefix + _segments(written)
    if segments:
        *module, name = segments
        alias = field_text(node, "alias") or name.strip("*")
        yield Import("::".join(module) or name, name if module else "", alias, line_of(node))


def _segments(path: str) -> list[str]:
    return [segment.strip() for segment in path.split("::") if segment.strip()]
