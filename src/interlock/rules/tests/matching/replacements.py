"""Finds what a change wrote in the place of a lost test, row or assertion."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from interlock.codebase.change import Change
from interlock.codebase.routes import Route, requested_routes
from interlock.codebase.subjects import Removals
from interlock.codebase.test_files import CODE_PATTERNS, words_of
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.outline import Declaration
from interlock.languages.testing.vocabulary import HELPER_PREFIXES, UNWRAPPERS
from interlock.model.terms import NULL, Term
from interlock.rules.tests.matching.likeness import Case, Content, Site
from interlock.rules.tests.matching.losses import alteration, checks_less, is_set_up
from interlock.rules.tests.matching.strength import EXCLUDING, relates_values, strength_of

_EXISTENCE = frozenset(("callable", "hasattr", "function"))
_ASSERTING = f"(?i){'|'.join(HELPER_PREFIXES)}"
_DEFINITION = (
    r"\b(?:def|fn|func|function\*?|class|struct|enum|type|record|export const)\s+(?:\([^()]*\) )?(\w+)"
    r"|(?m:^)[ \t]+(?:[\w<>\[\],]+ ){0,5}(\w+)\([^()\n;]*\)[^=\n;()]*\{"
)


class Replacements:
    def __init__(
        self,
        change: Change,
        news: list[Case],
        heirs: dict[Case, Case],
        successors: dict[Site, Site],
        uncollected: list[Declaration],
    ) -> None:
        self._change = change
        self._news = news
        self._heirs = heirs
        self._successors = successors
        self._uncollected = uncollected
        self._predecessors: dict[Site, list[Site]] = defaultdict(list)
        self._homes: dict[Case, dict[Case, None]] = defaultdict(dict)
        """For each old test, the new ones that its checks went to."""
        for old, new in successors.items():
            self._predecessors[new].append(old)
            self._homes[old.case][new.case] = None
        self._tests: dict[Case, str] = {}

    def for_assertion(self, old: Site) -> Term | None:
        """Return a new assertion or call into test code in what the test became, or this one's text in a new test."""
        heir = self._heirs.get(old.case)
        sites = (site for case in self._descendants(old.case) for site in case.sites if site.check.can_fail)
        written = (site.check.site for site in sites if self._stands_in(site, old))
        moved = (site.check.site for site in self._unmatched if site.case is not heir and _repeats(site, old))
        others = self._new_calls(old.case, heir) if heir else self._new_checks(old.case)
        return next(chain(written, moved, others), None)

    def for_row(self, old: Site) -> bool:
        """Return whether the same test has a new row, or a new test takes this row's values."""
        heir = self._heirs.get(old.case)
        if heir and len(old.check.row) > 1:  # it was in a list that an edited row held
            outer = {site.check.row[:1] for site in old.case.sites}
            if any(site.check.row[:1] not in outer for site in heir.sites if site.check.row):
                return True
        return any(_takes_over_row(site, old, heir) for site in self._unmatched)

    def for_test(self, old: Case) -> str:
        """Return the name of a new test that reaches the same source. One that is still written is not replaced."""
        if old not in self._tests:
            namesakes = [test for test in self._uncollected if test.title == old.test.names[-1]]
            ported = (test.title for test in namesakes if test.path != old.path and test.text != old.test.text)
            self._tests[old] = next(ported, "") if namesakes else self._successor_of(old)
        return self._tests[old]

    @cached_property
    def _unmatched(self) -> list[Site]:
        """The checks of substance that stand for no old one."""
        sites = (site for case in self._news for site in case.sites if site not in self._predecessors)
        return [site for site in sites if not is_trivial(site)]

    def _descendants(self, old: Case) -> Iterator[Case]:
        """Yield what a test became: its heir, and the tests that took over some of its assertions."""
        if old in self._heirs:
            yield self._heirs[old]
        yield from self._homes[old]
        lost = [site for site in old.sites if site not in self._successors and not is_trivial(site)]
        yield from dict.fromkeys(new.case for new in self._unmatched if any(_repeats(new, site) for site in lost))

    def _stands_in(self, new: Site, old: Site) -> bool:
        """Return whether a check is of substance, and is no old one that was only loosened."""
        predecessors = self._predecessors.get(new, [])
        is_old = any(_is_carried_over(each, new, old.case) for each in predecessors) and new.claim.relation != "never"
        if is_old or new.claim.relation == "runs" or _has_part_of_table(new):
            return False
        if new.check.written == old.check.written:  # what is behind it was rewritten
            return all(each.meaning != new.meaning for each in old.case.sites)
        is_as_strong = is_trivial(old) and strength_of(new.claim) >= strength_of(old.claim)
        if (is_trivial(new) and not is_as_strong) or not _is_new_text(new, old.case):
            return False
        return not any(checks_less(each, new) for each in (old, *predecessors))

    def _new_calls(self, old: Case, heir: Case) -> Iterator[Term]:
        """Yield the test's new calls into test code that may assert, though no check could be read there."""
        known = words_of(old.test.text) | _called(old.inputs.atoms) | {site.check.site.title for site in heir.sites}
        steps = [step for step in heir.test.steps if step.title not in known and f"{step.title}(" in heir.test.text]
        titles = frozenset(step.title for step in steps) - {""}
        helpers = _defined(self._change.new, titles, in_tests=True)
        yield from (step for step in steps if step.title in helpers or re.search(_ASSERTING, step.title))
        called = set(re.findall(r"(?<![\w.])(\w+)\(", heir.test.text)) - known - {heir.test.names[-1]}
        file = self._change.new.file(heir.test.path)
        for helper in file.definitions if file and called else ():
            if helper.name in called and {"throw", "raise"} & set(helper.body):
                yield Term("name", helper.name)

    def _new_checks(self, old: Case) -> Iterator[Term]:
        """Yield the new checks of a test that reaches the same source as one that is gone."""
        new = self._reaching_the_same(old, self._unmatched)
        yield from (site.check.site for site in self._unmatched if site.case is new)

    def _successor_of(self, old: Case) -> str:
        taken_on = (new for new, olds in self._predecessors.items() if _takes_on(new, olds, old))
        new = self._reaching_the_same(old, [*self._unmatched, *taken_on])
        return new.test.name if new else ""

    def _reaching_the_same(self, old: Case, sites: list[Site]) -> Case | None:
        newcomers = list(dict.fromkeys(site.case for site in sites if not is_trivial(site)))
        targets = self._targets(old) if newcomers else set()
        calls = _called(old.inputs.atoms)
        for new in sorted(newcomers, key=lambda case: -len(words_of(case.test.text) & words_of(old.test.text))):
            reach = {*new.inputs.names, *requested_routes(new.inputs.atoms)}
            is_ported = new.test.names[-1] == old.test.names[-1] and new.path != old.path
            if is_ported or (targets & reach if targets else calls and calls <= reach):
                return new
        return None

    def _targets(self, case: Case) -> set[str | Route]:
        """Return what a test is of: for each check, the last route or definition of the source that led to it."""
        defined = _defined(self._change.old, frozenset(case.inputs.names), in_tests=False)
        renames = self._change.derive(Removals).renames
        targets: set[str | Route] = set()
        for site in (site for site in case.sites if not is_set_up(site)):
            atoms = Content([site.claim.subject, *reversed(site.check.steps), *reversed(case.test.steps)]).atoms
            named = [atom for atom in atoms if atom.title in defined]
            names = [atom.title for atom in sorted(named, key=lambda atom: atom.kind != "call")][:1]
            targets.update(list(requested_routes(atoms))[:1] or [renames.get(name, name) for name in names])
        return targets


