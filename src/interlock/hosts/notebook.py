"""Predicts an edit to one cell of a Jupyter notebook."""

import json
from typing import Any

from interlock.hosts.event import Payload, optional_text


def with_cell_edited(text: str | None, arguments: Payload) -> str | None:
    """None where the edit will fail."""
    try:
        notebook = json.loads(text or "")
        _edit(notebook["cells"], arguments)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return json.dumps(notebook, indent=1, ensure_ascii=False)


def _edit(cells: list[dict[str, Any]], arguments: Payload) -> None:
    mode, source = arguments.get("edit_mode", "replace"), optional_text(arguments, "new_source")
    number = _number_of(cells, optional_text(arguments, "cell_id"))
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
    """A cell with no id of its own is `cell-N`. With none named, a new cell goes first."""
    ids = [cell.get("id") for cell in cells]
    return ids.index(cell_id) if cell_id in ids else int(cell_id.removeprefix("cell-") or -1)
