"""Finds the projects in a repository, which of them are its own, and which depend on which."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import tomli

from interlock.codebase.tree import Tree
from interlock.git.command import Git
from interlock.model.paths import folders_above, join
from interlock.runner.runners import project_set_up_by

_EXAMPLE_OR_VENDORED = r"""(?ix)
    \..* | (.*[-_])? (examples? | samples? | demos | templates | benchmarks? | playgrounds?) | .*\{\{.*
  | _*(test)?fixtures_* | testdata | _?vendor(ed)? | third[-_]?party | 3rdparty | node_modules | site-packages | fuzz
"""
_TEST_FOLDERS = frozenset(("test", "tests", "__tests__", "e2e"))
_STAND_INS = (
    *("sqlite", "SQLite", ":memory:", "mongomock", "fakeredis", "pglite", "pg-mem", "mongodb-memory-server"),
    *("testcontainers", "pytest_postgresql", "jest-mock-extended", "vitest-mock-extended", "prisma-mock"),
    *("Sqlite", "UseInMemoryDatabase", "Testcontainers", '"DB_DATABASE"'),
)
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "requirements.txt", "go.mod", "Cargo.toml", "pom.xml")


class FoundSuite(NamedTuple):
    folder: str
    kind: str
    command: str
    """As it is typed in the folder."""
    caution: str = ""


def is_example_or_vendored(folder: str) -> bool:
    """Return whether a directory holds examples, fixtures or another's code."""
    return any(re.fullmatch(_EXAMPLE_OR_VENDORED, name) for name in folder.split("/") if name)


def is_own_project(folder: str) -> bool:
    """Return whether a manifest's directory is a part of the product. One among the tests is their input."""
    return not is_example_or_vendored(folder) and _TEST_FOLDERS.isdisjoint(folder.split("/"))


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
    for path in (path for path in named if tree.is_test(path) or project_set_up_by(path) is not None):
        text = re.sub(r"(?s)<!--.*?-->", "", tree.text(path) or "")  # Laravel's phpunit.xml may have SQLite in one
        if any(word in text for word in _STAND_INS):
            return ""
    return f"it may need a database server ({driver}), and may change the data in it"


class Dependencies:
    """Which of a repository's projects name which others."""

    def __init__(self, tree: Tree, git: Git) -> None:
        self.tree = tree
        self.git = git
        self._named: dict[str, set[str]] = {}

    def paths_for(self, folder: str) -> list[str]:
        """Return the globs for the suite in a folder. Empty if any file may matter to it."""
        if not folder or any(re.search(r"[][*?{}]", each) for each in self._projects):
            return []
        reached = [folder]
        for each in reached:
            reached += sorted(self._named_by(each).difference(reached))
        apart = {each for each in self._projects if not any(_overlap(each, other) for other in reached)}
        outermost = sorted(
            each for each in apart if not any(each != other and is_inside(each, other) for other in apart)
        )
        return ["**", *(f"!{each}/**" for each in outermost)] if outermost else []

    @cached_property
    def _projects(self) -> set[str]:
        return set(filter(is_own_project, folders_with(self.tree, *_MANIFESTS))) - {""}

    @cached_property
    def _signs(self) -> dict[str, set[str]]:
        """The texts by which a file names each project: a path to it, or its package's name."""
        signs = {}
        for folder in self._projects:
            base = posixpath.basename(folder)
            paths = (
                f"../{base}",
                f"{folder}/",
                f'"{base}"',
                f"'{base}'",
                f">{base}<",
                f"from {base}",
                f"import {base}",
            )
            signs[folder] = {*paths, *self._package_names(folder)}
        return signs

    def _package_names(self, folder: str) -> set[str]:
        names = set(re.findall(r"(?m)^module\s+(\S+)", self.tree.text(join(folder, "go.mod")) or ""))
        if name := manifest(self.tree, folder, "package.json").get("name"):
            names |= {f"{quote}{name}{end}" for quote in "\"'" for end in (quote, "/")}
        for keys in (("project",), ("tool", "poetry")):
            if name := str(manifest(self.tree, folder, "pyproject.toml", *keys).get("name", "")):
                module = name.replace("-", "_")
                names |= {f'"{name}', f"{name} = ", f"from {module}", f"import {module}"}
        return {name for name in names if name.isprintable()}

    def _named_by(self, folder: str) -> set[str]:
        if folder not in self._named:
            patterns = [word for signs in self._signs.values() for sign in sorted(signs) for word in ("-e", sign)]
            options = ("--untracked", "--no-color", "--no-line-number", "--no-column", "-hIF")
            text = self.git.text("grep", *options, *patterns, "--", f"./{folder}", allow=[1]) if patterns else ""
            self._named[folder] = {each for each, signs in self._signs.items() if any(sign in text for sign in signs)}
        return self._named[folder]


def _overlap(one: str, other: str) -> bool:
    return is_inside(one, other) or is_inside(other, one)
