"""Runs rules under one policy. A rule that fails is an error in the verdict, and the others still run."""

import sys
from collections.abc import Callable, Iterable, Set
from functools import partial
from typing import TYPE_CHECKING

from interlock.model.errors import InterlockError, as_failure
from interlock.model.text import plural
from interlock.model.verdict import Failure, Skipped, Verdict
from interlock.policy.settings import Policy
from interlock.rules import catalogue

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.codebase.checkout import Checkout
    from interlock.rules.rule import Rule, Violation

    Reports = Iterable[Violation | Skipped | Failure]
    Attempt = Callable[[Change], Verdict]

_FRAMES = 4_000  # reading a test takes five for each link of a chain, so Python's 1,000 would stop at 200


def run_rules(
    change: "Change", policy: Policy, rules: Iterable["Rule"], *, in_progress: bool = False, repeatable: bool = True
) -> Verdict:
    """Return the verdict of these rules.

    While a change is `in_progress`, the rules that wait only warn. `repeatable` says that the rules run no command, so
    one that fails can be tried again file by file.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    verdict = Verdict()
    for rule in rules:
        if not rule.lists and policy.level(rule.id, rule.level) == "off":
            continue
        if in_progress and rule.needs_finished_change:
            continue
        attempt = partial(_run_rule, rule, policy, in_progress)
        try:
            found = attempt(change)
        except Exception as error:
            is_blamed = repeatable and _may_be_about_a_file(error, change)
            found = _naming(rule, retry_by_file(error, change, attempt) if is_blamed else _failed(error))
        verdict = verdict.merged(_deferred(found) if in_progress and rule.waits else found)
    return verdict


def check_command(command: str, checkout: "Checkout", policy: Policy) -> Verdict:
    """Return the verdict of the shell rules on a command line."""
    verdict = Verdict()
    for rule in catalogue.for_command(command, policy):
        assert rule.command is not None
        try:
            found = _to_verdict(rule, rule.command(command, checkout, policy), policy)
        except Exception as error:
            found = _naming(rule, _failed(error))
        verdict = verdict.merged(found)
    return verdict


def with_rewrites_not_run(verdict: Verdict, why: str, accounted: Set[tuple[str, int]] = frozenset()) -> Verdict:
    """Return the verdict with one line on its rewritten tests. `accounted` has the tests, or files, to leave out."""
    rewritten = {place for finding in verdict.findings if finding.edit.is_rewrite for place in finding.edit.tests}
    places = sorted(place for place in rewritten if accounted.isdisjoint({place, (place[0], 0)}))
    if not places:
        return verdict
    reason = f"{plural(len(places), 'rewritten test')} not run on the new source: {why}"
    return verdict.merged(Verdict(skipped=(Skipped(places[0][0], reason, not_run=True),)))


def _run_rule(rule: "Rule", policy: Policy, in_progress: bool, change: "Change") -> Verdict:
    if rule.lists:
        return Verdict(tests=tuple(rule.lists(change, policy)))
    reports: Reports = ()
    if rule.scan:
        from interlock.engine.scans import scan_change

        reports = scan_change(rule, change, policy, prefiltered=in_progress)
    elif rule.compare:
        reports = list(rule.compare(change, policy))
    return _to_verdict(rule, reports, policy, change, in_progress=in_progress)


def _to_verdict(
    rule: "Rule", reports: "Reports", policy: Policy, change: "Change | None" = None, *, in_progress: bool = False
) -> Verdict:
    violations, skipped, errors = [], [], []
    for report in reports:
        if isinstance(report, Skipped):
            skipped.append(report)
        elif isinstance(report, Failure):
            errors.append(report)
        elif not (report.path and policy.leaves_out(rule.id, report.path)):
            violations.append(report)
    if not violations:
        return Verdict(skipped=tuple(skipped), errors=tuple(errors))
    from interlock.rules.findings import to_findings

    if policy.preset != "strict":
        violations = [each._replace(only_warns=True) if each.edit.is_rewrite else each for each in violations]
    found = to_findings(rule, violations, policy.level(rule.id, rule.level), change)
    findings = tuple(
        finding.deferred() if in_progress and (violation.waits or violation.edit.is_rewrite) else finding
        for violation, finding in zip(violations, found, strict=True)
    )
    return Verdict(findings, (), tuple(skipped), tuple(errors))


def _deferred(verdict: Verdict) -> Verdict:
    """Return the verdict with its blocks as warnings and its errors as skips. The stop gate reports both."""
    findings = tuple(finding.deferred() for finding in verdict.findings)
    return Verdict(findings, (), (*verdict.skipped, *(Skipped(error.path, error.message) for error in verdict.errors)))


def retry_by_file(error: Exception, change: "Change", attempt: "Attempt") -> Verdict:
    """Return the verdict on all but the files that make `attempt` raise, with a failure for each of those.

    A person may approve a failure that has a path. So one has a path only if everything else was judged.
    """
    files = [*change.files, *change.unparsed]
    errors = {file: error if len(files) == 1 else _error_of(attempt, change.only([file])) for file in files}
    failures = tuple(_failure_in(file.path, found) for file, found in errors.items() if found)
    rest = change.only([file for file in files if not errors[file]])
    try:
        return attempt(rest).merged(Verdict(errors=failures)) if failures else _failed(error)
    except Exception:
        return _failed(error)


def _may_be_about_a_file(error: Exception, change: "Change") -> bool:
    """Return whether one of the changed files may be the cause. When git or the disk fails, none is."""
    return error.path in change.touched if isinstance(error, InterlockError) else not isinstance(error, OSError)


def _error_of(attempt: "Attempt", change: "Change") -> Exception | None:
    try:
        attempt(change)
    except Exception as error:
        return error
    return None


def _naming(rule: "Rule", verdict: Verdict) -> Verdict:
    errors = (failure._replace(message=f"{rule.id}: {failure.message}") for failure in verdict.errors)
    return verdict._replace(errors=tuple(errors))


def _failed(error: Exception) -> Verdict:
    """Return the verdict of an attempt that judged nothing."""
    return Verdict(errors=(_describe(error)._replace(path=""),))


def _failure_in(path: str, error: Exception) -> Failure:
    message, hint = _describe(error)[:2]
    return Failure(message if path in message else f"{path} cannot be judged: {message}", hint, path)


def _describe(error: Exception) -> Failure:
    if isinstance(error, RecursionError):
        return Failure("the code is nested too deeply", "Break its longest chain or deepest nesting into steps.")
    return as_failure(error)
