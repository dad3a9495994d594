"""Reads the files of a working tree, of the index, and of a revision."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

from interlock.git.command import Git, GitError, failure
from interlock.git.repository import Repository
from interlock.git.status import REGULAR_FILE, filter_names
from interlock.model.errors import InterlockError
from interlock.model.globs import matches_pathspec
from interlock.model.snapshot import CHUNK_BYTES, MAX_FILE_BYTES, cut_short, holds_any
from interlock.model.spawn import Child

# Each flag overrides a `grep.*` or `submodule.*` setting that would change the answer.
_GREP = (
    "grep",
    "--files-with-matches",
    "-z",
    "--fixed-strings",
    "--full-name",
    "--no-color",
    "--no-recurse-submodules",
)


class Disk:
    """The working tree: tracked and untracked files, read raw so that no filter can alter them."""

    def __init__(self, git: Git, dirty: Collection[str] | None = None) -> None:
        """`dirty` is what a status has just listed. It spares each search a second walk through every folder."""
        self._git = git
        self._dirty = dirty
        self._blob_ids: dict[tuple[str, int, int], str] = {}

    def read(self, path: str) -> bytes | None:
        head = self._head(path)
        if head is None or len(head) <= MAX_FILE_BYTES:
            return head
        return cut_short(head, os.path.getsize(os.path.join(self._git.folder, path)), lambda: self._blob_id(path))

    def stream(self, path: str, blob: str) -> Iterator[bytes] | None:
        if self.exists(path) and self._blob_id(path) == blob:
            return self._chunks(path)
        return BlobReader(self._git).stream(blob)

    def _head(self, path: str) -> bytes | None:
        if not self.exists(path):
            return None
        try:
            with open(os.path.join(self._git.folder, path), "rb") as file:
                return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES) + 1)
        except OSError as error:
            raise _unreadable(path, error) from error

    def _chunks(self, path: str) -> Iterator[bytes]:
        with open(os.path.join(self._git.folder, path), "rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    def _blob_id(self, path: str) -> str:
        status = os.lstat(os.path.join(self._git.folder, path))
        version = (path, status.st_size, status.st_ctime_ns)
        if version not in self._blob_ids:
            self._blob_ids[version] = self._git.text("hash-object", "--no-filters", "--", path)
        return self._blob_ids[version]

    def exists(self, path: str) -> bool:
        try:
            return stat.S_ISREG(os.lstat(os.path.join(self._git.folder, path)).st_mode)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return False
        except OSError as error:
            raise _unreadable(path, error) from error

    def was_backdated(self, path: str) -> bool:
        """Return whether a file's times differ, as after an edit that put one back. Git can miss such an edit."""
        status = os.lstat(os.path.join(self._git.folder, path)) if self.exists(path) else None
        return status is not None and status.st_ctime_ns != status.st_mtime_ns

    def is_unreadable(self, path: str) -> bool:
        return not os.access(os.path.join(self._git.folder, path), os.R_OK) and self.exists(path)

    def paths(self) -> list[str]:
        return self._paths

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        dirty = self._untracked if self._dirty is None else self._dirty
        also = [path for path in dirty if matches_pathspec(path, patterns) and holds_any(self._head(path), words)]
        return sorted({*_grep(self._git, words, [], patterns), *also})

    @cached_property
    def _paths(self) -> list[str]:
        return [path for path in sorted({record[2:] for record in self._listed}) if self.exists(path)]

    @cached_property
    def _untracked(self) -> list[str]:
        return [record[2:] for record in self._listed if record[0] == "?"]

    @cached_property
    def _listed(self) -> list[str]:
        """Each tracked or untracked path, after a letter that says which it is and a space."""
        return self._git.records("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")


class Stored:
    """A tree in git's object store, or the index where `tree` is None.

    `known` gives the blob at each path that a diff listed. Git calls a lost object and an absent path alike
    "missing", and this is how the first stays a failure.
    """

    def __init__(self, git: Git, tree: str | None, known: Mapping[str, str | None] | None = None) -> None:
        self._git = git
        self.tree = tree
        self._known = known or {}
        self._blobs = BlobReader(git)

    def read(self, path: str) -> bytes | None:
        if path in self._known or "\n" in path or "\r" in path:
            blob = self._known[path] if path in self._known else self._listing.get(path)
            return self._blobs.require(blob, path) if blob else None
        if path.startswith(("../", "./", "/")) or "\0" in path:
            return None
        data = self._blobs.find(f"{self.tree or ':0'}:{path}")
        if data is None and "_listing" in self.__dict__ and path in self._listing:
            return self._blobs.require(self._listing[path], path)
        return data

    def stream(self, path: str, blob: str) -> Iterator[bytes] | None:
        return BlobReader(self._git).stream(blob)

    def exists(self, path: str) -> bool:
        return path in self._listing

    def paths(self) -> list[str]:
        return list(self._listing)

    def grep(self, words: Sequence[str], patterns: Sequence[str] = ()) -> list[str]:
        found = _grep(self._git, words, [self.tree or "--cached"], patterns)
        return [path.removeprefix(f"{self.tree}:") for path in found]

    @cached_property
    def entries(self) -> dict[str, tuple[str, str]]:
        """The mode and the object id at each path, for links and submodules too."""
        command, id_field = (("ls-tree", "-r", "-z", self.tree), 2) if self.tree else (("ls-files", "-s", "-z"), 1)
        records = (record.split("\t", 1) for record in self._git.records(*command))
        return {path: (about[:6], about.split()[id_field]) for about, path in records}

    @cached_property
    def _listing(self) -> dict[str, str]:
        return {path: name for path, (mode, name) in self.entries.items() if mode.startswith(REGULAR_FILE)}


