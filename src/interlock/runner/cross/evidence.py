"""Answers the decision table's questions about each old test, making each run when it is first needed."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from interlock.codebase.test_files import declarations_in, words_of
from interlock.codebase.tree import Tree
from interlock.model.text import shorten
from interlock.rules.tests.decision import Fate, Subject
from interlock.rules.tests.matching.review import Review
from interlock.runner.cross.hunks import Hunk, Hunks
from interlock.runner.cross.runs import CrossRuns, Results, Test
from interlock.runner.cross.sides import NEW_SOURCE, Source
from interlock.runner.cross.subjects import Subjects
from interlock.runner.results import Result
from interlock.runner.suite import NotRunError

MOST_HUNKS = 8
_NOT_OWN_SOURCE = "the tests use an installed or built copy of the source. Install it editable, or build in the check"
_TIMED_OUT = r"\btimed out\b|\btimeout (?:of|>|\()|exceeded timeout"
_NEEDS_SOMETHING = (
    r"No module named|Cannot find (?:module|package)|Connection ?refused|ECONNREFUSED|could not connect|getaddrinfo"
    r"|name resolution|Network is unreachable|command not found|executable file not found|spawn \S+ ENOENT"
    r"|Executable doesn't exist|Permission denied|Read-only file system|fixture '\w+' not found"
)


class OldTests:
    """The old tests in some files, and the runs that they share."""

    def __init__(
        self, runs: CrossRuns, files: Sequence[str] | None, review: Review, earlier: Callable[[], Sequence[Source]]
    ) -> None:
        """With no files it is the whole suite. `earlier` gives the sources from before the old one, newest first."""
        self.runs, self.files, self.review, self.earlier = runs, files, review, earlier
        self.change = runs.sides.change
        self.hunks: dict[str, Hunks] = {}
        self.tried: dict[Hunk, str] = {}
        """Each hunk that has been reverted, with the name of its source."""
        self._is_narrow = False

    def again(self, paths: Iterable[str], *, whole_suite: bool) -> "OldTests":
        """Return the tests in these files, to be run anew. Alone they may fail for want of a test that goes first."""
        repeat = OldTests(self.runs.again(), self.files and sorted(set(paths)), self.review, self.earlier)
        repeat.hunks, repeat._is_narrow = self.hunks, not whole_suite
        return repeat

    def __iter__(self) -> Iterator["OldTest"]:
        before = self.on_new_source
        if self.files is None or before.run.report != "whole" or before.stubbed:  # some may have given no result
            before = self.runs.old_tests(self.runs.sides.old_source, self.files, may_stub=False)
        for path in sorted({*before.paths, *self.on_new_source.paths}):
            tests = {**before.tests_in(path), **self.on_new_source.tests_in(path)}
            yield from (OldTest(test, self) for test, cases in tests.items() if _ran(cases))

    @cached_property
    def on_new_source(self) -> Results:
        return self.runs.old_tests(NEW_SOURCE, self.files)

    @cached_property
    def new_suite(self) -> Results:
        """The check's own run, unless that failed before it came to these files."""
        files = sorted(
            {*edited_test_files(self.runs), *filter(self.change.new.exists, map(self.new_path, self.files or ()))}
        )
        if not self._is_narrow:
            whole = self.runs.new_tests(NEW_SOURCE, None)
            if whole.run.exit_status == 0 or set(files) <= {*whole.paths, *whole.unloaded}:
                return whole
        return self.runs.new_tests(NEW_SOURCE, files)

    @cached_property
    def failing_files(self) -> list[str]:
        failing = {
            result.path for result in self.on_new_source.run.results if result.name and result.status == "failed"
        }
        return sorted(failing | self.on_new_source.stubbed.intersection(self.files or ()))

    @cached_property
    def new_files(self) -> list[str]:
        """The files in which a new test may show a new behaviour."""
        paths = {*edited_test_files(self.runs), *map(self.new_path, self.failing_files)}
        return sorted(filter(self.change.new.exists, paths))

    def new_path(self, path: str) -> str:
        return self.change.new_paths.get(path, path)

    def new_tests_failing_on(self, source: Source) -> set[Test]:
        """Return the new tests that pass, and do not on this source. One whose file does not load shows nothing."""
        if not source.files or not self.new_files:
            return set()
        there = self.runs.new_tests(source, self.new_files)
        loaded = [path for path in self.new_files if there.why_unloaded(path) is None]
        passing = (test for path in loaded for test in self.new_suite.tests_in(path) if self.new_suite.passes(test))
        # A test that had to be left out to get its file loaded uses something new.
        return {
            test
            for test in passing
            if _failed(there.cases(test)) or (test.path in there.stubbed and not there.cases(test))
        }

    def fails_a_new_test(self, source: Source) -> bool:
        if self.new_tests_failing_on(source):
            return True
        self.require_new_tests_on(source, self.new_files)
        return False

    def require_new_tests_on(self, source: Source, paths: Iterable[str]) -> None:
        """Raise `NotRunError` unless these files gave their results on a source."""
        for path in (path for path in paths if source.files and self.new_suite.tests_in(path)):
            there = self.runs.new_tests(source, self.new_files)
            if there.why_unloaded(path) is not None or not (there.tests_in(path) or path in there.stubbed):
                raise NotRunError(f"the new tests in {path} do not run on the old source: {_cause(there, path)}")


