"""Finds the uses of all that a change altered, and what each means before and after."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from interlock.codebase.change import Change
from interlock.codebase.drift.leads import Leads, find_leads
from interlock.codebase.generated import is_generated
from interlock.codebase.program import Program
from interlock.codebase.tree import Tree
from interlock.codebase.values import Missing, Routine, Site, Type, Value
from interlock.codebase.views import Mounted, Rewound, Shifted
from interlock.languages.catalogue import LANGUAGES, ending_of
from interlock.languages.facts import Facts
from interlock.languages.names import DEFAULT, Arguments, Name, Reference, Use, reader_of
from interlock.languages.nodes import field_text
from interlock.languages.scopes import MANY_WORDS, mentioned, top_level, uses_of
from interlock.model.facts import Import
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy


class Sighting:
    """One use, in the new tree."""

    def __init__(self, survey: "Survey", facts: Facts, use: Use) -> None:
        self.facts = facts
        self.use = use
        self._survey = survey

    @cached_property
    def now(self) -> Value:
        return self._survey.new.value(self.facts, self.use.reference)

    @cached_property
    def twin(self) -> "tuple[Facts, Use] | None":
        """The use in the old file that is most like this one."""
        old = self._survey.old_self(self.facts)
        if old is None or old is self.facts:
            return (old, self.use) if old else None
        alike = [use for use in old.derive(_uses_named, self.use.name) if _spelling(use) == _spelling(self.use)]
        ranked = sorted(alike, key=lambda use: (_arguments(use) != _arguments(self.use), abs(use.line - self.use.line)))
        return (old, ranked[0]) if ranked else None

    @cached_property
    def before(self) -> Value:
        """What it meant, or for a new use what it would have meant."""
        facts, use = self.twin or (self.facts, self.use)
        return self._survey.old.value(facts, use.reference)

    @property
    def existed(self) -> bool:
        """Whether what it names was declared before, whatever its value."""
        before, old = self.before, self._survey.old_self(self.facts)
        if old and isinstance(self.now, Missing) and self.now.owner is self.facts:  # not a local namesake, then
            before = self._survey.old.value(old, Reference(Name(self.now.name, old.root)))
        return before is not None and not isinstance(before, Missing)

    @property
    def is_untouched(self) -> bool:
        """Whether it was there with the same arguments."""
        return self.twin is not None and _arguments(self.twin[1]) == _arguments(self.use)

    @property
    def is_guarded(self) -> bool:
        return reader_of(self.facts).is_guarded(self.facts, self.use)

    @property
    def holder(self) -> Site | None:
        """The class that declares this member or has this base."""
        return Site(self.facts, self.use.within) if self.use.within else None

    @property
    def old_holder(self) -> Site | None:
        return Site(self.twin[0], self.twin[1].within) if self.twin and self.twin[1].within else None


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
        self.moved = {file.old.path: file.new.path for file in change.files if file.old and file.new}
        self._was = {new: old for old, new in self.moved.items()}
        self._touched = frozenset(change.touched)
        self._leads = find_leads(change, self.old)
        for language in LANGUAGES:
            if language.name in self._leads:
                self._search(self._leads[language.name], language.patterns)

    def old_self(self, facts: Facts) -> Facts | None:
        return self.old.source(self._was.get(facts.path, facts.path))

    def touches(self, site: Site) -> bool:
        return site.facts.path in self._touched

    def successor(self, name: str) -> str:
        return next((leads.successors[name] for leads in self._leads.values() if name in leads.successors), "")

    @cached_property
    def arrivals(self) -> dict[str, set[str]]:
        """The names that each file defines now and did not before."""
        files = (file for file in self.change.files if file.new and file.new.language)
        return {file.path: _defined(file.new) - _defined(file.old) for file in files}

    def named(self, name: str) -> list[Sighting]:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, list[Sighting]]:
        groups = defaultdict(list)
        for sighting in self.sightings:
            groups[sighting.use.name].append(sighting)
        return groups

    def _with_consumers(self, new: Tree, old: Tree, policy: Policy) -> tuple[Tree, Tree]:
        from interlock.codebase.consumers import find_consumers

        snapshots, absent = find_consumers(self.change.root, policy.consumers)
        self.notes += absent
        others = [Shifted(snapshot, folder) for folder, snapshot in snapshots.items()]
        return Mounted(new, others, self.change.root), Mounted(old, others, self.change.root)

    def _search(self, leads: Leads, patterns: list[str]) -> None:
        """A name that a file passes on under another is a lead too, so this goes on until no new one turns up."""
        found: dict[str, list[Sighting]] = {}
        searched: set[str] = set()
        paths = [facts.path for facts in self.change.new_files() if f"*{ending_of(facts.path)}" in patterns]
        while words := (leads.names | leads.words) - searched:
            searched |= words
            wanted = words | (leads.new_names if paths else set())
            for path in dict.fromkeys((*paths, *self._holding(words, patterns))):
                if facts := self._candidate(path, wanted):
                    found[path] = self._sight(facts, leads)
            paths = []
        self.sightings += [sighting for path in sorted(found) for sighting in found[path]]

    def _holding(self, words: set[str], patterns: list[str]) -> list[str]:
        if len(words) <= MANY_WORDS:
            return self.new.tree.grep(sorted(words), patterns)
        return [path for path in self.new.tree.paths() if f"*{ending_of(path)}" in patterns]

    def _candidate(self, path: str, words: set[str]) -> Facts | None:
        facts = self.new.tree.facts(path)
        has_moved = self._was.get(path, path) != path
        if facts is None or not (has_moved or mentioned(facts, words)) or is_generated(self.old.tree, path):
            return None
        if facts.why_unreadable:
            self.notes.append(Skipped(path, facts.why_unreadable))
            return None
        return facts

    def _sight(self, facts: Facts, leads: Leads) -> list[Sighting]:
        names = mentioned(facts, leads.names)
        if facts.path in self._touched:
            names |= mentioned(facts, leads.new_names)
        sightings = {(use.node, use.name): Sighting(self, facts, use) for use in self._imports_of_leads(facts, leads)}
        if leads.has_classes:
            names |= {*reader_of(facts).constructing}
        searched: set[str] = set()
        while (
            fresh := (names | {found.use.alias for found in sightings.values() if self._carries(found, leads)})
            - searched
        ):
            searched |= fresh
            sightings |= {(use.node, use.name): Sighting(self, facts, use) for use in uses_of(facts, fresh)}
        return sorted(sightings.values(), key=lambda sighting: sighting.use.node.range().start.index)

    def _imports_of_leads(self, facts: Facts, leads: Leads) -> Iterator[Use]:
        has_moved = self._was.get(facts.path, facts.path) != facts.path
        for use in reader_of(facts).imports(facts) if leads.modules or leads.is_remapped else ():
            imported = use.reference.start
            assert isinstance(imported, Import)
            was = self.old.tree.resolve(facts.path, imported)
            if has_moved or not leads.modules.isdisjoint(was) or was != self.new.tree.resolve(facts.path, imported):
                yield use

    def _carries(self, sighting: Sighting, leads: Leads) -> bool:
        """Whether a use gives a new name to something that changed. If other files can use that name, it is a lead."""
        alias, facts = sighting.use.alias, sighting.facts
        if not alias or not _is_callable(sighting.now) or _answers_for_itself(sighting.holder):
            return False
        if reader_of(facts).passes_on(facts, sighting.use):
            leads.add_module(self.old, facts.path) if alias == DEFAULT else leads.names.add(alias)
        return alias != DEFAULT


def _is_callable(value: Value) -> bool:
    return isinstance(value, Routine) or (isinstance(value, Type) and not value.is_instance)


def _answers_for_itself(subclass: Site | None) -> bool:
    """A concrete class with its own constructor hides a change in its base from those who use it."""
    if subclass is None:
        return False
    return subclass.as_class.constructor in subclass.as_class.members and not subclass.as_class.is_abstract


def _defined(facts: Facts | None) -> set[str]:
    scope = top_level(facts) if facts and facts.language else {}
    return {name for name, declared in scope.items() if declared[0].kind != "import"}


def _uses_named(facts: Facts, name: str) -> list[Use]:
    return [*uses_of(facts, [name]), *(use for use in reader_of(facts).imports(facts) if use.name == name)]


def _spelling(use: Use) -> tuple[object, ...]:
    return use.role, use.reference.spelling, use.within and field_text(use.within, "name")


def _arguments(use: Use) -> Arguments | None:
    if use.call is None:
        return None
    arguments = use.call.arguments
    return arguments._replace(positional=tuple("".join(text.split()) for text in arguments.positional))
