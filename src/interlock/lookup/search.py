"""One search of a checkout for one name: `symbol`, and all that `callers` shares with it."""

import os
import re
from collections.abc import Callable, Iterator, Sized
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Literal

import tomli

from interlock.codebase.tree import Tree
from interlock.engine.policies import policy_of
from interlock.git.command import Git
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.languages.catalogue import language_of
from interlock.languages.source_file import SourceFile
from interlock.lookup.finder import (
    FoundDefinition,
    NameFinder,
    enclosing_name,
    holder_of,
    is_own,
    possible_definitions,
    too_large,
    unresolved_mentions,
)
from interlock.lookup.members import MemberSearch, is_certain_to_fail
from interlock.lookup.result import DEFAULT_LIMIT, Lookup, LookupPlace, Query, look_up
from interlock.model.errors import InterlockError
from interlock.model.text import plural
from interlock.model.verdict import Failure
from interlock.policy.settings import POLICY_FILE, PolicyError
from interlock.symbols.consumers import CombinedTree, PrefixedTree, find_consumers
from interlock.symbols.names import Reference, ScopedName, Use, has_resolver, resolver_of
from interlock.symbols.program import ClassValue, CodeSite, FunctionValue, callee_of, inherits_from

CONSTRUCTORS = ("__init__", "__new__", "constructor")

_NEAR_NAMES = 5
_SUBMODULE = "160000"


def find_symbol(directory: str, typed: str, limit: int = DEFAULT_LIMIT) -> Lookup:
    """Return where a name is defined and used. A failed search is an answer with the status `error`."""
    return look_up(directory, typed, limit, partial(search_checkout, _report, lambda answer: answer.definitions))


def find_definitions(tree: Tree, query: Query) -> Lookup:
    """Return the definitions alone, with no second pass after a miss."""
    return Search(tree, query).answer()


def _report(search: "Search", absent: list[str]) -> Lookup:
    answer = search.answer()
    defined = {(place.path, place.line) for place in answer.definitions}
    references = {
        (file.path, use.line): search.place_of(file, use, "call" if use.call else use.role)
        for file, use in search.uses
        if (file.path, use.line) not in defined and search.relation(file, use) is not None
    }
    listed = defined | references.keys()
    texts = dict.fromkeys((*answer.references, *unresolved_mentions(search.finder, search.query)))
    places = (*references.values(), *(place for place in texts if (place.path, place.line) not in listed))
    return answer._replace(references=places, gaps=(*answer.gaps, *absent))


