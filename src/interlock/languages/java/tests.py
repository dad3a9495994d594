"""Tests in JUnit 3, 4 and 5 and TestNG, with AssertJ, Truth, Hamcrest and Mockito."""

import re
from collections.abc import Iterator

from interlock.languages.java.terms import lower
from interlock.languages.nodes import Node, field_text, line_of, parts
from interlock.languages.syntax.repair import repaired
from interlock.languages.testing.lowering import part_of_kind
from interlock.languages.testing.outline import Declaration, Dialect, Expand, Scope
from interlock.languages.testing.vocabulary import words
from interlock.model.terms import (
    FALSE,
    NOTHING,
    NULL,
    TRUE,
    Term,
    block,
    call,
    cases,
    number,
    pair,
    patterns_of,
    sequence,
    skip,
    text,
)

_TESTS = words("TestFactory TestTemplate Property Theory")
_BEFORE = words("Before BeforeEach BeforeAll BeforeClass BeforeMethod")
_AFTER = words("After AfterEach AfterMethod")
_CELLS = {"true": TRUE, "false": FALSE, "": NULL}


def declarations(scope: Scope) -> Iterator[Declaration]:
    return _read(repaired(scope.file).root, scope, "")


def _annotations(node: Node) -> list[Node]:
    return parts(part_of_kind(node, "modifiers"))


def _titles(annotations: list[Node]) -> set[str]:
    return {field_text(each, "name").rpartition(".")[2] for each in annotations}


def _modifiers(node: Node) -> set[str]:
    modifiers = part_of_kind(node, "modifiers")
    return {each.text() for each in modifiers.children() if not each.is_named()} if modifiers else set()


def _read(body: Node | None, scope: Scope, hidden: str) -> Iterator[Declaration]:
    for node in parts(body):
        kind, title = node.kind(), field_text(node, "name")
        if kind in ("class_declaration", "interface_declaration"):
            inner = Scope(scope.file, title, scope)
            inner.marks = _annotations(node)
            inner.bases = re.findall(r"extends\s+([\w.]+)", field_text(node, "superclass"))
            inner.is_inherited = kind == "interface_declaration" or "abstract" in _modifiers(node)
            is_inner = scope.parent and not inner.is_inherited and "static" not in _modifiers(node)
            is_adrift = is_inner and "Nested" not in _titles(inner.marks)
            yield from _read(node.field("body"), inner, "its inner class is not `@Nested`" if is_adrift else hidden)
        elif kind == "method_declaration":
            yield from _method(node, scope, hidden)
        elif kind == "field_declaration":
            for declarator in node.field_children("declarator"):
                if value := declarator.field("value"):
                    scope.define(field_text(declarator, "name"), value)
        elif kind == "ERROR":
            yield from _read(node, scope, hidden)


def _method(node: Node, scope: Scope, hidden: str) -> Iterator[Declaration]:
    title, marks, modifiers = field_text(node, "name"), _titles(_annotations(node)), _modifiers(node)
    is_marked = any(mark.endswith("Test") and not mark.startswith(("Before", "After")) for mark in marks)
    is_junit3 = title.startswith("test") and any(base.endswith("TestCase") for base in scope.bases)
    is_implied = "public" in modifiers and not marks and (is_junit3 or "Test" in _titles(scope.marks))
    if is_marked or is_implied or not _TESTS.isdisjoint(marks):
        is_out_of_reach = not modifiers.isdisjoint(("private", "static"))
        hidden = "it is private or static" if is_out_of_reach else hidden
        yield Declaration(scope, title, line_of(node.field("name") or node), node, hidden=hidden)
        return
    scope.define(title, node)
    if "Parameters" in marks and "static" in modifiers:
        scope.marks.append(node)
    if "DataProvider" in marks and (alias := re.search(r'DataProvider\(\s*name\s*=\s*"(.*?)"', node.text())):
        scope.define(alias[1], node)
    if title in ("setUp", "tearDown") or marks & (_BEFORE | _AFTER):
        (scope.after if title == "tearDown" or marks & _AFTER else scope.before).append(node)


