"""Decides whether an operation serves a request, and whether the request is meant for this service at all."""

import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase

from interlock.codebase.routes.operation import NUMBER, REST, Operation
from interlock.codebase.routes.route import ANY
from interlock.contracts.model import words_of
from interlock.contracts.requests import HttpRequest

_LOCAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "[::1]", "testserver", "test", "host.docker.internal")
_PRIVATE_HOST = r"[\w-]+|.*\.(?:local|internal|svc|localhost)"
_PLAIN_WORDS = """
    api app async axios backend base cfg client cls conf config configuration const constants ctx default dev domain
    endpoint env environ environment expo fetch get getenv global host hostname href http https httpx import instance
    live local location main meta next nuxt options opts origin os path port prefix private process prod props
    protocol public react request requests rest root scheme self server service session settings str string sync test
    this trim uri url vite vue window
"""
"""The words of a name such as `VITE_API_URL`, which says nothing of whose address it holds."""


class Fit(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """It fits if something that the code does not show has the right value."""
    CERTAIN = 2


def fit(operation: Operation, request: HttpRequest) -> Fit:
    method, own, asked = operation.route.method, operation.route.segments, request.route.segments
    if ANY not in (method, request.route.method) and request.route.method not in (method, method == "get" and "head"):
        return Fit.NONE
    is_fallback = own == (REST,)
    best = Fit.CERTAIN if operation.is_anchored and not operation.is_vague and not is_fallback else Fit.POSSIBLE
    found = min(best, _path_fit(own, asked))
    for start in range(1, len(own)) if request.base is not None else ():
        if start == operation.base:
            found = max(found, _path_fit(own[start:], asked))
        elif fixed_segments(own[start : start + 1]):
            found = max(found, min(Fit.POSSIBLE, _path_fit(own[start:], asked)))
    for start in range(1, len(asked) + 1) if not operation.is_anchored else ():
        found = max(found, min(Fit.POSSIBLE, _path_fit(own, asked[start:])))
    return found


def fixed_segments(segments: Sequence[str]) -> list[str]:
    return [each for each in segments if ANY not in each and each != NUMBER]


def _path_fit(own: Sequence[str], asked: Sequence[str]) -> Fit:
    if own and own[-1] == REST:
        own, asked = own[:-1], asked[: len(own) - 1]
    if len(own) != len(asked):
        return Fit.NONE
    found = Fit.CERTAIN
    for mine, given in zip(own, asked, strict=True):
        if mine in (given, ANY) or (mine == NUMBER and re.fullmatch(r"[\d.*-]+|[\da-f-]{32,36}", given)):
            continue
        if ANY in mine and fnmatchcase(given, mine):
            continue
        if ANY not in given or not (mine == NUMBER or fnmatchcase(mine, given)):
            return Fit.NONE
        found = Fit.POSSIBLE
    return found


def doubt_about_address(request: HttpRequest, operation: Operation, names: Collection[str]) -> str | None:
    """Return why a request may be for another service: nothing if it is for this one, None if it plainly is not.

    `names` are what this service may be called.
    """
    own = {word.removesuffix("s") for name in (*names, operation.service) for word in words_of(name)}
    own -= set(_PLAIN_WORDS.split())
    if request.base is not None:
        return "" if _may_name(request.base, own) else f"`{request.base.split()[0]}` may be another service's address"
    host, _, port = (
        re.sub(r".*@", "", request.host).lower().partition(":") if "]" not in request.host else ("[::1]", "", "")
    )
    servers = [each.lower().partition(":") for each in operation.servers]
    if host in _LOCAL_HOSTS:
        ports = {each[2] for each in servers if each[2]}
        return f"another service may listen on port {port}" if port and ports and port not in ports else ""
    if not host or any(host == each[0] for each in servers):
        return ""
    if re.fullmatch(_PRIVATE_HOST, host):
        return "" if _may_name(host.partition(".")[0], own) else None
    is_named = any(word.removesuffix("s") in own for word in words_of(host.partition(".")[0]))
    return f"{host} may be another service" if is_named else None


def _may_name(text: str, own: Collection[str]) -> bool:
    """Words of a letter or two, such as a Go receiver's, name nothing."""
    words = {word for word in words_of(text) if len(word) > 2 and not word.isdigit()} - set(_PLAIN_WORDS.split())
    return not words or any(word.removesuffix("s") in own for word in words)
