"""What calls a function."""

from interlock.codebase import symbols
from interlock.codebase.lookup import DEFAULT_LIMIT, Lookup, look_up
from interlock.codebase.query import Query
from interlock.codebase.tree import Tree


def find_callers(folder: str, typed: str, limit: int = DEFAULT_LIMIT) -> Lookup:
    """Never raises for a failed search: that is an answer with the status `error`."""
    return look_up(folder, typed, limit, _search)


def _search(tree: Tree, query: Query) -> Lookup:
    answer = symbols.search(tree, query)
    callers = tuple(place._replace(kind="by-name-only") for place in answer.references if place.kind == "call")
    return answer._replace(references=(), callers=callers)
