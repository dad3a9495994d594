"""Tests in pytest and unittest."""

import re
from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, line_of, parts
from interlock.languages.python.terms import lower
from interlock.languages.syntax.repair import repaired
from interlock.languages.testing.lowering import first_part
from interlock.languages.testing.outline import Declaration, Dialect, Expand, Scope, value_of
from interlock.languages.testing.vocabulary import words
from interlock.model.terms import (
    NOTHING,
    TRUE,
    Term,
    block,
    cases,
    fixture,
    name,
    operator,
    pair,
    patterns_of,
    sequence,
    skip,
)

_BEFORE = words("setUp setUpClass asyncSetUp setUpTestData setup setup_method setup_class setup_function")
_AFTER = words("tearDown asyncTearDown teardown teardown_method teardown_function")
_SKIPS = words("skip xfail expectedFailure")
_SKIPS_IF = words("skipif skipIf xfail skipUnless")
_FIXTURE_ROW = name("request.param")
_COMPOUNDS = words("if_statement else_clause elif_clause try_statement with_statement block ERROR")


def declarations(scope: Scope) -> Iterator[Declaration]:
    found = list(_read(repaired(scope.file).root, scope))
    last_tests = {(test.scope, test.title): test for test in found}
    last_classes = {(each.parent, each.name): each for each in scope.walk()}
    for test in found:
        home = test.scope
        is_last = last_tests[home, test.title] is test and last_classes[home.parent, home.name] is home
        hidden = _switched_off(test) if is_last else "a later definition of the same name replaces it"
        yield test._replace(hidden=hidden) if hidden else test


def _is_collected_class(scope: Scope) -> bool:
    """pytest goes by its name. unittest goes by its bases, which may be anywhere, so their names have to do."""
    if scope.bases:
        return re.search("Test|Case", " ".join([scope.name, *scope.bases])) is not None
    return scope.name.startswith("Test") and "__init__" not in scope.definitions


def _switched_off(test: Declaration) -> str:
    switches = [node for scope in test.scope.lineage for node in scope.definitions.get("__test__", [])]
    switches += test.scope.definitions.get(f"{test.title}.__test__", [])
    if any(node.text() == "False" for node in switches):
        return "`__test__` is false"
    for depth, scope in enumerate(test.scope.lineage):
        names = test.names[depth:]
        if any(f"del {word}" in scope.definitions for word in (names[0], ".".join(names))):
            is_a_base = len(names) > 1 and re.search(rf"class \w+\([^)]*\b{names[0]}\b", scope.file.text)
            return "" if is_a_base else "`del` removes it"
    return "its name is given to something else" if test.title in test.scope.definitions else ""


def _read(body: Node, scope: Scope, guards: tuple[Node, ...] = ()) -> Iterator[Declaration]:
    for statement in parts(body):
        node = statement.field("definition") or statement
        kind = node.kind()
        if kind == "function_definition":
            yield from _function(node, statement, scope, guards)
        elif kind == "class_definition":
            inner = Scope(scope.file, field_text(node, "name"), scope)
            inner.marks = [*guards, *(parts(statement)[:-1] if statement is not node else [])]
            inner.bases = [base.text() for base in parts(node.field("superclasses")) if base.text() != "object"]
            yield from _read(node.field("body") or node, inner)
            inner.is_inherited = not _is_collected_class(inner)
        elif kind == "expression_statement":
            _statement(first_part(node) or node, scope)
        elif kind == "delete_statement" and not guards:
            for word in re.findall(r"[\w.]+", node.text())[1:]:
                scope.define(f"del {word}", node)
        elif kind in _COMPOUNDS:
            condition = node.field("condition") if kind == "if_statement" and not node.field("alternative") else None
            yield from _read(node, scope, (*guards, condition) if condition else guards)
            if kind == "if_statement" and "skip(" in node.text() and "def " not in node.text():
                scope.before.append(node)


def _function(node: Node, statement: Node, scope: Scope, guards: tuple[Node, ...]) -> Iterator[Declaration]:
    title = field_text(node, "name")
    decorators = "".join(decorator.text() for decorator in parts(statement)[:-1]) if statement is not node else ""
    if title.startswith("test") and not (decorators and re.search(r"@[\w.]*\bfixture\b", decorators)):
        yield Declaration(scope, title, line_of(node), statement, guards)
        return
    scope.define(title, node)
    if title in _BEFORE or "autouse=True" in decorators:
        scope.before.append(node)
    elif title in _AFTER:
        scope.after.append(node)


def _statement(node: Node, scope: Scope) -> None:
    target, value = field_text(node, "left"), node.field("right")
    if target == "pytestmark" and value:
        scope.marks.append(value)
    elif value:
        scope.define(target, value)
    is_at_top = ((parent := node.parent()) is not None and not parent.inside(kind="block")) or scope.parent is not None
    if is_at_top and node.text().partition("(")[0].endswith(("pytest.skip", "importorskip")):
        scope.before.append(node)