def is_trivial(site: Site) -> bool:
    """Return whether a check would pass on nearly any code, and so pays for nothing."""
    claim, check = site.claim, site.check
    if claim.relation in ("opaque", "never"):  # a helper that could not be followed, or a line that must not run
        return not check.can_fail
    is_bare_name = (claim.relation, claim.subject.kind) == ("truthy", "name") and not site.test.steps
    only_exists = not _EXISTENCE.isdisjoint((claim.subject.title, claim.subject.name, claim.expected.name))
    is_error_guard = check.written.title in UNWRAPPERS or (claim.subject.kind, claim.expected) == ("item", NULL)
    is_idle = not check.can_fail or claim.subject.is_scalar or is_set_up(site) or is_error_guard
    is_lax = strength_of(claim) <= EXCLUDING and not relates_values(claim)
    return is_idle or only_exists or is_bare_name or is_lax


def _is_new_text(site: Site, old: Case) -> bool:
    is_new_call = all(site.check.site != each.check.site for each in old.sites)
    return is_new_call or (not old.has_written(site) and site.claim.relation != "opaque")


def _is_carried_over(old: Site, new: Site, lost: Case) -> bool:
    """Return whether a check says what an old one did. One from another test must also follow the same steps."""
    return old.meaning == new.meaning and (old.case is lost or old.check.history == new.check.history)


