"""What C#'s tests need beyond data: type arguments, NUnit's constraints, patterns, and assertions that may not run."""

import re
from collections.abc import Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.nodes import Node, field_text
from interlock.languages.selectors import select, texts
from interlock.languages.testing.assertions import Link, chain
from interlock.languages.testing.lowering import Lowering, placed, signed
from interlock.languages.testing.outline import Extension
from interlock.languages.testing.vocabulary import MATCHER_ROOTS, words
from interlock.model.terms import (
    NOTHING,
    NULL,
    Term,
    block,
    call,
    member,
    name,
    number,
    operator,
    pair,
    raised,
    sequence,
    text,
)

_TAKES_A_TYPE = (
    r"(?:Should)?(?:Not)?(?:Be|Is)?(?:Not)?(?:(?:Of)?Type(?:Of)?|InstanceOf(?:Type)?|Assignable\w+)|Throws?\w*|Catch\w*"
)
_THROWS_AS_METHOD = r"(?:Should)?(?:Not)?Throw(?:Exactly)?(?:Async)?"
_ASSERTS = r"\bAssert\.|\.Should"
_ASSERTS_LATER = r"(?:Should)?(?:Not)?(?:Throw|CompleteWithin)\w*Async"
_CHECKED_REQUEST = r"(Get|Post|Put|Patch|Delete)AndEnsure(?!Substring)(\w+)Async"  # of Ardalis's HTTP extensions
_ASYNC_HELPER = r"(?:Assert|Verify|Check|Expect)\w*Async"
_CONSTRAINT_FILLERS = words("Is Has Does With Items Message Using After")
_CONSTRAINT_NAMES = {"Member": "Contain", "Item": "Contain", "Substring": "Contain", "ContainKey": "Contain"} | {
    "Key": "Contain",
    "EquivalentTo": "Members",
    "InRange": "Between",
}


def _call(node: Node) -> Term:
    """Return a call. A type that is asserted is its first argument, as with `typeof`, and any other is a keyword."""
    callee = lower(node.field("function"))
    arguments = [lower(each) for each in select(node, "$arguments/*!=CancellationToken")]
    types = [lower(each) for each in select(node, "$function:generic_name/1/*|function/name:generic_name/1/*")]
    if callee == name("nameof"):
        return text(field_text(node, "arguments").strip("()").rpartition(".")[2])
    if callee.kind == "member":
        if term := _fluent_call(callee, types, arguments, node) or _static_call(callee, types, arguments, node):
            return term
        if types and re.fullmatch(_TAKES_A_TYPE, callee.name):
            return call(callee, types[0], *arguments)
    return call(callee, *arguments, *([pair("<>", sequence(types))] if types else []))


def _static_call(callee: Term, types: list[Term], arguments: list[Term], node: Node) -> Term | None:
    """Return a call of `Assert` or `Record` that does not take its operands in the usual way, or else None."""
    word, owner = callee.name, callee.parts[0].title
    if word == "That" and owner.endswith("Assert") and arguments[1:]:
        return _that(callee, *arguments[:2])
    if (owner, word) == ("Assert", "Equal"):
        return _with_tolerance(node, arguments)
    if (owner, word) == ("Assert", "Collection") and arguments:
        return _inspected(arguments[0], arguments[1:], node)
    if word in ("IsInstanceOfType", "IsNotInstanceOfType") and arguments[1:] and not types:
        return call(callee, arguments[1], arguments[0])
    if owner == "Record" and re.search(_ASSERTS, node.text()):
        return call("catching", *arguments)
    return None


def _fluent_call(callee: Term, types: list[Term], arguments: list[Term], node: Node) -> Term | None:
    """Return an assertion that is called on its subject and needs more than a rewrite, or else None."""
    word, owner = callee.name, callee.parts[0]
    is_after_should = owner.kind == "call" and owner.title == "Should" and owner.parts[0].kind == "member"
    if is_after_should and word == "SatisfyRespectively":
        return _inspected(owner.parts[0].parts[0], arguments, node)
    if word == "BeEquivalentTo" and arguments and _compares_less(*arguments):
        return call(member(owner, "BeMembers"), arguments[0])
    if re.fullmatch(_THROWS_AS_METHOD, word) and (is_after_should or word.startswith("Should")):
        return call(callee, *(types or [each for each in arguments[:1] if each.kind == "name"]))  # less any reason
    if request := re.fullmatch(_CHECKED_REQUEST, word):
        status = member(call(member(owner, f"{request[1]}Async"), *arguments), "StatusCode")
        return call(member(name("Assert"), "Equal"), member(name("HttpStatusCode"), request[2]), status)
    return None


