"""Gives a scratch copy what git does not hold: dependencies, settings, generated code and submodules."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from interlock.gates.running.virtualenvs import is_virtualenv, layer_over

# All that is copied has one allowance, so that no number of ignored files can make a check slow.
_FILES = 3_000
_BYTES = 60_000_000
_SHARE = 4  # no one path takes more than this part of it
_MAX_LINKED_ENTRIES = 500
_CACHES = ("__pycache__", ".cache", ".vite", ".vite-temp", ".hypothesis", ".tox", ".nox", ".gradle", "target", ".git")
_BUILD_OUTPUTS = ("build", "dist", "out", "coverage", ".next")
_DEPENDENCIES = (".venv", "venv", "node_modules")  # which a young project may not have ignored yet


class Lender:
    """What is small is copied, and the rest linked."""

    def __init__(self, checkout: Path, copy: Path) -> None:
        self.checkout, self.copy = checkout, copy
        self._files_left, self._bytes_left = _FILES, _BYTES

    def lend(self, paths: Iterable[str]) -> None:
        seen: set[Path] = set()
        for path in sorted(map(Path, {*paths, *_DEPENDENCIES}), key=lambda path: (len(path.parts), path)):
            source, target = self.checkout / path, self.copy / path
            is_wanted = seen.isdisjoint(path.parents) and os.path.lexists(source) and not os.path.lexists(target)
            if is_wanted and target.parent.resolve().is_relative_to(self.copy):
                seen.add(path)
                with suppress(FileExistsError, NotADirectoryError):  # this side has a file in the folder's place
                    target.parent.mkdir(parents=True, exist_ok=True)
                    self.give(source, target)
        self._link_neighbours()

    def give(self, source: Path, target: Path) -> None:
        if source.name in _CACHES or source.name.endswith(("_cache", ".pyc")):
            return
        # A file may go while it is being read, or be another user's. A command that needs it will say so.
        with suppress(FileNotFoundError, PermissionError):
            if is_virtualenv(source):
                layer_over(source, target, self)
            elif source.name == "node_modules" and source.is_dir():
                self._link_packages(source, target)
            elif source.is_symlink() or self._can_afford(source):
                self._duplicate(source, target)
            elif source.name not in _BUILD_OUTPUTS:  # a build would write through the link
                _link(source, target)

    def in_copy(self, path: Path) -> Path:
        return self.copy / path.relative_to(self.checkout) if path.is_relative_to(self.checkout) else path

    def _duplicate(self, source: Path, target: Path) -> None:
        if source.is_symlink():
            destination = source.readlink()
            leaves = not Path(os.path.normpath(source.parent / destination)).is_relative_to(self.checkout)
            target.symlink_to(source.resolve() if leaves else self.in_copy(destination))
        elif source.is_file():
            shutil.copy2(source, target)
        elif source.is_dir():
            target.mkdir()
            for entry in (entry for entry in source.iterdir() if entry.name not in _CACHES):
                self._duplicate(entry, target / entry.name)

    def _link_packages(self, modules: Path, target: Path) -> None:
        """A workspace's own packages are links back into the checkout, and have to lead into the copy."""
        target.mkdir()
        for entry in modules.iterdir():
            real = entry.resolve()
            if entry.name.startswith("@") and not entry.is_symlink():
                self._link_packages(entry, target / entry.name)
            elif entry.name == ".bin":
                shutil.copytree(entry, target / entry.name, symlinks=True)
            elif entry.name.startswith(".") and entry.name != ".pnpm":  # the installer's records, which it rewrites
                self.give(entry, target / entry.name)
            else:
                is_own = "node_modules" not in real.parts[len(self.checkout.parts) :]
                (target / entry.name).symlink_to(self.in_copy(real) if is_own else real)

    def _link_neighbours(self) -> None:
        """A manifest may name the checkout next door as `../library`."""
        with suppress(OSError):
            for folder in islice(self.checkout.parent.iterdir(), _MAX_LINKED_ENTRIES):
                if folder.name != self.copy.name and os.path.exists(folder / ".git"):
                    (self.copy.parent / folder.name).symlink_to(folder)

    def _can_afford(self, path: Path) -> bool:
        most_files = min(self._files_left, _FILES // _SHARE)
        sizes = list(islice(_sizes(path), most_files + 1))
        self._files_left -= len(sizes) if len(sizes) <= most_files else most_files // _SHARE  # looking costs time too
        if len(sizes) > most_files or sum(sizes) > min(self._bytes_left, _BYTES // _SHARE):
            return False
        self._bytes_left -= sum(sizes)
        return True


def _link(source: Path, target: Path) -> None:
    """A folder's entries are linked one by one, so that what is added to it or removed from it stays in the copy."""
    names = os.listdir(source) if source.is_dir() else []
    if not 0 < len(names) <= _MAX_LINKED_ENTRIES:
        target.symlink_to(source)
        return
    target.mkdir()
    for name in set(names).difference(_CACHES):
        (target / name).symlink_to(source / name)


def _sizes(path: str | Path) -> Iterator[int]:
    """Lazily, since a folder may hold millions."""
    yield os.lstat(path).st_size
    if os.path.isdir(path) and not os.path.islink(path):
        with os.scandir(path) as entries:
            for entry in entries:
                yield from _sizes(entry.path)
