"""The check gate: checks uncommitted work or a branch, for `interlock check`, for CI and for the commit gate."""

import os
from collections.abc import Iterator
from itertools import pairwise

from interlock.engine.check import check_change
from interlock.engine.policies import DEFAULT_POLICY, policy_files, policy_of
from interlock.git import compare
from interlock.git.merges import starting_point
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk, Stored
from interlock.model.errors import InterlockError
from interlock.model.globs import matches
from interlock.model.snapshot import Comparison, Overlay, Snapshot
from interlock.model.verdict import Finding, Verdict
from interlock.policy.settings import COPIES_FOLDER, POLICY_FILE, PolicyError, is_policy_path
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.session.context import GateContext, Listing

_MAX_STEPS = 20


def check(
    folder: str | os.PathLike[str] = ".",
    *,
    staged: bool = False,
    base: str | None = None,
    head: str | None = None,
    run: bool = False,
) -> Verdict:
    """Judge a change, as `interlock check` does. Raises `InterlockError` where there is no change to be had."""
    return check_repository(Repository.at(os.fspath(folder)), staged=staged, base=base, head=head, run=run)


def check_repository(
    repository: Repository,
    *,
    staged: bool = False,
    base: str | None = None,
    head: str | None = None,
    run: bool = False,
    listing: Listing = "none",
) -> Verdict:
    """Do as `check` does, in a repository that has been found already."""
    if head is not None and base is None:
        raise InterlockError("--head needs --base", "For one commit: --base REV^ --head REV")
    if staged and base is not None:
        raise InterlockError("--staged and --base name different changes", "Give one of them.")
    if base is None:
        return check_uncommitted(GateContext("check", repository, run, listing=listing), staged=staged)
    fork = repository.merge_base(base, head or "HEAD")
    end = None if head is None else repository.commit(head)
    comparison = compare.revisions(repository, fork, end) if end else _working_tree(repository, fork)
    tip = Stored(repository.git, repository.commit(base))
    verdict = _check_branch(comparison, tip, GateContext("ci", repository, run, since=fork, listing=listing))
    if verdict.blocking and any(path.startswith(f"{APPROVALS_FOLDER}/") for path in comparison.paths):
        return _with_earlier_approvals(verdict, comparison, repository, fork, end)
    return verdict


def check_uncommitted(context: GateContext, *, staged: bool) -> Verdict:
    """Check the index or the working tree against HEAD, or against what git would make of a merge."""
    start = starting_point(context.repository)
    comparison = (_index if staged else _working_tree)(context.repository, start.tree)
    return check_change(comparison, context, start.conflict)


def under_policy(comparison: Comparison, files: dict[str, bytes | None]) -> Comparison:
    """Return the comparison with these policy files on both of its sides."""
    paths = [path for path in comparison.paths if path not in files]
    return comparison._replace(old=Overlay(comparison.old, files), new=Overlay(comparison.new, files), paths=paths)


def _working_tree(repository: Repository, old: str) -> Comparison:
    """Compare the working tree. The policy and what it protects are compared by content where times could mislead."""
    comparison, disk = compare.working_tree(repository, old), Disk(repository.git)
    try:
        policy = policy_of(comparison.old)
    except PolicyError:  # the change may be its repair
        policy = DEFAULT_POLICY
    lists = [globs for globs in (policy.protect, policy.append_only) if globs]
    lists += [[f"/{COPIES_FOLDER}"]] if policy.document.get("extends") else []
    guarded = [POLICY_FILE, *(path for globs in lists for path in comparison.old.paths() if matches(path, globs))]
    sides = {path: (comparison.old.read(path), disk.read(path)) for path in guarded if disk.was_backdated(path)}
    hidden = [path for path, (was, now) in sides.items() if was and now and len(was) == len(now) and was != now]
    return comparison._replace(paths=sorted({*comparison.paths, *hidden}))


def _index(repository: Repository, old: str) -> Comparison:
    """Compare the index. The policy that `init --local` writes is in no commit, and holds all the same."""
    comparison, policy = compare.index(repository, old), Disk(repository.git).read(POLICY_FILE)
    if policy is None or POLICY_FILE in comparison.paths or comparison.old.read(POLICY_FILE) is not None:
        return comparison
    files = policy_files(Disk(repository.git))
    return under_policy(comparison, {path: data for path, data in files.items() if is_policy_path(path)})


