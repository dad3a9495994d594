"""The routes that many frameworks declare alike: by a decorator or a call with a path, or by a file's place."""

import re
from collections.abc import Iterator

from interlock.codebase.routes.route import ANY, METHODS, Route, route_at
from interlock.languages.source_file import SourceFile

_DECLARATION = (
    rf"(?i)(?P<mark>@(?:\w+\.)*|#\[)?\b(?P<verb>{METHODS}|route|api_route|websocket|request|handle|handlefunc|all|path)"
    rf"(?:mapping)?(?:\(\s*(?:(?:value|path) *[=:] *)?(?:[\"'`](?:(?P<method>{METHODS}) )?(?P<path>[^\"'`\s]*)[\"'`]"
    r"(?=(?P<rest>[^\n]{0,200}))|\))|(?<=mapping)\s)"
)
_FILE_ROUTE = r"(?:^|/)(?:app|routes)/(.*)/(?:route|page|\+page|\+server)\.\w+$|(?:^|/)pages/(.*?)(?:/index)?\.\w+$"


def routes_in(file: SourceFile) -> Iterator[Route]:
    """Yield the routes that a file's text shows, in any language."""
    for match in re.finditer(_DECLARATION, file.text):
        verb, path, rest = match["verb"].lower(), match["path"] or "", match["rest"] or ""
        is_bare = file.text[match.start() - 1 : match.start()].isspace()
        has_block = is_bare and rest.startswith(") {") and re.fullmatch(METHODS, verb)  # Ktor's `get("/a") { … }`
        if match["mark"] or has_block or (rest.startswith((",", ").")) and (path.startswith("/") or verb == "path")):
            own = match["method"] or (verb if re.fullmatch(METHODS, verb) else "")
            methods = [own] if own else re.findall(rf"(?i)\b({METHODS})[\"'(]", rest) or [ANY]
            if verb == "request" and methods == [ANY]:  # the prefix of a controller
                continue
            yield from (route_at(method.lower(), path) for method in methods)
    yield from routes_by_place(file)


def routes_by_place(file: SourceFile) -> Iterator[Route]:
    """Yield the routes that a file serves by its path, as in Next.js and SvelteKit."""
    if place := re.search(_FILE_ROUTE, file.path):
        methods = re.findall(rf"export .*?\b({METHODS.upper()})\b", file.text) or [ANY]
        yield from (route_at(method.lower(), place[1] or place[2]) for method in methods)
