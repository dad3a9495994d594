"""Judges a branch by the policy that its base has today, so that forking from an old commit escapes nothing."""

from interlock.gates.approvals.store import path_of
from interlock.gates.context import GateContext
from interlock.gates.judgement import pass_judgement
from interlock.gates.policies import policy_files
from interlock.model.snapshot import Comparison, Overlay, Snapshot
from interlock.model.verdict import Verdict
from interlock.policy.settings import PolicyError


def judge_branch(comparison: Comparison, base: Snapshot, context: GateContext) -> Verdict:
    """`comparison` starts at the merge base, and `base` is the tip of the branch that it is to join."""
    try:
        newer = {path: data for path, data in policy_files(base).items() if data != comparison.old.read(path)}
    except PolicyError:  # a policy that does not load cannot govern, and this branch may be its repair
        newer = {}
    if not newer:
        return pass_judgement(comparison, context)
    others = [path for path in comparison.paths if path not in newer]
    today = comparison._replace(old=Overlay(comparison.old, newer), new=Overlay(comparison.new, newer), paths=others)
    verdict = pass_judgement(today, context)
    if len(others) == len(comparison.paths):
        return verdict
    # Both have changed the policy. Against today's, the branch would seem to undo all that it has never seen.
    own = pass_judgement(comparison, context._replace(run=False))._replace(skipped=())
    used = {path_of(approval.id) for approval in own.approved}
    return own.merged(verdict._replace(skipped=tuple(each for each in verdict.skipped if each.path not in used)))
