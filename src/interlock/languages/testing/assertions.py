"""What an assertion claims, in whichever style it is written. Claims come out as written; `conditions` settles them."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from interlock.languages.testing.outline import Dialect
from interlock.languages.testing.vocabulary import ANY_ERROR, CHAIN_ENDS, CHAIN_FILLERS, meaning_of
from interlock.model.terms import FALSE, NOTHING, NULL, TRUE, Term, call, member, number, operator, raised, sequence
from interlock.model.tests import Claim

_CONSTANTS = {"true": TRUE, "false": FALSE, "null": NULL, "zero": number(0), "one": number(1)}
_SYMMETRIC = ("equal", "near", "members", "type")
_BOOKKEEPING = ("assertions", "hasAssertions", "assertAll", "assertSoftly", "assertTimeout", "New", "plan")


class Link(NamedTuple):
    """One step of `a.b(c).d`."""

    name: str
    term: Term

    @property
    def is_call(self) -> bool:
        return self.term.kind == "call"


def chain(term: Term) -> list[Link]:
    links = []
    while True:
        callee = term.parts[0] if term.kind == "call" else term
        links.append(Link(callee.name if callee.kind in ("name", "member") else "", term))
        if callee.kind not in ("member", "call"):
            return links[::-1]
        term = callee.parts[0] if callee.kind == "member" else callee


def is_named_as_assertion(word: str) -> bool:
    return re.match(r"_*(debug_|prop_|django_)?[aA]ssert(?!ion)|(expect|verify)[A-Z]|eqnice", word) is not None


def checks_response(term: Term, dialect: Dialect) -> bool:
    """Whether it is a link that `responses` reads. `chai.expect(a)` is none."""
    if term.kind != "call" or term.parts[0].kind != "member" or term.title not in dialect.response_checks:
        return False
    return term.title != "expect" or term.parts[0].parts[0].kind == "call"


def read_assertion(term: Term, dialect: Dialect) -> list[Claim] | None:
    """None if it is not an assertion. The subject of `raises` is left to a `with` block if it has none."""
    links = chain(term)
    if any(checks_response(link.term, dialect) for link in links):
        return [Claim("opaque", term)] if checks_response(term, dialect) else None
    for index, link in enumerate(links):
        if link.name == "should" and index and not link.is_call:
            return list(fluent_claims(links[index - 1].term, links[index + 1 :]))
        if link.name in dialect.chain_openers and index and link.is_call and not link.term.arguments:
            is_read_on = any(each.name in CHAIN_ENDS for each in links[index:-1])  # its value is not the chain's
            return None if is_read_on else list(_linked(links[index - 1].term, links[index + 1 :])) or None
        if link.name in dialect.openers and link.is_call:
            return list(_opened(links, index))
    last = links[-1]
    if not last.is_call or last.name in _BOOKKEEPING:
        return None
    if last.name.startswith(("assert_called", "assert_not_", "assert_any_", "assert_has_", "assert_awaited")):
        return list(_match(last.name, links[-2].term if links[1:] else NOTHING, term.parts[1:], term))
    in_namespace = any(link.name in dialect.namespaces for link in links[:-1])
    if in_namespace and links[0].name not in ("assert", "require") and meaning_of(last.name)[0].startswith("?"):
        in_namespace = False  # `t` and `suite` have other methods too
    if in_namespace or is_named_as_assertion(last.name) or last.name in ("raises", "warns", "deprecated_call"):
        return list(_prefixed(last.name, term, dialect))
    return None


def _prefixed(matcher: str, term: Term, dialect: Dialect) -> Iterator[Claim]:
    """`assertEqual(a, b)`, `assert.equal(a, b)`, `require.Equal(t, b, a)`."""
    arguments = [argument for argument in term.arguments if not is_handle(argument)]
    meaning = "truthy" if matcher.endswith("assert") else meaning_of(matcher)[0]
    if meaning == "raises":
        yield from _raising(matcher, arguments, term)
        return
    if dialect.expected_first:
        arguments = _subject_first(matcher, meaning, arguments)
    if meaning in ("equal true", "equal false", "truthy"):
        negated = (meaning == "equal false") != meaning_of(matcher)[1]
        yield Claim("truthy", arguments[0] if arguments else NOTHING, negated=negated)
    elif meaning.startswith("?") and len(arguments) < 2 and term.parts[0].kind == "member":
        yield from _match(matcher, term.parts[0].parts[0], term.parts[1:], term)  # `mock.AssertExpectations(t)`
    else:
        yield from _match(matcher, arguments[0] if arguments else NOTHING, tuple(arguments[1:]), term)


def is_handle(argument: Term) -> bool:
    """Go's `t`. It is lowered to this name, whatever it is called."""
    return argument.title == "testing.T" or (argument.title == "T" and argument.kind == "call")