class CheckedOut(Stored):
    """A tree as git would write it to disk, to compare with files that are there.

    What git stores of a file under a filter may be encrypted or a pointer, and beside that every line would be new.
    """

    def read(self, path: str) -> bytes | None:
        data = super().read(path)
        if data is None or not self._filters or self._filter_of(path) not in self._filters:
            return data
        data = self._git.output("cat-file", "--filters", f"{self.tree}:{path}")
        if len(data) <= MAX_FILE_BYTES:
            return data
        blob = self._git.output("hash-object", "--stdin", stdin=data).decode().strip()
        return cut_short(data[: MAX_FILE_BYTES + 1], len(data), lambda: blob)

    @cached_property
    def _filters(self) -> set[str]:
        return filter_names(self._git, "smudge")

    @cached_property
    def _attributes(self) -> dict[str, str]:
        """Return the filter of each path that a diff listed, from one call."""
        return self._ask_filters(list(self._known))

    def _filter_of(self, path: str) -> str:
        if path not in self._attributes:
            self._attributes.update(self._ask_filters([path]))
        return self._attributes[path]

    def _ask_filters(self, paths: list[str]) -> dict[str, str]:
        fields = self._git.records_about(paths, "check-attr", "-z", "filter")
        return dict(zip(fields[::3], fields[2::3], strict=True))


class BlobReader:
    """Reads objects through one `git cat-file`, started on first use."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._child: Child | None = None
        self._owner = 0

    def __del__(self) -> None:
        if self._child and self._owner == os.getpid():
            self._child.close()

    def require(self, blob: str, path: str) -> bytes:
        data = self.find(blob)
        if data is None:
            raise GitError(f"git has lost the content of {path} (object {blob})", "Run `git fsck`, or fetch again.")
        return data

    def find(self, name: str) -> bytes | None:
        if (header := self._request(name)) is None:
            return None
        blob, kind, size = header
        head = self._reader().stdout.read(min(size, MAX_FILE_BYTES + 1))
        for _ in self._chunks(size - len(head)):
            pass
        if kind != "blob":
            return None
        return head if size <= MAX_FILE_BYTES else cut_short(head, size, lambda: blob)

    def stream(self, blob: str) -> Iterator[bytes] | None:
        """Return a whole blob, in chunks. The reader can do nothing else until the last is taken."""
        header = self._request(blob)
        return self._chunks(header[2]) if header else None

    def _request(self, name: str) -> tuple[str, str, int] | None:
        """Ask for an object, and return its id, kind and size."""
        child = self._reader()
        try:
            child.stdin.write(os.fsencode(name) + b"\n")
            child.stdin.flush()
        except BrokenPipeError:
            raise failure(["cat-file"], child.stderr.read()) from None
        header = child.stdout.readline()
        if header.endswith((b" missing\n", b" submodule\n")):
            return None
        fields = header.split()
        if len(fields) != 3 or not fields[2].isdigit():
            child.stdin.close()
            raise failure(["cat-file"], child.stderr.read())
        return fields[0].decode(), fields[1].decode(), int(fields[2])

    def _chunks(self, left: int) -> Iterator[bytes]:
        child = self._reader()
        while left and (chunk := child.stdout.read(min(left, CHUNK_BYTES))):
            left -= len(chunk)
            yield chunk
        if not child.stdout.read(1):  # a newline ends each object
            raise failure(["cat-file"], child.stderr.read())

    def _reader(self) -> Child:
        if self._child is None or self._owner != os.getpid():  # a forked worker must not share its parent's pipes
            self._child, self._owner = self._git.start("cat-file", "--batch"), os.getpid()
        return self._child


@contextmanager
def disk_at(directory: str) -> Iterator[Disk]:
    """Yield the working tree that holds a directory. One that is in none gets an empty repository, kept outside it."""
    if repository := Repository.containing(directory):
        yield Disk(repository.git)
        return
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="interlock-") as git_dir:
        root = os.path.realpath(directory)
        git = Git(root, {"GIT_DIR": git_dir, "GIT_WORK_TREE": root})
        git.output("init", "--quiet", "--template=")
        yield Disk(git)


def _grep(git: Git, words: Sequence[str], where: Sequence[str], patterns: Sequence[str]) -> list[str]:
    if not words:
        return []
    return git.records(*_GREP, *(f"-e{word}" for word in words), *where, "--", *patterns, allow=[1])


def _unreadable(path: str, error: OSError) -> InterlockError:
    return InterlockError(f"cannot read {path}: {error.strerror}", "Check the file's permissions.", path)
