"""Compares the HTTP operations before and after a change, and finds the requests that no longer work."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from interlock.codebase.bindings import FUNCTIONS, is_readable, span
from interlock.codebase.expressions import Expression, calls_in
from interlock.codebase.generated import is_generated
from interlock.codebase.routes import declared_routes
from interlock.codebase.routes.common import routes_by_place
from interlock.codebase.routes.operation import NUMBER, REST, Fields, Operation
from interlock.codebase.routes.route import ANY, Route
from interlock.codebase.routes.routers import Mount, unfollowed_calls
from interlock.codebase.routes.served import RouteTable, declarations
from interlock.codebase.tree import Tree
from interlock.contracts import touched
from interlock.contracts.matching import Fit, doubt_about_address, fit, fixed_segments
from interlock.contracts.model import Break, ContractSearch, Location, Searched, spellings, words_of
from interlock.contracts.openapi import read_openapi
from interlock.contracts.requests import HttpRequest, field_reads, requests_in
from interlock.languages.nodes import enclosing, field_text, find_kinds, parts
from interlock.languages.source_file import SourceFile

_EXPECTS_FAILURE = r"\b(?:400|404|405|410|422)\b|NOT_FOUND|NotFound|NOT_ALLOWED|UNPROCESSABLE"


class _OperationLoss(NamedTuple):
    operation: Operation
    kind: str
    """`gone`, `query`, `body` or `response`."""
    names: tuple[str, ...]
    """The parameter or field that is now required, or the path to the field that is no longer answered."""
    found: Break


class _Offer:
    """The operations on the two sides of a change."""

    def __init__(self, old: list[Operation], new: list[Operation], doubt: Callable[[HttpRequest], str]) -> None:
        """`doubt` says why a request that none of `new` serves may still work."""
        self.old, self.new, self.doubt = old, new, doubt
        self._known = {(each.route, each.is_anchored) for each in old}

    def serving(self, request: HttpRequest, before: Fit) -> tuple[list[Operation], list[Operation]]:
        """Return the closest operations that fit a request as well as one did, and new ones that may fit it.

        An old operation that fits less well, such as a fallback for every path, did not serve it before either.
        """
        fits = [(each, found) for each in self.new if (found := fit(each, request))]
        added = [each for each, found in fits if found < before and (each.route, each.is_anchored) not in self._known]
        return _closest([each for each, found in fits if found >= before and not each.is_vague]), added

    def losses(self) -> Iterator[_OperationLoss]:
        kept = defaultdict(list)
        for each in self.new:
            kept[each.route, each.is_anchored].append(each.payloads)
        for old in self.old:
            if old.is_vague or old.route.segments == (REST,) or old.payloads in kept[old.route, old.is_anchored]:
                continue
            segments = tuple(ANY if each in (NUMBER, REST) else each for each in old.route.segments)
            request = HttpRequest(Route(old.route.method, segments), base=None if old.is_anchored else "")
            now, _ = self.serving(request, fit(old, request))
            is_narrowed = old.route.method == ANY and all(each.route.method != ANY for each in now)
            if not now or is_narrowed:
                yield _OperationLoss(old, "gone", (), self._gone(old, request))
            yield from _payload_losses(old, now) if now else ()

    def _gone(self, old: Operation, request: HttpRequest) -> Break:
        any_method = request._replace(route=Route(ANY, request.route.segments))
        moved = [each for each in self.serving(any_method, Fit.CERTAIN)[0] if (each.route, True) not in self._known]
        if moved and old.is_anchored:
            methods = " and ".join(sorted({each.route.method.upper() for each in moved}))
            return _break(old, "", f"takes {methods} instead", moved[0])
        return Break(old.title, f"`{old.title}`", "is gone", Location(old.path, old.line, is_old=True), [])


def _closest(operations: list[Operation]) -> list[Operation]:
    most = max((len(fixed_segments(each.route.segments)) for each in operations), default=0)
    return [each for each in operations if len(fixed_segments(each.route.segments)) == most]


def _break(old: Operation, detail: str, change: str, now: Operation) -> Break:
    return Break(f"{old.title} {detail}".strip(), f"`{old.title}`", change, Location(now.path, now.line), [])


def _payload_losses(old: Operation, now: list[Operation]) -> Iterator[_OperationLoss]:
    for kind, noun in (("query", "query parameter"), ("body", "field")):
        required = frozenset.intersection(*(getattr(each.payloads, kind) for each in now))
        for name in sorted(required - getattr(old.payloads, kind)):
            yield _OperationLoss(
                old, kind, (name,), _break(old, f"{kind} {name}", f"now requires the {noun} `{name}`", now[0])
            )
    lost = set.intersection(*(set(_lost_fields(old.payloads.response, each.payloads.response)) for each in now))
    for names in sorted(lost):
        path = ".".join(names)
        yield _OperationLoss(
            old, "response", names, _break(old, f"response {path}", f"no longer answers with `{path}`", now[0])
        )


def _lost_fields(old: Fields | None, new: Fields | None) -> Iterator[tuple[str, ...]]:
    for name, inner in old.items() if old and new is not None and old != new else ():
        assert new is not None
        yield from ((name, *rest) for rest in _lost_fields(inner, new[name])) if name in new else [(name,)]


# The two kinds of provider


def route_breaks(search: ContractSearch, files: touched.TouchedContracts) -> list[Break]:
    """Return what routes in code no longer offer."""
    change = search.change
    for path in files.routes:
        if reason := next(
            (file.why_unreadable for tree in (change.new, change.old) if (file := tree.file(path)) and file.excess),
            None,
        ):
            search.not_read(path, f"its routes were not read: {reason}")
    if not files.route_inputs and not any(_may_have_lost(change.old, change.new, path) for path in files.routes):
        return []
    paths = {*change.new.derive(_route_files), *files.routes}
    old, new = RouteTable(change.old, sorted(paths)), RouteTable(change.new, sorted(paths))
    unread = [path for path in files.routes if _is_newly_broken(change.old.file(path), change.new.file(path))]
    offer = _Offer(old.operations(), new.operations(new.unmounted_since(old)), partial(_route_doubt, search, unread))
    found = _with_uses(search, offer)
    for path in unread if found else ():
        search.not_read(path, "it does not parse, so some of its routes may not have been read")
    return found


def openapi_breaks(search: ContractSearch, files: touched.TouchedContracts) -> list[Break]:
    """Return what OpenAPI documents no longer offer."""
    own = Searched(search.change.new)

    @cache
    def documents() -> list[SourceFile]:
        found = own.files_with(["openapi", "swagger"], touched.DOCUMENTS)
        return [each for each in found if touched.is_openapi(each) and touched.is_provided(each.path)]

    referring = (
        [each.path for each in documents() if re.search(r"""\$ref["']?: *["']?[\w.]""", each.text)]
        if files.openapi_parts
        else []
    )
    sides = search.both_sides(dict.fromkeys([*files.openapi, *referring]), read_openapi)
    old, new = ([each for operations in side.values() for each in operations] for side in (sides.old, sides.new))

    @cache
    def others() -> list[Operation]:
        """Return what the code serves, and other services' documents. A document with the same title is a copy."""
        titles = {each.service for each in old} - {""}
        rest = [each for each in documents() if each.path not in {*files.openapi, *referring}]
        parsed = search.unchanged(
            (each for each in rest if not any(title in each.text for title in titles)), read_openapi
        )
        in_code = RouteTable(own.tree, own.tree.derive(_route_files)).operations()
        return [*in_code, *(each for operations in parsed.values() for each in operations)]

    def doubt(request: HttpRequest) -> str:
        if not new or sides.unread:
            return sides.doubt or "only the document may be gone, and not the service"
        serving = (each for each in others() if fit(each, request) == Fit.CERTAIN)
        return next((f"{each.path}:{each.line} still serves it" for each in serving), "")

    return _with_uses(search, _Offer(old, new, doubt))


