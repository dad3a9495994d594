"""Finds a file's tests, helpers and constants by the `outline` of its language, and spells a test out as a term.

Nothing is lowered until a change touches it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple, Protocol

from interlock.languages.catalogue import Language
from interlock.languages.definitions import signature_of
from interlock.languages.nodes import Node, line_of
from interlock.languages.repair import repaired
from interlock.languages.selectors import Entry, EntryMatcher, holds, name_from, select, texts, unquoted
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.lowering import Lowering
from interlock.languages.testing.tables import TEST, marked, with_test
from interlock.model.terms import NOTHING, TRUE, Term, block, patterns_of, sequence, skip, text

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
        self.parameters: list[Node] = []
        """Those of its callback, which a table among its marks fills."""
        self.wrappers: dict[Node, tuple[str, Node]] = {}
        """For a mark that is a loop or a condition: the `runs` template, and the node to fill it from."""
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
    function: str = "$self"
    """The template of what it runs."""
    own_marks: tuple[Node, ...] = ()
    """Its attributes and options, inside its node or outside."""
    focus: Node | None = None
    """The mark by which other tests run in its place."""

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

    def lowered(self, lowering: Lowering) -> Term:
        """Return what it runs. This is lowered once, though a gate may compare several changes that hold it."""
        return self.scope.file.derive(_filled, lowering, self.function, self.node)

    def between_hooks(self, body: Term, lower: Callable[[Node], Term]) -> Term:
        """Its body, after the set-up and before the tear-down of the scopes around it."""
        before, after = self.scope.file.derive(_hooks_around, self.scope, lower)
        return block(*before, body, *after)

    @property
    def text(self) -> str:
        return "\n".join(node.text() for node in (*self.marks, self.node)) if self.marks else self.node.text()


class Dialect(NamedTuple):
    """How a language's tests are read. The fields from `fails` on are the keys of `assertions` in its data file.

    Calls are named by their last word, or by their last two with a dot.
    """

    lower: Callable[[Node | None], Term]
    declarations: Callable[[Scope], Iterable[Declaration]]
    """Fills a file's scope, and gives its tests."""
    program: Callable[[Declaration, Expand], Term]
    """A test with its marks, tables, fixtures and hooks spelled out as statements."""
    is_collected: Callable[[str], bool]
    """Whether the usual runners look in a file of this path."""
    not_source: Callable[[Node], Iterable[Node]]
    """The docstrings and inline tests of a source file."""
    includes: Callable[[SourceFile], Iterable[str]]
    """The paths of the files that are compiled only because this one names them."""
    fails: frozenset[str] = frozenset()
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
    matcher_prefixes: frozenset[str] = frozenset()
    """First words of the matchers that are called on their subject, such as `should` in `a.shouldBe(b)`."""
    expected_first: bool = False
    """Assertions of equality and type take the expected value first."""
    subject_last: frozenset[str] = frozenset()
    """Further assertions that take their subject second, by name or by relation (`contains`, `size`, `above`…)."""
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
    shared_files: frozenset[str] = frozenset()
    """Names of the files, or of `directories/`, whose helpers every test beside or below them sees with no import."""
    project_files: frozenset[str] = frozenset()
    """Globs for the names of files whose helpers a test sees from anywhere. `NAME` is the name that is looked for."""
    names_are_methods: bool = False
    """A bare name calls the helper of that name, and a helper sees the names that the test's own suite overrides."""
    keywords_are_a_map: bool = False
    """A function that takes none of a call's keyword arguments gets them as one positional map."""


class Extension(Protocol):
    """What a language needs Python for: the `EXTENSION` of a module in `extensions/`. It overrides what it must."""

    lowering: Lowering

    def declare(self, node: Node, scope: Scope) -> Iterable[Declaration]:
        """Read a node that the outline gives the role `extension`: add it to its scope, or return its tests."""
        return ()

    def revise(self, tests: list[Declaration], scope: Scope) -> Iterable[Declaration]:
        """Return a file's tests, given those that its outline found."""
        return tests

    def program(self, test: Declaration, expand: Expand) -> Term:
        return assemble(test, value_of(test.lowered(self.lowering)), expand)

    def not_source(self, root: Node) -> Iterable[Node]:
        return ()

    def includes(self, file: SourceFile) -> Iterable[str]:
        return ()


class _DataOnly(Extension):
    def __init__(self, language: Language) -> None:
        self.lowering = Lowering(language)


class Outline(NamedTuple):
    scope: Scope
    tests: list[Declaration]


def outline_of(file: SourceFile) -> Outline:
    return file.derive(_read)


