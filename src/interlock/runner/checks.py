"""Makes a rule of each `[[check]]`, a command of the project's that has to succeed."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.codebase.test_files import declarations_in
from interlock.git.status import ignored
from interlock.model.errors import InterlockError
from interlock.model.text import plural
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import POLICY_FILE, Policy, Table
from interlock.rules.rule import Rule, Violation
from interlock.runner.results import Result, Run, declaration_of
from interlock.runner.steps import CommandStep
from interlock.runner.suite import NotRunError, Suite, Suites
from interlock.session.context import GateContext

_MAX_NAMED = 30
_MAX_QUOTED = 6
_AS_BEFORE = ", as it did before this turn"
_FLAKY = ", but passed in another run of the same files"
_UNKNOWN = Run(0, (), "whole", (), 0.0)
"""Stands for an earlier run that cannot be had. It exempts nothing."""


def as_rule(suite: Suite, suites: Suites, context: GateContext) -> Rule:
    return described(suite.check)._replace(compare=partial(_compare, suite, suites, context))


def described(check: Table) -> Rule:
    """Return a check's rule, with nothing to run."""
    command = check["run"]
    return Rule(
        id=f"check/{check['name']}",
        summary=f"`{command}` fails",
        why="The project requires this check to pass.",
        fix=f"Run `{command}` and fix the cause, without weakening what it checks.",
    )


def _compare(
    suite: Suite, suites: Suites, context: GateContext, change: Change, policy: Policy
) -> Iterator[Violation | Skipped | Failure]:
    if not context.run:
        yield Skipped(POLICY_FILE, f"check/{suite.name} is a command, which runs only with --run")
        return
    yield from _CheckRun(suite, context, change).violations()
    yield from suites.left_out


