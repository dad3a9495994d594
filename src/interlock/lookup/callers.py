"""`callers`: what calls a function or builds a class, under its own name or another, and why there may be more."""

from collections.abc import Iterable, Iterator
from functools import partial

from interlock.languages.nodes import line_of
from interlock.languages.source_file import SourceFile
from interlock.lookup.finder import possible_uses, too_large, uses_by_part, uses_by_string
from interlock.lookup.implicit import implicit_of
from interlock.lookup.members import Ancestry
from interlock.lookup.result import DEFAULT_LIMIT, NAME_SUFFIXES, Lookup, LookupPlace, look_up
from interlock.lookup.search import CONSTRUCTORS, Search, search_checkout
from interlock.model.paths import import_name
from interlock.model.text import plural
from interlock.symbols.names import (
    DEFAULT,
    WHOLE,
    ScopedName,
    Use,
    exported,
    has_resolver,
    resolver_of,
    scopes_around,
    top_level,
    uses_of,
)

_TEST_NAMES = ("test", "Test", "Benchmark", "Example", "Fuzz", "setup", "teardown", "pytest_")


def find_callers(directory: str, typed: str, limit: int = DEFAULT_LIMIT) -> Lookup:
    """Return the callers of a name. A failed search is an answer with the status `error`."""
    return look_up(directory, typed, limit, partial(search_checkout, _report, lambda answer: answer.callers))


def _report(search: Search, absent: list[str]) -> Lookup:
    answer = search.answer()
    names = _own_names(search)
    uses = list(_related_uses(search, names))
    is_accessor = _is_accessor(search)
    callers, others = set(), set()
    for file, use, relation in uses:
        if use.call or (is_accessor and use.reference.steps and use.role != "import"):
            callers.add(search.place_of(file, use, relation))
        elif use.role != "import" and (relation == "resolved" or _may_mean_it(search, file, use)):
            others.add(search.place_of(file, use, use.role))
    ordered = sorted(callers, key=lambda place: (place.kind != "resolved", *_position(place)))
    answer = answer._replace(callers=tuple(ordered))
    if answer.status != "found":
        return answer
    references = _apart_from((*answer.definitions, *callers), others)
    texts = _apart_from((*answer.definitions, *callers, *others), _texts(search, names, has_callers=bool(callers)))
    gaps = (
        *(f"a use without a call, as at {place.path}:{place.line}" for place in references[:1]),
        *dict.fromkeys(f"the text of {place.path}" for place in texts),
        *(f"{path}, which is too large to read" for path in too_large(search.finder, search.query.name)),
        *absent,
        *dict.fromkeys(_implicit_callers(search)),
    )
    message = f"{answer.message}{' and' if answer.definitions else '; it has'} {_count(len(callers), gaps)}"
    return answer._replace(message=message, references=(*references, *texts), gaps=gaps)


def _count(callers: int, gaps: tuple[str, ...]) -> str:
    if not gaps:
        return plural(callers, "caller")
    if callers:
        return f"at least {plural(callers, 'caller')}"
    return f"an unknown number of callers: it may be reached from {gaps[0]}"


def _own_names(search: Search) -> set[str]:
    """Return the name that was asked for, what its definitions are called, and for a constructor its class."""
    names = {search.query.name, *(found.name.rstrip(NAME_SUFFIXES) for found in search.definitions)}
    if search.query.name in CONSTRUCTORS:
        names |= {holder.name for holder in search.holders}
    return names - {""}


def _related_uses(search: Search, own_names: set[str]) -> Iterator[tuple[SourceFile, Use, str]]:
    """Yield each use with its relation, also under the aliases that files pass on."""
    names = set(own_names)
    homes = (found.file for found in search.definitions)
    modules = {import_name(file.path) for file in homes if {DEFAULT, WHOLE} & exported(file).keys()}
    searched: set[str] = set()
    while words := (names | modules) - searched:
        searched |= words
        for file in search.finder.sources(*sorted(words)):
            for use in _uses_under_any_name(search, file, names):
                relation = search.relation(file, use)
                if relation and (relation == "resolved" or use.name in own_names) and use.role != "member":
                    yield file, use, relation
                if _renames(search, file, use) and resolver_of(file).passes_on(file, use):
                    modules |= {import_name(file.path)} if use.alias == DEFAULT else set()
                    names |= {use.alias} - {DEFAULT}


def _uses_under_any_name(search: Search, file: SourceFile, names: set[str]) -> list[Use]:
    resolver = resolver_of(file)
    uses = [use for use in resolver.imports(file) if use.alias and (use.name == DEFAULT or "/" in use.name)]
    searched: set[str] = set()
    while fresh := names.union(use.alias for use in uses if _renames(search, file, use)) - searched:
        searched |= fresh
        uses += uses_of(file, fresh)
    if search.query.name in CONSTRUCTORS or any(found.kind == "class" for found in search.definitions):
        uses += [use for use in uses_of(file, {*resolver.constructor_calls} - searched) if use.call]
    return uses


def _renames(search: Search, file: SourceFile, use: Use) -> bool:
    """Return whether a use gives the definition another name. With a property, it names the result."""
    return bool(use.alias) and search.relation(file, use) == "resolved" and not _is_accessor(search)


def _is_accessor(search: Search) -> bool:
    return any(implicit_of(found.file).is_accessor(found.site.node) for found in search.definitions if found.site)


def _may_mean_it(search: Search, file: SourceFile, use: Use) -> bool:
    """Return False for a bare name that a function around it binds to something else."""
    start = use.reference.start
    if use.reference.steps or not isinstance(start, ScopedName):
        return True
    scope = next((scope for scope in scopes_around(file, start.node) if start.text in scope), None)
    if scope is None or scope is top_level(file):
        return True
    defined = {found.line for found in search.definitions if found.file is file}
    return any(found.kind == "import" or line_of(found.node) in defined for found in scope[start.text])


def _texts(search: Search, names: set[str], *, has_callers: bool) -> Iterator[LookupPlace]:
    """Yield the mentions that cannot be resolved. Strings are a last resort, since most are only words."""
    yield from possible_uses(search.finder, names)
    if not has_callers:
        qualifiers = {word for found in search.definitions for word in (import_name(found.file.path), *found.holders)}
        yield from uses_by_string(search.finder, search.query.name, qualifiers - {""})
        yield from uses_by_part(search.finder, search.query.name)


def _implicit_callers(search: Search) -> Iterator[str]:
    """Describe what may call the definitions without a call that can be listed."""
    name = search.query.name
    for found in search.definitions:
        if found.file.language and not has_resolver(found.file.path):
            yield f"{found.file.language.title} code, whose calls interlock does not resolve"
        elif found.site:
            yield from implicit_of(found.file).callers(found.file, found.site.node, name)
        if search.tree.is_test(found.file.path) and name.startswith(_TEST_NAMES):
            yield "the test runner"
    for holder in search.holders:
        mro_of_base = Ancestry(search.finder, holder, name)
        yield from mro_of_base.gaps
        if name not in CONSTRUCTORS and any(name in site.as_class.built_in for site in mro_of_base.sites):
            yield "the standard library, through the method that it overrides"


def _apart_from(listed: Iterable[LookupPlace], places: Iterable[LookupPlace]) -> list[LookupPlace]:
    by_line = {_position(place): place for place in sorted(places)}
    return [by_line[line] for line in sorted(by_line.keys() - {_position(place) for place in listed})]


def _position(place: LookupPlace) -> tuple[bool, str, int]:
    return place.is_test, place.path, place.line
