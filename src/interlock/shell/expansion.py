"""Words to the arguments that a program gets: variables, `~`, braces, splitting and globs.

While a word is expanded, each quoted character that a later step would act on is swapped for a lone surrogate,
which no real text holds. What cannot be known keeps its source text, behind the mark `UNKNOWN`.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from interlock.shell.lexer import Node, Part, Word
from interlock.shell.limits import MAX_CHARACTERS, hold

UNKNOWN = "\ud900"
NEXT_ITEM = "\ud901"
"""Separates the items of an array, and of `$@`, in a variable's value."""

_QUOTES = "\ud902"  # keeps `""` an argument
_SPECIAL = " \t\n*?[{},~"
_PROTECT = {ord(character): 0xD800 + ord(character) for character in _SPECIAL}
_RESTORE = {protected: plain for plain, protected in _PROTECT.items()} | {ord(_QUOTES): None}
_AS_GLOB = _RESTORE | {_PROTECT[ord(character)]: f"[{character}]" for character in "*?["}
_MAX_ALTERNATIVES = 256


class Expander:
    """`substitute` runs commands and gives their output, if known; `glob` gives the names that match a pattern."""

    def __init__(
        self,
        variables: Mapping[str, str],
        substitute: Callable[[Sequence[Node]], str | None],
        glob: Callable[[str], list[str]],
    ) -> None:
        self._variables = variables
        self._substitute = substitute
        self._glob = glob

    def arguments(self, words: Sequence[Word]) -> list[str]:
        fields = [field for word in words for field in _split(self._protected(word))]
        return [name for field in fields for choice in _alternatives(field) for name in self._names(choice)]

    def text(self, word: Word) -> str:
        """A word that stays whole: the value of an assignment, or a here-document."""
        return self._with_home(self._protected(word)).translate(_RESTORE)

    def _protected(self, word: Word) -> str:
        pieces, size = [], 0
        for part in word:
            value = self._value(part)
            if value is None:
                value = UNKNOWN + part.text.translate(_PROTECT)
            elif part.quoted:
                value = value.translate(_PROTECT) or ("" if part.kind == "variable" and "@" in part.text else _QUOTES)
            size += len(value)
            hold(size, 2 * MAX_CHARACTERS, "characters once expanded")
            pieces.append(value)
        return "".join(pieces)

    def _value(self, part: Part) -> str | None:
        if part.kind in ("text", "item"):
            return part.text if part.kind == "text" else NEXT_ITEM
        output = self._substitute(part.body) if part.body else None
        if part.kind == "variable":
            value = _parameter(part.text[2:-1] if part.text[1] == "{" else part.text[1:], self._variables)
            return value.translate(_PROTECT) if value and UNKNOWN in value else value
        return output.rstrip("\n") if part.kind == "command" and output is not None else None

    def _with_home(self, field: str) -> str:
        if field != "~" and not field.startswith("~/"):
            return field
        return self._variables.get("HOME", "~").translate(_PROTECT) + field[1:]

    def _names(self, field: str) -> list[str]:
        field = self._with_home(field)
        is_pattern = "*" in field or "?" in field or ("[" in field and "]" in field)
        return (self._glob(field.translate(_AS_GLOB)) if is_pattern else []) or [field.translate(_RESTORE)]


def _split(text: str) -> list[str]:
    return [field for field in text.replace(NEXT_ITEM, " ").replace("\n", " ").replace("\t", " ").split(" ") if field]


def _alternatives(field: str) -> list[str]:
    """`a{b,c}` as `ab` and `ac`, for as long as the list stays short."""
    done: list[str] = []
    waiting = [field]
    for _ in range(_MAX_ALTERNATIVES):
        if not waiting:
            break
        text = waiting.pop()
        braces = re.search(r"\{([^{},]*,[^{}]*)\}", text) if "{" in text and len(text) < 4096 else None
        if braces:
            waiting += [text[: braces.start()] + item + text[braces.end() :] for item in reversed(braces[1].split(","))]
        else:
            done.append(text)
    return done + waiting[::-1]


def _parameter(expression: str, variables: Mapping[str, str]) -> str | None:
    """The value of `${expression}`, for a plain name, a default, or a prefix or suffix taken off."""
    expression = expression.replace("[@]", "").replace("[*]", "")
    if expression.isidentifier() or len(expression) == 1:
        return variables.get(expression)
    form = re.fullmatch(r"(\w+)(:?[-=?]|%%?|##?)([^$`]*)", expression)
    if form is None:
        return None
    value, operator, operand = variables.get(form[1]), form[2], form[3].strip("\"'")
    if operator[-1] in "-=":
        return value or operand
    return value if value is None or operator[-1] == "?" else _trimmed(value, operator, operand)


def _trimmed(value: str, operator: str, pattern: str) -> str | None:
    from fnmatch import fnmatchcase

    if len(value) > 300:
        return None
    from_start, longest = operator[0] == "#", len(operator) == 2
    cuts = range(len(value) + 1)
    for cut in reversed(cuts) if from_start == longest else cuts:
        removed, kept = (value[:cut], value[cut:]) if from_start else (value[cut:], value[:cut])
        if fnmatchcase(removed, pattern):
            return kept
    return value