def _subject_first(matcher: str, meaning: str, arguments: list[Term]) -> list[Term]:
    """Also drops the message that JUnit 4 takes first."""
    operands = 1 if " " in meaning.removeprefix("not ") or meaning == "truthy" else 2
    if matcher.startswith("assert") and len(arguments) > operands and _is_prose(arguments[0]):
        last_is_message = _is_prose(arguments[-1]) or arguments[-1].kind == "function"
        arguments = arguments if last_is_message else arguments[1:]
    if operands == 2 and meaning.removeprefix("not ") in _SYMMETRIC and "Error" not in matcher:
        return [*arguments[1:2], *arguments[:1], *arguments[2:]]
    return arguments


def _is_prose(term: Term) -> bool:
    return term.kind == "text" or (
        term.kind == "operator" and term.name == "+" and any(each.kind == "text" for each in term.parts)
    )


def _raising(matcher: str, arguments: list[Term], term: Term) -> Iterator[Claim]:
    """`assertRaises(Type, f, x)`, `assertThrows(Type, () -> f(x))`, `assert.throws(() => f(x), Type)`."""
    action = next((argument for argument in arguments if argument.kind == "function"), None)
    if action is None and arguments and (matcher == "rejects" or meaning_of(matcher)[1] or len(arguments) == 1):
        is_type = arguments[0].title[:1].isupper() or matcher.lower().endswith(("raises", "warns"))
        action = None if is_type else arguments[0]
    if action is not None:
        expected = [argument for argument in arguments if argument is not action]
        expected = expected[:1] if len(expected) < 2 else [each for each in expected if not _is_prose(each)]
    else:
        count = 2 if matcher.endswith(("Regex", "Regexp", "Message")) else 1
        expected, action = arguments[:count], call(*arguments[count:]) if arguments[count:] else NOTHING
    message = term.get("match", "message")
    yield from _raises(action, [*expected, *([message] if message else [])], meaning_of(matcher)[1])


def _raises(action: Term, expected: list[Term], negated: bool) -> Iterator[Claim]:
    if negated:
        yield Claim("runs", action)
        return
    error = raised(action)
    is_type = [each.kind == "list" or (each.title[:1].isupper() and not each.title.isupper()) for each in expected]
    if not any(is_type):
        yield Claim("truthy", error)
    for each, names_type in zip(expected, is_type, strict=True):
        message = each.get("message") if each.kind == "map" and len(each.parts) == 1 else None
        yield of_type(error, each) if names_type else Claim("contains", error, message or each)


def of_type(error: Term, expected: Term) -> Claim:
    is_any = any(each.title in ANY_ERROR and each.kind != "call" for each in (expected, *expected.parts))
    return Claim("truthy", error) if is_any or expected is NOTHING else Claim("type", error, expected)


def _opened(links: list[Link], index: int) -> Iterator[Claim]:
    opener, arguments, rest = links[index].name, links[index].term.arguments, links[index + 1 :]
    subject = arguments[0] if arguments else NOTHING
    if any(link.name == "catch" for link in rest):
        return
    elif opener == "verify":
        yield from _verified(subject, arguments[1:], rest)
    elif opener == "assertThat" and len(arguments) > 1:
        yield from matcher_claims(arguments[-2], arguments[-1], negated=False)
    elif opener == "assertThatExceptionOfType":
        action = next((link.term.arguments[0] for link in rest if link.term.arguments), NOTHING)
        yield of_type(raised(action), subject)
        yield from fluent_claims(raised(action), rest[1:])
    elif opener == "assertThatThrownBy":
        yield from list(fluent_claims(raised(subject), rest)) or [Claim("truthy", raised(subject))]
    else:
        yield from fluent_claims(subject, rest)


