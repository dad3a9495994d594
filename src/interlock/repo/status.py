"""What is not committed, read so that no setting hides it and the index is not touched."""

import os
from typing import NamedTuple

from interlock.repo.repository import Repository

REGULAR_FILE = "100"  # how the modes 100644 and 100755 start
SUBMODULE = "160000"
_STATUS = ("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames")

Blobs = dict[str, str | None]


class Status(NamedTuple):
    head: str | None
    dirty: Blobs
    """Each path that may differ from HEAD, with its blob in the index; `SUBMODULE` for a repository of its own."""


def status(repository: Repository) -> Status:
    head = None
    dirty = _hidden_from_status(repository)
    for record in repository.git.records(*_STATUS, "--ignore-submodules=none"):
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
    return Status(head, dirty)


def file_blob(mode: str, blob: str) -> str | None:
    return blob if mode.startswith(REGULAR_FILE) else None


def _hidden_from_status(repository: Repository) -> Blobs:
    """Files marked assume-unchanged or skip-worktree. One that a sparse checkout leaves out is not deleted."""
    flagged = [record for record in repository.git.records("ls-files", "-z", "-v", "-s") if record[0] not in "HM"]
    sparse = bool(flagged) and repository.git.text("config", "--bool", "core.sparseCheckout", allow=[1]) == "true"
    found: Blobs = {}
    for record in flagged:
        about, path = record.split("\t", 1)
        flag, mode, blob, _ = about.split()
        if not (sparse and flag in "Ss") or os.path.lexists(os.path.join(repository.root, path)):
            found[path] = file_blob(mode, blob)
    return found
