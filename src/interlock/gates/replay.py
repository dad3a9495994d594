"""Checks commits of the past by the policy of today."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from interlock.engine.check import check_change
from interlock.engine.policies import policy_files
from interlock.gates.check import under_policy
from interlock.gates.decision import failed
from interlock.git import compare
from interlock.git.history import Commit
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk, Stored
from interlock.model.snapshot import Snapshot
from interlock.model.verdict import Verdict
from interlock.session.context import GateContext


def current_files(repository: Repository) -> Snapshot:
    return Disk(repository.git) if repository.has_worktree else Stored(repository.git, repository.commit("HEAD"))


def replay(repository: Repository, commits: Sequence[Commit]) -> Iterator[Verdict]:
    """Yield a verdict for each commit, in order, using all cores."""
    check_commit = partial(_check_commit, repository, policy_files(current_files(repository)))
    pool = ProcessPoolExecutor()
    try:
        yield from pool.map(check_commit, commits)
    finally:
        pool.shutdown(cancel_futures=True)


def _check_commit(repository: Repository, policy: dict[str, bytes | None], commit: Commit) -> Verdict:
    parent = f"{commit.id}^"
    try:
        comparison = under_policy(compare.revisions(repository, parent, commit.id), policy)
        return check_change(comparison, GateContext("ci", repository, run=False, since=parent))
    except Exception as error:
        return failed(error)
