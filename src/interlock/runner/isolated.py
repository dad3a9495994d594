"""Runs commands in a copy of the project from which no path leads to the user's files.

The copies are kept between runs in private directories, called slots. Each is locked while it is in use.
"""

import hashlib
import json
import os
import re
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, Self

from interlock.git.export import EXECUTABLE, LINK, Export, File, stage
from interlock.git.repository import Repository
from interlock.git.status import SUBMODULE
from interlock.model.disk_paths import portable, real_path
from interlock.model.errors import InterlockError
from interlock.model.locks import lock_file
from interlock.model.secrets import parse_dotenv, secret_values
from interlock.model.snapshot import Snapshot
from interlock.model.verdict import Skipped
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.runner.confinement import protecting_prefix
from interlock.runner.environment import (
    SHIM_MODULE,
    Relocation,
    active_virtualenvs,
    as_text,
    environment_in_copy,
    innermost,
    installed_programs,
    is_inside,
    read_text,
    relevant_variables,
    shim_module,
    users_environment,
    with_local_virtualenvs,
)
from interlock.runner.inventory import DOTENV, MANIFEST, Inventory
from interlock.runner.mirror import (
    DIRECTORY,
    Mirror,
    MirrorEntry,
    copy_file,
    create,
    file_with,
    parents_of,
    remove,
    under,
)
from interlock.runner.output import mask_output
from interlock.runner.process import CommandOutcome, run_command

_LOCK_FILE = r"[.-]lock(\.\w+)?$"
Prepare = Callable[[Path, Mapping[str, str]], Mapping[str, str]]
"""Is given the copy's root and a command's environment just before it starts, and returns variables to add."""
_SLOTS = 2
_UNUSED_SECONDS = 7 * 24 * 3600


