"""Tells code from strings and comments, and pairs its brackets. Unlike a grammar, this holds for new syntax too."""

import re
from typing import NamedTuple

from interlock.languages.source_file import SourceFile

BLOCK_COMMENT = r"/\*[\s\S]*?\*/"
DOUBLE_QUOTED = r'"(?:[^"\\\n]++|\\[\s\S])*+"'
SINGLE_QUOTED = r"'(?:[^'\\\n]++|\\[\s\S])*+'"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class LexError(NamedTuple):
    offset: int
    reason: str


class Lexed(NamedTuple):
    code: str
    """The text at its own length, with spaces for each comment and `"` for every character of a literal."""
    pairs: dict[int, int]
    """The offset of each closing bracket, by that of its opening one."""
    depth: int
    """The deepest nesting of brackets."""
    error: LexError | None


class Lexer:
    """`tokens` is a pattern with the groups `comment`, `literal` and `unclosed`. Any other match is left as code."""

    def __init__(self, text: str, tokens: str) -> None:
        self.text = text
        self.tokens = re.compile(tokens)
        self.position = 0
        self.error: LexError | None = None
        self._written: list[str] = []

    def run(self) -> Lexed:
        while token := self.next_token():
            self.keep(token.start())
            self.read(token)
        self.keep(len(self.text))
        self.finish()
        return _pair_brackets("".join(self._written), self.error)

    def next_token(self) -> re.Match[str] | None:
        return self.tokens.search(self.text, self.position)

    def read(self, token: re.Match[str]) -> None:
        if token.lastgroup == "unclosed":
            self.fail(token.start(), f"this {'comment' if token[0].startswith('/*') else 'string'} is never closed")
        if token.lastgroup == "comment":
            self.blank(token.end())
        elif token.lastgroup:
            self.mask(token.end())
        else:
            self.keep(token.end())

    def finish(self) -> None:
        """Called at the end of the text."""

    def keep(self, end: int) -> None:
        self.write(self.text[self.position : end])

    def blank(self, end: int) -> None:
        self.write(blanked(self.text[self.position : end]))

    def mask(self, end: int) -> None:
        self.write('"' * (end - self.position))

    def write(self, code: str) -> None:
        self._written.append(code)
        self.position += len(code)

    def fail(self, offset: int, reason: str) -> None:
        self.error = self.error or LexError(offset, reason)


def lexed(file: SourceFile) -> Lexed:
    """The lexed text of a file. One in an unknown language is taken to have C's strings and comments."""
    return file.derive(file.language.reader("syntax").lex if file.language else _lex_like_c)


def blanked(text: str) -> str:
    """Spaces in place of all but the line ends."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _lex_like_c(file: SourceFile) -> Lexed:
    tokens = rf"(?P<comment>//.*|{BLOCK_COMMENT})|(?P<literal>{DOUBLE_QUOTED}|{SINGLE_QUOTED})|(?P<unclosed>/\*[\s\S]*)"
    return Lexer(file.text, tokens).run()


def _pair_brackets(code: str, error: LexError | None) -> Lexed:
    pairs, opened, depth = {}, [], 0
    if marker := re.search(r"(?m)^(?:<{7}|>{7}) ", code):
        error = LexError(marker.start(), "a merge conflict's marker is left in it")
    for match in re.finditer(r"[][(){}]", code):
        bracket, offset = match[0], match.start()
        if bracket in _CLOSERS:
            opened.append(offset)
            depth = max(depth, len(opened))
        elif not opened:
            error = error or LexError(offset, f"`{bracket}` closes nothing")
        else:
            start = opened.pop()
            pairs[start] = offset
            if _CLOSERS[code[start]] != bracket and not error:
                error = LexError(start, f"`{code[start]}` meets `{bracket}` before it is closed")
    if opened and not error:
        error = LexError(opened[-1], f"`{code[opened[-1]]}` is never closed")
    return Lexed(code, pairs, depth, error)
