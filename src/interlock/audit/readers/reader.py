"""The base class of the readers, and the helpers that they share."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Protocol

from interlock.audit.events import Event, TranscriptLine
from interlock.trace.usage import Usage

Record = dict[str, Any]


class UnknownRecordError(Exception):
    """A record of a type that this reader has never met. The argument is the type."""


class Reader(Protocol):
    """Turns one file's records into events. It may trust their shape: one that trips it is counted as unreadable."""

    title: str

    @staticmethod
    def recognises(record: Record) -> bool:
        """Return whether only this client writes such a record."""

    def read(self, record: Record, place: TranscriptLine) -> Iterator[Event]: ...

    def finish(self) -> Iterator[Event]:
        """Yield the events that were held back for a record that never came."""


def count(record: Record, key: str) -> int:
    """Return a token count. One that is absent is zero, and one that is not a count spoils its record."""
    value = record.get(key) or 0
    if not 0 <= value < 2**40 or value != int(value):
        raise ValueError(f"{key} is not a count")
    return int(value)


def increase(total: Usage, before: Usage) -> Usage:
    """Return what a running total gained. One that fell has started again from zero."""
    if total.prompt < before.prompt or total.output < before.output:
        return total
    return Usage.from_prompt(
        total.prompt - before.prompt,
        cache_read=max(total.cache_read - before.cache_read, 0),
        cache_write=max(total.cache_write - before.cache_write, 0),
        output=total.output - before.output,
    )


def text_of(content: object) -> str:
    """Return the text of a message: a string, or a list of parts. An image is named, since its bytes are not tokens."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(map(text_of, content)) if all(map(_is_part, content)) else json.dumps(content)
    if isinstance(content, dict) and _is_part(content):
        return text_of(content["text"]) if "text" in content else f"[{content['type']}]"
    return json.dumps(content)


def _is_part(part: object) -> bool:
    return isinstance(part, str) or (isinstance(part, dict) and ("text" in part or "type" in part))


def arguments_of(value: object) -> Record:
    """Return a call's arguments, which come as an object, as JSON in a string or as free text."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except ValueError:
            return {"input": value}
    return value if isinstance(value, dict) else {"input": value} if value else {}


def original_in(details: object, path_key: str, text_key: str) -> dict[str, str | None] | None:
    """Return the file that an edit's details hold as it was before, by its path."""
    if not isinstance(details, dict):
        return None
    path, text = details.get(path_key), details.get(text_key)
    return {path: text} if isinstance(path, str) and isinstance(text, str) and text else None


def time_of(stamp: object) -> datetime | None:
    """Parse an ISO date or milliseconds since 1970. A bad one gives None, so that its request is not lost."""
    try:
        time = (
            datetime.fromtimestamp(stamp / 1000, UTC) if isinstance(stamp, int) else datetime.fromisoformat(str(stamp))
        )
    except (ValueError, OverflowError, OSError):
        return None
    if not 1970 < time.year < 3000:  # not every system can put it in the local zone
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
