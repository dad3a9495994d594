"""Puts each affected old test through the decision table, and repeats the runs behind any block."""

from collections.abc import Callable, Sequence
from functools import cache

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.model.snapshot import Comparison
from interlock.policy.settings import Policy
from interlock.rules.tests.decision import HIDDEN_FAILURE, Ruling, decide
from interlock.rules.tests.matching.review import review
from interlock.runner.cross.evidence import OldTest, OldTests, edited_test_files
from interlock.runner.cross.runs import CrossRuns, Test
from interlock.runner.cross.selection import affected_files
from interlock.runner.cross.sides import NEW_SOURCE, Sides, Source
from interlock.runner.suite import NotRunError, Suite


class Rulings:
    """What the runs say of a change's tests, gathered over its suites."""

    def __init__(self, change: Change, policy: Policy, earlier: Callable[[], Sequence[Comparison]]) -> None:
        """`earlier` compares the commits before the change with its new side, newest first."""
        self._change, self._policy, self._sides = change, policy, Sides(change)
        self._earlier = cache(lambda: self._sources_of(earlier()))
        self._files = [path for path in affected_files(self._sides) if not policy.leaves_out(HIDDEN_FAILURE, path)]
        self.decided: dict[Test, tuple[OldTest, Ruling]] = {}
        self.not_run: dict[Test, str] = {}
        """Why each test was not settled. One with no names stands for its file."""
        self.proofs: dict[Test, bool] = {}
        """For each added test that was run on the old source, whether it failed there."""

    def settle(self, suite: Suite) -> None:
        try:
            runs = CrossRuns(suite, self._sides)
            whole = runs.new_tests(NEW_SOURCE, None).run
            if whole.exit_status == 0 and (whole.report != "whole" or not whole.results):  # something ended it early
                self._decide_all(OldTests(runs, None, review(self._change, self._policy), self._earlier))
            elif self._files and self._sides.old_source.has_other_dependencies:
                raise NotRunError("the dependencies changed")
            elif self._files:
                self._decide_all(OldTests(runs, self._files, review(self._change, self._policy), self._earlier))
        except NotRunError as error:
            self.not_run |= {Test(path, ()): error.message for path in self._files}

    def prove(self, suite: Suite) -> None:
        """Run the added tests on the old source, if the change alters code that was there."""
        source = self._sides.old_source
        files = (file for file in self._change.files if file.path in source.files)
        is_altered = any(file.old and file.new and file.new.language for file in files)
        if not is_altered or not (self._sides.test_side or self._sides.inline) or source.has_other_dependencies:
            return
        added = {(test.path, test.line) for test in review(self._change, self._policy).added}
        if added and changes_source(self._change):
            try:
                self.proofs |= self._proofs(CrossRuns(suite, self._sides), added)
            except NotRunError as error:
                self.not_run |= {Test(path, ()): error.message for path, _ in added}

    def _proofs(self, runs: CrossRuns, added: set[tuple[str, int]]) -> dict[Test, bool]:
        now, files = runs.new_tests(NEW_SOURCE, None), sorted(edited_test_files(runs))
        tests = [test for path in files for test in now.tests_in(path) if (path, test.line) in added]
        if not tests or not all(map(now.passes, tests)):
            return dict.fromkeys(tests, True)
        there = runs.new_tests(self._sides.old_source, files, may_stub=False)
        proofs = {test: not there.passes(test) for test in tests}
        wrecked = not any(proofs.values()) and self._sides.wrecked(files, self._change.new, [self._sides.old_source])
        if wrecked and all(map(runs.new_tests(wrecked, files, may_stub=False).passes, tests)):
            return {}  # they test an installed or built copy, or other code altogether
        return proofs

    def _decide_all(self, tests: OldTests) -> None:
        decided = {test: ruling for test in tests if (ruling := self._decide(test))}
        blocked = {test: ruling for test, ruling in decided.items() if ruling.rule == HIDDEN_FAILURE}
        paths, rows = {test.test.path for test in blocked}, {ruling.row for ruling in blocked.values()}
        again = tests.again(paths, whole_suite=2 in rows)
        for test, ruling in blocked.items():
            hunks = [test.hunk] if ruling.row in (9, 10) and test.hunk else []
            if self._decide(OldTest(test.test, again, hunks)) != ruling:
                self.not_run.setdefault(test.test, "a second run disagreed with the first, as a flaky test does")
                del decided[test]
        for test, ruling in decided.items():
            known = self.decided.get(test.test)
            if known is None or not known[1].rule:  # where two suites run it, a finding by either stands
                self.decided[test.test] = test, ruling
        for path in tests.files or ():
            if (cause := tests.on_new_source.why_unloaded(path)) is not None:
                self.not_run[Test(path, ())] = f"the old file does not load on the new source: {cause}"

    def _decide(self, test: OldTest) -> Ruling | None:
        try:
            ruling = decide(test)
        except NotRunError as error:
            self.not_run[test.test] = error.message
            return None
        if ruling.row == 1:
            self.not_run[test.test] = test.why_not_run
            return None
        return ruling

    def _sources_of(self, comparisons: Sequence[Comparison]) -> list[Source]:
        """Return the sources that differ from the old one, and from each other."""
        sources = [self._sides.old_source]
        for number, comparison in enumerate(comparisons):
            source = self._sides.earlier_source(f"earlier source {number}", comparison)
            if all(source.files != known.files for known in sources):
                sources.append(source)
        return sources[1:]
