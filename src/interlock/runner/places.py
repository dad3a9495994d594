"""Finds the test in the source that a result belongs to."""

import re
from collections import defaultdict
from collections.abc import Sequence

from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.testing.outline import Declaration, outline_of
from interlock.runner.results import Result

_PLACEHOLDER = r"\$\{[^}]*\}|\$[\w.#]+|%[psdifjoOc#$]"
_MAX_BASE_FILES = 20


def declaration_of(result: Result, tree: Tree) -> Declaration | None:
    """Return the declaration of a result's test. That of an inherited test may lie in another file."""
    if not result.name or not result.path:
        return None
    index = tree.derive(_Index, result.path)
    fitting = index.by_title.get(result.title) or [
        each for title, each in index.templates if title.fullmatch(result.title)
    ]
    if result.path.endswith((".py", ".java")):
        fitting = _of_class(result, index, tree) or fitting
    if not fitting and result.line:  # its title is computed
        fitting = [each for each in index.declarations if each.line <= result.line <= _last_line(each)]
    return _closest(fitting, result) if fitting else None


class _Index:
    def __init__(self, tree: Tree, path: str) -> None:
        file = tree.file(path)
        self.declarations = declarations_in(tree, file)
        self.by_title: dict[str, list[Declaration]] = defaultdict(list)
        for each in self.declarations:
            self.by_title[each.title].append(each)
        self.templates = [
            (_pattern(each.title), each) for each in self.declarations if re.search(_PLACEHOLDER, each.title)
        ]
        scopes = outline_of(file).scope.walk() if file and tree.has_test_code(file) and not file.excess else ()
        self.bases = {scope.name: [base.rpartition(".")[2] for base in scope.bases] for scope in scopes}


def _pattern(title: str) -> re.Pattern[str]:
    return re.compile(".*".join(re.escape(piece.replace("%%", "%")) for piece in re.split(_PLACEHOLDER, title)), re.S)


def _of_class(result: Result, index: _Index, tree: Tree) -> list[Declaration]:
    """Return the method that the result's class has or inherits."""
    owners = re.findall(r"\w+", re.split(r"[\[(]", result.name)[0])[-2:-1]
    pending, seen = [(owner, index) for owner in owners], set(owners)
    while pending:
        owner, home = pending.pop(0)
        if found := [each for each in home.by_title.get(result.title, ()) if each.scope.name == owner]:
            return found[-1:] if result.path.endswith(".py") else found  # a later definition replaces an earlier
        for base in (base for base in home.bases.get(owner, ()) if base not in seen):
            seen.add(base)
            pending += [(base, each) for each in ([home] if base in home.bases else tree.derive(_homes_of, base))]
    return []


def _homes_of(tree: Tree, name: str) -> list[_Index]:
    paths = [path for path in tree.grep([f"class {name}"], ["*.py", "*.java"]) if tree.is_test(path)]
    return [index for path in paths[:_MAX_BASE_FILES] if name in (index := tree.derive(_Index, path)).bases]


def _closest(fitting: Sequence[Declaration], result: Result) -> Declaration:
    """Return the one at the result's line, or else in its suites. Twins are told apart by the result's number."""
    if len(fitting) == 1:
        return fitting[0]

    def likeness(each: Declaration) -> tuple[bool, int, int]:
        suites = [_pattern(name).search(result.name) is not None for name in each.names[:-1]]
        return each.line <= result.line <= _last_line(each), -suites.count(False), len("".join(each.names[:-1]))

    best = max(map(likeness, fitting))
    twins = [each for each in fitting if likeness(each) == best]
    if result.path.endswith(".py"):
        return twins[-1]
    number = re.search(r" #(\d+)$", result.name.removesuffix(result.title))
    return twins[min(int(number[1]), len(twins)) - 1 if number else 0]


def _last_line(declaration: Declaration) -> int:
    return declaration.line + declaration.text.count("\n")
