"""Files that the parser is not given, because it would take minutes or gigabytes over them."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from interlock.model.snapshot import MAX_FILE_BYTES

if TYPE_CHECKING:
    from interlock.languages.source_file import SourceFile
    from interlock.languages.syntax.lexer import Lexed

MAX_LINE_CHARACTERS = 200_000
MAX_NESTING = 1_000
MAX_COMMENT_LINES = 3_000  # the Python grammar reads the rest of the run again at each line
_STEPS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


class Excess(NamedTuple):
    """A limit that a file is past, and how to bring it back."""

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


def excess_of(file: "SourceFile", *, is_code: bool) -> Excess | None:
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
    return _COMMENTS if file.grammar == "python" and _has_too_many_comments(file) else None


def _is_too_deep(file: "SourceFile") -> bool:
    """Counting all brackets is far faster than lexing, and clears nearly every file."""
    if sum(map(file.text.count, "([{")) <= MAX_NESTING:
        return False
    steps = map(_STEPS.__getitem__, re.findall(r"[][(){}]", file.text))
    return max(accumulate(steps)) > MAX_NESTING and _lexed(file).depth > MAX_NESTING


def _has_too_many_comments(file: "SourceFile") -> bool:
    if file.text.count("#") <= MAX_COMMENT_LINES or not _are_costly(line.lstrip()[:1] for line in file.lines):
        return False
    code = _lexed(file).code
    starts = re.finditer(r"(?m)^[ \t]*(\S)", file.text)
    return _are_costly("#" if code[start.start(1)] == " " else "x" for start in starts)


def _are_costly(line_starts: Iterable[str]) -> bool:
    return sum(len(run) ** 2 for run in re.findall("#+", "".join(line_starts))) > MAX_COMMENT_LINES**2


def _lexed(file: "SourceFile") -> "Lexed":
    from interlock.languages.syntax.lexer import lexed

    return lexed(file)
