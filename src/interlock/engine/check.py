"""The engine's entry: policies, syntax rules, runs and approvals, in that order."""

from typing import TYPE_CHECKING

from interlock.engine.policies import DEFAULT_POLICY, policies_of, with_own_policy
from interlock.engine.run_rules import run_rules, with_rewrites_not_run
from interlock.model.globs import matches
from interlock.model.snapshot import Comparison
from interlock.model.verdict import Skipped, Verdict
from interlock.policy.settings import POLICY_FILE, Policy, Table, is_policy_path, personal_policy_path
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.rules import catalogue
from interlock.rules.tests import ABOUT_EDITS
from interlock.session.context import GateContext

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.git.merges import Conflict
    from interlock.rules.rule import Rule

_ABOUT_CODE = ("shield/", "shape/", "custom/")


def check_change(comparison: Comparison, context: GateContext, conflict: "Conflict | None" = None) -> Verdict:
    """Return the verdict on a change. `conflict` has the files that git could not merge, if it resolves any."""
    if context.is_turn:
        if not comparison.paths:
            return Verdict()
        conflict = _conflict_in(comparison)
    if conflict:
        from interlock.engine.conflicts import check_resolution

        verdict = check_resolution(comparison, conflict, context, _check)
    else:
        verdict = _check(comparison, context)
    return _without_ignored_code(verdict, comparison, context) if context.is_turn else verdict


def _conflict_in(comparison: Comparison) -> "Conflict | None":
    old = {path: data for path in comparison.paths if b"<<<<<<< " in (data := comparison.old.read(path) or b"")}
    if not old:
        return None
    from interlock.engine.conflicts import conflict_in

    return conflict_in(old)


def _check(comparison: Comparison, context: GateContext) -> Verdict:
    from interlock.engine.scope import build_change

    policy, by_other_policy = _trusted_policy(comparison, context)
    if context.gate != "ci":
        policy = with_own_policy(policy, context.repository)
    change, verdict = build_change(comparison, policy)
    if context.gate == "check":
        unused = (Skipped(personal_policy_path(), f"not used: {reason}") for reason in policy.unused)
        verdict = verdict.merged(Verdict(skipped=tuple(unused)))
    checks = _due_checks(change, policy, context)
    if context.listing == "only":
        return _list_tests(change, policy, checks, context)
    verdict = verdict.merged(_check_syntax(change, policy, context, runs_follow=context.run and bool(checks)))
    verdict = verdict.merged(by_other_policy)
    if change.touched and any("run" in shield for shield in policy.shields):
        from interlock.runner.script_shields import script_rules

        verdict = verdict.merged(run_rules(change, policy, script_rules(policy, context), repeatable=False))
    if not context.in_progress:
        verdict = _with_checks(verdict, change, policy, checks, context)
    if context.listing == "all" and verdict.tests:
        from interlock.engine.proofs import with_proofs

        verdict = with_proofs(verdict, change, policy, checks, context)
    return with_approvals(verdict, comparison, context)


def _list_tests(change: "Change", policy: Policy, checks: list[Table], context: GateContext) -> Verdict:
    """Return a verdict that has only the touched tests, with their proofs."""
    from interlock.engine.proofs import with_proofs
    from interlock.engine.workers import run_in_workers
    from interlock.rules.tests.listing import listing_rule

    listed = run_in_workers(change, policy, [listing_rule(in_full=True)])
    return with_proofs(listed, change, policy, checks, context)


def with_approvals(verdict: Verdict, comparison: Comparison, context: GateContext) -> Verdict:
    """Return the verdict less what a person has approved."""
    is_clear = not verdict.findings and not verdict.errors
    if is_clear and not any(path.startswith(f"{APPROVALS_FOLDER}/") for path in comparison.paths):
        return verdict
    from interlock.approvals.apply import apply_approvals

    return apply_approvals(verdict, comparison, context)


def _check_syntax(change: "Change", policy: Policy, context: GateContext, *, runs_follow: bool = False) -> Verdict:
    """Run the rules that run nothing. A finished change gets all of them, in workers with a time limit."""
    rules = catalogue.for_change(change, policy, prefiltered=context.in_progress, confirming=context.rules)
    if context.in_progress:
        return run_rules(change, policy, rules, in_progress=True)
    from interlock.engine.workers import run_in_workers

    if context.listing == "all" or (context.listing == "losses" and _may_lose_tests(change, rules)):
        from interlock.rules.tests.listing import listing_rule

        rules.append(listing_rule(in_full=context.listing == "all"))
    return run_in_workers(change, policy, rules, keep_test_review=runs_follow)


