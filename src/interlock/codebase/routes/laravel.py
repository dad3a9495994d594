"""The routes of a Laravel application, as its `Route::` statements declare them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.codebase.routes.route import ANY, Route, route_at, route_named
from interlock.languages.nodes import Node, field_text, find_kinds
from interlock.languages.selectors import name_from, select, unquoted
from interlock.languages.source_file import SourceFile

_METHODS = {verb: verb for verb in ("get", "post", "put", "patch", "delete", "options")}
_METHODS |= {"view": "get", "inertia": "get", "livewire": "get", "redirect": "*", "permanentRedirect": "*", "any": "*"}
_ACTIONS = {
    "index": ("get", ""),
    "store": ("post", ""),
    "create": ("get", "/create"),
    "show": ("get", "/{id}"),
    "edit": ("get", "/{id}/edit"),
    "update": ("put patch", "/{id}"),
    "destroy": ("delete", "/{id}"),
}
"""For each action of a resource: its methods, and the end of its path."""

Links = dict[str, Node]
"""The calls of one `Route::a()->b()` chain, by name."""


class LaravelRoute(NamedTuple):
    method: str
    path: str
    name: str
    """As in `route('NAME')`, or empty."""


def has_routes(file: SourceFile) -> bool:
    return file.path.endswith(".php") and "Route::" in file.text and not file.why_unreadable


def routes_in(file: SourceFile) -> Iterator[Route]:
    """Yield a file's routes, under the prefixes of the groups around them."""
    for start in find_kinds(file.root, ["scoped_call_expression"]):
        if field_text(start, "scope").rpartition("\\")[2] == "Route":
            groups = [_links_of(each) for each in select(start, "$^^:anonymous_function:arrow_function/^/^/^")]
            links = _links_of(start)
            path = "".join(f"/{_option(each, 'prefix')}" for each in (*groups, links))
            name = "".join(_option(each, "name") or _option(each, "as") for each in groups)
            for route in _declared(links):
                yield route_at(route.method, f"{path}/{route.path}")
                if route.name:
                    yield route_named(ANY, name + route.name)


def _links_of(link: Node) -> Links:
    """Return the whole chain that a call is a link of."""
    while (outer := link.parent()) and outer.field("object") == link:
        link = outer
    links = {field_text(link, "name"): link}
    while inner := link.field("object"):
        link = inner
        links[field_text(link, "name")] = link
    return links


def _option(links: Links, key: str) -> str:
    """Return what `->prefix('a')` or `group(['prefix' => 'a'], …)` sets."""
    if key in links:
        return name_from(links[key], "$arguments/0")
    entries = select(links["group"], "$arguments/0/:array_creation_expression/*") if "group" in links else []
    return next((name_from(each, "$1") for each in entries if name_from(each, "$0") == key), "")


def _strings(call: Node, selector: str) -> list[str]:
    return [unquoted(each.text()) for each in select(call, f"{selector}/**:string:encapsed_string")]


def _declared(links: Links) -> Iterator[LaravelRoute]:
    for word, call in links.items():
        if word in _METHODS:
            yield LaravelRoute(_METHODS[word], name_from(call, "$arguments/0"), _option(links, "name"))
        elif word == "match":
            for method in _strings(call, "$arguments/0"):
                yield LaravelRoute(method.lower(), name_from(call, "$arguments/1"), _option(links, "name"))
        elif re.fullmatch("(?:r|apiR)esources?", word):
            for resource in _strings(call, "$arguments/0"):
                yield from _of_resource(resource, links, has_forms=not word.startswith("api"))


def _of_resource(resource: str, links: Links, *, has_forms: bool) -> Iterator[LaravelRoute]:
    only = _strings(links["only"], "$arguments") if "only" in links else list(_ACTIONS)
    left_out = _strings(links["except"], "$arguments") if "except" in links else []
    for action, (methods, end) in _ACTIONS.items():
        if action in only and action not in left_out and (has_forms or action not in ("create", "edit")):
            for method in methods.split():
                yield LaravelRoute(method, resource.replace(".", "/{id}/") + end, f"{resource}.{action}")
