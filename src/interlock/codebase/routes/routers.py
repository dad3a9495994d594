"""Reads the routers of one file, with their routes and what is mounted on them.

FastAPI, Flask, Express, Hono and Go's `net/http` build them by calls, and Django by lists.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.codebase.bindings import mentions
from interlock.codebase.expressions import HOLE, Expression, calls_in, hole
from interlock.codebase.routes.operation import Payloads
from interlock.codebase.routes.payloads import payloads_of
from interlock.codebase.routes.route import ANY, METHODS
from interlock.codebase.tree import Tree
from interlock.languages.nodes import enclosing, field_text
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import

_APPLICATIONS = ("FastAPI", "Flask", "Quart", "express", "Express", "Hono", "OpenAPIHono", "NewServeMux", "ServeMux")
_PARTS = {"APIRouter": "prefix", "Blueprint": "url_prefix", "Router": "prefix"}
"""The routers that serve nothing until they are mounted, each with its option for a prefix."""
_PYTHON_ROUTES = f"{METHODS}|route|api_route|add_api_route|add_url_rule|add_route"
_PYTHON_MOUNTS = {"include_router": "prefix", "register_blueprint": "url_prefix"}
_CHAINED = f"{METHODS}|all|on|use|route|basePath|onError|notFound"
_UNKNOWN = hole("")


class Router(NamedTuple):
    id: str
    """Its file and its variable, so that it is the same on both sides of a change."""
    maker: str = ""
    """Its class or function. Empty where the code does not show it."""
    prefix: str = ""
    port: str = ""

    @property
    def is_application(self) -> bool:
        return self.maker in _APPLICATIONS


class DeclaredRoute(NamedTuple):
    router: Router
    method: str
    path: str
    line: int
    payloads: Payloads = Payloads()


class Mount(NamedTuple):
    router: Router
    prefix: str
    child: Router | None
    """None if it cannot be followed."""
    line: int
    replaces_prefix: bool = False
    may_be_middleware: bool = False


Declared = DeclaredRoute | Mount


def declared_in(tree: Tree, file: SourceFile) -> list[Declared]:
    assert file.language is not None
    read = {"python": _python, "javascript": _javascript, "go": _go}[file.language.name]
    found = [each for call in calls_in(tree, file) for each in read(call)]
    return found + list(_django(tree, file)) if "urlpatterns" in file.text and read is _python else found


def unfollowed_calls(tree: Tree, file: SourceFile, declared: list[Declared]) -> list[Expression]:
    """Return the calls that may add routes unseen: one that is given a router, or a router's computed method."""
    lines = {each.line for each in declared}
    found = []
    for call in calls_in(tree, file):
        is_computed = call.callee is not None and call.callee.kind == "element"
        given = [*call.arguments, call.callee.receiver] if call.callee and is_computed else call.arguments
        if call.line not in lines and any(map(router_of, given)):
            found.append(call)
    return found


def router_of(value: Expression | None) -> Router | None:
    """Return the router that an expression gives, if the code shows one."""
    for step in value.trail() if value else ():
        maker = step.callee.qualified[-1:] if step.callee else ()
        name = next((each for each in (step.name, *maker) if each in _APPLICATIONS or each in _PARTS), "")
        if step.kind == "call" and name:
            return _made(step, name)
        if step.kind == "call" and step.language == "javascript" and re.fullmatch(_CHAINED, step.name):
            parent = router_of(step.receiver)
            has_prefix = step.name in ("basePath", "route") and len(step.arguments) == 1
            return parent._replace(prefix=parent.prefix + step.arguments[0].text) if parent and has_prefix else parent
    kind = value.origin.declared_type if value else None
    is_application = value and kind and kind.name in _APPLICATIONS and kind.name != "Hono"
    return Router(f"{value.file.path} parameter", kind.name) if value and kind and is_application else None


