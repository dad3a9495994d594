"""A snapshot as files in a folder, and as one digest. Neither touches the user's files or index."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

from interlock.model.snapshot import Overlay, Snapshot
from interlock.repo.git import Git
from interlock.repo.repository import Repository
from interlock.repo.snapshots import Stored
from interlock.repo.status import SUBMODULE, status

_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")

Entries = dict[str, tuple[str, str]]
"""The mode and the object id at each path."""


def export(repository: Repository, snapshot: Snapshot, folder: Path) -> list[str]:
    """Write the files and give their paths. For commands that ask git, they are staged in a new repository."""
    copy = _borrowing_repository(repository, folder)
    _write_files(repository, snapshot, folder)
    entries = entries_of(repository, snapshot)
    listed = "".join(f"{mode} {name}\t{path}\0" for path, (mode, name) in entries.items())
    copy.output(*_NO_HOOKS, "update-index", "-z", "--index-info", stdin=os.fsencode(listed))
    if not isinstance(snapshot, Stored):  # git has yet to store some of this content
        staged = Stored(repository.git, None).entries
        unstored = "".join(f"{path}\0" for path, entry in entries.items() if entry != staged.get(path))
        copy.output(*_NO_HOOKS, "update-index", "--remove", "-z", "--stdin", stdin=os.fsencode(unstored))
    for path in (path for path, (mode, _) in entries.items() if mode == SUBMODULE):
        with suppress(OSError):
            (folder / path).rmdir()
    return list(entries)


def entries_of(repository: Repository, snapshot: Snapshot) -> Entries:
    if isinstance(snapshot, Stored):
        return snapshot.entries
    if not isinstance(snapshot, Overlay):
        return _entries_on_disk(repository)
    entries = dict(entries_of(repository, snapshot.under)) if snapshot.under else {}
    algorithm = _object_format(repository)
    for path, data in _project_files(snapshot).items():
        mode = entries.pop(path, ("100644", ""))[0]
        if data is not None:
            entries[path] = (mode, hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest())
    return entries


def unversioned_paths(repository: Repository) -> list[str]:
    """What a checkout has and no snapshot holds: submodules, and what is ignored. A whole folder is one path."""
    if not repository.has_worktree:
        return []
    ignored = repository.git.records("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    submodules = [path for path, (mode, _) in Stored(repository.git, None).entries.items() if mode == SUBMODULE]
    return [*submodules, *(path.rstrip("/") for path in ignored)]


def _borrowing_repository(repository: Repository, folder: Path) -> Git:
    """It reads the user's objects and has their HEAD, branches and tags, but no remote, hook or stash."""
    copy, common = Git(str(folder)), Path(repository.common_dir)
    copy.output("init", "--quiet", "--template=", f"--object-format={_object_format(repository)}")
    (folder / ".git/objects/info/alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
    if (common / "shallow").exists():
        shutil.copy(common / "shallow", folder / ".git")
    refs = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
    (folder / ".git/packed-refs").write_bytes(repository.git.output(*refs))
    if head := repository.head():
        copy.output(*_NO_HOOKS, "update-ref", "--no-deref", "HEAD", head)
    return copy


def _entries_on_disk(repository: Repository) -> Entries:
    entries = dict(Stored(repository.git, None).entries)
    files = []
    for path, blob in status(repository).dirty.items():
        file = Path(repository.root, path)
        if blob != SUBMODULE:
            entries.pop(path, None)
        if file.is_symlink():
            target = os.fsencode(os.readlink(file))
            entries[path] = ("120000", repository.git.output("hash-object", "--stdin", stdin=target).decode().strip())
        elif file.is_file():
            files.append(path)
    for start in range(0, len(files), 200):  # a command line has a limit
        batch = files[start : start + 200]
        for path, name in zip(batch, repository.git.text("hash-object", "--", *batch).split(), strict=True):
            entries[path] = ("100755" if Path(repository.root, path).stat().st_mode & 0o100 else "100644", name)
    return entries


def _write_files(repository: Repository, snapshot: Snapshot, folder: Path) -> None:
    if isinstance(snapshot, Stored):
        git = repository.git
        if snapshot.tree:
            git = git.with_variables(GIT_INDEX_FILE=str(folder / ".git/exported"))
            git.output(*_NO_HOOKS, "-c", "core.splitIndex=false", "read-tree", snapshot.tree)
        if not repository.has_worktree:
            git = git.with_variables(GIT_WORK_TREE=str(folder))
        git.output("checkout-index", "--all", "--ignore-skip-worktree-bits", f"--prefix={folder}/")
    elif isinstance(snapshot, Overlay):
        if snapshot.under:
            _write_files(repository, snapshot.under, folder)
        for path, data in _project_files(snapshot).items():
            _replace(folder, path, data)
    else:
        for path in repository.git.records("ls-files", "-z", "--cached", "--others", "--exclude-standard"):
            source = Path(repository.root, path)
            if (source.is_symlink() or source.is_file()) and not os.path.lexists(folder / path):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, folder / path, follow_symlinks=False)


def _replace(folder: Path, path: str, data: bytes | None) -> None:
    """A link is never written through: it may lead back to the user's files."""
    target = folder / path
    for link in (place for place in (*reversed(target.parents), target) if folder in place.parents):
        if link.is_symlink():
            link.unlink()
    if target.is_dir():
        shutil.rmtree(target)
    if data is None:
        target.unlink(missing_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)


def _project_files(overlay: Overlay) -> dict[str, bytes | None]:
    return {path: data for path, data in overlay.files.items() if not path.startswith(".git/")}


def _object_format(repository: Repository) -> str:
    return repository.git.text("rev-parse", "--show-object-format")
