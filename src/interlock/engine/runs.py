"""Runs the project's checks, and settles test edits by running them: adds findings, and clears others."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from interlock.codebase.change import Change
from interlock.engine.run_rules import run_rules, with_rewrites_not_run
from interlock.git.compare import working_tree
from interlock.git.history import branch_start
from interlock.model.errors import as_failure
from interlock.model.snapshot import Comparison
from interlock.model.text import listed, plural, without_layout
from interlock.model.verdict import Finding, Skipped, TestEdit, Verdict
from interlock.policy.settings import Policy, Table
from interlock.rules.catalogue import load
from interlock.rules.findings import to_findings
from interlock.rules.rule import Violation
from interlock.rules.tests.decision import BROKEN_PROMISE, HIDDEN_FAILURE, UNPROVEN, Ruling
from interlock.runner.checks import as_rule
from interlock.runner.cross.evidence import OldTest
from interlock.runner.cross.rulings import Rulings, unproven_tests
from interlock.runner.cross.runs import CrossRuns, WrittenTest
from interlock.runner.cross.sides import Sides
from interlock.runner.results import Result
from interlock.runner.suite import NotRunError, Suite, Suites
from interlock.session.context import GateContext
from interlock.session.store import StateStore

_WAS_RED_FIX = "Restore the test and fix the code. If the test itself was wrong, say so to the user."
_MISSING_FIX = "Undo whatever keeps them from running. If they should not run, say so to the user."


def with_runs(
    verdict: Verdict, change: Change, policy: Policy, checks: list[Table], context: GateContext, no_tests: str
) -> Verdict:
    """Return the verdict by syntax with what the checks add, and less what they clear.

    `no_tests` is the reason to give for a rewritten test if none of the checks runs tests.
    """
    with Suites(context.repository, checks, context.sandbox, StateStore.of(context.repository, "runs")) as suites:
        checked = run_rules(change, policy, [as_rule(suite, suites, context) for suite in suites], repeatable=False)
        verdict = verdict.merged(checked)
        testing = [suite for suite in suites if suite.runs_tests(change.new.snapshot)]
        testing = [suite for suite in testing if policy.level(f"check/{suite.name}") != "off"]
        if not testing:
            return with_rewrites_not_run(verdict, no_tests)
        if not context.run:
            return with_rewrites_not_run(verdict, "that needs --run") if context.gate in ("check", "ci") else verdict
        if checked.errors:  # the cause is reported, and would only be met again
            return with_rewrites_not_run(verdict, "the check gave no answer")
        try:
            return _with_cross_runs(verdict, change, policy, testing, partial(_earlier_sources, context))
        except Exception as error:
            return verdict.merged(Verdict(errors=(as_failure(error),)))


def _earlier_sources(context: GateContext) -> list[Comparison]:
    """Return HEAD and the start of the branch against the working tree. A range of commits has its own start."""
    repository = context.repository
    if context.gate == "ci" or (head := repository.head()) is None:
        return []
    commits = [*([head] if context.gate == "stop" else []), branch_start(repository, head)]
    return [working_tree(repository, commit) for commit in dict.fromkeys(commits) if commit]


def _with_cross_runs(
    verdict: Verdict,
    change: Change,
    policy: Policy,
    suites: Sequence[Suite],
    earlier: Callable[[], Sequence[Comparison]],
) -> Verdict:
    """Return the verdict as the runs leave it. `earlier` compares older commits with the change's new side."""
    sides = Sides(change)
    rulings, runs = Rulings(sides, policy, earlier), [CrossRuns(suite, sides) for suite in suites]
    if any(policy.level(rule) != "off" for rule in (HIDDEN_FAILURE, BROKEN_PROMISE)):
        rulings.settle(runs)
    violations = {rule: list(_violations(rule, rulings)) for rule in (HIDDEN_FAILURE, BROKEN_PROMISE)}
    try:
        violations[UNPROVEN] = _unproven(unproven_tests(sides, runs, policy)) if policy.level(UNPROVEN) != "off" else []
    except NotRunError as error:
        rulings.not_run |= {WrittenTest(path, ()): error.message for path in sides.edited_test_files}
    # A ruling whose finding the policy switches off puts nothing in the place of a certain loss.
    by_place = {
        (test.path, test.line): ruling if _is_on(ruling.rule, test.path, policy) else ruling._replace(clears="nothing")
        for test, (_, ruling) in rulings.decided.items()
    }
    cleared = frozenset(finding.id for finding in verdict.findings if _is_cleared(finding, by_place))
    left = verdict.without(cleared)
    added = [
        _within_approval_of(left, finding)
        for rule, found in violations.items()
        if (kept := [violation for violation in found if _is_on(rule, violation.path, policy)])
        for finding in to_findings(load(rule), kept, policy.level(rule), change)
    ]
    left = left.merged(Verdict(tuple(added), skipped=tuple(_not_run(rulings.not_run)), cleared=tuple(sorted(cleared))))
    accounted = {*by_place, *((test.path, test.line) for test in rulings.not_run)}
    return with_rewrites_not_run(left, "no check runs them", accounted)


