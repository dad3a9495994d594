"""The providers' APIs. Each module translates to and from `messages`, and decides nothing."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from interlock.agent.messages import Json, Reply, Request, Stop, ToolResult
from interlock.agent.waiting import stop_if_cancelled
from interlock.model.errors import InterlockError
from interlock.model.text import shorten

_TOO_LONG = re.compile(
    r"(?:prompt|input) is too long|context[_ ](?:length|window|size|limit)|maximum (?:model|prompt) length"
    r"|input token count.*exceeds",
    re.IGNORECASE,
)
_WINDOW = re.compile(r"> (\d+)|maximum (?:context|prompt) length is (\d+)|context size \((\d+)")
_BUSY = re.compile(r"overloaded|rate.?limit|server_error|api_error|try again", re.IGNORECASE)


@dataclass(frozen=True)
class Settings:
    """How a model is asked to think and to sample. None leaves each to the provider."""

    thinking: str | int | None = None
    temperature: float | None = None
    top_p: float | None = None

    @property
    def sampling(self) -> Json:
        given = {"temperature": self.temperature, "top_p": self.top_p}
        return {name: value for name, value in given.items() if value is not None}


class Api(Protocol):
    def send(self, request: Request) -> Reply:
        """Send a request, once. Raises `ApiError` if no reply began."""

    def results(self, results: Sequence[tuple[str, ToolResult]]) -> list[Json]:
        """Return the messages that answer the calls with these ids."""


class ApiError(InterlockError):
    """The request was refused or never arrived. `stop` is set if waiting, or a shorter prompt, may help."""

    def __init__(self, address: object, error: Any) -> None:
        """`error` is either SDK's."""
        self.status: int | None = getattr(error, "status_code", None)
        self.detail: str = error.message
        problem = f"answered {self.status}" if self.status else "could not be reached"
        super().__init__(f"{address} {problem}: {shorten(self.detail, 400)}", _hint(self.status))
        self.stop = _stop_for(self.status, self.detail)
        self.retry_after = _seconds_asked(error.response.headers) if self.status else None
        stated = _WINDOW.search(self.detail) if self.stop is Stop.OVERFLOW else None
        self.window = int("".join(stated.groups(""))) if stated else None


class _BrokenStreamError(Exception):
    """Besides their own errors, the SDKs let through those of their transports and parsers."""


def read_reply(
    stream: Any,
    request: Request,
    *,
    as_events: Callable[[Json], list[Json]],
    text_of: Callable[[Json], str],
    reply_of: Callable[[list[Json]], Reply],
) -> Reply:
    """Read either SDK's stream, and pass its text on as it comes. `as_events` is for a server that cannot stream."""
    events = []
    with stream:
        try:
            for event in _events(stream, as_events):
                stop_if_cancelled()
                events.append(event)
                if text := text_of(event):
                    request.on_text(text)
        except _BrokenStreamError as error:
            return dropped(str(error))
    return reply_of(events)


def dropped(detail: str = "") -> Reply:
    """Return a reply that began and did not end. The detail may say that the server is busy, or the prompt too long."""
    stop = Stop.OVERFLOW if _TOO_LONG.search(detail) else Stop.BUSY if _BUSY.search(detail) else Stop.SPOILED
    return Reply(stop, f"dropped stream: {shorten(detail, 200)}" if detail else "dropped stream")


def _events(stream: Any, as_events: Callable[[Json], list[Json]]) -> Iterator[Json]:
    try:
        response = stream.response
        if "event-stream" in response.headers.get("content-type", "") or not response.read().lstrip().startswith(b"{"):
            yield from (event.to_dict(warnings=False) for event in stream)
        elif (body := json.loads(response.content)).get("error") and not body.get("status"):
            raise ValueError(body["error"])
        else:
            yield from as_events(body)
    except Exception as error:
        raise _BrokenStreamError(f"{getattr(error, 'body', None) or error}") from error


def _stop_for(status: int | None, detail: str) -> Stop | None:
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(detail)):
        return Stop.OVERFLOW
    is_busy = status is None or status in (408, 409, 429) or status >= 500
    return Stop.BUSY if is_busy and "insufficient_quota" not in detail else None


def _seconds_asked(headers: Any) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(?:\.\d+)?", value := headers.get(name, "")):
            return float(value) / per_second
    return None


def _hint(status: int | None) -> str:
    match status:
        case None:
            return "Check the address, and that the server is up."
        case 401 | 403:
            return (
                "Check the API key. Another server is sent only the one that --api-key-env names (in Python, api_key=)."
            )
        case 404:
            return "Check the model's name and the address. An OpenAI-compatible one usually ends in /v1."
        case _:
            return "Try again later." if status == 429 or status >= 500 else ""
