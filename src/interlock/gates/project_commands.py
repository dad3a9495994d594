"""Runs the project's own commands for a gate: its script shields, its checks, and the cross-runs of its tests."""

from functools import partial

from interlock.codebase.change import Change
from interlock.engine.judge import examine
from interlock.engine.scope import build_change
from interlock.gates.occasion import Occasion
from interlock.gates.state import State
from interlock.model.errors import as_failure
from interlock.model.globs import matches
from interlock.model.snapshot import Comparison
from interlock.model.verdict import Verdict
from interlock.policy.settings import Policy


def with_project_commands(verdict: Verdict, comparison: Comparison, policy: Policy, occasion: Occasion) -> Verdict:
    """Return the verdict by syntax with what the commands add to it, and less what they clear."""
    change, _ = build_change(comparison, policy)
    if change.touched and any("run" in shield for shield in policy.shields):
        from interlock.gates.scripts import script_rules

        verdict = verdict.merged(examine(change, policy, script_rules(policy, occasion)))
    return _with_checks(verdict, change, policy, occasion) if change.touched and not occasion.midway else verdict


def _with_checks(verdict: Verdict, change: Change, policy: Policy, occasion: Occasion) -> Verdict:
    from interlock.engine.settle import settle, with_rewrites_not_run
    from interlock.gates.running.checks import as_rule
    from interlock.runner.suite import Suites

    is_asked = occasion.gate in ("check", "ci")
    due = [check for check in policy.checks if is_asked or occasion.gate in check.get("at", ("stop", "commit"))]
    due = [check for check in due if any(matches(path, check.get("paths") or ["**"]) for path in change.touched)]
    with Suites(occasion.repository, due, occasion.sandbox, State.of(occasion.repository, "runs")) as suites:
        checked = examine(change, policy, [as_rule(suite, suites, occasion) for suite in suites])
        verdict = verdict.merged(checked)
        testing = [suite for suite in suites if suite.runs_tests(change.new.snapshot)]
        testing = [suite for suite in testing if policy.level(f"check/{suite.name}") != "off"]
        if not testing:
            is_left_out = len(due) < len(policy.checks)
            why = "no [[check]] for these paths runs at this gate" if is_left_out else "no [[check]] runs tests"
            return with_rewrites_not_run(verdict, why if is_left_out else f"{why}. `interlock init` offers one")
        if not occasion.run:
            return with_rewrites_not_run(verdict, "that needs --run") if is_asked else verdict
        if checked.errors:  # the cause is reported, and would only be met again
            return with_rewrites_not_run(verdict, "the check gave no answer")
        try:
            return settle(verdict, change, policy, testing, partial(_earlier, occasion))
        except Exception as error:
            return verdict.merged(Verdict(errors=(as_failure(error),)))


def _earlier(occasion: Occasion) -> list[Comparison]:
    """Return HEAD and the start of the branch against the working tree. A range of commits has its own start."""
    from interlock.repo.compare import working_tree
    from interlock.repo.history import branch_start

    repository = occasion.repository
    if occasion.gate == "ci" or (head := repository.head()) is None:
        return []
    commits = [*([head] if occasion.gate == "stop" else []), branch_start(repository, head)]
    return [working_tree(repository, commit) for commit in dict.fromkeys(commits) if commit]
