"""Where a name is defined and used."""

from functools import partial

from interlock.codebase.tree import Tree
from interlock.lookup.query import Query
from interlock.lookup.result import DEFAULT_LIMIT, Lookup, look_up
from interlock.lookup.search import Search
from interlock.lookup.thorough import search_thoroughly


def find_symbol(folder: str, typed: str, limit: int = DEFAULT_LIMIT) -> Lookup:
    """Never raises for a failed search: that is an answer with the status `error`."""
    return look_up(folder, typed, limit, partial(search_thoroughly, _report, lambda answer: answer.definitions))


def search(tree: Tree, query: Query) -> Lookup:
    """The definitions alone, with no second pass after a miss."""
    return Search(tree, query).answer()


def _report(search: Search, absent: list[str]) -> Lookup:
    answer = search.answer()
    defined = {(place.path, place.line) for place in answer.definitions}
    references = {
        (file.path, use.line): search.place_of(file, use, "call" if use.call else use.role)
        for file, use in search.uses
        if (file.path, use.line) not in defined and search.relation(file, use) is not None
    }
    texts = (place for place in answer.references if (place.path, place.line) not in references)
    return answer._replace(references=(*references.values(), *texts), gaps=(*answer.gaps, *absent))
