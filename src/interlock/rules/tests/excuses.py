"""Losses that are none: what was tested is gone, another test does the same, or the file is only half written."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.codebase.source_change import SourceChange
from interlock.codebase.touched_tests import TouchedTests, declarations_in, read_tests
from interlock.languages.facts import Facts
from interlock.languages.syntax import new_mistake
from interlock.model.tests import Test
from interlock.rules.tests.likeness import Content, Site
from interlock.rules.tests.matching import Case, Matching

if TYPE_CHECKING:
    from interlock.rules.tests.losses import Loss

_MOST_TWINS = 5


class Excuses:
    def __init__(self, change: Change, assertions: tuple[str, ...], matching: Matching, touched: TouchedTests) -> None:
        self._change = change
        self._assertions = assertions
        self._matching = matching
        self._uncollected = {(test.path, test.line) for test in touched.uncollected}
        self._source = change.derive(SourceChange)

    def sift(self, case: Case, losses: "list[Loss]") -> "Iterator[Loss]":
        for loss in losses:
            if loss.kind == "changed" and self._is_subclass(loss):
                continue
            if loss.kind not in ("test", "row", "removed", "looser"):
                yield loss
            elif not (self._is_unparsed(case, loss) or self._is_obsolete(case, loss) or self._has_twin(case, loss)):
                values = case.inputs().values if loss.kind == "test" else loss.old.inputs.values
                yield loss._replace(is_doubtful=self._source.has_dropped_text(_options(values)))

    def _is_subclass(self, loss: "Loss") -> bool:
        """Whether the type that is now expected is declared as a kind of the old one."""
        was, now = loss.old.claim.expected.title, loss.new.claim.expected.title if loss.new else ""
        if loss.old.claim.relation != "type" or not (was and now):
            return False
        tree, declaration = self._change.new, rf"class {re.escape(now)}\b[^:{{]*\b{re.escape(was)}\b"
        return any(re.search(declaration, tree.text(path) or "") for path in tree.grep([f"class {now}"]))

    def _is_obsolete(self, case: Case, loss: "Loss") -> bool:
        sites = case.sites if loss.kind == "test" else [loss.old]
        terms = [term for site in sites for term in (site.claim.subject, site.claim.expected, site.check.written)]
        steps = case.test.steps if loss.kind == "test" else loss.old.check.steps
        return self._source.has_removed(Content([*terms, *steps]).names, case.test.path)

    def _is_unparsed(self, case: Case, loss: "Loss") -> bool:
        """In a file with new syntax errors the parser may miss a test, so only what has left the text is lost."""
        old, new = self._change.old.facts(case.test.path), self._change.new.facts(case.path)
        if old is None or new is None or new_mistake(old, new) is None:
            return False
        row, site = loss.old.check.row, loss.old.check.site
        lines = [site.line, *([case.test.line] if loss.kind == "test" else []), *(each.line for each in row)]
        return all(_count(new, old.line_at(line)) >= _count(old, old.line_at(line)) for line in lines)

    def _has_twin(self, case: Case, loss: "Loss") -> bool:
        """Whether what remains makes the very same checks after the very same steps."""
        if loss.kind == "row":
            heir = self._matching.heirs.get(case)
            return heir is not None and any(site.check.row == loss.old.check.row for site in heir.sites)
        if loss.kind != "test":
            return False
        sites = [Site(test, check) for test in self._lookalikes(case) for check in test.checks if not check.hindrances]
        made = {(site.meaning, site.check.history) for site in sites}
        return all((site.meaning, site.check.history) in made for site in case.sites)

    def _lookalikes(self, case: Case) -> list[Test]:
        tree, old = self._change.new, self._change.old.facts(case.test.path)
        assert old is not None
        assert old.language is not None
        paths = [case.path, *tree.grep([case.test.names[-1]], old.language.patterns)[:_MOST_TWINS]]
        words = _words(case.test.text)
        files = [each for each in map(tree.facts, dict.fromkeys(paths)) if each and _sees_the_same(old, each, words)]
        tests = [test for facts in files for test in declarations_in(tree, facts) if not test.hidden]
        tests = [test for test in tests if (test.path, test.line) not in self._uncollected]
        nearest = sorted(tests, key=lambda test: len(words ^ _words(test.text)))[:_MOST_TWINS]
        return read_tests(tree, nearest, self._assertions)


def _sees_the_same(old: Facts, other: Facts, words: set[str]) -> bool:
    """The same text in another package may test other code."""
    if old.path.rpartition("/")[0] == other.path.rpartition("/")[0]:
        return True
    was, now = ({(each.module, each.name) for each in facts.imports if each.alias in words} for facts in (old, other))
    return bool(was) and was == now and not any(module.startswith((".", "super")) for module, _ in was)


def _options(values: "dict[str, int]") -> list[str]:
    """The strings that may name a flag or a setting."""
    return [value.lstrip("-") for value in values if re.fullmatch(r"--[\w-]+|[A-Z]+_[A-Z_]+", value)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _count(facts: Facts, line: str) -> int:
    return sum(each.strip() == line.strip() for each in facts.lines)