def _linked(action: Term, links: list[Link]) -> Iterator[Claim]:
    """REST Assured's `.then().statusCode(200).body("a", is(1))`, and assert_cmd's `.assert().success().stdout("a")`."""
    for link in takewhile(lambda link: link.name not in CHAIN_ENDS, links):
        subject, arguments = member(action, link.name), link.term.arguments
        if link.name in ("success", "failure"):
            yield Claim("equal", Term("item", "", [action, number(1)]), NULL, negated=link.name == "failure")
        elif len(arguments) == 2 and link.name in ("body", "header"):
            yield from matcher_claims(Term("item", "", [subject, arguments[0]]), arguments[1], negated=False)
        elif arguments:
            yield Claim("equal", subject, sequence(arguments) if arguments[1:] else arguments[0])
        elif re.match("is[A-Z]|exists|doesNot", link.name):
            yield Claim("truthy", subject)


def _verified(mock: Term, modes: list[Term], rest: list[Link]) -> Iterator[Claim]:
    """Mockito's `verify(mock, times(2)).send(x)`."""
    for link in rest[:1]:
        method, mode = member(mock, link.name), modes[0] if modes else call("times", number(1))
        count = number(0) if mode.title == "never" else next(iter(mode.arguments), number(1))
        relation = "equal" if mode.title in ("times", "never", "only") else "at-least"
        yield Claim(relation, member(method, "call_count"), count)
        if link.term.arguments and mode.title != "never":
            yield Claim("equal", member(method, "call_args"), sequence(link.term.arguments))


def fluent_claims(subject: Term, links: list[Link]) -> Iterator[Claim]:
    """`expect(a).not.toBe(b)`, `expect(a).to.be.true`, `assertThat(a).contains(b).hasSize(2)`."""
    negated, tolerance = False, NOTHING
    for link in links:
        arguments = link.term.parts[1:] if link.is_call else ()
        if link.name == "not":
            negated = not negated
        elif link.name == "rejects":
            subject = raised(subject)
            yield Claim("truthy", subject)
        elif link.name in ("To", "ToNot", "NotTo", "Should", "ShouldNot") and arguments:
            yield from matcher_claims(subject, arguments[0], negated="Not" in link.name)
        elif link.name in ("isWithin", "of") and arguments:  # Truth: `isWithin(0.1).of(2)`
            yield from [Claim("equal", subject, arguments[0], negated, tolerance)] if link.name == "of" else []
            tolerance = arguments[0]
        elif link.name in ("extracting", "get", "first", "element") or (link.name == "length" and not link.is_call):
            subject = call(member(subject, link.name), *arguments)
        elif link.name in ("a", "an") and arguments:
            yield Claim("type", subject, arguments[0], negated)
        elif link.name not in CHAIN_FILLERS and (link.is_call or not re.match("to[A-Z]|an?$", link.name)):
            yield from _match(link.name, subject, arguments, link.term, negated)


def matcher_claims(subject: Term, matcher: Term, *, negated: bool) -> Iterator[Claim]:
    """Hamcrest's `is(not(equalTo(b)))`."""
    if matcher.title == "BeNumerically" and matcher.arguments[1:] and matcher.arguments[0].name != "~":
        yield Claim("truthy", operator(matcher.arguments[0].name, subject, matcher.arguments[1]), negated=negated)
    elif matcher.kind != "call" or (matcher.title[:1].isupper() and meaning_of(matcher.title)[0].startswith("?")):
        yield Claim("equal", subject, matcher, negated)
    elif matcher.title in ("is", "not", "Not", "allOf"):
        for inner in matcher.arguments:
            yield from matcher_claims(subject, inner, negated=negated != (matcher.title.lower() == "not"))
    elif matcher.title == "contains":  # all the items, in order
        yield Claim("equal", subject, sequence(matcher.arguments), negated)
    else:
        yield from _match(matcher.title, subject, matcher.parts[1:], matcher, negated)


