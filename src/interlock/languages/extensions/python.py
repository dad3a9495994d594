"""What Python's tests need beyond data: pytest's fixtures and parameters, and names that are defined twice."""

import re
from collections.abc import Iterable, Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.nodes import Node, field_text, parts
from interlock.languages.selectors import select
from interlock.languages.testing.lowering import Lowering, signed
from interlock.languages.testing.outline import Declaration, Expand, Extension, Scope, value_of
from interlock.model.terms import Term, block, cases, fixture, name, operator, pair, patterns_of, sequence, skip

_FIXTURE_ROW = name("request.param")


def _comparison(node: Node) -> Term:
    operands = [lower(part) for part in parts(node)]
    signs = [" ".join(sign.text().split()) for sign in node.children() if not sign.is_named()]
    links = [signed(sign, *both) for sign, *both in zip(signs, operands, operands[1:], strict=False)]
    return links[0] if len(links) == 1 else Term("operator", "and", links)


def _class(node: Node) -> Term:
    """A class within a test, whose methods are callbacks."""
    members = [lower(statement) for statement in parts(node.field("body"))]
    values = [each.parts[1] if each.kind == "bind" else each for each in members]
    bases = map(lower, parts(node.field("superclasses")))
    return Term("bind", "", [name(field_text(node, "name")), Term("other", "class", [*bases, *values])])


_LOWERING = Lowering(language_named("python"), {"comparison_operator": _comparison, "class_definition": _class})
lower = _LOWERING.lower


class PythonExtension(Extension):
    lowering = _LOWERING

    def declare(self, node: Node, scope: Scope) -> Iterable[Declaration]:
        """Record the names that a `del` statement removes."""
        for word in re.findall(r"[\w.]+", node.text())[1:] if not _guards(node) else ():
            scope.define(f"del {word}", node)
        return ()

    def revise(self, tests: list[Declaration], scope: Scope) -> Iterator[Declaration]:
        classes = list(scope.walk())[1:]
        for each in classes:
            each.is_inherited = not _is_collected_class(each)
        last_tests = {(test.scope, test.title): test for test in tests}
        last_classes = {(each.parent, each.name): each for each in (scope, *classes)}
        for test in tests:
            home = test.scope
            is_last = last_tests[home, test.title] is test and last_classes[home.parent, home.name] is home
            hidden = _switched_off(test) if is_last else "a later definition of the same name replaces it"
            yield test._replace(hidden=hidden, marks=_guards(test.node))

    def program(self, test: Declaration, expand: Expand) -> Term:
        return _program(test, expand)

    def not_source(self, root: Node) -> list[Node]:
        """Return the docstrings."""
        return root.find_all(kind="expression_statement", has={"kind": "string"})


EXTENSION = PythonExtension()


def _guards(node: Node) -> tuple[Node, ...]:
    """Return the conditions of the `if` statements with no `else` that a node is in."""
    if not node.range().start.column:
        return ()
    around = (each for each in select(node, "$^^:if_statement") if not each.field("alternative"))
    return tuple(each.field("condition") or each for each in around)


def _is_collected_class(scope: Scope) -> bool:
    """Return whether a runner collects a class. unittest goes by its bases, of which only the names are known."""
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


def _program(test: Declaration, expand: Expand) -> Term:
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
    """Bind each parameter that Hypothesis fills to its strategy, which is the test's input."""
    by_position = zip(reversed(patterns_of(definition)), reversed(given.arguments), strict=False)
    by_name = ((name(each.parts[0].name), each.parts[1]) for each in given.parts[1:] if each.kind == "pair")
    for pattern, strategy in (*by_position, *by_name):
        yield Term("bind", "", [pattern, Term("other", "element", [strategy], strategy)])


def _marks(node: Node) -> list[Term]:
    term = lower(node)
    if (parent := node.parent()) and parent.kind() == "if_statement":
        return [skip(operator("not", term), term)]
    return list(term.parts) if term.kind == "list" else [term]


def _expanded(mark: Term, expand: Expand) -> Term:
    """Return a mark as what it is defined as: `@slow`, where `slow = pytest.mark.skip(…)`."""
    value = expand(mark) if mark.kind != "call" else mark.with_parts([_aliased(mark.parts[0], expand), *mark.parts[1:]])
    return Term(value.kind, value.name, value.parts, mark)


def _aliased(callee: Term, expand: Expand) -> Term:
    value = expand(callee)
    return value if value.kind in ("name", "member") else callee


def _mark(mark: Term) -> Term:
    return _LOWERING.effect_of(mark, mark)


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
    """Return a loop for each row, since `pytest.param` may give a row its own marks."""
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
