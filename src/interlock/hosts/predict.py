"""What an edit tool will leave on disk."""

import os
from collections.abc import Mapping
from functools import partial
from types import EllipsisType

from interlock.hosts.event import Cell, Patch, Replace, Write
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.model.text import decode

Edit = Write | Replace | Patch | Cell


def paths_of(edit: Edit) -> list[str]:
    if not isinstance(edit, Patch):
        return [edit.path]
    from interlock.hosts.patch import sections

    return [path for section in sections(edit.text) for path in (section.path, section.destination)]


def predict(edit: Edit, folder: str) -> Mapping[str, str | EllipsisType | None]:
    """`...` where it cannot be foreseen: the after gate judges whatever lands."""
    if isinstance(edit, Write):
        return {edit.path: edit.content}
    if isinstance(edit, Patch):
        from interlock.hosts.patch import patched

        return patched(edit, partial(_read, folder))
    if isinstance(edit, Cell):
        from interlock.hosts.notebook import with_cell_edited

        text = with_cell_edited(_read(folder, edit.path), edit.arguments)
    else:
        from interlock.hosts.replace import replaced

        text = replaced(_read(folder, edit.path), edit)
    return {edit.path: ... if text is None else text}


def _read(folder: str, path: str) -> str | None:
    path = os.path.join(folder, path)
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_FILE_BYTES:
        return None
    with open(path, "rb") as file:
        return decode(file.read())