class _CheckRun:
    """One check at one gate. An agent answers for what its turn broke. A commit has to be green whoever broke it."""

    def __init__(self, suite: Suite, context: GateContext, change: Change) -> None:
        self._suite, self._context, self._change = suite, context, change
        self._command, self._is_turn = suite.check["run"], context.gate == "stop"
        self._flaky: dict[str, Result] = {}

    def violations(self) -> Iterator[Violation | Skipped | Failure]:
        now = self._suite.run(self._change.new.snapshot)
        before = self._before(self._suite.run) if now.exit_status else _UNKNOWN
        now = self._suite.confirmed_run = self._retried(self._suite.run, now, before)
        if now.exit_status == 0 and _ran_no_tests(now) and self._suite.runs_tests(self._change.new.snapshot):
            yield self._report_empty_run(now)
        violations = list(self._failures(self._command, now, before) if now.exit_status else self._masked_failures(now))
        if now.exit_status and all(violation.only_warns for violation in violations):
            for step in self._steps_after(now):
                yield from self._step_violations(step, violations)
            if now.report == "partial":
                reason = f"check/{self._suite.name} ended early, so some of its tests were not run"
                yield Skipped(POLICY_FILE, reason, not_run=True)
        yield from violations
        named = {violation.key for violation in violations}
        flaky = (self._failing_test(test, _FLAKY) for test in list(self._flaky.values())[:_MAX_NAMED])
        yield from (violation for violation in flaky if violation.key not in named)

    def _masked_failures(self, now: Run) -> Iterator[Violation]:
        """Report the tests that newly fail though the command exited with 0, unless its own retry passed."""
        passed = _passed_in(now)
        failed = [test for test in _failed_in(now) if test.name and test.label not in passed]
        if not failed:
            return
        before = self._before(self._suite.run) if self._is_turn else self._suite.run(self._change.old.snapshot)
        known, exemption = {test.label for test in _failed_in(before)}, self._exemption_finder(before)
        for test in [test for test in failed if test.label not in known][:_MAX_NAMED]:
            violation = self._failing_test(test, exemption(test))
            yield violation._replace(message=f"`{self._command}` exited with 0, but {violation.message}")

    def _retried(self, run: Callable[..., Run], first: Run, before: Run) -> Run:
        """Return a second run if all the tests that would block pass in it, or else the first. Record the flaky tests.

        Their files are run alone first, which is quick and confirms most failures. A pass there clears nothing, since
        the change may have made one test spoil another. Nothing is retried in CI, nor a test in a file that changed:
        one that passes only the second time may be the change's own fault.
        """
        exemption = self._exemption_finder(before)
        blocking = [test for test in _failed_in(first) if not exemption(test)] if first.exit_status else []
        may_be_flaky = all(test.name and test.path not in self._change.touched for test in blocking)
        if not blocking or not may_be_flaky or self._context.gate == "ci":
            return first
        labels, files = {test.label for test in blocking}, sorted({test.path for test in blocking})
        again = partial(run, self._change.new.snapshot, attempt=2)
        try:
            if all(files) and any(test.label in labels for test in _failed_in(again(files=files))):
                return first
            second = again()
        except NotRunError:  # then nothing speaks against the failure
            return first
        for one, other in ((first, second), (second, first)):
            passed = _passed_in(other)
            self._flaky |= {test.label: test for test in _failed_in(one) if test.label in passed}
        return second if labels <= _passed_in(second) else first

    def _exemption_finder(self, before: Run) -> Callable[[Result], str]:
        """Return a function that says why a failing test only warns. It gives "" for one that blocks."""
        exemptions = _Exemptions(before, self._change) if self._is_turn else None
        return lambda test: _FLAKY if test.label in self._flaky else exemptions.of(test) if exemptions else ""

    @cached_property
    def _knows_before(self) -> bool:
        """Whether the old side can be run, which it cannot if an ignored file changed: its content is not kept."""
        return self._is_turn and not ignored(self._context.repository.git, self._change.touched)

    def _before(self, run: Callable[..., Run]) -> Run:
        try:
            return run(self._change.old.snapshot) if self._knows_before else _UNKNOWN
        except InterlockError:  # then no failure is known from before, and this one stands
            return _UNKNOWN

    def _report_empty_run(self, now: Run) -> Violation | Failure:
        """Report a command that ran no tests. With no report on either side, its runner was likely not reached."""
        if now.report == "none" and not self._is_turn and self._suite.run(self._change.old.snapshot).report == "none":
            hint = "If it does run tests, have it write JUnit XML, and name that file in the check's `report`."
            return Failure(f"`{self._command}` exited with 0, and no test runner reported a result", hint)
        return _empty_run(self._command, now, self._before(self._suite.run))

    def _steps_after(self, now: Run) -> list[CommandStep]:
        """Return the steps that an exempt failure may have kept from running."""
        steps = self._suite.steps(self._change.new.snapshot)
        tests = [step for step in steps if step.kind == "tests"]
        first = steps.index(tests[0]) + 1 if len(tests) == 1 and _failed_in(now) else 1
        return [step for step in steps[first:] if step.counts]

    def _step_violations(self, step: CommandStep, violations: list[Violation]) -> Iterator[Skipped]:
        """Run a step by itself, and add to `violations` what is new in it. Yields it if it cannot be run."""
        try:
            now = self._suite.run_step(self._change.new.snapshot, step)
        except NotRunError as error:
            reason = f"`{step.text}` of check/{self._suite.name} was not run: {error.message}"
            yield Skipped(POLICY_FILE, reason, not_run=True)
            return
        if now.exit_status or (step.kind == "tests" and _ran_no_tests(now)):
            old = [each for each in self._suite.steps(self._change.old.snapshot) if each.text == step.text]
            twin = next((each for each in old if each == step), old[0]) if old else None
            before = self._before(partial(self._suite.run_step, step=twin)) if twin else _UNKNOWN
            now = self._retried(partial(self._suite.run_step, step=step), now, before)
            empty = [_empty_run(step.text, now, before)] if _ran_no_tests(now) else []
            found = self._failures(step.text, now, before) if now.exit_status else empty
            for violation in found:
                if not violation.only_warns:
                    violations[:] = [*(each for each in violations if each.key != violation.key), violation]

    def _failures(self, command: str, now: Run, before: Run) -> Iterator[Violation]:
        exemption = self._exemption_finder(before)
        tests = sorted(((exemption(test), test) for test in _failed_in(now)), key=lambda pair: bool(pair[0]))
        if not tests or (now.report == "partial" and all(why for why, _ in tests) and _ran_in(before) - _ran_in(now)):
            yield _failing_command(command, now, before)
        yield from (self._failing_test(test, why) for why, test in tests[:_MAX_NAMED])
        if rest := tests[_MAX_NAMED:]:
            message, is_exempt = f"… and {plural(len(rest), 'more failing test')}", all(why for why, _ in rest)
            new_text = _without_volatile_text(*sorted(f"{test.label} {test.detail}" for _, test in rest))
            yield Violation(POLICY_FILE, 1, message, "more", only_warns=is_exempt, excerpt="", new_text=new_text)

    def _failing_test(self, test: Result, exemption: str) -> Violation:
        label, tree = test.printed or test.label or "A test file", self._change.new
        message = f"{label} {'fails' if test.name else 'does not load'}{exemption}: {test.detail}".rstrip(": ")
        found = declaration_of(test, tree)
        path, line = (found.path, found.line) if found else (test.path if tree.exists(test.path) else POLICY_FILE, 1)
        excerpt, new_text = None if found else "", _without_volatile_text(label, test.detail)
        return Violation(path, line, message, label, only_warns=bool(exemption), excerpt=excerpt, new_text=new_text)