def predicate(term: Term) -> Claim | None:
    """`a.startswith(b)`, `strings.HasPrefix(a, b)`, `a.is_empty()`."""
    callee, operands = term.parts[0], term.arguments
    wanted = 1 if " " in meaning_of(term.title)[0].removeprefix("not ") else 2
    if callee.kind == "member" and len(operands) < wanted:
        operands = [callee.parts[0], *operands]
    return next(_match(term.title, operands[0], tuple(operands[1:]), term)) if len(operands) >= wanted else None


def _match(
    matcher: str, subject: Term, arguments: tuple[Term, ...], term: Term, negated: bool = False
) -> Iterator[Claim]:
    meanings, is_negative = meaning_of(matcher)
    for meaning in meanings.split("; ")[-1 if negated != is_negative else 0 :]:
        said, about = meaning.split(), subject
        if said[0] == "its":
            about, said = member(subject, said[1]), said[2:]
        flipped = (said[0] == "not") != (negated != is_negative)
        relation, *constant = said[said[0] == "not" :]
        operands = [_CONSTANTS[word] for word in constant] or list(arguments)
        if matcher.startswith(("containsExactly", "containsOnly", "containsIn")) and "Elements" not in matcher:
            operands = [sequence(operands)]
        yield from _claims(relation, about, operands, flipped, term)


def _claims(relation: str, subject: Term, operands: list[Term], negated: bool, term: Term) -> Iterator[Claim]:
    expected = operands[0] if operands else NOTHING
    if relation == "raises":
        action = subject.parts[0] if subject.kind == "raised" else subject
        yield from _raises(action, operands, negated)
    elif relation == "property" and operands[1:]:
        yield Claim("equal", Term("item", "", [subject, expected]), operands[1], negated)
    elif relation == "between" and operands[1:]:
        yield Claim("truthy", operator("and", operator(">=", subject, expected), operator("<=", subject, operands[1])))
    elif relation == "near" or (relation == "equal" and _has_delta(operands, term)):
        yield Claim("equal", subject, expected, negated, _tolerance(operands[1:], term))
    elif relation == "snapshot":
        yield _snapshot(subject, operands, term)
    elif relation == "in":
        yield Claim("contains", expected, subject, negated)
    elif relation == "arguments" or relation.startswith("?"):
        yield Claim("equal" if relation == "arguments" else relation, subject, sequence(operands), negated)
    elif relation == "contains" and len(operands) > 1 and term.title.startswith(("contains", "hasItems")):
        yield from (Claim(relation, subject, each, negated) for each in operands)
    else:
        relation = "contains" if relation == "property" else relation
        yield Claim(relation, subject, NOTHING if relation == "truthy" else expected, negated)


def _snapshot(subject: Term, operands: list[Term], term: Term) -> Claim:
    if "Inline" not in term.title and not term.title.startswith("assert"):
        return Claim("snapshot", subject)
    if not operands:  # the runner fills it in with whatever comes
        return Claim("runs" if "Inline" in term.title else "snapshot", subject)
    stored = operands[-1]
    lines = (line.strip() for line in stored.name.strip().split("\n"))
    return Claim("snapshot", subject, Term("text", "\n".join(lines), at=stored) if stored.kind == "text" else stored)


def _has_delta(operands: list[Term], term: Term) -> bool:
    """JUnit's `assertEquals(1.5, x, 0.01)`."""
    if not term.title.endswith("Equals") or len(operands) < 2:
        return False
    return operands[1].kind == "number" or operands[1].title.isupper()


def _tolerance(rest: list[Term], term: Term) -> Term:
    """As a distance. Some matchers take a number of digits."""
    given = term.get("delta", "abs", "atol", "abs_tol", "epsilon", "rel", "rtol", "rel_tol", "max_relative")
    default_digits = {"toBeCloseTo": 2, "assertAlmostEqual": 7}.get(term.title)
    rest = [each for each in rest if each.kind not in ("pair", "text")]
    if given is None and default_digits is not None:
        digits = term.get("places") or (rest[0] if rest else number(default_digits))
        return operator("/", operator("**", number(10), operator("-", number(0), digits)), number(2))
    distance = given or (rest[0] if rest else number(1e-7))
    return distance.arguments[0] if distance.title in ("within", "offset") and distance.arguments else distance
