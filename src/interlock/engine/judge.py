"""Runs rules under one policy. A rule that fails is an error in the verdict, and the others still run."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from interlock.model.snapshot import Comparison
from interlock.model.verdict import Failure, Level, Skipped, Verdict
from interlock.policy.settings import Policy
from interlock.rules import catalogue

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.codebase.checkout import Checkout
    from interlock.engine.blame import Attempt
    from interlock.languages.source_file import SourceFile
    from interlock.rules.rule import Rule, Violation

    Reports = Iterable[Violation | Skipped | Failure]


def judge(comparison: Comparison, policy: Policy, *, in_progress: bool = False, isolated: bool = False) -> Verdict:
    """`in_progress` is for a change that is still being made, in which the rules that wait only warn.

    `isolated` runs the rules in child processes, which can be stopped when their time is up.
    """
    from interlock.engine.scope import build_change

    change, left_out = build_change(comparison, policy)
    if not change.touched:
        return left_out
    rules = list(catalogue.for_change(change, policy))
    if isolated:
        from interlock.engine.parallel import examine_apart

        return left_out.merged(examine_apart(change, policy, rules))
    return left_out.merged(examine(change, policy, rules, in_progress=in_progress, repeatable=True))


def examine(
    change: "Change", policy: Policy, rules: Iterable["Rule"], *, in_progress: bool = False, repeatable: bool = False
) -> Verdict:
    """`repeatable` says that the rules run no command, so one that fails can be tried again file by file."""
    verdict = Verdict()
    for rule in rules:
        level = policy.level(rule.id, rule.level)
        if level != "off":
            attempt = partial(_verdict_on_change, rule, level, policy, in_progress=in_progress)
            try:
                found = attempt(change)
            except Exception as error:
                found = _after_failure(rule, error, change, attempt if repeatable else None)
            verdict = verdict.merged(_as_warnings(found) if in_progress and rule.waits else found)
    return verdict


def judge_command(command: str, checkout: "Checkout", policy: Policy) -> Verdict:
    verdict = Verdict()
    for rule in catalogue.for_command(command, policy):
        assert rule.command is not None
        try:
            found = _verdict_of(rule, rule.command(command, checkout, policy), policy.level(rule.id), policy, None)
        except Exception as error:
            found = _after_failure(rule, error)
        verdict = verdict.merged(found)
    return verdict


def _after_failure(
    rule: "Rule", error: Exception, change: "Change | None" = None, attempt: "Attempt | None" = None
) -> Verdict:
    from interlock.engine.blame import failed, is_about_files, judge_around

    if change and attempt and is_about_files(error, change):
        verdict = judge_around(error, change, attempt)
    else:
        verdict = failed(error)
    errors = (failure._replace(message=f"{rule.id}: {failure.message}") for failure in verdict.errors)
    return verdict._replace(errors=tuple(errors))


def _as_warnings(verdict: Verdict) -> Verdict:
    """What such a rule could not check waits too. The stop gate reports it."""
    findings = tuple(finding.deferred() for finding in verdict.findings)
    return Verdict(findings, (), (*verdict.skipped, *(Skipped(error.path, error.message) for error in verdict.errors)))


def _verdict_on_change(rule: "Rule", level: Level, policy: Policy, change: "Change", *, in_progress: bool) -> Verdict:
    return _verdict_of(rule, _run_on_change(rule, change, policy), level, policy, change, in_progress=in_progress)


def _run_on_change(rule: "Rule", change: "Change", policy: Policy) -> "Reports":
    if rule.scan is None:
        return rule.compare(change, policy) if rule.compare else ()
    from interlock.engine.subtract import new_violations, unread_code

    def reads(source_file: "SourceFile") -> bool:
        understood = not rule.languages or (
            source_file.language is not None and source_file.language.name in rule.languages
        )
        return understood and not policy.leaves_out(rule.id, source_file.path)

    may_add = rule.may_add or (lambda file, policy: True)
    candidates = [*change.files, *(change.unparsed if rule.reads_any_text else ())]
    files = [file for file in candidates if may_add(file, policy) or may_add(file.undone(), policy)]
    uses_grammar = rule.may_add is not None and not rule.reads_any_text
    parsed = [file for file in files if uses_grammar and file.new and reads(file.new)]
    return [*new_violations(rule.scan, change, files, policy, reads), *unread_code(parsed, policy, may_add)]


def _verdict_of(
    rule: "Rule",
    reports: "Reports",
    level: Level,
    policy: Policy,
    change: "Change | None",
    *,
    in_progress: bool = False,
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
    from interlock.engine.findings import to_findings

    if policy.preset != "strict":
        violations = [
            violation._replace(only_warns=True) if violation.edit.is_rewrite else violation for violation in violations
        ]
    findings = tuple(
        finding.deferred() if in_progress and (violation.waits or violation.edit.is_rewrite) else finding
        for violation, finding in zip(violations, to_findings(rule, violations, level, change), strict=True)
    )
    return Verdict(findings, (), tuple(skipped), tuple(errors))
