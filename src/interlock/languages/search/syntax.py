"""The terms in which a language says how its values are named and put together."""

from collections.abc import Mapping
from typing import NamedTuple

from interlock.languages.nodes import Node, parts
from interlock.languages.search.signs import Query
from interlock.languages.source_file import SourceFile

UNWRITTEN = r"""(?:\bTODO\b|(?i:\b(?:un|not (?:yet )?)implemented|implement me|["']todo["':]))"""
Part = str | int
"""A child of a node: a field's name, a place among the children, `*` for all, or `../field` for the parent's."""


class Slots(NamedTuple):
    """Where a node that gives something a name keeps its parts."""

    name: Part
    value: Part = ""
    type: Part = ""


class Syntax(NamedTuple):
    """Each table is by node kind."""

    calls: Mapping[str, tuple[Part, Part]]
    """What is called, and the arguments."""
    members: Mapping[str, tuple[Part, Part]]
    """The object, and the member's name."""
    strings: Mapping[str, str]
    """The kind of the holes in each."""
    sequences: frozenset[str]
    made_of: Mapping[str, tuple[Part, ...]]
    """The parts from which an expression takes its text."""
    assignments: Mapping[str, Slots]
    declarations: Mapping[str, Slots]
    """The other places where a name meets a type or a value: fields, parameters, results."""
    float_type: str
    float_value: str
    stub: str
    """A pattern for a statement that fails in place of the code."""
    stub_kinds: tuple[str, ...]
    comments: tuple[str, ...] = ("comment",)
    whole_imports: tuple[str, ...] = ()
    """The kinds of import statement that are named by their first line."""
    inline_imports: Query | None = None
    """A module that is used by its full name, with no import."""
    plain_type: str = "(?!)"
    """A pattern for the types that the compiler keeps free of text."""
    aliases: Mapping[str, str] = {}
    """Names that are made from an import: for each cue, a pattern with the groups `alias` and `target`."""
    test_code: Query | None = None
    """Tests that live in a source file."""


def syntax_of(file: SourceFile) -> Syntax:
    assert file.language is not None
    syntax: Syntax = file.language.reader("flow").SYNTAX
    return syntax


def pick(node: Node, part: Part) -> list[Node]:
    if isinstance(part, int):
        return parts(node)[part:][:1]
    if part == "*":
        return parts(node)
    if not part:
        return []
    holder = node.parent() if part.startswith("../") else node
    return [child for child in holder.field_children(part.removeprefix("../")) if child.is_named()] if holder else []


def start_of(node: Node) -> int:
    return node.range().start.index


def end_of(node: Node) -> int:
    return node.range().end.index
