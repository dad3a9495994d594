"""One search of a checkout for one name: what `symbol` and `callers` share."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.lookup.declared import around, holder_of
from interlock.lookup.finder import Finder, Found, is_own
from interlock.lookup.members import Member, is_certain_to_fail
from interlock.lookup.query import Query
from interlock.lookup.result import Lookup, Place
from interlock.lookup.unparsed import possible_definitions, too_large
from interlock.model.text import plural
from interlock.model.verdict import Failure
from interlock.symbols.inheritance import callee_of, inherits_from
from interlock.symbols.names import Name, Reference, Use, reader_of
from interlock.symbols.values import Routine, Site, Type

CONSTRUCTORS = ("__init__", "__new__", "constructor")


class Search:
    def __init__(self, tree: Tree, query: Query, *, reads_all: bool = False) -> None:
        self.tree = tree
        self.query = query
        self.finder = Finder(tree, reads_all=reads_all)
        self.program = self.finder.program

    @cached_property
    def namesakes(self) -> list[Found]:
        return list(self.finder.declared_as(self.query.name))

    @cached_property
    def definitions(self) -> list[Found]:
        found = [found for found in self.namesakes if found.file.path.endswith(self.query.path)]
        if self.query.owners:
            found = [one for one in found if self._is_owned(one)] or self._reached_through_owner()
        return sorted(
            found, key=lambda one: (self.tree.is_test(one.file.path), one.declared.kind in ("variable", "field"))
        )

    @cached_property
    def uses(self) -> list[tuple[SourceFile, Use]]:
        return self.finder.uses(self.query.name)

    @cached_property
    def holders(self) -> list[Site]:
        """The classes in which the definitions are written."""
        nodes = ((site.file, holder_of(site.file, site.node)) for site in self._sites)
        return [Site(file, node) for file, node in nodes if node]

    def answer(self) -> Lookup:
        """Whether the name exists, with its definitions."""
        defined = (found.place_in(self.tree) for found in self.definitions)
        if places := sorted((*defined, *self._modules()), key=lambda place: place.is_test):
            return Lookup("found", f"`{self.query}` has {plural(len(places), 'definition')}", definitions=tuple(places))
        if self.query.owners and (provider := self._member.provider):
            return Lookup("found", f"`{self.query}` comes from {provider}")
        if self._is_in_use():
            near = tuple(dict.fromkeys(found.declared.qualified_name for found in self.namesakes))
            return Lookup("found", f"`{self.query}` is used here, but no definition can be tied to it", near=near)
        mentions = tuple(possible_definitions(self.finder, self.query))
        if gaps := (*self._member_gaps(), *dict.fromkeys(f"the text of {place.path}" for place in mentions)):
            message = f"`{self.query}` has no definition that interlock can read, and may come from {gaps[0]}"
            return Lookup("unknown", message, references=mentions, gaps=gaps)
        if paths := too_large(self.finder, self.query.name):
            errors = (Failure(f"{path} is too large to read", "Search it with `grep`.", path) for path in paths)
            return Lookup("error", "the search did not finish", errors=tuple(errors))
        return Lookup("not_found", f"`{self.query}` is not defined here")

    def relation(self, file: SourceFile, use: Use) -> Literal["resolved", "by-name-only"] | None:
        """How a use is tied to the definitions. None where it certainly means something else."""
        value = self.program.value(file, use.reference)
        if not isinstance(value, (Routine, Type)):
            is_foreign = self.query.owners and not self.definitions and not self._names_the_member(file, use)
            return None if is_foreign else "by-name-only"
        if not self._sites.isdisjoint(value.sites if isinstance(value, Routine) else self._built_by(value)):
            return "resolved"
        if self.query.owners and not self.definitions:
            return "by-name-only" if self._names_the_member(file, use) else None
        reached = value.sites if isinstance(value, Routine) else [value.site]
        is_alias = not self._sites or (self._may_be_alias and all(site.name != use.name for site in reached))
        return "by-name-only" if is_alias or self._may_dispatch(file, use) else None

    def place_of(self, file: SourceFile, use: Use, kind: str) -> Place:
        return Place.at(self.tree, file.path, use.line, around(file, use.node), kind)

    @cached_property
    def _member(self) -> Member:
        return Member(self.finder, self.query.owners, self.query.name, self.namesakes)

    @cached_property
    def _sites(self) -> set[Site]:
        return {found.site for found in self.definitions if found.site}

    @cached_property
    def _may_be_alias(self) -> bool:
        """Whether a use of the name may lead past its definition, as that of a variable or a type alias does."""
        types = (found.site for found in self.definitions if found.site and found.declared.kind == "type")
        values = {site: self.program.value(site.file, Reference(Name(site.name, site.node))) for site in types}
        has_alias = any(not isinstance(value, Type) or value.site != site for site, value in values.items())
        return has_alias or not all(found.site for found in self.definitions)

    def _is_owned(self, found: Found) -> bool:
        """Whether each qualifier names a class around the definition, or its file, folder or package."""
        *outer, owner = self.query.owners
        places = self.finder.qualifiers(found.file.path)
        if not places.union(found.holders).issuperset(outer):
            return False
        if found.holders:  # an instance is often named after its class
            return owner in (found.holders[-1], found.holders[-1].lower())
        return owner in places and not self._member.is_refused_by(found.file.path)

    def _reached_through_owner(self) -> list[Found]:
        """The definitions that the owner inherits or re-exports, or that code written like the query leads to."""
        if self._member.definitions:
            return self._member.definitions
        assigned = {(file, use.line) for file, use in self._written_alike if use.role == "write"}
        found = [one for one in self.namesakes if (one.file, one.declared.line) in assigned]
        values = (self.program.value(file, use.reference) for file, use in self._written_alike)
        reached = (one for value in values if isinstance(value, Routine) for one in self._member.leading_to(value))
        return list(dict.fromkeys((*found, *reached)))

    @cached_property
    def _written_alike(self) -> list[tuple[SourceFile, Use]]:
        wanted = (*self.query.owners, self.query.name)
        return [(file, use) for file, use in self.uses if is_own(file.path) and _ends_with(use, wanted)]

    def _names_the_member(self, file: SourceFile, use: Use) -> bool:
        """Whether a use spells the owner, or is on something of the owner's class."""
        receiver = self._receiver(file, use)
        is_on_owner = receiver is not None and receiver.site in self._member.classes
        return is_on_owner or _ends_with(use, (self.query.owners[-1], self.query.name))

    def _receiver(self, file: SourceFile, use: Use) -> Type | None:
        value = self.program.value(file, use.reference.receiver) if use.reference.steps else None
        return value if isinstance(value, Type) else None

    def _built_by(self, built: Type) -> list[Site]:
        """A class, and the constructor that a call of it runs."""
        if constructor := callee_of(self.program, built):
            return [built.site, constructor.site]
        lineage = filter(None, self.program.lineage(built.site)[built.skips_own :])
        holder = next((site for site in lineage if self.query.name in site.as_class.members), None)
        is_wanted = self.query.name in CONSTRUCTORS and holder in self.holders
        return list(self._sites) if is_wanted else [built.site]

    def _may_dispatch(self, file: SourceFile, use: Use) -> bool:
        """Whether a call may land on the definition through a base class or an interface, or implements it."""
        receiver = self._receiver(file, use)
        if receiver is None:
            return False
        stands_apart = reader_of(file).members_stand_apart  # such a type does not list its interfaces
        if any(stands_apart or inherits_from(self.program, receiver.site, one) for one in self._interfaces):
            return True
        if receiver.is_exact and use.reference.receiver.spelling not in ((), ("cls",)):
            return False
        heirs = (one for one in self._heirs if inherits_from(self.program, one, receiver.site))
        return receiver.site.as_class.is_abstract or any(heirs)

    @cached_property
    def _interfaces(self) -> list[Site]:
        """The abstract classes, interfaces and traits that declare the definitions."""
        names = {(found.file, name) for found in self.definitions for name in found.holders[-1:]}
        declared = (self.program.value(file, Reference(Name(name, file.root))) for file, name in names)
        sites = (*self.holders, *(value.site for value in declared if isinstance(value, Type)))
        return [site for site in sites if site.as_class.is_abstract]

    @cached_property
    def _heirs(self) -> list[Site]:
        """The holders and their subclasses: a mixin overrides the methods of the bases beside it."""
        uses = (pair for holder in self.holders if holder.name for pair in self.finder.uses(holder.name))
        return [*self.holders, *(Site(file, use.within) for file, use in uses if use.within)]

    def _modules(self) -> Iterator[Place]:
        name = self.query.name
        for path in () if self.query.wants_definition or self.query.path else self.finder.modules(name):
            if not path.endswith(".rs") and {*self.query.owners} <= {*path.split("/")}:  # Rust declares its modules
                yield Place(path, 1, name, "module", "", self.tree.is_test(path))

    def _is_in_use(self) -> bool:
        """A use that is certain to fail, as after a rename, is no sign that the name exists."""
        if self.query.wants_definition or self.query.path:
            return False
        return bool(self._written_alike) and not any(self._is_broken(*pair) for pair in self._written_alike)

    def _is_broken(self, file: SourceFile, use: Use) -> bool:
        start, steps = use.reference
        prefixes = (Reference(start, steps[:count]) for count in range(len(steps) + (use.role != "write")))
        return any(is_certain_to_fail(file, self.program.value(file, prefix)) for prefix in prefixes)

    def _member_gaps(self) -> Iterator[str]:
        if not self.query.owners:
            return
        yield from self._member.gaps
        homes = {site.file for site in self._member.classes}
        for file, use in self.uses:
            is_assigned = use.role == "write" and use.reference.steps
            if is_assigned and (self._names_the_member(file, use) or (file in homes and not self._receiver(file, use))):
                yield f"the assignment at {file.path}:{use.line}"


def _ends_with(use: Use, names: tuple[str, ...]) -> bool:
    steps = (step for step in use.reference.spelling if step[:1] != "<" and step != "prototype")
    written = re.findall(r"[\w$#]+", " ".join(steps))
    return len(names) == 1 or tuple(written[-len(names) :]) == names
