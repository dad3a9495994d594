"""Parses the notation in which a data file writes terms, and matches it against terms. See docs/languages.md."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from interlock.model.terms import FALSE, NOTHING, NULL, TRUE, Term, name

Bindings = dict[str, Sequence[Term]]
CONSTANTS = {"true": TRUE, "false": FALSE, "null": NULL}
SHORT_FORMS = {word: f"leave:{word}" for word in ("return", "break", "continue", "yield")} | {
    "not": "operator:not",
    "cases": "each:cases",
}
_TOKEN = r"([\s,]*)(\$(?:[\w$/:!=*^<>|-]|\.\.)*|'[^']*'|-?\d+(?:\.\d+)?|[\w*|?!]+(?::[^\s()]+)?|[^\s,])"


class Template(NamedTuple):
    tag: Literal["variable", "variables", "word", "text", "number", "form", "call", "member", "keyword"]
    word: str = ""
    parts: tuple["Template", ...] = ()


@cache
def parse_template(written: str) -> Template:
    """Parse `(if $condition $body ())` or `expect($X).to($$$REST)`. Raises ValueError if it is malformed."""
    tokens = re.findall(_TOKEN, written)[::-1]
    try:
        template = _expression(tokens)
    except IndexError:
        raise ValueError(f"`{written}` ends too soon") from None
    if tokens:
        raise ValueError(f"`{written}` has a stray `{tokens[-1][1]}`")
    return template


def _expression(tokens: list[tuple[str, str]]) -> Template:
    """Parse an atom and the `(`, `.` or `=` that follow it with no space between."""
    template = _atom(tokens)
    while tokens and tokens[-1] in (("", "("), ("", "."), ("", "=")):
        sign = tokens.pop()[1]
        if sign == "(":
            template = Template("call", "", (template, *_until(")", tokens)))
        elif sign == ".":
            template = Template("member", "", (template, _atom(tokens)))
        else:
            template = Template("keyword", template.word, (_expression(tokens),))
    return template


def _atom(tokens: list[tuple[str, str]]) -> Template:
    token = tokens.pop()[1]
    if token == "(":
        head = "nothing" if tokens[-1][1] == ")" else tokens.pop()[1]
        return Template("form", SHORT_FORMS.get(head, head), _until(")", tokens))
    if token == "[":
        return Template("form", "list", _until("]", tokens))
    if token.startswith("$"):
        return Template("variables" if token.startswith("$$$") else "variable", token.lstrip("$"))
    if token.startswith("'"):
        return Template("text", token[1:-1])
    if token in ")].=":
        raise ValueError(f"a `{token}` is out of place")
    return Template("number" if token.lstrip("-")[:1].isdigit() else "word", token)


def _until(closer: str, tokens: list[tuple[str, str]]) -> tuple[Template, ...]:
    found = []
    while tokens[-1][1] != closer:
        found.append(_expression(tokens))
    tokens.pop()
    return tuple(found)


def match(pattern: Template, term: Term, bound: Bindings) -> bool:
    """Return whether a term has the shape of a pattern, and add what the pattern's variables stand for to `bound`."""
    tag, word, parts = pattern
    if tag == "variable":
        variable, *kinds = word.split(":")
        bound[variable] = [term]
        return not kinds or term.kind in kinds
    if tag == "word":
        return term == CONSTANTS[word] if word in CONSTANTS else term.kind == "name" and _fits(word, term.name)
    if tag == "form":
        kind, _, title = word.partition(":")
        if kind == "nothing":
            return term == NOTHING
        return term.kind == kind and title in ("", term.name) and _match_all(parts, term.parts, bound)
    if term.kind != tag:
        return False
    if tag == "member":
        return match(parts[1], name(term.name), bound) and match(parts[0], term.parts[0], bound)
    if tag == "call":
        return match(parts[0], term.parts[0], bound) and _match_all(parts[1:], term.parts[1:], bound)
    return _fits(word, term.name)


def allows_title(pattern: Template, title: str) -> bool:
    """Return whether a pattern may match a term whose last name is this."""
    tag, word, parts = pattern
    if tag in ("call", "member"):
        return allows_title(parts[0] if tag == "call" else parts[1], title)
    return tag != "word" or word in CONSTANTS or _fits(word, title)


def _match_all(patterns: Sequence[Template], terms: Sequence[Term], bound: Bindings) -> bool:
    """Match keyword arguments wherever they stand, and the others in order."""
    left = list(terms)
    for pattern in (each for each in patterns if each.tag == "keyword"):
        given = next((each for each in left if each.kind == "pair" and _fits(pattern.word, each.parts[0].name)), None)
        if given is None or not match(pattern.parts[0], given.parts[1], bound):
            return False
        left.remove(given)
    ordered = [each for each in patterns if each.tag != "keyword"]
    start = next((index for index, each in enumerate(ordered) if each.tag == "variables"), None)
    if start is not None:
        rest = slice(start, max(start, start + len(left) - len(ordered) + 1))
        bound[ordered.pop(start).word] = left[rest]
        del left[rest]
    return len(left) == len(ordered) and all(match(*both, bound) for both in zip(ordered, left, strict=True))


def _fits(pattern: str, word: str) -> bool:
    """Return whether a word is one of `a|b`, in which one `*` stands for any text."""
    for choice in pattern.split("|"):
        start, star, end = choice.partition("*")
        if word == choice or (star and word.startswith(start) and word.endswith(end)):
            return True
    return False
