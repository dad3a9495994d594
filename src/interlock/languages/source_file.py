"""One version of one file, and all that can be read from it. Nothing is parsed until it is asked for."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from interlock.languages.catalogue import Language, ending_of, language_of
from interlock.model.errors import InterlockError
from interlock.model.memo import Memo
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.model.text import decode, is_binary

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition
    from interlock.languages.lexer import Lexed
    from interlock.languages.nodes import Node
    from interlock.model.code import Import

MAX_LINE_CHARACTERS = 200_000
MAX_NESTING = 1_000
MAX_COMMENT_LINES = 3_000  # the Python grammar reads the rest of the run again at each line
_STEPS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


class Excess(NamedTuple):
    """A limit past which parsing a file would take minutes or gigabytes, and how to bring the file back."""

    reason: str
    remedy: str


_SIZE = Excess(f"larger than {MAX_FILE_BYTES // 1_000_000} MB", "Split it, or move its data to a file that it loads.")
_LINE = Excess(
    f"has a line of over {MAX_LINE_CHARACTERS:,} characters",
    "Break that line, or move its data to a file that it loads.",
)
_NESTING = Excess(
    f"nested over {MAX_NESTING:,} brackets deep", "Build the nested value in a loop, or load it from a data file."
)
_COMMENTS = Excess(
    f"has over {MAX_COMMENT_LINES:,} `#` comment lines in a row, or many runs nearly as long",
    "Remove those comments, or move them to a text file.",
)
_BINARY = Excess("not text", "Save it as UTF-8 text, with control characters written as escapes.")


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

    @property
    def syntax(self) -> Mapping[str, Any]:
        """The `syntax` section of its language's data."""
        return self.language.section("syntax") if self.language else {}

    @property
    def is_lexed(self) -> bool:
        """Whether its language says how to tell strings and comments from code. If not, `lexed` is a guess."""
        return "strings" in self.syntax or "lexer" in self.syntax

    @cached_property
    def lexed(self) -> "Lexed":
        from interlock.languages.lexer import lex

        return lex(self.text, self.syntax, self.grammar)

    @cached_property
    def broken_nodes(self) -> "list[Node]":
        from interlock.languages.nodes import broken_nodes

        return broken_nodes(self.root)

    @cached_property
    def broken_lines(self) -> set[int]:
        """The numbers of the lines on which the grammar has an error."""
        from interlock.languages.nodes import lines_of

        return lines_of(self.broken_nodes)

    @cached_property
    def definitions(self) -> "list[Definition]":
        from interlock.languages.definitions import read_definitions

        return list(read_definitions(self.root, self.language)) if self.language else []

    @cached_property
    def imports(self) -> "list[Import]":
        from interlock.languages.definitions import read_imports

        return read_imports(self.root, self.language) if self.language else []

    def release(self) -> None:
        """Drop the syntax tree and all that was derived from the file. Whatever is asked for again is read again."""
        for name in ("root", "broken_nodes", "definitions", "lexed", "_derived"):
            vars(self).pop(name, None)

    def line_at(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""


def excess_of(file: SourceFile, *, is_code: bool) -> Excess | None:
    if len(file.data) > MAX_FILE_BYTES:
        return _SIZE
    if not is_code:
        return None
    if len(file.text) > MAX_LINE_CHARACTERS and max(map(len, file.lines)) > MAX_LINE_CHARACTERS:
        return _LINE
    if file.is_binary:
        return _BINARY
    if _is_too_deep(file):
        return _NESTING
    return _COMMENTS if file.syntax.get("indented") and _has_too_many_comments(file) else None


def _is_too_deep(file: SourceFile) -> bool:
    """Return whether brackets nest past the limit. Counting them clears nearly every file, faster than lexing."""
    if sum(map(file.text.count, "([{")) <= MAX_NESTING:
        return False
    steps = map(_STEPS.__getitem__, re.findall(r"[][(){}]", file.text))
    return max(accumulate(steps)) > MAX_NESTING and file.lexed.depth > MAX_NESTING


def _has_too_many_comments(file: SourceFile) -> bool:
    if file.text.count("#") <= MAX_COMMENT_LINES or not _are_costly(line.lstrip()[:1] for line in file.lines):
        return False
    code = file.lexed.code
    starts = re.finditer(r"(?m)^[ \t]*(\S)", file.text)
    return _are_costly("#" if code[start.start(1)] == " " else "x" for start in starts)


def _are_costly(line_starts: Iterable[str]) -> bool:
    return sum(len(run) ** 2 for run in re.findall("#+", "".join(line_starts))) > MAX_COMMENT_LINES**2


def edited_lines(old: SourceFile | None, new: SourceFile) -> range:
    """Return the indexes of the new lines, from the first that differs to the last. Empty if lines only went."""
    return new.derive(_edited_lines, old)


def _edited_lines(new: SourceFile, old: SourceFile | None) -> range:
    return differing_span(new.lines, old.lines if old else [])


def differing_span(lines: list[str], other: list[str]) -> range:
    """Return the indexes in `lines` that are left without the start and the end that it shares with `other`."""
    start = _shared(lines, other)
    return range(start, len(lines) - _shared(lines[start:][::-1], other[start:][::-1]))


def edited_text(old: SourceFile | None, new: SourceFile) -> str:
    span = edited_lines(old, new)
    return "\n".join(new.lines[span.start : span.stop])


def _shared(these: list[str], those: list[str]) -> int:
    differing = (index for index, (this, that) in enumerate(zip(these, those, strict=False)) if this != that)
    return next(differing, min(len(these), len(those)))
