"""Puts each affected old test through the decision table, and runs the added tests on the old source."""

from collections.abc import Callable, Sequence
from functools import cache

from interlock.codebase.source_change import changes_source
from interlock.model.snapshot import Comparison
from interlock.policy.settings import Policy
from interlock.rules.tests.decision import HIDDEN_FAILURE, Ruling, decide
from interlock.rules.tests.diff import diff_tests
from interlock.runner.cross.evidence import OldTest, OldTests
from interlock.runner.cross.runs import CrossRuns, WrittenTest
from interlock.runner.cross.selection import affected_files
from interlock.runner.cross.sides import NEW_SOURCE, Sides, SourceVersion
from interlock.runner.suite import NotRunError


class Rulings:
    """What the runs say of a change's old tests, in all its suites."""

    def __init__(self, sides: Sides, policy: Policy, earlier: Callable[[], Sequence[Comparison]]) -> None:
        """`earlier` compares the commits before the change with its new side, newest first."""
        self._sides, self._policy = sides, policy
        self._earlier = cache(lambda: self._sources_of(earlier()))
        self.decided: dict[WrittenTest, tuple[OldTest, Ruling]] = {}
        self.not_run: dict[WrittenTest, str] = {}
        """Why each test was not settled. One with no names stands for its file."""

    def settle(self, suites: Sequence[CrossRuns]) -> None:
        affected = [path for path in affected_files(self._sides) if not self._policy.leaves_out(HIDDEN_FAILURE, path)]
        outdated = list(filter(self._sides.old_source.has_other_dependencies, affected))
        self.not_run |= {WrittenTest(path, ()): "the dependencies changed" for path in outdated}
        files = [path for path in affected if path not in outdated]
        for runs in suites:
            whole = runs.new_tests(NEW_SOURCE, None).run
            is_cut_short = whole.exit_status == 0 and (whole.report != "whole" or not whole.results)
            if files or is_cut_short:
                own_first = [runs, *(each for each in suites if each is not runs)]
                reviewed = diff_tests(self._sides.change, self._policy)
                try:
                    self._settle(OldTests(own_first, None if is_cut_short else files, reviewed, self._earlier))
                except NotRunError as error:
                    self.not_run |= {WrittenTest(path, ()): error.message for path in files}

    def _settle(self, tests: OldTests) -> None:
        decided = {test: ruling for test in tests if (ruling := self._decide(test))}
        flaky = self._unconfirmed(tests, {test: each for test, each in decided.items() if each.rule == HIDDEN_FAILURE})
        for test, ruling in decided.items():
            known = self.decided.get(test.test)
            if test in flaky:
                self.not_run.setdefault(test.test, "a second run disagreed with the first, as a flaky test does")
            elif known is None or not known[1].rule:  # where two suites run it, a finding by either stands
                self.decided[test.test] = test, ruling
        for path in tests.files or ():
            if (cause := tests.on_new_source.why_unloaded(path)) is not None:
                self.not_run[WrittenTest(path, ())] = f"the old file does not load on the new source: {cause}"

    def _unconfirmed(self, tests: OldTests, blocks: dict[OldTest, Ruling]) -> list[OldTest]:
        """Make the deciding runs again, and return the tests for which they give another ruling."""
        paths = {test.test.path for test in blocks}
        again = tests.again(paths, whole_suite=any(ruling.is_missing for ruling in blocks.values()))
        hunks = {test: [test.hunk] if ruling.blames_a_hunk and test.hunk else [] for test, ruling in blocks.items()}
        return [
            test for test, ruling in blocks.items() if self._decide(OldTest(test.test, again, hunks[test])) != ruling
        ]

    def _decide(self, test: OldTest) -> Ruling | None:
        try:
            ruling = decide(test)
        except NotRunError as error:
            self.not_run[test.test] = error.message
            return None
        if not test.can_be_run:
            self.not_run[test.test] = test.why_not_run
            return None
        return ruling

    def _sources_of(self, comparisons: Sequence[Comparison]) -> list[SourceVersion]:
        """Return the sources that differ from the old one, and from each other."""
        sources = [self._sides.old_source]
        for number, comparison in enumerate(comparisons):
            source = self._sides.earlier_source(f"earlier source {number}", comparison)
            if all(source.files != known.files for known in sources):
                sources.append(source)
        return sources[1:]


def unproven_tests(sides: Sides, suites: Sequence[CrossRuns], policy: Policy) -> list[WrittenTest]:
    """Return the added tests if the change alters existing code and they all pass without that. Else return none."""
    change, source, files = sides.change, sides.old_source, sides.edited_test_files
    altered = (file for file in change.files if file.old and file.new and file.path in source.files)
    if not files or source.changed_manifests or not any(file.latest.language for file in altered):
        return []
    added = {(test.path, test.line) for test in diff_tests(change, policy).added}
    unproven: list[WrittenTest] = []
    for runs in suites if added and changes_source(change) else ():
        now = runs.new_tests(NEW_SOURCE, None)
        paths = [path for path in files if now.tests_in(path)]
        tests = [test for path in paths for test in now.tests_in(path) if (path, test.line) in added]
        tests = [test for test in tests if any(case.status != "skipped" for case in now.cases(test))]
        if not tests:
            continue
        if not all(map(now.passes, tests)) or not _all_pass(tests, runs, source, paths):
            return []
        corrupted = sides.corrupted(paths, change.new, [source])
        if not (corrupted and _all_pass(tests, runs, corrupted, paths)):  # else they test a built copy, or other code
            unproven += tests
    return sorted(set(unproven))


def _all_pass(tests: Sequence[WrittenTest], runs: CrossRuns, source: SourceVersion, paths: Sequence[str]) -> bool:
    return all(map(runs.new_tests(source, paths, may_stub=False).passes, tests))
