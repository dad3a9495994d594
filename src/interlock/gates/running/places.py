"""Finds a failing test in the source. Runners give a path from their own folder, a package, a class or nothing."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.gates.running.output import FailedTest
from interlock.languages.catalogue import language_of

_MAX_CANDIDATES = 20


class Place(NamedTuple):
    path: str
    line: int = 1
    text: str = ""
    """The test's source. There is none if only its file is known."""


def place_of(test: FailedTest, tree: Tree, likely: Sequence[str]) -> Place | None:
    """Of several files that fit, one of `likely` is taken."""
    named = [path for path in tree.paths() if f"/{path}".endswith(f"/{test.path}")] if language_of(test.path) else []
    candidates = named or (tree.grep([test.title]) if test.title else [])
    words = set(re.findall(r"\w+", test.label))
    ranked = sorted(candidates, key=lambda path: (not named and -_likeness(path, words), path not in likely, len(path)))
    for path in [path for path in ranked if language_of(path)][:_MAX_CANDIDATES]:
        namesakes = [each for each in declarations_in(tree, tree.facts(path)) if each.title == test.title]
        if namesakes:
            found = max(namesakes, key=lambda each: sum(name in test.name for name in each.names))
            return Place(path, found.line, found.text)
        if named:
            return Place(path)
    return None


def _likeness(path: str, words: set[str]) -> int:
    return len(words.intersection(posixpath.splitext(path)[0].split("/")))
