"""`import`, `export … from` and `require`."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, find_kinds, line_of, parts, unquote
from interlock.model.facts import Import


def read(root: Node) -> Iterator[Import]:
    for statement in find_kinds(root, ("import_statement", "export_statement")):
        if source := statement.field("source"):
            module = unquote(source)
            yield from list(_named(statement, module)) or [Import(module, "", "", line_of(statement))]
    for call in root.find_all(kind="call_expression", has={"field": "function", "regex": "^(require|import)$"}):
        for argument in parts(call.field("arguments"))[:1]:
            if argument.kind() == "string":
                yield from _required(call, unquote(argument))


def _named(node: Node, module: str) -> Iterator[Import]:
    for child in node.children():
        kind = child.kind()
        if kind in ("import_specifier", "export_specifier"):
            name = field_text(child, "name")
            yield Import(module, name, field_text(child, "alias") or name, line_of(child))
        elif kind in ("namespace_import", "namespace_export"):
            yield Import(module, "", child.children()[-1].text(), line_of(child))
        elif kind == "identifier":
            yield Import(module, "default", child.text(), line_of(child))
        elif kind == "*":
            yield Import(module, "*", "", line_of(child))
        elif kind in ("import_clause", "named_imports", "export_clause"):
            yield from _named(child, module)


def _required(call: Node, module: str) -> Iterator[Import]:
    parent = call.parent()
    target = parent.field("name") if parent and parent.kind() == "variable_declarator" else None
    if target is None or target.kind() != "object_pattern":
        yield Import(module, "", target.text() if target else "", line_of(call))
        return
    for entry in parts(target):
        name = field_text(entry, "key") or entry.text()
        yield Import(module, name, field_text(entry, "value") or name, line_of(entry))
