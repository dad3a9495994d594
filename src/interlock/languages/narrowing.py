"""Takes out of both versions of a Python file the functions that are the same in both, so that less is parsed.

Most of a changed file has not changed, and its syntax tree takes some thirty times the memory of its text.
"""

import re
from collections import Counter
from collections.abc import Iterable

from interlock.languages.source_file import SourceFile

FUNCTION_STARTS = ("def ", "async def ")
_STRING = "|".join(
    rf"{q}{q}{q}[^{q}\\]*(?:(?:\\.|{q}(?!{q}{q}))[^{q}\\]*)*{q}{q}{q}|{q}(?!{q}{q})[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}"
    for q in "\"'"
)
_PLAIN = r"""[^"'#()\[\]{}\\\n]"""
_UP_TO_A_DELIMITER = rf"(?s)(?:{_PLAIN}+|\({_PLAIN}*\)|{_STRING}|#[^\n]*|\\.)*(.)"


class _Statement:
    """A whole function with its decorators, or one logical line outside functions."""

    def __init__(self, headers: Iterable[str], lines: list[str], *, is_function: bool = False) -> None:
        self.headers = tuple(headers)
        """The first line of each block around it."""
        self.lines = lines
        self.is_function = is_function

    @property
    def key(self) -> tuple[str, ...]:
        return *self.headers, "".join(self.lines).rstrip()


def narrowed(old: SourceFile, new: SourceFile) -> tuple[SourceFile, SourceFile]:
    """Return both versions with `pass` in place of each unchanged function. Comment lines and line numbers stay.

    A file in another language, or with a string or a bracket that is not closed, is returned as it is.
    """
    if old.language is not new.language or new.syntax.get("compiler") != "python":
        return old, new
    return new.derive(_narrow, old)


def _narrow(new: SourceFile, old: SourceFile) -> tuple[SourceFile, SourceFile]:
    before, after = _statements(old.text), _statements(new.text)
    old_counts, new_counts = (Counter(each.key for each in side if each.is_function) for side in (before, after))
    unchanged = {key for key, count in old_counts.items() if new_counts[key] == count}
    pair = _without(unchanged, old, before), _without(unchanged, new, after)
    # Comment lines that now stand together may pass a limit.
    return pair if unchanged and not any(version.excess for version in pair) else (old, new)


def _without(keys: set[tuple[str, ...]], file: SourceFile, statements: list[_Statement]) -> SourceFile:
    text = "".join(_blanked(each.lines) if each.key in keys else "".join(each.lines) for each in statements)
    narrow = SourceFile(file.path, text.encode(errors="replace"))
    narrow.text = text  # whatever encoding its first lines declare
    return narrow


def _statements(text: str) -> list[_Statement]:
    statements: list[_Statement] = []
    around: dict[int, str] = {}
    decorators: list[str] = []
    function_indent = None
    for line in logical_lines(text) or ():
        code, indent = line.lstrip(), indent_of(line)
        is_code = code[:1] not in ("", "#")
        if function_indent is not None and (indent > function_indent or not is_code):
            statements[-1].lines.append(line)
        elif code.startswith("@") or not is_code:
            decorators.append(line)
            function_indent = None
        else:
            around = {outer: header for outer, header in around.items() if outer < indent}
            is_function = code.startswith(FUNCTION_STARTS)
            statements.append(_Statement(around.values(), [*decorators, line], is_function=is_function))
            around[indent], decorators, function_indent = line, [], indent if is_function else None
    return [*statements, _Statement((), decorators)]


def _blanked(lines: list[str]) -> str:
    kept = [line if line.lstrip()[:1] in ("", "#") else "\n" * line.count("\n") for line in lines]
    first = next(index for index, line in enumerate(lines) if line.lstrip()[:1] not in ("", "#"))
    kept[first] = f"{lines[first][: indent_of(lines[first])]}pass{kept[first]}"
    return "".join(kept)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def logical_lines(text: str) -> list[str] | None:
    """Split a text where a line ends outside brackets and strings. Return None if one of those is not closed."""
    lines, start, depth = [], 0, 0
    for match in re.finditer(_UP_TO_A_DELIMITER, text + "\n"):
        delimiter = match[1]
        if delimiter in "([{":
            depth += 1
        elif delimiter in ")]}" and depth:
            depth -= 1
        elif delimiter != "\n":
            return None
        elif not depth:
            lines.append(text[start : match.end()])
            start = match.end()
    return None if depth else lines
