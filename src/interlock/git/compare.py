"""Compares a revision with the working tree, the index or another revision."""

from interlock.git.repository import Repository
from interlock.git.snapshots import CheckedOut, Disk, Stored
from interlock.git.status import SUBMODULE, Blobs, file_blob, status
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Comparison
from interlock.model.verdict import Skipped

# Plumbing ignores the settings for external diffs, text conversion and renames, any of which can hide a change.
_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty")
_OWN_REPOSITORY = "a repository of its own; run interlock inside it"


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


def working_tree(repository: Repository, old: str | None = None) -> Comparison:
    """Compare the files on disk with a revision, or with HEAD."""
    _need_worktree(repository)
    head, dirty, has_staged = status(repository)
    old = old or head or repository.empty_tree()
    is_index = old == head and not has_staged
    before, _, skipped = ({}, {}, ()) if is_index else _raw_diff(repository, "diff-index", "--cached", old)
    nested = tuple(Skipped(path, _OWN_REPOSITORY) for path, blob in dirty.items() if blob == SUBMODULE)
    # A path that the index has not changed is the same there as in `old`.
    known = {path: blob for path, blob in dirty.items() if blob != SUBMODULE} | before
    git = repository.git
    return Comparison(
        CheckedOut(git, old, known), Disk(git, known), sorted(known), repository.root, (*skipped, *nested)
    )


def _raw_diff(repository: Repository, command: str, *arguments: str) -> tuple[Blobs, Blobs, tuple[Skipped, ...]]:
    records = repository.git.records(command, *_RAW, *arguments, "--")
    before: Blobs = {}
    after: Blobs = {}
    skipped = []
    for about, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = about.removeprefix(":").split()
        before[path], after[path] = file_blob(old_mode, old_blob), file_blob(new_mode, new_blob)
        if SUBMODULE in (old_mode, new_mode):
            skipped.append(Skipped(path, _OWN_REPOSITORY))
    return before, after, tuple(skipped)


def _need_worktree(repository: Repository) -> None:
    if not repository.has_worktree:
        raise InterlockError("there is no working tree here", "Name two revisions with --base and --head.")
