"""Spells out an RSpec expectation as a list of plain requirements.

`expect(a).to have_css("b", text: "c").and be_valid` requires three things, and dropping any of them is a loss. The
result is a chain that `testing/assertions.py` reads: `expect(X).eq(1).and(Y).not.contains(2)`.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from interlock.languages.testing.assertions import Link, chain
from interlock.model.terms import (
    FALSE,
    NOTHING,
    TRUE,
    Term,
    block,
    call,
    member,
    name,
    number,
    operator,
    pair,
    sequence,
)

_PLAIN = ("be_nil", "be_empty", "be_truthy", "be_falsey", "be_falsy", "be_between", "be_instance_of")
"""Matchers that start with `be_` and that the vocabulary knows. Any other asks its subject a question."""
_COUNTS = {"never": 0, "once": 1, "twice": 2, "thrice": 3}
_IDLE = ("times", "time", "ordered", "wait")
"""Qualifiers and options that require nothing of the result."""
_STATUS_CLASSES = {"success": 2, "successful": 2, "redirect": 3, "client_error": 4, "error": 5, "server_error": 5}
_STATUS_ALIASES = {"missing": 404, "content_too_large": 413, "payload_too_large": 413} | dict.fromkeys(
    ("unprocessable", "unprocessable_entity", "unprocessable_content"), 422
)
_EFFECTS = name("effects")
"""The subject of a matcher that watches a block run."""


class Requirement(NamedTuple):
    subject: Term
    matcher: str
    arguments: Sequence[Term] = ()
    negated: bool = False


class Matcher(NamedTuple):
    """`receive(:a).with(1).once` has the word `receive`, one argument and two qualifiers."""

    word: str
    arguments: list[Term]
    options: list[Term]
    qualifiers: list[Link]

    def given(self, *words: str) -> Term | None:
        """Return the first argument of the qualifier of one of these names."""
        return next((each for link in self.qualifiers if link.name in words for each in link.term.arguments), None)


def expectation(subject: Term, matcher: Term, *, negated: bool, at: Term) -> Term:
    """Return the statements that an expectation stands for: its block, stubs, requirements and their callbacks."""
    requirements = list(_requirements(subject, matcher, negated))
    is_run_by_a_requirement = any(each.subject is subject for each in requirements)
    action = [subject.parts[1]] if subject.kind == "function" and not is_run_by_a_requirement else []
    written = NOTHING
    for about, word, arguments, is_negated in requirements:
        written = call("expect" if written is NOTHING else member(written, "and"), about, at=at)
        written = call(member(member(written, "not") if is_negated else written, word), *arguments, at=at)
    others = [*action, *(() if negated else stubs(subject, matcher, at))]
    return block(*others, written) if others else written


def stubs(owner: Term, matcher: Term, at: Term) -> Iterator[Term]:
    """Yield a `replace_method` for each method that a matcher such as `receive(:a).and_return(1)` replaces."""
    read = _read(matcher)
    given = [each for link in chain(matcher) if link.is_call for each in link.term.parts[1:]]
    if read.word == "receive_messages":
        yield from (call("replace_method", owner, *each.parts, at=at) for each in read.options)
    elif read.word == "receive" and not any(link.name.endswith("_original") for link in read.qualifiers):
        yield call("replace_method", owner, *given, at=at)
    elif callbacks := [each for each in given if each.kind == "function" and read.word in _WITH_CALLBACK]:
        yield call("given", *callbacks, at=at)


def _read(matcher: Term) -> Matcher:
    first, *qualifiers = chain(matcher)
    options = [each for each in first.term.parts[1:] if each.kind == "pair"] if first.is_call else []
    return Matcher(first.name, first.term.arguments, options, qualifiers)


def _requirements(subject: Term, matcher: Term, negated: bool) -> Iterator[Requirement]:
    sign, sides = _compound(matcher)
    if sign in ("and", "&"):
        for side in sides:
            yield from _requirements(subject, side, negated)
    elif sign in ("or", "|"):
        conditions = [operator("and", *map(_condition, _requirements(subject, side, False))) for side in sides]
        yield Requirement(
            operator("or", *(each if each.parts[1:] else each.parts[0] for each in conditions)), "be_truthy"
        )
    elif matcher.kind == "operator" and matcher.parts[0].title == "be":
        yield Requirement(operator(matcher.name, subject, matcher.parts[-1]), "be_truthy", negated=negated)
    else:
        read = _read(matcher)
        if read.word.startswith(("have_no_", "not_")):
            read = read._replace(word=read.word.replace("_no_", "_", 1).removeprefix("not_"))
            negated = not negated
        about = _EFFECTS if subject.kind == "function" and not read.word.startswith("raise") else subject
        requirements = list(_READERS.get(read.word, _any_other)(about, read)) if read.word else []
        if not requirements:  # a matcher that the test computes
            yield Requirement(about, "satisfy", [matcher], negated)
        elif negated and requirements[1:] and read.word != "include":  # only all of them together are ruled out
            yield _ruled_out(requirements, read)
        else:
            yield from (each._replace(negated=each.negated != negated) for each in requirements)


def _compound(matcher: Term) -> tuple[str, Sequence[Term]]:
    if matcher.kind == "call" and matcher.parts[0].kind == "member" and matcher.arguments:
        return matcher.title, [matcher.parts[0].parts[0], matcher.arguments[0]]
    return matcher.name if matcher.kind == "operator" else "", matcher.parts


def _ruled_out(requirements: list[Requirement], matcher: Matcher) -> Requirement:
    if matcher.word == "have_http_status":
        return requirements[0]._replace(negated=True)
    return Requirement(operator("and", *map(_condition, requirements)), "be_truthy", negated=True)


def _condition(requirement: Requirement) -> Term:
    asked = (
        requirement.subject
        if requirement.matcher == "be_truthy"
        else call(member(requirement.subject, requirement.matcher), *requirement.arguments)
    )
    return operator("not", asked) if requirement.negated else asked


def _operands(matcher: Matcher) -> list[Term]:
    """Return the arguments, with any keyword arguments as the one hash that they are."""
    return [*matcher.arguments, *([Term("map", "", matcher.options, matcher.options[0])] if matcher.options else [])]


def _ask(owner: Term, word: str, *arguments: Term) -> Term:
    return call(member(owner, word), *arguments, at=owner)


def _any_other(subject: Term, matcher: Matcher) -> Iterator[Requirement]:
    """Yield the matcher itself, and a requirement for each of its options and qualifiers."""
    word, arguments, options, qualifiers = matcher
    if word.startswith("be_") and subject.title.endswith("response") and (status := _status(subject, word[3:])):
        yield from status
    elif word.startswith("be_") and word not in _PLAIN and not qualifiers:
        yield Requirement(_ask(subject, f"{word[3:]}?", *arguments, *options), "be_truthy")
    else:
        yield Requirement(
            subject, word, [each for each in arguments if each.kind != "function" or word not in _WITH_CALLBACK]
        )
        aspect = _ask(subject, word, *arguments[:1])
        details = [pair(link.name, _one(link.term.parts[1:] if link.is_call else ())) for link in qualifiers]
        for key, value in (each.parts for each in (*options, *details)):
            if key.name not in _IDLE:
                yield Requirement(member(aspect, key.name), "eq", [value])


def _one(terms: Sequence[Term]) -> Term:
    if terms and all(each.kind == "pair" for each in terms):
        return Term("map", "", terms, terms[0])
    return terms[0] if len(terms) == 1 else sequence(terms) if terms else TRUE


def _equal(subject: Term, matcher: Matcher) -> Iterator[Requirement]:
    operands = _operands(matcher)
    if subject.title.endswith("?") and operands in ([TRUE], [FALSE]):
        yield Requirement(subject, "be_truthy", negated=operands == [FALSE])
        return
    is_pattern = matcher.word == "match" and all(each.kind not in ("map", "list") for each in operands)
    yield Requirement(subject, "contains" if is_pattern else "eq" if operands else "be_truthy", operands)


def _include(subject: Term, matcher: Matcher) -> Iterator[Requirement]:
    entries = [entry for each in _operands(matcher) for entry in (each.parts if each.kind == "map" else [each])]
    for each in entries:
        if each.kind == "pair":
            yield Requirement(Term("item", "", [subject, each.parts[0]], each), "eq", each.parts[1:])
        else:
            yield Requirement(subject, "contains", [each])


def _text(subject: Term, matcher: Matcher) -> Iterator[Requirement]:
    yield from _any_other(subject, matcher._replace(word="contains"))


def _attributes(subject: Term, matcher: Matcher) -> Iterator[Requirement]:
    for each in (entry for given in _operands(matcher) if given.kind == "map" for entry in given.parts):
        if each.kind == "pair":
            yield Requirement(_ask(subject, each.parts[0].name), "eq", each.parts[1:])


def _all(subject: Term, matcher: Matcher) -> Iterator[Requirement]:
    for each in matcher.arguments[:1]:
        yield from _requirements(Term("other", "element", [subject], subject), each, False)


def _within(subject: Term, matcher: Matcher) -> Iterator[Requirement]:
    if expected := matcher.given("of", "percent_of"):
        yield Requirement(subject, "close_to", [expected, *matcher.arguments])


def _raises(subject: Term, matcher: Matcher) -> Iterator[Requirement]:
    expected = [*matcher.arguments, *filter(None, [matcher.given("with_message")])]
    yield Requirement(subject, "raises", [each for each in expected if each.kind != "function"])


def _change(_: Term, matcher: Matcher) -> Iterator[Requirement]:
    """Yield requirements on the difference that a block makes, and on the values before and after it."""
    if not matcher.arguments:
        return
    first, *rest = matcher.arguments
    watched = _ask(first, rest[0].name) if rest else last_value(first)
    difference, before, after = call("change", watched, at=watched), matcher.given("from"), matcher.given("to")
    amount = matcher.given("by")
    if before and after and before.number is not None and after.number is not None:
        amount = number(after.number - before.number)
    bounds = {"at_least": matcher.given("by_at_least"), "at_most": matcher.given("by_at_most")}
    if amount:
        yield Requirement(difference, "eq", [amount])
    elif not any(bounds.values()):
        yield Requirement(difference, "eq", [number(0)], negated=True)
    yield from (Requirement(difference, word, [bound]) for word, bound in bounds.items() if bound)
    if before:
        yield Requirement(call("before", watched, at=watched), "eq", [before])
    if after:
        yield Requirement(watched, "eq", [after])


def last_value(term: Term) -> Term:
    """Return what a block or a lambda of one expression gives. Any other term stands for itself."""
    body = term.parts[1] if term.kind == "function" else term
    while body.kind in ("block", "leave") and len(body.parts) == 1:
        body = body.parts[0]
    return body


def _message(owner: Term, matcher: Matcher) -> Iterator[Requirement]:
    """Yield how often a method must be called, and with what."""
    if not matcher.arguments:
        return
    method = member(owner, matcher.arguments[0].name)
    relation, count = "eq", number(1)
    for word, term in matcher.qualifiers:
        if word in _COUNTS:
            count = number(_COUNTS[word])
        elif word in ("exactly", "times", "at_least", "at_most") and term.arguments:
            relation, given = word if word.startswith("at_") else "eq", term.arguments[0]
            count = number(_COUNTS[given.name]) if given.name in _COUNTS else given
        elif word in ("at_least_once", "at_most_once"):
            relation = word.removesuffix("_once")
    yield Requirement(member(method, "call_count"), relation, [count])
    for link in (each for each in matcher.qualifiers if each.name == "with"):
        yield Requirement(
            member(method, "call_args"), "eq", [sequence(_operands(_read(call("with", *link.term.parts[1:]))))]
        )


def _http_status(response: Term, matcher: Matcher) -> Iterator[Requirement]:
    for given in matcher.arguments[:1]:
        known = _status(response, given.name) if given.is_scalar else []
        yield from known or [Requirement(_ask(response, "status"), "eq", [given])]


def _status(response: Term, word: str) -> list[Requirement]:
    """Return the requirements of a status by its name or number: the code if it is exact, and its class."""
    from http import HTTPStatus

    status = _ask(response, "status")
    code = int(word) if word.isdecimal() else _STATUS_ALIASES.get(word) or HTTPStatus.__members__.get(word.upper())
    first_digit = code // 100 if code else _STATUS_CLASSES.get(word)
    if first_digit is None:
        return []
    exact = [Requirement(status, "eq", [number(int(code))])] if code else []
    return [*exact, Requirement(operator("/", status, number(100)), "eq", [number(first_digit)])]


_READERS: dict[str, Callable[[Term, Matcher], Iterator[Requirement]]] = {
    **dict.fromkeys(("eq", "eql", "equal", "be", "match"), _equal),
    **dict.fromkeys(("have_content", "have_text"), _text),
    **dict.fromkeys(("raise_error", "raise_exception"), _raises),
    **dict.fromkeys(("receive", "have_received"), _message),
    "include": _include,
    "have_attributes": _attributes,
    "all": _all,
    "be_within": _within,
    "change": _change,
    "have_http_status": _http_status,
}
_WITH_CALLBACK = ("raise_error", "raise_exception", "receive", "have_received", "have_css")
"""Matchers whose block is given what they found, and may assert more."""