def _check_branch(comparison: Comparison, base: Snapshot, context: GateContext) -> Verdict:
    """Check a branch by the policy that its base has today, so that forking from an old commit escapes nothing.

    `comparison` starts at the merge base, and `base` is the tip of the branch that it is to join.
    """
    try:
        todays = policy_files(base)
    except PolicyError:  # a policy that does not load cannot govern, and this branch may be its repair
        todays = {}
    newer = {path: data for path, data in todays.items() if data != comparison.old.read(path)}
    if any(map(is_policy_path, newer)):  # a policy and its copies load only together
        newer |= {path: data for path, data in todays.items() if is_policy_path(path)}
    if not newer:
        return check_change(comparison, context)
    verdict = check_change(under_policy(comparison, newer), context)
    if newer.keys().isdisjoint(comparison.paths):
        return verdict
    from interlock.approvals.store import path_of

    # Both have changed the policy. Against today's, the branch would seem to undo all that it has never seen.
    own = check_change(comparison, context._replace(run=False, listing="none"))._replace(skipped=())
    used = {path_of(approval.id) for approval in own.approved}
    return own.merged(verdict._replace(skipped=tuple(each for each in verdict.skipped if each.path not in used)))


def _with_earlier_approvals(
    verdict: Verdict, whole: Comparison, repository: Repository, fork: str, head: str | None
) -> Verdict:
    """Return a range's verdict less the findings that were approved part of the way through it.

    Earlier commits may have renamed, moved or edited what was approved, so that the range shows it as other findings.
    The range is checked again in steps, each from the commit on which an approval was granted.
    """
    from interlock.approvals.apply import UNUSED
    from interlock.approvals.store import path_of

    def check_step(step: Comparison, start: str) -> Verdict:
        return check_change(step, GateContext("ci", repository, run=False, since=start))

    steps: list[Verdict] = []
    unedited: dict[str, bytes | None] = {}
    for comparison, start in _steps(repository, fork, head):
        steps.append(check_step(comparison, start))
        for approval in steps[-1].approved:
            unedited.setdefault(approval.path, comparison.old.read(approval.path))
    explained = {finding.id for finding in _explained_by(steps, verdict, whole)}
    if explained:  # what the range would have even without the approved edits is not their doing
        undone = whole._replace(new=Overlay(whole.new, unedited), paths=sorted({*whole.paths, *unedited}))
        explained -= {finding.id for finding in check_step(undone, fork).blocking}
    if not explained or any(step.errors for step in steps):
        return verdict
    approved = tuple(approval for step in steps for approval in step.approved)
    used = {(path_of(approval.id), UNUSED) for approval in approved}
    skipped = tuple(each for each in verdict.skipped if (each.path, each.reason) not in used)
    return verdict.without(explained)._replace(skipped=skipped).merged(Verdict(approved=approved))


def _explained_by(steps: list[Verdict], verdict: Verdict, whole: Comparison) -> Iterator[Finding]:
    """Yield the range's blocks in files where the steps have approvals of the same family, and nothing open."""
    approved = [approval for step in steps for approval in step.approved]
    paths = {approval.path for approval in approved}
    if any(not whole.old.exists(path) or not whole.new.exists(path) for path in paths):  # it may have been moved
        paths |= {path for path in whole.paths if whole.old.exists(path) != whole.new.exists(path)}
    paths -= {each.path for step in steps for each in step.approvable}
    families = {approval.rule.partition("/")[0] for approval in approved}
    ids = {approval.id for approval in approved}  # one of these that is still open has another new text
    for finding in verdict.blocking:
        if finding.path in paths and finding.rule.partition("/")[0] in families and finding.id not in ids:
            yield finding


def _steps(repository: Repository, fork: str, head: str | None) -> Iterator[tuple[Comparison, str]]:
    """Yield each step with the commit that starts it. With no head, the last one ends at the working tree."""
    from interlock.git.history import commits_touching

    commits = commits_touching(repository, APPROVALS_FOLDER, fork, head or "HEAD")[-_MAX_STEPS:]
    starts = [repository.commit(f"{commit}^") for commit in commits]
    starts += [repository.commit("HEAD")] if head is None else []
    for start, end in pairwise([fork, *starts]):
        start = repository.merge_base(start, end)  # the branch may have taken in its base since
        yield compare.revisions(repository, start, end), start
    if starts:
        last = compare.revisions(repository, starts[-1], head) if head else compare.working_tree(repository, starts[-1])
        yield last, starts[-1]
