"""What the finders of each language share: where the projects are, and which of them are the repository's own."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import tomli

from interlock.codebase.tree import Tree
from interlock.model.paths import folders_above, join

_ASIDE = r"""(?ix)
    \..* | (.*[-_])? (examples? | samples? | demos | templates | benchmarks? | playgrounds?) | .*\{\{.*
  | _*(test)?fixtures_* | testdata | _?vendor(ed)? | third[-_]?party | 3rdparty | node_modules | site-packages | fuzz
"""
_TEST_FOLDERS = frozenset(("test", "tests", "__tests__", "e2e"))
_STAND_INS = (
    *("sqlite", "SQLite", ":memory:", "mongomock", "fakeredis", "pglite", "pg-mem", "mongodb-memory-server"),
    *("testcontainers", "pytest_postgresql", "jest-mock-extended", "vitest-mock-extended", "prisma-mock"),
)


class Found(NamedTuple):
    folder: str
    kind: str
    command: str
    """As it is typed in the folder."""
    caution: str = ""


def is_aside(folder: str) -> bool:
    """Whether a folder holds examples, fixtures or another's code."""
    return any(re.fullmatch(_ASIDE, name) for name in folder.split("/") if name)


def is_own_project(folder: str) -> bool:
    """Whether a manifest's folder is a part of the product. One among the tests is their input."""
    return not is_aside(folder) and _TEST_FOLDERS.isdisjoint(folder.split("/"))


def folders_with(tree: Tree, *names: str) -> set[str]:
    return {posixpath.dirname(path) for path in tree.paths() if posixpath.basename(path) in names}


def by_project(paths: Iterable[str], projects: Collection[str]) -> dict[str, list[str]]:
    """Return the files by the nearest project above each. Those under none are left out."""
    groups = defaultdict(list)
    for path in paths:
        if (project := next((each for each in folders_above(path) if each in projects), None)) is not None:
            groups[project].append(path)
    return dict(groups)


def is_inside(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def upwards(folder: str) -> list[str]:
    """Return the folder and those above it, nearest first."""
    return folders_above(join(folder, "x"))


def manifest(tree: Tree, folder: str, name: str, *keys: str) -> dict[str, Any]:
    """Return a table of a JSON or TOML file. One that does not parse declares nothing."""
    try:
        table = (json.loads if name.endswith(".json") else tomli.loads)(tree.text(join(folder, name)) or "")
    except (ValueError, RecursionError):
        return {}
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def database_caution(tree: Tree, folder: str, driver: str | None) -> str:
    """Return a warning if the project has a database server's driver, and its tests name nothing in that one's place.

    The isolated copy does not hold a server, and such tests often empty its tables.
    """
    if driver is None:
        return ""
    named = (path for path in tree.grep(_STAND_INS, [folder] if folder else []) if not path.endswith(".md"))
    if any(tree.is_test(path) for path in named):
        return ""
    return f"it may need a database server ({driver}), and may change the data in it"
