"""An HTTP operation with its whole path, what a request must send it, and what it answers."""

import re
from collections.abc import Collection
from typing import NamedTuple

from interlock.codebase.expressions import HOLE
from interlock.codebase.routes.route import ANY, Route

NUMBER = "#"
"""A segment that takes only a number or a UUID."""
REST = "**"
"""Any further segments, or none."""

Fields = dict[str, "Fields | None"]
"""The fields of a JSON object, or of each item of an array. None stands for one whose fields are not known."""

_REST = r"\{\w+(?::path|\.\.\.|\+|\{\.[*+]\})\}|<path:\w+>|\*\w*|\{/?\*\w*\}|:\w+(?:[*+]|\{\.[*+]\})|.*[(|].*"
_NUMBER = r"\{\w+:(?:int|float|uuid)\}|<(?:int|float|uuid)\b.*>"
_PARAMETER = r"^:\w+(?:\{.*\})?|\{[^{}]*\}|<[^<>]*>"


class Payloads(NamedTuple):
    query: frozenset[str] = frozenset()
    """The query parameters that a request must have."""
    body: frozenset[str] = frozenset()
    """The fields that its JSON body must have."""
    response: Fields | None = None
    numbers: frozenset[str] = frozenset()
    """The path's parameters that take only a number or a UUID."""


class Operation(NamedTuple):
    route: Route
    written: str
    """Its path, for a message."""
    path: str
    line: int
    payloads: Payloads = Payloads()
    is_anchored: bool = True
    """The route starts at the server's root. If not, a prefix that is not known stands before it."""
    is_vague: bool = False
    """Something is mounted here that cannot be read, and it may serve any path below."""
    base: int = 0
    """How many of its first segments are the server's address, which a client is configured with."""
    servers: tuple[str, ...] = ()
    """As `HOST:PORT`, where either may be empty."""
    service: str = ""
    """The title of its OpenAPI document."""
    name: str = ""
    """Its `operationId`."""

    @property
    def title(self) -> str:
        return self.written if self.route.method == ANY else f"{self.route.method.upper()} {self.written}"


def segments_of(path: str, numbers: Collection[str] = ()) -> tuple[str, ...]:
    """Return a declared path's segments, in any framework's notation, with `*` for each parameter."""
    found = []
    for piece in filter(None, path.replace("{$}", "").replace("{/", "/(").split("/")):
        if re.fullmatch(_NUMBER, piece) or (piece[0] == "{" and piece[1:-1] in numbers):
            found.append(NUMBER)
        elif HOLE.search(piece) or re.fullmatch(_REST, piece) or piece.endswith("?"):
            return (*found, REST)
        else:
            found.append(re.sub(_PARAMETER, ANY, piece).lower())
    return tuple(found)
