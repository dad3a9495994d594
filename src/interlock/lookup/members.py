"""Finds the members of a class or a module that are not written in it: inherited, re-exported or generated."""

import re
from collections.abc import Iterator
from functools import cached_property

from interlock.languages.nodes import line_of
from interlock.languages.source_file import SourceFile
from interlock.lookup.finder import FoundDefinition, NameFinder, is_own
from interlock.lookup.implicit import implicit_of
from interlock.model.text import shorten
from interlock.symbols.names import (
    ANY,
    CALL,
    NameBinding,
    Reference,
    ScopedName,
    exported,
    may_be_in_parse_error,
    origin,
    resolver_of,
    scopes_around,
    top_level,
    written_in_place,
)
from interlock.symbols.program import ClassValue, CodeSite, FunctionValue, Missing, ModuleValue, Opaque, Value

_TYPES = ("class", "type", "module")


class MemberSearch:
    """A search for one member, in everything in the checkout that the qualifiers `owners` may mean."""

    def __init__(
        self, finder: NameFinder, owners: tuple[str, ...], name: str, same_named: list[FoundDefinition]
    ) -> None:
        self._finder = finder
        self._program = finder.program
        *self._outer, self._owner = owners
        self._name = name
        self._same_named = same_named

    @cached_property
    def definitions(self) -> list[FoundDefinition]:
        nearest = (next(filter(None, map(self._written_in, line.sites)), []) for line in self._ancestries)
        re_exported = (found for value in self._in_modules.values() for found in self.leading_to(value))
        return list(dict.fromkeys((*(found for group in nearest for found in group), *re_exported)))

    @property
    def provider(self) -> str:
        """What certainly gives the member, where there is no definition to show."""
        homes = filter(None, (self._program.source(module.files[0]) for module in self._in_modules))
        given = (
            *(site.as_class.built_in for site in self.classes),
            *(implicit_of(one).module_attributes for one in homes),
        )
        if any(self._name in names for names in given):
            return "the language or a well-known base class"
        importing = (module for module, value in self._in_modules.items() if value and not isinstance(value, Missing))
        return next((f"an import in {module.files[0]}" for module in importing), "")

    @property
    def gaps(self) -> list[str]:
        """What was not read, and may give the member."""
        gaps = [gap for site in self.classes for gap in self._generators(site)]
        gaps += [gap for line in self._ancestries for gap in line.gaps]
        gaps += [gap for module, value in self._in_modules.items() if value is None for gap in self._wildcards(module)]
        gaps += [place for place, value in self._owners if not isinstance(value, (ClassValue, ModuleValue))][:1]
        return list(dict.fromkeys(gaps))

    @cached_property
    def classes(self) -> list[CodeSite]:
        """The owners that are classes, with their ancestors."""
        return list(dict.fromkeys(site for line in self._ancestries for site in line.sites))

    def is_refused_by(self, path: str) -> bool:
        """Return whether the owner is a module that certainly does not re-export the name from this file."""
        is_closed = all(isinstance(value, Missing) for value in self._in_modules.values())
        return is_closed and any(path.endswith(module.files[0][-3:]) for module in self._in_modules)

    def leading_to(self, value: Value) -> list[FoundDefinition]:
        """Return the definitions that a value stands for, whatever they are called."""
        if isinstance(value, Opaque):
            return [found for found in self._same_named if found.file is value.file and not found.holders]
        if isinstance(value, ClassValue) and value.is_instance:
            return [found for found in self._same_named if found.kind == "variable" and not found.holders]
        sites = (
            value.sites if isinstance(value, FunctionValue) else [value.site] if isinstance(value, ClassValue) else []
        )
        return [
            FoundDefinition.of(site.file, one)
            for site in sites
            for one in site.file.definitions
            if one.node == site.node and is_own(site.file.path)
        ]

    @cached_property
    def _owners(self) -> list[tuple[str, Value]]:
        """What the owner's name stands for, each with its description."""
        declared = [
            one for one in self._finder.declared_as(self._owner) if self._is_qualified_by(one.file.path, one.holders)
        ]
        types = [found for found in declared if found.kind in _TYPES]
        paths = (path for path in self._finder.modules(self._owner) if self._is_qualified_by(path, []))
        modules = [(path, ModuleValue(path, ".", (path,))) for path in paths]
        chosen = types if types or modules else declared
        values = [(self._at(found.file, found.line), self._value_of(found)) for found in chosen]
        return [*values, *modules] or list(self._imported_owners())

    def _imported_owners(self) -> Iterator[tuple[str, Value]]:
        """Yield the values of an owner that is not defined here: an alias, a parameter, or a library's."""
        for file in self._finder.sources(self._owner):
            for found in top_level(file).get(self._owner, []) if is_own(file.path) else ():
                if self._is_qualified_by(file.path, []):
                    yield self._at(file, line_of(found.node)), self._program.declared(file, [found])
        for file, use in self._finder.uses(self._owner):
            value = self._program.value(file, use.reference)
            written = re.findall(r"\w+", " ".join(use.reference.spelling))
            if is_own(file.path) and {*self._outer} <= {*written} and not is_certain_to_fail(file, value):
                yield self._at(file, use.line), value

    def _is_qualified_by(self, path: str, holders: list[str]) -> bool:
        return not self._outer or self._finder.qualifiers(path).union(holders).issuperset(self._outer)

    def _at(self, file: SourceFile, line: int) -> str:
        return f"whatever `{self._owner}` stands for ({file.path}:{line})"

    def _value_of(self, found: FoundDefinition) -> Value:
        file, node = found.file, found.node
        for scope in scopes_around(file, node) if node else (top_level(file), exported(file)):
            for one in scope.get(self._owner, []):
                if one.value and line_of(one.node) == found.line:
                    return self._program.value(file, one.value)
        return ClassValue(found.site) if found.site and found.kind == "class" else None

    @cached_property
    def _ancestries(self) -> "list[Ancestry]":
        sites = dict.fromkeys(value.site for _, value in self._owners if isinstance(value, ClassValue))
        return [Ancestry(self._finder, site, self._name) for site in sites]

    @cached_property
    def _in_modules(self) -> dict[ModuleValue, Value]:
        modules = (value for _, value in self._owners if isinstance(value, ModuleValue) and len(value.files) == 1)
        return {module: self._program.step(module, self._name) for module in modules}

    def _written_in(self, site: CodeSite) -> list[FoundDefinition]:
        is_detached = resolver_of(site.file).has_detached_methods
        named = [
            found
            for found in self._same_named
            if found.holders[-1:] == [site.name]
            and (found.file is site.file or (is_detached and found.file.language == site.file.language))
        ]
        return named or [self._as_found(site, one) for one in site.as_class.members.get(self._name, [])[:1]]

    def _as_found(self, site: CodeSite, member: NameBinding) -> FoundDefinition:
        kind = "field" if member.kind == "import" else member.kind
        name = f"{site.name or self._owner}.{self._name}"
        return FoundDefinition(site.file, name, kind, line_of(member.node), written_in_place(member))

    def _generators(self, site: CodeSite) -> list[str]:
        generators = list(implicit_of(site.file).generators(site.file, site.node, self._name))
        if not generators and ANY in site.as_class.members:
            generators.append("the computed members")
        if may_be_in_parse_error(site.file, self._name):
            generators.append("the part that does not parse")
        return [f"{generator} of {_title(site)}" for generator in generators]

    def _wildcards(self, module: ModuleValue) -> list[str]:
        path = module.files[0]
        file = self._program.source(path)
        lines = [line_of(found.node) for found in exported(file).get(ANY, [])] if file else []
        written = [f"`{shorten(file.line_at(line).strip(), 60)}` ({path}:{line})" for line in lines if file]
        return written or [f"the module {path}"]


