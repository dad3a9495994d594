"""Runs the project's own commands for a gate: its script shields, its checks, and the cross-runs of its tests."""

from functools import partial

from interlock.codebase.change import Change
from interlock.engine.judge import examine
from interlock.engine.scope import build_change
from interlock.gates.context import GateContext
from interlock.gates.state import State
from interlock.model.errors import as_failure
from interlock.model.globs import matches
from interlock.model.snapshot import Comparison
from interlock.model.verdict import Verdict
from interlock.policy.settings import Policy


def with_project_commands(verdict: Verdict, comparison: Comparison, policy: Policy, context: GateContext) -> Verdict:
    """Return the verdict by syntax with what the commands add to it, and less what they clear."""
    change, _ = build_change(comparison, policy)
    if change.touched and any("run" in shield for shield in policy.shields):
        from interlock.gates.scripts import script_rules

        verdict = verdict.merged(examine(change, policy, script_rules(policy, context)))
    return _with_checks(verdict, change, policy, context) if change.touched and not context.in_progress else verdict


def _with_checks(verdict: Verdict, change: Change, policy: Policy, context: GateContext) -> Verdict:
    from interlock.engine.settle import settle, with_rewrites_not_run
    from interlock.gates.running.checks import as_rule
    from interlock.runner.suite import Suites

    is_asked = context.gate in ("check", "ci")
    due = [check for check in policy.checks if is_asked or context.gate in check.get("at", ("stop", "commit"))]
    due = [check for check in due if any(matches(path, check.get("paths") or ["**"]) for path in change.touched)]
    with Suites(context.repository, due, context.sandbox, State.of(context.repository, "runs")) as suites:
        checked = examine(change, policy, [as_rule(suite, suites, context) for suite in suites])
        verdict = verdict.merged(checked)
        testing = [suite for suite in suites if suite.runs_tests(change.new.snapshot)]
        testing = [suite for suite in testing if policy.level(f"check/{suite.name}") != "off"]
        if not testing:
            is_left_out = len(due) < len(policy.checks)
            why = "no [[check]] for these paths runs at this gate" if is_left_out else "no [[check]] runs tests"
            return with_rewrites_not_run(verdict, why if is_left_out else f"{why}. `interlock init` offers one")
        if not context.run:
            return with_rewrites_not_run(verdict, "that needs --run") if is_asked else verdict
        if checked.errors:  # the cause is reported, and would only be met again
            return with_rewrites_not_run(verdict, "the check gave no answer")
        try:
            return settle(verdict, change, policy, testing, partial(_earlier, context))
        except Exception as error:
            return verdict.merged(Verdict(errors=(as_failure(error),)))


def _earlier(context: GateContext) -> list[Comparison]:
    """Return HEAD and the start of the branch against the working tree. A range of commits has its own start."""
    from interlock.git.compare import working_tree
    from interlock.git.history import branch_start

    repository = context.repository
    if context.gate == "ci" or (head := repository.head()) is None:
        return []
    commits = [*([head] if context.gate == "stop" else []), branch_start(repository, head)]
    return [working_tree(repository, commit) for commit in dict.fromkeys(commits) if commit]
