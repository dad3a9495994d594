"""Judges a finished change: at commit, in CI, or because someone asked."""

import os

from interlock.gates.branches import judge_branch
from interlock.gates.conflicts import judge_resolution
from interlock.gates.context import GateContext
from interlock.gates.judgement import pass_judgement
from interlock.gates.policies import policy_of
from interlock.git import compare
from interlock.git.merges import starting_point
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk, Stored
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.verdict import Verdict
from interlock.policy.settings import POLICY_FILE, PolicyError


def check(
    folder: str | os.PathLike[str] = ".",
    *,
    staged: bool = False,
    base: str | None = None,
    head: str | None = None,
    run: bool = False,
) -> Verdict:
    """Judge a change, as `interlock check` does. Raises `InterlockError` where there is no change to be had."""
    return review(Repository.at(os.fspath(folder)), staged=staged, base=base, head=head, run=run)


def review(repository: Repository, *, staged: bool, base: str | None, head: str | None, run: bool) -> Verdict:
    if head is not None and base is None:
        raise InterlockError("--head needs --base", "For one commit: --base REV^ --head REV")
    if staged and base is not None:
        raise InterlockError("--staged and --base name different changes", "Give one of them.")
    if base is None:
        return review_uncommitted(GateContext("check", repository, run), staged=staged)
    fork = repository.merge_base(base, head or "HEAD")
    if head is None:
        comparison = _working_tree(repository, fork)
    else:
        comparison = compare.revisions(repository, fork, repository.commit(head))
    tip = Stored(repository.git, repository.commit(base))
    verdict = judge_branch(comparison, tip, GateContext("ci", repository, run, since=fork))
    if not verdict.blocking:
        return verdict
    from interlock.gates.approvals.ranges import with_earlier_approvals

    def judge_step(step: Comparison, start: str) -> Verdict:
        return pass_judgement(step, GateContext("ci", repository, run=False, since=start))

    return with_earlier_approvals(verdict, comparison, repository, fork, head and repository.commit(head), judge_step)


def review_uncommitted(context: GateContext, *, staged: bool) -> Verdict:
    start = starting_point(context.repository)
    comparison = (_index if staged else _working_tree)(context.repository, start.tree)
    if start.conflict:
        return judge_resolution(comparison, start.conflict, context)
    return pass_judgement(comparison, context)


def _working_tree(repository: Repository, old: str) -> Comparison:
    """The policy and what it protects are compared by content wherever git's look at their times could be fooled."""
    comparison, disk = compare.working_tree(repository, old), Disk(repository.git)
    try:
        protect = policy_of(comparison.old).protect
    except PolicyError:  # the change may be its repair
        protect = []
    guarded = [POLICY_FILE, *(path for path in (comparison.old.paths() if protect else []) if matches(path, protect))]
    sides = {path: (comparison.old.read(path), disk.read(path)) for path in guarded if disk.was_backdated(path)}
    hidden = [path for path, (was, now) in sides.items() if was and now and len(was) == len(now) and was != now]
    return comparison._replace(paths=sorted({*comparison.paths, *hidden}))


def _index(repository: Repository, old: str) -> Comparison:
    """The policy that `init --local` writes is in no commit, and holds for this person's commits all the same."""
    comparison = compare.index(repository, old)
    policy = {POLICY_FILE: Disk(repository.git).read(POLICY_FILE)}
    if policy[POLICY_FILE] is None or POLICY_FILE in comparison.paths or comparison.old.read(POLICY_FILE) is not None:
        return comparison
    return comparison._replace(old=Overlay(comparison.old, policy), new=Overlay(comparison.new, policy))
