"""Runs the rules on a finished change within a time limit, and on a large one with up to three cores."""

import os
import pickle
import threading
from collections.abc import Sequence
from functools import partial

from interlock.codebase.change import Change
from interlock.engine.isolation import Worker
from interlock.engine.run_rules import retry_by_file, run_rules
from interlock.model.errors import InterlockError
from interlock.model.snapshot import whole_of
from interlock.model.verdict import Verdict
from interlock.policy.settings import Policy
from interlock.rules.rule import Rule

SECONDS = 30
BYTES_A_SECOND = 50_000
"""A change gets a second more for each so many bytes in its files, which is some twenty times what it needs."""
_CLOCK_FACTOR = 10
"""The limit is on CPU time, so that a busy machine gives the same verdict. By the clock it is so many times longer."""
_LARGE_BYTES = 300_000


def run_in_workers(change: Change, policy: Policy, rules: Sequence[Rule], *, keep_test_review: bool = False) -> Verdict:
    """Return the verdict of these rules, with a failure for each file that hangs or kills a worker.

    With `keep_test_review`, the test rules run in this process once the workers have read the files unharmed, so that
    the runs which follow can use their review.
    """
    if not rules or threading.active_count() > 1:  # forking is not safe beside a thread
        return run_rules(change, policy, rules)
    kept = [rule for rule in rules if keep_test_review and _reviews_tests(rule)]
    verdict = _run_shared(change, policy, [rule for rule in rules if rule not in kept])
    return verdict.merged((_run_shared if verdict.errors else run_rules)(change, policy, kept))


def _run_shared(change: Change, policy: Policy, rules: Sequence[Rule]) -> Verdict:
    shares = _shares(rules, (os.cpu_count() or 1) if _size(change) > _LARGE_BYTES else 1)
    workers = [_start(policy, share, change) for share in shares]
    verdict, unanswered = Verdict(), []
    for share, worker in zip(shares, workers, strict=True):
        try:
            verdict = verdict.merged(pickle.loads(worker.answer()))
        except InterlockError as error:
            unanswered.append((share, error))
    for share, cause in unanswered:
        verdict = verdict.merged(retry_by_file(cause, change, partial(_run_in_worker, policy, share)))
    return verdict


def _start(policy: Policy, rules: Sequence[Rule], change: Change) -> Worker:
    seconds = (SECONDS + _size(change) / BYTES_A_SECOND) * (1 + len(policy.consumers))
    return Worker(lambda: pickle.dumps(run_rules(change, policy, rules)), _CLOCK_FACTOR * seconds, cpu_seconds=seconds)


def _run_in_worker(policy: Policy, rules: Sequence[Rule], change: Change) -> Verdict:
    verdict: Verdict = pickle.loads(_start(policy, rules, change).answer())
    return verdict


def _size(change: Change) -> int:
    versions = (version for file in (*change.files, *change.unparsed) for version in file if version)
    return sum(whole_of(version.data)[1] for version in versions)


def _shares(rules: Sequence[Rule], count: int) -> list[list[Rule]]:
    """Share out the rules, and not the files, since each rule pairs old with new across the whole change.

    Rules that share their work stay together: those that read the tests, those that resolve names, and the rest.
    """
    about_tests = [rule for rule in rules if count > 1 and _reviews_tests(rule)]
    about_names = [rule for rule in rules if count > 2 and rule.id.startswith("api/")]
    rest = [rule for rule in rules if rule not in about_tests and rule not in about_names]
    return [share for share in (about_tests, about_names, rest) if share]


def _reviews_tests(rule: Rule) -> bool:
    return rule.id.startswith("tests/") and rule.id not in ("tests/config", "tests/special-cased")
