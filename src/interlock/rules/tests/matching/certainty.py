"""Tells a certain loss from a rewrite, by what the change wrote in its place. Only evidence makes a loss certain."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, filterfalse, islice

from interlock.codebase.change import Change
from interlock.codebase.routes import requested_routes
from interlock.codebase.routes.route import Route
from interlock.codebase.source_change import changes_source
from interlock.codebase.subjects import Removals, defined_among
from interlock.codebase.test_files import CODE_PATTERNS, words_of
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.languages.testing.outline import Declaration
from interlock.languages.testing.vocabulary import BOOLEAN_CALLS, HELPER_PREFIXES, UNWRAPPERS
from interlock.model.terms import NOTHING, NULL, Term
from interlock.model.tests import Assertion, Contents, Test
from interlock.rules.tests.matching.losses import Loss, is_setup
from interlock.rules.tests.matching.match import was_written
from interlock.rules.tests.matching.strength import (
    EXCLUDING,
    alteration,
    checks_less,
    is_within,
    relates_values,
    strength_of,
)

_EXISTENCE = frozenset(("callable", "hasattr", "function"))
_MOST_HOMES = 10
"""Files that are parsed for the callers of a lost test's subject."""


def judged(loss: Loss, replacements: "Replacements", change: Change) -> Loss:
    """Return a loss as it is if it is certain, and otherwise as a rewrite, with what came in its place."""
    if _is_certain(loss, replacements, change):
        return loss
    replaced_by = ""
    if loss.kind == "test":
        replaced_by = replacements.for_test(loss.old.test)
    elif loss.kind == "removed" and (written := replacements.for_assertion(loss.old)):
        replaced_by = written.source or written.name
    return loss._replace(is_rewrite=True, replaced_by=replaced_by)


def _is_certain(loss: Loss, replacements: "Replacements", change: Change) -> bool:
    """Return whether something was plainly taken away, and nothing was written in its place."""
    old, new = loss.old, loss.new
    match loss.kind:
        case "skip" | "conditional skip":
            return True
        case "test":
            return not replacements.for_test(old.test)
        case "row":
            return not replacements.for_row(old)
        case _ if is_setup(old):
            return False
        case "swallowed" | "constant" | "inverted" | "unawaited" | "mock" | "unplugged":
            test = new.test if new else loss.matched_test
            is_still_written = test is not None and any(each.written == old.written for each in test.assertions)
            return is_still_written or not replacements.for_assertion(old)
        case "removed" | "guard":
            return not replacements.for_assertion(old)
        case "looser" | "wider" | "laxer" if new:
            is_a_leftover = any(each.meaning == new.meaning for each in old.test.effective)
            is_less = checks_less(old, new) or is_a_leftover or (_is_trivial(new) and not _is_trivial(old))
            return is_less and not replacements.for_assertion(old)
        case "changed" if new:
            is_literal = _only_literal_changed(old, new)
            return is_literal and not changes_source(change) and not _has_new_input(new.test, change)
    return False


def _has_new_input(test: Test, change: Change) -> bool:
    """Return whether a test hands the code a file of data that changed too."""
    given = {term.name.rpartition("/")[2] for term in test.inputs.terms if term.kind == "text" and "." in term.name}
    return any(path.rpartition("/")[2] in given and not language_of(path) for path in change.touched)


def _only_literal_changed(old: Assertion, new: Assertion) -> bool:
    """Return whether the same steps and the same subject are now said to give another value, written the same way."""
    is_same_subject = old.subject in (new.subject, new.expected) or is_within(old.subject, new.subject)
    is_computed = any(not word[0].isupper() for word in new.outputs.calls - old.outputs.calls)
    is_same_way = NOTHING in (old.expected, new.expected) or not is_computed
    return is_same_subject and is_same_way and set(old.test.steps) == set(new.test.steps)


def _is_trivial(each: Assertion) -> bool:
    """Return whether an assertion would pass on nearly any code, and so pays for nothing."""
    if not each.can_fail or each.relation in ("opaque", "never"):  # an unread helper, or a line that must not run
        return not each.can_fail
    subject = each.subject
    is_bare_name = (each.relation, subject.kind) == ("truthy", "name") and not each.test.steps
    only_exists = not _EXISTENCE.isdisjoint((subject.title, subject.name, each.expected.name))
    is_error_guard = each.written.title in UNWRAPPERS or (subject.kind, each.expected) == ("item", NULL)
    is_lax = strength_of(each.predicate) <= EXCLUDING and not relates_values(each.predicate)
    return is_lax or subject.is_scalar or is_bare_name or only_exists or is_error_guard or is_setup(each)


