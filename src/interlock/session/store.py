"""Stores interlock's own files, under a worktree's git directory."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.locks import lock_file
from interlock.policy.wiring import STATE_FOLDER

FORMAT_VERSION = 1


class DamagedStateError(InterlockError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is damaged", "The user's next prompt starts it afresh, and so does deleting it.")
        self.path = path


class StateStore:
    """A directory of versioned JSON documents that only the user can read. A write is whole or absent."""

    def __init__(self, root: str, *names: str) -> None:
        self._root = root
        self.directory = os.path.join(root, *names)

    @classmethod
    def of(cls, repository: Repository, *names: str) -> "StateStore":
        return cls(os.path.join(repository.git_dir, STATE_FOLDER), *names)

    def path(self, name: str) -> str:
        return os.path.join(self.directory, name)

    def names(self) -> list[str]:
        return os.listdir(self.directory) if os.path.isdir(self.directory) else []

    def read(self, name: str) -> bytes:
        with open(self.path(name), "rb") as file:
            return file.read()

    def open(self, name: str, mode: str) -> IO[bytes]:
        """Open a file to write bytes to. If it is new, it is private."""
        self._create()
        return open(self.path(name), mode, opener=lambda path, flags: os.open(path, flags, 0o600))

    def write(self, name: str, data: bytes) -> None:
        draft = f".{name}.{os.urandom(4).hex()}"
        try:
            with self.open(draft, "wb") as file:
                file.write(data)
            os.replace(self.path(draft), self.path(name))
        except OSError:
            self.remove(draft)
            raise

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.remove(self.path(name))

    def load(self, name: str) -> dict[str, Any]:
        """Return a document, which is empty if it was never saved."""
        try:
            with self.reading(name):
                document: dict[str, Any] = json.loads(self.read(name))
                version = document.pop("version")
        except FileNotFoundError:
            return {}
        if version != FORMAT_VERSION:
            raise InterlockError(f"{self.path(name)} was written by a newer interlock", "Upgrade interlock.")
        return document

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Report the document as damaged if the block finds that it does not have the shape that it should."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, IsADirectoryError) as error:
            raise DamagedStateError(self.path(name)) from error

    def save(self, name: str, document: dict[str, Any]) -> None:
        self.write(name, json.dumps({"version": FORMAT_VERSION, **document}).encode())

    @contextmanager
    def locked(self, name: str = "lock") -> Iterator[None]:
        """Hold a lock, since hooks run side by side. The system lets go of it if its holder is killed."""
        with self.open(name, "ab") as file:
            lock_file(file.fileno())
            yield

    def _create(self) -> None:
        """Make the directory. It holds uncommitted work, so its root is closed to others, however it was made."""
        os.makedirs(self.directory, mode=0o700, exist_ok=True)
        if os.stat(self._root).st_mode & 0o077:
            with suppress(PermissionError):  # some mounted file systems have no modes to set
                os.chmod(self._root, 0o700)