def _inspected(items: Term, inspectors: list[Term], node: Node) -> Term:
    """Return `Assert.Collection(items, f, g)` as a check of the size, and a call of each function on its item."""
    size = placed(call(member(name("Assert"), "HasCount"), number(len(inspectors)), items), node)
    calls = (call(each, Term("item", "", [items, number(index)]), at=each) for index, each in enumerate(inspectors))
    return block(size, *calls)


def _compares_less(expected: Term, *options: Term) -> bool:
    """Return whether FluentAssertions' `BeEquivalentTo` leaves out some members, or the order of a list."""
    written = "".join(each.source for each in options)
    is_ordered = expected.kind != "list" or len(expected.parts) < 2 or "WithStrictOrdering" in written
    return ".Excluding" in written or not is_ordered


def _with_tolerance(node: Node, arguments: list[Term]) -> Term | None:
    """Return xUnit's `Assert.Equal(a, b, c)` if `c` is a count of digits or a distance, and not a comparer."""
    given = [each.parts[1] if each.kind == "pair" else each for each in arguments]
    written = "".join(texts(node, "$arguments/2"))
    if re.fullmatch(r"(?:precision: *)?\d+|(?i:\w*(?:precision|digits|decimals))", written):
        return call("assertAlmostEqual", *given[:2], pair("places", given[2]))
    if re.match(r"tolerance:|precision:|TimeSpan\.|[\d.]|(?i:\w*(?:tolerance|epsilon|delta))", written):
        return call(member(name("Assert"), "Close"), *given[:3])
    return None


# NUnit's constraints.


def _that(callee: Term, subject: Term, constraint: Term) -> Term:
    """Return `Assert.That(x, Is.Not.Null.And.EqualTo(1))` as `expect(x).not.Null().and(x).EqualTo(1)`."""
    links = chain(constraint)
    if links[0].name not in MATCHER_ROOTS or not links[1:]:
        is_message = constraint.kind in ("text", "template", "function", "pair")
        return call(callee, subject, *([] if is_message else [constraint]))
    if any(link.name == "Or" for link in links) and links[0].name != "Throws":
        choices = [_as_condition(subject, each) for each in _split(links, "Or")]
        return call(callee, operator("or", *choices))
    first, *others = _split(links, "And", "With") if links[0].name == "Throws" else _split(links, "And")
    if links[0].name == "Throws":
        whole, subject = _throwing(subject, first), raised(subject)
    else:
        whole = _constrained(call("expect"), subject, first)
    for each in others:
        whole = _constrained(call(member(whole, "and")), subject, each)
    return whole


def _split(links: list[Link], *joiners: str) -> Iterator[list[Link]]:
    starts = [index for index, link in enumerate(links) if link.name in joiners]
    for start, stop in zip([-1, *starts], [*starts, len(links)], strict=True):
        if links[start + 1 : stop]:
            yield links[start + 1 : stop]


def _throwing(action: Term, links: list[Link]) -> Term:
    """Return `Throws.TypeOf<E>()`, `Throws.ArgumentException` or `Throws.Nothing`."""
    word, term = links[-1]
    opened = call("expect", action)
    if word == "Nothing":
        return call(member(opened, "NotThrow"))
    return call(member(opened, "Throw"), *(term.arguments or ([name(word)] if word.endswith("Exception") else [])))


def _constrained(opener: Term, subject: Term, links: list[Link]) -> Term:
    """Return one constraint as a matcher that is called on `opener(subject)`."""
    matcher, is_negated = "", False
    arguments: list[Term] = []
    for word, term in links:
        if word in ("Not", "No", "None"):
            is_negated, matcher = not is_negated, "Some" if word == "None" else matcher
        elif word in ("Count", "Length", "InnerException") or (word == "Message" and subject.kind != "raised"):
            subject = member(subject, "length" if word in ("Count", "Length") else word)
        elif word == "Property" and term.arguments and term is not links[-1].term:
            subject = member(subject, term.arguments[0].name)
        elif word == "Within" and arguments and term.arguments:
            matcher, arguments = "Close", [arguments[0], term.arguments[0]]
        elif word == "Percent" and arguments[1:]:
            arguments[1] = operator("/", operator("*", arguments[0], arguments[1]), number(100))
        elif word == "IgnoreCase" and matcher == "EqualTo":
            matcher = "Members"
        elif word not in _CONSTRAINT_FILLERS and (term.arguments or not arguments) and term != name("Contains"):
            matcher += _CONSTRAINT_NAMES.get(word, word)
            arguments += term.arguments
    if matcher in ("One", "Exactly"):
        matcher, arguments = "Count", arguments or [number(1)]
    opened = call(opener.parts[0], subject)
    return call(
        member(member(opened, "not") if is_negated else opened, matcher.replace("SomeEqualTo", "Contain")), *arguments
    )