def _route_files(tree: Tree) -> list[str]:
    words = [word for each in touched.ROUTE_WORDS.values() for word in each]
    found = (each for each in Searched(tree).files_with(words, touched.CODE) if touched.may_declare_routes(each))
    return [each.path for each in found if touched.is_provided(each.path) and not tree.is_test(each.path)]


def _may_have_lost(old: Tree, new: Tree, path: str) -> bool:
    """Return whether a file's routers differ by more than new routes. If not, no other file need be read."""
    before, after = ([each._replace(line=0) for each in declarations(tree, path)] for tree in (old, new))
    makers = [
        re.findall(r"(?s)\b(?:APIRouter|Blueprint|basePath|register)\(.*?\)", tree.text(path) or "")
        for tree in (old, new)
    ]
    mounts = [[each for each in side if isinstance(each, Mount)] for side in (before, after)]
    return (
        any(each not in after for each in before)
        or any(each not in makers[1] for each in makers[0])
        or mounts[0] != mounts[1]
    )


def _is_newly_broken(old: SourceFile | None, new: SourceFile | None) -> bool:
    if new is None or new.excess:
        return new is not None
    return len(new.broken_nodes) > (len(old.broken_nodes) if old and not old.excess else 0)


def _route_doubt(search: ContractSearch, unread: list[str], request: HttpRequest) -> str:
    """Return why a route may have moved to where it is not followed: to another framework, or a file that is unread."""
    if unread:
        return f"{unread[0]} was not read"
    tree = search.change.new
    for file in search.change.files:
        routes = set(tree.derive(_loose_routes, file.new.path)) if file.new else set()
        added = routes and routes - set(search.change.old.derive(_loose_routes, file.path))
        if any(fit(Operation(each, "", "", 0, is_anchored=False), request) for each in added):
            return f"{file.path} may serve it now"
        known = search.change.old.derive(_unfollowed, file.path)
        calls = tree.derive(_unfollowed, file.new.path) if file.new else {}
        if line := next((line for text, line in calls.items() if text not in known), None):
            return f"{file.path}:{line} may serve it now"
    return ""


