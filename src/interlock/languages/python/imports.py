"""Python's `import` and `from … import`."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, find_kinds, line_of
from interlock.model.code import Import

STATEMENTS = ("import_statement", "import_from_statement")


def read(root: Node) -> Iterator[Import]:
    return (imported for statement in find_kinds(root, STATEMENTS) for _, imported in entries_of(statement))


def entries_of(statement: Node) -> Iterator[tuple[Node, Import]]:
    module = "".join(field_text(statement, "module_name").split())
    entries = statement.field_children("name")
    if module and not entries:
        yield statement, Import(module, "*", "", line_of(statement))
    for entry in entries:
        name, alias = field_text(entry, "name") or entry.text(), field_text(entry, "alias")
        yield entry, Import(module or name, name if module else "", alias or name, line_of(entry))
