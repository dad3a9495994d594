"""A directory that is brought to a wanted state by writing only what differs."""

import ctypes
import hashlib
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from interlock.model.errors import InterlockError

_FICLONE = 0x40049409
_CLONED_FROM_BYTES = 64_000  # below this, a copy costs no more than asking for a clone
_SAVE_SECONDS = 5
_NO_RIGHT_TO_LINK = 1314  # Windows gives it only to administrators and in Developer Mode


class MirrorEntry(NamedTuple):
    """What is wanted at one path."""

    version: str
    """Differs whenever the content may."""
    write: Callable[[str, str], object]
    """Given `source` and a path at which there is nothing, creates the entry there."""
    source: str = ""
    size: int = 0
    is_immutable: bool = False
    """Its name fixes its content, as with git's objects, so new times are no change."""
    directory_mode: int = 0
    """Its permissions, if it is a directory."""


@cache
def directory_with(mode: int) -> MirrorEntry:
    """Return a directory with these permissions, which PostgreSQL and ssh check. Its owner can always write it."""
    mode = mode & 0o777 | 0o700

    def write(_: str, target: str) -> None:
        os.mkdir(target)
        os.chmod(target, mode)

    return MirrorEntry("directory", write, directory_mode=mode)


DIRECTORY = directory_with(0o755)


def link_to(destination: str) -> MirrorEntry:
    return MirrorEntry(f"link {destination}", _link, destination)


def _link(destination: str, target: str) -> None:
    try:
        os.symlink(destination, target)
    except OSError as error:
        if getattr(error, "winerror", 0) != _NO_RIGHT_TO_LINK:
            raise
        create(target, os.fsencode(destination))  # as git checks a link out there


def under(root: str, path: str) -> str:
    """Return where a mirror keeps an absolute path. A drive, `C:`, is its directory `C`."""
    return f"{root}/{path[0]}{path[2:]}" if path[1:2] == ":" and path[0] != "/" else root + path


def _is_directory(about: os.stat_result) -> bool:
    """Windows' junction is a link that calls itself a directory."""
    return stat.S_ISDIR(about.st_mode) and not getattr(about, "st_reparse_tag", 0)


def file_with(data: bytes) -> MirrorEntry:
    """Return a file with this content."""
    return MirrorEntry(hashlib.sha256(data).hexdigest(), lambda _, target: create(target, data))


def version_of(about: os.stat_result) -> str:
    """Return a text that changes when a file does. A program can reset the modification time, but not the ctime."""
    return f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns} {about.st_ino}"


