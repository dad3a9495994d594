"""What a language adds to a type, or calls, without the code spelling it out. Only look-ups ask."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from interlock.languages.facts import Facts
from interlock.languages.names import Reference
from interlock.languages.nodes import Node


class Implicit(NamedTuple):
    """The `IMPLICIT` of a language's `implicit` module. Each text is a noun phrase, such as "the derive `Clone`"."""

    generators: Callable[[Facts, Node, str], Iterable[str]]
    """Given a type and a name, what in the type's declaration may give it that member."""
    callers: Callable[[Facts, Node, str], Iterable[str]]
    """Given a definition and its name, what may call it without writing the name."""
    extensions: Callable[[Facts, str, str], Iterable[Reference | str]] = lambda facts, owner, name: ()
    """Given any file, a type's name and a member's, the bases and generators that the file adds to the type."""
    is_accessor: Callable[[Node], bool] = lambda function: False
    """Whether reading or assigning a function's name calls it."""
    macros: Callable[[Facts], Iterable[Node]] = lambda facts: ()
    """The regions that may declare things, and that the parser leaves as bare tokens."""
    of_any_module: Collection[str] = ()
    """The names that every module has."""
    has_open_globals: bool = True
    """Whether a name that nothing in a file binds may still exist."""


def implicit_of(facts: Facts) -> Implicit:
    assert facts.language is not None
    implicit: Implicit = facts.language.reader("implicit").IMPLICIT
    return implicit