def _made(call: Expression, maker: str) -> Router:
    holder = enclosing(call.node, ("assignment", "variable_declarator", "short_var_declaration"))
    function = enclosing(call.node, ("function_definition", "function_declaration", "method_declaration"))
    names = (field_text(each, "left") or field_text(each, "name") for each in (function, holder) if each)
    options = call.entries | next((each.entries for each in call.arguments if each.kind == "object"), {})
    prefix = options.get(_PARTS.get(maker, ""))
    port = re.search(r'\b(?:listen\(|ListenAndServe\("[\w.]*:|run\(.*\bport=)(\d+)', call.file.text)
    text = prefix.text if prefix else _UNKNOWN if "..." in options and maker in _PARTS else ""
    return Router(" ".join([call.file.path, *names]), maker, text, port[1] if port else "")


def _unknown_router(call: Expression) -> Router:
    return Router(f"{call.file.path} {call.receiver.name if call.receiver else ''}")


def _methods(value: Expression | None, default: str) -> list[str]:
    listed = (value.origin.arguments if value.origin.kind == "list" else [value]) if value else []
    texts = [each.name.removeprefix("Method") if each.name.startswith("Method") else each.text for each in listed]
    return [text.lower() if re.fullmatch(METHODS, text.lower()) else ANY for text in texts] or [default]


# FastAPI and Flask


def _python(call: Expression) -> Iterator[Declared]:
    if call.name in _PYTHON_MOUNTS or (call.name == "mount" and router_of(call.receiver)):
        is_mount = call.name == "mount"
        prefix = call.argument(0, "path") if is_mount else call.entries.get(_PYTHON_MOUNTS[call.name])
        child = router_of(call.argument(int(is_mount), "app", "router", "blueprint"))
        text = prefix.text if prefix else _UNKNOWN if "..." in call.entries else ""
        replaces = call.name == "register_blueprint" and prefix is not None
        yield Mount(router_of(call.receiver) or _unknown_router(call), text, child, call.line, replaces, is_mount)
    elif call.receiver and re.fullmatch(_PYTHON_ROUTES, call.name):
        yield from _python_route(call)
    elif call.name in ("add_resource", "register") and any(each.text.startswith("/") for each in call.arguments[:2]):
        path = next(each.text for each in call.arguments[:2] if each.text.startswith("/"))
        yield DeclaredRoute(_unknown_router(call), ANY, path, call.line)


def _python_route(call: Expression) -> Iterator[DeclaredRoute]:
    parent = call.node.parent()
    decorated = parent.parent() if parent and parent.kind() == "decorator" else None
    path = call.argument(0, "path", "rule")
    if path is None or not (decorated or call.name.startswith("add_") or (parent and parent.kind() == "call")):
        return
    router = router_of(call.receiver)
    if router is None and not path.text.startswith("/"):
        return
    handler = call.at(decorated).field("definition") if decorated else call.argument(1, "view_func", "endpoint")
    is_function = handler is not None and handler.origin.kind == "function"
    payloads = payloads_of(handler, call, is_fastapi=router is not None and router.maker in ("FastAPI", "APIRouter"))
    is_verb = re.fullmatch(METHODS, call.name)
    default = "get" if is_function and "..." not in call.entries else ANY
    for method in [call.name] if is_verb else _methods(call.entries.get("methods"), default):
        yield DeclaredRoute(router or _unknown_router(call), method, path.text, call.line, payloads)


# Express and Hono


