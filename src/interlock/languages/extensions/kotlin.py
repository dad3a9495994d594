"""What Kotlin's tests need beyond data: calls whose lambda is a scope, a table, or a list of checks."""

import re
from collections.abc import Callable, Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.nodes import Node
from interlock.languages.selectors import holds, select, select_one
from interlock.languages.testing.lowering import Lowering, result
from interlock.languages.testing.outline import Extension
from interlock.languages.testing.vocabulary import words
from interlock.model.terms import (
    NOTHING,
    NULL,
    RECEIVER,
    Term,
    block,
    call,
    cases,
    function,
    member,
    name,
    number,
    operator,
    pair,
    patterns_of,
    sequence,
)

_IT = name("it")
_RUN_AT_ONCE = words(
    "run runTest runBlocking runBlockingTest withContext coroutineScope withTimeout withClue assertSoftly assertAll "
    "runOnIdle runOnUiThread"
)
"""Functions that only call their lambda, and return its result."""
_SCOPES = {"apply": RECEIVER, "run": RECEIVER, "test": RECEIVER, "also": _IT, "let": _IT, "use": _IT, "asClue": _IT}
"""Methods that call their lambda once, and the name that their receiver has in it."""
_ROW = r"(?!\w+Of\b)(?:(?:row|tuple|[A-Z]\w*)\(|.* to )"
_VERIFY = r"(?:v|coV)erify(?:All|Order|Sequence)?"


def _call(node: Node) -> Term:
    """Return a call. The types given to an assertion are its first arguments, and a lambda is any call's last."""
    callee = lower(select(node, "$0")[0])
    arguments = [lower(each) for each in select(node, "$:call_suffix/:value_arguments/*")]
    types = [lower(each) for each in select(node, "$:call_suffix/:type_arguments/*")]
    if callee.title.startswith(("assert", "should", "is", "has", "expect")):
        arguments = [*types, *arguments]
    elif types and not re.search("Of$|^empty", callee.title):
        arguments.append(pair("<>", sequence(types)))
    lambdas = [lower(each) for each in select(node, "$:call_suffix/:annotated_lambda")]
    term = (lambdas and _with_lambda(callee, arguments, lambdas[0], node)) or call(callee, *arguments, *lambdas)
    is_safe_call = any(each.text().startswith("?.") for each in select(node, "$0/:navigation_suffix"))
    is_check = callee.title in _SCOPES or callee.title.startswith("should")
    if is_safe_call and is_check and callee.kind == "member" and select(node, "$^:statements"):
        term.line, term.source = callee.line, node.text()
        return Term("if", "", [operator("!=", callee.parts[0], NULL), term, NOTHING])
    return term


def _with_lambda(callee: Term, arguments: list[Term], action: Term, node: Node) -> Term | None:
    """Return what a call with a trailing lambda stands for, or None if it is a plain call."""
    word, body = callee.title, action.parts[1]
    receiver = callee.parts[0] if callee.kind == "member" else None
    given = [each for each in arguments if each.kind != "pair"]
    if receiver and word in _SCOPES and not given:
        parameter = next(iter(patterns_of(action)), _IT) if _SCOPES[word] is _IT else RECEIVER
        body = block(body, Term("leave", "return", [parameter])) if word in ("apply", "also") else result(body)
        return _in_place([parameter], body, receiver)
    if word == "with" and len(given) == 1:
        return _in_place([RECEIVER], result(body), *given)
    if word == "assertSoftly" and len(given) == 1:
        return _in_place([RECEIVER, next(iter(patterns_of(action)), _IT)], body, *given, *given)
    if word in _RUN_AT_ONCE and not select(node, "$:call_suffix/:annotated_lambda/-1/:lambda_parameters"):
        return _in_place([], result(body))
    if re.fullmatch(_VERIFY, word):
        return _each_statement(body, lambda statement: _verified(statement, call(word, *arguments)))
    if receiver and word in ("andExpect", "andExpectAll"):
        return _response_checks(receiver, body)
    if receiver and word == "all" and receiver.source.startswith("assertThat"):
        return _each_statement(body, lambda statement: _called_on(receiver, statement))
    if not receiver and re.fullmatch("with(Data|Tests|Its|Thens|Shoulds|Contexts)|forAll", word):
        return _table(word, given, action)
    literals = [each for each in arguments if each.is_fixed]
    if literals and re.search(r"\b(?:assert|should)[A-Z]", body.source) and not re.match("assert|should|repeat$", word):
        scene = Term("other", "arguments", literals, callee)  # `Theme(dark = true) { … }` is a step before its checks
        return call(callee, *arguments, action.with_parts([action.parts[0], block(scene, body)]))
    return None


def _in_place(parameters: list[Term], body: Term, *arguments: Term) -> Term:
    return call(Term("function", "inline", function(parameters, body).parts), *arguments)