def _may_lose_tests(change: "Change", rules: "list[Rule]") -> bool:
    """Return whether the change edits old test code, and the policy minds what becomes of it."""
    return any(rule.id in ABOUT_EDITS for rule in rules) and any(map(change.old.has_test_code, change.old_files()))


def _trusted_policy(comparison: Comparison, context: GateContext) -> tuple[Policy, Verdict]:
    """Return the policy whose commands may run and, if the change edits the policy, the verdict by the other one.

    Both versions hold, unless a person has approved the edit.
    """
    from interlock.engine.scope import build_change

    base, own = policies_of(comparison, context)
    if own.document == base.document:
        return base, Verdict()
    edit, _ = build_change(comparison._replace(paths=list(filter(is_policy_path, comparison.paths))), base)
    rules = [catalogue.load(rule) for rule in catalogue.RECOMMENDED if rule.startswith("policy/")]
    about_policy = Verdict(run_rules(edit, base, rules).findings)
    left = with_approvals(about_policy, comparison, context)
    if left.approved and not any(is_policy_path(finding.path) for finding in left.blocking):
        return own, about_policy
    # A first policy is trusted where a person brings it. An agent that writes one must not have it run.
    is_first = base is DEFAULT_POLICY and not context.is_turn
    trusted, other = (own, base) if is_first else (_with_shields_of_today(base, own, comparison), own)
    change, left_out = build_change(comparison, other)
    untrusted = Verdict(skipped=_untrusted_commands(trusted, own))
    return trusted, left_out.merged(_check_syntax(change, other, context)).merged(untrusted)


def _with_shields_of_today(base: Policy, own: Policy, comparison: Comparison) -> Policy:
    """Return the base's policy with each mended shield in its new form, and none whose shared script has changed.

    A script is run from the disk, where it is the change's own.
    """
    if base.shields == own.shields:
        return base
    from interlock.rules.custom.shield import shields_of
    from interlock.rules.policy.shield_edits import edited_shields, is_mend

    edited = edited_shields(shields_of(base), shields_of(own))
    mended = {old.id for old, new in edited if new and is_mend(old, new)}
    successors = {table["id"]: table for table in own.shields if f"custom/{table['id']}" in mended}
    shields = [
        {**successors[table["id"]], "paths": table.get("paths", [])} if table["id"] in successors else table
        for table in base.shields
        if set(comparison.paths).isdisjoint(table.get("scripts", ()))
    ]
    return Policy({**base.document, "shield": shields}, base.catalogue)


def _untrusted_commands(trusted: Policy, own: Policy) -> tuple[Skipped, ...]:
    known = {table.get("run") for table in (*trusted.checks, *trusted.shields)}
    new = [table["run"] for table in (*own.checks, *own.shields) if "run" in table and table["run"] not in known]
    return tuple(
        Skipped(POLICY_FILE, f"`{command}` was not run: the base's policy does not have it") for command in new
    )


def _due_checks(change: "Change", policy: Policy, context: GateContext) -> list[Table]:
    """Return the `[[check]]` tables that apply to this gate and these paths."""
    is_asked = context.gate in ("check", "ci")
    due = [check for check in policy.checks if is_asked or context.gate in check.get("at", ("stop", "commit"))]
    return [check for check in due if any(matches(path, check.get("paths") or ["**"]) for path in change.touched)]


def _with_checks(
    verdict: Verdict, change: "Change", policy: Policy, checks: list[Table], context: GateContext
) -> Verdict:
    if len(checks) < len(policy.checks):
        no_tests = "no [[check]] for these paths runs at this gate"
    else:
        no_tests = "no [[check]] runs tests. `interlock init` offers one"
    if not checks:
        return with_rewrites_not_run(verdict, no_tests)
    from interlock.engine.runs import with_runs

    return with_runs(verdict, change, policy, checks, context, no_tests)


def _without_ignored_code(verdict: Verdict, comparison: Comparison, context: GateContext) -> Verdict:
    """Drop the findings about code in files that git ignores: it is never committed, and `.env` is for secrets."""
    about_code = [f for f in verdict.findings if f.rule.startswith(_ABOUT_CODE) and f.path in comparison.paths]
    if not about_code:
        return verdict
    from interlock.git.status import ignored

    paths = ignored(context.repository.git, [finding.path for finding in about_code])
    return verdict.without({finding.id for finding in about_code if finding.path in paths})
