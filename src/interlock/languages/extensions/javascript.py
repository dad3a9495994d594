"""What JavaScript's tests need beyond data: tables in templates, type assertions, and helpers that declare tests."""

import re
from collections.abc import Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.nodes import Node, field_text, line_of
from interlock.languages.selectors import name_from, select
from interlock.languages.testing.lowering import Lowering, placed
from interlock.languages.testing.outline import Declaration, Extension, Scope
from interlock.model.terms import Term, call, name, pair, sequence, text

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_DECLARES_TESTS = r"\b[xf]?(it|test|describe|specify)\b[.(]"


def _call(node: Node) -> Term:
    callee = lower(node.field("function") or node.field("constructor"))
    given = [lower(each) for each in select(node, "$arguments:template_string|arguments:arguments/*")]
    if callee.title in ("each", "for") and given and given[0].kind == "template":
        given[0] = _rows(given[0])
    if callee.kind == "await":  # the grammar reads `await f<T>()` as `(await f)<T>()`
        return Term("await", "", [placed(call(callee.parts[0], *given), node)])
    types = "".join(field_text(node, "type_arguments").split())
    if types and callee.title.endswith(("TypeOf", "assertEqual", "assertType")):  # the types are what is compared
        return call(callee, *given, text(types) if callee.title.startswith("to") else name(types))
    return call(callee, *given)


def _rows(table: Term) -> Term:
    """Return the rows of a tagged template, which has a line of headings and then a `${value}` for each cell."""
    headings = [heading.strip() for heading in table.parts[0].name.split("|")]
    cells = table.parts[1::2]
    rows = [cells[start : start + len(headings)] for start in range(0, len(cells), len(headings))]
    lines = [Term("map", "", map(pair, headings, row), row[0]) for row in rows]
    for line, row in zip(lines, rows, strict=True):
        line.source = " | ".join(cell.source for cell in row)
    return sequence(lines)


_LOWERING = Lowering(language_named("javascript"), {"call_expression": _call, "new_expression": _call})
lower = _LOWERING.lower


class JavaScriptExtension(Extension):
    lowering = _LOWERING

    def declare(self, node: Node, scope: Scope) -> Iterator[Declaration]:
        """Yield a call of a helper that declares tests as one test."""
        word = field_text(node, "function")
        defined = (each for outer in scope.lineage for each in outer.definitions.get(word, []))
        helpers = (each for each in defined if each.kind() in (*_FUNCTIONS, "function_declaration"))
        if any(re.search(_DECLARES_TESTS, helper.text()) for helper in helpers):
            title = name_from(node, f"$arguments/0!{'!'.join(_FUNCTIONS)}")
            callback = f"$arguments/1..:{':'.join(_FUNCTIONS)}|self"
            yield Declaration(scope, f"{word}({title})", line_of(node), node, function=callback)


EXTENSION = JavaScriptExtension()
