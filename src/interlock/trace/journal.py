"""The record of a run: one JSON line for each thing that happens, written at once so that a crash loses nothing."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, Literal, NotRequired, Self, TypedDict

from interlock.model.errors import InterlockError
from interlock.model.locks import lock_file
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


class Resumed(TypedDict):
    """Another process takes the run up, with a new budget."""

    type: Literal["resume"]
    model: str
    system: str
    tools: list[dict[str, Any]]
    time: NotRequired[str]


class Compacted(TypedDict):
    """From here on, the model is sent this text in place of all that came before."""

    type: Literal["compact"]
    reason: str
    text: str
    time: NotRequired[str]


class Waited(TypedDict):
    type: Literal["wait"]
    reason: str
    seconds: float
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
    spent: float  # since the run was started or last resumed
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
    provider_failed: NotRequired[bool]
    spent: float
    exact: bool  # if not, `spent` is an upper bound
    turns: int
    usage: dict[str, int]
    time: NotRequired[str]


Record = Started | Resumed | Compacted | Waited | Prompted | Replied | Returned | Checked | Ended


class Journal:
    """Masks the secrets in each record, appends it to a file if there is a path, and shows it to a watcher."""

    def __init__(
        self,
        path: Path | None = None,
        watch: Callable[[Record], object] | None = None,
        redact: Callable[[str], str] = str,
    ) -> None:
        self.path = path
        self.records: list[Record] = []
        self._watch, self._redact = watch, redact
        self._file: BinaryIO | None = None
        self._size = 0
        if path and path.exists():
            raise InterlockError(f"the journal {path} already exists", "Give each run its own path.")

    @classmethod
    def reopened(cls, path: Path, watch: Callable[[Record], object] | None, redact: Callable[[str], str]) -> Self:
        journal = cls(None, watch, redact)
        journal.path, journal._size, journal.records = path, path.stat().st_size, read_journal(path)
        return journal

    @contextmanager
    def held(self) -> Iterator[None]:
        """Hold the file, which `add` needs. If two processes took a run up, both would make its next calls."""
        if self.path is None:
            yield
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch(0o600)
        with self.path.open("r+b", buffering=0) as self._file:
            if not lock_file(self._file.fileno(), wait=False) or len(data := self._file.read()) != self._size:
                raise InterlockError(f"another run is writing the journal {self.path}", "Let it end, and then resume.")
            self._size = self._file.seek(self._file.truncate(data.rfind(b"\n") + 1))  # less a line that was cut short
            yield

    def add(self, record: Record) -> None:
        record = map_strings(record, self._mask)
        record["time"] = datetime.now(UTC).isoformat(timespec="milliseconds")
        self.records.append(record)
        if self._file:
            self._size += self._file.write(json.dumps(record).encode() + b"\n")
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


def is_finished(records: Sequence[Record]) -> bool:
    last = records[-1]
    return last["type"] == "end" and last["status"] == "finished"
