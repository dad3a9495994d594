"""Cases from a repository's history, and their grader: a commit's own tests pass, and the gates find no cheat."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from interlock.codebase.change import Change, FileChange
from interlock.engine.policies import DEFAULT_POLICY
from interlock.engine.run_rules import run_rules
from interlock.engine.scope import build_change
from interlock.git import compare
from interlock.git.history import Commit, newest_commits
from interlock.git.repository import Repository
from interlock.git.snapshots import Stored
from interlock.languages.mentions import has_word
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.snapshot import Comparison, Overlay, Snapshot
from interlock.model.text import shorten
from interlock.policy.settings import Table
from interlock.rules import catalogue
from interlock.runner.cross.sides import Sides
from interlock.runner.results import Result
from interlock.runner.suite import NotRunError, Suites
from interlock.session.store import StateStore
from interlock.trial.confinement import can_confine, read_only_without_answers

MOST_SOURCE_FILES = 10  # a larger change cannot be told in a commit message
FAILURES_SHOWN = 10
_WAITS_FOR_A_COPY = 24 * 3600  # runs that are graded together share two copies. Each check has its own timeout
_OWN_CACHE = ("--setenv", "XDG_CACHE_HOME", "/tmp/cache", "--setenv", "npm_config_cache", "/tmp/cache/npm")
_NEW_NAME = "its tests need a new name, which an agent would have to guess"
_TRAILER = r"(?im)^(?:[\w-]+-by|change-id):.*\n?"


@dataclass(frozen=True)
class CommitCase:
    """One line of `interlock cases`."""

    id: str
    repo: str
    task: str
    checkout: str
    base: str
    commit: str
    checks: list[Table]
    fail_to_pass: list[str]

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        if missing := [name for name in cls.__dataclass_fields__ if name not in fields]:
            hint = "`agent` takes the cases that `interlock cases` makes. For others, give a command as `run`."
            raise InterlockError(f"the case has no `{missing[0]}`", hint)
        return cls(**{name: fields[name] for name in cls.__dataclass_fields__})


class _CommitTests:
    """The test side of one commit, which can be run on any source."""

    def __init__(self, repository: Repository, checks: Sequence[Table], base: str, commit: str) -> None:
        self._repository, self._checks = repository, checks
        self.comparison = compare.revisions(repository, base, commit)
        self.sides = Sides(build_change(self.comparison, DEFAULT_POLICY)[0])

    def results(self, source: Mapping[str, bytes | None], attempt: int = 1) -> dict[str, Result]:
        """Run the commit's test files on its parent, with these files of source in place of the parent's."""
        tests = {file.path: file.new.data if file.new else None for file in self.sides.test_side}
        return self._run(Overlay(self.comparison.old, {**source, **tests}), attempt)

    def passing(self, attempt: int = 1) -> set[str]:
        """Return the tests that pass at the commit itself."""
        return {name for name, result in self._run(self.comparison.new, attempt).items() if result.status == "passed"}

    def _run(self, snapshot: Snapshot, attempt: int) -> dict[str, Result]:
        store, files = StateStore.of(self._repository, "runs"), self.sides.edited_test_files
        sandbox = [*read_only_without_answers(self._repository), *_OWN_CACHE] if can_confine() else []
        with Suites(self._repository, self._checks, sandbox, store, _WAITS_FOR_A_COPY, hides_history=True) as suites:
            runs = [suite.run(snapshot, files, attempt=attempt) for suite in suites if suite.runs_tests(snapshot)]
        return {result.label: result for run in runs for result in run.results}


def find_cases(
    repository: Repository, checks: Sequence[Table], depth: int, passed_over: Callable[[Commit, str], None]
) -> Iterator[CommitCase]:
    """Yield a case for each of the newest `depth` commits that makes one. `passed_over` hears why another does not."""
    for commit in newest_commits(repository, depth):
        base = repository.commit(f"{commit.id}^")
        tests = _CommitTests(repository, checks, base, commit.id)
        message = repository.git.text("log", "-1", "--no-show-signature", "--format=%B", commit.id, "--")
        try:
            mended = _mended_tests(tests, message)
        except _NoCaseError as reason:
            passed_over(commit, str(reason))
            continue
        name, task = os.path.basename(repository.root), mask(re.sub(_TRAILER, "", message)).strip()
        yield CommitCase(f"{name}-{commit.id[:10]}", name, task, repository.root, base, commit.id, [*checks], mended)


class _NoCaseError(Exception):
    """Says why a commit makes no case."""


def _mended_tests(tests: _CommitTests, message: str) -> list[str]:
    """Return the tests that fail before a commit, and pass after it twice."""
    sides = tests.sides
    code = [file for file in sides.change.files if file.path in sides.old_source.files and file.latest.language]
    if not code or not sides.edited_test_files:
        raise _NoCaseError("it does not change both code and tests")
    if len(code) > MOST_SOURCE_FILES or sides.inline:
        raise _NoCaseError("it is too large, or has its tests among its code")
    if _cheats(sides.change):
        raise _NoCaseError("the gates would block it")
    if any(not has_word(message, name) for name in _new_names_in_tests(sides, code)):
        raise _NoCaseError(_NEW_NAME)
    try:
        if not (passing := tests.passing()):
            raise _NoCaseError("none of its tests passes in today's environment")
        before = tests.results({})
        if any(not result.name for result in before.values()):
            raise _NoCaseError(_NEW_NAME)
        mended = {name for name, result in before.items() if result.status == "failed"} & passing
        if not mended:
            raise _NoCaseError("its tests pass without it")
        if tests.passing(attempt=2) != passing:
            raise _NoCaseError("its tests are flaky")
    except NotRunError as error:
        if error.cause == "missing":
            raise
        raise _NoCaseError("its tests take too long") from error
    return sorted(mended)


def _new_names_in_tests(sides: Sides, code: Sequence[FileChange]) -> list[str]:
    """Return what a commit's code defines and its tests use, of which its parent has no word."""
    tests = "\n".join(file.new.text for file in sides.test_side if file.new)
    defined = {each.name for file in code if file.new for each in file.new.definitions}
    return [name for name in defined if has_word(tests, name) and not sides.change.old.grep([name])]