def _as_condition(subject: Term, links: list[Link]) -> Term:
    word, term = links[-1]
    if word in ("EqualTo", "Null") and not any(link.name == "Not" for link in links):
        return operator("==", subject, next(iter(term.arguments), NULL))
    return call(member(subject, word), *term.arguments)


# Patterns and strings.


def _is(node: Node) -> Term:
    return _matching(lower(node.field("expression")), node.field("pattern"))


def _matching(subject: Term, pattern: Node | None) -> Term:
    """Return `x is not null`, `x is 1 or 2` or `x is > 0` as the condition that it stands for."""
    inner, kind = select(pattern, "$*") if pattern else [], pattern.kind() if pattern else ""
    if kind in ("or_pattern", "and_pattern", "negated_pattern"):
        sign = {"or_pattern": "or", "and_pattern": "and", "negated_pattern": "not"}[kind]
        return operator(sign, *(_matching(subject, each) for each in inner))
    if kind == "parenthesized_pattern":
        return _matching(subject, inner[0])
    if kind == "relational_pattern" and pattern:
        return signed(pattern.children()[0].text(), subject, lower(inner[0]))
    if kind == "constant_pattern" and inner[0].kind() != "identifier":
        return operator("==", subject, lower(inner[0]))
    return operator("instanceof", subject, lower(inner[0] if kind == "declaration_pattern" else pattern))


def _raw_string(node: Node) -> Term:
    """Return a string in triple quotes. One of several lines loses the indentation of its closing quotes."""
    first, *lines = node.text().split("\n")
    if not lines:
        return text(first.removesuffix("u8").strip('"'))
    indent = len(lines[-1]) - len(lines[-1].lstrip())
    return text("\n".join(line[indent:] for line in lines[:-1]))


# Statements.


def _statement(node: Node) -> Term:
    """Return an expression as a statement, and say so if nothing waits for it or `?.` may pass over it."""
    term = lower(next(iter(select(node, "$0:assignment_expression/left=_/^/right|0")), None))
    if term.kind == "call" and _needs_await(node):
        return call("unawaited", term, at=term)
    if term.kind == "call" and (nullable := _passed_over_if_null(node)):
        return placed(Term("if", "", [operator("!=", lower(nullable), NULL), term, NOTHING]), node)
    return term


def _needs_await(statement: Node) -> bool:
    """Return whether it starts an assertion and does not wait. NUnit's `Assert.ThrowsAsync` waits by itself."""
    if not re.search(r"Async|\bTask\.Run\b|\.(?:Is|Has|Throws|Contains)\w*[(<]", statement.text()):
        return False
    outermost = select(statement, "$0/right:invocation_expression|0:invocation_expression")
    called: list[str] = []
    while outermost:
        called += texts(outermost[0], r"$function/name|function ~ \w+")
        start, outermost = outermost[0], select(outermost[0], "$function/expression:invocation_expression")
    if not called or called[0] in ("Wait", "GetResult"):
        return False
    if field_text(start, "function") == "Task.Run" or (field_text(start, "function") == "Assert.That" and called[1:]):
        return re.search(_ASSERTS, statement.text()) is not None  # the latter is TUnit's
    if field_text(start, "function").startswith("Assert."):
        marks = texts(statement, "$^^:method_declaration/:attribute_list/*/name")
        return called[-1].endswith("Async") and any(each.endswith(("Fact", "Theory", "TestMethod")) for each in marks)
    is_helper = not select(start, "$function/expression") and re.fullmatch(_ASYNC_HELPER, called[-1]) is not None
    return is_helper or any(re.fullmatch(_ASSERTS_LATER, each) for each in called)


def _passed_over_if_null(statement: Node) -> Node | None:
    """Return the `x` of `x?.Name.Should().Be(…)`, unless the block has already asserted that it is there."""
    if "?." not in statement.text() or ".Should" not in statement.text():
        return None
    links = select(statement, "$0")
    while links and links[0].kind() != "conditional_access_expression":
        links = select(links[0], "$self:invocation_expression/function|self:member_access_expression/expression")
    nullable = links[0].field("condition") if links else None
    earlier = (each.text() for each in statement.prev_all() if nullable and nullable.text() in each.text())
    return None if any(re.search(r"Not(?:Be|\.)?Null|OfType", each) for each in earlier) else nullable


_LOWERING = Lowering(
    language_named("csharp"),
    {
        "invocation_expression": _call,
        "is_pattern_expression": _is,
        "raw_string_literal": _raw_string,
        "expression_statement": _statement,
    },
)
lower = _LOWERING.lower


class CSharpExtension(Extension):
    lowering = _LOWERING


EXTENSION = CSharpExtension()
