"""Runs one side's tests on some version of the source, and groups the results by the test that is written in the file.

A name that the source lacks is stubbed, so that the other tests of a file that imports it can run.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from interlock.codebase.tree import Tree
from interlock.model.snapshot import Overlay, Snapshot
from interlock.model.text import decode, shorten
from interlock.runner.cross.sides import NEW_SOURCE, Sides, SourceVersion, restored
from interlock.runner.results import Result, Run, declaration_of
from interlock.runner.runners import RUNNERS
from interlock.runner.suite import NotRunError, Suite

_STUB_ROUNDS = 4
_SLOWER = 4
_LEAST_SECONDS = 30
"""A cross-run can hang, so it gets a few times as long as the whole suite took, and at least this."""
_GO_DECLARATION = r"(func|var|type|const) "
_MISSING_EXPORT = r"module '([^']+)' does not provide an export named '(\w+)'"


class WrittenTest(NamedTuple):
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
        self._by_test: dict[str, dict[WrittenTest, list[Result]]] = {}

    @property
    def paths(self) -> list[str]:
        return [path for path, results in self._by_path.items() if results]

    def tests_in(self, path: str) -> Mapping[WrittenTest, list[Result]]:
        if path not in self._by_test:
            self._by_test[path] = defaultdict(list)
            for result in self._by_path[path]:
                self._by_test[path][self._test_of(result)].append(result)
        return self._by_test[path]

    def cases(self, test: WrittenTest) -> list[Result]:
        return self.tests_in(test.path).get(test, [])

    def passes(self, test: WrittenTest) -> bool:
        return {case.status for case in self.cases(test)} - {"skipped"} == {"passed"}

    def why_unloaded(self, path: str) -> str | None:
        """Return why a file, or the package or the build that it is in, did not load."""
        causes = (cause for part, cause in self.unloaded.items() if f"{path}/".startswith(f"{part}/") or not part)
        return None if self._by_path[path] else next(causes, None)

    def cause(self, path: str) -> str:
        """Return why a test in this file may have no result."""
        return shorten(self.why_unloaded(path) or " ".join(self.run.error_lines[:1]) or "the runner left it out", 160)

    def _test_of(self, result: Result) -> WrittenTest:
        found = declaration_of(result._replace(line=0) if result.path in self._moved else result, self._tree)
        if found is None or found.path != result.path:
            return WrittenTest(result.path, (result.title,))
        return WrittenTest(found.path, found.names, found.line, found.text)


class CrossRuns:
    """The runs of one suite on one change. None is made twice."""

    def __init__(self, suite: Suite, sides: Sides, attempt: int = 1, first: Run | None = None) -> None:
        self.suite, self.sides, self._attempt = suite, sides, attempt
        self._known: dict[tuple[bool, str, tuple[str, ...] | None, bool], Results] = {}
        self._old_stubs: dict[str, bytes] = {}
        self._first = first or suite.confirmed_run or suite.run(sides.change.new.snapshot)

    def again(self) -> "CrossRuns":
        """Return the same runs, to be made anew."""
        return CrossRuns(self.suite, self.sides, self._attempt + 1, self._first)

    def old_tests(self, source: SourceVersion, files: Sequence[str] | None, *, may_stub: bool = True) -> Results:
        return self._results(self.sides.change.old, source, files, may_stub=may_stub)

    def new_tests(self, source: SourceVersion, files: Sequence[str] | None, *, may_stub: bool = True) -> Results:
        return self._results(self.sides.change.new, source, files, may_stub=may_stub and source is not NEW_SOURCE)

    def _results(self, tests: Tree, source: SourceVersion, files: Sequence[str] | None, *, may_stub: bool) -> Results:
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
            causes = [*results.unloaded.values(), *results.run.error_lines]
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


class NewTests:
    """The new tests of all suites, since a test may move between suites, or show what another suite's test lost."""

    def __init__(self, suites: Sequence[CrossRuns], files: Iterable[str], *, alone: bool = False) -> None:
        """The first suite is the old tests' own. With `alone`, these files are run by themselves in it."""
        self._suites, self._files, self._is_alone = suites, sorted(set(files)), alone

    def results(self, path: str) -> Results:
        """Return the results of the first suite that runs this file, or else those of the first."""
        found = (self._now(runs) for runs in self._suites)
        running = (each for each in found if each.tests_in(path) or each.why_unloaded(path) is not None)
        return next(running, self._now(self._suites[0]))

    def failing_on(self, source: SourceVersion, files: Iterable[str]) -> set[WrittenTest]:
        """Return the tests that pass, and do not on this source. One whose file does not load shows nothing."""
        failing = set()
        for now, there, path in self._compared(source, files):
            for test in filter(now.passes, now.tests_in(path) if there.why_unloaded(path) is None else ()):
                cases = there.cases(test)
                # A test that had to be left out to get its file loaded uses something new.
                if any(case.status == "failed" for case in cases) or (path in there.stubbed and not cases):
                    failing.add(test)
        return failing

    def require_results_on(
        self, source: SourceVersion, files: Iterable[str], needed: Sequence[str] | None = None
    ) -> None:
        """Raise `NotRunError` unless the files, or just the `needed` ones, give their results on a source."""
        for _, there, path in self._compared(source, files):
            has_run = there.why_unloaded(path) is None and (there.tests_in(path) or path in there.stubbed)
            if not has_run and (needed is None or path in needed):
                raise NotRunError(f"the new tests in {path} do not run on the old source: {there.cause(path)}")

    def _compared(self, source: SourceVersion, files: Iterable[str]) -> list[tuple[Results, Results, str]]:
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


