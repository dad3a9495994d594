"""interlock's own files, under a worktree's git directory."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from interlock.model.errors import InterlockError
from interlock.policy.wiring import STATE_FOLDER
from interlock.repo.repository import Repository

FORMAT_VERSION = 1


class DamagedStateError(InterlockError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is damaged", "The user's next prompt starts it afresh, and so does deleting it.")
        self.path = path


class State:
    """A folder of versioned JSON documents. A write is whole or absent, whenever the process dies."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    @classmethod
    def of(cls, repository: Repository, *names: str) -> "State":
        return cls(os.path.join(repository.git_dir, STATE_FOLDER, *names))

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def names(self) -> list[str]:
        return os.listdir(self.folder) if os.path.isdir(self.folder) else []

    def read(self, name: str) -> bytes:
        with open(self.path(name), "rb") as file:
            return file.read()

    def write(self, name: str, data: bytes) -> None:
        self._create()
        draft = self.path(f".{name}.{os.urandom(4).hex()}")
        try:
            with open(draft, "wb") as file:
                file.write(data)
            os.replace(draft, self.path(name))
        except OSError:
            self.remove(os.path.basename(draft))
            raise

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.remove(self.path(name))

    def load(self, name: str) -> dict[str, Any]:
        """Empty if it was never saved."""
        try:
            document: dict[str, Any] = json.loads(self.read(name))
            version = document.pop("version")
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedStateError(self.path(name)) from error
        if version != FORMAT_VERSION:
            raise InterlockError(f"{self.path(name)} was written by a newer interlock", "Upgrade interlock.")
        return document

    def save(self, name: str, document: dict[str, Any]) -> None:
        self.write(name, json.dumps({"version": FORMAT_VERSION, **document}).encode())

    @contextmanager
    def locked(self, name: str = "lock") -> Iterator[None]:
        """Hooks run side by side. The system lets go of the lock if its holder is killed."""
        self._create()
        with open(self.path(name), "ab") as file:
            _lock(file.fileno())
            yield

    def _create(self) -> None:
        os.makedirs(self.folder, mode=0o700, exist_ok=True)  # it holds copies of uncommitted work


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)
