"""Judges a comparison by the stricter of its two policies, and lets through what a person has approved."""

import os
from functools import partial

from interlock.engine.judge import judge
from interlock.gates.context import GateContext
from interlock.gates.policies import DEFAULT_POLICY, policy_of
from interlock.gates.state import State
from interlock.model.snapshot import Comparison
from interlock.model.verdict import Skipped, Verdict
from interlock.policy.settings import POLICY_FILE, Policy, PolicyError
from interlock.policy.wiring import APPROVALS_FOLDER


def pass_judgement(comparison: Comparison, context: GateContext) -> Verdict:
    base, own = _policies(comparison, context)
    under = partial(judge, comparison, in_progress=context.in_progress, isolated=not context.in_progress)
    verdict = under(base)
    trusted = base
    if own.document != base.document:
        about_policy = _only_about_policy(verdict)
        under_own = under(own)
        if _all_approved(about_policy, comparison, context):
            verdict, trusted = about_policy.merged(under_own), own
        else:
            verdict = verdict.merged(under_own)
            # A first policy is trusted where a person brings it. An agent that writes one must not have it run.
            trusted = own if base is DEFAULT_POLICY and context.session_id is None else base
            verdict = verdict.merged(Verdict(skipped=_untrusted_commands(trusted, own)))
    return honour_approvals(_with_commands(verdict, comparison, trusted, context), comparison, context)


def honour_approvals(verdict: Verdict, comparison: Comparison, context: GateContext) -> Verdict:
    is_clear = not verdict.findings and not verdict.errors
    if is_clear and not any(path.startswith(f"{APPROVALS_FOLDER}/") for path in comparison.paths):
        return verdict
    from interlock.gates.approvals.apply import apply_approvals

    return apply_approvals(verdict, comparison, context)


def _policies(comparison: Comparison, context: GateContext) -> tuple[Policy, Policy]:
    """The base's and the change's own. A change may repair a base policy that does not load."""
    if os.path.islink(os.path.join(context.repository.root, POLICY_FILE)):  # a snapshot would take it for absent
        raise PolicyError(f"{POLICY_FILE} is a link, and a commit holds only its target's name", "Make it a file.")
    own = policy_of(comparison.new, State.of(context.repository) if context.in_progress else None)
    if POLICY_FILE not in comparison.paths:
        return own, own
    try:
        return policy_of(comparison.old), own
    except PolicyError:
        return DEFAULT_POLICY, own


def _only_about_policy(verdict: Verdict) -> Verdict:
    return Verdict(tuple(f for f in verdict.findings if f.path == POLICY_FILE and f.rule.startswith("policy/")))


def _all_approved(about_policy: Verdict, comparison: Comparison, context: GateContext) -> bool:
    honoured = honour_approvals(about_policy, comparison, context)
    return bool(honoured.approved) and not _only_about_policy(honoured).blocking


def _untrusted_commands(trusted: Policy, own: Policy) -> tuple[Skipped, ...]:
    known = {table.get("run") for table in (*trusted.checks, *trusted.shields)}
    new = [table["run"] for table in (*own.checks, *own.shields) if "run" in table and table["run"] not in known]
    return tuple(
        Skipped(POLICY_FILE, f"`{command}` was not run: the base's policy does not have it") for command in new
    )


def _with_commands(verdict: Verdict, comparison: Comparison, policy: Policy, context: GateContext) -> Verdict:
    has_runs = bool(policy.checks) or any(finding.edit.is_rewrite for finding in verdict.findings)
    if not any("run" in shield for shield in policy.shields) and (context.in_progress or not has_runs):
        return verdict
    from interlock.gates.project_commands import with_project_commands

    return with_project_commands(verdict, comparison, policy, context)
