"""Tells from their text which changed files may hold a contract. Nothing else is loaded unless one does."""

import re
from typing import NamedTuple

from interlock.codebase.change import Change, FileChange
from interlock.languages.source_file import SourceFile

SCRIPTS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
CODE = (".py", ".go", *SCRIPTS)
GRAPHQL = (".graphql", ".graphqls", ".gql")
DOCUMENTS = (".json", ".yaml", ".yml")
ROUTE_WORDS = {
    (".py",): (
        "fastapi",
        "flask",
        "quart",
        "urlpatterns",
        "route",
        "Route",
        "blueprint",
        "Blueprint",
        "@app.",
        "@api.",
        "bp.",
    ),
    SCRIPTS: ("express", "hono", "Router(", "outer.", "outes.", "app.", "App."),
    (".go",): ("Handle", "gin-gonic", "go-chi", "labstack/echo"),
}
"""A file that declares a route has one of these words, and fits `_ROUTES`."""
SCHEMA_DEFINITION = (
    r"(?m)(?:^|[`\"])[ \t]*(?:extend +)?(?:type|input|interface|enum) +\w+"
    r"(?: +implements\b[\w &,]*| *@.*)? *\{"
)

_VERBS = "get|post|put|patch|delete|head|options"
_ROUTES = {
    (".py",): rf"@\w[\w.]*\.(?:{_VERBS}|route|api_route)\(|urlpatterns|\b(?:APIRouter|Blueprint)\("
    r"|\.(?:include_router|register_blueprint|add_api_route|add_url_rule|add_resource|mount|register)\(",
    SCRIPTS: rf"""["'](?:express|hono|@hono/[\w-]+)["']"""
    rf"""|(?:[aA]pp|[rR]outer|[rR]outes)\s*\.(?:{_VERBS}|all|route|use)\(""",
    (".go",): r"\.Handle(?:Func)?\(|gin-gonic|go-chi|labstack/echo",
}
_OPENAPI = r"""(?m)(?:^|[{,]\s*)["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]\b"""
_OPENAPI_PART = r"""(?m)^\s*(?:- )?["']?(?:responses|properties|in)["']?\s*:"""
_PATH_CONSTANT = (
    r"""^\s*(?:export )?(?:const |var )?\w+(?: *: *[\w\[\]]+)? *[=:] *(?:[\w.]+\(.*, *)?["'`]/[\w/{}:-]*["'`]"""
)
_NOT_OURS = frozenset(("test", "tests", "__tests__", "fixtures", "__fixtures__", "testdata"))
_NOT_OURS |= {"node_modules", "vendor", "third_party", "site-packages"}


class TouchedContracts(NamedTuple):
    """Paths, on either side of the change."""

    routes: list[str]
    route_inputs: list[str]
    """Code with a path's constant or a model, which a route in another file may use."""
    openapi: list[str]
    openapi_parts: list[str]
    """Documents that an OpenAPI document may refer to."""
    graphql: list[str]
    protobuf: list[str]


def touched_contracts(change: Change) -> TouchedContracts:
    found = TouchedContracts([], [], [], [], [], [])
    for file in (*change.files, *change.unparsed):
        sides = [side for side in file if side and is_provided(side.path)]
        paths = list(dict.fromkeys(side.path for side in sides))
        code = [side for side in sides if side.path.endswith(CODE) and not change.new.is_test(side.path)]
        if any(map(may_declare_routes, code)):
            found.routes.extend(paths)
        if code and _changes_an_input(file):
            found.route_inputs.extend(paths)
        if any(map(is_openapi, sides)):
            found.openapi.extend(paths)
        elif file.old and any(each.path.endswith(DOCUMENTS) and re.search(_OPENAPI_PART, each.text) for each in sides):
            found.openapi_parts.extend(paths)
        if any(map(may_hold_schema, (*code, *(side for side in sides if side.path.endswith(GRAPHQL))))):
            found.graphql.extend(paths)
        found.protobuf.extend(path for path in paths if path.endswith(".proto"))
    return found


def is_provided(path: str) -> bool:
    """Return whether a contract at this path would be the project's own, and not a test's or a dependency's."""
    return _NOT_OURS.isdisjoint(path.split("/")[:-1])


def may_declare_routes(file: SourceFile) -> bool:
    endings = next((each for each in _ROUTES if file.path.endswith(each)), None)
    return bool(
        endings and any(w in file.text for w in ROUTE_WORDS[endings]) and re.search(_ROUTES[endings], file.text)
    )


def is_openapi(file: SourceFile) -> bool:
    has_word = file.path.endswith(DOCUMENTS) and ("openapi" in file.text or "swagger" in file.text)
    return has_word and "paths" in file.text and bool(re.search(_OPENAPI, file.text))


def may_hold_schema(file: SourceFile) -> bool:
    if file.path.endswith(GRAPHQL):
        return bool(re.search(r"\b(?:type|input|interface|enum|union|scalar|schema)\s+[\w{]", file.text))
    is_marked = any(word in file.text for word in ("gql", "graphql", "GraphQL", "typeDefs", "type_defs"))
    strings = re.findall(r'(?s)`.*?`|""".*?"""', file.text) if is_marked else []
    return any(re.search(SCHEMA_DEFINITION, each) for each in strings)


def _changes_an_input(file: FileChange) -> bool:
    if file.old is None:
        return False
    is_model = file.path.endswith(".py") and ("pydantic" in file.old.text or "sqlmodel" in file.old.text)
    if not is_model and not any(f"{quote}/" in file.old.text for quote in "\"'`"):
        return False
    old, new = set(file.old.lines), set(file.new.lines if file.new else ())
    has_other_fields = is_model and any(re.match(r"    \w+ *: *[\w\"]|class ", line) for line in old ^ new)
    return has_other_fields or any(re.match(_PATH_CONSTANT, line) for line in old - new)
