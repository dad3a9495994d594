"""Reads what a copy of a repository is made from. Nothing here writes to the user's files, index or objects."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from interlock.git.command import Git
from interlock.git.repository import Repository
from interlock.git.snapshots import BlobReader, Stored
from interlock.git.status import SUBMODULE, status
from interlock.model.disk_paths import real_path
from interlock.model.errors import InterlockError
from interlock.model.paths import folders_above
from interlock.model.snapshot import MAX_FILE_BYTES, Overlay, Snapshot, whole_of

PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"
_OWN_INDEX = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.splitIndex=false"),
    *("-c", "core.sparseCheckout=false"),
)
_INSTALLED = r"(.*?(?<![^/])node_modules)/|(.*)/pyvenv\.cfg$|(.*)/$"  # the last is how git lists a nested repository


class File(NamedTuple):
    """A file, link or submodule of a snapshot."""

    mode: str
    id: str
    data: bytes | None = None
    """The content, where git may not have stored it."""
    is_large: bool = False
    """It is uncommitted and too large to hold or hash, so `id` stands for its size and times."""


class Export:
    """One look at a repository. What it has read of the working tree, it does not read again."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._git = repository, repository.git
        self._blobs = BlobReader(self._git)

    def files(self, snapshot: Snapshot) -> Mapping[str, File]:
        if isinstance(snapshot, Stored):
            return {path: File(*entry) for path, entry in snapshot.entries.items()}
        if not isinstance(snapshot, Overlay):
            return self.on_disk
        files = dict(self.files(snapshot.under)) if snapshot.under else {}
        for path, data in snapshot.files.items():
            old = files.pop(path, None)
            if data is not None and self._is_project_file(path):
                files[path] = self._overlaid(snapshot, path, data, old)
        return files

    def _overlaid(self, overlay: Overlay, path: str, data: bytes, under: File | None) -> File:
        """Return the whole file for an overlay's bytes, which may have been cut short when they were read."""
        mode, blob = EXECUTABLE if under and under.mode == EXECUTABLE else PLAIN, whole_of(data)[0]
        if not blob and len(data) != MAX_FILE_BYTES + 1:
            return self._hashed(mode, data)
        if under and overlay.under and overlay.under.read(path) == data:
            return under
        if blob and (chunks := overlay.stream(path, blob)) is not None:
            return self._hashed(mode, b"".join(chunks))
        raise InterlockError(f"cannot copy {path}: it is large, and that version of it was not kept", "Commit it.")

    @cached_property
    def on_disk(self) -> Mapping[str, File]:
        """The working tree's files, less the unversioned ones."""
        if not self._repository.has_worktree:
            return {}
        files = dict(self._staged)
        for path, blob in status(self._repository).dirty.items():
            if blob != SUBMODULE and self._is_project_file(path):
                files.pop(path, None)
                if file := self._read(os.path.join(self._repository.root, path)):
                    files[path] = file
        return files

    @cached_property
    def unversioned(self) -> list[str]:
        """What the checkout has and no snapshot holds: ignored paths, installed packages and nested repositories."""
        if not self._repository.has_worktree:
            return []
        ignored = self._git.records("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        submodules = [path for path, file in self._staged.items() if file.mode == SUBMODULE]
        return [*submodules, *self._installed, *(path.rstrip("/") for path in ignored)]

    def content(self, path: str, file: File) -> bytes:
        return self._blobs.require(file.id, path) if file.data is None else file.data

    def check_out(self, files: Mapping[str, File], directory: Path) -> None:
        """Write stored files as a checkout would, through the repository's filters, under `directory/files`."""
        git = self._git.with_variables(GIT_INDEX_FILE=str(directory / "index"))
        if not self._repository.has_worktree:
            git = git.with_variables(GIT_WORK_TREE=str(directory))
        _add_to_index(git, files)
        git.output(*_OWN_INDEX, "checkout-index", "--all", "--force", f"--prefix={directory}/files/")

    def worktrees(self) -> list[str]:
        """Return the real path of each worktree, the main one too."""
        listed = self._git.text("worktree", "list", "--porcelain", "-z").split("\0\0")
        described = [fields for each in listed if (fields := each.split("\0"))[0] and "bare" not in fields]
        return [real_path(fields[0].removeprefix("worktree ")) for fields in described]

    def control_files(self) -> dict[str, bytes]:
        """Return the files of a git directory with the same HEAD, branches and tags, but no remote, hook or stash."""
        refs = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
        config = f"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {self._algorithm}\n"
        files = {
            "HEAD": f"{self._repository.head() or 'ref: refs/heads/main'}\n".encode(),
            "config": b"" if self._algorithm == "sha1" else config.encode(),
            "packed-refs": b"# pack-refs with: sorted \n" + self._git.output(*refs),  # .NET's build needs the header
        }
        if (shallow := Path(self._repository.common_dir, "shallow")).exists():
            files["shallow"] = shallow.read_bytes()
        return files

    def objects(self) -> Iterator[tuple[str, str]]:
        """Yield each pack and loose object, borrowed ones too: its name under `objects`, and its path."""
        counted = self._git.text("-c", "core.quotePath=false", "count-objects", "-v")
        for store in (f"{self._repository.common_dir}/objects", *re.findall(r"(?m)^alternate: (.*)", counted)):
            for directory, _, names in os.walk(store):
                for name in (f"{directory[len(store) + 1 :]}/{name}" for name in names):
                    if re.fullmatch(r"[0-9a-f]{2}/[0-9a-f]+|pack/[^.]+\.(pack|idx)", name):
                        yield name, f"{store}/{name}"

    @cached_property
    def _staged(self) -> Mapping[str, File]:
        return self.files(Stored(self._git, None))

    @cached_property
    def _installed(self) -> set[str]:
        """Package directories that a young project has yet to ignore, and untracked repositories."""
        if not self._repository.has_worktree:
            return set()
        untracked = self._git.records("ls-files", "-z", "--others", "--exclude-standard")
        found = {match[match.lastindex or 0] for path in untracked if (match := re.match(_INSTALLED, path))}
        return found and found.difference(above for path in self._staged for above in folders_above(path))

    def _is_project_file(self, path: str) -> bool:
        return not path.startswith(".git/") and self._installed.isdisjoint(folders_above(path))

    def _read(self, path: str) -> File | None:
        try:
            about = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if stat.S_ISLNK(about.st_mode):
            return self._hashed(LINK, os.fsencode(os.readlink(path)))
        if not stat.S_ISREG(about.st_mode):
            return None
        mode = EXECUTABLE if about.st_mode & stat.S_IXUSR else PLAIN
        if about.st_size > MAX_FILE_BYTES:
            return File(mode, f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns}", is_large=True)
        return self._hashed(mode, Path(path).read_bytes())

    def _hashed(self, mode: str, data: bytes) -> File:
        return File(mode, hashlib.new(self._algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest(), data)

    @cached_property
    def _algorithm(self) -> str:
        return self._git.text("rev-parse", "--show-object-format")


def stage(copy: str, files: Mapping[str, File]) -> None:
    """Fill the empty index of a copy that holds these files, for commands that ask git."""
    git = Git(copy)
    _add_to_index(git, {path: file for path, file in files.items() if not file.is_large})
    unstored = [path for path, file in files.items() if file.data is not None]
    if listed := "".join(f"{path}\0" for path in unstored if os.path.isfile(f"{copy}/{path}")):
        git.output(*_OWN_INDEX, "update-index", "--add", "--replace", "-z", "--stdin", stdin=os.fsencode(listed))


def _add_to_index(git: Git, files: Mapping[str, File]) -> None:
    listed = "".join(f"{file.mode} {file.id}\t{path}\0" for path, file in files.items())
    git.output(*_OWN_INDEX, "update-index", "-z", "--index-info", stdin=os.fsencode(listed))
