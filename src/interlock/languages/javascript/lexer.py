"""Lexes JavaScript and TypeScript, in which `/` may start a regular expression and `<` an element."""

import re
from typing import Literal

from interlock.languages.syntax.lexer import BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, Lexed, Lexer

Mode = Literal["block", "hole", "template", "tag", "type arguments", "children"]

_CODE = (
    rf"(?P<comment>//.*|{BLOCK_COMMENT}|\A#!.*)|(?P<literal>{DOUBLE_QUOTED}|{SINGLE_QUOTED})"
    r"""|(?P<unclosed>/\*[\s\S]*|["'].*)|<+|[`{}/]"""
)
_IN_TAG = rf"""//.*|{BLOCK_COMMENT}|"[^"]*"|'[^']*'|=>|/\s*>|[<>{{]"""
_TEXT = {"template": r"\\[\s\S]|`|\$\{", "tag": _IN_TAG, "type arguments": _IN_TAG, "children": r"</[^<>]*>|[<{]"}
_REGEX = r"/(?:[^\\/\[\n]++|\\.|\[(?:[^\\\]\n]++|\\.)*+\])++/"
_BEFORE_AN_EXPRESSION = (
    r"(?:^|[(\[{,;:=?&|*%^~/<]|=>|\.\.\.|(?<!\+)\+|(?<!-)-|(?<![\w$)\]!])!+"
    r"|(?<![\w$.#])(?:return|typeof|case|default|do|else|in|of|void|yield|await|throw))\Z"
)
_ELEMENT = r"<\s*(?:>|(?!const\s)(?P<name>[\w$][\w$.:-]*+)(?<!:)(?!\s*[,=]|\s+extends\s)(?P<call>\s*>\s*\()?)"


def lex_script(text: str, *, has_jsx: bool) -> Lexed:
    """Only a parser knows what a `/` after `)` or `}` is, so an error counts only if both readings have one."""
    first = _ScriptLexer(text, has_jsx, regex_after="").run()
    if not first.error:
        return first
    second = _ScriptLexer(text, has_jsx, regex_after=")}>").run()
    return first if second.error and second.error.offset <= first.error.offset else second


class _ScriptLexer(Lexer):
    """Templates and elements are literals. The holes in them, which hold code, come out in parentheses."""

    def __init__(self, text: str, has_jsx: bool, regex_after: str) -> None:
        super().__init__(text, _CODE)
        self._has_jsx = has_jsx
        self._regex_after = tuple(regex_after)
        self._open: list[tuple[Mode, int]] = []
        self._previous = ""

    def next_token(self) -> re.Match[str] | None:
        while self._open and (mode := self._open[-1][0]) in _TEXT:
            if not (token := re.compile(_TEXT[mode]).search(self.text, self.position)):
                return None
            self._read_text(mode, token)
        return super().next_token()

    def read(self, token: re.Match[str]) -> None:
        if token[0] == "`" or (token[0] == "<" and self._starts_element()):
            self._open.append(("template" if token[0] == "`" else "tag", token.start()))
            self.mask(token.end())
        elif token[0] == "/" and (regex := self._regex()):
            self.mask(regex.end())
        elif token[0] == "{":
            self._open.append(("block", token.start()))
            self.write("{")
        elif token[0] == "}" and self._open:
            self.write(")" if self._open.pop()[0] == "hole" else "}")
        else:
            super().read(token)

    def finish(self) -> None:
        if self._open and (mode := self._open[-1][0]) in _TEXT:
            self.fail(self._open[-1][1], f"this {'string' if mode == 'template' else 'element'} is never closed")

    def write(self, code: str) -> None:
        super().write(code)
        if code.strip():
            self._previous = code.rstrip()[-12:]

    def _read_text(self, mode: Mode, token: re.Match[str]) -> None:
        word, start = token[0], self._open[-1][1]
        if word in ("{", "${"):
            self.mask(token.end() - 1)
            self._open.append(("hole", token.start()))
            self.write("(")
            return
        self.mask(token.end())
        if word == "<":
            self._open.append(("tag" if mode == "children" else "type arguments", token.start()))
        elif word == ">" and mode == "tag":
            self._open[-1] = ("children", start)
        elif word in ("`", ">") or re.fullmatch(r"/\s*>|</[^>]*>", word):
            self._open.pop()

    def _regex(self) -> re.Match[str] | None:
        may_start = self._previous.endswith(self._regex_after) or re.search(_BEFORE_AN_EXPRESSION, self._previous)
        return re.compile(_REGEX).match(self.text, self.position) if may_start else None

    def _starts_element(self) -> bool:
        """`<T>(` is the start of a generic function's type, unless the text closes an element of that name."""
        element = re.compile(_ELEMENT).match(self.text, self.position) if self._has_jsx else None
        if element is None or not re.search(_BEFORE_AN_EXPRESSION, self._previous):
            return False
        return not element["call"] or f"</{element['name']}" in self.text
