"""Loads the policy of each side of a change, with the caches that keep parsers off a hook's path."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.model.errors import InterlockError
from interlock.model.snapshot import MAX_FILE_BYTES, Comparison, Snapshot
from interlock.model.text import decode
from interlock.model.version import VERSION
from interlock.policy.settings import (
    POLICY_FILE,
    Policy,
    PolicyError,
    Table,
    is_policy_path,
    personal_policy_path,
    without_credentials,
)
from interlock.rules.catalogue import CATALOGUE
from interlock.session.context import GateContext
from interlock.session.store import StateStore

DEFAULT_POLICY = Policy({}, CATALOGUE)
_POLICY_CACHE = "policy.json"
_PERSONAL_CACHE = "personal-policy.json"
_YAML_CACHE = "readings.json"
_MAX_YAML_TEXTS = 500


def policies_of(comparison: Comparison, context: GateContext) -> tuple[Policy, Policy]:
    """Return the base's policy and the change's own. A change may repair a base policy that does not load."""
    if os.path.islink(os.path.join(context.repository.root, POLICY_FILE)):  # a snapshot would take it for absent
        raise PolicyError(f"{POLICY_FILE} is a link, and a commit holds only its target's name", "Make it a file.")
    own = policy_of(comparison.new, StateStore.of(context.repository) if context.in_progress else None)
    if not any(map(is_policy_path, comparison.paths)):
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
    source = [VERSION, without_credentials(decode(data))]
    with suppress(InterlockError, OSError):  # the cache only saves time
        if cache and _is_current(cached := cache.load(_POLICY_CACHE), source, snapshot):
            policy = Policy(cached["document"], CATALOGUE)
            policy.remember = YamlCache(cache).parsed
            return policy
    from interlock.policy.load import load

    copies: dict[str, str | None] = {}

    def read(path: str) -> bytes | None:
        if path == POLICY_FILE:
            return data
        content = snapshot.read(path)
        copies[path] = None if content is None else decode(content)
        return content

    policy = load(read, CATALOGUE)
    with suppress(OSError, TypeError):
        if cache:
            cache.save(_POLICY_CACHE, {"source": source, "copies": copies, "document": policy.document})
    return policy


def _is_current(cached: Table, source: list[str], snapshot: Snapshot) -> bool:
    copies = ((snapshot.read(path), text) for path, text in cached.get("copies", {}).items())
    return cached.get("source") == source and all(data is not None and decode(data) == text for data, text in copies)


def local_policy(repository: Repository) -> Policy:
    """Return the policy on disk, with the person's own."""
    return with_own_policy(policy_of(Disk(repository.git)), repository)


def with_own_policy(policy: Policy, repository: Repository) -> Policy:
    """Return a policy with what the person's own adds to it, if they have one."""
    path = personal_policy_path()
    try:
        with open(path, "rb") as file:
            text = decode(file.read(MAX_FILE_BYTES))
    except (FileNotFoundError, NotADirectoryError):
        return policy
    except OSError as error:
        raise PolicyError(f"cannot read {path}: {error.strerror}", "Mend it, or remove it.") from error
    from interlock.policy.personal import with_personal

    return with_personal(policy, Policy(_personal_document(text, path, StateStore.of(repository)), CATALOGUE))


def _personal_document(text: str, path: str, cache: StateStore) -> Table:
    source = [VERSION, without_credentials(text)]
    with suppress(InterlockError, OSError):  # the cache only saves time
        if (cached := cache.load(_PERSONAL_CACHE)).get("source") == source:
            return dict(cached["document"])
    from interlock.policy.parse import parse

    document = parse(source[1], CATALOGUE, path).document
    with suppress(OSError, TypeError):
        cache.save(_PERSONAL_CACHE, {"source": source, "document": document})
    return document


def policy_files(snapshot: Snapshot) -> dict[str, bytes | None]:
    """Return the policy, its copies and the files in its `shield_dirs`, to lay over a commit that they are to judge."""
    policy = policy_of(snapshot)
    listed = list(snapshot.paths()) if policy.shield_dirs or policy.document.get("extends") else []
    if policy.document.get("extends"):
        from interlock.policy.load import layers_in

        listed += [layer.path for layer in layers_in(snapshot.read, CATALOGUE)]  # git may ignore them
    others = (path for path in listed if is_policy_path(path) or policy.is_shield_file(path))
    return {path: snapshot.read(path) for path in (POLICY_FILE, *others)}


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