def program(test: Declaration, expand: Expand) -> Term:
    method = lower(test.node)
    marks = [lower(node) for node in (*test.all_marks, *_annotations(test.node))]
    body = method.parts[1]
    for mark in marks:
        if error := mark.get("expected", "expectedExceptions"):
            message = [pair("match", each) for each in [mark.get("expectedExceptionsMessageRegExp")] if each]
            body = Term("with", "", [call("raises", error, *message, at=mark), NOTHING, body])
    body = test.between_hooks(body, lower)
    for provider in (node for node in test.scope.marks if node.kind() == "method_declaration"):
        body = cases(_columns(provider.parent()), call(field_text(provider, "name")), body)
    patterns = patterns_of(method)
    are_text = [field_text(each, "type") == "String" for each in parts(test.node.field("parameters"))]
    tables = [table for mark in marks if (table := _table(mark, test.title, are_text))]
    pattern = patterns[0] if len(patterns) == 1 else sequence(patterns)
    return block(*map(_skip, marks), *([cases(pattern, table, body) for table in tables] or [body]))


def _columns(members: Node | None) -> Term:
    """Where JUnit 4 puts a row: in the fields that are marked for it, or else through the constructor."""
    fields = [each.field("declarator") for each in parts(members) if "Parameter" in _titles(_annotations(each))]
    constructor = members and part_of_kind(members, "constructor_declaration")
    columns = fields or parts(constructor and constructor.field("parameters"))
    return sequence(lower(each and each.field("name")) for each in columns)


def _skip(mark: Term) -> Term:
    if mark.title in ("Disabled", "Ignore") or mark.get("enabled") == FALSE:
        return skip(TRUE, mark)
    return skip(mark, mark) if mark.title.startswith(("Disabled", "Enabled")) else NOTHING


def _table(mark: Term, title: str, are_text: list[bool]) -> Term | None:
    given = mark.get("value", "textBlock", "dataProvider") or next(iter(mark.arguments), None)
    if mark.title == "ValueSource":
        return _listed(mark.parts[-1].parts[-1]) if mark.parts[1:] else None
    if mark.title in ("NullSource", "EmptySource", "NullAndEmptySource"):
        values = [value for word, value in (("Null", NULL), ("Empty", text(""))) if word in mark.title]
        return sequence(Term(value.kind, value.name, at=mark) for value in values)
    if mark.title == "CsvSource" and given:
        delimiter = (mark.get("delimiter", "delimiterString") or text(",")).name
        return sequence(row for entry in _listed(given).parts for row in _csv_rows(entry, delimiter, are_text))
    if mark.title == "MethodSource" or mark.get("dataProvider"):
        return call(_listed(given).parts[0].name if given and _listed(given).parts else title, at=mark)
    return None


def _listed(term: Term) -> Term:
    return term if term.kind == "list" else sequence([term])


def _csv_rows(entry: Term, delimiter: str, are_text: list[bool]) -> Iterator[Term]:
    for offset, line in enumerate(entry.name.split("\n")):
        cells = [cell.strip() for cell in re.split(rf"{re.escape(delimiter)}(?=(?:[^']*'[^']*')*[^']*$)", line)]
        if line.strip() and not line.lstrip().startswith("#"):
            values = [
                _cell(cell, is_text) for cell, is_text in zip(cells, [*are_text, *[True] * len(cells)], strict=False)
            ]
            row = values[0].with_parts(()) if len(are_text) == 1 else sequence(values)
            row.line, row.source = entry.line + offset, line.strip()
            yield row


def _cell(cell: str, is_text: bool) -> Term:
    if cell and is_text:
        return text(cell.strip("'"))
    return number(float(cell)) if re.fullmatch(r"-?\d+(\.\d+)?", cell) else _CELLS.get(cell, text(cell.strip("'")))


def is_collected(path: str) -> bool:
    return re.search(r"/Test\w*\.java$|(Tests?|TestCase|IT)\.java$", f"/{path}") is not None


DIALECT = Dialect(
    lower,
    declarations,
    program,
    is_collected,
    fields=("variable_declarator", "enum_constant"),
    fails=words("fail failBecauseExceptionWasNotThrown"),
    skips=words("abort SkipException TestAbortedException AssumptionViolatedException"),
    assumes={
        "assumeTrue": False,
        "assumeFalse": True,
        "assumeThat": False,
        "assumeNotNull": False,
        "assumeNoException": True,
    },
    openers=words("assertThat that assertThatThrownBy assertThatCode assertThatExceptionOfType verify"),
    chain_openers=words("then expectStatus expectHeader expectBody"),
    response_checks=words("andExpect andExpectAll"),
    expected_first=True,
    is_typed=True,
    catches_failure=words("AssertionError AssertionFailedError Error Throwable"),
    catchers=words("catchThrowable"),
    subtests=words("dynamicTest"),
    mocks=words("thenReturn"),
    shares_folder=True,
)
