"""Reads what shields need from files with no grammar here: components' markup, and the columns of a schema."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.languages.source_file import SourceFile

_COMPONENT_PARTS = (
    r"(?s)<!--.*?(?:-->|\Z)|<script\b(?:\"[^\"]*\"|[^>\"])*+>(?P<script>.*?)(?:</script>|\Z)"
    r"""|\sv-html=(?P<quote>["'])(?P<vue>.*?)(?P=quote)|\{@html\s(?P<svelte>(?:[^{}]|\{[^{}]*\})*+)\}"""
)
_NOT_SCHEMA = r"(?s)(?://|--)[^\n]*|/\*.*?(?:\*/|\Z)|'[^'\n]*'"
_PRISMA = r"(?m)^[ \t]*(?:(?:model|type|view)[ \t]+(?P<table>\w+)[ \t]*\{|(?P<column>\w+)[ \t]+Float\b)"
_SQL = (
    r"(?i)\btable\s+(?:if\s+(?:not\s+)?exists\s+)?(?P<table>[\w.\"`]+)"
    r"|(?:[(,]|\badd\b|\bcolumn\b)\s*[\"`\[]?(?P<column>\w+)[\"`\]]?\s+(?:type\s+)?(?:float[48]?|real|double)\b"
)


class FloatColumn(NamedTuple):
    table: str
    name: str
    line: int


def script_of(component: SourceFile) -> SourceFile:
    """Return a component as TypeScript, line for line: its scripts, and an assignment for each raw HTML binding."""
    text, pieces, position = component.text, [], 0
    for part in re.finditer(_COMPONENT_PARTS, text):
        if group := next((name for name in ("script", "vue", "svelte") if part[name]), None):
            pieces.append("\n" * text.count("\n", position, part.start(group)))
            pieces.append(part[group] if group == "script" else f";element.innerHTML = {part[group]};")
            position = part.end(group)
    return SourceFile(f"{component.path}.ts", "".join(pieces).encode(errors="replace"))


def float_columns(schema: SourceFile) -> Iterator[FloatColumn]:
    """Yield the columns that a Prisma schema or SQL declares as binary floats."""
    code = re.sub(_NOT_SCHEMA, lambda text: "\n" * text[0].count("\n"), schema.text)
    table, line, position = "", 1, 0
    for found in re.finditer(_PRISMA if schema.path.endswith(".prisma") else _SQL, code):
        if found["table"]:
            table = found["table"]
        else:
            line, position = line + code.count("\n", position, found.start("column")), found.start("column")
            yield FloatColumn(table, found["column"], line)
