"""PowerShell's values and operators. A value is a list of texts: a file is its full path, and `$null` is empty."""

import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from interlock.shell.expansion import UNKNOWN
from interlock.shell.lexer import MAX_CHARACTERS, check_limit

Value = list[str]

BLOCK = "\ud903"
"""Starts the text of a script block."""
TRUE, FALSE = "True", "False"
SOMETHING = f"{UNKNOWN}$(…)"
_PROPERTIES: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("fullname", "path", "pspath", "providerpath", "tostring"), str),
    **dict.fromkeys(("directory", "directoryname", "parent"), posixpath.dirname),
    "basename": lambda path: posixpath.splitext(posixpath.basename(path))[0],
    "extension": lambda path: posixpath.splitext(path)[1],
    "name": posixpath.basename,
    "trim": str.strip,
}


def is_known(value: Value) -> bool:
    return not any(UNKNOWN in item for item in value)


def as_text(value: Value, ending: str = "\n") -> str | None:
    """Return what a file or a program would be given, if it is known."""
    return "".join(item + ending for item in value) if is_known(value) else None


def from_text(output: str | None) -> Value:
    if output is None:
        return [SOMETHING]
    return re.split(r"\r?\n", output.removesuffix("\n").removesuffix("\r")) if output else []


def is_like(text: str, pattern: str) -> bool:
    return fnmatchcase(text.lower(), pattern.lower())


def member_of(value: Value, name: str) -> Value:
    read = _PROPERTIES.get(name.lower())
    return [read(item) if is_known([item]) else SOMETHING for item in value] if read else [SOMETHING]


def operate(left: Value, operator: str, right: Value) -> Value:
    """Return the result of a binary operator."""
    if operator == "," or (operator == "+" and len(left) != 1):
        return left + right
    if not is_known(left + right):
        return [SOMETHING]
    if operator == "+":
        return [left[0] + " ".join(right)]
    if operator == "-join":
        check_limit(len(left) * len("".join(right)), MAX_CHARACTERS, "characters once expanded")
        return ["".join(right).join(left)]
    holds = _compare(left[0], operator, right) if len(left) == 1 and right else None
    return [SOMETHING if holds is None else str(holds)]


def _compare(text: str, operator: str, right: Value) -> bool | None:
    if operator in ("-and", "-or"):
        return (all if operator == "-and" else any)(each not in ("", FALSE) for each in (text, right[0]))
    if operator in ("-like", "-notlike"):
        return is_like(text, right[0]) == (operator == "-like")
    if operator in ("-eq", "-in", "-ne", "-notin"):
        return (text.lower() in map(str.lower, right)) == (operator in ("-eq", "-in"))
    # Only plain text and anchors are sure to mean the same in Python's dialect of regex.
    if operator in ("-match", "-notmatch") and re.fullmatch(r"(?:[\w /|^$-]|\\?\.)+", right[0]):
        return bool(re.search(right[0], text, re.IGNORECASE)) == (operator == "-match")
    return None
