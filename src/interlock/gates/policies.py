"""Reads the policy of one side of a change."""

from functools import lru_cache

from interlock.model.snapshot import Snapshot
from interlock.model.text import decode
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.rules.catalogue import CATALOGUE


def policy_of(snapshot: Snapshot) -> Policy:
    return _parse(snapshot.read(POLICY_FILE))


@lru_cache(maxsize=8)
def _parse(data: bytes | None) -> Policy:
    if data is None:
        return Policy({}, CATALOGUE)
    from interlock.policy.parse import parse

    return parse(decode(data), CATALOGUE)
