"""Tells code from strings and comments, and pairs its brackets. Unlike a grammar, this holds for new syntax too."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

BLOCK_COMMENT = r"/\*[\s\S]*?\*/"
DOUBLE_QUOTED = r'"(?:[^"\\\n]++|\\[\s\S])*+"'
SINGLE_QUOTED = r"'(?:[^'\\\n]++|\\[\s\S])*+'"
_NAMED_PATTERNS = {
    "line_comment": "//.*",
    "block_comment": BLOCK_COMMENT,
    "double_quoted": DOUBLE_QUOTED,
    "single_quoted": SINGLE_QUOTED,
}
_LIKE_C = {
    "comments": ["line_comment", "block_comment"],
    "strings": ["double_quoted", "single_quoted"],
    "unclosed": [r"/\*[\s\S]*"],
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}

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
    """Lexes by a pattern with the groups `comment`, `nested`, `literal`, `template` and `unclosed`.

    Any other match is code.
    """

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
        elif token.lastgroup == "nested":
            self.blank(self._end_of_nested_comment(token.start()))
        elif token.lastgroup == "template":
            self.mask(self._end_of_template(token))
        elif token.lastgroup:
            self.mask(token.end())
        else:
            self.keep(token.end())

    def finish(self) -> None:
        """Called at the end of the text."""

    def keep(self, end: int) -> None:
        self.write(self.text[self.position : end])

    def blank(self, end: int) -> None:
        self.write(_blanked(self.text[self.position : end]))

    def mask(self, end: int) -> None:
        self.write('"' * (end - self.position))

    def write(self, code: str) -> None:
        self._written.append(code)
        self.position += len(code)

    def fail(self, offset: int, reason: str) -> None:
        self.error = self.error or LexError(offset, reason)

    def _end_of_nested_comment(self, start: int) -> int:
        depth = 0
        for mark in re.compile(r"/\*|\*/").finditer(self.text, start):
            depth += 1 if mark[0] == "/*" else -1
            if not depth:
                return mark.end()
        self.fail(start, "this comment is never closed")
        return len(self.text)

    def _end_of_template(self, opening: re.Match[str]) -> int:
        """Return the end of a string whose `${…}` holds code. Triple quotes allow line ends, and no escapes."""
        quote, position = opening[0], opening.end()
        marks = re.compile(rf"\$\{{|{quote}+" if quote[1:] else rf"\$\{{|\\.|\n|{quote}")
        while (mark := marks.search(self.text, position)) and mark[0] != "\n":
            if mark[0].startswith(quote):
                return mark.end()
            position = self._end_of_hole(mark.end()) if mark[0] == "${" else mark.end()
        self.fail(opening.start(), "this string is never closed")
        return mark.start() if mark else len(self.text)

    def _end_of_hole(self, position: int) -> int:
        depth, tokens = 1, re.compile(self.tokens.pattern + "|[{}]")
        while depth and (token := tokens.search(self.text, position)):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            position = self._end_of_template(token) if token.lastgroup == "template" else token.end()
        return len(self.text) if depth else position


def lex(text: str, syntax: Mapping[str, Any], grammar: str) -> Lexed:
    """Lex a text by a language's `syntax` section. With no patterns there, it has C's strings and comments."""
    if syntax.get("lexer") == "javascript":
        return _lex_script(text, has_jsx=grammar == "tsx")
    table = syntax if "strings" in syntax else _LIKE_C
    groups = {
        "comment": table.get("comments"),
        "nested": [r"/\*"] if table.get("nested_comments") else [],
        "literal": table["strings"],
        "template": table.get("templates"),
        "unclosed": table.get("unclosed"),
    }
    choices = {
        name: "|".join(_NAMED_PATTERNS.get(each, each) for each in group) for name, group in groups.items() if group
    }
    return Lexer(text, "|".join(f"(?P<{name}>{pattern})" for name, pattern in choices.items())).run()


def _blanked(text: str) -> str:
    """Return spaces in place of all but the line ends."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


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


def _lex_script(text: str, *, has_jsx: bool) -> Lexed:
    """Lex JavaScript. Only a parser knows what a `/` after `)` or `}` is, so both readings must have an error."""
    first = _ScriptLexer(text, has_jsx, regex_after="").run()
    if not first.error:
        return first
    second = _ScriptLexer(text, has_jsx, regex_after=")}>").run()
    return first if second.error and second.error.offset <= first.error.offset else second


class _ScriptLexer(Lexer):
    """Lexes templates and elements as literals. The holes in them, which hold code, come out in parentheses."""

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
        """Return whether a `<` starts an element. `<T>(` starts a type, unless the text closes such an element."""
        element = re.compile(_ELEMENT).match(self.text, self.position) if self._has_jsx else None
        if element is None or not re.search(_BEFORE_AN_EXPRESSION, self._previous):
            return False
        return not element["call"] or f"</{element['name']}" in self.text
