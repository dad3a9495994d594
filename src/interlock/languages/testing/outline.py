"""Where a file's tests, helpers and constants are. Nothing here is lowered until a change touches it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from interlock.languages.nodes import Node
from interlock.languages.source_file import SourceFile
from interlock.model.terms import Term, block

Expand = Callable[[Term], Term]
"""Replaces a name with what it is defined as or imported as, where that is known."""


class Scope:
    """A file, class, module or suite."""

    def __init__(self, file: SourceFile, name: str = "", parent: "Scope | None" = None) -> None:
        self.file = file
        self.name = name
        self.parent = parent
        self.definitions: dict[str, list[Node]] = {}
        """Its functions, and the values of its variables."""
        self.children: list[Scope] = []
        self.bases: list[str] = []
        self.marks: list[Node] = []
        """What is said of all its tests: decorators, attributes, the loop that they are declared in."""
        self.before: list[Node] = []
        self.after: list[Node] = []
        self.is_inherited = False
        """The runner does not collect it, so its tests run only in its subclasses, wherever those are."""
        if parent:
            parent.children.append(self)

    def define(self, name: str, node: Node) -> None:
        self.definitions.setdefault(name, []).append(node)

    @property
    def lineage(self) -> list["Scope"]:
        """From the file down to it."""
        return [*self.parent.lineage, self] if self.parent else [self]

    def walk(self) -> Iterator["Scope"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Declaration(NamedTuple):
    """A test as it is written."""

    scope: Scope
    title: str
    line: int
    node: Node
    marks: tuple[Node, ...] = ()
    """Attributes that stand outside its node."""
    hidden: str = ""
    """Why the runner does not collect it."""

    @property
    def path(self) -> str:
        return self.scope.file.path

    @property
    def names(self) -> tuple[str, ...]:
        return (*(scope.name for scope in self.scope.lineage if scope.name), self.title)

    @property
    def all_marks(self) -> list[Node]:
        """Those of the scopes around it too, outermost first."""
        return [*(mark for scope in self.scope.lineage for mark in scope.marks), *self.marks]

    def between_hooks(self, body: Term, lower: Callable[[Node], Term]) -> Term:
        """Its body, after the set-up and before the tear-down of the scopes around it."""
        before, after = self.scope.file.derive(_hooks_around, self.scope, lower)
        return block(*before, body, *after)

    @property
    def text(self) -> str:
        return "\n".join(node.text() for node in (*self.marks, self.node)) if self.marks else self.node.text()


class Dialect(NamedTuple):
    """What a language's `tests` module holds. Calls are named by their last word, or by their last two with a dot."""

    lower: Callable[[Node | None], Term]
    declarations: Callable[[Scope], Iterable[Declaration]]
    """Fills a file's scope, and gives its tests."""
    program: Callable[[Declaration, Expand], Term]
    """A test with its marks, tables, fixtures and hooks spelled out as statements."""
    is_collected: Callable[[str], bool]
    """Whether the usual runners look in a file of this path."""
    fields: tuple[str, ...]
    """The kinds of node that declare a field or a constant in the source."""
    fails: frozenset[str]
    skips: frozenset[str] = frozenset()
    assumes: Mapping[str, bool] = {}
    """Calls that skip the test if their first argument has this truth."""
    openers: frozenset[str] = frozenset()
    """Calls that start a chain of matchers."""
    chain_openers: frozenset[str] = frozenset()
    """Methods with no arguments, after which each link of a chain checks the same response or run."""
    response_checks: frozenset[str] = frozenset()
    """Methods that check an HTTP response and hand it on."""
    namespaces: frozenset[str] = frozenset()
    """Objects whose methods are assertions."""
    expected_first: bool = False
    is_typed: bool = False
    """Only a boolean can be asserted, so `x` and `x == true` say the same."""
    catches_failure: frozenset[str] = frozenset()
    catchers: frozenset[str] = frozenset()
    """Calls that catch whatever their callback throws."""
    subtests: frozenset[str] = frozenset()
    mocks: frozenset[str] = frozenset()
    promises: frozenset[str] = frozenset()
    """Words that make a statement do nothing unless it is awaited."""
    shares_folder: bool = False
    """The files of a folder see one another's names with no import."""
    not_source: Callable[[Node], Iterable[Node]] = lambda root: ()
    """The docstrings and inline tests of a source file."""
    includes: Callable[[SourceFile], Iterable[str]] = lambda file: ()
    """The paths of the files that are compiled only because this one names them."""


class Outline(NamedTuple):
    scope: Scope
    tests: list[Declaration]


def outline_of(file: SourceFile) -> Outline:
    return file.derive(_read)


def dialect_of(file: SourceFile) -> Dialect:
    assert file.language is not None
    dialect: Dialect = file.language.reader("tests").DIALECT
    return dialect


def is_switch(home: Scope, word: str) -> bool:
    """Whether a name keeps the value that it is defined with: nothing assigns it again, and no subclass can."""
    text, written = home.file.text, re.escape(word)
    if dialect_of(home.file).shares_folder:
        return re.search(rf"\b(?:const|final)\b[ \w]* {written}\b", text) is not None
    assignments = re.findall(rf"\b{written}\b(?: *:[ \w]+)? *[|&]?=(?!=)|[\"']{written}[\"']", text)
    return home.parent is None and len(assignments) == 1


def value_of(definition: Term) -> Term:
    """A named function is lowered as the binding of its name."""
    return definition.parts[1] if definition.kind == "bind" else definition


def _hooks_around(_: SourceFile, scope: Scope, lower: Callable[[Node], Term]) -> tuple[list[Term], list[Term]]:
    before = [_hook(lower(node)) for each in scope.lineage for node in each.before]
    after = [_hook(lower(node)) for each in scope.lineage for node in each.after]
    return before, after


def _hook(term: Term) -> Term:
    """A function, or a statement that holds for all the tests beside it."""
    function = value_of(term)
    return Term("hook", "", [function.parts[1]]) if function.kind == "function" else term


def _read(file: SourceFile) -> Outline:
    scope = Scope(file)
    return Outline(scope, list(dialect_of(file).declarations(scope)))
