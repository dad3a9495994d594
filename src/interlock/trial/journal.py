"""The journal: a line for each reservation and each result, on disk before anything acts on it."""

import fcntl
import json
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from interlock.model.errors import InterlockError

VERSION = 1


@dataclass
class Charge:
    """Money set aside for one run or proposal. It stays charged until the true cost is known."""

    account: str
    cap: float | None
    kind: str
    cost: float | None = None
    ending: str = "lost"


class Journal:
    def __init__(self, file: IO[bytes]) -> None:
        self.charges: list[Charge] = []
        self.records: dict[str, Any] = {}
        self._file = file
        self._lock = threading.Lock()
        self._replay()

    def reserve(self, account: str, cap: float | None, kind: str) -> int:
        """Gives the ticket to settle with."""
        ticket = len(self.charges)
        self._append({"event": "reserve", "account": account, "cap": cap, "kind": kind})
        return ticket

    def settle(self, ticket: int, cost: float | None, ending: str, records: dict[str, Any]) -> None:
        """The cost and the result share a line, so a kill cannot keep one without the other."""
        self._append({"event": "settle", "ticket": ticket, "cost": cost, "ending": ending, "records": records})

    def record(self, key: str, value: object) -> None:
        self._append({"event": "record", "records": {key: value}})

    def discard(self, keys: Iterable[str]) -> None:
        """Throw results away. What they cost stays spent."""
        self._append({"event": "discard", "keys": sorted(keys)})

    def _append(self, entry: dict[str, Any]) -> None:
        with self._lock:
            self._file.write(json.dumps({"version": VERSION, **entry}).encode() + b"\n")
            self._file.flush()
            os.fsync(self._file.fileno())
            self._apply(entry)

    def _apply(self, entry: dict[str, Any]) -> None:
        if entry["event"] == "reserve":
            self.charges.append(Charge(entry["account"], entry["cap"], entry["kind"]))
        elif entry["event"] == "settle":
            charge = self.charges[entry["ticket"]]
            charge.cost, charge.ending = entry["cost"], entry["ending"]
        self.records.update(entry.get("records", {}))
        for key in entry.get("keys", []):
            self.records.pop(key, None)

    def _replay(self) -> None:
        self._file.seek(0)
        *lines, torn = self._file.read().split(b"\n")
        for number, line in enumerate(lines, 1):
            try:
                entry = json.loads(line)
                if entry["version"] != VERSION:
                    raise InterlockError(f"{self._file.name} is from another version of interlock", "Upgrade it.")
                self._apply(entry)
            except (ValueError, LookupError, TypeError):
                hint = "Delete the file to start again. What it had spent will then be forgotten."
                raise InterlockError(f"{self._file.name}:{number}: the journal is damaged", hint) from None
        self._file.truncate(self._file.tell() - len(torn))  # a line that a kill cut short was never acted on


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            hint = "Two at once could each spend the whole budget. Wait for it, or end it."
            raise InterlockError(f"another trial is running with the journal {path}", hint) from None
        yield Journal(file)
