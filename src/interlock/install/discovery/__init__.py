"""Finds a repository's test suites and the commands that start them. It reads files, and runs none of them."""

import os
import posixpath
import re
import shlex
import shutil
from collections.abc import Collection
from typing import NamedTuple

from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.install.discovery import builds, node, python
from interlock.install.discovery.projects import Dependencies, FoundSuite

_FINDERS = (python.suites, node.suites, builds.go_suites, builds.cargo_suites, builds.table_suites)


class Offer(NamedTuple):
    """A `[[check]]` that `init` can add."""

    name: str
    run: str
    paths: list[str]
    caution: str
    """Why it is not safe to accept unseen. Empty for most."""
    missing: str
    """Why its program cannot be started on this machine. Empty if it can."""


def discover(repository: Repository, taken: Collection[str] = ()) -> list[Offer]:
    """Return one offer for each suite, under names that are not `taken`."""
    tree = Tree(Disk(repository.git))
    found = [suite for find in _FINDERS for suite in find(tree, repository.root)]
    if not found and re.search(r"(?m)^test\s*:", tree.text("Makefile") or ""):
        found = [FoundSuite("", "make", "make test")]
    dependencies, names, offers = Dependencies(tree, repository.git), set(taken), []
    for suite in sorted(found):
        name = _free_name(suite, names, is_alone=len(found) == 1)
        names.add(name)
        # `./` keeps `cd` from reading a name as an option.
        folder = suite.folder if suite.folder[:1].isalnum() else f"./{suite.folder}"
        run = f"cd {shlex.quote(folder)} && {suite.command}" if suite.folder else suite.command
        missing = _why_missing(suite, repository.root)
        offers.append(Offer(name, run, dependencies.paths_for(suite.folder), suite.caution, missing))
    return offers


def _why_missing(suite: FoundSuite, root: str) -> str:
    program = next(word for word in shlex.split(suite.command) if not re.match(r"\w+=", word))
    if "/" not in program:
        return "" if shutil.which(program) else f"{program} is not on PATH"
    path = os.path.join(root, suite.folder, program)
    return "" if shutil.which(path) else f"{program} {'is not executable' if os.path.exists(path) else 'is missing'}"


def _free_name(suite: FoundSuite, taken: Collection[str], *, is_alone: bool) -> str:
    place = re.sub(r"[^a-z0-9]+", "-", posixpath.basename(suite.folder).lower()).strip("-")
    name = f"{place}-tests" if place and not is_alone else "tests"
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 3))
    return next(each for each in (name, f"{name}-{suite.kind}", *numbered) if each not in taken)
