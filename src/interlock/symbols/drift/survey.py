"""Finds the uses of all that a change altered."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from interlock.codebase.change import Change
from interlock.codebase.generated import is_generated
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import LANGUAGES, ending_of
from interlock.languages.mentions import MANY_WORDS, mentioned
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.model.paths import import_name
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy
from interlock.symbols.drift.leads import Leads, find_leads
from interlock.symbols.drift.sighting import Sighting
from interlock.symbols.names import DEFAULT, Role, Use, reader_of
from interlock.symbols.program import Program
from interlock.symbols.scopes import top_level, uses_of
from interlock.symbols.values import Routine, Site, Type, Value
from interlock.symbols.views import Mounted, Rewound, Shifted

_COMMON = 60  # files


class Survey:
    def __init__(self, change: Change, policy: Policy) -> None:
        self.change = change
        self.notes: list[Failure | Skipped] = []
        self.sightings: list[Sighting] = []
        new = change.new
        old: Tree = Rewound(new, change.old, change.touched)
        if policy.consumers:
            new, old = self._with_consumers(new, old, policy)
        self.new, self.old = Program(new), Program(old)
        self.moved = change.new_paths
        self._was = {new: old for old, new in self.moved.items()}
        self._touched = frozenset(change.touched)
        self._leads = find_leads(change, self.old)
        for language in LANGUAGES:
            if language.name in self._leads:
                self._search(self._leads[language.name], language.patterns)

    def old_self(self, file: SourceFile) -> SourceFile | None:
        return self.old.source(self._was.get(file.path, file.path))

    def touches(self, site: Site) -> bool:
        return site.file.path in self._touched

    def successor(self, name: str) -> str:
        return next((leads.successors[name] for leads in self._leads.values() if name in leads.successors), "")

    @cached_property
    def arrivals(self) -> dict[str, set[str]]:
        """The names that each file defines now and did not before."""
        files = (file for file in self.change.files if file.new and file.new.language)
        return {file.path: _defined(file.new) - _defined(file.old) for file in files}

    def named(self, name: str, role: Role) -> list[Sighting]:
        return self._by_name[name, role]

    @cached_property
    def _by_name(self) -> dict[tuple[str, Role], list[Sighting]]:
        groups = defaultdict(list)
        for sighting in self.sightings:
            groups[sighting.use.name, sighting.use.role].append(sighting)
        return groups

    def _with_consumers(self, new: Tree, old: Tree, policy: Policy) -> tuple[Tree, Tree]:
        from interlock.symbols.consumers import find_consumers

        snapshots, absent = find_consumers(self.change.root, policy.consumers)
        self.notes += absent
        others = [Shifted(snapshot, folder) for folder, snapshot in snapshots.items()]
        return Mounted(new, others, self.change.root), Mounted(old, others, self.change.root)

    def _search(self, leads: Leads, patterns: list[str]) -> None:
        """A name that a file passes on under another is a lead too, so this goes on until no new one turns up."""
        found: dict[str, list[Sighting]] = {}
        searched: set[str] = set()
        paths = [file.path for file in self.change.new_files() if f"*{ending_of(file.path)}" in patterns]
        while words := (leads.names | leads.words) - searched:
            searched |= words
            wanted = words | (leads.new_names if paths else set())
            for file in self._candidates((*paths, *self._holding(words, patterns)), wanted, leads):
                if file.why_unreadable:
                    self.notes.append(Skipped(file.path, file.why_unreadable))
                elif not is_generated(self.old.tree, file.path):
                    found[file.path] = self._sight(file, leads)
            paths = []
        self.sightings += [sighting for path in sorted(found) for sighting in found[path]]

    def _holding(self, words: set[str], patterns: list[str]) -> list[str]:
        if len(words) <= MANY_WORDS:
            return self.new.tree.grep(sorted(words), patterns)
        return [path for path in self.new.tree.paths() if f"*{ending_of(path)}" in patterns]

    def _candidates(self, paths: Iterable[str], words: set[str], leads: Leads) -> Iterator[SourceFile]:
        """A member called `name` or `get` is in every file, so then the file must also name a way to its class."""
        files = filter(None, map(self.new.tree.file, dict.fromkeys(paths)))
        held = {file: mentioned(file, words) for file in files}
        counts = Counter(word for found in held.values() for word in found)
        common = {name for name in leads.owners if counts[name] > _COMMON}
        routes = {name: self._routes_to(leads.owners[name]) for name in common}
        for file, found in held.items():
            if self._has_moved(file) or found - common or any(mentioned(file, routes[name]) for name in found):
                yield file

    def _routes_to(self, owners: set[str]) -> set[str]:
        """A class, its module, and the modules that name either and so may hand out an instance."""
        files = filter(None, map(self.new.tree.file, self.new.tree.grep(sorted(owners))))
        return owners | {import_name(file.path) for file in files if file.language and mentioned(file, owners)}

    def _has_moved(self, file: SourceFile) -> bool:
        return self._was.get(file.path, file.path) != file.path

    def _sight(self, file: SourceFile, leads: Leads) -> list[Sighting]:
        names = mentioned(file, leads.names)
        if file.path in self._touched:
            names |= mentioned(file, leads.new_names)
        sightings = {(use.node, use.name): Sighting(self, file, use) for use in self._imports_of_leads(file, leads)}
        if leads.has_classes:
            names |= {*reader_of(file).constructing}
        searched: set[str] = set()
        while True:
            names |= {found.use.alias for found in sightings.values() if self._carries(found, leads)}
            if names == searched:
                break
            sightings |= {(use.node, use.name): Sighting(self, file, use) for use in uses_of(file, names - searched)}
            searched |= names
        return sorted(sightings.values(), key=lambda sighting: sighting.use.node.range().start.index)

    def _imports_of_leads(self, file: SourceFile, leads: Leads) -> Iterator[Use]:
        has_moved = self._has_moved(file)
        for use in reader_of(file).imports(file) if leads.modules or leads.is_remapped else ():
            imported = use.reference.start
            assert isinstance(imported, Import)
            was = self.old.tree.resolve(file.path, imported)
            if has_moved or not leads.modules.isdisjoint(was) or was != self.new.tree.resolve(file.path, imported):
                yield use

    def _carries(self, sighting: Sighting, leads: Leads) -> bool:
        """Whether a use gives a new name to something that changed. If other files can use that name, it is a lead."""
        alias, file = sighting.use.alias, sighting.file
        if not alias or not _is_callable(sighting.now) or _answers_for_itself(sighting.holder):
            return False
        if alias == DEFAULT:
            leads.add_module(self.old, file.path)
        elif reader_of(file).passes_on(file, sighting.use):
            leads.names.add(alias)
        return alias != DEFAULT


def _is_callable(value: Value) -> bool:
    return isinstance(value, Routine) or (isinstance(value, Type) and not value.is_instance)


def _answers_for_itself(subclass: Site | None) -> bool:
    """A concrete class with its own constructor hides a change in its base from those who use it."""
    if subclass is None:
        return False
    return subclass.as_class.constructor in subclass.as_class.members and not subclass.as_class.is_abstract


def _defined(file: SourceFile | None) -> set[str]:
    scope = top_level(file) if file and file.language else {}
    return {name for name, declared in scope.items() if declared[0].kind != "import"}