def dialect_of(file: SourceFile) -> Dialect:
    assert file.language is not None
    return _dialect(file.language)


def is_switch(home: Scope, word: str) -> bool:
    """Return whether a name keeps the value that it is defined with: nothing assigns it again, and no subclass can."""
    code, written = home.file.text, re.escape(word)
    if dialect_of(home.file).shares_folder:
        return re.search(rf"\b(?:const|final)\b[ \w]* {written}\b", code) is not None
    assignments = re.findall(rf"\b{written}\b(?: *:[ \w]+)? *[|&]?=(?!=)|[\"']{written}[\"']", code)
    return home.parent is None and len(assignments) == 1


def value_of(definition: Term) -> Term:
    """Return what a definition defines. A named function is lowered as the binding of its name."""
    return definition.parts[1] if definition.kind == "bind" else definition


def _filled(_: SourceFile, lowering: Lowering, template: str, node: Node) -> Term:
    return lowering.fill(template, node)


def _hooks_around(_: SourceFile, scope: Scope, lower: Callable[[Node], Term]) -> tuple[list[Term], list[Term]]:
    before = [_hook(lower(node)) for each in scope.lineage for node in each.before]
    after = [_hook(lower(node)) for each in scope.lineage for node in each.after]
    return before, after


def _hook(term: Term) -> Term:
    """Return a function as a hook. Anything else is a statement that holds for all the tests beside it."""
    function = value_of(term)
    return Term("hook", "", [function.parts[1]]) if function.kind == "function" else term


def _read(file: SourceFile) -> Outline:
    scope = Scope(file)
    return Outline(scope, list(dialect_of(file).declarations(scope)))


@cache
def _extension(language: Language) -> Extension:
    if not language.has("extension"):
        return _DataOnly(language)
    extension: Extension = import_module(f"interlock.languages.extensions.{language.section('extension')}").EXTENSION
    return extension


@cache
def _dialect(language: Language) -> Dialect:
    extension, collected = _extension(language), language.section("paths").get("collected", "")
    words = {
        key: frozenset(value.split()) if isinstance(value, str) else value
        for key, value in language.section("assertions").items()
    }
    return Dialect(
        extension.lowering.lower,
        _declarations,
        extension.program,
        lambda path: re.search(collected, f"/{path}") is not None,
        extension.not_source,
        extension.includes,
    )._replace(**words)  # type: ignore[arg-type]  # the test of the data files checks each key's type


def _language_of(scope: Scope) -> Language:
    assert scope.file.language is not None
    return scope.file.language


def _declarations(scope: Scope) -> Iterable[Declaration]:
    language = _language_of(scope)
    tests = read_outline(repaired(scope.file).root, scope)
    if language.has("focus"):
        tests = _with_focus(tests, language.section("focus"))
    return _extension(language).revise(tests, scope)


def _with_focus(tests: list[Declaration], pattern: str) -> list[Declaration]:
    """Return the tests, with the first focus mark on each one that no such mark covers."""

    def focus_of(test: Declaration) -> Node | None:
        shared = (mark for scope in test.scope.lineage for mark in scope.marks if mark not in scope.wrappers)
        return next((mark for mark in (*shared, *test.own_marks) if re.match(pattern, mark.text())), None)

    focuses = list(map(focus_of, tests))
    first = next(filter(None, focuses), None)
    return [
        test._replace(marks=(*test.marks, first), focus=first) if first and not focus else test
        for test, focus in zip(tests, focuses, strict=True)
    ]


def read_outline(holder: Node, scope: Scope) -> list[Declaration]:
    """Add what a node's children define to a scope, and return the tests among them."""
    matcher = EntryMatcher(_language_of(scope).section("outline"), holder)
    return list(_read_body(holder.named_children(), scope, matcher, ""))


def _read_body(body: Sequence[Node], scope: Scope, matcher: EntryMatcher, hidden: str) -> Iterator[Declaration]:
    """Read the definitions first, since a test may use a helper that stands below it."""
    found = list(_entries_in(body, matcher))
    for entry, node in found:
        if entry["is"] in ("helper", "before", "after", "mark"):
            _define(entry, node, scope)
    for entry, node in found:
        why = next((why for why, condition in entry.get("hidden", {}).items() if holds(node, condition)), hidden)
        if entry["is"] == "test":
            yield _test(entry, node, scope, why)
        elif entry["is"] == "suite":
            yield from _read_body(
                select(node, entry.get("body", "$BODY|body")), _suite(entry, node, scope), matcher, why
            )
        elif entry["is"] == "extension":
            yield from _extension(_language_of(scope)).declare(node, scope)


