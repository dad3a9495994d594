"""The results of a run, and the test in the source that each belongs to."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import ending_of
from interlock.languages.testing.outline import Declaration, outline_of

Status = Literal["passed", "failed", "skipped"]
_PLACEHOLDER = r"\$\{[^}]*\}|\$[\w.#]+|#\{[^}]*\}|%[psdifjoOc#$]"
_MAX_BASE_FILES = 20


class Result(NamedTuple):
    """One test's outcome. One with no name stands for a file or a package that did not load."""

    path: str
    """The test's file, from the repository's root. It is empty if that cannot be told."""
    name: str
    """As the runner gives it, with its suites and parameters. With the path, it is the same in every run."""
    title: str
    """As the source has it: without its suites or parameters."""
    status: Status
    detail: str = ""
    """What went wrong, masked and short, starting with the error's type."""
    line: int = 0
    """A line of the test's declaration, where the runner gives one."""
    printed: str = ""
    """What the runner calls it on the console, if that is not its label. A check's finding goes by this."""

    @property
    def label(self) -> str:
        return "::".join(filter(None, (self.path, self.name)))


class Run(NamedTuple):
    exit_status: int
    results: tuple[Result, ...]
    report: Literal["whole", "partial", "none"]
    """`partial` is a runner that began and did not finish, so a test with no result is unknown."""
    error_lines: tuple[str, ...]
    """The lines of its output that say what is wrong."""
    seconds: float
    """How long it took when it ran."""


def declaration_of(result: Result, tree: Tree) -> Declaration | None:
    """Return the declaration of a result's test. That of an inherited test may lie in another file."""
    if not result.name or not result.path:
        return None
    index = tree.derive(_FileIndex, result.path)
    fitting = (
        _of_class(result, index, tree)
        or index.by_title.get(result.title)
        or [each for title, each in index.templates if title.fullmatch(result.title)]
        or index.by_letters.get(_letters(result.title), [])
    )
    if not fitting and result.line:  # its title is computed
        fitting = [each for each in index.declarations if each.line <= result.line <= _last_line(each)]
    return _closest(fitting, result) if fitting else None


class _FileIndex:
    def __init__(self, tree: Tree, path: str) -> None:
        file = tree.file(path)
        self.declarations = declarations_in(tree, file)
        self.by_title: dict[str, list[Declaration]] = defaultdict(list)
        self.by_letters: dict[str, list[Declaration]] = defaultdict(list)
        for each in self.declarations:
            self.by_title[each.title].append(each)
            self.by_letters[_letters(each.title)].append(each)
        self.templates = [
            (_pattern(each.title), each) for each in self.declarations if re.search(_PLACEHOLDER, each.title)
        ]
        scopes = outline_of(file).scope.walk() if file and tree.has_test_code(file) and not file.excess else ()
        self.bases = {scope.name: [base.rpartition(".")[2] for base in scope.bases] for scope in scopes}


def _letters(title: str) -> str:
    """Return what is left of a title however a runner spells it: `test "adds two"` runs as `test_adds_two` in Rails."""
    return re.sub(r"^(?:test|it|should|then|scenario)+", "", re.sub(r"[\W_]", "", title.lower())) or title


def _pattern(title: str) -> re.Pattern[str]:
    return re.compile(".*".join(re.escape(piece.replace("%%", "%")) for piece in re.split(_PLACEHOLDER, title)), re.S)


def _of_class(result: Result, index: _FileIndex, tree: Tree) -> list[Declaration]:
    """Return the method that the result's class has or inherits."""
    owners = re.findall(rf"(\w+)(?:\.|::|#){re.escape(result.title)}", result.name)[:1]
    pending, seen, ending = [(owner, index) for owner in owners], set(owners), ending_of(result.path)
    while pending:
        owner, home = pending.pop(0)
        if found := [each for each in home.by_title.get(result.title, ()) if each.scope.name == owner]:
            return found[-1:] if _replaces_earlier(found[-1]) else found
        for base in (base for base in home.bases.get(owner, ()) if base not in seen):
            seen.add(base)
            pending += [
                (base, each) for each in ([home] if base in home.bases else tree.derive(_homes_of, base, ending))
            ]
    return []


def _homes_of(tree: Tree, name: str, ending: str) -> list[_FileIndex]:
    paths = [path for path in tree.grep([f"class {name}"], [f"*{ending}"]) if tree.is_test(path)]
    return [index for path in paths[:_MAX_BASE_FILES] if name in (index := tree.derive(_FileIndex, path)).bases]


def _closest(fitting: Sequence[Declaration], result: Result) -> Declaration:
    """Return the one at the result's line, or else in its suites. Twins are told apart by the result's number."""
    if len(fitting) == 1:
        return fitting[0]

    def similarity(each: Declaration) -> tuple[bool, int, int]:
        suites = [_pattern(name).search(result.name) is not None for name in each.names[:-1]]
        return each.line <= result.line <= _last_line(each), -suites.count(False), len("".join(each.names[:-1]))

    best = max(map(similarity, fitting))
    twins = [each for each in fitting if similarity(each) == best]
    if _replaces_earlier(twins[-1]):
        return twins[-1]
    number = re.search(r" #(\d+)$", result.name.removesuffix(result.title))
    return twins[min(int(number[1]), len(twins)) - 1 if number else 0]


def _replaces_earlier(declaration: Declaration) -> bool:
    """Return whether a test takes the place of an earlier one of its name, which then never runs."""
    language = declaration.scope.file.language
    return language is not None and declaration.node.kind() in language.section("definitions").get("last_wins", ())


def _last_line(declaration: Declaration) -> int:
    return declaration.line + declaration.text.count("\n")
