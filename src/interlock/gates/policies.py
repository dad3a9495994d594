"""Reads the policy of one side of a change."""

import re
from contextlib import suppress

from interlock.gates.state import State
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Snapshot
from interlock.model.text import decode
from interlock.model.version import VERSION
from interlock.policy.settings import POLICY_FILE, Policy
from interlock.rules.catalogue import CATALOGUE

DEFAULT_POLICY = Policy({}, CATALOGUE)
_CACHE = "policy.json"


def policy_of(snapshot: Snapshot, cache: State | None = None) -> Policy:
    """A hook passes a cache, since importing the TOML reader would be a fifth of its time."""
    data = snapshot.read(POLICY_FILE)
    if data is None:
        return DEFAULT_POLICY
    source = [VERSION, decode(data)]
    with suppress(InterlockError, OSError):  # the cache only saves time
        if cache and (cached := cache.load(_CACHE)).get("source") == source:
            return _with_memory(Policy(cached["document"], CATALOGUE), cache)
    from interlock.policy.parse import parse

    policy = parse(decode(data), CATALOGUE)
    with suppress(OSError, TypeError):
        if cache:
            cache.save(_CACHE, {"source": source, "document": policy.document})
    return policy


def policy_files(snapshot: Snapshot) -> dict[str, bytes | None]:
    """The policy and its folders of shields, to lay over a commit that is to be judged by them."""
    policy = policy_of(snapshot)
    shields = filter(policy.is_shield_file, snapshot.paths()) if policy.shield_dirs else ()
    return {path: snapshot.read(path) for path in (POLICY_FILE, *shields)}


def _with_memory(policy: Policy, cache: State) -> Policy:
    """So that the rules in `shield_dirs` do not cost every hook the YAML reader."""
    if policy.shield_dirs:
        from interlock.gates.remembering import Readings

        policy.remember = Readings(cache).remember
    return policy


def errors_block(repository: Repository) -> bool:
    try:
        return not warns_on_error(Disk(repository.git).read(POLICY_FILE))
    except InterlockError:
        return True


def warns_on_error(policy: bytes | None) -> bool:
    """The policy's `on_error`, read so that it holds even when the error is the policy."""
    return bool(re.search(r"""(?m)^[ \t]*["']?on_error["']?[ \t]*=[ \t]*["']+warn["']""", decode(policy or b"")))