class Search:
    """The definitions and uses of one name in one tree."""

    def __init__(self, tree: Tree, query: Query, *, reads_all: bool = False) -> None:
        self.tree = tree
        self.query = query
        self.finder = NameFinder(tree, reads_all=reads_all)
        self.program = self.finder.program

    @cached_property
    def same_named(self) -> list[FoundDefinition]:
        return list(self.finder.declared_as(self.query.name))

    @cached_property
    def definitions(self) -> list[FoundDefinition]:
        found = [found for found in self.same_named if found.file.path.endswith(self.query.path)]
        # Ruby's `save` and `save!` are two methods.
        as_typed = [one for one in found if one.name.endswith(self.query.name + self.query.suffix)]
        found = as_typed or [one for one in found if one.name.endswith(self.query.name)]
        if self.query.owners:
            found = [one for one in found if self._is_owned(one)] or self._reached_through_owner()
        return sorted(found, key=lambda one: (self.tree.is_test(one.file.path), one.kind in ("variable", "field")))

    @cached_property
    def uses(self) -> list[tuple[SourceFile, Use]]:
        return self.finder.uses(self.query.name)

    @cached_property
    def holders(self) -> list[CodeSite]:
        """The classes in which the definitions are written."""
        nodes = ((site.file, holder_of(site.file, site.node)) for site in self._sites)
        return [CodeSite(file, node) for file, node in nodes if node]

    def answer(self) -> Lookup:
        """Return whether the name exists, with its definitions."""
        defined = (found.place_in(self.tree) for found in self.definitions)
        if places := sorted((*defined, *self._modules()), key=lambda place: place.is_test):
            return Lookup("found", f"`{self.query}` has {plural(len(places), 'definition')}", definitions=tuple(places))
        if self.query.owners and (provider := self._member.provider):
            return Lookup("found", f"`{self.query}` comes from {provider}")
        if self._is_in_use():
            near = tuple(dict.fromkeys(found.qualified_name for found in self.same_named))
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
        """Return how a use is tied to the definitions, or None if it certainly means something else."""
        value = self.program.value(file, use.reference)
        if not isinstance(value, (FunctionValue, ClassValue)):
            is_foreign = self.query.owners and not self.definitions and not self._names_the_member(file, use)
            return None if is_foreign else "by-name-only"
        if not self._sites.isdisjoint(value.sites if isinstance(value, FunctionValue) else self._built_by(value)):
            return "resolved"
        if self.query.owners and not self.definitions:
            return "by-name-only" if self._names_the_member(file, use) else None
        if self.definitions and not any(has_resolver(found.file.path) for found in self.definitions):
            return None
        reached = value.sites if isinstance(value, FunctionValue) else [value.site]
        is_alias = not self._sites or (self._may_be_alias and all(site.name != use.name for site in reached))
        return "by-name-only" if is_alias or self._may_dispatch(file, use) else None

    def place_of(self, file: SourceFile, use: Use, kind: str) -> LookupPlace:
        return LookupPlace.at(self.tree, file.path, use.line, enclosing_name(file, use.node), kind)

    @cached_property
    def _member(self) -> MemberSearch:
        return MemberSearch(self.finder, self.query.owners, self.query.name, self.same_named)

    @cached_property
    def _sites(self) -> set[CodeSite]:
        return {found.site for found in self.definitions if found.site}

    @cached_property
    def _may_be_alias(self) -> bool:
        """Whether a use of the name may lead past its definition, as that of a variable or a type alias does."""
        types = (found.site for found in self.definitions if found.site and found.kind == "type")
        values = {site: self.program.value(site.file, Reference(ScopedName(site.name, site.node))) for site in types}
        has_alias = any(not isinstance(value, ClassValue) or value.site != site for site, value in values.items())
        return has_alias or not all(found.site for found in self.definitions)

    def _is_owned(self, found: FoundDefinition) -> bool:
        """Return whether each qualifier names a class around the definition, or its file, directory or package."""
        *outer, owner = self.query.owners
        places = self.finder.qualifiers(found.file.path)
        if not places.union(found.holders).issuperset(outer):
            return False
        if found.holders:  # an instance is often named after its class
            return owner in (found.holders[-1], found.holders[-1].lower())
        return owner in places and not self._member.is_refused_by(found.file.path)

    def _reached_through_owner(self) -> list[FoundDefinition]:
        """Return the definitions that the owner inherits or re-exports, or that code like the query leads to."""
        if self._member.definitions:
            return self._member.definitions
        assigned = {(file, use.line) for file, use in self._written_alike if use.role == "write"}
        found = [one for one in self.same_named if (one.file, one.line) in assigned]
        values = (self.program.value(file, use.reference) for file, use in self._written_alike)
        reached = (
            one for value in values if isinstance(value, FunctionValue) for one in self._member.leading_to(value)
        )
        return list(dict.fromkeys((*found, *reached)))

    @cached_property
    def _written_alike(self) -> list[tuple[SourceFile, Use]]:
        wanted = (*self.query.owners, self.query.name)
        return [(file, use) for file, use in self.uses if is_own(file.path) and _ends_with(use, wanted)]

    def _names_the_member(self, file: SourceFile, use: Use) -> bool:
        """Return whether a use spells the owner, or is on something of the owner's class."""
        receiver = self._receiver(file, use)
        is_on_owner = receiver is not None and receiver.site in self._member.classes
        return is_on_owner or _ends_with(use, (self.query.owners[-1], self.query.name))

    def _receiver(self, file: SourceFile, use: Use) -> ClassValue | None:
        value = self.program.value(file, use.reference.receiver) if use.reference.steps else None
        return value if isinstance(value, ClassValue) else None

    def _built_by(self, built: ClassValue) -> list[CodeSite]:
        """Return a class, and the constructor that a call of it runs."""
        if constructor := callee_of(self.program, built):
            return [built.site, constructor.site]
        mro = filter(None, self.program.mro(built.site)[built.skips_own :])
        holder = next((site for site in mro if self.query.name in site.as_class.members), None)
        is_wanted = self.query.name in CONSTRUCTORS and holder in self.holders
        return list(self._sites) if is_wanted else [built.site]

    def _may_dispatch(self, file: SourceFile, use: Use) -> bool:
        """Return whether a call may reach the definition through a base class or an interface, or implements it."""
        receiver = self._receiver(file, use)
        if receiver is None:
            return False
        is_detached = resolver_of(file).has_detached_methods  # such a type does not list its interfaces
        if any(is_detached or inherits_from(self.program, receiver.site, one) for one in self._interfaces):
            return True
        if receiver.is_exact and use.reference.receiver.spelling not in ((), ("cls",)):
            return False
        subclasses = (one for one in self._subclasses if inherits_from(self.program, one, receiver.site))
        return receiver.site.as_class.is_abstract or any(subclasses)

    @cached_property
    def _interfaces(self) -> list[CodeSite]:
        """The abstract classes, interfaces and traits that declare the definitions."""
        names = {(found.file, name) for found in self.definitions for name in found.holders[-1:]}
        declared = (self.program.value(file, Reference(ScopedName(name, file.root))) for file, name in names)
        sites = (*self.holders, *(value.site for value in declared if isinstance(value, ClassValue)))
        return [site for site in sites if site.as_class.is_abstract]

    @cached_property
    def _subclasses(self) -> list[CodeSite]:
        """The holders and their subclasses: a mixin overrides the methods of the bases beside it."""
        uses = (pair for holder in self.holders if holder.name for pair in self.finder.uses(holder.name))
        return [*self.holders, *(CodeSite(file, use.within) for file, use in uses if use.within)]

    def _modules(self) -> Iterator[LookupPlace]:
        name = self.query.name
        for path in () if self.query.wants_definition or self.query.path else self.finder.modules(name):
            if not path.endswith(".rs") and {*self.query.owners} <= {*path.split("/")}:  # Rust declares its modules
                yield LookupPlace(path, 1, name, "module", "", self.tree.is_test(path))

    def _is_in_use(self) -> bool:
        """Return whether code uses the name. A use that is certain to fail, as after a rename, does not count."""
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


