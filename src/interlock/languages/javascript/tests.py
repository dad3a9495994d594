"""Tests in Jest, Vitest, Mocha, node:test and Playwright."""

import re
from collections.abc import Iterator

from interlock.languages.javascript.terms import lower
from interlock.languages.nodes import Node, field_text, line_of, parts, unquote
from interlock.languages.syntax.repair import repaired
from interlock.languages.testing.assertions import chain
from interlock.languages.testing.outline import Declaration, Dialect, Expand, Scope
from interlock.languages.testing.vocabulary import words
from interlock.model.terms import NOTHING, TRUE, Term, block, call, cases, operator, pair, patterns_of, sequence, skip

_SUITES = words("describe context suite xdescribe fdescribe xcontext")
_TESTS = words("it test specify xit xtest fit xspecify")
_BEFORE, _AFTER = words("beforeEach beforeAll before"), words("afterEach afterAll after")
_SKIPS = words("skip ignore todo fixme fail fails failing xit xtest xspecify xdescribe xcontext")
_FOCUSES = words("only fit fdescribe")
_NOT_TESTS = words("step use extend configure setTimeout slow info")
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_TEST_FILE = r"[.\-_/](test|spec|cy|test-d)\.\w+$|/(__tests__|test)/|/e2e/.*\.e2e\.\w+$"
_OWN_TEST_FUNCTION = r"(it|test)[A-Z]|\w+Test\b"
_DECLARES_TESTS = r"\b[xf]?(it|test|describe|specify)\b[.(]"


def declarations(scope: Scope) -> Iterator[Declaration]:
    tests = list(_read(repaired(scope.file).root, scope))
    focuses = [_focus(test) for test in tests] if re.search(r"only\b|\bf(it|describe)\b", scope.file.text) else []
    first = next(filter(None, focuses), None)
    for index, test in enumerate(tests):
        yield test._replace(marks=(first,)) if first and not focuses[index] else test


def _focus(test: Declaration) -> Node | None:
    """The `.only` that covers a test."""
    marks = [*(mark for scope in test.scope.lineage for mark in scope.marks), test.node.field("function") or test.node]
    return next((mark for mark in marks if not _FOCUSES.isdisjoint(_words(mark))), None)


def _words(callee: Node) -> list[str]:
    return re.findall(r"\w+", re.split(r"[(`<]", callee.text().removeprefix("Deno."), maxsplit=1)[0])


def _read(body: Node, scope: Scope) -> Iterator[Declaration]:
    calls = []
    for statement in parts(body):
        node = statement.field("declaration") or statement
        while node.kind() in ("expression_statement", "await_expression") and parts(node):
            node = parts(node)[0]
        if node.kind() == "function_declaration":
            scope.define(field_text(node, "name"), node)
        elif node.kind() in ("lexical_declaration", "variable_declaration"):
            for declarator in parts(node):
                _define(scope, field_text(declarator, "name"), declarator.field("value"))
        elif node.kind() == "assignment_expression":
            _define(scope, field_text(node, "left").rpartition("exports.")[2], node.field("right"))
        else:
            calls.append(node)
    for node in calls:
        yield from _call(node, scope) if node.kind() == "call_expression" else _compound(node, scope)


def _define(scope: Scope, word: str, value: Node | None) -> None:
    if value and not value.text().startswith(("require(", "await import(")):
        scope.define(word, value)


def _call(node: Node, scope: Scope) -> Iterator[Declaration]:
    callee, arguments = node.field("function") or node, parts(node.field("arguments"))
    said = _words(callee)
    callback = next((each for each in arguments if each.kind() in _FUNCTIONS), None)
    title = unquote(arguments[0]) if arguments and arguments[0] != callback else ""
    if not _BEFORE.isdisjoint(said[-1:]) or not _AFTER.isdisjoint(said[-1:]):
        (scope.before if said[-1] in _BEFORE else scope.after).extend([callback] if callback else arguments[:1])
    elif callback and not _SUITES.isdisjoint(said[:2]):
        inner = Scope(scope.file, title, scope)
        inner.marks = [callee, *(each for each in arguments[1:] if each.kind() == "object")]
        yield from _read(_body(callback), inner)
    elif (said[:1] and said[0] in _TESTS and _NOT_TESTS.isdisjoint(said) and _has_body(arguments)) or (
        callback and arguments[0].kind() == "string" and re.match(_OWN_TEST_FUNCTION, callee.text())
    ):
        yield Declaration(scope, title, line_of(node), node)
    elif said[-1:] in (["mock"], ["doMock"], ["skip"], ["fixme"]):
        scope.before.append(node)
    elif any(re.search(_DECLARES_TESTS, helper.text()) for helper in _helpers(scope, callee.text())):
        yield Declaration(scope, f"{callee.text()}({title})", line_of(node), node)
    else:
        yield from _compound(node, scope)


def _has_body(arguments: list[Node]) -> bool:
    return any(each.kind() in (*_FUNCTIONS, "identifier", "call_expression") for each in arguments[1:])


