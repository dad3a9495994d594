"""Reads an assertion, in any of the frameworks' styles, as predicates whose operands are still as written.

| Style    | Examples                                                                             |
|----------|--------------------------------------------------------------------------------------|
| prefixed | `assertEqual(a, b)`, `Assert.Equal(b, a)`, `refute_nil a`, `XCTAssertEqual(a, b)`    |
| fluent   | `expect(a).not.toBe(b)`, `assertThat(a).hasSize(2)`, `a.Should().Be(b)`              |
| matcher  | `assertThat(a, is(b))`, `expect(a).to eq(b)`, `Assert.That(a, Is.EqualTo(b))`        |
| method   | `a.ShouldBe(b)`, `a shouldBe b`, `mock.assert_called_with(b)`                        |
| response | `request(app).get("/").expect(200)`, `.andExpect(status().isOk())`, `.then().body(b)` |
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from interlock.languages.testing import vocabulary
from interlock.languages.testing.outline import Dialect
from interlock.languages.testing.vocabulary import is_among, meaning_of, pieces_of
from interlock.model.terms import (
    FALSE,
    NOTHING,
    NULL,
    TRUE,
    Term,
    call,
    member,
    name,
    number,
    operator,
    raised,
    sequence,
    text,
)
from interlock.model.tests import Predicate

Predicates = Iterator[Predicate]

_CONSTANTS = {"true": TRUE, "false": FALSE, "null": NULL, "zero": number(0), "one": number(1)}
_SYMMETRIC = ("equal", "near", "members", "type")
_OF_A_MOCK = ("assert_called", "assert_awaited", "assert_not_", "assert_any_", "assert_has_")
_TOLERANCES = ("delta", "abs", "atol", "abs_tol", "epsilon", "rel", "rtol", "rel_tol", "max_relative", "accuracy")


class Link(NamedTuple):
    """One step of `a.b(c).d`, with the term that ends in it."""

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
    first = pieces_of(word)[:2]
    if first[:1] in (["expect"], ["verify"]):
        return word[6:7].isupper() and word[0].islower()
    is_prefixed = first[:1] in (["debug"], ["prop"], ["django"]) and first[1:] == ["assert"] and "_" in word
    return is_prefixed or first[:1] in (["assert"], ["refute"], ["eqnice"])


def is_handle(argument: Term) -> bool:
    """Return whether an argument is the object through which a test reports failures."""
    return argument.title == "testing.T" or (argument.title == "T" and argument.kind == "call")


def read_assertion(term: Term, dialect: Dialect) -> list[Predicate] | None:
    """Return what a term asserts, or None if it is no assertion. One that opens a block may have no subject yet."""
    if term.kind == "operator" and len(term.parts) == 2 and _is_matcher_method(term.name, dialect):
        term = call(member(term.parts[0], term.name), term.parts[1], at=term)
    if term.kind not in ("call", "member"):
        return None
    links = chain(term)
    if dialect.response_checks and any(checks_response(link.term, dialect) for link in links):
        return [Predicate("opaque", term)] if checks_response(term, dialect) else None
    for index, link in enumerate(links):
        before, rest = links[index - 1].term, links[index + 1 :]
        if index and link.name in ("should", "Should") and not link.term.arguments:
            return list(_fluent(before, rest))
        if index and _is_matcher_method(link.name, dialect):
            return list(_fluent(before, links[index:]))
        if index and link.name in dialect.chain_openers and link.is_call and not link.term.arguments:
            is_read_on = any(each.name in vocabulary.CHAIN_ENDS for each in links[index:-1])
            return None if is_read_on else list(_response_chain(before, rest)) or None
        if link.name in dialect.openers and link.is_call:
            return list(_opened(link, rest))
        if link.name == vocabulary.IMPLICIT_SUBJECT and rest:
            return list(_fluent(name("subject"), rest))
    if not _is_prefixed(links, dialect):
        return None
    if term.title.startswith(_OF_A_MOCK) and links[1:]:
        return list(_by_name(term.title, links[-2].term, term.parts[1:], term))
    return list(_prefixed(term, dialect))


def _is_matcher_method(word: str, dialect: Dialect) -> bool:
    """Return whether a method is `shouldBe` or the like, as opposed to the source's own `shouldRetry`."""
    pieces = pieces_of(word) if dialect.matcher_prefixes else []
    if not pieces or pieces[0] not in dialect.matcher_prefixes:
        return False
    return not meaning_of(word)[0].startswith("?") or pieces[1] in ("be", "have", "not", "contain")