def _javascript(call: Expression) -> Iterator[Declared]:
    if not (call.receiver and call.arguments and re.fullmatch(f"{METHODS}|all|on|use|route", call.name)):
        return
    router = router_of(call.receiver)
    if call.name in ("use", "route"):
        yield from _javascript_mounts(call, router)
        return
    methods = _methods(call.arguments[0], ANY) if call.name == "on" else [call.name.replace("all", ANY)]
    first, *handlers = call.arguments[call.name == "on" :] or call.arguments
    paths = [each.text for each in (first.origin.arguments if first.origin.kind == "list" else [first])]
    if router and not (handlers and paths and paths[0].startswith(("/", "*"))) and _is_chained(call, router):
        paths, handlers = [_chained_path(call)], call.arguments
    is_handled = handlers and handlers[-1].origin.kind == "function" and all(each[:1] == "/" for each in paths)
    is_named = re.fullmatch(r"(?i)\w*(?:app|router|routes|server|fastify)", call.receiver.name)
    if handlers and (router or (call.name != "on" and is_handled and is_named)):
        payloads, line = payloads_of(handlers[-1], call), first.line
        for method in methods:
            yield from (DeclaredRoute(router or _unknown_router(call), method, each, line, payloads) for each in paths)


def _is_chained(call: Expression, router: Router) -> bool:
    """Return whether a route has no path of its own, as in `router.route("/a").get(…)`."""
    is_after_a_call = call.receiver is not None and call.receiver.origin.kind == "call"
    return is_after_a_call and bool(call.receiver and re.fullmatch(f"{METHODS}|all|route", call.receiver.origin.name))


def _chained_path(call: Expression) -> str:
    """Return the path that Hono takes from the route before. Express's is already the router's prefix."""
    link = call.receiver
    while link and link.kind == "call" and link.name != "route":
        if len(link.arguments) > 1 and link.arguments[0].text.startswith("/"):
            return link.arguments[0].text
        link = link.receiver
    return ""


def _javascript_mounts(call: Expression, router: Router | None) -> Iterator[Mount]:
    first, *rest = call.arguments
    has_path = bool(rest) and router_of(first) is None and first.origin.kind not in ("function", "call")
    has_path = has_path or (bool(rest) and first.text.startswith("/"))
    prefixes = [each.text for each in (first.origin.arguments if first.origin.kind == "list" else [first])]
    given = [item for each in call.arguments for item in (each.arguments if each.kind == "list" else [each])]
    children: list[Router | None] = [child for each in given if (child := router_of(each))]
    last = given[-1].origin if given else first
    is_middleware = last.kind == "function" or bool((last.callee or last).qualified) or last.kind == "string"
    if not children and router and (has_path or not is_middleware) and last.kind != "string":
        children = [None]
    for prefix in prefixes if has_path else [""]:
        for child in children:
            yield Mount(router or _unknown_router(call), prefix, child, call.line, may_be_middleware=call.name == "use")


# Go


def _go(call: Expression) -> Iterator[Declared]:
    is_verb = re.fullmatch(METHODS, call.name.lower()) and call.receiver and not call.receiver.qualified
    if len(call.arguments) < 2 or not (call.name in ("Handle", "HandleFunc") or is_verb):
        return
    pattern = re.fullmatch(r"(?s)(?:(\S+) +)?[\w.]*(.*)", call.arguments[0].text)
    assert pattern is not None
    if is_verb:  # another library's router, whose groups are not followed
        if call.arguments[0].text.startswith("/") and call.arguments[1].kind != "string":
            yield DeclaredRoute(_unknown_router(call), call.name.lower(), call.arguments[0].text, call.line)
        return
    is_default = call.receiver is not None and call.receiver.qualified == ("net/http",)
    router = Router("net/http", "ServeMux") if is_default else router_of(call.receiver) or _unknown_router(call)
    word, path = HOLE.sub(lambda each: each[1].rpartition("Method")[2], pattern[1] or "").lower(), pattern[2]
    prefix, child = _go_handler(call.arguments[1])
    if child or (prefix and "FileServer" not in call.node.text()):
        yield Mount(router, prefix, child, call.line)
    else:
        method = word if re.fullmatch(METHODS, word) else ANY
        yield DeclaredRoute(router, method, f"{path}*" if path.endswith("/") else path, call.line)