class Ancestry:
    """A class and all that it takes members from: bases, interfaces, traits and `Deref` targets."""

    def __init__(self, finder: NameFinder, site: CodeSite, name: str) -> None:
        self.sites = [ancestor for ancestor in finder.program.mro(site) if ancestor]
        self.gaps: list[str] = []
        """The bases and extensions that were not read, and may give the member `name`."""
        for ancestor in self.sites:  # which grows on the way
            for file, source in _sources_of_members(finder, ancestor, name):
                value = finder.program.value(file, source) if isinstance(source, Reference) else None
                if not isinstance(value, ClassValue):
                    self.gaps.append(_describe(file, source, ancestor))
                elif value.site not in self.sites:
                    self.sites.append(value.site)


def is_certain_to_fail(file: SourceFile, value: Value) -> bool:
    """Return whether a use with this value names nothing, as after a rename."""
    if not isinstance(value, Missing):
        return False
    is_unbound = isinstance(value.owner, SourceFile) and not implicit_of(file).has_open_globals
    return is_unbound or isinstance(value.owner, (ModuleValue, ClassValue))


def _sources_of_members(finder: NameFinder, site: CodeSite, name: str) -> Iterator[tuple[SourceFile, Reference | str]]:
    yield from ((site.file, base) for base in (*site.as_class.bases, *site.as_class.interfaces))
    for file in finder.sources(site.name, name) if site.name else ():
        if file.language == site.file.language:
            yield from ((file, found) for found in implicit_of(file).extensions(file, site.name, name))


def _describe(file: SourceFile, source: Reference | str, subclass: CodeSite) -> str:
    if isinstance(source, str):
        return f"{source} in {file.path}, for {_title(subclass)}"
    steps = origin(file, source).split(".") if isinstance(source.start, ScopedName) else []
    steps = list(dict.fromkeys(filter(None, steps))) or list(source.spelling)
    written = ".".join(step for step in steps if step == CALL or step[:1] != "<").replace(f".{CALL}", "(…)")
    return f"the base `{written}` of {_title(subclass)}" if written else f"a computed base of {_title(subclass)}"


def _title(site: CodeSite) -> str:
    return f"`{site.name}` ({site.place})" if site.name else f"the object at {site.place}"