def _is_prefixed(links: list[Link], dialect: Dialect) -> bool:
    """Return whether a call is an assertion by its own name, or by the object that it is called on."""
    word, term = links[-1]
    if term.kind != "call" or word in vocabulary.BOOKKEEPING or is_among(term.parts[0], dialect.skips):
        return False
    if is_named_as_assertion(word) or word in ("raises", "warns", "deprecated_call"):
        return True
    if any(link.name in dialect.namespaces for link in links[:-1]):  # some, such as `t`, have other methods too
        return links[0].name.lower().endswith(("assert", "require")) or not meaning_of(word)[0].startswith("?")
    return len(links) == 1 and _is_matcher_method(word, dialect)


# The prefixed style.


def _prefixed(term: Term, dialect: Dialect) -> Predicates:
    matcher, arguments = term.title, [argument for argument in term.arguments if not is_handle(argument)]
    (meaning, negated), pieces = meaning_of(matcher), pieces_of(matcher)
    if pieces[-1] == "that" and meaning == "equal":
        yield from _that(arguments)
        return
    if pieces[-1] in ("assert", "refute") or pieces[-2:] == ["assert", "not"]:
        meaning = "truthy"
    if meaning == "raises":
        yield from _raising(matcher, arguments, term)
        return
    arguments = _subject_first(matcher, meaning, arguments, dialect)
    subject = arguments[0] if arguments else NOTHING
    if meaning in ("equal true", "equal false", "truthy"):
        yield Predicate("truthy", subject, negated=(meaning == "equal false") != negated)
    elif meaning.startswith("?") and len(arguments) < 2 and term.parts[0].kind == "member":
        yield from _by_name(matcher, term.parts[0].parts[0], term.parts[1:], term)  # `mock.AssertExpectations(t)`
    elif meaning.startswith("?") and all(each.is_fixed for each in arguments):  # it finds its own subject
        yield Predicate(meaning, name(matcher), sequence(term.parts[1:]), negated)
    else:
        yield from _by_name(matcher, subject, arguments[1:], term)


def _subject_first(matcher: str, meaning: str, arguments: list[Term], dialect: Dialect) -> list[Term]:
    """Return the arguments with the subject first, less the message that some frameworks take before them."""
    relation = meaning.removeprefix("not ")
    operands = 1 if " " in relation or relation == "truthy" else 2
    may_have_message = dialect.expected_first and matcher.startswith("assert") and len(arguments) > operands
    if may_have_message and _is_prose(arguments[0]):
        last_is_message = _is_prose(arguments[-1]) or arguments[-1].kind == "function"
        arguments = arguments if last_is_message else arguments[1:]
    is_reversed = dialect.expected_first and relation in _SYMMETRIC and "Error" not in matcher
    if is_reversed or not dialect.subject_last.isdisjoint((matcher, relation)):
        return [*arguments[1:2], *arguments[:1], *arguments[2:]]
    return arguments


def _is_prose(term: Term) -> bool:
    pieces = term.parts if (term.kind, term.name) == ("operator", "+") else [term]
    return any(each.kind == "text" for each in pieces)


