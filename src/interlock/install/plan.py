"""The files that `init` and `uninstall` will write. All are worked out first, so an error changes nothing.

`uninstall` puts back a file's very bytes. Personal settings may hold secrets, so no file is stored for that: `init`
only adds to a file, so the original is kept as places in what `init` wrote, with the punctuation between them.
"""

import base64
import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from interlock.git.repository import Repository
from interlock.model.text import decode
from interlock.session.store import StateStore

_FILE = "originals.json"
_WORD = rb"([A-Za-z0-9]+)"

Entry = dict[str, Any]


@dataclass
class Plan:
    repository: Repository
    files: dict[Path, bytes | None] = field(default_factory=dict)
    executable: set[Path] = field(default_factory=set)
    renames: list[tuple[Path, Path]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def path(self, name: str) -> Path:
        return Path(self.repository.root, name)

    def read(self, path: Path) -> str | None:
        data = self.files[path] if path in self.files else bytes_of(path)
        return None if data is None else decode(data)

    def write(self, path: Path, text: str | None, *, executable: bool = False) -> None:
        """Plan to write a file, or to remove it if the text is None."""
        if text != self.read(path):
            had_crlf = b"\r\n" in (bytes_of(path) or b"") and not executable
            self.files[path] = None if text is None else (text.replace("\n", "\r\n") if had_crlf else text).encode()
        if executable and text is not None:
            self.executable.add(path)

    def apply(self) -> list[Path]:
        for source, target in self.renames:
            source.replace(target)
        for path, data in self.files.items():
            if data is None:
                path.unlink(missing_ok=True)
                self._remove_empty_folders(path.parent)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        for path in self.executable:
            path.chmod(path.stat().st_mode | 0o111)
        return [*self.files, *(target for _, target in self.renames)]

    def _remove_empty_folders(self, folder: Path) -> None:
        root = Path(self.repository.root)
        with suppress(OSError):
            while folder != root and folder.is_relative_to(root) and not folder.is_relative_to(root / ".git"):
                os.rmdir(folder)
                folder = folder.parent


def bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def remember_originals(plan: Plan) -> None:
    state = StateStore.of(plan.repository)
    entries = _load(state)
    for path, data in plan.files.items():
        earlier, now = entries.get(str(path)), bytes_of(path)
        if earlier is None or earlier["digest"] == _digest(now):
            entries[str(path)] = _entry(_original(earlier, now) if earlier else now, data)
    state.save(_FILE, entries)


def prefer_originals(plan: Plan) -> None:
    """Have the plan restore each file that nobody has changed since `init`."""
    state = StateStore.of(plan.repository)
    for name, entry in _load(state).items():
        path = Path(name)
        if path in plan.files and entry["digest"] == _digest(now := bytes_of(path)):
            original = _original(entry, now)
            if original is not None and b"interlock" not in original:
                plan.files[path] = original
    state.remove(_FILE)


def _load(state: StateStore) -> dict[str, Entry]:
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
