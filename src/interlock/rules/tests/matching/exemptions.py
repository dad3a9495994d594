"""Drops what only looks like a loss: its subject is gone, another test does the same, or it could not be read."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.codebase.subjects import Removals
from interlock.codebase.test_files import CODE_PATTERNS, declarations_in, words_of
from interlock.codebase.test_library import imports_by_alias
from interlock.codebase.touched_tests import read_tests
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import new_parse_error
from interlock.languages.testing.outline import Declaration
from interlock.languages.testing.vocabulary import STRICT_MODES
from interlock.model.tests import Test
from interlock.rules.tests.matching.likeness import Case, Content
from interlock.rules.tests.matching.losses import Loss
from interlock.rules.tests.matching.unread import may_be_unread

_MOST_TWINS = 5
_MOST_SEARCHES = 200
"""For the twins of lost tests. A change that loses more than this is stopped in any case."""


class Exemptions:
    def __init__(
        self, change: Change, assertions: tuple[str, ...], heirs: dict[Case, Case], uncollected: list[Declaration]
    ) -> None:
        self._change = change
        self._assertions = assertions
        self._heirs = heirs
        self._uncollected = {(test.path, test.line) for test in uncollected}

    def sift(self, losses: Iterable[Loss]) -> list[Loss]:
        """Return the losses that no exemption covers."""
        real = [loss for loss in losses if not self._is_exempt(loss)]
        lost = [loss.old.case for loss in real if loss.kind == "test"][:_MOST_SEARCHES]
        titles = sorted({case.test.names[-1] for case in lost} - {""})
        paths = list(filter(self._change.new.is_test, self._change.new.grep(titles, CODE_PATTERNS))) if titles else []
        twinned = {case for case in lost if self._has_twin(case, paths)}
        return [loss for loss in real if loss.old.case not in twinned]

    def is_subject_gone(self, loss: Loss) -> bool:
        if loss.kind not in ("test", "row", "removed", "looser"):
            return False
        sites = loss.old.case.sites if loss.kind == "test" else [loss.old]
        inputs = (loss.old.case if loss.kind == "test" else loss.old).inputs.atoms
        expected = Content(site.claim.expected for site in sites).atoms
        removals = (each.derive(Removals) for each in self._change.with_earlier_work())
        return any(each.include_subject(loss.old.test, inputs, expected) for each in removals)

    def _is_exempt(self, loss: Loss) -> bool:
        if may_be_unread(loss, self._heirs.get(loss.old.case), self._change):
            return True
        if loss.kind in ("test", "row", "removed", "looser"):
            return self._is_unparsed(loss) or self._is_repeated_row(loss)
        if loss.kind == "context":  # set-up follows the source in most changes, and only a run can tell more
            return changes_source(self._change)
        if loss.kind == "laxer" and loss.new:
            return any(mode in (self._change.new.text(loss.new.check.path) or "") for mode in STRICT_MODES)
        return loss.kind == "changed" and self._is_subclass(loss)

    def _is_unparsed(self, loss: Loss) -> bool:
        """In a file with a new syntax error the parser may miss a test, so only what has left the text is lost."""
        case, check = loss.old.case, loss.old.check
        old, new = self._change.old.file(case.test.path), self._change.new.file(case.path)
        if old is None or new is None or not new.derive(_is_newly_broken, old):
            return False
        numbers = [
            check.site.line,
            *(row.line for row in check.row),
            *([case.test.line] if loss.kind == "test" else []),
        ]
        lines = [old.line_at(number).strip() for number in numbers]
        return all(new.derive(_count_lines)[line] >= old.derive(_count_lines)[line] for line in lines)

    def _is_repeated_row(self, loss: Loss) -> bool:
        heir = self._heirs.get(loss.old.case) if loss.kind == "row" else None
        return heir is not None and any(site.check.row == loss.old.check.row for site in heir.sites)

    def _is_subclass(self, loss: Loss) -> bool:
        """Whether the type that is now expected is declared as a kind of the old one."""
        was, now = loss.old.claim.expected.title, loss.new.claim.expected.title if loss.new else ""
        if loss.old.claim.relation != "type" or not (was and now):
            return False
        tree, declaration = self._change.new, rf"class {re.escape(now)}\b[^:{{]*\b{re.escape(was)}\b"
        return any(re.search(declaration, tree.text(path) or "") for path in tree.grep([f"class {now}"], CODE_PATTERNS))

    def _has_twin(self, case: Case, paths: list[str]) -> bool:
        """Whether tests that the change left alone make the very same checks after the very same steps."""
        sites = [site for test in self._lookalikes(case, paths) for site in Case(test, test.path).sites]
        known = {each.condition for site in case.sites for each in site.check.hindrances}
        sites = [site for site in sites if all(each.condition in known for each in site.check.hindrances)]
        made = {(site.meaning, site.check.history) for site in sites if site.check.can_fail}
        return all((site.meaning, site.check.history) in made for site in case.sites)

    def _lookalikes(self, case: Case, paths: list[str]) -> list[Test]:
        """The tests whose text is nearest: in its own file, or in one that has its name."""
        tree, old, words = self._change.new, self._change.old.file(case.test.path), words_of(case.test.text)
        assert old is not None
        namesakes = (path for path in paths if case.test.names[-1] in (tree.text(path) or ""))
        near = map(tree.file, dict.fromkeys([case.path, *islice(namesakes, _MOST_TWINS)]))
        files = [file for file in near if file and file.language and _sees_the_same(old, file, words)]
        tests = [test for file in files for test in declarations_in(tree, file)]
        running = [test for test in tests if not test.hidden and (test.path, test.line) not in self._uncollected]
        nearest = sorted(running, key=lambda test: len(words ^ words_of(test.text)))[:_MOST_TWINS]
        return read_tests(tree, nearest, self._assertions)


def _is_newly_broken(new: SourceFile, old: SourceFile) -> bool:
    return new_parse_error(old, new) is not None


def _count_lines(file: SourceFile) -> Counter[str]:
    return Counter(line.strip() for line in file.lines)


def _sees_the_same(old: SourceFile, other: SourceFile, words: frozenset[str]) -> bool:
    """The same text in another package may test other code."""
    if old.path.rpartition("/")[0] == other.path.rpartition("/")[0]:
        return True
    was, now = _origins(old), _origins(other)
    shared = was.keys() & now.keys()
    is_same = all(was[alias] == now[alias] and not was[alias].startswith((".", "super")) for alias in shared)
    return is_same and bool(shared) and was.keys() & words <= shared


def _origins(file: SourceFile) -> dict[str, str]:
    """Where each imported name is from. That of `import a.b` is `a`."""
    imports = file.derive(imports_by_alias).items()
    return {
        alias: f"{each.module}.{each.name}".rstrip(".") if each.alias == alias else alias for alias, each in imports
    }
