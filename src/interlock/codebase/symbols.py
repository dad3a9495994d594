"""Where a name is defined and used."""

import re
from difflib import get_close_matches

from interlock.codebase.lookup import DEFAULT_LIMIT, Lookup, Place, look_up
from interlock.codebase.query import Query
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.languages.facts import Facts
from interlock.languages.mentions import mentions


def find_symbol(folder: str, typed: str, limit: int = DEFAULT_LIMIT) -> Lookup:
    """Never raises for a failed search: that is an answer with the status `error`."""
    return look_up(folder, typed, limit, search)


def search(tree: Tree, query: Query) -> Lookup:
    files = _sources(tree, tree.grep([query.name]))
    definitions = tuple(
        Place.at(tree, facts.path, definition.line, definition.qualified_name, definition.kind)
        for facts in files
        for definition in facts.definitions
        if definition.name == query.name
        and set(query.owners) <= set(re.findall(r"\w+", f"{facts.path} {definition.qualified_name}"))
    )
    defined = {(place.path, place.line) for place in definitions}
    references = tuple(
        Place.at(tree, facts.path, line, "", "call" if is_call else "use")
        for facts in files
        for line, is_call in mentions(facts, query.name)
        if (facts.path, line) not in defined
    )
    if definitions or references:
        message = f"`{query}` is {'defined' if definitions else 'used, but not defined,'} here"
        return Lookup("found", message, definitions=definitions, references=references)
    words = {word for facts in _sources(tree, tree.paths()) for word in re.findall(r"\w+", facts.text)}
    near = get_close_matches(query.name, words - {query.name}, n=5)
    return Lookup("not_found", f"`{query}` is not defined here", near=tuple(near))


def _sources(tree: Tree, paths: list[str]) -> list[Facts]:
    return [facts for path in sorted(paths, key=tree.is_test) if language_of(path) and (facts := tree.facts(path))]
