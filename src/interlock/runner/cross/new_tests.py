"""The new tests in all of a project's suites: what they give now, and which of them fail on another source."""

from collections.abc import Iterable, Sequence

from interlock.runner.cross.runs import CrossRuns, Results, Test
from interlock.runner.cross.sides import NEW_SOURCE, Source
from interlock.runner.suite import NotRunError


class NewTests:
    """A test may move from one suite to another, and one suite may show the behaviour that another's test lost."""

    def __init__(self, suites: Sequence[CrossRuns], files: Iterable[str], *, alone: bool = False) -> None:
        """The first suite is the old tests' own. With `alone`, these files are run by themselves in it."""
        self._suites, self._files, self._is_alone = suites, sorted(set(files)), alone

    def results(self, path: str) -> Results:
        """Return the results of the first suite that runs this file, or else those of the first."""
        found = (self._now(runs) for runs in self._suites)
        running = (each for each in found if each.tests_in(path) or each.why_unloaded(path) is not None)
        return next(running, self._now(self._suites[0]))

    def failing_on(self, source: Source, files: Iterable[str]) -> set[Test]:
        """Return the tests that pass, and do not on this source. One whose file does not load shows nothing."""
        failing = set()
        for now, there, path in self._compared(source, files):
            for test in filter(now.passes, now.tests_in(path) if there.why_unloaded(path) is None else ()):
                cases = there.cases(test)
                # A test that had to be left out to get its file loaded uses something new.
                if any(case.status == "failed" for case in cases) or (path in there.stubbed and not cases):
                    failing.add(test)
        return failing

    def require_results_on(self, source: Source, files: Iterable[str], needed: Sequence[str] | None = None) -> None:
        """Raise `NotRunError` unless the files, or just the `needed` ones, give their results on a source."""
        for _, there, path in self._compared(source, files):
            has_run = there.why_unloaded(path) is None and (there.tests_in(path) or path in there.stubbed)
            if not has_run and (needed is None or path in needed):
                raise NotRunError(f"the new tests in {path} do not run on the old source: {there.cause(path)}")

    def _compared(self, source: Source, files: Iterable[str]) -> list[tuple[Results, Results, str]]:
        """Return each file with its suite's results now and on the source, whose own later tests count too."""
        wanted, compared = sorted({*files, *source.later_tests}), []
        for runs in self._suites if source.files else ():
            now = self._now(runs)
            paths = [path for path in wanted if now.tests_in(path)]
            compared += [(now, runs.new_tests(source, paths), path) for path in paths]
        return compared

    def _now(self, runs: CrossRuns) -> Results:
        """Return the check's own run, unless that failed before it came to these files."""
        if not self._is_alone or runs is not self._suites[0]:
            whole = runs.new_tests(NEW_SOURCE, None)
            if whole.run.exit_status == 0 or set(self._files) <= {*whole.paths, *whole.unloaded}:
                return whole
        return runs.new_tests(NEW_SOURCE, self._files)
