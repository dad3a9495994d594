"""The routes of a Rails application, as `config/routes.rb` draws them and as its controllers serve them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.codebase.routes.route import Route, route_at, route_named
from interlock.languages.nodes import Node, field_text
from interlock.languages.selectors import select
from interlock.languages.source_file import SourceFile

_VERBS = ("get", "post", "put", "patch", "delete", "match")
_ACTIONS = {
    "index": ("get", False, ""),
    "create": ("post", False, ""),
    "new": ("get", False, "new"),
    "show": ("get", True, ""),
    "edit": ("get", True, "edit"),
    "update": ("patch put", True, ""),
    "destroy": ("delete", True, ""),
}
"""For each action of a resource: its methods, whether it is of one member, and the last segment of its path."""


class RailsRoute(NamedTuple):
    method: str
    path: str
    helper: str
    """Its name, as in `NAME_path`."""


class Place(NamedTuple):
    """What the blocks around a route put before its path and its name."""

    path: str = ""
    helper: str = ""

    def within(self, path: str, helper: str) -> "Place":
        return Place(f"{self.path}/{path}", _joined(self.helper, helper))


def routes_in(file: SourceFile) -> Iterator[Route]:
    """Yield each route twice: by its path, and by its helper's name."""
    for method, path, helper in rails_routes(file):
        yield route_at(method, path)
        yield route_named(method, helper)


def rails_routes(file: SourceFile) -> Iterator[RailsRoute]:
    """Yield the routes that a file draws, or that a controller's actions have by convention."""
    if re.search(r"(?:^|/)config/routes(?:/.*)?\.rb$", file.path):
        yield from _drawn(file.root, Place(), {})
    elif found := re.search(r"(?:^|/)app/controllers/(.*)_controller\.rb$", file.path):
        *namespaces, word = found[1].split("/")
        places = _places(Place("/".join(namespaces), "_".join(namespaces)), word, {}, is_single=False)
        for action in re.findall(r"(?m)^\s*def (\w+)", file.text):
            yield from _of_action(action, places) if action in _ACTIONS else ()


def _drawn(body: Node, place: Place, resource: dict[str, Place]) -> Iterator[RailsRoute]:
    """`resource` holds the `member` and `collection` places of the resource that the body belongs to."""
    for node in body.named_children():
        method = field_text(node, "method") if node.kind() == "call" else ""
        words = [_word(each) for each in select(node, "$arguments/*!pair")]
        options = {_word(each.child(0)): field_text(each, "value") for each in select(node, "$arguments/:pair")}
        inner, own = place, resource
        if method in ("resources", "resource"):
            for word in words:
                own = _places(place, word, options, is_single=method == "resource")
                inner = own["member"]
                for action in re.findall(r"\w\w+", options["only"]) if "only" in options else _ACTIONS:
                    if action in _ACTIONS and action not in options.get("except", ""):
                        yield from _of_action(action, own)
        elif method in ("namespace", "scope"):
            segment = _plain(options.get("path", "".join(words[:1])))
            inner = place.within(segment, _plain(options.get("as", segment if method == "namespace" else "")))
        elif method in resource:
            inner, own = resource[method], {"on": resource[method]}
        elif method == "root":
            yield RailsRoute("get", place.path, _joined(place.helper, "root"))
        elif method in _VERBS:
            on = resource.get(_plain(options.get("on", "on")))
            path = next(iter(words or options), "")  # `get "/a" => "b#c"` has its path as a key
            word = _plain(options.get("as", path)).strip("/").replace("/", "_").replace("-", "_")
            helper = _joined(word, on.helper) if on else _joined(place.helper, word)
            yield RailsRoute("*" if method == "match" else method, f"{(on or place).path}/{path}", helper)
        yield from _drawn(node, inner, own)


def _places(place: Place, word: str, options: dict[str, str], *, is_single: bool) -> dict[str, Place]:
    path, helper = _plain(options.get("path", word)), _plain(options.get("as", word))
    whole = place.within(path, helper)
    return {"collection": whole, "member": whole if is_single else place.within(f"{path}/:id", singular(helper))}


def _of_action(action: str, places: dict[str, Place]) -> Iterator[RailsRoute]:
    methods, is_of_a_member, segment = _ACTIONS[action]
    path = places["member" if is_of_a_member else "collection"].path
    helper = places["member" if is_of_a_member or segment else "collection"].helper
    for method in methods.split():
        yield RailsRoute(method, f"{path}/{segment}", _joined(segment, helper))


def singular(word: str) -> str:
    """Return the singular of a regular English plural."""
    return re.sub(r"(?<=ss|sh|ch|.x|us)es$|(?<!s)s$", "", re.sub("ies$", "y", word))


def _word(node: Node | None) -> str:
    return _plain(node.text()) if node else ""


def _plain(literal: str) -> str:
    """Return a string or a symbol without its quotes or its colon."""
    return literal.removeprefix(":").strip("\"'")


def _joined(*words: str) -> str:
    return "_".join(filter(None, words))
