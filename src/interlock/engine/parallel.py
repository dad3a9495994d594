"""Judges a finished change within a time limit, and a large one on several cores."""

import os
import pickle
import threading
from collections.abc import Sequence
from functools import partial

from interlock.codebase.change import Change
from interlock.engine.blame import judge_around
from interlock.engine.isolation import Worker
from interlock.engine.judge import examine
from interlock.model.errors import InterlockError
from interlock.model.snapshot import whole_of
from interlock.model.verdict import Verdict
from interlock.policy.settings import Policy
from interlock.rules.rule import Rule

SECONDS = 30
BYTES_A_SECOND = 50_000
"""A change gets a second more for each so many bytes in its files, which is some twenty times what it needs."""
_LARGE_BYTES = 300_000


def examine_apart(change: Change, policy: Policy, rules: Sequence[Rule]) -> Verdict:
    if threading.active_count() > 1:  # forking is not safe then
        return examine(change, policy, rules, repeatable=True)
    shares = _shares(rules, (os.cpu_count() or 1) if _size(change) > _LARGE_BYTES else 1)
    workers = [_start(policy, share, change) for share in shares]
    verdict, unanswered = Verdict(), []
    for share, worker in zip(shares, workers, strict=True):
        try:
            verdict = verdict.merged(pickle.loads(worker.answer()))
        except InterlockError as error:
            unanswered.append((share, error))
    for share, cause in unanswered:
        verdict = verdict.merged(judge_around(cause, change, partial(_examine_in_child, policy, share)))
    return verdict


def _start(policy: Policy, rules: Sequence[Rule], change: Change) -> Worker:
    seconds = (SECONDS + _size(change) / BYTES_A_SECOND) * (1 + len(policy.consumers))
    return Worker(lambda: pickle.dumps(examine(change, policy, rules, repeatable=True)), seconds)


def _examine_in_child(policy: Policy, rules: Sequence[Rule], change: Change) -> Verdict:
    verdict: Verdict = pickle.loads(_start(policy, rules, change).answer())
    return verdict


def _size(change: Change) -> int:
    return sum(
        whole_of(source_file.data)[1]
        for file in (*change.files, *change.unparsed)
        for source_file in file
        if source_file
    )


def _shares(rules: Sequence[Rule], count: int) -> list[list[Rule]]:
    """Rules are shared out, and not files, since each pairs old with new across the whole change.

    The rules about tests stay together, as do those about interfaces: each family does its work once for all.
    """
    units: dict[str, list[Rule]] = {}
    for rule in rules:
        family = rule.id.partition("/")[0]
        units.setdefault(family if family in ("tests", "api") else rule.id, []).append(rule)
    shares = [units.pop("tests")] if "tests" in units and count > 1 else []
    rest, others = list(units.values()), count - len(shares)
    shares += [[rule for unit in rest[number::others] for rule in unit] for number in range(others)]
    return [share for share in shares if share]