def _takes_on(new: Site, predecessors: list[Site], lost: Case) -> bool:
    """Return whether a check comes from the lost test alone, or from a renamed test that was changed to cover it."""
    return all(
        old.case is lost
        or (old.test.names[-1] != new.test.names[-1] and (alteration(old, new) == "changed" or _gains(old, new, lost)))
        for old in predecessors
    )


def _gains(old: Site, new: Site, lost: Case) -> bool:
    """Return whether a check's test now takes all the steps of the lost one, and did not before."""
    steps = set(lost.test.steps)
    return steps <= set(new.test.steps) and not steps <= set(old.test.steps)


def _repeats(new: Site, old: Site) -> bool:
    """Return whether a check in another test is plainly this one, moved."""
    if new.claim.subject == old.claim.subject and old.subject.is_telling:
        return not checks_less(old, new)
    return new.check.written == old.check.written and _called(old.subject.atoms) <= new.case.inputs.names


def _has_part_of_table(site: Site) -> bool:
    """Return whether its rows are sliced or filtered out of a table that is still written."""
    tables = (each.parts[0] for each in site.inputs.atoms if each.kind == "other" and each.name == "element")
    return any(_is_cut_from_a_list(table) for table in tables)


def _is_cut_from_a_list(table: Term) -> bool:
    while table.parts and table.kind != "list":
        table = table.parts[0]
    return table.kind == "list" and bool(table.parts)


def _takes_over_row(new: Site, old: Site, heir: Case | None) -> bool:
    if new.case is heir:
        return not _has_part_of_table(new) and new.check.row not in {
            site.check.row for site in old.case.sites if site.check.row
        }
    values = Content(old.check.row[-1:]).values
    return bool(values) and values.keys() <= (new.case.inputs.values + new.expected.values).keys()


def _called(atoms: list[Term]) -> set[str]:
    return {atom.title for atom in atoms if atom.kind == "call" and atom.title}


def _defined(tree: Tree, names: frozenset[str], *, in_tests: bool) -> set[str]:
    """Return those of the names that the test code defines, or else those that the source does."""
    paths = tree.derive(_holding, names) if names else []
    files = (tree.file(path) for path in paths if tree.is_test(path) == in_tests)
    return {name for file in files if file for name in names & file.derive(_definitions)}


def _holding(tree: Tree, names: frozenset[str]) -> list[str]:
    return tree.grep(sorted(names), CODE_PATTERNS)


def _definitions(file: SourceFile) -> set[str]:
    """Return the names that a file seems to define. Parsing all that may would take too long."""
    return {first or second for first, second in re.findall(_DEFINITION, file.text.partition("#[cfg(test)]\nmod")[0])}
