"""Syntax errors in Rust."""

import re

from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import ParseError
from interlock.languages.syntax.grammar import sure_parse_error
from interlock.languages.syntax.lexer import Lexed, Lexer

_FRONT_MATTER = r"\A(?:#!(?!\s*\[).*\n)?(?:\s*---[\s\S]*?\n---+|(?<=\n))"  # of a script, after its `#!` line
_RAW_STRING = r'\b[bc]?r(?P<hashes>#*)"[\s\S]*?"(?P=hashes)'
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,9})'"  # any other `'` starts a lifetime or a label
_TOKENS = (
    rf'(?P<comment>//.*|{_FRONT_MATTER})|(?P<literal>{_RAW_STRING}|{_CHARACTER}|"(?:[^"\\]++|\\[\s\S])*+")'
    r'|(?P<unclosed>(?:\b[bc]?r#*)?"[\s\S]*)|/\*'
)
_MISSING_OPERAND = r"""(?:[\w")\]] +(?:[-*/%]|[-+*/=!]?=|&&)|(?<![\w'])[a-z\d]\w* +\+)\s*;"""  # a bound may end in `+`
_MACRO = r"\b(?:macro_rules!\s*\w+|macro\s+\w+|\w+!)\s*"
_KEYWORDS = "mut|ref|dyn|impl|box|const|pub|return|break|yield|use|where|become"
_FIELD_WITHOUT_COLON = rf"(?m:^) *(?:pub +)?(?!(?:{_KEYWORDS})\b)\w+ +\w+(?:<.*>)?,"


class _RustLexer(Lexer):
    def read(self, token: re.Match[str]) -> None:
        """Block comments nest."""
        if token[0] != "/*":
            return super().read(token)
        depth = 0
        for mark in re.compile(r"/\*|\*/").finditer(self.text, token.start()):
            depth += 1 if mark[0] == "/*" else -1
            if not depth:
                return self.blank(mark.end())
        self.fail(token.start(), "this comment is never closed")
        return self.blank(len(self.text))


def lex(file: SourceFile) -> Lexed:
    return _RustLexer(file.text, _TOKENS).run()


def first_parse_error(file: SourceFile, old: SourceFile | None) -> ParseError | None:
    return sure_parse_error(file, f"{_MISSING_OPERAND}|{_FIELD_WITHOUT_COLON}", needs_semicolons=True, macro=_MACRO)
