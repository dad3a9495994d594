"""Answers the decision table's questions about each old test, making each run when it is first needed."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from interlock.codebase.test_files import declarations_in, words_of
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.rules.tests.decision import Fate, Subject
from interlock.rules.tests.diff import SuiteDiff
from interlock.runner.cross.hunks import Hunk, Hunks
from interlock.runner.cross.runs import CrossRuns, NewTests, Results, WrittenTest
from interlock.runner.cross.sides import NEW_SOURCE, SourceVersion
from interlock.runner.cross.subjects import Subjects
from interlock.runner.results import Result
from interlock.runner.suite import NotRunError

_MAX_HUNKS = 8
_NOT_OWN_SOURCE = "the tests use an installed or built copy of the source. Install it editable, or build in the check"
_TIMED_OUT = (
    r"""(?:Failed: |Error: |panic: |thrown: ")?(?:(?:[Tt]est|Hook) timed out|Timeout (?:of|>|\()|Exceeded timeout)"""
    r"|\S*Timeout\w*:"
)
_NEEDS_SOMETHING = (
    r"No module named|Cannot find (?:module|package)|Connection ?refused|ECONNREFUSED|could not connect|getaddrinfo"
    r"|name resolution|Network is unreachable|command not found|executable file not found|spawn \S+ ENOENT"
    r"|Executable doesn't exist|Permission denied|Read-only file system|fixture '\w+' not found"
    r"|cannot load such file|ConnectionNotEstablished|could not find driver"
)


class OldTests:
    """The old tests in some files, and the runs that they share."""

    def __init__(
        self,
        suites: Sequence[CrossRuns],
        files: Sequence[str] | None,
        review: SuiteDiff,
        earlier: Callable[[], Sequence[SourceVersion]],
        *,
        alone: bool = False,
    ) -> None:
        """The tests are those of the first suite in `files`, or all of its tests if that is None.

        `earlier` gives the sources from before the old one, newest first.
        """
        self._suites, self.runs = suites, suites[0]
        self.files, self.review, self.earlier = files, review, earlier
        self.change = self.runs.sides.change
        self.new = NewTests(suites, self._with_edited(files or ()), alone=alone)
        self.hunks: dict[str, Hunks] = {}
        self.tried: dict[Hunk, str] = {}
        """Each hunk that has been reverted, with the name of its source."""

    def again(self, paths: Iterable[str], *, whole_suite: bool) -> "OldTests":
        """Return the tests in these files, to be run anew. Alone they may fail for want of a test that goes first."""
        suites, files = [self.runs.again(), *self._suites[1:]], self.files and sorted(set(paths))
        repeat = OldTests(suites, files, self.review, self.earlier, alone=not whole_suite)
        repeat.hunks = self.hunks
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
    def failing_files(self) -> list[str]:
        failing = {
            result.path for result in self.on_new_source.run.results if result.name and result.status == "failed"
        }
        return sorted(failing | self.on_new_source.stubbed.intersection(self.files or ()))

    @cached_property
    def new_files(self) -> list[str]:
        """The files in which a new test may show a new behaviour."""
        return self._with_edited(self.failing_files)

    def new_path(self, path: str) -> str:
        return self.change.new_paths.get(path, path)

    def fails_a_new_test(self, source: SourceVersion) -> bool:
        if self.new.failing_on(source, self.new_files):
            return True
        self.new.require_results_on(source, self.new_files)
        return False

    def _with_edited(self, old_paths: Iterable[str]) -> list[str]:
        paths = {*self.runs.sides.edited_test_files, *map(self.new_path, old_paths)}
        return sorted(filter(self.change.new.exists, paths))


