"""Runs one side's tests on some source, and gives the results by the test that is written in the file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from interlock.codebase.tree import Tree
from interlock.model.snapshot import Overlay
from interlock.model.text import shorten
from interlock.runner.cross.renames import restored
from interlock.runner.cross.sides import NEW_SOURCE, Sides, Source
from interlock.runner.cross.stubs import stub_missing
from interlock.runner.places import declaration_of
from interlock.runner.results import Result, Run
from interlock.runner.suite import Suite

_STUB_ROUNDS = 4
_SLOWER = 4
_LEAST_SECONDS = 30
"""A mixture can hang, so it gets a few times as long as the whole suite took, and at least this."""


class Test(NamedTuple):
    """A test as it is written, which has a result for each of its cases."""

    path: str
    names: tuple[str, ...]
    line: int = 0
    """It is 0, and there is no text, for a test that cannot be found in its file."""
    text: str = ""

    @property
    def name(self) -> str:
        return " > ".join(self.names)


class Results:
    """A run's results, by the tests of the tree that its test side came from."""

    def __init__(self, run: Run, tree: Tree, moved: Iterable[str] = (), stubbed: Iterable[str] = ()) -> None:
        """In the files that are `moved` the lines differ from the tree's. Those `stubbed` did not load at first."""
        self.run, self._tree, self._moved = run, tree, set(moved)
        self.stubbed = set(stubbed)
        self.unloaded = {each.path: each.detail for each in run.results if not each.name and each.status == "failed"}
        self._by_path: dict[str, list[Result]] = defaultdict(list)
        for result in (result for result in run.results if result.name):
            self._by_path[result.path].append(result)
        self._by_test: dict[str, dict[Test, list[Result]]] = {}

    @property
    def paths(self) -> list[str]:
        return [path for path, results in self._by_path.items() if results]

    def tests_in(self, path: str) -> Mapping[Test, list[Result]]:
        if path not in self._by_test:
            self._by_test[path] = defaultdict(list)
            for result in self._by_path[path]:
                self._by_test[path][self._test_of(result)].append(result)
        return self._by_test[path]

    def cases(self, test: Test) -> list[Result]:
        return self.tests_in(test.path).get(test, [])

    def passes(self, test: Test) -> bool:
        return {case.status for case in self.cases(test)} - {"skipped"} == {"passed"}

    def why_unloaded(self, path: str) -> str | None:
        """Return why a file, or the package or the build that it is in, did not load."""
        causes = (cause for part, cause in self.unloaded.items() if f"{path}/".startswith(f"{part}/") or not part)
        return None if self._by_path[path] else next(causes, None)

    def cause(self, path: str) -> str:
        """Return why a test in this file may have no result."""
        return shorten(self.why_unloaded(path) or " ".join(self.run.complaints[:1]) or "the runner left it out", 160)

    def _test_of(self, result: Result) -> Test:
        found = declaration_of(result._replace(line=0) if result.path in self._moved else result, self._tree)
        if found is None or found.path != result.path:
            return Test(result.path, (result.title,))
        return Test(found.path, found.names, found.line, found.text)


class CrossRuns:
    """The runs of one suite on one change. None is made twice."""

    def __init__(self, suite: Suite, sides: Sides, attempt: int = 1, first: Run | None = None) -> None:
        self.suite, self.sides, self._attempt = suite, sides, attempt
        self._known: dict[tuple[bool, str, tuple[str, ...] | None, bool], Results] = {}
        self._old_stubs: dict[str, bytes] = {}
        self._first = first or suite.run(sides.change.new.snapshot)

    def again(self) -> "CrossRuns":
        """Return the same runs, to be made anew."""
        return CrossRuns(self.suite, self.sides, self._attempt + 1, self._first)

    def old_tests(self, source: Source, files: Sequence[str] | None, *, may_stub: bool = True) -> Results:
        return self._results(self.sides.change.old, source, files, may_stub=may_stub)

    def new_tests(self, source: Source, files: Sequence[str] | None, *, may_stub: bool = True) -> Results:
        return self._results(self.sides.change.new, source, files, may_stub=may_stub and source is not NEW_SOURCE)

    def _results(self, tests: Tree, source: Source, files: Sequence[str] | None, *, may_stub: bool) -> Results:
        key = (tests is self.sides.change.new, source.name, None if files is None else tuple(files), may_stub)
        if key not in self._known:
            self._known[key] = self._run(tests, self.sides.mix(tests, source), files, may_stub)
        return self._known[key]

    def _run(self, tests: Tree, mixed: Overlay, files: Sequence[str] | None, may_stub: bool) -> Results:
        stubbed: set[str] = set()
        is_old_side = may_stub and tests is self.sides.change.old
        if is_old_side:  # what they lack in the new source, they lack with one hunk of it reverted
            mixed, stubbed = Overlay(mixed.under, {**mixed.files, **self._old_stubs}), set(self._old_stubs)
        rounds = _STUB_ROUNDS if may_stub and files else 0
        while True:
            moved = [path for path in (*mixed.files, *(files or ())) if mixed.read(path) != tests.snapshot.read(path)]
            results = Results(self._as_spelled_in(tests, self._run_once(mixed, files)), tests, moved, stubbed)
            unloaded = [path for path in files or () if results.why_unloaded(path) is not None]
            causes = [*results.unloaded.values(), *results.run.complaints]
            stubs = stub_missing(unloaded, causes, tests, mixed) if unloaded and rounds else {}
            if not stubs:
                return results
            mixed, rounds = Overlay(mixed.under, {**mixed.files, **stubs}), rounds - 1
            stubbed.update(unloaded)
            self._old_stubs |= {path: data for path, data in stubs.items() if is_old_side and tests.is_test(path)}

    def _as_spelled_in(self, tests: Tree, run: Run) -> Run:
        names = self.sides.renames if tests is self.sides.change.old else {}
        results = (
            each._replace(name=restored(each.name, names), title=restored(each.title, names)) for each in run.results
        )
        return run._replace(results=tuple(results)) if names else run

    def _run_once(self, mixed: Overlay, files: Sequence[str] | None) -> Run:
        if files is not None and not files:
            return Run(0, (), "whole", (), 0)
        if files is None and not mixed.files and self._attempt == 1:
            return self._first
        is_green = self._first.exit_status == 0 and self._first.report == "whole"
        seconds = max(_LEAST_SECONDS, _SLOWER * self._first.seconds) if is_green else None
        return self.suite.run(mixed, files, attempt=self._attempt, seconds=seconds)
