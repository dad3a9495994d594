"""Signature drift: finds every use of the names and modules that a change altered."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cached_property

from interlock.codebase.change import Change
from interlock.codebase.generated import is_generated
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import LANGUAGES, ending_of
from interlock.languages.mentions import MANY_WORDS, mentioned
from interlock.languages.nodes import field_text
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.model.paths import import_name
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy
from interlock.symbols.changed_names import SearchTerms, find_search_terms
from interlock.symbols.names import (
    DEFAULT,
    CallArguments,
    Reference,
    Role,
    ScopedName,
    Use,
    has_resolver,
    resolver_of,
    top_level,
    uses_of,
)
from interlock.symbols.prefilter import is_relevant
from interlock.symbols.program import ClassValue, CodeSite, FunctionValue, Missing, Program, Value

_MANY_FILES = 60


class AffectedUse:
    """One use of a changed name, and what it means before and after the change."""

    def __init__(self, drift: "Drift", file: SourceFile, use: Use) -> None:
        self.file = file
        self.use = use
        self._drift = drift

    @cached_property
    def now(self) -> Value:
        """What it means after the change."""
        return self._drift.new.value(self.file, self.use.reference)

    @cached_property
    def old_use(self) -> "tuple[SourceFile, Use] | None":
        """The use in the old file that is most like this one, with that file."""
        old = self._drift.old_version(self.file)
        if old is None or old is self.file:
            return (old, self.use) if old else None
        groups, spelling = old.derive(_uses_named, self._drift.names_used[self.file]), _spelling(self.use)
        alike = groups.get((spelling, _arguments(self.use))) or groups.get(spelling)
        if not alike:
            return None
        after = bisect_left(alike, self.use.line, key=lambda use: use.line)
        return old, min(alike[max(after - 1, 0) : after + 1], key=lambda use: abs(use.line - self.use.line))

    @cached_property
    def before(self) -> Value:
        """What it meant, or for a new use what it would have meant."""
        file, use = self.old_use or (self.file, self.use)
        return self._drift.old.value(file, use.reference)

    @property
    def existed(self) -> bool:
        """Whether what it names was declared before, whatever its value."""
        old = self._drift.old_version(self.file)
        if old and isinstance(self.now, Missing) and self.now.owner is self.file:  # not a local namesake, then
            before = self._drift.old.value(old, Reference(ScopedName(self.now.name, old.root)))
        else:
            before = self.before
        return before is not None and not isinstance(before, Missing)

    @property
    def is_untouched(self) -> bool:
        """Whether it was there with the same arguments."""
        return self.old_use is not None and _arguments(self.old_use[1]) == _arguments(self.use)

    @property
    def is_guarded(self) -> bool:
        return resolver_of(self.file).is_guarded(self.file, self.use)

    @property
    def holder(self) -> CodeSite | None:
        """The class that declares this member or has this base."""
        return CodeSite(self.file, self.use.within) if self.use.within else None

    @property
    def old_holder(self) -> CodeSite | None:
        return CodeSite(self.old_use[0], self.old_use[1].within) if self.old_use and self.old_use[1].within else None


class Drift:
    """The uses of all the names and modules that a change altered."""

    def __init__(self, change: Change, policy: Policy) -> None:
        self.change = change
        self.notes: list[Failure | Skipped] = []
        self.affected_uses: list[AffectedUse] = []
        new = change.new
        old: Tree = _OldTree(new, change.old, change.touched)
        if policy.consumers and any(file.latest.language or is_relevant(file) for file in change.files):
            new, old = self._with_consumers(new, old, policy)
        self.new, self.old = Program(new), Program(old)
        self.moved = change.new_paths
        self._old_paths = {new: old for old, new in self.moved.items()}
        self._touched = frozenset(change.touched)
        self._terms = find_search_terms(change, self.old)
        for language in LANGUAGES:
            if language.name in self._terms:
                self._search(self._terms[language.name], language.patterns)

    def old_version(self, file: SourceFile) -> SourceFile | None:
        return self.old.source(self._old_paths.get(file.path, file.path))

    def touches(self, site: CodeSite) -> bool:
        return site.file.path in self._touched

    def new_name(self, name: str) -> str:
        """Return what a removed name seems to be called now, or nothing."""
        return next((terms.renames[name] for terms in self._terms.values() if name in terms.renames), "")

    @cached_property
    def added_names(self) -> dict[str, set[str]]:
        """The names that each file defines now and did not before."""
        files = (file for file in self.change.files if file.new and has_resolver(file.path))
        return {file.path: _defined(file.new) - _defined(file.old) for file in files}

    @cached_property
    def names_used(self) -> dict[SourceFile, frozenset[str]]:
        """The changed names that each file uses. Its old version is searched for them all at once."""
        names = defaultdict(set)
        for affected in self.affected_uses:
            names[affected.file].add(affected.use.name)
        return {file: frozenset(used) for file, used in names.items()}

    def named(self, name: str, role: Role) -> list[AffectedUse]:
        return self._by_name[name, role]

    @cached_property
    def _by_name(self) -> dict[tuple[str, Role], list[AffectedUse]]:
        groups = defaultdict(list)
        for affected in self.affected_uses:
            groups[affected.use.name, affected.use.role].append(affected)
        return groups

    def _with_consumers(self, new: Tree, old: Tree, policy: Policy) -> tuple[Tree, Tree]:
        from interlock.symbols.consumers import CombinedTree, PrefixedTree, find_consumers

        snapshots, absent = find_consumers(self.change.root, policy.consumers)
        self.notes += absent
        others = [PrefixedTree(snapshot, directory) for directory, snapshot in snapshots.items()]
        return CombinedTree(new, others, self.change.root), CombinedTree(old, others, self.change.root)

    def _search(self, terms: SearchTerms, patterns: list[str]) -> None:
        """Find the uses of the terms, and then of each alias that a file passes on, until no new one turns up."""
        found: dict[str, list[AffectedUse]] = {}
        searched: set[str] = set()
        paths = [file.path for file in self.change.new_files() if f"*{ending_of(file.path)}" in patterns]
        while words := (terms.names | terms.words) - searched:
            searched |= words
            wanted = words | (terms.new_names if paths else set())
            for file in self._candidates((*paths, *self._holding(words, patterns)), wanted, terms):
                if file.why_unreadable:
                    self.notes.append(Skipped(file.path, file.why_unreadable))
                elif not is_generated(self.old.tree, file.path):
                    found[file.path] = self._uses_in(file, terms)
            paths = []
        self.affected_uses += [affected for path in sorted(found) for affected in sorted(found[path], key=_offset)]

    def _holding(self, words: set[str], patterns: list[str]) -> list[str]:
        if len(words) <= MANY_WORDS:
            return self.new.tree.grep(sorted(words), patterns)
        return [path for path in self.new.tree.paths() if f"*{ending_of(path)}" in patterns]

    def _candidates(self, paths: Iterable[str], words: set[str], terms: SearchTerms) -> Iterator[SourceFile]:
        """Yield the files that are worth parsing.

        A member called `name` or `get` is in every file, so then the file must also name a way to its class.
        """
        files = filter(None, map(self.new.tree.file, dict.fromkeys(paths)))
        held = {file: mentioned(file, words) for file in files}
        counts = Counter(word for found in held.values() for word in found)
        common = {name for name in terms.owners if counts[name] > _MANY_FILES}
        routes = {name: self._words_leading_to(terms.owners[name]) for name in common}
        for file, found in held.items():
            if self._has_moved(file) or found - common or any(mentioned(file, routes[name]) for name in found):
                yield file

    def _words_leading_to(self, owners: set[str]) -> set[str]:
        """Return the names of a class, its module, and the modules that name either and so may give an instance."""
        files = filter(None, map(self.new.tree.file, self.new.tree.grep(sorted(owners))))
        return owners | {import_name(file.path) for file in files if file.language and mentioned(file, owners)}

    def _has_moved(self, file: SourceFile) -> bool:
        return self._old_paths.get(file.path, file.path) != file.path

    def _uses_in(self, file: SourceFile, terms: SearchTerms) -> list[AffectedUse]:
        names = mentioned(file, terms.names)
        if file.path in self._touched:
            names |= mentioned(file, terms.new_names)
        affected_uses = {
            (use.node, use.name): AffectedUse(self, file, use) for use in self._affected_imports(file, terms)
        }
        if terms.has_classes:
            names |= {*resolver_of(file).constructor_calls}
        searched: set[str] = set()
        while True:
            names |= {found.use.alias for found in affected_uses.values() if self._aliases_changed_name(found, terms)}
            if names == searched:
                break
            affected_uses |= {
                (use.node, use.name): AffectedUse(self, file, use) for use in uses_of(file, names - searched)
            }
            searched |= names
        return list(affected_uses.values())

    def _affected_imports(self, file: SourceFile, terms: SearchTerms) -> Iterator[Use]:
        has_moved = self._has_moved(file)
        for use in resolver_of(file).imports(file) if terms.modules or terms.is_remapped else ():
            imported = use.reference.start
            assert isinstance(imported, Import)
            was = self.old.tree.resolve(file.path, imported)
            if has_moved or not terms.modules.isdisjoint(was) or was != self.new.tree.resolve(file.path, imported):
                yield use

    def _aliases_changed_name(self, affected: AffectedUse, terms: SearchTerms) -> bool:
        """Return whether a use gives an alias to something that changed. One that other files can use joins `terms`."""
        alias, file = affected.use.alias, affected.file
        if not alias or not _is_callable(affected.now) or _has_own_constructor(affected.holder):
            return False
        if alias == DEFAULT:
            terms.add_module(self.old, file.path)
        elif resolver_of(file).passes_on(file, affected.use):
            terms.names.add(alias)
        return alias != DEFAULT


def _offset(affected: AffectedUse) -> int:
    return affected.use.node.range().start.index


def _is_callable(value: Value) -> bool:
    return isinstance(value, FunctionValue) or (isinstance(value, ClassValue) and not value.is_instance)


def _has_own_constructor(subclass: CodeSite | None) -> bool:
    """Return whether a class is concrete and has a constructor, which hides a change in its base from its users."""
    if subclass is None:
        return False
    return subclass.as_class.constructor in subclass.as_class.members and not subclass.as_class.is_abstract


def _defined(file: SourceFile | None) -> set[str]:
    scope = top_level(file) if file else {}
    return {name for name, declared in scope.items() if declared[0].kind != "import"}


def _uses_named(file: SourceFile, names: frozenset[str]) -> dict[Hashable, list[Use]]:
    """Group the uses of some names by spelling, and by spelling with arguments."""
    groups: dict[Hashable, list[Use]] = defaultdict(list)
    for use in sorted((*uses_of(file, names), *resolver_of(file).imports(file)), key=lambda use: use.line):
        if use.name in names:
            groups[_spelling(use)].append(use)
            groups[_spelling(use), _arguments(use)].append(use)
    return groups


def _spelling(use: Use) -> tuple[object, ...]:
    return use.name, use.role, use.reference.spelling, use.within and field_text(use.within, "name")


def _arguments(use: Use) -> CallArguments | None:
    if use.call is None:
        return None
    arguments = use.call.arguments
    return arguments._replace(positional=tuple("".join(text.split()) for text in arguments.positional))


class _OldTree(Tree):
    """The old side of a change. It shares the new side's files where the two are the same, so none is parsed twice."""

    def __init__(self, new: Tree, old: Tree, touched: Collection[str]) -> None:
        super().__init__(old.snapshot, old.test_paths)
        self._new = new
        self._old = old
        self._touched = frozenset(touched)

    def file(self, path: str) -> SourceFile | None:
        return (self._old if path in self._touched else self._new).file(path)

    def exists(self, path: str) -> bool:
        return self._old.file(path) is not None if path in self._touched else self._new.exists(path)

    def paths(self) -> list[str]:
        kept = (path for path in self._new.paths() if path not in self._touched)
        return [*kept, *(path for path in self._touched if self.exists(path))]