def _lambda(node: Node) -> Term:
    """Return a lambda. One that is given to a method may call its parameter `it`."""
    parameters = [lower(each) for each in select(node, "$:lambda_parameters/*")]
    body = lower(select_one(node, "$:statements"))
    if holds(node, {"$^/:variable_declaration": r".*ResultMatchersDsl\b.*"}):
        body = _response_checks(name("response"), body)
    return function(parameters or [_IT] * len(select(node, "$^/^/^/0:navigation_expression")), body)


def _parameter(node: Node) -> Term:
    """Return a parameter. The grammar has its `vararg` and its default beside it."""
    pattern, following = lower(select_one(node, "$0")), node.next()
    if holds(node, {"$<:parameter_modifiers": ".*vararg"}):
        return Term("rest", "", [pattern])
    return pair(pattern, lower(select_one(node, "$>"))) if following and following.text() == "=" else pattern


def _each_statement(body: Term, read: Callable[[Term], Term]) -> Term:
    """Return a block with each call in it read another way."""
    if body.kind == "block":
        return body.with_parts(_each_statement(part, read) for part in body.parts)
    term = read(body) if body.kind in ("call", "member") else body
    term.line, term.source = body.line, body.source
    return term


def _called_on(receiver: Term, chain: Term) -> Term:
    """Return `a().b()` as `receiver.a().b()`."""
    if chain.kind == "name":
        return member(receiver, chain.name)
    is_link = chain.kind in ("call", "member")
    return chain.with_parts([_called_on(receiver, chain.parts[0]), *chain.parts[1:]]) if is_link else chain


def _verified(statement: Term, verify: Term) -> Term:
    """Return a call in MockK's `verify(exactly = 2) { mock.send(x) }` as `verify(mock, times(2)).send(x)`."""
    callee = statement.parts[0] if statement.kind == "call" else statement
    if callee.kind not in ("member", "name") or callee.name == "forEach":
        return statement
    mock = callee.parts[0] if callee.kind == "member" else RECEIVER
    if callee.name == "wasNot":
        return call("verifyNoInteractions", mock)
    exactly = number(0) if verify.get("inverse") else verify.get("exactly")
    mode = call("times", exactly) if exactly else call("atLeast", verify.get("atLeast") or number(1))
    mode = call("never") if exactly == number(0) else mode
    return call(member(call("verify", mock, mode), callee.name), *statement.parts[1:])


def _response_checks(response: Term, body: Term) -> Term:
    """Return MockMvc's `andExpect { a; b }` as `andExpect(a).andExpect(b)`."""
    for matcher in _response_matchers(body):
        response = call(member(response, "andExpect"), matcher, at=matcher)
    return response


def _response_matchers(body: Term) -> Iterator[Term]:
    """Yield each check in MockMvc's `status { isOk() }` as `status().isOk()`."""
    for statement in body.parts if body.kind == "block" else [body]:
        inner = statement.parts[-1] if statement.kind == "call" else NOTHING
        if inner.kind != "function" or not inner.parts[1].parts:
            yield statement
            continue
        owner = statement.with_parts(statement.parts[:-1])
        for matcher in _response_matchers(inner.parts[1]):
            whole = matcher if matcher.source.startswith("jsonPath") else _called_on(owner, matcher)
            if whole is not matcher:
                whole.source = f"{statement.source.partition('{')[0]}{{ {matcher.source} }}"
            yield whole


def _table(word: str, rows: list[Term], action: Term) -> Term | None:
    """Return Kotest's `withData(a, b) { }` or `forAll(row(…), row(…)) { }` as a loop, and a property as a check."""
    patterns, body = patterns_of(action) or [_IT], action.parts[1]
    if word == "forAll" and not any(row.kind == "list" for row in rows):
        *steps, last = body.parts or [NOTHING]
        if last.kind != "operator":
            return None
        return call(word, *rows, function(patterns, block(*steps, call("assertTrue", last, at=last))))
    is_whole = len(rows) == 1 and not rows[0].is_scalar and not re.match(_ROW, rows[0].source)
    table = rows[0] if is_whole else sequence(rows)
    if re.match(r"mapOf\b", table.source):  # its keys name the tests
        table = table.with_parts(row.parts[-1] if row.kind == "list" else row for row in table.parts)
    is_spread = len(patterns) > 1 or word == "forAll"
    return cases(sequence(patterns) if is_spread else patterns[0], table, body)


_LOWERING = Lowering(
    language_named("kotlin"), {"call_expression": _call, "lambda_literal": _lambda, "parameter": _parameter}
)
lower = _LOWERING.lower


class KotlinExtension(Extension):
    lowering = _LOWERING


EXTENSION = KotlinExtension()
