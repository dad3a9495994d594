"""Finds the line to blame. Settings are compared as data, which has no lines."""

import re
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.rules.rule import Violation

_IF_MOVING = "Put it back, or ask the user. If it is moving, add it in its new place first."


class Slip(NamedTuple):
    """A fault whose line is not yet known."""

    path: str
    message: str
    written: str
    """The setting or the command, much as its file has it."""
    only_warns: bool = False
    is_gone: bool = False


def locate(slip: Slip, change: Change, paths: list[str]) -> Violation:
    """On the changed line of these files that shares most words with it, in its own file if that will do."""
    words = _words(slip.written)
    ranked = [
        (len(words & _words(source_file.line_at(number))), source_file.path == slip.path, -number, source_file.path)
        for file in change.files
        if (source_file := file.old if slip.is_gone else file.new) and source_file.path in paths
        for number in (file.removed_lines() if slip.is_gone else file.added_lines())
    ]
    *_, negated_line, path = max(ranked, default=(0, False, -1, slip.path if slip.path in paths else paths[0]))
    line, fix = -negated_line, _IF_MOVING if slip.is_gone else ""
    return Violation(path, line, slip.message, slip.written, fix=fix, in_old=slip.is_gone, only_warns=slip.only_warns)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w|]+", text))