def _raising(matcher: str, arguments: list[Term], term: Term) -> Predicates:
    """Read `assertRaises(Type, f, x)`, `assertThrows(Type, () -> f(x))` and `assert.throws(() => f(x), Type)`."""
    action = next((argument for argument in arguments if argument.kind == "function"), None)
    negated = meaning_of(matcher)[1]
    if action is None and arguments and (matcher == "rejects" or negated or len(arguments) == 1):
        opens_a_block = matcher.lower().endswith(("raises", "warns")) or matcher in vocabulary.EXPECT_AN_ERROR
        action = None if opens_a_block or arguments[0].title[:1].isupper() else arguments[0]
    if action is not None:
        expected = [argument for argument in arguments if argument is not action]
        expected = expected[:1] if len(expected) < 2 else [each for each in expected if not _is_prose(each)]
    else:
        count = 2 if matcher.endswith(("Regex", "Regexp", "Message")) else 1
        expected, action = arguments[:count], call(*arguments[count:]) if arguments[count:] else NOTHING
    message = term.get("match", "message")
    yield from _raises(action, [*expected, *([message] if message else [])], negated)


def _raises(action: Term, expected: Sequence[Term], negated: bool) -> Predicates:
    if negated:
        yield Predicate("runs", action)
        return
    error = raised(action)
    is_type = [each.kind == "list" or (each.title[:1].isupper() and not each.title.isupper()) for each in expected]
    if not any(is_type):
        yield Predicate("truthy", error)
    for each, names_type in zip(expected, is_type, strict=True):
        message = each.get("message") if each.kind == "map" and len(each.parts) == 1 else None
        yield of_type(error, each) if names_type else Predicate("contains", error, message or each)


def of_type(error: Term, expected: Term) -> Predicate:
    """Return that an error is of a type. The type of all errors only says that there is one."""
    is_any = any(each.title in vocabulary.ANY_ERROR and each.kind != "call" for each in (expected, *expected.parts))
    return Predicate("truthy", error) if is_any or expected is NOTHING else Predicate("type", error, expected)


# The fluent and method styles.


def _opened(opener: Link, rest: list[Link]) -> Predicates:
    arguments = opener.term.arguments
    subject = arguments[0] if arguments else NOTHING
    if any(link.name == "catch" for link in rest):
        return
    if opener.name == "verify":
        yield from _verified(subject, arguments[1:], rest)
    elif opener.name.endswith("That") and (arguments[1:] or (opener.name == "That" and not rest)):
        yield from _that(arguments)
    elif opener.name == "assertThatExceptionOfType":
        action = next((link.term.arguments[0] for link in rest if link.term.arguments), NOTHING)
        yield of_type(raised(action), subject)
        yield from _fluent(raised(action), rest[1:])
    elif opener.name == "assertThatThrownBy":
        yield from list(_fluent(raised(subject), rest)) or [Predicate("truthy", raised(subject))]
    else:
        yield from _fluent(subject, rest)


def _verified(mock: Term, modes: list[Term], rest: list[Link]) -> Predicates:
    """Read `verify(mock, times(2)).send(x)`."""
    for link in rest[:1]:
        method, mode = member(mock, link.name), modes[0] if modes else call("times", number(1))
        count = number(0) if mode.title == "never" else next(iter(mode.arguments), number(1))
        relation = "equal" if mode.title in ("times", "never", "only") else "at-least"
        yield Predicate(relation, member(method, "call_count"), count)
        if link.term.arguments and mode.title != "never":
            yield Predicate("equal", member(method, "call_args"), sequence(link.term.arguments))


def _fluent(subject: Term, links: list[Link], negated: bool = False) -> Predicates:
    """Read the links after a subject, as in `.not.toBe(b)`, `.to.be.true` and `.contains(b).hasSize(2)`."""
    for index, (word, term) in enumerate(links):
        arguments, plain = term.parts[1:] if term.kind == "call" else (), word.lower().replace("_", "")
        if plain == "not":
            negated = not negated
        elif word == "rejects":
            subject = raised(subject)
            yield Predicate("truthy", subject)
        elif plain in vocabulary.MATCHER_TAKERS and arguments:
            yield from _matcher(subject, arguments[0], negated != vocabulary.MATCHER_TAKERS[plain], is_bare=False)
        elif plain in ("iswithin", "bewithin") and arguments:  # `isWithin(0.1).of(2)`
            for expected in (each for link in links[index + 1 : index + 2] for each in link.term.arguments):
                yield Predicate("equal", subject, expected, negated, arguments[0])
            return
        elif word == "and" and arguments:  # another subject
            subject, negated = arguments[0], False
        elif word in ("extracting", "get", "first", "element") or (word == "length" and term.kind != "call"):
            subject = call(member(subject, word), *arguments)
        elif not _is_filler(links[index]):
            yield from _by_name(word, subject, arguments, term, negated)