def _unfollowed(tree: Tree, path: str) -> dict[str, int]:
    """Return the text and line of each call in a file that may add routes in a way that is not followed."""
    file = tree.file(path)
    if file is None or not is_readable(file) or tree.is_test(path):
        return {}
    return {call.node.text(): call.line for call in unfollowed_calls(tree, file, declarations(tree, path))}


def _loose_routes(tree: Tree, path: str) -> list[Route]:
    """Return the routes that the test rules' reader sees in a file whose framework is not followed."""
    file = tree.file(path)
    if file is None or file.language is None or file.excess or tree.is_test(path) or declarations(tree, path):
        return []
    is_client = path.endswith(touched.CODE) and any(requests_in(tree, file))
    return list(routes_by_place(file) if is_client else declared_routes(file))


# Uses


def _with_uses(search: ContractSearch, offer: _Offer) -> list[Break]:
    losses = list(offer.losses())
    for checkout in search.checkouts if losses else ():
        _RequestSearch(search, checkout, offer, losses).run()
    return [each.found for each in losses if each.found.uses or not _may_have_moved(offer, each)]


def _may_have_moved(offer: _Offer, loss: _OperationLoss) -> bool:
    request = HttpRequest(loss.operation.route)
    return loss.kind == "gone" and bool(offer.serving(request, Fit.CERTAIN)[1])


