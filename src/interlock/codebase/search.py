"""One search of a checkout for one name: what `symbol` and `callers` share."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from interlock.codebase.inheritance import callee_of, inherits_from
from interlock.codebase.lookup import Lookup, Place
from interlock.codebase.program import Program
from interlock.codebase.query import Query
from interlock.codebase.tree import Tree
from interlock.codebase.values import Missing, Module, Routine, Site, Type
from interlock.languages.catalogue import language_of
from interlock.languages.declared import Declared, around, declared_as, holder_of
from interlock.languages.facts import Facts
from interlock.languages.mentions import has_word, mentioned
from interlock.languages.names import Class, Use
from interlock.languages.scopes import describe, may_hide, uses_of
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.model.text import plural
from interlock.model.verdict import Failure

_OTHER_CODE = (
    r"\.(?:[ch](?:c|pp)?|cs|mm?|swift|kts?|scala|groovy|rb|php|lua|dart|exs?|erl|hs|ml|zig|[rR]|jl|pl|(?:ba)?sh|sql"
    r"|proto|graphql|pyx|pxd|vue|svelte|astro|ipynb)$"
)


class Found(NamedTuple):
    facts: Facts
    declared: Declared

    @property
    def site(self) -> Site | None:
        return Site(self.facts, self.declared.node) if self.declared.node else None

    def place_in(self, tree: Tree) -> Place:
        return Place.at(tree, self.facts.path, self.declared.line, self.declared.qualified_name, self.declared.kind)


class Search:
    def __init__(self, tree: Tree, query: Query, *, reads_all: bool = False) -> None:
        """`reads_all` trusts no `git grep`, which cannot see into UTF-16 and can fail in silence."""
        self.tree = tree
        self.query = query
        self.program = Program(tree)
        self._reads_all = reads_all

    def mentioning(self, *words: str) -> list[Facts]:
        """The files of code that hold one of the words, source before tests."""
        paths = self.tree.paths() if self._reads_all else self.tree.derive(_holding, words)
        code = (path for path in paths if language_of(path) or re.search(_OTHER_CODE, path))
        files = (self.tree.facts(path) for path in sorted(code, key=lambda path: (self.tree.is_test(path), path)))
        return [facts for facts in files if facts and (mentioned(facts, words) or _is_cut_short(facts))]

    def sources(self, *words: str) -> list[Facts]:
        return [facts for facts in self.mentioning(*words) if self.program.source(facts.path)]

    @cached_property
    def namesakes(self) -> list[Found]:
        return list(self.declared_as(self.query.name))

    @cached_property
    def definitions(self) -> list[Found]:
        found = [found for found in self.namesakes if found.facts.path.endswith(self.query.path)]
        if self.query.owners:
            found = [one for one in found if _is_owned(one, self.query.owners)] or self._inherited()
        return sorted(
            found, key=lambda one: (self.tree.is_test(one.facts.path), one.declared.kind in ("variable", "field"))
        )

    @cached_property
    def uses(self) -> list[tuple[Facts, Use]]:
        name = self.query.name
        found = ((facts, use) for facts in self.sources(name) for use in uses_of(facts, [name]))
        return sorted(
            ((facts, use) for facts, use in found if use.role != "member" and use.name == name),
            key=lambda pair: (self.tree.is_test(pair[0].path), pair[0].path, pair[1].line),
        )

    def relation(self, facts: Facts, use: Use) -> Literal["resolved", "by-name-only"] | None:
        """How a use is tied to the definitions. None where it certainly means something else."""
        value = self.program.value(facts, use.reference)
        if not isinstance(value, (Routine, Type)):
            wanted = (*self.query.owners[-1:], self.query.name)
            is_foreign = self.query.owners and not self.definitions and not _ends_with(use, wanted)
            return None if is_foreign else "by-name-only"
        constructor = callee_of(self.program, value)
        sites = value.sites if isinstance(value, Routine) else (value.site, constructor and constructor.site)
        if not self._sites.isdisjoint(sites):
            return "resolved"
        return "by-name-only" if self._may_dispatch(facts, use) or not self._sites else None

    @cached_property
    def _sites(self) -> set[Site]:
        return {found.site for found in self.definitions if found.site}

    def _may_dispatch(self, facts: Facts, use: Use) -> bool:
        """A call through a base class or an interface may land on any method of that name."""
        receiver = self.program.value(facts, use.reference.receiver) if use.reference.steps else None
        if not isinstance(receiver, Type) or receiver.is_exact:
            return False
        heirs = (one for one in self._holders if inherits_from(self.program, one, receiver.site))
        return receiver.site.as_class.is_abstract or any(heirs)

    @cached_property
    def _holders(self) -> list[Site]:
        nodes = ((site.facts, holder_of(site.facts, site.node)) for site in self._sites)
        return [Site(facts, node) for facts, node in nodes if node]

    def place_of(self, facts: Facts, use: Use, kind: str) -> Place:
        return Place.at(self.tree, facts.path, use.line, around(facts, use.node), kind)

    def answer(self) -> Lookup:
        """Whether the name exists, with its definitions."""
        defined = (found.place_in(self.tree) for found in self.definitions)
        if places := sorted((*defined, *self._modules()), key=lambda place: place.is_test):
            return Lookup("found", f"`{self.query}` has {plural(len(places), 'definition')}", definitions=tuple(places))
        if self._is_in_use():
            near = tuple(dict.fromkeys(found.declared.qualified_name for found in self.namesakes))
            return Lookup("found", f"`{self.query}` is used here, but no definition can be tied to it", near=near)
        if mentions := tuple(self._unread_mentions()):
            message = f"`{self.query}` is in code that interlock cannot parse, so it may be defined there"
            return Lookup("found", message, references=mentions)
        if too_large := [facts.path for facts in self.mentioning(self.query.name) if _is_cut_short(facts)]:
            errors = (Failure(f"{path} is too large to read", "Search it with `grep`.", path) for path in too_large)
            return Lookup("error", "the search did not finish", errors=tuple(errors))
        return Lookup("not_found", f"`{self.query}` is not defined here")

    def declared_as(self, name: str) -> Iterator[Found]:
        return (Found(facts, one) for facts in self.sources(name) for one in declared_as(facts, name))

    def _inherited(self) -> list[Found]:
        classes = (one.site for one in self.declared_as(self.query.owners[-1]) if one.site)
        owners = [site for site in classes if isinstance(describe(*site), Class)]
        by_holder = defaultdict(list)
        for found in self.namesakes:
            by_holder[found.facts, found.declared.qualified_name.rpartition(".")[0].rpartition(".")[2]].append(found)
        lineages = ([by_holder[one.facts, one.name] for one in self.program.lineage(site) if one] for site in owners)
        return list(dict.fromkeys(found for lineage in lineages for found in next(filter(None, lineage), [])))

    def _modules(self) -> Iterator[Place]:
        for path in () if self.query.wants_definition or self.query.path else self.tree.paths():
            language = language_of(path)
            stem = re.sub(r"(?:/(?:__init__|index))?\.\w+$", "", path) if self.query.name in path else ""
            is_module = language is not None and language.name in ("python", "javascript")
            if is_module and posixpath.basename(stem) == self.query.name and {*self.query.owners} <= {*stem.split("/")}:
                yield Place(path, 1, self.query.name, "module", "", self.tree.is_test(path))

    def _is_in_use(self) -> bool:
        """A use that is certain to fail, as after a rename, is no sign that the name exists."""
        if self.query.wants_definition or self.query.path:
            return False
        wanted = (*self.query.owners[-1:], self.query.name)
        uses = [(facts, use) for facts, use in self.uses if _ends_with(use, wanted)]
        return bool(uses) and not any(self._is_broken(facts, use) for facts, use in uses)

    def _is_broken(self, facts: Facts, use: Use) -> bool:
        value = self.program.value(facts, use.reference)
        return isinstance(value, Missing) and isinstance(value.owner, (Module, Type))

    def _unread_mentions(self) -> Iterator[Place]:
        name = self.query.name
        for facts in self.mentioning(name):
            if not self.program.source(facts.path) or may_hide(facts, name):
                numbers = (number for number, line in enumerate(facts.lines, 1) if has_word(line, name))
                yield from (Place.at(self.tree, facts.path, number, "", "text") for number in numbers)


def _holding(tree: Tree, words: tuple[str, ...]) -> list[str]:
    return tree.grep(words)


def _is_cut_short(facts: Facts) -> bool:
    return len(facts.data) > MAX_FILE_BYTES


def _is_owned(found: Found, owners: tuple[str, ...]) -> bool:
    *holders, _ = found.declared.qualified_name.split(".")
    places = {*re.findall(r"\w+", found.facts.path.replace("-", "_")), *re.findall(r"\w+", found.facts.path)}
    return owners[-1] == holders[-1] if holders and owners[-1] not in places else owners[-1] in places


def _ends_with(use: Use, names: tuple[str, ...]) -> bool:
    written = re.findall(r"[\w$#]+", " ".join(step for step in use.reference.spelling if step[:1] != "<"))
    return len(names) == 1 or tuple(written[-len(names) :]) == names
