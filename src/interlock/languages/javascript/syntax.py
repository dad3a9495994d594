"""Syntax errors in JavaScript and TypeScript."""

from interlock.languages.javascript.lexer import lex_script
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import ParseError
from interlock.languages.syntax.grammar import MISSING_OPERAND, sure_parse_error
from interlock.languages.syntax.lexer import Lexed


def lex(file: SourceFile) -> Lexed:
    return lex_script(file.text, has_jsx=file.grammar == "tsx")


def first_parse_error(file: SourceFile, old: SourceFile | None) -> ParseError | None:
    is_xml = file.text.startswith("<?xml")  # Qt's translations end in `.ts` too
    return None if is_xml else sure_parse_error(file, MISSING_OPERAND)
