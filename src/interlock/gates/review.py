"""Judges a finished change: at commit, in CI, or because someone asked."""

from collections.abc import Callable

from interlock.engine.judge import judge
from interlock.gates.policies import policy_of
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.verdict import Verdict
from interlock.repo import compare
from interlock.repo.merges import Conflict, Files, starting_point
from interlock.repo.repository import Repository

_LOSSES = ("tests/deleted", "tests/weakened", "tests/skipped")


def review_uncommitted(repository: Repository, *, staged: bool) -> Verdict:
    start = starting_point(repository)
    comparison = (compare.index if staged else compare.working_tree)(repository, start.tree)
    return _review_resolution(comparison, start.conflict, review) if start.conflict else review(comparison)


def review_range(repository: Repository, base: str, head: str | None) -> Verdict:
    """With no head, the branch and all that is not committed yet."""
    fork = repository.merge_base(base, head or "HEAD")
    if head is None:
        return review(compare.working_tree(repository, fork))
    return review(compare.revisions(repository, fork, repository.commit(head)))


def review(comparison: Comparison) -> Verdict:
    return judge(comparison, policy_of(comparison.old))


def _review_resolution(comparison: Comparison, conflict: Conflict, judge: Callable[[Comparison], Verdict]) -> Verdict:
    """Taking either side of a conflict is the resolver's right, unless it drops a check that one side added."""

    def against(side: Files) -> Verdict:
        paths = sorted({*comparison.paths, *side})
        return judge(comparison._replace(old=Overlay(comparison.old, side), paths=paths))

    ours, theirs = against(conflict.ours), against(conflict.theirs)
    verdict = ours.merged(theirs)
    one_sided = {finding.id for finding in ours.findings} ^ {finding.id for finding in theirs.findings}
    losses = {finding.id for finding in verdict.findings if finding.id in one_sided and finding.rule in _LOSSES}
    if losses:
        losses -= {finding.id for finding in against(conflict.base).findings}
    return verdict.without(one_sided - losses)
