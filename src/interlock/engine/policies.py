"""Loads the policy of each side of a change, with the caches that keep parsers off a hook's path."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Comparison, Snapshot
from interlock.model.text import decode
from interlock.model.version import VERSION
from interlock.policy.settings import POLICY_FILE, Policy, PolicyError
from interlock.rules.catalogue import CATALOGUE
from interlock.session.context import GateContext
from interlock.session.store import StateStore

DEFAULT_POLICY = Policy({}, CATALOGUE)
_POLICY_CACHE = "policy.json"
_YAML_CACHE = "readings.json"
_MAX_YAML_TEXTS = 500


def policies_of(comparison: Comparison, context: GateContext) -> tuple[Policy, Policy]:
    """Return the base's policy and the change's own. A change may repair a base policy that does not load."""
    if os.path.islink(os.path.join(context.repository.root, POLICY_FILE)):  # a snapshot would take it for absent
        raise PolicyError(f"{POLICY_FILE} is a link, and a commit holds only its target's name", "Make it a file.")
    own = policy_of(comparison.new, StateStore.of(context.repository) if context.in_progress else None)
    if POLICY_FILE not in comparison.paths:
        return own, own
    try:
        return policy_of(comparison.old), own
    except PolicyError:
        return DEFAULT_POLICY, own


def policy_of(snapshot: Snapshot, cache: StateStore | None = None) -> Policy:
    """Return a snapshot's policy. A hook passes a cache, since importing the TOML parser is a fifth of its time."""
    data = snapshot.read(POLICY_FILE)
    if data is None:
        return DEFAULT_POLICY
    source = [VERSION, decode(data)]
    with suppress(InterlockError, OSError):  # the cache only saves time
        if cache and (cached := cache.load(_POLICY_CACHE)).get("source") == source:
            policy = Policy(cached["document"], CATALOGUE)
            policy.remember = YamlCache(cache).parsed
            return policy
    from interlock.policy.parse import parse

    policy = parse(decode(data), CATALOGUE)
    with suppress(OSError, TypeError):
        if cache:
            cache.save(_POLICY_CACHE, {"source": source, "document": policy.document})
    return policy


def policy_files(snapshot: Snapshot) -> dict[str, bytes | None]:
    """Return the policy and the files in its `shield_dirs`, to lay over a commit that is to be judged by them."""
    policy = policy_of(snapshot)
    shields = filter(policy.is_shield_file, snapshot.paths()) if policy.shield_dirs else ()
    return {path: snapshot.read(path) for path in (POLICY_FILE, *shields)}


def errors_block(repository: Repository) -> bool:
    """Return whether the policy on disk has a gate block when it cannot check."""
    try:
        return not warns_on_error(Disk(repository.git).read(POLICY_FILE))
    except InterlockError:
        return True


def warns_on_error(policy: bytes | None) -> bool:
    """Return whether a policy has `on_error = "warn"`, without parsing it: the error may be the policy."""
    return bool(re.search(r"""(?m)^[ \t]*["']?on_error["']?[ \t]*=[ \t]*["']+warn["']""", decode(policy or b"")))


class YamlCache:
    """Stores the parsed files of `shield_dirs`, so that the next hook need not import the YAML parser."""

    def __init__(self, store: StateStore) -> None:
        self._store = store

    def parsed(self, text: str, parse: Callable[[str], object]) -> object:
        if text not in self._texts:
            self._texts[text] = parse(text)
            with suppress(OSError, TypeError):  # it only saves time, and JSON cannot hold all that YAML can
                self._store.save(_YAML_CACHE, {"texts": dict(list(self._texts.items())[-_MAX_YAML_TEXTS:])})
        return self._texts[text]

    @cached_property
    def _texts(self) -> dict[str, object]:
        with suppress(InterlockError, OSError):
            return dict(self._store.load(_YAML_CACHE).get("texts", {}))
        return {}
