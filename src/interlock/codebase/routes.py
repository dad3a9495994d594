"""The HTTP routes that source declares and that tests request, read from their text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from interlock.codebase.aspnet_routes import aspnet_routes
from interlock.codebase.laravel_routes import has_laravel_routes, laravel_routes
from interlock.codebase.rails_routes import rails_routes
from interlock.languages.source_file import SourceFile
from interlock.model.terms import Term

_ANY = "*"
_METHODS = "get|post|put|patch|delete|head|options"
_DECLARATION = (
    rf"(?i)(?P<mark>@(?:\w+\.)*|#\[)?\b(?P<verb>{_METHODS}|route|api_route|websocket|request|handle|handlefunc|all|path)"
    rf"(?:mapping)?(?:\(\s*(?:(?:value|path) *[=:] *)?(?:[\"'`](?:(?P<method>{_METHODS}) )?(?P<path>[^\"'`\s]*)[\"'`]"
    r"(?=(?P<rest>[^\n]{0,200}))|\))|(?<=mapping)\s)"
)
_HTTP_CLIENT_METHOD = r"(Get|Post|Put|Patch|Delete)(?:String|Stream|ByteArray|(?:From|As)Json|And\w+)?Async"
_READS_A_FILE = r"(?:load|read|getResource)\w* /.*\.\w+"
"""A call's name and its path, as in `getResource("/app.yaml")`."""
_FILE_ROUTE = r"(?:^|/)(?:app|routes)/(.*)/(?:route|page|\+page|\+server)\.\w+$|(?:^|/)pages/(.*?)(?:/index)?\.\w+$"


class Route(NamedTuple):
    method: str
    """In lower case, or `*` for any."""
    segments: tuple[str, ...]
    """Of its path, with `*` for a parameter."""


def declared_routes(source_file: SourceFile) -> set[Route]:
    """Return a file's routes, less any prefix that they are mounted under."""
    if has_laravel_routes(source_file):
        found = list(laravel_routes(source_file))
        named = {_named(_ANY, each.name) for each in found if each.name}
        return named | {Route(each.method, _segments(each.path)) for each in found}
    routes = {Route(method, _segments(path)) for method, path in aspnet_routes(source_file)}
    for each in rails_routes(source_file):
        routes |= {Route(each.method, _segments(each.path)), _named(each.method, each.helper)}
    for match in re.finditer(_DECLARATION, source_file.text):
        verb, path, rest = match["verb"].lower(), match["path"] or "", match["rest"] or ""
        is_bare = source_file.text[match.start() - 1 : match.start()].isspace()
        has_block = is_bare and rest.startswith(") {") and re.fullmatch(_METHODS, verb)  # Ktor's `get("/a") { … }`
        if match["mark"] or has_block or (rest.startswith((",", ").")) and (path.startswith("/") or verb == "path")):
            own = match["method"] or (verb if re.fullmatch(_METHODS, verb) else "")
            methods = [own] if own else re.findall(rf"(?i)\b({_METHODS})[\"'(]", rest) or [_ANY]
            if verb == "request" and methods == [_ANY]:  # the prefix of a controller
                continue
            routes |= {Route(method.lower(), _segments(path)) for method in methods}
    if file := re.search(_FILE_ROUTE, source_file.path):
        methods = re.findall(rf"export .*?\b({_METHODS.upper()})\b", source_file.text) or [_ANY]
        routes |= {Route(method.lower(), _segments(file[1] or file[2])) for method in methods}
    return routes


def requested_routes(terms: Iterable[Term]) -> Iterator[Route]:
    """Yield the request of each call that is given a URL, its path, or a helper such as `orders_path`."""
    for call in (term for term in terms if term.kind == "call"):
        helper = re.fullmatch(r"(\w+)_(?:path|url)", call.arguments[0].title) if call.arguments else None
        if helper and re.fullmatch(f"{_METHODS}|visit", call.title) and call.parts[0].kind == "name":
            yield _named(call.title.replace("visit", "get"), helper[1])
        texts = [_text_of(argument) for argument in call.arguments]
        if call.title == "route" and call.parts[0].kind == "name" and texts:
            yield _named(_ANY, texts[0])
        verb = re.sub("(?:Json|As)+$", "", call.title)  # Laravel's `getJson`
        url = next((text for text in texts if re.match(r"\*?/|https?://", text)), None)
        by_http_client = re.fullmatch(_HTTP_CLIENT_METHOD, call.title)
        first = "".join(texts[:1])
        by_laravel = re.fullmatch(_METHODS, verb) and (verb != call.title or first.startswith("api/"))
        if url is None and (by_http_client or by_laravel) and re.match(r"\w+/", first):  # under its base address
            url = texts[0]
        if url is not None and not re.fullmatch(_READS_A_FILE, f"{call.title} {url}"):
            options = (each.get("method") for each in (call, *call.arguments))
            words = [by_http_client[1] if by_http_client else verb]
            words += [each.name for each in (*call.arguments, *options) if each]
            methods = (word.lower().removeprefix("method") for word in words)
            method = next((each for each in methods if re.fullmatch(_METHODS, each)), "get")
            yield Route(method, _segments(re.sub(r"^(\*|https?://[^/]*)|[?#].*", "", url)))


def closeness(route: Route, request: Route, home: SourceFile) -> int:
    """Return how many fixed segments of a request the route accounts for, or 0 if it does not serve it.

    The route may be mounted under a prefix, of which its file must then give some sign.
    """
    start = len(request.segments) - len(route.segments)
    pairs = list(zip(route.segments, request.segments[start:], strict=False))
    if route.method not in (_ANY, request.method) or start < 0 or any(own not in (_ANY, asked) for own, asked in pairs):
        return 0
    fixed = sum(own != _ANY for own in route.segments)
    if not start:
        return 2 * fixed + (not route.segments)
    prefix = request.segments[start - 1]
    is_named = prefix.removesuffix("s") in home.path.lower() or re.search(
        rf"(?i)[/\"']{re.escape(prefix)}/?[\"']", home.text
    )
    return 2 * fixed + bool(is_named)


def _named(method: str, helper: str) -> Route:
    """Return a route that is known by its name. No path has such a segment."""
    return Route(method, (f"/{helper}",))


def _segments(path: str) -> tuple[str, ...]:
    pieces = (piece for piece in path.lower().split("/") if piece and not piece.startswith("("))
    return tuple(_ANY if re.search(r"[{<:*%\[]|^\d+$", piece) else piece for piece in pieces)


def _text_of(term: Term) -> str:
    """Return a string's value, with `*` for each piece that is worked out as the test runs."""
    if term.kind == "template" or (term.kind == "operator" and term.name == "+"):
        return re.sub(r"\*+", _ANY, "".join(map(_text_of, term.parts)))
    if term.title in ("Sprintf", "format") and term.arguments:
        return re.sub(r"%\w|\{\w*\}", _ANY, _text_of(term.arguments[0]))
    return term.name if term.is_scalar else _ANY
