"""The copies of files that a session keeps. A file that git ignores may hold secrets, so only its digest is kept."""

import json
import os
from collections.abc import Container, Mapping

from interlock.git.repository import Repository
from interlock.git.status import ignored
from interlock.model.snapshot import Snapshot
from interlock.model.text import decode
from interlock.policy.settings import is_policy_path
from interlock.policy.wiring import LEFTHOOK_LOCAL, WIRING_FILES
from interlock.session.store import DamagedStateError, StateStore

_PREFIX = "copy-"
_DIGEST = b"\0interlock digest "

Copy = str | None
"""The name of a kept copy of a file's content. None stands for no file."""
NOT_KEPT = ""
"""Stands for the copy of a file that could not be kept."""


class Copies:
    """A session's copies. Nothing reaches the disk before `save`, which is the one place that decides what may."""

    def __init__(self, repository: Repository, store: StateStore) -> None:
        self._repository = repository
        self._store = store
        self._unsaved: dict[str, bytes] = {}

    def keep(self, data: bytes | None) -> Copy:
        """Return a name for the content. Git's object store will not do: `gc` may prune it, and it takes a process."""
        if data is None:
            return None
        name = _PREFIX + os.urandom(8).hex()
        self._unsaved[name] = data
        return name

    def read(self, copy: Copy) -> bytes | None:
        if copy is None or copy in self._unsaved:
            return self._unsaved.get(copy or "")
        try:
            return self._store.read(copy)
        except FileNotFoundError as error:
            raise DamagedStateError(self._store.directory) from error

    def save(self, paths: Mapping[str, str], is_ignored: dict[str, bool]) -> None:
        """Write the copies in `paths`, which gives the path that each is of. `is_ignored` caches what git says."""
        unknown = set(paths.values()).difference(is_ignored)
        private = self._private(sorted(unknown))
        is_ignored.update((path, path in private) for path in unknown)
        for copy, path in paths.items():
            if copy in self._unsaved or path in private:
                data = self.read(copy) or b""
                self._store.write(copy, _as_digest(path, data) if is_ignored[path] else data)
        self._unsaved.clear()

    def remove_all_but(self, in_use: Container[str]) -> None:
        for name in self._store.names():
            if name.startswith(_PREFIX) and name not in in_use:
                self._store.remove(name)

    def _private(self, paths: list[str]) -> set[str]:
        """Return the paths that git ignores, or cannot hold since they lie behind a link. The policy is never one."""
        root = self._repository.root
        paths = [path for path in paths if not is_policy_path(path) and not path.startswith(".git/")]
        parents = {path: os.path.dirname(os.path.join(root, path)) for path in paths}
        linked = {path for path, parent in parents.items() if os.path.realpath(parent) != parent}
        return linked | ignored(self._repository.git, [path for path in paths if path not in linked])


def same_text(one: bytes | None, other: bytes | None) -> bool:
    """Return whether two contents, or their digests, are of the same text."""
    if one == other or one is None or other is None:
        return one == other
    if one.startswith(_DIGEST) or other.startswith(_DIGEST):
        return _digest_line(one) == _digest_line(other)
    return decode(one) == decode(other)


def as_old_side(path: str, kept: bytes | None, disk: Snapshot) -> bytes | None:
    """Return the content to judge a file against. Of an ignored one, only its wiring and its digest are known."""
    if kept is None or not kept.startswith(_DIGEST):
        return kept
    if same_text(kept, now := disk.read(path)):
        return now
    return kept.partition(b"\n")[2] if _is_wiring(path) else (now or b"") + b"\n"


def _as_digest(path: str, data: bytes) -> bytes:
    if data.startswith(_DIGEST):
        return data
    return _digest_line(data) + b"\n" + (_our_wiring(decode(data)).encode() if _is_wiring(path) else b"")


def _digest_line(data: bytes) -> bytes:
    if data.startswith(_DIGEST):
        return data.partition(b"\n")[0]
    from hashlib import sha256

    return _DIGEST + sha256(decode(data).encode()).hexdigest().encode()


def _is_wiring(path: str) -> bool:
    return path in WIRING_FILES or path == LEFTHOOK_LOCAL


def _our_wiring(text: str) -> str:
    """Return just the part of an agent's settings that runs interlock, or that switches hooks off."""
    from interlock.policy.hooks import our_part

    if text.lstrip().startswith("{"):
        return json.dumps(our_part(text))
    return "\n".join(line for line in text.splitlines() if "interlock" in line)