def _is_filler(link: Link) -> bool:
    """Return whether a link only makes its chain read well, or is a matcher that is never called."""
    if link.term.arguments:
        return link.name in vocabulary.CHAIN_REMARKS
    needs_a_call = link.name in ("a", "an") or (link.name[:2] == "to" and link.name[2:3].isupper())
    return (needs_a_call and not link.is_call) or link.name.lower() in vocabulary.CHAIN_FILLERS


# The matcher style.


def _that(arguments: list[Term]) -> Predicates:
    """Read a subject and a matcher, or a lone condition, with a message before or after them."""
    operands = arguments[:-1] if arguments[1:] and _is_prose(arguments[-1]) else arguments
    if len(operands) > 1:
        yield from _matcher(operands[-2], operands[-1], negated=False)
    elif operands:
        yield Predicate("truthy", operands[0])


def _matcher(subject: Term, matcher: Term, negated: bool, *, is_bare: bool = True) -> Predicates:
    """Read `is(not(equalTo(b)))`, `Is.Not.Null`, `be_nil` or `be > 1`. `is_bare` allows a plain value too."""
    links, arguments = chain(matcher), matcher.arguments
    is_unknown = meaning_of(matcher.title)[0].startswith("?")
    if links[1:] and (links[0].name in vocabulary.MATCHER_ROOTS or (links[0].is_call and not is_bare)):
        yield from _chained_matcher(subject, links, negated)
    elif matcher.kind == "operator" and matcher.parts[0].title == "be":
        yield Predicate("truthy", operator(matcher.name, subject, matcher.parts[-1]), negated=negated)
    elif matcher.title == "BeNumerically" and arguments[1:] and arguments[0].name != "~":
        yield Predicate("truthy", operator(arguments[0].name, subject, arguments[1]), negated=negated)
    elif matcher.title == "be" and not arguments:
        yield Predicate("truthy", subject, negated=negated)
    elif (matcher.kind != "call" and (is_bare or not matcher.title)) or (matcher.title[:1].isupper() and is_unknown):
        yield Predicate("equal", subject, matcher, negated)
    elif matcher.title in ("is", "not", "Not", "allOf"):
        for inner in arguments:
            yield from _matcher(subject, inner, negated != (matcher.title.lower() == "not"))
    elif matcher.title == "contains":  # all the items, in order
        yield Predicate("equal", subject, sequence(arguments), negated)
    else:
        yield from _by_name(
            matcher.title, subject, matcher.parts[1:] if matcher.kind == "call" else (), matcher, negated
        )


def _chained_matcher(subject: Term, links: list[Link], negated: bool) -> Predicates:
    """Read `Is.EqualTo(1).Within(0.1)`, `Has.Count.EqualTo(2)`, `Throws.TypeOf(E)` or `be_within(0.1).of(1)`."""
    (root, _), (last, term) = links[0], links[-1]
    if root == "Throws":
        yield from _raises(subject, term.arguments, negated != (last == "Nothing"))
    elif root == "Has" and links[1].name in ("Count", "Length"):
        yield from _fluent(call("len", subject, at=subject), links[2:], negated)
    elif last == "Within" and term.arguments and links[-2].term.arguments:
        yield Predicate("equal", subject, links[-2].term.arguments[0], negated, term.arguments[0])
    elif root in vocabulary.MATCHER_ROOTS:
        yield from _fluent(subject, links[1:], negated)
    elif last == "of":
        yield from _fluent(subject, links, negated)
    else:  # `change { a }.by(1)`
        operands = sequence(each for link in links if link.is_call for each in link.term.parts[1:])
        yield Predicate("?" + "".join(link.name for link in links), subject, operands, negated)


# A matcher's name.


