"""Mistakes in Python. The grammar takes much that is invalid, so the judge is Python's own compiler."""

import re
import warnings
from typing import TYPE_CHECKING

from interlock.languages.edited import edited_lines
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import ParseError, bridged

if TYPE_CHECKING:
    from interlock.languages.syntax.lexer import Lexed

_TOP_LEVEL = ("def ", "async def ", "class ", "@")
_ALLOW_TOP_LEVEL_AWAIT = 0x2000  # `ast` has this flag, but is slow to import
_OPENED = r"\[(?:[^][]|\[(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])*\])*"  # up to the bracket that closes it
_GROUP = r"[\[({](?:[^][(){}]|[\[({](?:[^][(){}]|[\[({][^][(){}]*[])}])*[])}])*[])}]"
# What came after the oldest Python that may be running this.
_NEWER = {
    rf"\b((?:def|class) +\w+) *{_OPENED}\] *\(": r"\1(",
    rf"\b(class +\w+) *{_OPENED}\] *:": r"\1:",
    rf"((?:^|[:;])[ \t]*)type +(\w+) *{_OPENED}": r"\1\2[0",
    r"((?:^|[:;])[ \t]*)type +(?=\w+ *=)": r"\1",
    r"^([ \t]*except\b *\*?)((?:[^:\n#](?! as ))*,(?:[^:\n#](?! as ))*):": r"\1 (\2):",
    r"\b__(?=\w+ *:=)": "x__",  # a private name, bound inside a comprehension
    r"((?:^|[:;])[ \t]*)lazy +(import|from)\b": r"\1\2",
    rf"([\[({{]\s*)\*\*?(?=(?:[^][(){{}},]|{_GROUP})+?\bfor\b)": r"\1",
}
_MAGIC = r"(?m)^\s*(?:[\w, ]+=\s*)?[%!?]|\?\s*$|^(?:pip|conda|cd|ls|cat|run|time|pwd) "


def lex(file: SourceFile) -> "Lexed":
    from interlock.languages.syntax.lexer import DOUBLE_QUOTED, SINGLE_QUOTED, Lexer

    long_string = r"""(?P<quotes>'{3}|"{3})(?:[^\\]|\\[\s\S])*?(?P=quotes)"""
    literal = f"{long_string}|{DOUBLE_QUOTED}|{SINGLE_QUOTED}"
    return Lexer(file.text, rf"""(?P<comment>#.*)|(?P<literal>{literal})|(?P<unclosed>["'].*)""").run()


def first_parse_error(file: SourceFile, old: SourceFile | None) -> ParseError | None:
    if old and not _compile(_edited_statements(old, file)):
        return None
    return _parse_error_in(file.text)


def parse_error_in_cell(source: str) -> ParseError | None:
    """A notebook's cell may await, and may be indented as a whole. One that uses IPython's own syntax is not judged."""
    if re.search(_MAGIC, source) or source.lstrip("\n")[:1].isspace():
        return None
    return _parse_error_in(source, _ALLOW_TOP_LEVEL_AWAIT)


def _edited_statements(old: SourceFile, new: SourceFile) -> str:
    """The top-level definitions around an edit. If they compile, the rest of the file need not be tried."""
    span, lines = edited_lines(old, new), new.lines
    start = next((index for index in reversed(range(span.start)) if lines[index].startswith(_TOP_LEVEL)), 0)
    stop = next((index for index in range(span.stop, len(lines)) if lines[index].startswith(_TOP_LEVEL)), None)
    return "\n".join(lines[start:stop])


def _parse_error_in(text: str, flags: int = 0) -> ParseError | None:
    return _compile(text, flags) and _compile(bridged(_without_free_text(text), _NEWER), flags)


def _without_free_text(text: str) -> str:
    """Empties comments, and the f-strings and t-strings that the grammar accepts: those grow with each Python."""
    from interlock.languages.nodes import parse
    from interlock.languages.syntax.grammar import broken_nodes

    root = parse(text, "python")
    strings = root.find_all(kind="string", regex="^[rR]?[fFtT]")
    accepted = (node for node in strings if not broken_nodes(node))
    edits = [node.replace('"""' + "\n" * node.text().count("\n") + '""" ') for node in accepted]
    edits += [node.replace("") for node in root.find_all(kind="comment")]
    return "\n" * root.range().start.line + root.commit_edits(edits)


def _compile(text: str, flags: int = 0) -> ParseError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text.replace("\0", " "), "", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return ParseError(min(error.lineno or 1, text.count("\n") + 1), max(error.offset or 1, 1), error.msg)
    except MemoryError as error:  # how the parser says that its stack is full
        raise RecursionError from error
    return None
