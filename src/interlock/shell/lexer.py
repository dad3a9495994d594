"""Splits shell text into words, operators and here-documents. Whatever is open at the end counts as closed."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from interlock.model.errors import InterlockError

# Each limit is far above what real commands and scripts hold.
MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 40
MAX_WORDS = 30_000
MAX_STEPS = 10_000
MAX_ARGUMENTS = 500_000
_ESCAPES = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_WORD_ENDS = " \t\r\n;&|<>()"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_REDIRECTS = ("&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">")


def check_limit(amount: int, limit: int, unit: str) -> None:
    """Raise an error that names the limit, if `amount` is past it."""
    if amount > limit:
        raise InterlockError(
            f"the command has more than {limit:,} {unit}, which is too much to check",
            "Split it into smaller commands.",
        )


def unescape(text: str) -> str:
    """Replace backslash escapes, as `$'…'`, `echo -e` and `printf` do."""
    if "\\" not in text:
        return text
    return re.sub(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|[abefnrtv\\'\"])", _escaped_character, text)


def _escaped_character(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "xu":
        return chr(int(code[1:], 16))
    return chr(int(code, 8)) if code.isdigit() else _ESCAPES.get(code, code)


class WordPart(NamedTuple):
    """A piece of a word: `text`, a `variable`, a `command` substitution, an `opaque` one, or an array's next `item`."""

    kind: str
    text: str
    quoted: bool
    body: Sequence["ShellNode"] = ()


Word = list[WordPart]


class ShellNode(NamedTuple):
    """A `simple` command, or a construct named by its opening token, with the operator that follows it."""

    kind: str
    words: Sequence[Word] = ()
    body: Sequence["ShellNode"] = ()
    redirects: Sequence[tuple[str, Word]] = ()
    joiner: str = ""


def source_of(word: Word) -> str:
    """Return a word as written, less its quotes."""
    return "".join(part.text for part in word)


