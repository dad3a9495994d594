"""What a language adds to a type, or calls, without the code spelling it out. Only look-ups ask."""

from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from typing import NamedTuple

from interlock.languages.nodes import Node
from interlock.languages.source_file import SourceFile
from interlock.symbols.names import Reference


class Implicit(NamedTuple):
    """The `IMPLICIT` of a language's `implicit` module. Each text is a noun phrase, such as "the derive `Clone`"."""

    generators: Callable[[SourceFile, Node, str], Iterable[str]]
    """Given a type and a name, what in the type's declaration may give it that member."""
    callers: Callable[[SourceFile, Node, str], Iterable[str]]
    """Given a definition and its name, what may call it without writing the name."""
    extensions: Callable[[SourceFile, str, str], Iterable[Reference | str]] = lambda file, owner, name: ()
    """Given any file, a type's name and a member's, the bases and generators that the file adds to the type."""
    is_accessor: Callable[[Node], bool] = lambda function: False
    """Whether reading or assigning a function's name calls it."""
    macros: Callable[[SourceFile], Iterable[Node]] = lambda file: ()
    """The regions that may declare things, and that the parser leaves as bare tokens."""
    of_any_module: Collection[str] = ()
    """The names that every module has."""
    has_open_globals: bool = True
    """Whether a name that nothing in a file binds may still exist."""


def implicit_of(file: SourceFile) -> Implicit:
    assert file.language is not None
    implicit: Implicit = import_module(f"interlock.lookup.implicit_{file.language.name}").IMPLICIT
    return implicit
