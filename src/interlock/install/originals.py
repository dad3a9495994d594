"""Lets `uninstall` put back the very bytes of a file, and not only the same meaning.

Personal settings may hold secrets, so no file is stored. `init` only adds to a file, so the original is kept as a list
of places in what `init` wrote, with the punctuation and the spacing between them.
"""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

from interlock.gates.state import State
from interlock.install.plan import Plan, bytes_of

_FILE = "originals.json"
_WORD = rb"([A-Za-z0-9]+)"

Entry = dict[str, Any]


def remember_originals(plan: Plan) -> None:
    state = State.of(plan.repository)
    entries = _load(state)
    for path, data in plan.files.items():
        earlier, now = entries.get(str(path)), bytes_of(path)
        if earlier is None or earlier["digest"] == _digest(now):
            entries[str(path)] = _entry(_original(earlier, now) if earlier else now, data)
    state.save(_FILE, entries)


def prefer_originals(plan: Plan) -> None:
    """Have the plan restore each file that nobody has changed since `init`."""
    state = State.of(plan.repository)
    for name, entry in _load(state).items():
        path = Path(name)
        if path in plan.files and entry["digest"] == _digest(now := bytes_of(path)):
            original = _original(entry, now)
            if original is not None and b"interlock" not in original:
                plan.files[path] = original
    state.remove(_FILE)


def _load(state: State) -> dict[str, Entry]:
    """Return the entries. One that holds both files whole, in base64, is migrated."""
    entries = state.load(_FILE)
    for name, entry in entries.items():
        if "written" in entry:
            files = (entry["original"], entry["written"])
            entries[name] = _entry(*(None if text is None else base64.b64decode(text) for text in files))
    return entries


def _entry(original: bytes | None, written: bytes | None) -> Entry:
    if original is None:
        return {"digest": _digest(written), "pieces": None}
    numbers = {word: number for number, word in enumerate(re.findall(_WORD, written or b""))}
    pieces = [numbers.get(piece, piece.decode("latin-1")) for piece in re.split(_WORD, original)]
    return {"digest": _digest(written), "pieces": pieces}


def _original(entry: Entry, written: bytes | None) -> bytes | None:
    if entry["pieces"] is None:
        return None
    words = re.findall(_WORD, written or b"")
    return b"".join(words[piece] if isinstance(piece, int) else piece.encode("latin-1") for piece in entry["pieces"])


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()