def _helpers(scope: Scope, word: str) -> list[Node]:
    defined = (node for outer in scope.lineage for node in outer.definitions.get(word, []))
    return [node for node in defined if node.kind() in (*_FUNCTIONS, "function_declaration")]


def _body(callback: Node) -> Node:
    body = callback.field("body") or callback
    return body if body.kind() == "statement_block" else callback


def _compound(node: Node, scope: Scope) -> Iterator[Declaration]:
    """Tests that are declared in a loop, under a condition or in some other callback."""
    if not re.search(_DECLARES_TESTS, node.text()):
        return
    inner = Scope(scope.file, "", scope)
    callee = node.field("function")
    is_loop = callee and callee.text().endswith((".forEach", ".map"))
    header = node.field("right") if node.kind() == "for_in_statement" else callee if is_loop else None
    header = node.field("condition") if node.kind() == "if_statement" and not node.field("alternative") else header
    inner.marks = [header] if header else []
    yield from _read(node, inner)


def program(test: Declaration, expand: Expand) -> Term:
    declared = lower(test.node)
    callback = next((each for each in declared.arguments[1:] if each.kind == "function"), None)
    by_name = call(declared.arguments[-1]) if chain(declared)[0].name in _TESTS else declared
    body = test.between_hooks(callback.parts[1] if callback else by_name, lower)
    body = _modified(declared.parts[0], callback, block(*map(_options, declared.arguments[1:]), body), expand)
    for mark in reversed([mark for scope in test.scope.lineage for mark in scope.marks]):
        body = _within(mark, body, expand)
    return block(*(skip(TRUE, lower(mark)) for mark in test.marks), body)


def _within(mark: Node, body: Term, expand: Expand) -> Term:
    term, parent = lower(mark), mark.parent() or mark
    if parent.kind() == "for_in_statement":
        return cases(lower(parent.field("left")), term, body)
    if parent.kind() == "if_statement":
        return block(skip(operator("not", term), term), body)
    if term.kind == "map":
        return block(_options(term), body)
    callback = next((each for each in parts(parent.field("arguments")) if each.kind() in _FUNCTIONS), parent)
    lone = callback.field("parameter")
    patterns = [
        lower(each.field("pattern") or each) for each in ([lone] if lone else parts(callback.field("parameters")))
    ]
    if term.title in ("forEach", "map"):
        return cases(next(iter(patterns), NOTHING), term.parts[0], body)
    return _modified(term, Term("function", "", [sequence(pair(each, NOTHING) for each in patterns)]), body, expand)


def _options(term: Term) -> Term:
    """node:test's `{ skip: true }`, and Deno's `{ ignore: true }`."""
    condition = term.get("skip", "ignore", "todo", "fails") if term.kind == "map" else None
    return skip(condition, term) if condition else NOTHING


def _modified(callee: Term, callback: Term | None, body: Term, expand: Expand) -> Term:
    """Applies `.skip`, `.skipIf(…)`, `.each(…)` and the like."""
    for link in chain(callee):
        argument = next(iter(link.term.arguments), NOTHING)
        if link.name in _SKIPS:
            body = block(skip(TRUE, callee), body)
        elif link.name in ("skipIf", "runIf"):
            condition = argument if link.name == "skipIf" else operator("not", argument)
            body = block(skip(condition, callee), body)
        elif link.name in ("each", "for") and callback:
            rows, patterns = _rows(argument), patterns_of(callback) or [NOTHING]
            is_spread = link.name == "each" and (patterns[1:] or all(row.kind == "list" for row in expand(rows).parts))
            body = cases(sequence(patterns) if is_spread else patterns[0], rows, body)
    return body


def _rows(table: Term) -> Term:
    """A tagged template has a line of headings, and then a `${value}` for each cell."""
    if table.kind != "template":
        return table
    headings = [heading.strip() for heading in table.parts[0].name.split("|")]
    cells = table.parts[1::2]
    rows = [cells[start : start + len(headings)] for start in range(0, len(cells), len(headings))]
    lines = [Term("map", "", map(pair, headings, row), row[0]) for row in rows]
    for line, row in zip(lines, rows, strict=True):
        line.source = " | ".join(cell.source for cell in row)
    return sequence(lines)


def is_collected(path: str) -> bool:
    return re.search(_TEST_FILE, f"/{path}") is not None


DIALECT = Dialect(
    lower,
    declarations,
    program,
    is_collected,
    fields=("public_field_definition", "property_signature", "variable_declarator", "enum_assignment"),
    fails=words("fail expect.unreachable"),
    skips=words("skip fixme t.todo test.fail"),
    openers=words("expect expectTypeOf soft poll"),
    response_checks=words("expect"),
    namespaces=words("assert t"),
    subtests=words("it test"),
    mocks=words("mock doMock mockReturnValue mockResolvedValue mockImplementation mockReturnValueOnce returns"),
    promises=words(
        "resolves rejects eventually then toHaveText toContainText toBeVisible toBeHidden toHaveURL toHaveTitle "
        "toHaveCount toHaveValue toHaveAttribute toBeChecked toBeEnabled toBeDisabled toHaveClass "
        "waitFor setTimeout setImmediate"
    ),
)
