"""Test code in a form that is the same in every language, and blind to layout, quotes and comments."""

from collections.abc import Iterable, Iterator
from operator import attrgetter, is_
from typing import Literal

Kind = Literal[
    # Values. A literal's value is its `name`.
    "text",
    "number",
    "constant",  # true, false, null
    "list",
    "map",  # of pairs
    "pair",  # key, value; also a keyword argument
    "name",
    "member",  # owner
    "item",  # owner, key
    "call",  # callee, arguments…
    "operator",  # operands…
    "template",  # pieces of a string
    "function",  # a list of (pattern, default) pairs, body, decorators…; named inline if it is a part of its caller
    "await",  # value
    "raised",  # action
    "ever",  # a condition that held at some point
    "callback",  # what a function does when other code calls it
    "checked",  # a value that is handed on, and an assertion on it as `it`
    "overridden",  # a call that counts if test code defines it, and what to read if it does not
    "rest",  # pattern; named keywords, the `**options` of a function, a call or a map
    "subtest",  # title
    "fixture",
    "other",
    # Statements.
    "block",
    "bind",  # pattern, value
    "if",  # condition, then, else
    "each",  # pattern, rows, body
    "try",  # body, else, catches…
    "catch",  # types, pattern, body
    "with",  # value, pattern, body
    "leave",  # value; named return, yield, break or continue
    "throw",  # value
    "skip",  # condition
    "hook",  # body
]
STATEMENTS = ("block", "bind", "if", "each", "try", "with", "leave", "throw", "skip", "hook")
_SCALARS = ("text", "number", "constant")
_DIGEST, _IS_FIXED = attrgetter("digest"), attrgetter("is_fixed")  # a large change builds millions of terms


class Term:
    """A piece of test code. Two terms are equal if they say the same, wherever they stand."""

    __slots__ = ("digest", "is_fixed", "kind", "line", "name", "parts", "source", "title")

    def __init__(self, kind: Kind, name: str = "", parts: Iterable["Term"] = (), at: "Term | None" = None) -> None:
        self.kind = kind
        self.name = name
        self.parts = tuple(parts)
        digests = map(_DIGEST, self.parts) if self.parts else ()
        self.digest: int = hash((kind, name, *(sorted(digests) if kind == "map" else digests)))
        self.is_fixed: bool = kind in _SCALARS or (kind in ("list", "map", "pair") and all(map(_IS_FIXED, self.parts)))
        """It is a literal that nothing can have changed since it was written."""
        self.title: str = self.parts[0].title if kind == "call" else name if kind in ("name", "member") else ""
        """The last name in `a.b.c` or `a.b.c()`."""
        self.line: int = at.line if at else 0
        self.source: str = at.source if at else ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.digest == other.digest

    def __hash__(self) -> int:
        return self.digest

    def __repr__(self) -> str:
        return f"({' '.join(filter(None, [self.kind, self.name, *map(repr, self.parts)]))})"

    @property
    def is_scalar(self) -> bool:
        return self.kind in _SCALARS

    @property
    def number(self) -> float | None:
        return float(self.name) if self.kind == "number" else None

    @property
    def head(self) -> "Term":
        """The last thing that it calls or reads, past indexes and `len`."""
        term = self
        while term.parts and term.kind != "raised" and term.title in ("", "len"):
            term = term.arguments[0] if term.title and term.arguments else term.parts[0]
        return term

    @property
    def arguments(self) -> list["Term"]:
        """A call's positional arguments."""
        return [part for part in self.parts[1:] if part.kind != "pair"] if self.kind == "call" else []

    def get(self, *keys: str) -> "Term | None":
        """Return a map's value or a call's keyword argument, under any of the keys."""
        return next((part.parts[1] for part in self.parts if part.kind == "pair" and part.parts[0].name in keys), None)

    def with_parts(self, parts: Iterable["Term"]) -> "Term":
        return Term(self.kind, self.name, parts, self)

    def renamed(self, old: str, new: str) -> "Term":
        if self.kind == "name" and self.name == old:
            return Term("name", new, at=self)
        if not self.parts:
            return self
        parts = [part.renamed(old, new) for part in self.parts]
        return self if all(map(is_, parts, self.parts)) else self.with_parts(parts)

    def walk(self) -> Iterator["Term"]:
        """Yield it and all within it, in the order of the text. A compound that occurs twice is entered once."""
        pending, seen = [self], set()
        while pending:
            term = pending.pop()
            if term.parts and term.digest in seen:
                continue
            seen.add(term.digest)
            yield term
            pending.extend(reversed(term.parts))


NOTHING = Term("block")
TRUE, FALSE, NULL = (Term("constant", word) for word in ("true", "false", "null"))
EMPTY = Term("list")
RECEIVER = Term("name", "@this")
"""The first parameter of an extension function, or of a block that runs on an object. Bare names are its members."""


def text(value: str) -> Term:
    return Term("text", value)


def number(value: float) -> Term:
    return Term("number", repr(value + 0.0).removesuffix(".0") if isinstance(value, float) else str(value))


def name(word: str) -> Term:
    return Term("name", word)


def member(owner: Term, word: str) -> Term:
    return Term("member", word, [owner], owner)


def call(callee: Term | str, *arguments: Term, at: Term | None = None) -> Term:
    return Term("call", "", [name(callee) if isinstance(callee, str) else callee, *arguments], at)


def pair(key: Term | str, value: Term) -> Term:
    return Term("pair", "", [text(key) if isinstance(key, str) else key, value], value)


def sequence(parts: Iterable[Term]) -> Term:
    return Term("list", "", parts)


def block(*statements: Term) -> Term:
    return Term("block", "", statements)


def operator(sign: str, *operands: Term) -> Term:
    return Term("operator", sign, operands, operands[0])


def function(parameters: Iterable[Term], body: Term, *decorators: Term) -> Term:
    """Return a function. A parameter is a pattern, or a pair of a pattern and its default."""
    pairs = (each if each.kind == "pair" else pair(each, NOTHING) for each in parameters)
    return Term("function", "", [sequence(pairs), body, *decorators])


def cases(pattern: Term, rows: Term, body: Term) -> Term:
    """Return a loop in which `return` ends only the round, since each is a call of its own."""
    return Term("each", "cases", [pattern, rows, body])


def fixture(pattern: Term) -> Term:
    """Return a statement that gives a parameter the value of the fixture of its name."""
    return Term("bind", "", [pattern, Term("fixture", pattern.name)])


def skip(condition: Term, at: Term | None) -> Term:
    return Term("skip", "", [condition], at)


def raised(action: Term) -> Term:
    """Return the exception that an action ends in."""
    return Term("raised", "", [action], action)


def patterns_of(callback: Term) -> list[Term]:
    """Return a function's parameters, less their defaults."""
    return [parameter.parts[0] for parameter in callback.parts[0].parts]
