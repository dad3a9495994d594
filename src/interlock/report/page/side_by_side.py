"""Sets a test's old and new text side by side, line against line, with the words that differ marked."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from interlock.model.changed_tests import TestVersion
from interlock.model.text import plural
from interlock.page import Child, Markup, tag

_CONTEXT_LINES = 8
_MOST_ROWS = 300
_MOST_COMPARED = 2000
"""Lines of one test. Comparing takes the square of that."""
_LINE_CHARACTERS = 500
_LEAST_SHARED = 0.4
"""Two lines that share less than this of their words are no edit of each other, and marks would be noise."""


class DiffRow(NamedTuple):
    """The index of a line on each side. A row that stands for `folded` lines, which are the same, has neither."""

    old: int | None = None
    new: int | None = None
    differs: bool = False
    folded: int = 0


def side_by_side(old: TestVersion | None, new: TestVersion | None) -> Markup:
    was, now = ([_clipped(line) for line in side.text.split("\n")] if side else [] for side in (old, new))
    rows = list(_rows(was[:_MOST_COMPARED], now[:_MOST_COMPARED]))
    is_cut = len(rows) > _MOST_ROWS or max(len(was), len(now)) > _MOST_COMPARED
    before, after = [], []
    for row in rows[:_MOST_ROWS]:
        texts = (was[row.old] if row.old is not None else "", now[row.new] if row.new is not None else "")
        left, right = marked(*texts) if row.differs else texts
        before.append(_line(row, row.old, old, left))
        after.append(_line(row, row.new, new, right))
    panes = [
        tag(f"div.pane.{name}", _label(label, side, new) if old and new else None, lines)
        for name, label, side, lines in (("old", "Before", old, before), ("new", "After", new, after))
        if side
    ]
    grid = tag("div.diff.both" if old and new else "div.diff", panes, style=f"--rows:{len(before) + 1}")
    return tag("div", grid, tag("p.note", "The rest is in --format json.")) if is_cut else grid


def marked(old: str, new: str) -> tuple[Child, Child]:
    """Return two lines with the words that only one has marked."""
    if not old or not new:
        return old, new
    was, now = (re.findall(r"\w+|\s+|\W", line) for line in (old, new))
    matcher = SequenceMatcher(None, was, now, autojunk=False)
    if matcher.ratio() < _LEAST_SHARED:
        return old, new
    left: list[Child] = []
    right: list[Child] = []
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        for side, name, words in ((left, "del", was[start:end]), (right, "ins", now[new_start:new_end])):
            side.append(tag(name, words) if words and kind != "equal" else words)
    return left, right


def _rows(was: Sequence[str], now: Sequence[str]) -> Iterator[DiffRow]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, was, now).get_opcodes():
        pairs = zip_longest(range(start, end), range(new_start, new_end))
        rows = [DiffRow(*pair, differs=kind != "equal") for pair in pairs]
        if kind == "equal" and (folded := len(rows) - 2 * _CONTEXT_LINES) > 2:
            rows[_CONTEXT_LINES:-_CONTEXT_LINES] = [DiffRow(folded=folded)]
        yield from rows


def _line(row: DiffRow, index: int | None, side: TestVersion | None, text: Child) -> Markup:
    if row.folded:
        return tag("div.fold", f"{plural(row.folded, 'line')} the same")
    if index is None or side is None:
        return tag("div.gap")
    return tag("div.line.differs" if row.differs else "div.line", tag("code", text), data_n=side.line + index)


def _label(label: str, side: TestVersion, new: TestVersion) -> Markup:
    return tag("div.label", label, tag("span", side.path) if side.path != new.path else None)


def _clipped(line: str) -> str:
    return line if len(line) <= _LINE_CHARACTERS else f"{line[:_LINE_CHARACTERS]}…"
