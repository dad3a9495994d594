"""The files that `init` and `uninstall` will write. All are worked out first, so an error changes nothing."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from interlock.git.repository import Repository
from interlock.model.text import decode


@dataclass
class Plan:
    repository: Repository
    files: dict[Path, bytes | None] = field(default_factory=dict)
    executable: set[Path] = field(default_factory=set)
    renames: list[tuple[Path, Path]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def path(self, name: str) -> Path:
        return Path(self.repository.root, name)

    def read(self, path: Path) -> str | None:
        data = self.files[path] if path in self.files else bytes_of(path)
        return None if data is None else decode(data)

    def write(self, path: Path, text: str | None, *, executable: bool = False) -> None:
        """None removes the file."""
        if text != self.read(path):
            had_crlf = b"\r\n" in (bytes_of(path) or b"") and not executable
            self.files[path] = None if text is None else (text.replace("\n", "\r\n") if had_crlf else text).encode()
        if executable and text is not None:
            self.executable.add(path)

    def apply(self) -> list[Path]:
        for source, target in self.renames:
            source.replace(target)
        for path, data in self.files.items():
            if data is None:
                path.unlink(missing_ok=True)
                self._remove_empty_folders(path.parent)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        for path in self.executable:
            path.chmod(path.stat().st_mode | 0o111)
        return [*self.files, *(target for _, target in self.renames)]

    def _remove_empty_folders(self, folder: Path) -> None:
        root = Path(self.repository.root)
        with suppress(OSError):
            while folder != root and folder.is_relative_to(root) and not folder.is_relative_to(root / ".git"):
                os.rmdir(folder)
                folder = folder.parent


def bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
