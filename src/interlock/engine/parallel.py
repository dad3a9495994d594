"""Judges a finished change within a time limit, and a large one on several cores."""

import os
import pickle
import threading
from collections.abc import Sequence
from functools import partial

from interlock.codebase.change import Change
from interlock.engine.isolation import Worker
from interlock.engine.judge import examine
from interlock.model.errors import InterlockError, as_failure
from interlock.model.verdict import Verdict
from interlock.policy.settings import Policy
from interlock.rules.rule import Rule

SECONDS = 30
BYTES_A_SECOND = 50_000
"""A change gets a second more for each so many bytes in its files, which is some twenty times what it needs."""
_LARGE_BYTES = 300_000


def examine_apart(change: Change, policy: Policy, rules: Sequence[Rule]) -> Verdict:
    if threading.active_count() > 1:  # forking is not safe then
        return examine(change, policy, rules)
    size = sum(len(facts.data) for facts in (*change.old_files(), *change.new_files()))
    seconds = (SECONDS + size / BYTES_A_SECOND) * (1 + len(policy.consumers))
    shares = _shares(rules, (os.cpu_count() or 1) if size > _LARGE_BYTES else 1)
    workers = [Worker(partial(_pickled_verdict, change, policy, share), seconds) for share in shares]
    verdict = Verdict()
    for worker in workers:
        try:
            verdict = verdict.merged(pickle.loads(worker.answer()))
        except InterlockError as error:
            verdict = verdict.merged(Verdict(errors=(as_failure(error),)))
    return verdict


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


def _pickled_verdict(change: Change, policy: Policy, rules: Sequence[Rule]) -> bytes:
    return pickle.dumps(examine(change, policy, rules))
