"""Syntax errors in Java."""

from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import ParseError
from interlock.languages.syntax.grammar import MISSING_OPERAND, sure_parse_error
from interlock.languages.syntax.lexer import BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, Lexed, Lexer

_TEXT_BLOCK = r'"{3}(?:[^\\]|\\[\s\S])*?"{3}'
_TOKENS = (
    rf'(?P<comment>//.*|{BLOCK_COMMENT})|(?P<literal>{_TEXT_BLOCK}|(?!"{{3}}){DOUBLE_QUOTED}|{SINGLE_QUOTED})'
    r"""|(?P<unclosed>(?:/\*|"{3})[\s\S]*|["'].*)"""
)


def lex(file: SourceFile) -> Lexed:
    return Lexer(file.text, _TOKENS).run()


def first_parse_error(file: SourceFile, old: SourceFile | None) -> ParseError | None:
    return sure_parse_error(file, MISSING_OPERAND, needs_semicolons=True)