def search_checkout(
    report: Callable[[Search, list[str]], Lookup],
    hits: Callable[[Lookup], Sized],
    repository: Repository,
    query: Query,
) -> Lookup:
    """Search the checkout, the repositories inside it and its consumers.

    `report` is also given those that could not be searched. An answer with no `hits` is tried again on every file.
    """
    own, root = Tree(Disk(repository.git)), repository.root
    if not own.paths():
        raise InterlockError("git lists no files here", "Change to your project's folder.")
    inner = list(_inner_repositories(root, ""))
    present = [directory for directory in inner if os.path.exists(os.path.join(root, directory, ".git"))]
    submodules = [
        f"the submodule {directory}, which is not checked out" for directory in inner if directory not in present
    ]
    consumers, unread = _consumers(own, root)
    left_out = _left_out(repository)
    absent = [*submodules, *left_out, *unread]
    others = [*(PrefixedTree(Disk(Git(os.path.join(root, directory))), directory) for directory in present), *consumers]
    tree = CombinedTree(own, others, root) if others else own
    answer = report(Search(tree, query), absent)
    if answer.status == "found" and hits(answer):
        return answer
    search = Search(tree, query, reads_all=True)
    answer = report(search, absent)
    if answer.status == "not_found" and submodules:
        raise InterlockError(
            f"`{query}` is not in the files that are here, but may be in {submodules[0]}",
            "Run `git submodule update --init --recursive`.",
        )
    if answer.status == "not_found" and left_out:
        answer = answer._replace(status="unknown", message=f"`{query}` may be in {left_out[0]}", gaps=tuple(absent))
    return answer._replace(near=_near_names(search)) if answer.status in ("not_found", "unknown") else answer


def _consumers(tree: Tree, root: str) -> tuple[list[PrefixedTree], list[str]]:
    """Return the policy's consumers, and a description of each that cannot be searched."""
    try:
        document = tomli.loads(tree.text(POLICY_FILE) or "")
        listed = policy_of(tree.snapshot).consumers if "extends" in document else document.get("consumer", [])
        snapshots, absent = find_consumers(root, listed)
    except (tomli.TOMLDecodeError, PolicyError, KeyError, TypeError):
        return [], [f"the consumers in {POLICY_FILE}, which does not load"]
    present = [PrefixedTree(snapshot, directory) for directory, snapshot in snapshots.items()]
    return present, [f"the consumer {one.path}, which is not checked out" for one in absent]


def _left_out(repository: Repository) -> list[str]:
    """Describe the source files that a sparse checkout does not hold, if there are any."""
    skipped = (entry[2:] for entry in repository.git.records("ls-files", "-z", "-t") if entry.startswith("S "))
    absent = [path for path in skipped if language_of(path) and not os.path.exists(os.path.join(repository.root, path))]
    return [f"the files that the sparse checkout leaves out, such as {path}" for path in absent[:1]]


def _inner_repositories(root: str, prefix: str) -> Iterator[str]:
    """Yield the submodules and untracked clones, the deepest first."""
    git = Git(os.path.join(root, prefix))
    linked = [entry.split("\t", 1)[1] for entry in git.records("ls-files", "-z", "-s") if entry.startswith(_SUBMODULE)]
    cloned = [path[:-1] for path in git.records("ls-files", "-z", "--others", "--exclude-standard") if path[-1] == "/"]
    for directory in (prefix + name for name in linked + cloned):
        if os.path.exists(os.path.join(root, directory, ".git")):
            yield from _inner_repositories(root, f"{directory}/")
        yield directory


def _near_names(search: Search) -> tuple[str, ...]:
    """Return the definitions of this name under another owner, then those that are spelled nearly alike."""
    name, texts = search.query.name, (search.tree.text(path) or "" for path in search.tree.paths() if language_of(path))
    spellings: dict[str, list[str]] = {}
    for word in sorted({word for text in texts for word in re.findall(r"[^\W\d]\w{2,}", text)} - {name}):
        spellings.setdefault(_fold(word), []).append(word)
    alike = get_close_matches(_fold(name), spellings, n=2 * _NEAR_NAMES, cutoff=0.75)
    alike += sorted((folded for folded in spellings if _fold(name) in folded), key=len)[:_NEAR_NAMES]
    defined = (
        next(search.finder.declared_as(word), None) for folded in dict.fromkeys(alike) for word in spellings[folded]
    )
    names = (found.qualified_name for found in (*search.same_named, *defined) if found)
    return tuple(dict.fromkeys(names))[:_NEAR_NAMES]


def _fold(name: str) -> str:
    return name.lower().replace("_", "")
