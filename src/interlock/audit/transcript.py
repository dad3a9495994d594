"""One transcript on disk: which format it is in, and its events as a stream."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

from interlock.audit.events import Event, TranscriptLine
from interlock.audit.readers import READERS, atif, opencode
from interlock.audit.readers.reader import Reader, Record, UnknownRecordError
from interlock.model.errors import InterlockError
from interlock.model.text import plural, shorten
from interlock.model.verdict import Skipped
from interlock.trace import journal
from interlock.trace.atif import trajectory

KNOWN_FORMATS = f"The known formats are {', '.join(reader.title for reader in READERS)}."
LINES_TO_RECOGNISE = 200
LINES_PER_PROGRESS = 1000
SQLITE = b"SQLite format 3\0"
# What a record of the wrong shape raises in a reader.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError)

Progress = Callable[[int], None]  # told how many bytes have been read


def ignore_progress(_: int) -> None:
    pass


@dataclass
class Transcript:
    path: Path
    reader: type[Reader]
    layout: str  # "lines", "document", "database" or "journal"
    within: Path | None = None  # of a database, read only the sessions that ran in this directory
    _left_out: Counter[str] = field(default_factory=Counter)
    _first_left_out: dict[str, int] = field(default_factory=dict)

    @classmethod
    def open(cls, path: Path) -> "Transcript":
        """Open a transcript, telling its format from its content."""
        with path.open("rb") as file:
            head = file.read(len(SQLITE))
        if head == SQLITE:
            transcript = cls(path, opencode.OpenCodeReader, "database")
            next(transcript.opening(), None)  # some other program's database fails here
            return transcript
        is_json = False
        for layout, records in (("document", _document(path)), ("lines", _lines(path))):
            for _, record in islice(records, LINES_TO_RECOGNISE):
                if not isinstance(record, dict):
                    continue
                if record.get("format") == journal.FORMAT:
                    return cls(path, atif.AtifReader, "journal")
                if reader := next((reader for reader in READERS if reader.recognises(record)), None):
                    return cls(path, reader, layout)
                is_json = True
        problem = (
            "cut off, or is not JSON" if head.startswith(b"{") and not is_json else "not a transcript in a known format"
        )
        raise InterlockError(f"{path} is {problem if head else 'empty'}", KNOWN_FORMATS)

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def opening(self) -> Iterator[Record]:
        """Return the first records, which say where and from what a session started."""
        return (record for _, record in islice(self._records(), LINES_TO_RECOGNISE) if isinstance(record, dict))

    def events(self, progress: Progress) -> Iterator[Event]:
        reader, path = self.reader(), str(self.path)
        for line, record in self._records(progress):
            if not isinstance(record, dict):
                self._leave_out("cut off or not JSON", line)
                continue
            try:
                yield from reader.read(record, TranscriptLine(path, line))
            except UnknownRecordError as unknown:
                self._leave_out(f"of the unknown type `{shorten(str(unknown), 40)}`", line)
            except MISSHAPEN:
                self._leave_out("of an unexpected shape", line)
        yield from reader.finish()

    def skipped(self) -> Iterator[Skipped]:
        """Yield what `events` could not read."""
        for reason, lines in self._left_out.items():
            yield Skipped(str(self.path), f"{plural(lines, 'line')} {reason}, from line {self._first_left_out[reason]}")

    def _leave_out(self, reason: str, line: int) -> None:
        self._left_out[reason] += 1
        self._first_left_out.setdefault(reason, line)

    def _records(self, progress: Progress = ignore_progress) -> Iterator[tuple[int, object]]:
        if self.layout == "database":
            yield from _rows(self.path, self.within)
        elif self.layout == "journal":
            yield from ((1, part) for part in atif.unpack(trajectory(journal.read_journal(self.path))))
        else:
            for line, record in _lines(self.path, progress) if self.layout == "lines" else _document(self.path):
                if self.reader is atif.AtifReader and isinstance(record, dict) and "steps" in record:
                    yield from ((line, part) for part in atif.unpack(record))
                else:
                    yield line, record


def _open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding, errors="replace")


def _parse(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _rows(path: Path, within: Path | None) -> Iterator[tuple[int, object]]:
    try:
        yield from enumerate(opencode.database_rows(path, within), 1)
    except sqlite3.Error as error:
        raise InterlockError(f"{path} is not a readable OpenCode database: {error}", KNOWN_FORMATS) from None


def _lines(path: Path, progress: Progress = ignore_progress) -> Iterator[tuple[int, object]]:
    with _open_text(path) as file:
        for number, line in enumerate(file, 1):
            if number % LINES_PER_PROGRESS == 0:
                progress(file.buffer.tell())
            if not line.isspace():
                yield number, _parse(line)


def _document(path: Path) -> Iterator[tuple[int, object]]:
    """Parse the whole file if it starts as indented JSON does. Anything else is not worth holding in memory."""
    with _open_text(path) as file:
        head = file.read(4096)
        if re.match(r"\s*\{(.*[,{\[])? *\n", head):
            yield 1, _parse(head + file.read())
