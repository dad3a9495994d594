"""What differs between a revision and the working tree, the index or another revision."""

import os

from interlock.model.errors import InterlockError
from interlock.model.snapshot import Comparison
from interlock.model.verdict import Skipped
from interlock.repo.repository import Repository
from interlock.repo.snapshots import REGULAR_FILE, Disk, Stored

# Plumbing ignores the settings for external diffs, text conversion and renames, any of which can hide a change.
_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty")
_SUBMODULE = "160000"
_OWN_REPOSITORY = "a repository of its own; run interlock inside it"

Blobs = dict[str, str | None]


def revisions(repository: Repository, old: str, new: str) -> Comparison:
    before, after, skipped = _raw_diff(repository, "diff-tree", "-r", old, new)
    git = repository.git
    return Comparison(Stored(git, old, before), Stored(git, new, after), list(before), repository.root, skipped)


def index(repository: Repository, old: str) -> Comparison:
    _need_worktree(repository)
    if unmerged := repository.git.records("ls-files", "-z", "--unmerged"):
        path = unmerged[0].split("\t", 1)[1]
        raise InterlockError(f"{path} still has a conflict", "Resolve it and `git add` it first.")
    before, after, skipped = _raw_diff(repository, "diff-index", "--cached", "--ita-invisible-in-index", old)
    git = repository.git
    return Comparison(Stored(git, old, before), Stored(git, None, after), list(before), repository.root, skipped)


def working_tree(repository: Repository, old: str) -> Comparison:
    _need_worktree(repository)
    before, _, skipped = _raw_diff(repository, "diff-index", "--cached", old)
    dirty = uncommitted(repository)
    nested = tuple(Skipped(path.rstrip("/"), _OWN_REPOSITORY) for path, blob in dirty.items() if blob == _SUBMODULE)
    # A path that the index has not changed is the same there as in `old`.
    known = {path: blob for path, blob in dirty.items() if blob != _SUBMODULE} | before
    git = repository.git
    return Comparison(Stored(git, old, known), Disk(git), sorted(known), repository.root, (*skipped, *nested))


def uncommitted(repository: Repository) -> Blobs:
    """Each path at which the disk may differ from the index, with the index's blob."""
    status = ("status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
    found: Blobs = {}
    for record in repository.git.records(*status):
        if record.startswith("? "):
            found.setdefault(record[2:], _SUBMODULE if record.endswith("/") else None)
        elif record.startswith("1 "):
            _, _, _, _, mode, _, _, blob, path = record.split(" ", 8)
            found[path] = _SUBMODULE if mode == _SUBMODULE else _file_blob(mode, blob)
        elif record.startswith("u "):
            _, _, _, _, mode, _, _, _, ours, _, path = record.split(" ", 10)
            found[path] = _file_blob(mode, ours)
    return _hidden_from_status(repository) | found


def _hidden_from_status(repository: Repository) -> Blobs:
    """Files marked assume-unchanged or skip-worktree. One that a sparse checkout leaves out is not deleted."""
    flagged = [record for record in repository.git.records("ls-files", "-z", "-v", "-s") if record[0] not in "HM"]
    sparse = bool(flagged) and repository.setting("core.sparseCheckout") == "true"
    found: Blobs = {}
    for record in flagged:
        about, path = record.split("\t", 1)
        flag, mode, blob, _ = about.split()
        if not (sparse and flag in "Ss") or os.path.lexists(os.path.join(repository.root, path)):
            found[path] = _file_blob(mode, blob)
    return found


def _raw_diff(repository: Repository, command: str, *arguments: str) -> tuple[Blobs, Blobs, tuple[Skipped, ...]]:
    records = repository.git.records(command, *_RAW, *arguments, "--")
    before: Blobs = {}
    after: Blobs = {}
    skipped = []
    for about, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = about.removeprefix(":").split()
        before[path], after[path] = _file_blob(old_mode, old_blob), _file_blob(new_mode, new_blob)
        if _SUBMODULE in (old_mode, new_mode):
            skipped.append(Skipped(path, _OWN_REPOSITORY))
    return before, after, tuple(skipped)


def _file_blob(mode: str, blob: str) -> str | None:
    return blob if mode.startswith(REGULAR_FILE) else None


def _need_worktree(repository: Repository) -> None:
    if not repository.has_worktree:
        raise InterlockError("there is no working tree here", "Name two revisions with --base and --head.")
