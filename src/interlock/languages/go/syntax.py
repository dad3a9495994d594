"""Syntax errors in Go."""

from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import ParseError
from interlock.languages.syntax.grammar import MISSING_OPERAND, sure_parse_error
from interlock.languages.syntax.lexer import BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, Lexed, Lexer

_TOKENS = (
    rf"(?P<comment>//.*|{BLOCK_COMMENT})|(?P<literal>{DOUBLE_QUOTED}|{SINGLE_QUOTED}|`[^`]*`)"
    r"""|(?P<unclosed>(?:/\*|`)[\s\S]*|["'].*)"""
)
_NAME = r"(?!(?:case|chan|const|defer|else|for|func|go|if|interface|map|range|return|struct|switch|type|var)\b)\w++"
_IMPOSSIBLE = rf"{MISSING_OPERAND}|\b{_NAME} +{_NAME} +{_NAME}"


def lex(file: SourceFile) -> Lexed:
    return Lexer(file.text, _TOKENS).run()


def first_parse_error(file: SourceFile, old: SourceFile | None) -> ParseError | None:
    return sure_parse_error(file, _IMPOSSIBLE)
