"""Specs in Ginkgo: `var _ = Describe("…", func() { It("…", func() { … }) })`."""

import re
from collections.abc import Iterator

from interlock.languages.go.terms import lower
from interlock.languages.nodes import Node, field_text, line_of, parts, unquote
from interlock.languages.testing.lowering import first_part, part_of_kind
from interlock.languages.testing.outline import Declaration, Scope
from interlock.model.terms import NOTHING, TRUE, Term, block, cases, patterns_of, sequence, skip

_CONTAINER = r"[FPX]?(?:Describe|Context|When)"
_SPEC = r"[FPX]?(?:It|Specify|DescribeTable)"
_FOCUS = r"\bF(?:Describe|Context|When|It|Specify|DescribeTable)\("


def declarations(node: Node, scope: Scope) -> Iterator[Declaration]:
    """The specs within a call. Its hooks go into the scope."""
    word, arguments = _word(node), parts(node.field("arguments"))
    callback = next((each for each in arguments if each.kind() == "func_literal"), None)
    if callback is None:
        return
    if re.fullmatch(_CONTAINER, word):
        inner = Scope(scope.file, unquote(arguments[0]), scope)
        inner.marks = [node.field("function") or node, *(each for each in arguments[1:] if each != callback)]
        for statement in parts(part_of_kind(callback.field("body") or callback, "statement_list")):
            if statement.kind() == "expression_statement":
                yield from declarations(first_part(statement) or statement, inner)
    elif re.fullmatch(_SPEC, word):
        yield Declaration(scope, unquote(arguments[0]), line_of(node), node, hidden=_unfocused(node, scope))
    elif re.fullmatch(r"(?:Just)?(?:Before|After)(?:Each|All)", word):
        (scope.before if "Before" in word else scope.after).append(callback)


def program(test: Declaration) -> Term:
    spec = lower(test.node)
    callback = next(each for each in spec.arguments if each.kind == "function")
    body = test.between_hooks(callback.parts[1], lower)
    if spec.title.endswith("Table"):
        entries = [each for each in spec.arguments if each.title in ("Entry", "FEntry")]
        rows = sequence(Term("list", "", each.arguments[1:], each) for each in entries)
        body = cases(sequence(patterns_of(callback)), rows, body)
    marks = [lower(mark) for scope in test.scope.lineage[1:] for mark in scope.marks]
    return block(*map(_pending, [*marks, *spec.parts]), body)


def _word(node: Node) -> str:
    return field_text(node, "function").rpartition(".")[2]


def _pending(mark: Term) -> Term:
    is_pending = mark.title == "Pending" or re.fullmatch(f"(?=[PX])(?:{_CONTAINER}|{_SPEC})", mark.title)
    return skip(TRUE, mark) if is_pending else NOTHING


def _unfocused(spec: Node, scope: Scope) -> str:
    if not re.search(_FOCUS, scope.file.text):
        return ""
    calls = [spec, *(each for each in spec.ancestors() if each.kind() == "call_expression")]
    return "" if any(_word(each).startswith("F") for each in calls) else "another spec has the focus"