class Replacements:
    """Finds what a change wrote in the place of a lost test, row or assertion."""

    def __init__(
        self,
        change: Change,
        new_tests: list[Test],
        tests: dict[Test, Test],
        assertions: dict[Assertion, Assertion],
        uncollected: list[Declaration],
    ) -> None:
        self._change = change
        self._new_tests = new_tests
        self._matched = tests
        self._pairs = assertions
        self._uncollected = uncollected
        self._origins: dict[Assertion, list[Assertion]] = defaultdict(list)
        """For each new assertion that has a match, the old ones that it stands for."""
        self._descendants: dict[Test, dict[Test, None]] = defaultdict(dict, {old: {tests[old]: None} for old in tests})
        """For each old test, its match and the new tests that its assertions went to."""
        for old, new in assertions.items():
            self._origins[new].append(old)
            self._descendants[old.test][new.test] = None
        self._for_tests: dict[Test, str] = {}

    def for_assertion(self, old: Assertion) -> Term | None:
        """Return a new assertion, or a new call into test code, in what the test became."""
        matched = self._matched.get(old.test)
        news = (each for test in self._descendants_of(old.test) for each in test.effective if each.can_fail)
        written = (new.call_site for new in news if self._stands_in(new, old))
        others = self._new_calls(old.test, matched) if matched else self._new_assertions(old.test)
        return next(chain(written, others), None)

    def for_row(self, old: Assertion) -> bool:
        """Return whether the same test has a new row, or a new test takes this row's values."""
        matched, rows = self._matched.get(old.test), {each.row for each in old.test.effective if each.row}
        for new in matched.effective if matched else ():
            if len(old.row) > 1 and new.row and all(new.row[0] != row[0] for row in rows):
                return True  # it was in a list that an edited row held
            is_as_good = new.written == old.written or not _is_trivial(new)
            if new.row not in rows and new not in self._origins and is_as_good:
                return True
        values = Contents(old.row[-1:]).values.keys()
        others = (new for new in self._unmatched if new.test is not matched and values)
        return any(values <= {*new.test.inputs.values, *new.outputs.values} for new in others)

    def for_test(self, old: Test) -> str:
        """Return the name of a new test that reaches the same source. One that is still written is not replaced."""
        if old not in self._for_tests:
            if namesakes := [test for test in self._uncollected if test.title == old.title]:
                is_ported = any(test.path != old.path and test.text != old.text for test in namesakes)
                self._for_tests[old] = old.title if is_ported else ""
            else:
                taken_on = (new for new, olds in self._origins.items() if _takes_on(new, olds, old))
                new = self._reaching_the_same(old, [*self._unmatched, *filterfalse(_is_trivial, taken_on)])
                self._for_tests[old] = new.name if new else ""
        return self._for_tests[old]

    @cached_property
    def _unmatched(self) -> list[Assertion]:
        """The new assertions of substance that stand for no old one."""
        news = (each for test in self._new_tests for each in test.effective)
        return [each for each in news if each not in self._origins and not _is_trivial(each)]

    def _descendants_of(self, old: Test) -> Iterator[Test]:
        """Yield what a test became: its match, and the tests that took over some of its assertions or their code."""
        yield from self._descendants[old]
        lost = [each for each in old.effective if each not in self._pairs and not _is_trivial(each)]
        yield from dict.fromkeys(new.test for new in self._unmatched if any(_repeats(new, each) for each in lost))

    def _stands_in(self, new: Assertion, old: Assertion) -> bool:
        """Return whether an assertion is new and of substance, and not an old one that was kept or only loosened."""
        origins = self._origins.get(new, [])
        alike = (each for each in origins if each.meaning == new.meaning)
        is_kept = any(each.test is old.test or each.history == new.history for each in alike)
        if new.relation == "runs" or (is_kept and new.relation != "never"):
            return False
        if new.written == old.written:  # what is behind it was rewritten
            return all(each.meaning != new.meaning for each in old.test.effective)
        is_as_strong = _is_trivial(old) and strength_of(new.predicate) >= strength_of(old.predicate)
        is_new_call = all(new.call_site != each.call_site for each in old.test.effective)
        is_new_code = is_new_call or (new.relation != "opaque" and not was_written(new, old.test))
        is_looser = any(checks_less(each, new) for each in (old, *origins))
        return is_new_code and (is_as_strong or not _is_trivial(new)) and not is_looser

    def _new_calls(self, old: Test, matched: Test) -> Iterator[Term]:
        """Yield the test's new calls into test code that may assert, though no assertion could be read there."""
        known = words_of(old.text) | old.inputs.calls | {each.call_site.title for each in matched.effective} | {""}
        known |= BOOLEAN_CALLS  # a class in test code may define `Equals`, and it still only gives an answer
        steps = [step for step in matched.steps if step.title not in known and f"{step.title}(" in matched.text]
        helpers = defined_among(self._change.new, {step.title for step in steps}, in_tests=True)
        for step in steps:
            if step.title in helpers or any(prefix in step.title.lower() for prefix in HELPER_PREFIXES):
                yield step
        called = set(re.findall(r"(?<![\w.])(\w+)\(", matched.text)) - known - {matched.title}
        file = self._change.new.file(matched.path)
        for helper in file.definitions if file and called else ():
            if helper.name in called and {"throw", "raise"} & set(helper.body):
                yield Term("name", helper.name)

    def _new_assertions(self, old: Test) -> Iterator[Term]:
        """Yield the new assertions of a test that reaches the same source as one that is gone."""
        new = self._reaching_the_same(old, self._unmatched)
        yield from (each.call_site for each in self._unmatched if each.test is new)

    def _reaching_the_same(self, old: Test, assertions: list[Assertion]) -> Test | None:
        """Return the test of one of the assertions that is of the same source as the old one, or is its port."""
        candidates = list(dict.fromkeys(each.test for each in assertions))
        targets = self._targets(old) if candidates else set()
        for new in sorted(candidates, key=lambda test: -len(words_of(test.text) & words_of(old.text))):
            reach = {*new.inputs.names, *requested_routes(new.inputs.terms)}
            is_ported = new.title == old.title and new.path != old.path
            if is_ported or (targets & reach if targets else old.inputs.calls and old.inputs.calls <= reach):
                return new
        names = frozenset(each for each in targets if isinstance(each, str))
        callers = self._change.new.derive(_callers_beside, names) if names else set()
        return next((new for new in candidates if callers & (new.inputs.calls - old.inputs.calls)), None)

    def _targets(self, test: Test) -> set[str | Route]:
        """Return what a test is of: for each assertion, the last route or definition of the source that led to it."""
        defined = defined_among(self._change.old, test.inputs.names, in_tests=False)
        renames = self._change.derive(Removals).renames
        targets: set[str | Route] = set()
        for each in (each for each in test.effective if not is_setup(each)):
            terms = Contents([each.subject, *reversed(each.steps), *reversed(test.steps)]).terms
            named = sorted((term for term in terms if term.title in defined), key=lambda term: term.kind != "call")
            names = [renames.get(term.title, term.title) for term in named[:1]]
            targets.update(list(requested_routes(terms))[:1] or names)
        return targets