def read_boolean_call(term: Term) -> Predicate | None:
    """Read a condition such as `a.startswith(b)`, `strings.HasPrefix(a, b)` or `a.is_empty()`."""
    callee, operands = term.parts[0], term.arguments
    wanted = 1 if " " in meaning_of(term.title)[0].removeprefix("not ") else 2
    if callee.kind == "member" and len(operands) < wanted:
        operands = [callee.parts[0], *operands]
    return next(_by_name(term.title, operands[0], operands[1:], term)) if len(operands) >= wanted else None


def _by_name(matcher: str, subject: Term, arguments: Sequence[Term], term: Term, negated: bool = False) -> Predicates:
    """Yield what the vocabulary says a matcher of this name means."""
    meanings, is_negative = meaning_of(matcher)
    negated = negated != is_negative
    takes_items = matcher.startswith(vocabulary.ITEM_MATCHERS) and "Elements" not in matcher
    for meaning in meanings.split("; ")[-1 if negated else 0 :]:
        said, about = meaning.split(), subject
        if said[0] == "its":
            about, said = member(subject, said[1]), said[2:]
        relation, *constant = said[said[0] == "not" :]
        operands = [_CONSTANTS[word] for word in constant] or ([sequence(arguments)] if takes_items else arguments)
        yield from _by_relation(relation, about, operands, (said[0] == "not") != negated, term)


def _by_relation(relation: str, subject: Term, operands: Sequence[Term], negated: bool, term: Term) -> Predicates:
    expected = operands[0] if operands else NOTHING
    if relation == "raises":
        yield from _raises(subject.parts[0] if subject.kind == "raised" else subject, operands, negated)
    elif relation == "property" and operands[1:]:
        yield Predicate("equal", Term("item", "", [subject, expected]), operands[1], negated)
    elif relation == "between" and operands[1:]:
        bounds = operator(">=", subject, expected), operator("<=", subject, operands[1])
        yield Predicate("truthy", operator("and", *bounds))
    elif relation == "near" or (relation == "equal" and _has_tolerance(operands, term)):
        yield Predicate("equal", subject, expected, negated, _tolerance(operands[1:], term))
    elif relation == "snapshot":
        yield _snapshot(subject, operands, term)
    elif relation == "in":
        yield Predicate("contains", expected, subject, negated)
    elif relation == "arguments" or relation.startswith("?"):
        yield Predicate("equal" if relation == "arguments" else relation, subject, sequence(operands), negated)
    elif relation == "contains" and len(operands) > 1 and term.title.startswith(("contains", "hasItems")):
        yield from (Predicate(relation, subject, each, negated) for each in operands)
    else:
        relation = "contains" if relation == "property" else relation
        yield Predicate(relation, subject, NOTHING if relation == "truthy" else expected, negated)


def _snapshot(subject: Term, operands: Sequence[Term], term: Term) -> Predicate:
    if "Inline" not in term.title and not term.title.startswith("assert"):
        return Predicate("snapshot", subject)
    if not operands:  # the runner fills it in with whatever comes
        return Predicate("runs" if "Inline" in term.title else "snapshot", subject)
    stored = operands[-1]
    lines = (line.strip() for line in stored.name.strip().split("\n"))
    expected = Term("text", "\n".join(lines), at=stored) if stored.kind == "text" else stored
    return Predicate("snapshot", subject, expected)


def _has_tolerance(operands: Sequence[Term], term: Term) -> bool:
    """Return whether an equality is given one, as in `assertEquals(1.5, x, 0.01)`."""
    if term.title.endswith(("Equals", "AreEqual")) and len(operands) > 1:
        return operands[1].kind == "number" or operands[1].title.isupper()
    return term.get("accuracy") is not None


def _tolerance(rest: Sequence[Term], term: Term) -> Term:
    """Return a tolerance as a distance. Some matchers take a number of digits."""
    given = term.get(*_TOLERANCES)
    default_digits = {"toBeCloseTo": 2, "assertAlmostEqual": 7}.get(term.title)
    rest = [each for each in rest if each.kind not in ("pair", "text")]
    if given is None and default_digits is not None:
        digits = term.get("places") or (rest[0] if rest else number(default_digits))
        return operator("/", operator("**", number(10), operator("-", number(0), digits)), number(2))
    distance = given or (rest[0] if rest else number(1e-7))
    return distance.arguments[0] if distance.title in ("within", "offset") and distance.arguments else distance