class _Exemptions:
    """Says why a failing test is not the turn's to fix."""

    def __init__(self, before: Run, change: Change) -> None:
        self._change, self._before = change, {result.label: result for result in before.results}

    def of(self, test: Result) -> str:
        old = self._before.get(test.label)
        if old and old.status == "failed":
            return _AS_BEFORE
        if self._is_new(test) and not old:
            return "" if changes_source(self._change) else ", and is new in this turn"
        return _AS_BEFORE if not old and test.path in self._before else ""  # along with its whole file

    def _is_new(self, test: Result) -> bool:
        if test.path not in self._change.touched:
            return False
        found = declaration_of(test, self._change.new)
        return found.title not in self._old_titles if found else not self._change.old.exists(test.path)

    @cached_property
    def _old_titles(self) -> set[str]:
        """The old test titles of all the changed files, for a test may have been moved."""
        old = self._change.old
        return {each.title for path in self._change.judged for each in declarations_in(old, old.file(path))}


def _failed_in(run: Run) -> list[Result]:
    """Return the failures, with one for all the files of a package that did not load."""
    failed = [result for result in run.results if result.status == "failed"]
    return list({result.label if result.name else result.printed or result.path: result for result in failed}.values())


def _passed_in(run: Run) -> set[str]:
    return {result.label for result in run.results if result.status == "passed"}


def _ran_in(run: Run) -> set[str]:
    return {result.label for result in run.results if result.status != "skipped"}


def _ran_no_tests(run: Run) -> bool:
    return run.report != "whole" or not _ran_in(run)


def _empty_run(command: str, now: Run, before: Run) -> Violation:
    """Return the violation of a command that exited with 0, and did not run its tests to the end."""
    what = "before its tests had finished" if now.report == "partial" else "and ran no test"
    was_alike = before is not _UNKNOWN and (before.exit_status, before.report) == (0, now.report)
    is_known = was_alike and not _ran_in(before) - _ran_in(now)
    message = f"`{command}` exited with 0 {what}{_AS_BEFORE if is_known else ''}"
    return Violation(POLICY_FILE, 1, message, "fails", excerpt="", only_warns=is_known, new_text=what)


def _failing_command(command: str, now: Run, before: Run) -> Violation:
    old, fresh = Counter(map(_without_numbers, before.error_lines)), []
    for line in now.error_lines:
        old[_without_numbers(line)] -= 1
        if old[_without_numbers(line)] < 0:
            fresh.append(line)
    is_known = before.exit_status != 0 and not fresh and (now.report != "partial" or before.report == "partial")
    headline = f"`{command}` exited with {now.exit_status}{_AS_BEFORE if is_known else ''}"
    quoted = "".join(f"\n{line}" for line in (fresh or now.error_lines)[:_MAX_QUOTED])
    message = f"{headline}:{quoted}".removesuffix(":")
    new_text = _without_volatile_text(f"exit {now.exit_status}", *sorted(now.error_lines))
    return Violation(POLICY_FILE, 1, message, "fails", excerpt="", only_warns=is_known, new_text=new_text)


def _without_volatile_text(*lines: str) -> str:
    """Return what an approval covers: these lines, less their times, addresses, line numbers and temporary paths."""
    times = r"\d{4}-\d\d-\d\d|\d\d:\d\d:[\d.,]+|[\d.]+ ?(?:[mµn]?s|seconds?)\b"
    return re.sub(rf"{times}|0x[0-9a-fA-F]{{6,}}|(?<=\w):\d+|\S*/(?:tmp|var/folders)/\S+", "…", "\n".join(lines))


def _without_numbers(line: str) -> str:
    """Return the line less the line numbers and times that differ from run to run."""
    return re.sub(r"\d+", "0", line)
