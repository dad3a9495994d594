"""The clients' tools for editing files, and what each call will leave on disk.

Where that cannot be predicted, the after gate judges whatever lands.
"""

import json
import os
import re
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

from interlock.gates.events import EditCall, Predicted
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.model.text import decode

Habit = Literal["trims", "eats-newline", "curls-quotes", "loose-spacing", "reindents"]
"""A way in which a client bends a search-and-replace edit.

`trims` takes trailing spaces off the new text, `eats-newline` removes the line break after text replaced by nothing,
`curls-quotes` matches straight quotes to curly ones, `loose-spacing` matches lines whose spacing differs, and
`reindents` then gives the new text the indentation that was found.
"""
Span = tuple[int, int]
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


class Write(NamedTuple):
    path: str
    content: str | None
    """None deletes the file."""

    def paths(self) -> list[str]:
        return [self.path]

    def predict(self, folder: str) -> Predicted:
        return {self.path: self.content}


class Replace(NamedTuple):
    path: str
    edits: tuple[tuple[str, str, bool], ...]
    """The old text, the new text, and whether to replace every match."""
    habits: tuple[Habit, ...] = ()

    def paths(self) -> list[str]:
        return [self.path]

    def predict(self, folder: str) -> Predicted:
        text = replaced(_read(folder, self.path), self)
        return {self.path: ... if text is None else text}


class ApplyPatch(NamedTuple):
    text: str
    adds_at_anchor: bool = False
    """Whether a hunk that only adds lines puts them at its `@@` line, and not at the end of the file."""

    def paths(self) -> list[str]:
        from interlock.hosts.patch import sections

        return [path for section in sections(self.text) for path in (section.path, section.destination)]

    def predict(self, folder: str) -> Predicted:
        from interlock.hosts.patch import patched

        return patched(self.text, partial(_read, folder), adds_at_anchor=self.adds_at_anchor)


class UnpredictedEdit(NamedTuple):
    """An edit whose arguments name its file, but do not show what it leaves there."""

    path: str

    def paths(self) -> list[str]:
        return [self.path]

    def predict(self, folder: str) -> Predicted:
        return {self.path: ...}


class Several(NamedTuple):
    """Edits to different files, made by one call."""

    edits: tuple[EditCall, ...]

    def paths(self) -> list[str]:
        return [path for edit in self.edits for path in edit.paths()]

    def predict(self, folder: str) -> Predicted:
        return {path: text for edit in self.edits for path, text in edit.predict(folder).items()}


class NotebookEdit(NamedTuple):
    path: str
    arguments: Mapping[str, Any]

    def paths(self) -> list[str]:
        return [self.path]

    def predict(self, folder: str) -> Predicted:
        text = with_cell_edited(_read(folder, self.path), self.arguments)
        return {self.path: ... if text is None else text}


def _read(folder: str, path: str) -> str | None:
    path = os.path.join(folder, path)
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_FILE_BYTES:
        return None
    with open(path, "rb") as file:
        return decode(file.read())


def replaced(text: str | None, tool: Replace) -> str | None:
    """Return the text after the edits. None if one will fail, or will land in a way that cannot be predicted."""
    for old, new, everywhere in tool.edits:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if "trims" in tool.habits and not tool.path.endswith((".md", ".mdx")):
            new = "\n".join(line.rstrip() for line in new.split("\n"))
        if not old:
            text = None if text and text.strip() else new
        elif text is not None:
            text = _replace(text, old, new, everywhere, tool.habits)
        if text is None:
            return None
    return text


def _replace(text: str, old: str, new: str, everywhere: bool, habits: tuple[Habit, ...]) -> str | None:
    spans = _exact(text, old)
    if not spans and "curls-quotes" in habits:
        spans = _exact(text.translate(_STRAIGHT), old.translate(_STRAIGHT))
    if not spans and "loose-spacing" in habits and (spans := _loose(text, old)):
        new = new.removesuffix("\n") if old.endswith("\n") else new
        new = _indented_like(text[spans[0][0] :], old, new) if "reindents" in habits else new
    if not spans or (len(spans) > 1 and not everywhere):
        return None
    eats_newline = not new and not old.endswith("\n") and "eats-newline" in habits
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], new]
        position = end + (eats_newline and text.startswith("\n", end))
    return "".join([*pieces, text[position:]])


def _exact(text: str, old: str) -> list[Span]:
    spans, start = [], text.find(old)
    while start >= 0:
        spans.append((start, start + len(old)))
        start = text.find(old, start + len(old))
    return spans


def _loose(text: str, old: str) -> list[Span]:
    words = r"\s*+".join(re.escape(word) for word in re.findall(r"\w+|\S", old))
    return [match.span() for match in re.finditer(rf"(?m)^[ \t]*+{words}[ \t]*+", text)] if words else []


def _indented_like(found: str, old: str, new: str) -> str:
    had, wanted = _indent(old.lstrip("\n")), _indent(found)
    return "\n".join(wanted + line.removeprefix(had) if line.strip() else line for line in new.split("\n"))


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def with_cell_edited(text: str | None, arguments: Mapping[str, Any]) -> str | None:
    """Return a Jupyter notebook after an edit to one cell. None if the edit will fail."""
    try:
        notebook = json.loads(text or "")
        _edit_cell(notebook["cells"], arguments)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return json.dumps(notebook, indent=1, ensure_ascii=False)


def _edit_cell(cells: list[dict[str, Any]], arguments: Mapping[str, Any]) -> None:
    mode, source = arguments.get("edit_mode", "replace"), arguments.get("new_source") or ""
    number = _number_of(cells, arguments.get("cell_id") or "")
    if mode == "delete":
        del cells[number]
    elif mode == "insert":
        cells.insert(number + 1, {"cell_type": arguments.get("cell_type", "code"), "metadata": {}, "source": source})
    else:
        cell = cells[number]
        cell.update(source=source, cell_type=arguments.get("cell_type", cell["cell_type"]))
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)


def _number_of(cells: list[dict[str, Any]], cell_id: str) -> int:
    """Return the index of a cell. One with no id is `cell-N`. With none named it is -1, so a new cell goes first."""
    ids = [cell.get("id") for cell in cells]
    return ids.index(cell_id) if cell_id in ids else int(cell_id.removeprefix("cell-") or -1)
