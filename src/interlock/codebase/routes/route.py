"""A route, in the one form in which every framework's routes and every test's requests are compared."""

import re
from typing import NamedTuple

ANY = "*"
METHODS = "get|post|put|patch|delete|head|options"


class Route(NamedTuple):
    method: str
    """In lower case, or `*` for any."""
    segments: tuple[str, ...]
    """Of its path, with `*` for a parameter."""


def route_at(method: str, path: str) -> Route:
    pieces = (piece for piece in path.lower().split("/") if piece and not piece.startswith("("))
    return Route(method, tuple(ANY if re.search(r"[{<:*%\[]|^\d+$", piece) else piece for piece in pieces))


def route_named(method: str, name: str) -> Route:
    """Return a route that is known by its name. No path has such a segment."""
    return Route(method, (f"/{name}",))
