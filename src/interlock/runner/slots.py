"""Where the copies are kept between runs: private directories, each locked while it is in use."""

import fcntl
import hashlib
import os
import stat
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from interlock.model.errors import InterlockError
from interlock.runner.mirror import remove

_SLOTS = 2
_UNUSED_SECONDS = 7 * 24 * 3600


def cache_directory(worktrees: Iterable[str]) -> Path:
    """Return the directory for all copies, creating it.

    That is the user's cache, unless it cannot be written, as in an agent's sandbox, or lies in the project, as in some
    CI jobs. Then it is under the temporary directory.
    """
    for directory in _candidates():
        if not any(map(directory.is_relative_to, worktrees)):
            with suppress(OSError):
                directory.mkdir(mode=0o700, parents=True, exist_ok=True)
                if _is_own(directory):
                    directory.chmod(0o700)
                    return directory
    hint = "Set XDG_CACHE_HOME to a directory of yours outside the project."
    raise InterlockError("there is no private directory in which to copy the project", hint)


@contextmanager
def slot_for(checkout: str, cache: Path) -> Iterator[Path]:
    """Hold one of a checkout's directories. If all are in use, wait for the first."""
    _prune(cache, checkout)
    slots = _slots_of(checkout, cache)
    for slot, wait in (*((slot, False) for slot in slots), (slots[0], True)):
        if lock := _lock(slot, wait=wait):
            with lock:
                lock.truncate(0)  # its time is that of the last use
                lock.write(os.fsencode(checkout))
                slot.mkdir(exist_ok=True)
                yield slot
            return


def remove_copies(checkout: str) -> None:
    """Remove a checkout's copies, but for one that is in use."""
    for cache in filter(_is_own, _candidates()):
        for slot in _slots_of(os.path.realpath(checkout), cache):
            _discard(slot)


def possible_slots(checkout: str) -> list[Path]:
    """Return each directory in which a copy of this checkout may be made."""
    return [slot for cache in _candidates() for slot in _slots_of(os.path.realpath(checkout), cache)]


def _candidates() -> list[Path]:
    configured = os.environ.get("XDG_CACHE_HOME", "")
    cache = configured if os.path.isabs(configured) else os.path.expanduser("~/.cache")
    temporary = Path(tempfile.gettempdir()).resolve() / f"interlock-copies-{os.getuid()}"
    return [Path(cache, "interlock").resolve() / "copies", temporary]


def _is_own(directory: Path) -> bool:
    if not os.access(directory, os.W_OK):
        return False
    about = directory.lstat()
    return stat.S_ISDIR(about.st_mode) and about.st_uid == os.getuid()


def _slots_of(checkout: str, cache: Path) -> list[Path]:
    name = hashlib.sha256(os.fsencode(checkout)).hexdigest()[:12]
    return [cache / f"{name}-{number}" for number in range(_SLOTS)]


def _lock(slot: Path, *, wait: bool) -> BinaryIO | None:
    """Return the open lock file, or None if another holds it. The system lets go of it if its holder is killed."""
    path = slot.with_suffix(".lock")
    while True:
        file = path.open("ab", buffering=0)
        try:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
        if os.fstat(file.fileno()).st_nlink:  # or else its last holder discarded the slot
            return file
        file.close()


def _prune(cache: Path, wanted: str) -> None:
    """Remove the copies that have long been unused, and those whose checkout is gone."""
    for lock in cache.glob("*.lock"):
        with suppress(OSError):  # another process may be pruning too
            checkout = os.fsdecode(lock.read_bytes())
            is_unused = time.time() - lock.stat().st_mtime > _UNUSED_SECONDS
            if not os.path.isdir(checkout) or (is_unused and checkout != wanted):
                _discard(lock.with_suffix(""))


def _discard(slot: Path) -> None:
    if lock := _lock(slot, wait=False):
        with lock:
            remove(slot)
            slot.with_suffix(".lock").unlink()
