"""Reads the HTTP requests that code makes, and what it reads of their answers."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from interlock.codebase.bindings import bound_by, mentions
from interlock.codebase.expressions import HOLE, Expression, calls_in, hole
from interlock.codebase.routes.route import ANY, METHODS, Route
from interlock.codebase.routes.routers import router_of
from interlock.codebase.tree import Tree
from interlock.contracts.model import words_of
from interlock.languages.nodes import find_kinds, is_field
from interlock.languages.source_file import SourceFile

_LIBRARIES = ("fetch", "axios", "requests", "httpx", "aiohttp", "ky", "got", "superagent", "http", "net/http", "$")
_CLIENT_WORDS = frozenset(("client", "api", "http", "session", "request", "agent", "instance", "axios", "fetch", "ac"))
_NOT_CLIENTS = frozenset(("mock", "mocker", "nock", "respx", "responses", "cache", "redis", "s3", "router", "map"))
_IN_PROCESS = ("TestClient", "test_client", "APIClient", "supertest")
_SENDS = r"fetch|ofetch|\$fetch|useFetch|useSWR|axios|ky|got|request|stream|ajax|urlopen|NewRequest(?:WithContext)?"
_URL_KEYS = ("url", "path", "resource_path", "endpoint")
_BASE_KEYS = ("baseURL", "baseUrl", "base_url", "prefixUrl")
_SAME_DATA = ("filter", "find", "slice", "sort", "at", "catch", "raise_for_status")


class HttpRequest(NamedTuple):
    route: Route
    """Its method is `*` if that is not known."""
    host: str = ""
    """With its port. Empty for a relative URL, and for one whose start is not known."""
    base: str | None = None
    """If its start is not known, the names that the code has for it."""
    query: frozenset[str] | None = None
    """The parameters that it sends, if they are all known. So for `body`."""
    body: frozenset[str] | None = None
    line: int = 0


class _Sent(NamedTuple):
    """A call that sends a request, before its URL is taken apart."""

    method: str
    url: str
    line: int
    query: frozenset[str] | None = None
    body: frozenset[str] | None = None


def requests_in(tree: Tree, file: SourceFile) -> Iterator[tuple[Expression, HttpRequest]]:
    for call in calls_in(tree, file):
        if (sent := _sent_by(call)) and (request := _taken_apart(sent)):
            yield call, request


def field_reads(
    tree: Tree, file: SourceFile, names: Collection[str]
) -> Iterator[tuple[Expression, tuple[str, ...], Expression]]:
    """Yield each read of one of these fields in the JSON of an answer: the read, its path, and the request's call."""
    for read in _reads(tree, file, names):
        found = _from_answer(read, 12)
        if found and found[1][:1] == ("",) and found[1][-1] in names:
            yield read, found[1][1:], found[0]


# A call as a request


def _sent_by(call: Expression, depth: int = 2) -> _Sent | None:
    name = call.name.lstrip("_")
    verb = name.lower() if re.fullmatch(METHODS, name.lower()) else ""
    is_sender = bool(verb or re.fullmatch(_SENDS, name))
    if not is_sender and not re.search(r"""["'`]/|\}/""", call.node.text()[-2000:]):
        return None
    parent = call.node.parent()
    url, method, options = _parts(call, verb)
    if url is None or (parent and parent.kind() == "decorator") or "handler" in options:
        return None
    function = call.callee.origin if call.callee else None
    if function and function.kind == "function" and depth and (wrapped := _through(call, function, method, depth)):
        return wrapped._replace(line=url.line)
    is_described = bool(method) and any(options.get(key) is url for key in _URL_KEYS)  # as generated clients do
    if not (is_sender or is_described) or not (is_described or _is_client(call, verb)):
        return None
    base, client_options = _base_of(call, options)
    text = url.text if "://" in url.text or not base or url.text.startswith("\0") else _below(base, url.text)
    is_open = "..." in options or "params" in client_options or any(each.name == "URL" for each in url.trail())
    query = (
        None
        if is_open
        else _keys(next((options[key] for key in ("params", "query", "searchParams") if key in options), None))
    )
    default = ANY if "..." in options or base.startswith("\0") else "get"
    return _Sent(method or default, text, url.line, query, None if is_open else _body(call, verb, options))


def _below(base: str, path: str) -> str:
    return f"{base.rstrip('/')}/{path.lstrip('/')}"


