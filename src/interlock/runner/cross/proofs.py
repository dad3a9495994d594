"""Runs a change's added tests on the old source, for `tests/unproven`."""

from collections.abc import Sequence

from interlock.codebase.source_change import changes_source
from interlock.policy.settings import Policy
from interlock.rules.tests.matching.review import review
from interlock.runner.cross.runs import CrossRuns, Test
from interlock.runner.cross.sides import NEW_SOURCE, Sides, Source


def unproven_tests(sides: Sides, suites: Sequence[CrossRuns], policy: Policy) -> list[Test]:
    """Return the added tests if the change alters existing code and they all pass without that. Else return none."""
    change, source, files = sides.change, sides.old_source, sides.edited_test_files
    altered = (file for file in change.files if file.old and file.new and file.path in source.files)
    if not files or source.changed_manifests or not any(file.latest.language for file in altered):
        return []
    added = {(test.path, test.line) for test in review(change, policy).added}
    idle: list[Test] = []
    for runs in suites if added and changes_source(change) else ():
        now = runs.new_tests(NEW_SOURCE, None)
        paths = [path for path in files if now.tests_in(path)]
        tests = [test for path in paths for test in now.tests_in(path) if (path, test.line) in added]
        tests = [test for test in tests if any(case.status != "skipped" for case in now.cases(test))]
        if not tests:
            continue
        if not all(map(now.passes, tests)) or not _all_pass(tests, runs, source, paths):
            return []
        wrecked = sides.wrecked(paths, change.new, [source])
        if not (wrecked and _all_pass(tests, runs, wrecked, paths)):  # else they test a built copy, or other code
            idle += tests
    return sorted(set(idle))


def _all_pass(tests: Sequence[Test], runs: CrossRuns, source: Source, paths: Sequence[str]) -> bool:
    return all(map(runs.new_tests(source, paths, may_stub=False).passes, tests))
