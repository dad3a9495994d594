"""Object literals as plain data."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, find_kinds, parts, unquote


def outermost_objects(root: Node, unknown: str) -> Iterator[object]:
    """Every object that is not part of another. `unknown` stands for each value that takes running to know."""
    end = 0
    for node in find_kinds(root, ["object"]):
        if node.range().start.index >= end:
            end = node.range().end.index
            yield _value(node, unknown)


def _value(node: Node, unknown: str) -> object:
    kind = node.kind()
    if kind == "object":
        pairs = [(part.field("key") or part, part.field("value") or part) for part in parts(node)]
        return {unquote(key) if key.kind() == "string" else key.text(): _value(value, unknown) for key, value in pairs}
    if kind == "array":
        return [unknown if part.kind() == "object" else _value(part, unknown) for part in parts(node)]
    if kind in ("string", "template_string"):
        return node.text()[1:-1].replace("\\\\", "\\")
    if kind == "regex":
        return node.text().rstrip("gimsuy")
    return node.text() if kind in ("number", "true", "false") else unknown