def _parts(call: Expression, verb: str) -> tuple[Expression | None, str, dict[str, Expression]]:
    """Return a call's URL, its method if it gives one, and its options."""
    arguments, method = call.arguments[call.name.endswith("WithContext") :], verb
    if not verb and len(arguments) > 1 and (_method(arguments[0]) != ANY or call.name.startswith("NewRequest")):
        method, arguments = _method(arguments[0]), arguments[1:]
    elif call.name in ("request", "stream") and call.language == "python" and len(arguments) > 1:
        method, arguments = ANY, arguments[1:]
    config = next((each for each in arguments[:2] if each.kind == "object"), None)
    options = call.entries
    if config and (config is arguments[0] or "/" not in arguments[0].text):
        options, arguments = config.entries, []
    elif call.language == "javascript":
        index = 2 if verb in ("post", "put", "patch") and call.name.islower() else 1
        for given in arguments[index : index + 1]:
            known = given.contents or (given.entries if given.kind == "object" else None)
            options = {"...": given} if known is None else known
    url = next((options[key] for key in _URL_KEYS if key in options), None) if not arguments else arguments[0]
    given_method = options.get("method") or (options.get("type") if call.name == "ajax" else None)
    return url, method or (_method(given_method) if given_method else ""), options


def _method(value: Expression) -> str:
    word = (value.name.removeprefix("Method") if value.qualified else value.text).lower()
    return word if re.fullmatch(METHODS, word) else ANY


def _through(call: Expression, function: Expression, method: str, depth: int) -> _Sent | None:
    """Return the request that a function of the project makes with a path that it is given."""
    inner = (_sent_by(each, depth - 1) for each in calls_in(function.tree, function.file, function.node))
    passing = [each for each in inner if each and HOLE.search(each.url) and "/" not in each.url.rpartition("\1")[2]]
    if len(passing) != 1 or "/" not in (url := call.with_arguments(passing[0].url)) or url == passing[0].url:
        return None
    paths = (each.text for each in (*call.arguments, *call.entries.values()))
    if not any("/" in path and path in url for path in paths):
        return None
    return _Sent(method if method not in ("", ANY) else passing[0].method, url, 0)


def _names_of(value: Expression | None) -> list[str]:
    """Return what a receiver is called, where it is imported from, and what made it."""
    found: list[str] = []
    for step in value.trail() if value else ():
        made_by = step.callee or step.declared_type
        found += [step.name, *step.qualified[:1], *((made_by.name, *made_by.qualified[:1]) if made_by else ())]
        if step.kind == "operator":
            found += _names_of(step.field("right"))
        if step.kind == "call" and step.receiver:
            found.append(step.receiver.name)
    return [name for name in found if name]


def _is_client(call: Expression, verb: str) -> bool:
    if call.receiver is None:
        return not verb or bool(call.callee and call.callee.qualified[:1] in (("requests",), ("httpx",)))
    names = _names_of(call.receiver)
    words = {word for name in names for word in words_of(name)}
    has_handler = any(each.origin.kind == "function" for each in call.arguments[1:])
    if has_handler or words & _NOT_CLIENTS or "msw" in names or call.receiver.origin.kind == "object":
        return False
    if verb and router_of(call.receiver):
        return False
    return not verb or bool(words & _CLIENT_WORDS) or any(name in (*_LIBRARIES, "self", "this") for name in names)


def _base_of(call: Expression, options: dict[str, Expression]) -> tuple[str, dict[str, Expression]]:
    """Return what a call's client puts before a relative URL, and the options that the client was made with."""
    client = call.receiver or call.callee
    assert client is not None
    made = next((step for step in client.trail() if step.kind == "call" and not step.source), None)
    settings = (
        made.entries | {key: value for each in made.arguments for key, value in each.origin.entries.items()}
        if made
        else {}
    )
    given = next((each[key] for each in (options, settings) for key in _BASE_KEYS if key in each), None)
    if given:
        return given.text, settings
    names = _names_of(client)
    if default := re.search(r"\.defaults\.baseURL\s*=", call.file.text):
        nodes = (each for each in find_kinds(call.file.root, ["assignment_expression"]) if default[0] in each.text())
        return next((value.text for each in nodes if (value := call.at(each).field("right"))), hole("")), settings
    is_bare = client.name in (*_LIBRARIES, "window", "globalThis", "useSWR", "useFetch", "$fetch")
    if (is_bare and client.name != "axios" and client.kind == "name") or any(name in _IN_PROCESS for name in names):
        return "", settings
    return hole("" if call.tree.is_test(call.file.path) or call.receiver is None else client.name), settings


