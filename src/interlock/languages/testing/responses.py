"""Assertions that are chained onto an HTTP request, as in supertest and MockMvc. Each link is a check of its own."""

import re
from collections.abc import Iterator

from interlock.languages.testing.assertions import chain, fluent_claims, matcher_claims
from interlock.model.terms import Term, call, member, name, text
from interlock.model.tests import Claim


def response_claims(response: Term, link: Term) -> Iterator[Claim]:
    """What one link, whose arguments are evaluated, claims of the response."""
    if link.title == "expect":
        yield from _supertest(response, link.arguments)
    else:
        yield from (claim for matcher in link.arguments for claim in _mock_mvc(response, matcher))


def as_written(link: Term) -> Term:
    """The link without the chain before it, so that a finding quotes it alone. It is not Rust's `expect`."""
    written = call("checkResponse", *link.parts[1:], at=next(iter(link.arguments), link))
    written.source = f".{link.title}({', '.join(each.source for each in link.arguments)})"
    return written


def _supertest(response: Term, arguments: list[Term]) -> Iterator[Claim]:
    """`.expect(200)`, `.expect(200, body)`, `.expect(body)` and `.expect("Content-Type", /json/)`."""
    values = [each for each in arguments if each.kind != "callback" and each != name("done")]
    if len(values) == 2 and values[0].kind == "text":
        parts = [(member(member(response, "headers"), values[0].name.lower()), values[1])]
    else:
        parts = [(member(response, _part_for(each)), each) for each in values]
    for subject, expected in parts:
        yield Claim("contains" if expected.name == "regex" else "equal", subject, expected)


def _part_for(expected: Term) -> str:
    is_status = expected.kind == "number" or re.search("(?i)status|code", expected.source) is not None
    return "status" if is_status and expected.kind in ("number", "name", "member") else "body"


def _mock_mvc(response: Term, matcher: Term) -> Iterator[Claim]:
    """`status().isOk()`, `jsonPath("$.age").value(4)` and `jsonPath("$.age", is(4))`."""
    links = [link for link in chain(matcher) if link.is_call]
    if not links:
        yield Claim("?matches", response, matcher)
        return
    first, last = links[0], links[-1]
    subject, operands = member(response, first.name), last.term.arguments
    if first is not last:
        operands = [*first.term.arguments, *operands]
    if operands and (first.name in ("jsonPath", "xpath", "header", "cookie", "model")):
        subject, operands = Term("item", "", [subject, operands[0]], matcher), operands[1:]
    if first.name == "status" and not operands:
        yield Claim("type" if "xx" in last.name else "equal", subject, text(last.name))
    elif len(operands) == 1 and operands[0].kind == "call" and operands[0].parts[0].kind == "name":
        yield from matcher_claims(subject, operands[0], negated=False)
    elif len(operands) == 1:
        yield Claim("equal", subject, operands[0])
    else:
        yield from fluent_claims(subject, [last._replace(term=call(last.name, *operands))])