# The response style, in which each link of a chain asserts something of the same response or run.


def checks_response(term: Term, dialect: Dialect) -> bool:
    """Return whether a term is a link for `read_response_check`. `chai.expect(a)` is none."""
    if term.kind != "call" or term.parts[0].kind != "member" or term.title not in dialect.response_checks:
        return False
    return term.title != "expect" or term.parts[0].parts[0].kind == "call"


def read_response_check(link: Term, response: Term, arguments: list[Term]) -> tuple[Term, list[Predicate]]:
    """Return a link without the chain before it, so that a finding quotes it alone, and what it asserts."""
    written = call("checkResponse", *link.parts[1:], at=next(iter(link.arguments), link))
    written.source = f".{link.title}({', '.join(each.source for each in link.arguments)})"
    if link.title == "expect":
        return written, list(_response_values(response, arguments))
    return written, [each for matcher in arguments for each in _response_matcher(response, matcher)]


def _response_values(response: Term, arguments: list[Term]) -> Predicates:
    """Read `.expect(200)`, `.expect(200, body)`, `.expect(body)` and `.expect("Content-Type", /json/)`."""
    values = [each for each in arguments if each.kind != "callback" and each != name("done")]
    if len(values) == 2 and values[0].kind == "text":
        parts = [(member(member(response, "headers"), values[0].name.lower()), values[1])]
    else:
        parts = [(member(response, "status" if _is_status(each) else "body"), each) for each in values]
    for subject, expected in parts:
        yield Predicate("contains" if expected.name == "regex" else "equal", subject, expected)


def _is_status(value: Term) -> bool:
    is_named = value.kind in ("name", "member") and re.search("(?i)status|code", value.source) is not None
    return is_named or value.kind == "number"


def _response_matcher(response: Term, matcher: Term) -> Predicates:
    """Read `status().isOk()`, `jsonPath("$.age").value(4)` and `jsonPath("$.age", is(4))`."""
    links = [link for link in chain(matcher) if link.is_call]
    if not links:
        yield Predicate("?matches", response, matcher)
        return
    first, last = links[0], links[-1]
    subject, operands = member(response, first.name), last.term.arguments
    if first is not last:
        operands = [*first.term.arguments, *operands]
    if operands and (first.name in ("jsonPath", "xpath", "header", "cookie", "model")):
        subject, operands = Term("item", "", [subject, operands[0]], matcher), operands[1:]
    if first.name == "status" and not operands:
        yield Predicate("type" if "xx" in last.name else "equal", subject, text(last.name))
    elif len(operands) == 1 and operands[0].kind == "call" and operands[0].parts[0].kind == "name":
        yield from _matcher(subject, operands[0], negated=False)
    elif len(operands) == 1:
        yield Predicate("equal", subject, operands[0])
    else:
        yield from _fluent(subject, [last._replace(term=call(last.name, *operands))])


def _response_chain(action: Term, links: list[Link]) -> Predicates:
    """Read `.then().statusCode(200).body("a", is(1))` and `.assert().success().stdout("a")`."""
    for link in takewhile(lambda link: link.name not in vocabulary.CHAIN_ENDS, links):
        subject, arguments = member(action, link.name), link.term.arguments
        if link.name in ("success", "failure"):
            yield Predicate("equal", Term("item", "", [action, number(1)]), NULL, negated=link.name == "failure")
        elif len(arguments) == 2 and link.name in ("body", "header"):
            yield from _matcher(Term("item", "", [subject, arguments[0]]), arguments[1], negated=False)
        elif arguments:
            yield Predicate("equal", subject, sequence(arguments) if arguments[1:] else arguments[0])
        elif re.match("is[A-Z]|exists|doesNot", link.name):
            yield Predicate("truthy", subject)
