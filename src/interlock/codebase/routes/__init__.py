"""The HTTP routes that source declares and that tests request. A framework is a module with a `routes_in`."""

import re
from collections.abc import Iterable, Iterator

from interlock.codebase.routes import aspnet, common, laravel, rails
from interlock.codebase.routes.route import ANY, METHODS, Route, route_at, route_named
from interlock.languages.source_file import SourceFile
from interlock.model.terms import Term

_READERS = (aspnet.routes_in, rails.routes_in, common.routes_in)
_HTTP_CLIENT_METHOD = r"(Get|Post|Put|Patch|Delete)(?:String|Stream|ByteArray|(?:From|As)Json|And\w+)?Async"
_READS_A_FILE = r"(?:load|read|getResource)\w* /.*\.\w+"
"""A call's name and its path, as in `getResource("/app.yaml")`."""


def declared_routes(file: SourceFile) -> set[Route]:
    """Return a file's routes, less any prefix that they are mounted under."""
    if laravel.has_routes(file):  # `common` would read them again, without the prefixes of their groups
        return set(laravel.routes_in(file))
    return {route for read in _READERS for route in read(file)}


def requested_routes(terms: Iterable[Term]) -> Iterator[Route]:
    """Yield the request of each call that is given a URL, its path, or a helper such as `orders_path`."""
    for call in (term for term in terms if term.kind == "call"):
        helper = re.fullmatch(r"(\w+)_(?:path|url)", call.arguments[0].title) if call.arguments else None
        if helper and re.fullmatch(f"{METHODS}|visit", call.title) and call.parts[0].kind == "name":
            yield route_named(call.title.replace("visit", "get"), helper[1])
        texts = [_text_of(argument) for argument in call.arguments]
        if call.title == "route" and call.parts[0].kind == "name" and texts:
            yield route_named(ANY, texts[0])
        verb = re.sub("(?:Json|As)+$", "", call.title)  # Laravel's `getJson`
        url = next((text for text in texts if re.match(r"\*?/|https?://", text)), None)
        by_http_client = re.fullmatch(_HTTP_CLIENT_METHOD, call.title)
        first = "".join(texts[:1])
        by_laravel = re.fullmatch(METHODS, verb) and (verb != call.title or first.startswith("api/"))
        if url is None and (by_http_client or by_laravel) and re.match(r"\w+/", first):  # under its base address
            url = texts[0]
        if url is not None and not re.fullmatch(_READS_A_FILE, f"{call.title} {url}"):
            options = (each.get("method") for each in (call, *call.arguments))
            words = [by_http_client[1] if by_http_client else verb]
            words += [each.name for each in (*call.arguments, *options) if each]
            methods = (word.lower().removeprefix("method") for word in words)
            method = next((each for each in methods if re.fullmatch(METHODS, each)), "get")
            yield route_at(method, re.sub(r"^(\*|https?://[^/]*)|[?#].*", "", url))


def closeness(route: Route, request: Route, home: SourceFile) -> int:
    """Return how many fixed segments of a request the route accounts for, or 0 if it does not serve it.

    The route may be mounted under a prefix, of which its file must then give some sign.
    """
    start = len(request.segments) - len(route.segments)
    pairs = list(zip(route.segments, request.segments[start:], strict=False))
    if route.method not in (ANY, request.method) or start < 0 or any(own not in (ANY, asked) for own, asked in pairs):
        return 0
    fixed = sum(own != ANY for own in route.segments)
    if not start:
        return 2 * fixed + (not route.segments)
    prefix = request.segments[start - 1]
    is_named = prefix.removesuffix("s") in home.path.lower() or re.search(
        rf"(?i)[/\"']{re.escape(prefix)}/?[\"']", home.text
    )
    return 2 * fixed + bool(is_named)


def _text_of(term: Term) -> str:
    """Return a string's value, with `*` for each piece that is worked out as the test runs."""
    if term.kind == "template" or (term.kind == "operator" and term.name == "+"):
        return re.sub(r"\*+", ANY, "".join(map(_text_of, term.parts)))
    if term.title in ("Sprintf", "format") and term.arguments:
        return re.sub(r"%\w|\{\w*\}", ANY, _text_of(term.arguments[0]))
    return term.name if term.is_scalar else ANY