def program(test: Declaration, expand: Expand) -> Term:
    definition = value_of(lower(test.node))
    written = [*(mark for node in test.all_marks for mark in _marks(node)), *definition.parts[2:]]
    marks = [_expanded(mark, expand) for mark in written]
    tables = [table for mark in marks if (table := _table(mark, definition, expand))]
    given = {each.name for pattern, _ in tables for each in pattern.walk()}
    drawn = [binding for mark in marks if mark.title == "given" for binding in _drawn(mark, definition)]
    given |= {binding.parts[0].name for binding in drawn}
    fixtures = [pattern for pattern in patterns_of(definition) if pattern.name not in given]
    body = test.between_hooks(block(*map(fixture, fixtures), *drawn, definition.parts[1]), lower)
    for rows in filter(None, (_rows_of_fixture(expand(pattern)) for pattern in fixtures)):
        request = Term("bind", "", [name("request"), Term("map", "", [pair("param", _FIXTURE_ROW)])])
        body = _each(_FIXTURE_ROW, rows, block(request, body), expand)
    for pattern, rows in tables:
        body = _each(pattern, rows, body, expand)
    return block(*map(_mark, marks), body)


def _drawn(given: Term, definition: Term) -> Iterator[Term]:
    """Binds each parameter that Hypothesis fills to its strategy, which is the test's input."""
    by_position = zip(reversed(patterns_of(definition)), reversed(given.arguments), strict=False)
    by_name = ((name(each.parts[0].name), each.parts[1]) for each in given.parts[1:] if each.kind == "pair")
    for pattern, strategy in (*by_position, *by_name):
        yield Term("bind", "", [pattern, Term("other", "element", [strategy], strategy)])


def _marks(node: Node) -> list[Term]:
    if node.kind() == "decorator":
        return [lower(first_part(node))]
    term = lower(node)
    if (parent := node.parent()) and parent.kind() == "if_statement":
        return [skip(operator("not", term), term)]
    return list(term.parts) if term.kind == "list" else [term]


def _expanded(mark: Term, expand: Expand) -> Term:
    """`@slow`, where `slow = pytest.mark.skip(…)`."""
    value = expand(mark) if mark.kind != "call" else mark.with_parts([_aliased(mark.parts[0], expand), *mark.parts[1:]])
    return Term(value.kind, value.name, value.parts, mark)


def _aliased(callee: Term, expand: Expand) -> Term:
    value = expand(callee)
    return value if value.kind in ("name", "member") else callee


def _mark(mark: Term) -> Term:
    conditions = [each for each in (mark.get("condition"), *mark.arguments[:1]) if each]
    if mark.title in _SKIPS_IF and conditions:
        condition = name(conditions[0].name) if conditions[0].kind == "text" else conditions[0]
        return skip(operator("not", condition) if mark.title == "skipUnless" else condition, mark)
    if mark.title in _SKIPS:
        return skip(TRUE, mark)
    if mark.title.lower().startswith("skip"):
        return skip(mark, mark)
    return mark if mark.kind == "skip" or (mark.kind == "call" and mark.title in ("patch", "object")) else NOTHING


def _table(mark: Term, definition: Term, expand: Expand) -> tuple[Term, Term] | None:
    given = [*mark.arguments, *(each for each in (mark.get("argnames"), mark.get("argvalues")) if each)]
    if mark.title == "expand" and given:
        return sequence(patterns_of(definition)), given[0]
    if mark.title != "parametrize" or len(given) < 2:
        return None
    columns = expand(given[0])
    titles = columns.name.replace(",", " ").split() if columns.kind == "text" else [each.name for each in columns.parts]
    is_single = columns.kind == "text" and len(titles) == 1
    return name(titles[0]) if is_single else sequence(map(name, titles)), given[1]


def _rows_of_fixture(definition: Term) -> Term | None:
    decorators = definition.parts[2:] if definition.kind == "function" else ()
    return next(filter(None, (decorator.get("params") for decorator in decorators)), None)


def _each(pattern: Term, written: Term, body: Term, expand: Expand) -> Term:
    """A loop for each row, since `pytest.param` may give a row its own marks."""
    rows = expand(written)
    if rows.kind != "list":
        return cases(pattern, written, body)
    return block(*(_case(pattern, row, body, expand) for row in rows.parts))


def _case(pattern: Term, row: Term, body: Term, expand: Expand) -> Term:
    if row.kind == "call" and row.title == "param" and row.arguments:
        given = row.get("marks") or sequence([])
        marks = [_mark(_expanded(mark, expand)) for mark in (given.parts if given.kind == "list" else [given])]
        body = block(*marks, body)
        row = Term("list", "", row.arguments, row) if pattern.kind == "list" else row.arguments[0]
    return cases(pattern, sequence([row]), body)


def _docstrings(root: Node) -> list[Node]:
    return root.find_all(kind="expression_statement", has={"kind": "string"})


def is_collected(path: str) -> bool:
    file = path.rpartition("/")[2]
    return file.startswith("test") or file.endswith("_test.py")


DIALECT = Dialect(
    lower,
    declarations,
    program,
    is_collected,
    fields=("assignment",),
    not_source=_docstrings,
    fails=words("fail"),
    skips=words("skip skipTest xfail SkipTest"),
    assumes={"importorskip": False},
    catches_failure=words("AssertionError Exception BaseException"),
    mocks=words("patch patch.object setattr"),
)