class Mirror:
    """Keeps a directory equal to a set of entries. Their paths start with `/`, which is `root`. No link is followed.

    A record gives each file's wanted version beside its size, times and inode as written. A file that does not match
    its record is replaced, so neither a command's changes nor a kill in mid-update can last.
    """

    def __init__(self, root: Path, records: Path) -> None:
        self._root, self._records_file = str(root), records
        self._newest_file = records.with_suffix(".newest")
        self._records, self._newest = _read_pairs(records), _read_pairs(self._newest_file)
        self.is_new = not self._records
        if self.is_new:
            remove(root)
        root.mkdir(exist_ok=True)

    def sweep(self, wanted: Mapping[str, MirrorEntry], spared: Collection[str] = ()) -> set[str]:
        """Remove all that is not as wanted, and return the paths that are. A `spared` directory is not looked into."""
        intact, directories = set(), [""]
        while directories:
            directory = directories.pop()
            for item in list(os.scandir(under(self._root, directory))):
                is_drive = sys.platform == "win32" and not directory
                path, about = f"{item.name}:" if is_drive else f"{directory}/{item.name}", os.lstat(item.path)
                entry, is_directory = wanted.get(path), _is_directory(about)
                if is_directory and path in spared:
                    continue
                if is_directory and entry and entry.directory_mode:
                    if stat.S_IMODE(about.st_mode) != entry.directory_mode:
                        os.chmod(item.path, entry.directory_mode)
                    directories.append(path)
                elif entry is None or self._records.get(path) != _record(entry, about):
                    remove(item.path)
                    continue
                intact.add(path)
        return intact

    def fill(self, wanted: Mapping[str, MirrorEntry], intact: set[str]) -> None:
        """Write what a sweep did not find intact. An entry whose parent is not a directory is skipped."""
        missing = sorted(wanted.keys() - intact)
        self._require_space(sum(wanted[path].size for path in missing))
        for path in self._records.keys() - intact:
            del self._records[path]
        written, saved = {"", *intact}, time.monotonic()
        for path in missing:
            entry, parent = wanted[path], path.rpartition("/")[0]
            if parent in written and wanted.get(parent, DIRECTORY).directory_mode and self._write(path, entry):
                written.add(path)
            if time.monotonic() - saved > _SAVE_SECONDS:  # a first fill that is killed goes on from here
                saved = self._save()
        self.is_new = False
        if missing:
            self._save()
            self._await_tick()

    def _write(self, path: str, entry: MirrorEntry) -> bool:
        target = under(self._root, path)
        if os.path.lexists(target):  # under another spelling, where the file system ignores case
            return False
        try:
            entry.write(entry.source, target)
        except (FileNotFoundError, PermissionError) as error:
            if error.filename != entry.source:
                raise
            return False  # it went after the scan, or is another user's: a command that needs it will say so
        if not entry.directory_mode:
            self._records[path] = _record(entry, self._stat_with_unique_time(target, entry.version))
        return True

    def _stat_with_unique_time(self, target: str, version: str) -> os.stat_result:
        """Return a new file's status, having made sure that no other version had the same size and second.

        That is all that some caches compare, Python's bytecode among them. `_newest` has the last moment's versions.
        """
        about = os.lstat(target)
        while (second := int(about.st_mtime)) >= int(time.time()) - 1 and stat.S_ISREG(about.st_mode):
            if self._newest.setdefault(f"{second} {about.st_size} {target}", version) == version:
                break
            time.sleep(0.02)
            os.utime(target)
            about = os.lstat(target)
        return about

    def _require_space(self, size: int) -> None:
        if size > (free := shutil.disk_usage(self._root).free) / 2:
            raise InterlockError(
                f"a copy of the project needs {size / 1e9:.1f} GB, over half of the {free / 1e9:.1f} GB that are free",
                "Make room, or set XDG_CACHE_HOME to a directory on a larger disk.",
            )

    def _save(self) -> float:
        now = int(time.time())
        self._newest = {key: each for key, each in self._newest.items() if key.startswith((f"{now - 1} ", f"{now} "))}
        _write_pairs(self._newest_file, self._newest)
        _write_pairs(self._records_file, self._records)
        return time.monotonic()

    def _await_tick(self) -> None:
        """Wait for the file system's clock, or a change right after a write would leave the times as recorded."""
        written = self._records_file.stat().st_mtime_ns
        while self._records_file.stat().st_mtime_ns == written:
            time.sleep(0.001)
            self._records_file.touch()


def _read_pairs(file: Path) -> dict[str, str]:
    """Return what `_write_pairs` wrote. A pair that is lost or cut short only causes a file to be written again."""
    try:
        fields = os.fsdecode(file.read_bytes()).split("\0")
    except FileNotFoundError:
        return {}
    return dict(zip(fields[::2], fields[1::2], strict=False))


def _write_pairs(file: Path, pairs: Mapping[str, str]) -> None:
    """Separate the fields by NUL, which is several times as fast as JSON."""
    draft = file.with_suffix(".draft")
    draft.write_bytes(os.fsencode("\0".join(chain.from_iterable(pairs.items()))))
    draft.replace(file)


def _record(entry: MirrorEntry, about: os.stat_result) -> str:
    return f"{entry.version}|{about.st_size if entry.is_immutable else version_of(about)}"


def create(target: str, data: bytes, mode: int = 0o644) -> None:
    with open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        file.write(data)


def copy_file(source: str, target: str) -> None:
    """Copy a file with its mode and times. Where the file system can, the two share blocks until one is written."""
    about = os.stat(source)
    if about.st_size < _CLONED_FROM_BYTES or not _clone(source, target):
        shutil.copyfile(source, target)
    os.chmod(target, about.st_mode & 0o777)
    os.utime(target, ns=(about.st_atime_ns, about.st_mtime_ns))


def _clone(source: str, target: str) -> bool:
    if sys.platform == "darwin":
        return bool(ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0) == 0)
    if sys.platform == "linux":
        import fcntl

        with open(source, "rb") as original, open(target, "xb") as clone, suppress(OSError):
            fcntl.ioctl(clone, _FICLONE, original.fileno())
            return True
    return False


def remove(path: str | Path) -> None:
    """Remove whatever is there, read-only directories too."""
    if not os.path.isdir(path) or not _is_directory(os.lstat(path)):
        if sys.platform == "win32" and os.path.isfile(path) and not os.path.islink(path):
            os.chmod(path, stat.S_IWRITE)  # a read-only file, as git's objects are, cannot be removed there
        Path(path).unlink(missing_ok=True)
        return
    os.chmod(path, 0o700)
    for name in os.listdir(path):
        remove(os.path.join(path, name))
    os.rmdir(path)


def parents_of(paths: Iterable[str]) -> dict[str, MirrorEntry]:
    """Return the directories that lead to these paths."""
    directories: dict[str, MirrorEntry] = {}
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in directories:
            directories[path] = DIRECTORY
    return directories