def _keys(value: Expression | None) -> frozenset[str] | None:
    contents = value.contents if value else {}
    return None if contents is None else frozenset(contents)


def _body(call: Expression, verb: str, options: dict[str, Expression]) -> frozenset[str] | None:
    given = options.get("json") or options.get("body") or (options.get("data") if call.language != "python" else None)
    if given is None and call.language == "javascript" and verb in ("post", "put", "patch") and "url" not in options:
        given = call.argument(1)
        is_options = given and {"json", "body"} & given.entries.keys()
        given = None if is_options else given
    if given and given.origin.name == "stringify":
        given = given.origin.argument(0)
    return _keys(given) if given else None


def _taken_apart(sent: _Sent) -> HttpRequest | None:
    path, _, query = sent.url.partition("#")[0].partition("?")
    start = re.match("(?:[\\w\0\1. ]+:)?//([^/]*)|((?:\0[^\1]*\1)+)(?=/|$)|(?=/)", path)
    if start is None:
        return None
    host, base, path = start[1] or "", start[2], path[start.end() :]
    if HOLE.search(host.partition(":")[0]) or (host.endswith("\1") and ":" not in host):
        host, base = "", host
    path, endings = re.subn("(?<=\\w)\0[^\1]*\1$", "", path)  # as in `/orders${query}`
    pieces = (re.sub(r"\{\w*\}|^:\w+$", ANY, each) for each in HOLE.sub(ANY, path).lower().split("/") if each)
    names = [each.partition("=")[0] for each in query.split("&") if each]
    is_known = sent.query is not None and not endings and not any(map(HOLE.search, names))
    asked = (sent.query or frozenset()).union(names) if is_known else None
    base = None if base is None else re.sub("[\0\1]", " ", base)
    return HttpRequest(Route(sent.method, tuple(pieces)), HOLE.sub("", host), base, asked, sent.body, sent.line)


# Reads of an answer


def _reads(tree: Tree, file: SourceFile, names: Collection[str]) -> Iterator[Expression]:
    assert file.language is not None
    strings = find_kinds(file.root, ["string"]) if file.language.name != "go" else []
    quoted = [node for node in strings if node.text()[1:-1] in names]
    for node in (*quoted, *(each for name in names for each in mentions(file, name))):
        parent = node.parent()
        assert parent is not None
        whole = parent.parent()
        if parent.kind() == "object_pattern" or (parent.kind() == "pair_pattern" and is_field(parent, "key", node)):
            variable = Expression(
                tree, file, parent.field("value") or node if parent.kind() == "pair_pattern" else node
            )
            yield from _pattern_read(variable)
        elif parent.kind() == "argument_list" and whole and Expression(tree, file, whole).name == "get":
            yield Expression(tree, file, whole)
        elif (read := Expression(tree, file, parent)).kind == "member" and read.name == node.text().strip("\"'"):
            is_written = whole and "assignment" in whole.kind() and is_field(whole, "left", parent)
            yield from [] if is_written else [read]


def _pattern_read(variable: Expression) -> Iterator[Expression]:
    bound = bound_by(variable.node)
    if bound and bound.value and bound.key:
        yield variable.implied("member", bound.key, variable.at(bound.value))


def _from_answer(value: Expression, depth: int) -> tuple[Expression, tuple[str, ...]] | None:
    """Return the request that a value comes from, and the members that lead to it. An empty name is the JSON body."""
    for step in value.trail() if depth else ():
        if step.kind == "call" and _sent_by(step):
            return step, ()
        if step.kind == "call" and step.name == "then" and step.arguments:
            results = step.arguments[0].returned if step.arguments[0].kind == "function" else []
            return _from_answer(results[0], depth - 1) if len(results) == 1 else None
        if step.source is None and step.receiver and (found := _from_answer(step.receiver, depth - 1)):
            names = _member_taken(step, is_parsed=bool(found[1]))
            return None if names is None else (found[0], (*found[1], *names))
    return None


def _member_taken(step: Expression, *, is_parsed: bool) -> tuple[str, ...] | None:
    if step.kind == "element" or (step.kind == "call" and step.name in _SAME_DATA):
        return ()
    if not is_parsed:
        return ("",) if (step.kind, step.name) in (("call", "json"), ("member", "data")) else None
    if step.kind == "call":
        return (step.arguments[0].text,) if step.name == "get" and step.arguments else None
    return (step.name,)