class IsolatedCopy:
    """A context in which the user's side is scanned once, and any number of snapshots are run in turn.

    The copy is kept between contexts. Each run first undoes what the last one left, and writes only what differs.
    A context that has run something holds a lock on its copy, so do not nest them.
    """

    def __init__(self, repository: Repository, sandbox: Sequence[str] = (), hides_history: bool = False) -> None:
        """`sandbox` is the prefix of each command.

        With `hides_history`, bubblewrap shows the copy in the checkout's place too, and with nothing in its `.git`.
        """
        self._hides_history = hides_history
        self._checkout, self._sandbox = real_path(repository.root), sandbox
        self._export, self._git_dir = Export(repository), real_path(repository.common_dir)
        self._worktrees = sorted({self._checkout, *self._export.worktrees()})
        self._cache = _cache_directory(self._worktrees)
        self._variables = users_environment(Path(self._checkout), sandbox)
        self._is_bubblewrap = bool(sandbox) and os.path.basename(sandbox[0]) == "bwrap"
        self._inventory = Inventory(
            self._checkout,
            self._worktrees,
            self._cache.as_posix(),
            copy_text=self._copy_text,
            is_outside_read_only=bool(sandbox),
        )
        self._manifests_read: set[tuple[str, str]] = set()
        self._wanted: dict[str, MirrorEntry] = {}
        self._spared: set[str] = set()
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        with _explaining_errors():
            self._inventory.add(f"{self._checkout}/{path}" for path in self._export.unversioned)
            for virtualenv in active_virtualenvs(self._variables):
                self._inventory.add_outside(virtualenv)
            if os.path.exists(f"{self._checkout}/package.json"):
                self._inventory.add_packages_above()
        return self

    def __exit__(self, *_: object) -> None:
        with _explaining_errors(), self._exits:
            if self._wanted:
                private = self._private_files()
                kept = {path: entry for path, entry in self._wanted.items() if path not in private}
                self._mirror.sweep(kept, spared={*self._spared, *self._inventory.packages})

    @property
    def left_out(self) -> tuple[Skipped, ...]:
        """What the copy lacks, of all that the snapshots and commands so far call for."""
        return tuple(
            Skipped(path.removeprefix(f"{self._checkout}/"), f"is not in the copy in which checks run: {why}")
            for path, why in sorted(self._inventory.left_out.items())
        )

    def fingerprint(self, command: str, snapshot: Snapshot) -> str:
        """Return a digest of all that a run would be given. This copies nothing."""
        with _explaining_errors():
            files = self._export.files(snapshot)
            self._follow(command, files)
            programs = installed_programs(command, self._variables)
        listed = [(path, *file[:2]) for path, file in files.items() if not path.startswith(f"{APPROVALS_FOLDER}/")]
        given = [command, sorted(listed), self._inventory.digest(), programs, bool(self._sandbox), self._hides_history]
        given.append(relevant_variables(self._variables))
        return hashlib.sha256(json.dumps(given).encode()).hexdigest()

    def new_directory(self) -> Path:
        """Return an empty directory that commands can write, for a report, say. It lasts until the context ends."""
        with _explaining_errors():
            return Path(tempfile.mkdtemp(dir=self._scratch))

    def run(self, command: str, snapshot: Snapshot, seconds: float, prepare: Prepare | None = None) -> CommandOutcome:
        """Run a shell command at the root of the snapshot.

        Where the command names the checkout, it gets the copy. The output is all in `stdout`. It is masked, and a path
        into the copy is relative to its root.
        """
        with _explaining_errors():
            command = with_local_virtualenvs(command, self._checkout)
            self._update(command, self._export.files(snapshot))
            environment = environment_in_copy(self._variables, self._relocation, self._worktrees, self._scratch)
            environment |= prepare(Path(self._relocation.copy), environment) if prepare else {}
            confining = self._opened_sandbox() if self._is_bubblewrap else self._protection()
        return run_command(
            [*confining, "/bin/sh", "-c", self._relocation.text(command, from_other_worktrees=False)],
            cwd=self._relocation.copy,
            timeout=seconds,
            environment=environment,
            merge_stderr=True,
            clean=self.clean,
        )

    def clean(self, text: str) -> str:
        """Return a command's output or report with its secrets masked, and its paths as the user knows them."""
        if sys.platform == "win32":
            inside = re.escape(os.path.normpath(self._slot)) + r"[^\s:\"']*"
            text = re.sub(inside, lambda path: portable(path[0]), text.replace("\r\n", "\n"))
        text = text.replace(f"{self._relocation.copy}/", "").replace(self._relocation.root, "")
        return mask_output(text.replace(self._scratch.as_posix(), "…"), self._secrets)

    @cached_property
    def _slot(self) -> Path:
        return self._exits.enter_context(_locked_slot(self._checkout, self._cache))

    @cached_property
    def _scratch(self) -> Path:
        scratch = self._slot / "tmp"
        remove(scratch)
        scratch.mkdir()
        self._exits.callback(remove, scratch)
        return scratch

    @cached_property
    def _mirror(self) -> Mirror:
        return Mirror(self._slot / "root", self._slot / "records")

    def _follow(self, command: str, files: Mapping[str, File]) -> dict[str, MirrorEntry]:
        """List what the command and the snapshot's links and manifests lead to, and return the links."""
        self._inventory.add_neighbours(self._checkout, command)
        links = {}
        for name, file in files.items():
            path = f"{self._checkout}/{name}"
            if file.mode == LINK:
                if link := self._inventory.link(path, os.fsdecode(self._export.content(name, file))):
                    links[path] = link
            elif MANIFEST.search(name) and not file.is_large and (name, file.id) not in self._manifests_read:
                self._manifests_read.add((name, file.id))
                self._inventory.add_neighbours(os.path.dirname(path), as_text(self._export.content(name, file)))
            elif DOTENV.search(name) and file.mode != SUBMODULE and not file.is_large:
                self._inventory.add_named_data(as_text(self._export.content(name, file)))
        return links

    def _update(self, command: str, files: Mapping[str, File]) -> None:
        """Bring the copy to this snapshot."""
        links = self._follow(command, files)
        self._relocation = Relocation(
            (self._slot / "root").as_posix(), self._checkout, self._worktrees, self._inventory.outside
        )
        dotenvs = (parse_dotenv(read_text(path)) for path in self._private_files() if DOTENV.search(path))
        self._secrets = {value for settings in (self._variables, *dotenvs) for value in secret_values(settings)}
        staging = self.new_directory()
        project = self._project_files(files, staging) | links
        unversioned = self._inventory.entries | self._import_redirects()
        own = project | self._git_directory
        self._wanted = unversioned | self._inventory.parents() | own | parents_of(own)
        crates = (path.removesuffix("Cargo.toml") for path in project if path.endswith("/Cargo.toml"))
        self._spared = {f"{crate}target" for crate in crates} - self._wanted.keys()  # so dependencies are built once

        intact = self._mirror.sweep(self._wanted, self._spared)
        stored = {name: file for name, file in files.items() if _is_stored(file)}
        if missing := {name: file for name, file in stored.items() if f"{self._checkout}/{name}" not in intact}:
            self._export.check_out(_attributes(stored) | missing, staging)
        self._mirror.fill(self._wanted, intact)
        stage(self._relocation.copy, files)
        remove(staging)

    def _project_files(self, files: Mapping[str, File], staging: Path) -> dict[str, MirrorEntry]:
        """Return the entries for a snapshot's regular files.

        A file that differs from the user's must be newer than what they built, so it is written again after a build.
        """
        attributes = hashlib.sha256(repr(sorted((name, file.id) for name, file in _attributes(files).items())).encode())
        filters, built, entries = attributes.hexdigest()[:12], self._inventory.digest()[:12], {}
        for name, file in files.items():
            path, users = f"{self._checkout}/{name}", self._export.on_disk.get(name)
            is_users = users is not None and users[:2] == file[:2]
            version = f"{file.mode} {file.id} {filters} {'' if is_users else built}"
            if file.is_large:
                entries[path] = MirrorEntry(version, copy_file, path, os.path.getsize(path))
            elif file.mode not in (LINK, SUBMODULE):
                write = partial(self._write_project_file, file, path if is_users else None)
                entries[path] = MirrorEntry(version, write, f"{staging}/files/{name}")
        return entries

    def _write_project_file(self, file: File, original: str | None, staged: str, target: str) -> None:
        """Write a file with a fresh time, or a compiler could skip it.

        One that equals the user's `original` takes its time in a new copy, where nothing was built yet. So does a
        manifest at any time, or `make` would install again.
        """
        if file.data is None:
            shutil.move(staged, target)
        else:
            create(target, file.data, 0o755 if file.mode == EXECUTABLE else 0o644)
        if DOTENV.search(target):
            Path(target).write_bytes(self._repointed(Path(target).read_bytes(), target))
        if original and (self._mirror.is_new or MANIFEST.search(original) or re.search(_LOCK_FILE, original)):
            with suppress(FileNotFoundError, NotADirectoryError):  # a sparse checkout lacks it
                os.utime(target, ns=(os.stat(original).st_atime_ns, os.stat(original).st_mtime_ns))

    def _copy_text(self, source: str, target: str) -> None:
        """Copy a file, pointing the user's absolute paths in it at the copy."""
        data, about = Path(source).read_bytes(), os.stat(source)
        create(target, self._repointed(data, target))
        os.chmod(target, about.st_mode & 0o777)
        os.utime(target, ns=(about.st_atime_ns, about.st_mtime_ns))

    def _repointed(self, data: bytes, target: str) -> bytes:
        if b"\0" in data:
            return data
        text = self._relocation.text(as_text(data))
        return (self._relocation.home_paths(text) if DOTENV.search(target) else text).encode(errors="surrogateescape")

    def _import_redirects(self) -> dict[str, MirrorEntry]:
        """Return start-up files for each copied environment, which hold where a command sets its own PYTHONPATH."""
        shim, entries = file_with(shim_module(map(Path, self._worktrees), Path(self._relocation.copy))), {}
        for packages in (each for root in self._inventory.packages for each in Path(root).glob("lib/*/site-packages")):
            entries[f"{packages}/{SHIM_MODULE}"] = shim
            entries[f"{packages}/~interlock.pth"] = file_with(b"import interlock_redirect\n")  # named to be read last
        return entries

    @cached_property
    def _git_directory(self) -> dict[str, MirrorEntry]:
        """The entries of the copy's `.git`. Objects are copied, since git touches those that it shares with another."""
        git = f"{self._checkout}/.git"
        entries = dict.fromkeys((f"{git}/objects", f"{git}/refs/heads", f"{git}/refs/tags"), DIRECTORY)
        entries |= {f"{git}/{name}": file_with(data) for name, data in self._export.control_files().items()}
        for name, source in self._export.objects():
            size = os.path.getsize(source) if name.endswith(".pack") else 0
            entries[f"{git}/objects/{name}"] = MirrorEntry("object", copy_file, source, size, is_immutable=True)
        return entries

    def _private_files(self) -> set[str]:
        """Return the user's files that may hold secrets, and are not kept in the copy."""
        uncommitted = (name for name, file in self._export.on_disk.items() if file.data and file.mode != LINK)
        return self._inventory.private | {f"{self._checkout}/{name}" for name in uncommitted}

    def _protection(self) -> list[str]:
        """Return the prefix that keeps a command from changing the user's files, however it spells their paths."""
        root, inventory = self._relocation.root, self._inventory
        copied = {self._checkout, *(path for path in inventory.outside if os.path.isdir(under(root, path)))}
        others = {*self._worktrees, self._git_dir, *inventory.outside, *inventory.left_out, *inventory.linked} - copied
        paths = [*(f"{path}/" for path in copied), *(path for path in others if not os.path.islink(path))]
        # The copy has to stay writable, and so do devices.
        paths = [path for path in paths if not (is_inside(root, path) or innermost(path, ("/dev", "/proc", root)))]
        return protecting_prefix(paths, root, self._scratch, self._sandbox)

    def _opened_sandbox(self) -> Sequence[str]:
        """Return bubblewrap's command line, with the copy bound, or it would be read-only or hidden."""
        options = self._sandbox[:-1] if self._sandbox[-1] == "--" else self._sandbox
        root, scratch = self._relocation.root, str(self._scratch)
        words = [*options, "--bind", root, root, "--bind", scratch, scratch]
        if self._hides_history:
            copy, checkout = self._relocation.copy, self._checkout
            words += ["--bind", copy, checkout, "--tmpfs", f"{copy}/.git", "--tmpfs", f"{checkout}/.git"]
        return [*words, "--"]


