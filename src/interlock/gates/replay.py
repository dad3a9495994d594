"""Judges commits of the past by the policy of today."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from interlock.gates.context import GateContext
from interlock.gates.judgement import pass_judgement
from interlock.gates.policies import policy_files
from interlock.gates.session import never_raising
from interlock.git import compare
from interlock.git.history import Commit
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk, Stored
from interlock.model.snapshot import Overlay, Snapshot
from interlock.model.verdict import Verdict


def today(repository: Repository) -> Snapshot:
    return Disk(repository.git) if repository.has_worktree else Stored(repository.git, repository.commit("HEAD"))


def replay(repository: Repository, commits: Sequence[Commit]) -> Iterator[Verdict]:
    """A verdict for each commit, in order, worked out on all cores."""
    judge = partial(_judge_safely, repository, policy_files(today(repository)))
    pool = ProcessPoolExecutor()
    try:
        yield from pool.map(judge, commits)
    finally:
        pool.shutdown(cancel_futures=True)


def _judge_safely(repository: Repository, policy: dict[str, bytes | None], commit: Commit) -> Verdict:
    return never_raising(partial(_judge, repository, policy, commit))


def _judge(repository: Repository, policy: dict[str, bytes | None], commit: Commit) -> Verdict:
    then = compare.revisions(repository, f"{commit.id}^", commit.id)
    under_today = then._replace(
        old=Overlay(then.old, policy),
        new=Overlay(then.new, policy),
        paths=[path for path in then.paths if path not in policy],
    )
    return pass_judgement(under_today, GateContext("ci", repository, run=False, since=f"{commit.id}^"))