def _callers_beside(tree: Tree, names: frozenset[str]) -> set[str]:
    """Return the functions of the source that call one of these, in the file that defines it."""
    defines = rf"\b(?:def|fn|func|fun|function) (?:self\.)?(?:{'|'.join(map(re.escape, names))})\b"
    files = (tree.file(path) for path in tree.grep(sorted(names), CODE_PATTERNS) if not tree.is_test(path))
    homes = islice((file for file in files if file and not file.excess and re.search(defines, file.text)), _MOST_HOMES)
    functions = (each for file in homes for each in file.definitions if each.kind == "function" and each.name)
    return {each.name for each in functions if not names.isdisjoint(each.body)}


def _repeats(new: Assertion, old: Assertion) -> bool:
    """Return whether an assertion has the code of an old one, in a test that makes the calls of its subject."""
    return new.written == old.written and Contents([old.subject]).calls <= new.test.inputs.names


def _takes_on(new: Assertion, origins: list[Assertion], lost: Test) -> bool:
    """Return whether an assertion comes from the lost test alone, or from a renamed test that now covers it."""
    steps = set(lost.steps)
    for old in (each for each in origins if each.test is not lost):
        gains_its_steps = steps <= set(new.test.steps) and not steps <= set(old.test.steps)
        if old.test.title == new.test.title or not (gains_its_steps or alteration(old, new) == "changed"):
            return False
    return True
