"""The providers' APIs. Each module translates to and from `messages`, and decides nothing."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from interlock.agent.messages import Json, Reply, Request, Stop, ToolResult
from interlock.model.errors import InterlockError
from interlock.model.text import shorten


class Api(Protocol):
    def send(self, request: Request) -> Reply:
        """Send a request. Raises `ApiError` if no reply began, once the SDK has retried whatever is worth retrying."""

    def results(self, results: Sequence[tuple[str, ToolResult]]) -> list[Json]:
        """Return the messages that answer the calls with these ids."""


class ApiError(InterlockError):
    """The request was refused or never arrived."""

    def __init__(self, address: object, status: int | None, detail: str) -> None:
        problem = f"answered {status}" if status else "could not be reached"
        super().__init__(f"{address} {problem}: {shorten(detail, 400)}", _hint(status))
        self.status = status


def read_stream(stream: Any, as_stream: Callable[[Json], list[Json]]) -> list[Json]:
    """Read the events of either SDK's stream. Some servers cannot stream, and send the whole reply as one object."""
    with stream:
        response = stream.response
        if "event-stream" in response.headers.get("content-type", "") or not response.read().lstrip().startswith(b"{"):
            return [event.to_dict(warnings=False) for event in stream]
    body = json.loads(response.content)
    if body.get("error"):
        raise ValueError(body["error"])
    return as_stream(body)


def dropped(detail: str = "") -> Reply:
    """Return a reply that began and did not end."""
    return Reply(Stop.SPOILED, f"dropped stream: {shorten(detail, 200)}" if detail else "dropped stream")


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
