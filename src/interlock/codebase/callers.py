"""What calls a function or builds a class, under its own name or another."""

from functools import partial

from interlock.codebase.lookup import DEFAULT_LIMIT, Lookup, Place, look_up
from interlock.codebase.search import Search
from interlock.codebase.thorough import search_thoroughly
from interlock.languages.facts import Facts
from interlock.languages.names import DEFAULT, WHOLE, Use, reader_of
from interlock.languages.scopes import exported, uses_of
from interlock.model.paths import import_name
from interlock.model.text import plural

_CONSTRUCTORS = ("__init__", "constructor")


def find_callers(folder: str, typed: str, limit: int = DEFAULT_LIMIT) -> Lookup:
    """Never raises for a failed search: that is an answer with the status `error`."""
    return look_up(folder, typed, limit, partial(search_thoroughly, _report))


def _report(search: Search) -> Lookup:
    answer = search.answer()
    callers = sorted(
        _callers(search), key=lambda place: (place.kind != "resolved", place.is_test, place.path, place.line)
    )
    if answer.status != "found":
        return answer._replace(callers=tuple(callers))
    message = f"{answer.message}{' and' if answer.definitions else '; it has'} {plural(len(callers), 'caller')}"
    return answer._replace(message=message, callers=tuple(callers))


def _callers(search: Search) -> set[Place]:
    """An alias that a file passes on is searched for too, until no new one turns up."""
    name, owners = search.query.name, search.query.owners
    names = {name, *(owners[-1:] if name in _CONSTRUCTORS else ())}
    homes = (found.facts for found in search.definitions)
    modules = {import_name(facts.path) for facts in homes if {DEFAULT, WHOLE} & exported(facts).keys()}
    searched: set[str] = set()
    callers = set()
    while words := (names | modules) - searched:
        searched |= words
        for facts in search.sources(*sorted(words)):
            for use in _uses_under_any_name(search, facts, names):
                relation = search.relation(facts, use)
                if use.call and relation and (relation == "resolved" or use.name == name):
                    callers.add(search.place_of(facts, use, relation))
                if use.alias and relation == "resolved" and reader_of(facts).passes_on(facts, use):
                    modules |= {import_name(facts.path)} if use.alias == DEFAULT else set()
                    names |= {use.alias} - {DEFAULT}
    return callers


def _uses_under_any_name(search: Search, facts: Facts, names: set[str]) -> list[Use]:
    uses = [use for use in reader_of(facts).imports(facts) if use.alias and (use.name == DEFAULT or "/" in use.name)]
    searched: set[str] = set()
    while fresh := names.union(use.alias for use in uses if _renames(search, facts, use)) - searched:
        searched |= fresh
        uses += uses_of(facts, fresh)
    return uses


def _renames(search: Search, facts: Facts, use: Use) -> bool:
    return bool(use.alias) and search.relation(facts, use) == "resolved"
