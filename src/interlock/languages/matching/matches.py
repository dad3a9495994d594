"""A piece of code that a search found, and the `flow` section, which says how a language's nodes are put together."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from interlock.languages.catalogue import Language
from interlock.languages.matching.patterns import Query
from interlock.languages.nodes import Node, column_of, find_kinds, line_of, parts, tokens
from interlock.languages.selectors import select
from interlock.languages.source_file import SourceFile
from interlock.model.secrets import quoted

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition

Selectors = str | Sequence[str]
"""A selector, or a list of them whose results are joined."""
Slots = Mapping[str, str]
"""A selector for each named part of one kind of node."""


class Flow(NamedTuple):
    """The kinds of node from which a language builds its values and statements."""

    names: Sequence[str] = ("identifier",)
    numbers: Sequence[str] = ()
    constants: Sequence[str] = ()
    """Other expressions that hold no outside text. Kinds that end in `_literal` need not be listed."""
    strings: Sequence[str] = ()
    holes: Mapping[str, str] = {}
    """The parts of a string that hold an expression."""
    operations: Sequence[str] = ()
    sequences: Sequence[str] = ()
    made_of: Mapping[str, Selectors] = {}
    """The parts from which any other expression takes its text."""
    calls: Mapping[str, Slots] = {}
    """`callee`, `arguments`, and `receiver` where the callee does not hold it."""
    bare_calls: bool = False
    """A call needs no parentheses."""
    arguments: Mapping[str, Slots] = {}
    """The nodes around one argument: its `value`, and any `name`."""
    members: Mapping[str, Slots] = {}
    """`object` and `name`."""
    assignments: Mapping[str, Slots] = {}
    """`name`, `value` and `type`. With `operator`, only the nodes that have it."""
    declarations: Mapping[str, Slots] = {}
    """The other places where a name meets a type or a value: fields, parameters, results."""
    implicit_parameters: Mapping[str, str] = {}
    """For a name such as `it`, the values that the lambdas around it are called on, outermost first."""
    aliases: Mapping[str, str] = {}
    """Names that are made from an import: for each cue, a regex with the groups `alias` and `target`."""
    plain_type: str = "(?!)"
    """A regex for the types that cannot hold text."""
    safe: str = "(?!)"
    """A regex for the calls, members and casts whose result is harmless."""
    passes_text: str = "(?!)"
    """A regex for the lower-case names of calls whose result is made of their receiver and arguments."""
    checks: Sequence[str] = ()
    """Regexes for a test of a name against a list or a pattern. One group holds the name."""
    blocks: Sequence[str] = ("block",)
    """The nodes that only hold statements."""
    test_code: Query | None = None
    """Matches code inside the tests that live in a source file."""


def flow_of(file: SourceFile) -> Flow:
    return _load_flow(file.language) if file.language else Flow()


@cache
def _load_flow(language: Language) -> Flow:
    return Flow(**language.section("flow"))


def pick(node: Node, selectors: Selectors | None) -> list[Node]:
    """Return all that the selectors find from a node. A part that the data leaves out finds nothing."""
    if isinstance(selectors, str):
        return select(node, selectors)
    return [found for selector in selectors or () for found in select(node, selector)]


def pick_one(node: Node, selector: str | None) -> Node | None:
    return next(iter(pick(node, selector)), None)


def statements_in(node: Node, flow: Flow) -> list[Node]:
    """Return a node's children, with each block among them replaced by its statements."""
    nested = (statements_in(child, flow) if child.kind() in flow.blocks else [child] for child in parts(node))
    return [statement for statements in nested for statement in statements]


def start_of(node: Node) -> int:
    return node.range().start.index


def end_of(node: Node) -> int:
    return node.range().end.index


class CodeMatch:
    def __init__(self, file: SourceFile, node: Node, name: str = "", whole: Node | None = None) -> None:
        """`whole` is the code that identifies the match, where that is more than the node."""
        self.file = file
        self.node = node
        self.line = line_of(node)
        self.column = column_of(node)
        self.text = node.text()
        self._name = name
        self._whole = whole or node

    @property
    def name(self) -> str:
        """What a message calls it."""
        return self._name or quoted(self.text)

    @property
    def words(self) -> str:
        """Its text, without anything that a formatter may change."""
        return " ".join(tokens(self._whole)) or " ".join(self.text.split())

    @property
    def owner(self) -> str:
        """The name of the nearest function or type around it."""
        return next((around.name for around in definitions_around(self.file, self.node) if around.name), "")

    @property
    def is_test_code(self) -> bool:
        """Whether it is inside a test that lives in a source file."""
        rule = flow_of(self.file).test_code
        return rule is not None and self.node.matches(**rule)

    def captured(self, variable: str) -> str | None:
        """Return the text of one of the rule's variables."""
        one, several = self.node.get_match(variable), self.node.get_multiple_matches(variable)
        if several:
            return self.file.text[start_of(several[0]) : end_of(several[-1])]
        return one.text() if one else self.node.get_transformed(variable)


def search(root: Node, rule: Query, **settings: object) -> list[Node]:
    """Return the nodes that an ast-grep rule matches. The settings are `constraints`, `utils` and `transform`."""
    return root.find_all(cast(Any, {"rule": rule, **settings}))


def comments_in(file: SourceFile, within: Node | None = None) -> list[CodeMatch]:
    kinds = file.language.section("comments") if file.language else ()
    return [CodeMatch(file, comment) for comment in find_kinds(within or file.root, kinds)]


def definitions_around(file: SourceFile, node: Node) -> "Iterator[Definition]":
    """Yield the definitions that hold a node, innermost first."""
    by_place = file.derive(_definitions_by_place)
    return (by_place[place] for place in map(_place, node.ancestors()) if place in by_place)


def functions_around(file: SourceFile, node: Node) -> "list[Definition]":
    return [definition for definition in definitions_around(file, node) if definition.kind == "function"]


def _definitions_by_place(file: SourceFile) -> "dict[tuple[int, str], Definition]":
    return {_place(definition.node): definition for definition in file.definitions}


def _place(node: Node) -> tuple[int, str]:
    return start_of(node), str(node.kind())
