"""Keeps an approval good in a range that starts before the commit on which it was granted.

Earlier commits may have renamed, moved or edited what was approved, so that the range shows it as other findings. Such
a range is judged again in steps, each from the commit on which an approval was granted.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

from interlock.gates.approvals.apply import UNUSED
from interlock.gates.approvals.store import path_of
from interlock.git import compare
from interlock.git.history import commits_touching
from interlock.git.repository import Repository
from interlock.model.snapshot import Comparison, Overlay
from interlock.model.verdict import Finding, Verdict
from interlock.policy.wiring import APPROVALS_FOLDER

_MOST_STEPS = 20


def with_earlier_approvals(
    verdict: Verdict,
    whole: Comparison,
    repository: Repository,
    fork: str,
    head: str | None,
    judge: Callable[[Comparison, str], Verdict],
) -> Verdict:
    """Return the verdict less the findings that no step has. `judge` takes a step and the commit that starts it."""
    if not verdict.blocking or not any(path.startswith(f"{APPROVALS_FOLDER}/") for path in whole.paths):
        return verdict
    steps: list[Verdict] = []
    unedited: dict[str, bytes | None] = {}
    for comparison, start in _steps(repository, fork, head):
        steps.append(judge(comparison, start))
        for approval in steps[-1].approved:
            unedited.setdefault(approval.path, comparison.old.read(approval.path))
    approved = [approval for step in steps for approval in step.approved]
    paths = {approval.path for approval in approved}
    if any(not whole.old.exists(path) or not whole.new.exists(path) for path in paths):  # it may have been moved
        paths |= {path for path in whole.paths if whole.old.exists(path) != whole.new.exists(path)}
    paths -= {each.path for step in steps for each in step.approvable}
    families = {_family(approval.rule) for approval in approved}
    ids = {approval.id for approval in approved}  # one of these that is still open has another new text

    def is_explained(finding: Finding) -> bool:
        return finding.path in paths and _family(finding.rule) in families and finding.id not in ids

    explained = {finding.id for finding in verdict.blocking if is_explained(finding)}
    if explained:  # what the range would have even without the approved edits is not their doing
        undone = whole._replace(new=Overlay(whole.new, unedited), paths=sorted({*whole.paths, *unedited}))
        explained -= {finding.id for finding in judge(undone, fork).blocking}
    if not explained or any(step.errors for step in steps):
        return verdict
    used = {(path_of(approval.id), UNUSED) for approval in approved}
    skipped = tuple(each for each in verdict.skipped if (each.path, each.reason) not in used)
    return verdict.without(explained)._replace(skipped=skipped).merged(Verdict(approved=tuple(approved)))


def _steps(repository: Repository, fork: str, head: str | None) -> Iterator[tuple[Comparison, str]]:
    """Yield each step with the commit that starts it. With no head, the last one ends at the working tree."""
    commits = commits_touching(repository, APPROVALS_FOLDER, fork, head or "HEAD")[-_MOST_STEPS:]
    starts = [repository.commit(f"{commit}^") for commit in commits]
    starts += [repository.commit("HEAD")] if head is None else []
    for start, end in pairwise([fork, *starts]):
        start = repository.merge_base(start, end)  # the branch may have taken in its base since
        yield compare.revisions(repository, start, end), start
    if starts:
        last = compare.revisions(repository, starts[-1], head) if head else compare.working_tree(repository, starts[-1])
        yield last, starts[-1]


def _family(rule: str) -> str:
    return rule.partition("/")[0]
