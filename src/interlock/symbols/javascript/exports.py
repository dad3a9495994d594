"""What a file gives its importers, as an ES module or through CommonJS."""

import re
from collections.abc import Iterator

from interlock.languages.javascript.imports import entries_of
from interlock.languages.nodes import Node, field_text, parts
from interlock.languages.source_file import SourceFile
from interlock.symbols.javascript.declarations import declared_by, without_implementations
from interlock.symbols.javascript.references import has_keyword, reference
from interlock.symbols.names import ANY, DEFAULT, WHOLE, Declaration, Name, Reference

_EXPORTS = r"(?:module\.)?exports"
_AN_EXPORT = rf"^(?:module\.exports|{_EXPORTS}\.[\w$]+)$"
_FILLED_BY_A_CALL = rf"[(,]\s*{_EXPORTS}\s*[,)]|\b{_EXPORTS}\[|(?<!\bexports) = {_EXPORTS}\s*(?:;|\n|=)"


def exports(file: SourceFile) -> Iterator[Declaration]:
    statements = parts(file.root)
    yield from exported_by(statements, file.root)
    if "exports" in file.text:
        yield from _common_js(file)
    if file.path.endswith((".d.ts", ".d.mts", ".d.cts")):  # there, a declaration needs no `export`
        ambient = (part for part in statements if part.kind() != "export_statement")
        yield from (found for part in ambient for found in declared_by(part, file.root) if found.kind != "import")


def exported_by(statements: list[Node], scope: Node) -> Iterator[Declaration]:
    exporting = (statement for statement in statements if statement.kind() == "export_statement")
    return without_implementations([found for statement in exporting for found in _exported(statement, scope)])


def _exported(statement: Node, scope: Node) -> Iterator[Declaration]:
    is_default = has_keyword(statement, "default")
    if statement.field("source"):
        for entry, imported in entries_of(statement):
            value = Reference(imported._replace(name="") if imported.name == "*" else imported)
            yield Declaration(imported.alias or ANY, "import", entry, value)
    elif declaration := statement.field("declaration"):
        yield from (found._replace(name=DEFAULT) if is_default else found for found in declared_by(declaration, scope))
    elif is_default or has_keyword(statement, "="):
        yield Declaration(DEFAULT if is_default else WHOLE, "import", statement, reference(parts(statement)[-1]))
    else:
        for entry in (entry for clause in parts(statement) for entry in parts(clause)):
            name = field_text(entry, "name")
            yield Declaration(field_text(entry, "alias") or name, "import", entry, Reference(Name(name, entry)))


def _common_js(file: SourceFile) -> Iterator[Declaration]:
    for assignment in file.root.find_all(kind="assignment_expression", has={"field": "left", "regex": _AN_EXPORT}):
        target, value = field_text(assignment, "left"), assignment.field("right")
        if target == "module.exports":
            yield Declaration(WHOLE, "import", assignment, reference(value))
        else:
            is_alias = value is not None and value.kind() == "identifier"
            name = target.rpartition(".")[2]
            yield Declaration(name, "import" if is_alias else "variable", assignment, reference(value))
            yield Declaration(DEFAULT, "import", assignment, None)  # an ES module may import the lot
    if re.search(_FILLED_BY_A_CALL, file.text) and re.search(r"\bmodule\.exports\b|\bexports\.", file.text):
        yield Declaration(ANY, "import", file.root)