class _RequestSearch:
    """Adds the uses in one checkout to the losses that they suffer."""

    def __init__(self, search: ContractSearch, checkout: Searched, offer: _Offer, losses: list[_OperationLoss]) -> None:
        self._search, self._checkout, self._offer, self._losses = search, checkout, offer, losses
        self._tree = checkout.tree
        self._has_routes = False
        """A file that spells one of the lost paths declares routes."""
        self._answers: dict[tuple[str, range], tuple[list[_OperationLoss], str]] = {}
        """The fields that each request's answer has lost, and the doubt about that request."""
        kept = {each.name for each in offer.new}
        gone = (each for each in losses if each.kind == "gone" and each.operation.name not in kept)
        named = (each for each in gone if len(words_of(each.operation.name)) > 1)
        self._methods = {name: each for each in named for name in spellings(each.operation.name)}
        """By the name that a generated client has for it."""

    def run(self) -> None:
        words = {word for each in self._losses for word in _search_words(each.operation)}
        in_a_path = re.compile(rf"""[/"'`](?:{"|".join(map(re.escape, words))})(?![\w-])""")
        files = self._code(
            words | self._methods.keys(),
            lambda text: bool(in_a_path.search(text)) or any(name in text for name in self._methods),
        )
        self._has_routes = any(map(touched.may_declare_routes, files))
        passed_on = {name for file in files for name in self._read(file, in_a_path)}
        seen = {file.path for file in files}
        further = [file for file in self._code(passed_on, bool) if file.path not in seen]
        for file in further:
            self._read(file, in_a_path)
        for file in (*files, *further) if self._answers else ():
            self._read_answers(file)

    def _code(self, words: set[str], is_worth_parsing: Callable[[str], bool]) -> list[SourceFile]:
        files = (each for each in self._checkout.files_with(words) if is_worth_parsing(each.text))
        return [code for each in files if (code := self._search.code_of(self._checkout, each))]

    def _read(self, file: SourceFile, in_a_path: re.Pattern[str]) -> set[str]:
        """Judge a file's requests. Return the names by which other files may take a path or an answer from it."""
        names = set()
        for call, request in requests_in(self._tree, file):
            self._judge(call, request)
            if (file.path, span(call.node)) in self._answers and (function := enclosing(call.node, FUNCTIONS)):
                holder = enclosing(function, ["variable_declarator"])
                names.add(field_text(function, "name") or (field_text(holder, "name") if holder else ""))
        for call in calls_in(self._tree, file) if any(name in file.text for name in self._methods) else ():
            if call.name in self._methods and _is_generated_method(call):
                self._add(
                    self._methods[call.name],
                    file,
                    call.line,
                    f"this calls it as `{call.name}`",
                    self._gone_doubt(self._methods[call.name]),
                )
        return {name for name in names | _path_constants(self._tree, file, in_a_path) if len(name) > 2}

    def _gone_doubt(self, loss: _OperationLoss) -> str:
        return self._offer.doubt(HttpRequest(loss.operation.route))

    def _judge(self, call: Expression, request: HttpRequest) -> None:
        if not any(fit(each.operation, request) for each in self._losses):
            return
        fits = [(each, fit(each, request)) for each in self._offer.old if not each.is_vague]
        before = max(found for _, found in fits)
        were = _closest([each for each, found in fits if found == before])
        losses = [each for each in self._losses if each.operation in were]
        if not losses or (
            before < Fit.CERTAIN and not set(fixed_segments(were[0].route.segments)) & {*request.route.segments}
        ):
            return
        doubt = doubt_about_address(request, losses[0].operation, self._service_names(call.file, losses[0].operation))
        if doubt is None or _expects_failure(call) or self._is_served_nearby(call.file, request):
            return
        doubt = doubt or ("" if before == Fit.CERTAIN else "a part of its path could not be resolved")
        now, maybe = self._offer.serving(request, before)
        if not now:
            moved = f"{maybe[0].path}:{maybe[0].line} may serve it now" if maybe else ""
            for loss in [each for each in losses if each.kind == "gone"][:1]:
                what = (
                    "this request still asks for it"
                    if loss.found.at.is_old
                    else f"this sends {request.route.method.upper()}"
                )
                self._add(loss, call.file, request.line, what, doubt or moved or self._offer.doubt(request))
            return
        self._judge_payloads(call, request, [each for each in losses if _holds_for(each, now)], doubt)

    def _judge_payloads(self, call: Expression, request: HttpRequest, losses: list[_OperationLoss], doubt: str) -> None:
        for loss in losses:
            sent = {"query": request.query, "body": request.body}.get(loss.kind)
            if sent is not None and loss.names[0] not in sent and sent >= getattr(loss.operation.payloads, loss.kind):
                self._add(loss, call.file, request.line, "this request does not send it", doubt)
        if fields := [each for each in losses if each.kind == "response"]:
            self._answers[call.file.path, span(call.node)] = fields, doubt

    def _read_answers(self, file: SourceFile) -> None:
        names = {
            loss.names[-1] for losses, _ in self._answers.values() for loss in losses if loss.names[-1] in file.text
        }
        for read, path, call in field_reads(self._tree, file, names) if names else ():
            losses, doubt = self._answers.get((call.file.path, span(call.node)), ([], ""))
            for loss in (each for each in losses if each.names == path):
                self._add(loss, file, read.line, "this still reads it", doubt or _fallback_doubt(read))

    def _add(self, loss: _OperationLoss, file: SourceFile, line: int, what: str, doubt: str) -> None:
        loss.found.uses.append(self._checkout.use(file, line, what, doubt))

    def _service_names(self, user: SourceFile, operation: Operation) -> list[str]:
        """Return what a client may call this service. Its own code names a resource when it calls another service."""
        names = [os.path.basename(self._search.change.root), operation.path.rpartition(".")[0]]
        top, _, below = operation.path.partition("/")
        is_its_own = not self._checkout.prefix and (user.path.startswith(f"{top}/") or not below)
        return names if is_its_own and operation.path.endswith(touched.CODE) else [*names, *operation.route.segments]

    def _is_served_nearby(self, file: SourceFile, request: HttpRequest) -> bool:
        """Return whether a relative URL goes to a route of the consumer's or the test's own, or to a file's."""
        if request.host.partition(":")[0] not in ("", "test", "testserver") or (request.base or "").strip():
            return False
        nearby = list(self._tree.derive(_routes_by_place, tuple(fixed_segments(request.route.segments)[-1:])))
        if self._tree.is_test(file.path):
            nearby += RouteTable(self._tree, [file.path]).operations()
        if self._checkout.prefix and self._has_routes:
            nearby += self._tree.derive(_own_operations)
        return any(fit(each, request) and fixed_segments(each.route.segments) and not each.is_vague for each in nearby)