class ShellLexer:
    """A cursor over shell text. Substitutions hold whole commands, so it is handed the parser to call back."""

    def __init__(self, text: str, parse: Callable[["ShellLexer", str], list[ShellNode]], depth: int = 0) -> None:
        check_limit(len(text), MAX_CHARACTERS, "characters")
        self.text = text
        self.position = 0
        self.depth = depth
        self._parse = parse
        self._words = 0
        self._awaited: list[tuple[str, Word, Word]] = []  # here-documents that start on the next line

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def take(self, *tokens: str) -> str:
        """Step over the first of these tokens that comes next, and return it."""
        for token in tokens:
            if self.text.startswith(token, self.position):
                self.position += len(token)
                if token == "\n":
                    self._read_here_documents()
                return token
        return ""

    def descend(self) -> None:
        self.depth += 1
        check_limit(self.depth, MAX_DEPTH, "levels of nesting")

    def skip_blanks(self) -> None:
        """Step over spaces, line continuations and a comment."""
        while self.take(" ", "\t", "\r", "\\\n", "\\\r\n"):
            pass
        if self.peek() == "#":
            self.position = self._find("\n")

    def keyword(self) -> str:
        """Return the next word as written, if it is short enough to be a keyword."""
        ahead = self.peek(len("function "))
        return next((ahead[:index] for index, character in enumerate(ahead) if character in _WORD_ENDS), ahead)

    def redirect(self) -> tuple[str, Word] | None:
        """Read the next redirect, and return its operator, descriptor included, and its target."""
        start = self.position
        descriptor = self._span("0123456789")
        operator = "" if self.peek(2) in ("<(", ">(") else self.take(*_REDIRECTS)
        if not operator:
            self.position = start
            return None
        if operator.endswith(">"):
            self.take("!", "|")  # zsh's ways to overwrite whatever `noclobber` says
        self.skip_blanks()
        target = self.word()
        if operator not in ("<<", "<<-"):
            return descriptor + operator, target
        document: Word = []
        self._awaited.append((operator, target, document))
        return descriptor + "<<", document

    def word(self) -> Word:
        """Read the next word, which is empty at an operator."""
        self._count()
        parts: Word = []
        while True:
            start = self.position
            if self.take("<(", ">("):
                parts.append(self._substitution("opaque", start, quoted=False))
            elif self.peek() in _WORD_ENDS:  # the empty string at the end of the text is in it too
                return parts
            else:
                parts += self._unquoted()

    def arithmetic(self) -> bool:
        """Step over `((…))`, unless it turns out to be a subshell in a subshell."""
        if self.peek(2) != "((":
            return False
        end = self._closing("(", ")", self.position + 2)
        if self.text[end : end + 2] != "))":
            return False
        self.position = end + 2
        return True

    def _count(self) -> None:
        self._words += 1
        check_limit(self._words, 2 * MAX_WORDS, "words and parts of words")

    def _unquoted(self) -> Word:
        self._count()
        if self.take("\\\n", "\\\r\n"):
            return []
        if self.take("\\"):
            return [WordPart("text", self._advance_to(self.position + 1), True)]
        if self.take("'"):
            text = self._advance_to(self._find("'"))
            self.take("'")
            return [WordPart("text", text, True)]
        if self.take("$'"):
            return [WordPart("text", unescape(self._until_unescaped("'")), True)]
        if self.take('"', '$"'):
            return self._interpolated('"')
        if self.peek() in "$`":
            return [self._expansion(quoted=False)]
        return [WordPart("text", self._up_to_any(_WORD_ENDS + "\\'\"$`"), False)]

    def _interpolated(self, closer: str) -> Word:
        """Read the inside of double quotes or, with no closer, of a here-document."""
        parts: Word = []
        while self.peek() not in (closer, ""):
            if self.peek() in "$`":
                parts.append(self._expansion(quoted=True))
            elif self.take("\\"):
                escaped = self.take("$", "`", "\\", '"' if closer else "$")
                parts.append(WordPart("text", escaped or ("" if self._span("\n") else "\\"), True))
            else:
                parts.append(WordPart("text", self._up_to_any("\\$`" + closer), True))
        self.take(closer)
        return parts or [WordPart("text", "", True)]

    def _expansion(self, quoted: bool) -> WordPart:
        self._count()
        start = self.position
        if self.take("`"):
            inner = self._until_unescaped("`").replace("\\`", "`").replace("\\$", "$")
            return WordPart("command", self.text[start : self.position], quoted, self._parse(self._inner(inner), ""))
        self.take("$")
        if self.arithmetic():
            return self._with_commands_inside("opaque", start, quoted)
        if self.take("("):
            return self._substitution("command", start, quoted)
        if self.take("{"):
            self._advance_to(self._closing("{", "}", self.position) + 1)
            return self._with_commands_inside("variable", start, quoted)
        named = self.take(*"0123456789@*#?$!-") or self._span(_NAME_CHARACTERS)
        return WordPart("variable" if named else "text", self.text[start : self.position], quoted)

    def _substitution(self, kind: str, start: int, quoted: bool) -> WordPart:
        awaited, self._awaited = self._awaited, []
        body = self._parse(self, ")")
        self.take(")")
        self._awaited = awaited + self._awaited
        return WordPart(kind, self.text[start : self.position], quoted, body)

    def _with_commands_inside(self, kind: str, start: int, quoted: bool) -> WordPart:
        text = self.text[start : self.position]
        inside = self._inner(text[2:])._interpolated("")
        return WordPart(kind, text, quoted, [node for part in inside for node in part.body])

    def _inner(self, text: str) -> "ShellLexer":
        inner = ShellLexer(text, self._parse, self.depth)
        inner.descend()
        return inner

    def _read_here_documents(self) -> None:
        awaited, self._awaited = self._awaited, []
        for operator, delimiter, document in awaited:
            text = self._lines_before(source_of(delimiter), "\t" if operator == "<<-" else "")
            literal = any(part.quoted for part in delimiter)
            document += [WordPart("text", text, True)] if literal else self._inner(text)._interpolated("")

    def _lines_before(self, delimiter: str, indent: str) -> str:
        lines = []
        while self.peek():
            start = self.position
            line = self._advance_to(self._find("\n") + 1).lstrip(indent)
            if line.rstrip("\r\n") == delimiter:
                break
            if self.depth > 1 and line.startswith(delimiter + ")"):  # bash lets `EOF)` close a substitution
                self.position = self.text.index(delimiter + ")", start) + len(delimiter)
                break
            lines.append(line)
        return "".join(lines)

    def _find(self, token: str) -> int:
        index = self.text.find(token, self.position)
        return len(self.text) if index < 0 else index

    def _closing(self, opener: str, closer: str, index: int) -> int:
        """Return the position at which the bracket that is open at `index` closes."""
        level = 1
        while index < len(self.text):
            character = self.text[index]
            level += (character == opener) - (character == closer)
            if level == 0:
                break
            check_limit(level, MAX_DEPTH, "levels of nesting")
            index += 2 if character == "\\" else 1
        return index

    def _advance_to(self, end: int) -> str:
        start, self.position = self.position, min(end, len(self.text))
        return self.text[start:end]

    def _span(self, characters: str) -> str:
        end = self.position
        while end < len(self.text) and self.text[end] in characters:
            end += 1
        return self._advance_to(end)

    def _up_to_any(self, characters: str) -> str:
        end = self.position
        while end < len(self.text) and self.text[end] not in characters:
            end += 1
        return self._advance_to(end)

    def _until_unescaped(self, closer: str) -> str:
        end = self.position
        while end < len(self.text) and self.text[end] != closer:
            end += 2 if self.text[end] == "\\" else 1
        text = self._advance_to(end)
        self.take(closer)
        return text