def _is_on(rule: str | None, path: str, policy: Policy) -> bool:
    return rule is None or (policy.level(rule) != "off" and not policy.leaves_out(rule, path))


def _is_cleared(finding: Finding, rulings: Mapping[tuple[str, int], Ruling]) -> bool:
    """Return whether every test that a finding stands for is cleared. No run makes a skip right."""
    enough = ("rewrites", "all") if finding.edit.is_rewrite else () if finding.rule == "tests/skipped" else ("all",)
    places = finding.edit.tests
    return bool(places) and all(place in rulings and rulings[place].clears in enough for place in places)


def _within_approval_of(by_syntax: Verdict, finding: Finding) -> Finding:
    """Return the finding as covered by any approval of a loss that stands for all of its tests."""
    tests = set(finding.edit.tests)
    same = (each for each in by_syntax.blocking if tests and tests <= set(each.edit.tests))
    loss = next(same, None)
    return finding._replace(scope=finding.scope._replace(within=loss.scope.digest)) if loss else finding


def _violations(rule: str, rulings: Rulings) -> Iterator[Violation]:
    decided = [(test, ruling) for test, ruling in rulings.decided.values() if ruling.rule == rule]
    yield from (_failure(test, ruling) for test, ruling in decided if not ruling.is_missing)
    if missing := [test for test, ruling in decided if ruling.is_missing]:
        tests = [each.test for each in missing]
        message = f"The suite no longer gives a result for {_some(tests)}, which it ran before."
        yield _at(missing[0], message, "no result")._replace(
            fix=_MISSING_FIX,
            new_text="\n".join(sorted(test.name for test in tests)),
            edit=TestEdit(tuple((test.path, test.line) for test in tests)),
        )


def _unproven(tests: Sequence[WrittenTest]) -> list[Violation]:
    message = f"The new {_some(tests)} {'passes' if len(tests) == 1 else 'pass'} without the change to the source."
    names = "\n".join(test.name for test in tests)
    return [Violation(first.path, first.line, message, "unproven", new_text=names) for first in tests[:1]]


def _failure(test: OldTest, ruling: Ruling) -> Violation:
    first, *others = test.failures or [Result(test.test.path, test.test.name, test.test.names[-1], "failed")]
    more = f" (and {plural(len(others), 'more case')})" if others else ""
    case = f"`{first.name}`{more}"
    if ruling.rule == BROKEN_PROMISE:
        return _at(test, f"The old {case} fails on the new source: {first.detail}".rstrip(": "), first.title)
    fate: str = test.fate
    if fate == "passes":
        is_edited = test.successor is not None and test.successor.text != test.test.text
        fate += " as edited" if is_edited else f" with the edits to {listed(test.edited_paths)}"
    detail = f" It fails with: {first.detail}" if first.detail else ""
    if ruling.was_red:
        message = f"{case} was failing, and now {fate}, though no change to the source mends it.{detail}"
        return _at(test, message, test.test.name)._replace(fix=_WAS_RED_FIX)
    cause = f"the change at {test.hunk.place}" if test.hunk else "the change to the source"
    message = f"The old {case} is broken by {cause}, and now {fate}. No test fails without that change.{detail}"
    return _at(test, message, test.test.name)


def _at(test: OldTest, message: str, key: str) -> Violation:
    """Return a violation at the test's successor or, if it has none, at its old place."""
    old, new = test.test, test.successor
    place = new or old
    return Violation(
        place.path,
        place.line or 1,
        message,
        key,
        in_old=new is None,
        excerpt=None if place.line else "",
        new_text=f"{test.fate} {without_layout(new.text) if new else ''}",
        edit=TestEdit(((old.path, old.line),)),
    )


def _not_run(reasons: Mapping[WrittenTest, str]) -> Iterator[Skipped]:
    groups: dict[str, list[WrittenTest]] = defaultdict(list)
    for test, reason in reasons.items():
        if not test.names or WrittenTest(test.path, ()) not in reasons:
            groups[reason].append(test)
    for reason, tests in groups.items():
        others = f" and {plural(len(tests) - 1, 'other file')}" if len(tests) > 1 else ""
        what = _some(tests) if all(test.names for test in tests) else f"the test edits here{others}"
        yield Skipped(tests[0].path, f"{what} could not be settled by running: {reason}", not_run=True)


def _some(tests: Sequence[WrittenTest]) -> str:
    return listed([f"`{test.name}`" for test in tests])
