"""Syntax errors in a language whose compiler is not at hand.

Every grammar lags its language, so its error alone proves nothing. It counts only where the text also breaks a rule
that holds in every version of the language.
"""

import re
from collections.abc import Iterator

from interlock.languages.nodes import Node, line_of
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import ParseError
from interlock.languages.syntax.lexer import Lexed, LexError, lexed

MISSING_OPERAND = r"""[\w")\]] +(?:[-+*/%]|[-+*/:=!<>]?=|[=!]==|&&|\|\|)\s*[;)\]}]"""
_MAY_BE_EMPTY = (
    *("program", "source_file", "module", "block", "doc_comment", "string_content", "raw_string_literal_content"),
    "!",  # TypeScript's grammar makes one up for a tagged template with type arguments
)


def sure_parse_error(
    file: SourceFile, impossible: str, *, needs_semicolons: bool = False, macro: str = ""
) -> ParseError | None:
    """The first error that is sure.

    `impossible` is a pattern for runs of tokens that valid code never has. `macro` is one for what comes before a
    bracket that may hold any tokens.
    """
    if not (broken := file.derive(grammar_errors)):
        return None
    if macro and not lexed(file).error:
        broken = _outside_macros(lexed(file), macro, broken)
    error = lexed(file).error or next(_impossible_runs(file, impossible, broken), None)
    if not error and broken and needs_semicolons:
        error = _missing_semicolon(lexed(file).code, broken)
    if not error:
        return None
    column = error.offset - file.text.rfind("\n", 0, error.offset)
    return ParseError(file.text.count("\n", 0, error.offset) + 1, column, error.reason)


def grammar_errors(file: SourceFile) -> list[Node]:
    return broken_nodes(file.root)


def broken_nodes(root: Node) -> list[Node]:
    """What the parser skipped, and what it had to make up. A made-up node is known only by having no text."""
    found = root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}])
    return [node for node in found if node.kind() not in _MAY_BE_EMPTY]


def lines_of(nodes: list[Node]) -> set[int]:
    return {line for node in nodes for line in range(line_of(node), node.range().end.line + 2)}


def _outside_macros(text: Lexed, macro: str, broken: list[Node]) -> list[Node]:
    bodies = [(call.start(), text.pairs[call.end()]) for call in re.finditer(rf"{macro}(?=[(\[{{])", text.code)]
    return [node for node in broken if not any(start <= node.range().start.index <= end for start, end in bodies)]


def _impossible_runs(file: SourceFile, impossible: str, broken: list[Node]) -> Iterator[LexError]:
    """Those on a line where the grammar stumbles too: a macro's arguments, for one, may hold anything."""
    lines = {line for node in broken for line in (node.range().start.line, node.range().end.line)}
    for run in re.finditer(impossible, lexed(file).code):
        if file.text.count("\n", 0, run.start()) in lines:
            yield LexError(run.start(), "something is missing in this line")


def _missing_semicolon(code: str, broken: list[Node]) -> LexError | None:
    """All that the grammar lacks is a `;` at the end of a line. The last needs none in a file that Rust includes."""
    offsets = [node.range().start.index for node in broken if node.kind() == ";"]
    at_line_ends = all(re.compile(r"[ \t]*\n\s*\S").match(code, offset) for offset in offsets)
    return LexError(offsets[0], "expected `;`") if len(offsets) == len(broken) and at_line_ends else None
