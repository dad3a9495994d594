"""`import`, `export … from` and `require`."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, find_kinds, line_of, parts, unquote
from interlock.model.code import Import

STATEMENTS = ("import_statement", "export_statement")


def read(root: Node) -> Iterator[Import]:
    for statement in find_kinds(root, STATEMENTS):
        if source := source_of(statement):
            named = [imported for _, imported in entries_of(statement)]
            yield from named or [Import(unquote(source), "", "", line_of(statement))]
    for call in root.find_all(kind="call_expression", has={"field": "function", "regex": "^(require|import)$"}):
        if path := path_argument(call):
            yield from _required(call, unquote(path))


def source_of(statement: Node) -> Node | None:
    clause = next((part for part in parts(statement) if part.kind() == "import_require_clause"), statement)
    return clause.field("source")


def entries_of(statement: Node) -> Iterator[tuple[Node, Import]]:
    if source := source_of(statement):
        yield from _named(statement, unquote(source))


def path_argument(call: Node) -> Node | None:
    first = next(iter(parts(call.field("arguments"))), None)
    is_literal = first and first.kind() in ("string", "template_string") and "${" not in first.text()
    return first if is_literal else None


def _named(node: Node, module: str) -> Iterator[tuple[Node, Import]]:
    for child in node.children():
        kind = child.kind()
        if kind in ("import_specifier", "export_specifier"):
            name = field_text(child, "name").strip("\"'")
            yield child, Import(module, name, field_text(child, "alias") or name, line_of(child))
        elif kind in ("namespace_import", "namespace_export"):
            yield child, Import(module, "", child.children()[-1].text(), line_of(child))
        elif kind == "import_require_clause":
            yield child, Import(module, "", parts(child)[0].text(), line_of(child))
        elif kind == "identifier":
            yield child, Import(module, "default", child.text(), line_of(child))
        elif kind == "*":
            yield child, Import(module, "*", "", line_of(child))
        elif kind in ("import_clause", "named_imports", "export_clause"):
            yield from _named(child, module)


def _required(call: Node, module: str) -> Iterator[Import]:
    holder = next(ancestor for ancestor in call.ancestors() if ancestor.kind() != "await_expression")
    target = holder.field("name") if holder.kind() == "variable_declarator" else None
    if target is None or target.kind() != "object_pattern":
        yield Import(module, "", target.text() if target else "", line_of(call))
        return
    for entry in parts(target):
        name = field_text(entry, "key") or field_text(entry, "left") or entry.text()
        yield Import(module, name, field_text(entry, "value") or name, line_of(entry))
