"""A trial's journal and budget.

Each reservation and result is on disk before anything acts on it, so neither parallel runs nor a kill can overspend.
"""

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
from interlock.model.locks import lock_file
from interlock.trace.money import dollars
from interlock.trial.result import OutOfBudget

VERSION = 1

_DUST = 1e-9  # of float sums, which must not refuse a run that fits exactly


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


class TrialJournal:
    def __init__(self, file: IO[bytes]) -> None:
        self.accounts: defaultdict[str, Account] = defaultdict(Account)
        self.records: dict[str, Any] = {}
        self.lock = threading.Lock()  # runs settle from their own threads
        self._tickets: list[tuple[Account, str]] = []
        self._file = file
        self._replay()

    def reserve(self, account: str, cap: float | None, kind: str) -> int:
        """Record a reservation, and return the ticket to settle it with."""
        self._append({"event": "reserve", "account": account, "cap": cap, "kind": kind})
        return len(self._tickets) - 1

    def settle(self, ticket: int, cost: float | None, ending: str, records: dict[str, Any]) -> None:
        """Record a cost and its result on one line, so that a kill cannot keep one without the other."""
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
def open_journal(path: Path) -> Iterator[TrialJournal]:
    with path.open("a+b") as file:
        if not lock_file(file.fileno(), wait=False):
            hint = "Two at once could each spend the whole budget. Wait for it, or end it."
            raise InterlockError(f"another trial is running with the journal {path}", hint)
        yield TrialJournal(file)


@dataclass(frozen=True)
class Spending:
    budget: float
    spent: float
    unknown_costs: int  # charged at their reservation
    dearest_run: float | None
    runs: Counter[str]  # by ending


class TrialBudget:
    """The journal's charges to one account, which is one trial or optimization through all its restarts."""

    def __init__(self, journal: TrialJournal, name: str, limit: float) -> None:
        self._journal, self._name, self._limit = journal, name, limit
        self._account = journal.accounts[name]
        self.kept_back = 0.0  # for the held-out cases

    @property
    def knows_a_cost(self) -> bool:
        return self._account.dearest_run is not None

    def worst_case(self, cap: float | None) -> float:
        """Return what a run is assumed to cost until it reports."""
        return (self._account.dearest_run or 0) if cap is None else cap

    def spent(self) -> float:
        with self._journal.lock:
            return self._account.paid + sum(map(self.worst_case, self._account.reserved.values()))

    def reserve(self, cap: float | None, kind: str) -> int | None:
        """Reserve the cost of a run. Return a ticket to settle with the journal, or None if the money is not there."""
        if self.spent() + self.worst_case(cap) + self.kept_back > self._limit + _DUST:
            return None
        return self._journal.reserve(self._name, cap, kind)

    def exhausted(self, left_undone: str) -> OutOfBudget:
        kept = f" and {dollars(self.kept_back)} kept for the held-out cases" if self.kept_back else ""
        message = f"the budget of {dollars(self._limit)} ran out, with {dollars(self.spent())} spent{kept}"
        return OutOfBudget(f"{message}: {left_undone}", "Raise `budget` and run this again to carry on.")

    def spending(self) -> Spending:
        account = self._account
        return Spending(self._limit, round(self.spent(), 9), len(account.reserved), account.dearest_run, account.runs)
