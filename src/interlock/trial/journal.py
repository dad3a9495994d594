"""The journal: a line for each reservation and each result, on disk before anything acts on it."""

import fcntl
import json
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from interlock.model.errors import InterlockError

VERSION = 1


@dataclass
class Account:
    """The money of one trial or optimization."""

    paid: float = 0.0
    reserved: dict[int, float | None] = field(default_factory=dict)  # the cap of each ticket whose cost is not known
    dearest_run: float | None = None
    runs: Counter[str] = field(default_factory=Counter)  # by ending, which is `lost` until a run says otherwise

    def reserve(self, ticket: int, kind: str, cap: float | None) -> None:
        self.reserved[ticket] = cap
        if kind == "run":
            self.runs["lost"] += 1

    def settle(self, ticket: int, kind: str, cost: float | None, ending: str) -> None:
        if cost is not None:
            del self.reserved[ticket]
            self.paid += cost
        if kind == "run":
            self.runs["lost"] -= 1
            self.runs[ending] += 1
            if cost is not None:
                self.dearest_run = max(cost, self.dearest_run or 0)


class Journal:
    def __init__(self, file: IO[bytes]) -> None:
        self.accounts: defaultdict[str, Account] = defaultdict(Account)
        self.records: dict[str, Any] = {}
        self.lock = threading.Lock()  # runs settle from their own threads
        self._tickets: list[tuple[Account, str]] = []
        self._file = file
        self._replay()

    def reserve(self, account: str, cap: float | None, kind: str) -> int:
        """Gives the ticket to settle with."""
        self._append({"event": "reserve", "account": account, "cap": cap, "kind": kind})
        return len(self._tickets) - 1

    def settle(self, ticket: int, cost: float | None, ending: str, records: dict[str, Any]) -> None:
        """The cost and the result share a line, so a kill cannot keep one without the other."""
        self._append({"event": "settle", "ticket": ticket, "cost": cost, "ending": ending, "records": records})

    def record(self, key: str, value: object) -> None:
        self._append({"event": "record", "records": {key: value}})

    def discard(self, keys: Iterable[str]) -> None:
        """Throw results away. What they cost stays spent."""
        self._append({"event": "discard", "keys": sorted(keys)})

    def _append(self, entry: dict[str, Any]) -> None:
        with self.lock:
            self._file.write(json.dumps({"version": VERSION, **entry}).encode() + b"\n")
            self._file.flush()
            os.fsync(self._file.fileno())
            self._apply(entry)

    def _apply(self, entry: dict[str, Any]) -> None:
        if entry["event"] == "reserve":
            account = self.accounts[entry["account"]]
            account.reserve(len(self._tickets), entry["kind"], entry["cap"])
            self._tickets.append((account, entry["kind"]))
        elif entry["event"] == "settle":
            account, kind = self._tickets[entry["ticket"]]
            account.settle(entry["ticket"], kind, entry["cost"], entry["ending"])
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