def _is_stored(file: File) -> bool:
    return file.data is None and not file.is_large and file.mode not in (LINK, SUBMODULE)


def _attributes(files: Mapping[str, File]) -> dict[str, File]:
    return {name: file for name, file in files.items() if name.endswith(".gitattributes")}


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = "Check the space and the permissions there. XDG_CACHE_HOME says where the copy is kept."
        raise InterlockError(f"cannot copy the project: {error}", hint) from error


def _cache_directory(worktrees: Iterable[str]) -> Path:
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
def _locked_slot(checkout: str, cache: Path) -> Iterator[Path]:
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
        for slot in _slots_of(real_path(checkout), cache):
            _discard(slot)


def possible_slots(checkout: str) -> list[Path]:
    """Return each directory in which a copy of this checkout may be made."""
    return [slot for cache in _candidates() for slot in _slots_of(real_path(checkout), cache)]


def _candidates() -> list[Path]:
    configured = os.environ.get("XDG_CACHE_HOME", "")
    cache = configured if os.path.isabs(configured) else os.path.expanduser("~/.cache")
    temporary = Path(tempfile.gettempdir()).resolve() / f"interlock-copies-{_user_id()}"
    return [Path(cache, "interlock").resolve() / "copies", temporary]


def _user_id() -> int:
    if sys.platform == "win32":  # where every file shows this owner, and each user has a temporary directory
        return 0
    return os.getuid()


def _is_own(directory: Path) -> bool:
    if not os.access(directory, os.W_OK):
        return False
    about = directory.lstat()
    return stat.S_ISDIR(about.st_mode) and about.st_uid == _user_id()


def _slots_of(checkout: str, cache: Path) -> list[Path]:
    name = hashlib.sha256(os.fsencode(checkout)).hexdigest()[:12]
    return [cache / f"{name}-{number}" for number in range(_SLOTS)]


def _lock(slot: Path, *, wait: bool) -> BinaryIO | None:
    """Return the open lock file, or None if another holds it. The system lets go of it if its holder is killed."""
    path = slot.with_suffix(".lock")
    while True:
        file = path.open("ab", buffering=0)
        if not lock_file(file.fileno(), wait=wait):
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
            if sys.platform != "win32":  # which cannot remove a file that is open
                slot.with_suffix(".lock").unlink()