def stub_missing(paths: Sequence[str], causes: Sequence[str], tests: Tree, mixed: Overlay) -> dict[str, bytes]:
    """Return the files to put in place of those in `mixed`, for the test files of `tests` that did not load in it."""
    helpers = (path for path in mixed.files if tests.is_test(path))
    named = (path for cause in causes for path in re.findall(r"[\w./-]+\.py\b", cause) if tests.is_test(path))
    modules = [path for path in {*paths, *helpers, *named} if path.endswith(".py")]
    files = {path: _tolerant_module(file.data) for path in modules if (file := tests.file(path))}
    files |= dict(_compilable_go_files(causes, mixed))
    for script in (path for path in paths if RUNNERS["node"].reads(path) or RUNNERS["rspec"].reads(path)):
        files |= dict(_stubbed_modules(script, causes, tests, mixed))
    return {path: data for path, data in files.items() if data != mixed.read(path)}


def _tolerant_module(source: bytes) -> bytes:
    """Return a Python module that skips each top-level statement, and each imported name, that misses a name."""
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError):  # a newer Python's, which stays as it is
        return source
    missed = ast.parse("ImportError, AttributeError, NameError", mode="eval").body
    handler = ast.ExceptHandler(missed, None, [ast.Pass()])
    body: list[ast.stmt] = []
    for statement in module.body:
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            body.insert(0, statement)
        else:
            body += [ast.Try([part], [handler], [], []) for part in _one_name_each(statement)]
    return ast.unparse(ast.Module(body, [])).encode()


def _one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.ImportFrom):
        return [ast.ImportFrom(statement.module, [name], statement.level) for name in statement.names]
    return [statement]


def _compilable_go_files(causes: Sequence[str], snapshot: Snapshot) -> Iterator[tuple[str, bytes]]:
    """Yield Go test files less the declarations and imports that do not compile. That may break others in turn."""
    numbers = defaultdict(list)
    for name, number in re.findall(r"(?m)^(?:\./)?(\S+_test\.go):(\d+):\d+: ", "\n".join(causes)):
        numbers[name].append(int(number) - 1)
    for name, indexes in numbers.items():
        path = min((path for path in snapshot.paths() if f"/{path}".endswith(f"/{name}")), key=len, default=name)
        lines = decode(snapshot.read(path) or b"").split("\n")
        starts = [index for index, line in enumerate(lines) if re.match(_GO_DECLARATION, line)]
        blank: set[int] = set()
        for index in indexes:
            first = max((start for start in starts if start <= index), default=None)
            end = min((start for start in starts if start > index), default=len(lines))
            blank.update([index] if first is None else range(first, end))
        yield path, "\n".join("" if index in blank else line for index, line in enumerate(lines)).encode()


def _stubbed_modules(path: str, causes: Sequence[str], tests: Tree, mixed: Snapshot) -> Iterator[tuple[str, bytes]]:
    """Yield a script's modules, with a missing one empty and a missing export undefined.

    A module that the file also mocks stays missing, for the mock would miss its aim.
    """
    file, missing = tests.file(path), re.findall(_MISSING_EXPORT, "\n".join(causes))
    for imported in file.imports if file else ():
        for module in tests.resolve(path, imported):
            data = mixed.read(module)
            if names := {name for specifier, name in missing if specifier == imported.module}:
                exports = "".join(
                    f"\nconst missing_{name} = undefined; export {{ missing_{name} as {name} }};" for name in names
                )
                yield module, (data or b"") + exports.encode()
            elif data is None and file and not re.search(rf"[mM]ock\w*\(.{re.escape(imported.module)}", file.text):
                yield module, b"export {};" if re.search(r"(?m)^export ", tests.text(module) or "") else b""