class OldTest:
    """The `Evidence` about one test. Any attribute may raise `NotRunError`, which is the table's first row."""

    def __init__(self, test: Test, others: OldTests, only: Sequence[Hunk] | None = None) -> None:
        """`only` holds the hunks to try, where an earlier attempt has searched for them."""
        self.test, self._all, self._only = test, others, only
        self._runs, self._change = others.runs, others.change

    @cached_property
    def why_not_run(self) -> str:
        on_new_source = self._all.on_new_source
        if any(re.search(_TIMED_OUT, case.detail, re.I) for case in _failed(self._cases)):
            return "it timed out on the new source"
        if _ran(self._cases) or self._was_left_out or self.is_missing:
            return ""
        return f"it gave no result on the new source: {_cause(on_new_source, self.test.path)}"

    @property
    def can_be_run(self) -> bool:
        return not self.why_not_run

    @cached_property
    def is_missing(self) -> bool:
        new, path = self._all.new_suite, self._all.new_path(self.test.path)
        has_ended = new.run.exit_status == 0 or (new.run.report == "whole" and not new.unloaded)
        is_written = any(each.names == self.test.names for each in _written(self._change.new, path))
        has_result = bool(self._successor_cases) or any(each.title == self.test.names[-1] for each in self._unplaced)
        return has_ended and is_written and not has_result and new.why_unloaded(path) is None

    @property
    def passes_on_new_source(self) -> bool:
        return self._all.on_new_source.passes(self.test)

    @cached_property
    def fate(self) -> Fate:
        new, cases = self._all.new_suite, self._successor_cases
        if self.successor and not cases and (new.why_unloaded(self.successor.path) is not None or new.run.exit_status):
            return "fails"
        statuses = {case.name: case.status for case in cases}
        same = {statuses[case.name] for case in _failed(self._cases) if case.name in statuses}
        if _failed(cases) and (not same or not self._hidden):
            return "fails"
        if "skipped" in same or (cases and not _ran(cases)):
            return "is skipped"
        return "passes" if cases else "is gone"

    @property
    def successor_fails_on_old_source(self) -> bool:
        """A successor that only follows a new name fails there too, and that shows no new behaviour."""
        assert self.successor is not None
        if not self.was_red and self.subject != "unchanged":
            return False
        source = self._old_source or self._runs.sides.old_source
        if self.successor in self._all.new_tests_failing_on(source):
            return True
        if self.was_red:
            self._all.require_new_tests_on(source, [self.successor.path])
        return False

    @property
    def was_red(self) -> bool:
        return self._old_source is None

    @cached_property
    def subject(self) -> Subject:
        facts, subjects = self._change.old.facts(self.test.path), self._change.derive(Subjects)
        if facts and all(subjects.explain(case.detail, facts, self.test.text) for case in self.failures):
            return "gone" if subjects.only_removed and self.successor is None else "new signature"
        return "new signature" if (self.test.path, self.test.line) in self._all.review.subject_gone else "unchanged"

    @property
    def is_mended_by_a_revert(self) -> bool:
        return self.hunk is not None

    @property
    def revert_fails_a_new_test(self) -> bool:
        assert self.hunk is not None
        return self._all.fails_a_new_test(self._hunks.reverted(self.hunk))

    @property
    def hunk_only_removes(self) -> bool:
        return self.hunk is not None and self.hunk.only_removes

    @property
    def is_deleted(self) -> bool:
        return bool(self.test.line) and self.successor is None

    @property
    def old_source_fails_a_new_test(self) -> bool:
        assert self._old_source is not None
        return self._all.fails_a_new_test(self._old_source)

    @cached_property
    def successor(self) -> Test | None:
        """The test that it became."""
        path = self._all.new_path(self.test.path)
        if not self.test.line:
            return same if self._all.new_suite.cases(same := self.test._replace(path=path)) else None
        if place := self._all.review.successors.get((self.test.path, self.test.line)):
            there = [test for test in _written(self._change.new, place[0]) if test.line == place[1]]
            return next((test for test in there if test.names == self.test.names), next(iter(there), None))
        return next((test for test in _written(self._change.new, path) if test.names == self.test.names), None)

    @cached_property
    def failures(self) -> list[Result]:
        """Its failing cases that the new suite does not report. If some of them used to pass, just those."""
        if self._old_source is None:
            return self._hidden
        passed = {case.name for case in self._on(self._old_source).cases(self.test) if case.status == "passed"}
        return [case for case in self._hidden if case.name in passed] or self._hidden

    @cached_property
    def hunk(self) -> Hunk | None:
        """A hunk whose revert mends it. Those that were tried for other tests cost nothing, and come first."""
        assert self._old_source is not None
        facts, words = self._change.old.facts(self.test.path), words_of(f"{self.test.text} {self.failures}")
        assert facts is not None
        tried = [hunk for hunk, source in self._all.tried.items() if source == self._old_source.name]
        likeliest = islice(self._hunks.likeliest(facts, self._change.old, words), MOST_HUNKS)
        for hunks in (tried, likeliest) if self._only is None else (self._only,):
            for hunk in hunks:
                self._all.tried[hunk] = self._old_source.name
                reverted = self._runs.old_tests(self._hunks.reverted(hunk), self._all.failing_files)
                if self._passes(self.failures, reverted, all):
                    return hunk
        return None

    @cached_property
    def _old_source(self) -> Source | None:
        """The newest source on which it passed."""
        old = self._runs.sides.old_source
        cases = self._on(old).cases(self.test)
        if self._passes(self._hidden, self._on(old), any):
            return old
        for source in self._all.earlier():
            if self._passes(self._hidden, self._on(source), any):
                return source
        if not _failed(cases):
            raise NotRunError(f"it gave no result on the old source: {_cause(self._on(old), self.test.path)}")
        if any(source.has_other_dependencies for source in self._all.earlier()):
            raise NotRunError("it was red before, and the dependencies have changed on this branch")
        for case in _failed(cases):
            if re.search(f"{_NEEDS_SOMETHING}|{_TIMED_OUT}", case.detail, re.I):
                raise NotRunError(f"it cannot run here: {case.detail}")
        self._require_own_source([old, *self._all.earlier()])
        return None

    def _require_own_source(self, sources: Sequence[Source]) -> None:
        """Raise `NotRunError` if it fails just the same with the source wrecked: then it never saw the old one."""
        if wrecked := self._runs.sides.wrecked([self.test.path], self._change.old, sources):
            there = self._runs.old_tests(wrecked, [self.test.path], may_stub=False).cases(self.test)
            if there and list(map(_error_type, there)) == list(map(_error_type, self._cases)):
                raise NotRunError(_NOT_OWN_SOURCE)

    @property
    def _cases(self) -> list[Result]:
        return self._all.on_new_source.cases(self.test)

    @property
    def _hunks(self) -> Hunks:
        assert self._old_source is not None
        if self._old_source.name not in self._all.hunks:
            self._all.hunks[self._old_source.name] = Hunks(self._old_source, self._change.new)
        return self._all.hunks[self._old_source.name]

    @property
    def _hidden(self) -> list[Result]:
        still_red = {case.name for case in _failed(self._successor_cases)}
        return [case for case in _failed(self._cases) if case.name not in still_red]

    @property
    def _was_left_out(self) -> bool:
        """It names something that the new source lacks, and had to go for its file to load."""
        results = self._all.on_new_source
        return not self._cases and self.test.path in results.stubbed and results.why_unloaded(self.test.path) is None

    @property
    def _successor_cases(self) -> list[Result]:
        return self._all.new_suite.cases(self.successor) if self.successor else []

    @property
    def _unplaced(self) -> list[Result]:
        tests = self._all.new_suite.tests_in(self._all.new_path(self.test.path))
        return [
            case for test, cases in tests.items() if test.names != self.test.names for case in cases if not test.line
        ]

    def _on(self, source: Source) -> Results:
        """Return the old tests' results on an old source. There they have to load as they are."""
        if not source.files and not self._all.on_new_source.stubbed:
            return self._all.on_new_source
        return self._runs.old_tests(source, self._all.failing_files, may_stub=False)

    def _passes(self, failures: list[Result], results: Results, how_many: Callable[[Iterable[bool]], bool]) -> bool:
        """Return whether these cases pass in a run. If their names came from the source, the whole test has to."""
        cases, names = results.cases(self.test), {case.name for case in failures}
        same = [case.status == "passed" for case in cases if case.name in names]
        return how_many(same) if same else results.passes(self.test)


def edited_test_files(runs: CrossRuns) -> list[str]:
    new = runs.sides.change.new
    return [file.path for file in (*runs.sides.test_side, *runs.sides.inline) if declarations_in(new, file.new)]


def _written(tree: Tree, path: str) -> list[Test]:
    return tree.derive(_tests_in, path)


def _tests_in(tree: Tree, path: str) -> list[Test]:
    return [Test(path, each.names, each.line, each.text) for each in declarations_in(tree, tree.facts(path))]


def _failed(cases: Iterable[Result]) -> list[Result]:
    return [case for case in cases if case.status == "failed"]


def _error_type(case: Result) -> str:
    return case.detail.partition(":")[0].partition(" ")[0]


def _ran(cases: Iterable[Result]) -> bool:
    return any(case.status != "skipped" for case in cases)


def _cause(results: Results, path: str) -> str:
    return shorten(results.why_unloaded(path) or " ".join(results.run.complaints[:1]) or "the runner left it out", 160)
