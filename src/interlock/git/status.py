"""Lists what is not committed, in such a way that no setting hides it and the index is not touched."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from interlock.git.command import Git
from interlock.git.repository import Repository

REGULAR_FILE = "100"  # how the modes 100644 and 100755 start
SUBMODULE = "160000"
_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames")
# What these store is meant to differ from the file.
_STORAGE_FILTERS = frozenset(("lfs", "git-crypt", "crypt", "annex", "nbstripout"))

Blobs = dict[str, str | None]


class Status(NamedTuple):
    head: str | None
    dirty: Blobs
    """Each path that may differ from HEAD, with its blob in the index; `SUBMODULE` for a repository of its own."""
    has_staged: bool
    """Whether the index differs from HEAD."""


def status(repository: Repository) -> Status:
    head, has_staged = None, False
    dirty = _behind_filters(repository) | _hidden_from_status(repository)
    for record in repository.git.records(*_STATUS, "--ignore-submodules=none"):
        has_staged |= record.startswith(("1 ", "u ")) and record[2] != "."
        if record.startswith("# branch.oid ") and not record.endswith("(initial)"):
            head = record.split()[-1]
        elif record.startswith("? "):
            dirty.setdefault(record[2:].rstrip("/"), SUBMODULE if record.endswith("/") else None)
        elif record.startswith("1 "):
            _, _, _, _, mode, _, _, blob, path = record.split(" ", 8)
            dirty[path] = SUBMODULE if mode == SUBMODULE else file_blob(mode, blob)
        elif record.startswith("u "):
            _, _, _, _, mode, _, _, _, ours, _, path = record.split(" ", 10)
            dirty[path] = file_blob(mode, ours)
    return Status(head or repository.head(), dirty, has_staged)  # status calls a broken branch "initial" too


def ignored(git: Git, paths: Sequence[str]) -> set[str]:
    """Return those of the paths that git ignores, whether or not they exist."""
    names = [f"./{path}" for path in paths]  # or a leading colon would be read as magic
    # Reading the index takes long in a large repository, and is needed only to tell whether a match is tracked.
    matched = git.records_about(names, "check-ignore", "-z", "--no-index", allow=[1])
    return {name.removeprefix("./") for name in git.records_about(matched, "check-ignore", "-z", allow=[1])}


def file_blob(mode: str, blob: str) -> str | None:
    return blob if mode.startswith(REGULAR_FILE) else None


def _hidden_from_status(repository: Repository) -> Blobs:
    """Return the files marked assume-unchanged or skip-worktree, less those that a sparse checkout leaves out."""
    flagged = [record for record in repository.git.records("ls-files", "-z", "-v", "-s") if record[0] not in "HM"]
    sparse = bool(flagged) and repository.git.text("config", "--bool", "core.sparseCheckout", allow=[1]) == "true"
    found: Blobs = {}
    for record in flagged:
        about, path = record.split("\t", 1)
        flag, mode, blob, _ = about.split()
        if not (sparse and flag in "Ss") or os.path.lexists(os.path.join(repository.root, path)):
            found[path] = file_blob(mode, blob)
    return found


def _behind_filters(repository: Repository) -> Blobs:
    """Return the files under a clean filter, since what the filter makes of one need not show a change."""
    names = filter_names(repository.git, "clean") - _STORAGE_FILTERS
    pathspecs = [f":(attr:filter={name})" for name in sorted(names) if name.replace("-", "").replace("_", "").isalnum()]
    records = repository.git.records("ls-files", "-z", "-s", "--", *pathspecs) if pathspecs else []
    entries = [(path, *about.split()[:2]) for about, path in (record.split("\t", 1) for record in records)]
    on_disk = [entry for entry in entries if os.path.lexists(os.path.join(repository.root, entry[0]))]
    return {path: file_blob(mode, blob) for path, mode, blob in on_disk}


def filter_names(git: Git, step: str) -> set[str]:
    """Return the filters that git's settings give a program for `clean` or for `smudge`."""
    keys = git.records("config", "-z", "--name-only", "--get-regexp", rf"^filter\..*\.({step}|process)$", allow=[1])
    return {key.partition(".")[2].rpartition(".")[0] for key in keys}