def _entries_in(body: Sequence[Node], matcher: EntryMatcher) -> Iterator[tuple[Entry, Node]]:
    """Yield each node with the first entry that matches it. A node that none matches is entered."""
    pending = list(reversed(body))
    while pending:
        node = pending.pop()
        found = next(matcher.matches(node), None)
        if found is None or found[0]["is"] == "enter":
            pending += reversed(node.named_children())
        else:
            yield found


def _define(entry: Entry, node: Node, scope: Scope) -> None:
    role, values = entry["is"], select(node, entry.get("value", "$self"))
    sources = entry.get("name", "$NAME|name" if role == "helper" else "")
    for source in [sources] if isinstance(sources, str) else sources:
        for word, value in zip(texts(node, source), values, strict=False):
            scope.define(unquoted(word), value)
    if role != "helper":
        {"before": scope.before, "after": scope.after, "mark": scope.marks}[role].extend(values[:1])
    if "runs" in entry:
        scope.wrappers[values[0]] = entry["runs"], node


def _suite(entry: Entry, node: Node, parent: Scope) -> Scope:
    scope = Scope(parent.file, name_from(node, entry.get("name", "$NAME|name")), parent)
    scope.marks = _marks(entry, node)
    scope.bases = texts(node, entry.get("bases", ""))
    scope.is_inherited = holds(node, entry.get("abstract"))
    scope.parameters = select(node, entry["parameters"]) if "parameters" in entry else []
    if "runs" in entry:
        scope.marks = scope.marks or [node]
        scope.wrappers[scope.marks[0]] = entry["runs"], node
    return scope


def _test(entry: Entry, node: Node, scope: Scope, hidden: str) -> Declaration:
    title = ".".join([*texts(node, entry.get("owner", "")), name_from(node, entry.get("name", "$NAME|name"))])
    line = line_of(next(iter(select(node, entry.get("line", "$self"))), node))
    whole = select(node, entry["value"])[0] if "value" in entry else node
    marks = _marks(entry, node)
    outside = tuple(mark for mark in marks if mark.range().start.index < whole.range().start.index)
    return Declaration(scope, title, line, whole, outside, hidden, entry.get("function", "$self"), tuple(marks))


def _marks(entry: Entry, node: Node) -> list[Node]:
    selectors = entry.get("marks", [])
    return [mark for each in ([selectors] if isinstance(selectors, str) else selectors) for mark in select(node, each)]


def assemble(test: Declaration, function: Term, expand: Expand) -> Term:
    """Return a test as it runs: its function's body, within its hooks, its tables and its skips."""
    lowering = _extension(_language_of(test.scope)).lowering
    is_function = function.kind == "function"
    body, parameters = (function.parts[1], patterns_of(function)) if is_function else (function, [])
    effects = _effects(test, test.own_marks, parameters)
    for expected in (each for each in effects if each.kind == "call" and each.title == "raises"):
        body = Term("with", "", [expected, NOTHING, body])
    body = marked(test.between_hooks(body, lowering.lower), effects, parameters, expand)
    for scope in reversed(test.scope.lineage):
        lowered = map(lowering.lower, scope.parameters)
        parameters = [each.parts[0] if each.kind == "pair" else each for each in lowered]
        marks = [mark for mark in scope.marks if mark not in scope.wrappers]
        body = marked(body, _effects(test, marks, parameters), parameters, expand)
        for mark, (template, node) in scope.wrappers.items():
            body = with_test(lowering.fill(template, node, {"TEST": [TEST]}, mark), body, expand)
    return block(skip(TRUE, lowering.lower(test.focus)), body) if test.focus else body


def _effects(test: Declaration, marks: Iterable[Node], parameters: list[Term]) -> list[Term]:
    """Return what the language's `marks` say of each link of these marks."""
    language = _language_of(test.scope)
    lowering = _extension(language).lowering
    bound = {"TEST": [TEST], "TITLE": [text(test.title)], "PARAMETERS": parameters}
    effects = []
    for node in marks:
        link = mark = lowering.lower(node)
        while link is not NOTHING:
            callee = link.parts[0] if link.kind == "call" else link
            if callee.kind != "call":
                effects.append(lowering.effect_of(link, mark, dict(bound)))
            link = callee.parts[0] if callee.kind == "member" else callee if callee.kind == "call" else NOTHING
    return [_with_types(each, test) if each.name == "csv" else each for each in effects]


def _with_types(table: Term, test: Declaration) -> Term:
    """Return a `csv` table with the declared types of the test's parameters, which say how to read its cells."""
    types = (text(each.type) for each in signature_of(test.node, _language_of(test.scope)).parameters)
    return table.with_parts([*table.parts, sequence(types)])
