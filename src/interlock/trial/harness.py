"""A harness: a folder of prompts, tool descriptions and settings, frozen in memory."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from interlock.model.errors import InterlockError
from interlock.trial.fingerprint import digest, files_under

LARGEST_HARNESS = 20_000_000


@dataclass(frozen=True)
class Harness:
    name: str
    files: dict[str, bytes]
    executables: frozenset[str] = frozenset()

    @classmethod
    def read(cls, folder: Path) -> "Harness":
        if not folder.is_dir():
            hint = "A harness is a folder of prompts, tool descriptions and settings."
            raise InterlockError(f"there is no harness folder at {folder}", hint)
        paths = {path.relative_to(folder).as_posix(): path for path in files_under(folder)}
        if sum(path.stat().st_size for path in paths.values()) > LARGEST_HARNESS:
            hint = "Each run gets its own copy. Keep repositories and installed packages outside it."
            raise InterlockError(f"the harness {folder} is over {LARGEST_HARNESS // 1_000_000} MB", hint)
        executables = frozenset(name for name, path in paths.items() if os.access(path, os.X_OK))
        return cls(folder.resolve().name, {name: path.read_bytes() for name, path in paths.items()}, executables)

    @cached_property
    def digest(self) -> str:
        contents = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return digest(contents, sorted(self.executables & set(self.files)))

    def write(self, parent: Path) -> Path:
        """Make a copy inside `parent`."""
        folder = parent / self.name
        folder.mkdir(parents=True)
        for name, content in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            path.chmod(0o755 if name in self.executables else 0o644)
        return folder
