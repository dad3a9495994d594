"""Reads a folder of code, whether or not git knows it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from interlock.git.command import Git
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk


@contextmanager
def disk_at(folder: str) -> Iterator[Disk]:
    """The working tree that holds a folder. One that is in none gets an empty repository, kept outside it."""
    if repository := Repository.containing(folder):
        yield Disk(repository.git)
        return
    with TemporaryDirectory(prefix="interlock-") as git_dir:
        root = os.path.realpath(folder)
        git = Git(root, {"GIT_DIR": git_dir, "GIT_WORK_TREE": root})
        git.output("init", "--quiet", "--template=")
        yield Disk(git)
