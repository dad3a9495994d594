"""The record of a run: one JSON line for each thing that happens, written at once so that a crash loses nothing."""

import json
import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from interlock.model.errors import InterlockError
from interlock.model.secrets import mask

FORMAT = "interlock-journal"
VERSION = 1

Status = Literal["finished", "blocked", "out_of_budget", "refused", "failed", "interrupted"]


class DecisionRecord(TypedDict):
    """What one hook, required step or check said."""

    gate: str
    allowed: bool
    reason: str


class CallRecord(TypedDict):
    id: str
    name: str
    arguments: dict[str, Any]


class Started(TypedDict):
    type: Literal["start"]
    format: str
    version: int
    id: str
    model: str
    system: str
    tools: list[dict[str, Any]]
    time: NotRequired[str]


class Prompted(TypedDict):
    """The task, or the reason for which an answer was sent back."""

    type: Literal["prompt"]
    text: str
    time: NotRequired[str]


class Replied(TypedDict):
    type: Literal["reply"]
    text: str
    calls: list[CallRecord]
    stop_reason: str
    discarded: bool  # it never entered the history, and none of its calls ran
    usage: dict[str, int] | None
    cost: float | None
    spent: float  # by the whole run so far
    time: NotRequired[str]


class Returned(TypedDict):
    type: Literal["result"]
    call: CallRecord
    text: str
    is_error: bool
    is_retryable: bool
    denied: bool
    decisions: list[DecisionRecord]
    time: NotRequired[str]


class Checked(TypedDict):
    type: Literal["check"]
    decisions: list[DecisionRecord]
    time: NotRequired[str]


class Ended(TypedDict):
    type: Literal["end"]
    status: Status
    reason: str
    spent: float
    exact: bool  # if not, `spent` is an upper bound
    turns: int
    usage: dict[str, int]
    time: NotRequired[str]


Record = Started | Prompted | Replied | Returned | Checked | Ended


class Journal:
    """Masks the secrets in each record, appends it to a new file if there is a path, and shows it to a watcher."""

    def __init__(
        self,
        path: Path | None = None,
        watch: Callable[[Record], None] | None = None,
        redact: Callable[[str], str] = str,
    ) -> None:
        self.path = path
        self.records: list[Record] = []
        self._watch, self._redact = watch, redact
        if path and path.exists():
            raise InterlockError(f"the journal {path} already exists", "Give each run its own path.")

    def add(self, record: Record) -> None:
        record = map_strings(record, self._mask)
        record["time"] = datetime.now(UTC).isoformat(timespec="milliseconds")
        self.records.append(record)
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o600)
            with self.path.open("a") as file:
                file.write(json.dumps(record) + "\n")
        if self._watch:
            self._watch(record)

    def _mask(self, text: str) -> str:
        return mask(self._redact(text))


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """Return JSON data with each of its string values changed."""
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def read_journal(path: str | os.PathLike[str]) -> list[Record]:
    """Return a journal's records, less a last line that a crash cut short."""
    *lines, _unfinished = Path(path).read_bytes().split(b"\n")
    try:
        records: list[Record] = [json.loads(line) for line in lines]
    except ValueError as error:
        raise InterlockError(f"the journal {path} is damaged: {error}") from None
    first: Any = records[0] if records else None
    if not isinstance(first, dict) or (first.get("format"), first.get("version")) != (FORMAT, VERSION):
        raise InterlockError(f"{path} is not a journal of version {VERSION}", "A newer interlock may read it.")
    return records