class OldTest:
    """The `Evidence` about one test. Any attribute may raise `NotRunError`, which is the table's first row."""

    def __init__(self, test: WrittenTest, others: OldTests, only: Sequence[Hunk] | None = None) -> None:
        """`only` holds the hunks to try, where an earlier attempt has searched for them."""
        self.test, self._all, self._only = test, others, only
        self._runs, self._change = others.runs, others.change

    @cached_property
    def why_not_run(self) -> str:
        on_new_source = self._all.on_new_source
        if any(re.match(_TIMED_OUT, case.detail) for case in _failed(self._cases)):
            return "it timed out on the new source"
        if _ran(self._cases) or self._was_left_out or self.is_missing:
            return ""
        return f"it gave no result on the new source: {on_new_source.cause(self.test.path)}"

    @property
    def can_be_run(self) -> bool:
        return not self.why_not_run

    @cached_property
    def is_missing(self) -> bool:
        path = self._all.new_path(self.test.path)
        new = self._all.new.results(path)
        is_written = any(each.names == self.test.names for each in _written(self._change.new, path))
        has_result = bool(self._successor_cases) or any(each.title == self.test.names[-1] for each in self._unplaced)
        return is_written and not has_result and _would_have_run(path, new)

    @property
    def passes_on_new_source(self) -> bool:
        return self._all.on_new_source.passes(self.test)

    @cached_property
    def fate(self) -> Fate:
        cases = self._successor_cases
        if self.successor and not cases:
            new = self._all.new.results(path := self.successor.path)
            if new.why_unloaded(path) is not None:
                return "fails"
            if not _would_have_run(path, new):
                raise NotRunError(f"the new suite stopped before it: {new.cause(path)}")
        statuses = {case.name: case.status for case in cases}
        same = {statuses[case.name] for case in _failed(self._cases) if case.name in statuses}
        if _failed(cases) and (not same or not self._hidden):
            return "fails"
        if "skipped" in same or (cases and not _ran(cases)):
            return "is skipped"
        return "passes" if cases else "is gone"

    @property
    def successor_fails_on_old_source(self) -> bool:
        """Whether its successor shows a new behaviour. One that only follows a rename fails there too, and does not."""
        assert self.successor is not None
        if not self.was_red and self.subject != "unchanged":
            return False
        source = self._old_source or self._runs.sides.old_source
        if self.successor in self._all.new.failing_on(source, self._all.new_files):
            return True
        if self.was_red:
            self._all.new.require_results_on(source, self._all.new_files, [self.successor.path])
        return False

    @property
    def was_red(self) -> bool:
        return self._old_source is None

    @cached_property
    def subject(self) -> Subject:
        file, subjects = self._change.old.file(self.test.path), self._change.derive(Subjects)
        assert file is not None
        failures = [case.detail for case in self._newly_failing]
        renamed = self._runs.sides.renames.keys() & words_of(self.test.text)
        text = " ".join(sorted(words_of(self.test.text) - renamed)) if renamed else self.test.text
        others = [each for each in failures if not subjects.lacks_a_name(each, file, text)]
        if not others:
            return "gone" if subjects.only_removed and self.successor is None else "changed"
        is_adapted = self.successor and all(subjects.no_longer_fits(each, file, text) for each in others)
        has_lost_a_part = not renamed and (self.test.path, self.test.line) in self._all.review.subject_gone
        if has_lost_a_part and (self.successor is None or self.successor.names != self.test.names):
            return "gone"
        return "changed" if is_adapted or has_lost_a_part else "unchanged"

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

    @property
    def edited_paths(self) -> list[str]:
        return [file.path for file in (*self._runs.sides.test_side, *self._runs.sides.inline)]

    @cached_property
    def successor(self) -> WrittenTest | None:
        """The test that it became."""
        path = self._all.new_path(self.test.path)
        if not self.test.line:
            return same if self._all.new.results(path).cases(same := self.test._replace(path=path)) else None
        if place := self._all.review.successors.get((self.test.path, self.test.line)):
            there = [test for test in _written(self._change.new, place[0]) if test.line == place[1]]
            return next((test for test in there if test.names == self.test.names), next(iter(there), None))
        return next((test for test in _written(self._change.new, path) if test.names == self.test.names), None)

    @property
    def failures(self) -> list[Result]:
        """The failing cases to show: as they failed before if it was red, since a stub may be their cause now."""
        before = _failed(self._on(self._runs.sides.old_source).cases(self.test)) if self.was_red else []
        names = {case.name for case in self._newly_failing}
        return [case for case in before if case.name in names] or self._newly_failing or before

    @cached_property
    def _newly_failing(self) -> list[Result]:
        """Its failing cases that the new suite does not report. If some of them used to pass, just those."""
        if self._old_source is None:
            return self._hidden
        passed = {case.name for case in self._on(self._old_source).cases(self.test) if case.status == "passed"}
        return [case for case in self._hidden if case.name in passed] or self._hidden

    @cached_property
    def hunk(self) -> Hunk | None:
        """A hunk whose revert makes it pass. Those that were tried for other tests cost nothing, and come first."""
        assert self._old_source is not None
        file, words = self._change.old.file(self.test.path), words_of(f"{self.test.text} {self.failures}")
        assert file is not None
        tried = [hunk for hunk, source in self._all.tried.items() if source == self._old_source.name]
        likeliest = islice(self._hunks.likeliest(file, self._change.old, words), _MAX_HUNKS)
        if self._only is not None:
            return next(filter(self._revert_fixes, self._only), None)
        found = next(filter(self._revert_fixes, chain(tried, likeliest)), None)
        if found and found.lines and self._all.fails_a_new_test(self._hunks.reverted(found)):
            return next(filter(self._revert_fixes, found.lines), found)  # the new test may be of the line next to it
        return found

    def _revert_fixes(self, hunk: Hunk) -> bool:
        assert self._old_source is not None
        self._all.tried[hunk] = self._old_source.name
        reverted = self._runs.old_tests(self._hunks.reverted(hunk), self._all.failing_files)
        return self._passes(self.failures, reverted, all)

    @cached_property
    def _old_source(self) -> SourceVersion | None:
        """The newest source on which it passed."""
        old = self._runs.sides.old_source
        cases = self._on(old).cases(self.test)
        if self._passes(self._hidden, self._on(old), any):
            return old
        for source in self._all.earlier():
            if self._passes(self._hidden, self._on(source), any):
                return source
        if not _failed(cases):
            raise NotRunError(f"it gave no result on the old source: {self._on(old).cause(self.test.path)}")
        if any(source.has_other_dependencies(self.test.path) for source in self._all.earlier()):
            raise NotRunError("it was red before, and the dependencies have changed on this branch")
        for case in _failed(cases):
            is_lacking = re.search(_NEEDS_SOMETHING, case.detail, re.I) and not case.detail.lower().startswith("assert")
            if is_lacking or re.match(_TIMED_OUT, case.detail):
                raise NotRunError(f"it cannot run here: {case.detail}")
        self._require_own_source([old, *self._all.earlier()])
        return None

    def _require_own_source(self, sources: Sequence[SourceVersion]) -> None:
        """Raise `NotRunError` if it fails the same with a corrupted source: then it never saw the old one."""
        if corrupted := self._runs.sides.corrupted([self.test.path], self._change.old, sources):
            there = self._runs.old_tests(corrupted, [self.test.path], may_stub=False).cases(self.test)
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
        """Whether it was removed so that its file would load, as it names something that the new source lacks."""
        results = self._all.on_new_source
        return not self._cases and self.test.path in results.stubbed and results.why_unloaded(self.test.path) is None

    @property
    def _successor_cases(self) -> list[Result]:
        return self._all.new.results(self.successor.path).cases(self.successor) if self.successor else []

    @property
    def _unplaced(self) -> list[Result]:
        path = self._all.new_path(self.test.path)
        tests = self._all.new.results(path).tests_in(path)
        return [
            case for test, cases in tests.items() if test.names != self.test.names for case in cases if not test.line
        ]

    def _on(self, source: SourceVersion) -> Results:
        """Return the old tests' results on an old source. There they have to load as they are."""
        if not source.files and not self._all.on_new_source.stubbed:
            return self._all.on_new_source
        return self._runs.old_tests(source, self._all.failing_files, may_stub=False)

    def _passes(self, failures: list[Result], results: Results, how_many: Callable[[Iterable[bool]], bool]) -> bool:
        """Return whether these cases pass in a run. If their names came from the source, the whole test has to."""
        cases, names = results.cases(self.test), {case.name for case in failures}
        same = [case.status == "passed" for case in cases if case.name in names]
        return how_many(same) if same else results.passes(self.test)


def _would_have_run(path: str, results: Results) -> bool:
    """Return whether a run got as far as this file. A failure in another language may have ended a chain of runners."""
    run, language = results.run, language_of(path)
    is_own_failure = all(language_of(each.path) == language for each in _failed(run.results))
    return results.why_unloaded(path) is None and (run.exit_status == 0 or (run.report == "whole" and is_own_failure))


def _written(tree: Tree, path: str) -> list[WrittenTest]:
    return tree.derive(_tests_in, path)


def _tests_in(tree: Tree, path: str) -> list[WrittenTest]:
    return [WrittenTest(path, each.names, each.line, each.text) for each in declarations_in(tree, tree.file(path))]


def _failed(cases: Iterable[Result]) -> list[Result]:
    return [case for case in cases if case.status == "failed"]


def _error_type(case: Result) -> str:
    return case.detail.partition(":")[0].partition(" ")[0]


def _ran(cases: Iterable[Result]) -> bool:
    return any(case.status != "skipped" for case in cases)