def _go_handler(handler: Expression, depth: int = 4) -> tuple[str, Router | None]:
    """Return the prefix that is stripped on the way through a handler's wrappers, and the router inside them."""
    if router := router_of(handler):
        return "", router
    call = next((step for step in handler.trail() if step.kind == "call"), None)
    if call is None or not depth:
        return "", None
    if call.name == "StripPrefix" and len(call.arguments) == 2:
        prefix, child = _go_handler(call.arguments[1], depth - 1)
        return call.arguments[0].text + prefix, child
    return next((found for each in call.arguments if any(found := _go_handler(each, depth - 1))), ("", None))


# Django


def _django(tree: Tree, file: SourceFile) -> Iterator[Declared]:
    router = _urlconf(file)
    for node in mentions(file, "urlpatterns"):
        statement = enclosing(node, ("assignment", "augmented_assignment", "call"))
        if statement and statement.text().startswith("urlpatterns") and statement.range().start == node.range().start:
            whole = Expression(tree, file, statement)
            for value in whole.arguments[-1:] if whole.kind == "call" else filter(None, [whole.field("right")]):
                yield from _patterns(value, router, "")


def _urlconf(file: SourceFile) -> Router:
    return Router(file.path, "urlpatterns")


def _patterns(value: Expression, router: Router, prefix: str, depth: int = 12) -> Iterator[Declared]:
    if value.name == "urlpatterns" and value.kind == "name" and not value.imported:
        return
    found = value.origin
    if depth and found.kind in ("list", "operator"):
        for each in found.arguments if found.kind == "list" else filter(None, map(found.field, ("left", "right"))):
            yield from _patterns(each, router, prefix, depth - 1)
    elif depth and found.name in ("path", "re_path", "url") and len(found.arguments) > 1:
        written, view = found.arguments[0].text, found.arguments[1]
        path = prefix + (written if found.name == "path" else _from_regex(written))
        if view.kind == "call" and view.name == "include" and view.arguments:
            yield from _included(view.arguments[0], router, path, depth - 1)
        elif view.name == "urls":
            yield Mount(router, path, None, found.line, may_be_middleware=True)
        else:
            yield DeclaredRoute(router, ANY, path, found.line, payloads_of(view, found))
    elif found.name == "urls" and found.receiver:
        yield from _viewsets(found.receiver, router, prefix)
    elif found.name != "static":
        yield Mount(router, prefix, None, value.line)


def _included(value: Expression, router: Router, prefix: str, depth: int) -> Iterator[Declared]:
    value = value.arguments[0] if value.node.kind() == "tuple" and value.arguments else value
    module = value.module(Import(value.text, "", "", 0)) if value.origin.kind == "string" else value.origin
    if module is None:  # another project's
        yield Mount(router, prefix, None, value.line, may_be_middleware=True)
    elif module.kind == "module":
        yield Mount(router, prefix, _urlconf(module.file), value.line)
    else:
        yield from _patterns(value, router, prefix, depth)


def _viewsets(registry: Expression, router: Router, prefix: str) -> Iterator[Declared]:
    """Yield all that lies below each prefix that a router of Django REST framework registers."""
    made = registry.origin
    calls = [each for each in calls_in(made.tree, made.file) if each.name == "register" and each.receiver]
    paths = [each.argument(0, "prefix") for each in calls if each.receiver and each.receiver.origin.node == made.node]
    for path in filter(None, paths):
        line = path.line if made.file is registry.file else registry.line
        yield DeclaredRoute(router, ANY, f"{prefix}{_from_regex(path.text)}/*", line)
    if not paths:
        yield Mount(router, prefix, None, registry.line)


def _from_regex(pattern: str) -> str:
    path = re.sub(r"\(\?P<(\w+)>(?!\.[*+])[^()]*\)", r"<\1>", pattern.strip("^$")).replace("/?", "/")
    return re.sub(r"[^/]*[\\\[+*?].*", "*", path.replace("\\.", ".").replace("\\-", "-"))
