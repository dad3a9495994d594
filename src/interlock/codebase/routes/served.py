"""The operations that a tree's code serves: each route under the prefixes of the routers that it is mounted on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set

from interlock.codebase.bindings import is_readable
from interlock.codebase.expressions import HOLE, hole
from interlock.codebase.routes.operation import REST, Operation, segments_of
from interlock.codebase.routes.route import ANY, Route
from interlock.codebase.routes.routers import Declared, DeclaredRoute, Mount, Router, declared_in
from interlock.codebase.tree import Tree

_UNKNOWN = hole("")


def declarations(tree: Tree, path: str) -> list[Declared]:
    return tree.derive(_declarations, path)


def _declarations(tree: Tree, path: str) -> list[Declared]:
    file = tree.file(path)
    return declared_in(tree, file) if file and is_readable(file) else []


class RouteTable:
    """The routers of some files, joined up."""

    def __init__(self, tree: Tree, paths: Iterable[str]) -> None:
        self._tree = tree
        self._declared = [(path, each) for path in paths for each in declarations(tree, path)]
        self._mounts: dict[str, list[Mount]] = defaultdict(list)
        for _, each in self._declared:
            if isinstance(each, Mount):
                self._mounts[each.child.id if each.child else ""].append(each)

    def unmounted_since(self, old: "RouteTable") -> set[str]:
        """Return the routers that were mounted and plainly no longer are."""
        known = {(each.router.id, each.prefix) for each in old._mounts[""]}
        if any(not each.may_be_middleware or (each.router.id, each.prefix) not in known for each in self._mounts[""]):
            return set()
        return {name for name, mounts in old._mounts.items() if name and mounts and not self._mounts.get(name)}

    def operations(self, unmounted: Set[str] = frozenset()) -> list[Operation]:
        found = []
        for path, each in self._declared:
            for prefix, port in self._prefixes(each.router, unmounted):
                if isinstance(each, DeclaredRoute):
                    found.append(_operation(each, prefix, path)._replace(servers=(f":{port}",) if port else ()))
                elif each.child is None:
                    below = DeclaredRoute(each.router, ANY, f"{each.prefix}/*", each.line)
                    found.append(_operation(below, prefix, path)._replace(is_vague=True))
        return found

    def _prefixes(self, router: Router, unmounted: Set[str], below: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
        """Yield each path at which a router is served, with its application's port."""
        mounts = [each for each in self._mounts.get(router.id, []) if each.router.id not in (*below, router.id)]
        for mount in mounts:
            own = "" if mount.replaces_prefix else router.prefix
            for above, port in self._prefixes(mount.router, unmounted, (*below, router.id)):
                yield f"{above}/{mount.prefix}/{own}", port
        if not mounts and router.id not in unmounted:
            yield router.prefix if self._is_root(router) else f"{_UNKNOWN}/{router.prefix}", router.port

    def _is_root(self, router: Router) -> bool:
        if router.maker == "urlpatterns":  # a project's, unless it lies in one of Django's apps
            folder = router.id.rpartition("/")[0]
            is_in_an_app = any(self._tree.exists(f"{folder}/{name}.py") for name in ("apps", "models"))
            return not is_in_an_app or self._tree.exists(f"{folder}/settings.py")
        may_be_a_part = router.maker in ("Hono", "OpenAPIHono", "NewServeMux", "ServeMux") and router.id != "net/http"
        hidden = (each for each in self._mounts[""] if not each.may_be_middleware and each.router.id != router.id)
        if router.id.endswith(" parameter") and router.maker == "ServeMux":
            hidden = (each for mounts in self._mounts.values() for each in mounts if each.prefix)
        is_hidden = may_be_a_part and any(each.router.maker.endswith(router.maker[-4:]) for each in hidden)
        return router.is_application and not is_hidden


def _operation(route: DeclaredRoute, prefix: str, path: str) -> Operation:
    """Return a route under a prefix. Only what follows the last unknown piece of the prefix is kept."""
    own = route.path
    if HOLE.fullmatch(own):
        return _operation(route._replace(path="*"), prefix, path)._replace(is_vague=True)
    whole = f"{prefix}/{own}" if own else prefix.rstrip("/")
    holes = [each for each in HOLE.finditer(whole) if each.start() <= len(prefix) + 1]
    known = whole[holes[-1].end() :] if holes else whole
    segments = segments_of(known, route.payloads.numbers)
    in_path = re.findall(r"\{(\w+)", whole)
    payloads = route.payloads._replace(query=frozenset() if holes else route.payloads.query.difference(in_path))
    written = ("…" if holes else "") + re.sub("//+", "/", "/" + HOLE.sub("…", known))
    is_vague = bool(HOLE.search(known)) or (REST in segments and "(" in known)
    return Operation(Route(route.method, segments), written, path, route.line, payloads, not holes, is_vague)
