"""What each name in a file is given: by assignment, by declaration, or by having text appended to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from interlock.languages.nodes import Node, field_text, find_kinds, parts
from interlock.languages.search.calls import Invocation, calls_by_name, invocation_of, origins
from interlock.languages.search.matches import functions_around
from interlock.languages.search.syntax import Slots, end_of, pick, start_of, syntax_of
from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition

_APPENDS_TO_RECEIVER = ("append", "extend", "add", "push", "push_str", "insert", "write", "WriteString")
_APPENDS_TO_ARGUMENT = ("Fprintf", "Fprint", "write", "writeln")
_LISTS_OF_NAMES = ("expression_list", "pattern_list", "tuple_pattern", "array_pattern", "object_pattern")


class Binding(NamedTuple):
    node: Node
    target: Node
    values: list[Node]
    type: str = ""
    appends: bool = False

    @property
    def name(self) -> str:
        """`x` for `self.x` and `x[0]` too."""
        return self.target.text().partition("[")[0].rpartition(".")[2].removeprefix("mut ").strip("&*#\"' ")

    @property
    def is_a_count(self) -> bool:
        """The first name of a loop over `enumerate(…)`."""
        return any(value.text().startswith("enumerate(") for value in self.values) and self.target.prev() is None


def bindings_in(file: SourceFile, table: Mapping[str, Slots]) -> Iterator[Binding]:
    for node in find_kinds(file.root, table):
        slots = table[str(node.kind())]
        targets, values = _spread(pick(node, slots.name)), _spread(pick(node, slots.value))
        declared = " ".join(part.text() for part in pick(node, slots.type))
        adds = any(child.kind() == "+=" for child in node.children())
        paired = len(targets) == len(values)
        for target, value in zip_longest(targets, values if paired else ()):
            yield Binding(node, target, [value] if value else values, declared, adds or "[" in target.text())


def bindings_at(file: SourceFile, name: str, use: Node, scope: "Definition | None") -> tuple[list[Binding], bool]:
    """Those of one function, or of the file, that may have made the value at a use; and whether one surely did."""
    reaching = []
    for binding in reversed(file.derive(_bindings_by_scope).get((scope, name), [])):
        if scope is None or _comes_before(binding, use):
            reaching.append(binding)
            if scope is not None and not binding.appends and _is_on_the_way(binding.node, use):
                return reaching[::-1], True
    return reaching[::-1], False


def is_shadowed(file: SourceFile, call: Invocation) -> bool:
    """Whether it calls a parameter or a local, and so not the built-in or the import of that name."""
    if call.receiver:
        return False
    for function in functions_around(file, call.node):
        if any(parameter.name == call.name for parameter in function.signature.parameters):
            return True
        is_assigned = bool(bindings_at(file, call.name, call.node, function)[0])
        if is_assigned and call.name not in file.derive(origins):
            return True
        if (function, call.name) in file.derive(_inner_definitions):
            return True
    return False


def _inner_definitions(file: SourceFile) -> "set[tuple[Definition | None, str]]":
    return {(definition.parent, definition.name) for definition in file.definitions}


def _bindings_by_scope(file: SourceFile) -> "dict[tuple[Definition | None, str], list[Binding]]":
    index: dict[tuple[Definition | None, str], list[Binding]] = defaultdict(list)
    bindings = [*bindings_in(file, syntax_of(file).assignments), *_appends(file)]
    for binding in sorted(bindings, key=lambda binding: start_of(binding.node)):
        is_field = binding.target.text().startswith(("self.", "this.", "cls."))
        if is_field or "." not in binding.target.text():
            functions = [] if is_field else functions_around(file, binding.node)
            # A callback that appends to a name, appends to the name in the function around it.
            for scope in functions[: None if binding.appends else 1] or (None,):
                index[scope, binding.name].append(binding)
    return index


def _appends(file: SourceFile) -> Iterator[Binding]:
    calls, syntax = file.derive(calls_by_name), syntax_of(file)
    for call in (call for name in _APPENDS_TO_RECEIVER for call in calls.get(name, ())):
        target = call.receiver
        while target and (inner := invocation_of(target, syntax)) and inner.name == call.name:
            target = inner.receiver
        if target:
            yield Binding(call.callee, target, call.arguments, appends=True)
    for call in (call for name in _APPENDS_TO_ARGUMENT for call in calls.get(name, ())):
        if (call.name[0].isupper() or field_text(call.node, "macro")) and (target := call.argument(0)):
            yield Binding(call.node, target, [call.node], appends=True)


def _spread(nodes: list[Node]) -> list[Node]:
    return [part for node in nodes for part in (parts(node) if node.kind() in _LISTS_OF_NAMES else [node])]


def _comes_before(binding: Binding, use: Node) -> bool:
    if binding.node.kind() == "for_in_clause":  # a comprehension uses its variable before it names it
        return _holds(binding.node.parent(), use) and not _holds(binding.node, use)
    return end_of(binding.values[-1] if binding.values else binding.target) <= start_of(use)


def _is_on_the_way(node: Node, use: Node) -> bool:
    """Whether the use is in the same block, so that no branch leads round this node."""
    block = node.parent()
    while block and str(block.kind()).endswith(("variable_declaration", "lexical_declaration", "expression_statement")):
        block = block.parent()
    return _holds(block, use)


def _holds(node: Node | None, inner: Node) -> bool:
    return node is not None and start_of(node) <= start_of(inner) < end_of(node)