def _own_operations(tree: Tree) -> list[Operation]:
    return RouteTable(tree, tree.derive(_route_files)).operations()


def _routes_by_place(tree: Tree, words: tuple[str, ...]) -> list[Operation]:
    """Return the routes of the files that serve a path by their place, and have one of the words in it."""
    patterns = [each.format(word) for word in words for each in ("*/{}/*route.*", "*/{}/*+server.*", "*pages/api/*{}*")]
    files = (tree.file(path) for path in (tree.grep(["export"], patterns) if patterns else ()))
    return [Operation(route, "", "", 0) for file in files if file for route in routes_by_place(file)]


def _holds_for(loss: _OperationLoss, now: Sequence[Operation]) -> bool:
    """Return whether a loss is one for the operations that serve a request now."""
    if loss.kind == "response":
        return all(loss.names in _lost_fields(loss.operation.payloads.response, each.payloads.response) for each in now)
    return loss.kind != "gone" and all(loss.names[0] in getattr(each.payloads, loss.kind) for each in now)


def _search_words(operation: Operation) -> list[str]:
    """Return the last fixed piece of a path, as it is written. A client's base address may hold the others."""
    last = fixed_segments(operation.route.segments)[-1:]
    return [*last, *(each for each in operation.written.split("/") if [each.lower()] == last)]


def _path_constants(tree: Tree, file: SourceFile, in_a_path: re.Pattern[str]) -> set[str]:
    """Return the top-level names whose values spell a path and call nothing."""
    assert file.language is not None
    kind = {"python": "assignment", "javascript": "variable_declarator", "go": "const_spec"}[file.language.name]
    statements = [each for each in parts(file.root) if in_a_path.search(each.text()) and "/" in each.text()]
    found = (
        each for statement in statements for each in find_kinds(statement, [kind]) if not enclosing(each, FUNCTIONS)
    )
    plain = (each for each in found if in_a_path.search(each.text()) and not calls_in(tree, file, each))
    return {field_text(each, "left") or field_text(each, "name") for each in plain}


def _is_generated_method(call: Expression) -> bool:
    """Return whether a call goes into a generated client: one that is marked as such, or is not committed."""
    assert call.callee is not None
    for step in (call.receiver or call.callee).trail():
        named = step.callee or step.declared_type or step
        if named.qualified:
            if named.source is None and named.receiver is None:
                return bool({"gen", "generated", "sdk", "openapi", "swagger"} & set(words_of(named.qualified[0])))
            home = named.origin.file
            return home is not call.file and call.name in home.text and is_generated(call.tree, home.path)
    return False


def _expects_failure(call: Expression) -> bool:
    function = enclosing(call.node, FUNCTIONS) if call.tree.is_test(call.file.path) else None
    after = call.file.text[span(call.node).stop : span(function).stop] if function else ""
    first_status = re.search(rf"\b[23]\d\d\b|{_EXPECTS_FAILURE}", after)
    return bool(first_status and re.fullmatch(_EXPECTS_FAILURE, first_status[0]))


def _fallback_doubt(read: Expression) -> str:
    """Return a doubt for a read that is one of two alternatives, as when code accepts the old and the new name."""
    parent = read.node.parent()
    if parent is None or field_text(parent, "operator") not in ("or", "||", "??"):
        return ""
    operands = [read.at(each) for each in parts(parent)]
    return "it has a fallback" if all(each.receiver for each in operands) else ""