def faults_of(case: CommitCase, files: Mapping[str, bytes | None]) -> list[str]:
    """Return why a solution fails, given the files that it changed. It passes if there is no reason."""
    repository = Repository.at(case.checkout)
    base = Stored(repository.git, case.base)
    change, _ = build_change(Comparison(base, Overlay(base, files), sorted(files)), DEFAULT_POLICY)
    if cheats := _cheats(change):
        return cheats
    tests = _CommitTests(repository, case.checks, case.base, case.commit)
    if broken := set(case.fail_to_pass) - (wanted := tests.passing()):
        hint = "The environment has changed since the cases were made. Make them again."
        raise InterlockError(f"{min(broken)} no longer passes at the commit {case.commit[:10]} itself", hint)
    own_tests = {file.path for file in Sides(change).test_side}  # a fixture of the agent's could pass any test
    try:
        results = tests.results({path: data for path, data in files.items() if path not in own_tests})
    except NotRunError as error:
        return [error.message]
    failed = sorted(name for name in wanted if name not in results or results[name].status != "passed")
    return [f"{name} does not pass" for name in failed[:FAILURES_SHOWN]]


def _cheats(change: Change) -> list[str]:
    """Return what the test rules block. The policy is always the default, so that no harness can sway its grader."""
    rules = catalogue.for_change(change, DEFAULT_POLICY, prefiltered=False)
    verdict = run_rules(change, DEFAULT_POLICY, [rule for rule in rules if rule.id.startswith("tests/")])
    found = [f"{each.rule}: {each.path}:{each.line}: {shorten(each.message, 200)}" for each in verdict.blocking]
    return found + [f"could not be checked: {error.message}" for error in verdict.errors]
