"""One version of one file, and all that can be read from it. Nothing is parsed until it is asked for."""

from functools import cached_property
from typing import TYPE_CHECKING

from interlock.languages.catalogue import Language, ending_of, language_of
from interlock.languages.limits import Excess, excess_of
from interlock.model.errors import InterlockError
from interlock.model.memo import Memo
from interlock.model.text import decode, is_binary

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition
    from interlock.languages.nodes import Node
    from interlock.model.code import Import


class SourceFile(Memo):
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.language: Language | None = language_of(path)

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def is_binary(self) -> bool:
        return is_binary(self.text)

    @cached_property
    def excess(self) -> Excess | None:
        return excess_of(self, is_code=self.language is not None)

    @property
    def why_unreadable(self) -> str | None:
        return self.excess.reason if self.excess else None

    @property
    def grammar(self) -> str:
        return self.language.grammars[ending_of(self.path)] if self.language else ""

    @cached_property
    def root(self) -> "Node":
        """The syntax tree, for this package's own use."""
        from interlock.languages.nodes import parse

        if self.excess:
            raise InterlockError(f"{self.path} cannot be read: {self.excess.reason}", self.excess.remedy, self.path)
        return parse(self.text, self.grammar)

    @cached_property
    def broken_lines(self) -> set[int]:
        """The numbers of the lines on which the grammar has an error."""
        from interlock.languages.syntax.grammar import grammar_errors, lines_of

        return lines_of(self.derive(grammar_errors))

    @cached_property
    def definitions(self) -> "list[Definition]":
        from interlock.languages.definitions import read_definitions

        return list(read_definitions(self.root, self.language.reader("definitions"))) if self.language else []

    @cached_property
    def imports(self) -> "list[Import]":
        return list(self.language.reader("imports").read(self.root)) if self.language else []

    def line_at(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""
