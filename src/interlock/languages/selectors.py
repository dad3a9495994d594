"""Selectors, conditions and entries: how a data file points at syntax nodes. See docs/languages.md."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from interlock.languages.nodes import COMMENTS, Node, find_kinds

Entry = Mapping[str, Any]
"""Matches nodes by its `kind`, `rule`, `where` and `unless`. Its other keys say what to take from them."""
Condition = str | Mapping[str, str | bool]


class Step(NamedTuple):
    """One piece of a selector, between two `/`."""

    axis: str
    kinds: tuple[str, ...]
    other_filters: tuple[tuple[str, str], ...]
    """Each is `!` and a kind, or `=` or `!=` and a word."""


def select(node: Node, selector: str) -> list[Node]:
    """Return the nodes that a selector such as `$arguments/0` finds, starting from a node."""
    for path in parse_selector(selector):
        found = [node]
        for step in path:
            found = _take(found[0], step) if len(found) == 1 else [each for one in found for each in _take(one, step)]
        if found:
            return found
    return []


def select_one(node: Node, selector: str) -> Node | None:
    """Return the first node that a selector finds. Most are one field's name, which is looked up directly."""
    is_field = selector.isidentifier() and selector.islower() and selector != "self"
    if is_field and ((found := node.field(selector)) is None or found.is_named()):
        return found
    if selector == ">":  # listing all the later siblings of each `elif` would be quadratic
        return _next_sibling(node)
    return next(iter(select(node, selector)), None)


def is_value(node: Node) -> bool:
    """Return whether a node is named, or is a `nil`, which Swift's grammar has as a keyword."""
    return node.is_named() or node.kind() == "nil"


def texts(node: Node, source: str) -> list[str]:
    """Return the text of each node that `$selector` finds, cut down by any ` ~ regex`. Other text stands for itself."""
    if not source.startswith("$"):
        return [source] if source else []
    selector, _, pattern = source.partition(" ~ ")
    found = [each.text() for each in select(node, selector)]
    if not pattern:
        return found
    matches = (_regex(pattern).search(text) for text in found)
    return [match[match.lastindex or 0] for match in matches if match]


def text_of(node: Node, source: str) -> str:
    return next(iter(texts(node, source)), "")


def name_from(node: Node, source: str) -> str:
    """Return the first text that a selector finds, less any quotes around it."""
    return unquoted(text_of(node, source))


def unquoted(text: str) -> str:
    return text.strip("\"'`") if text.startswith(('"', "'", "`")) else text


def holds(node: Node, condition: Condition | None) -> bool:
    """Return whether a selector finds a node, or each selector of a mapping finds what is asked of it."""
    if not condition:
        return False
    if isinstance(condition, str):
        return bool(select(node, condition))
    for selector, wanted in condition.items():
        found = select(node, selector)
        if isinstance(wanted, bool):
            if bool(found) != wanted:
                return False
        elif not any(_regex(wanted).fullmatch(each.text()) for each in found):
            return False
    return True


def meets(node: Node, entry: Entry) -> bool:
    return ("where" not in entry or holds(node, entry["where"])) and not holds(node, entry.get("unless"))


class EntryMatcher:
    """Matches a list of entries against the nodes of one tree. Each ast-grep rule is run over the tree once."""

    def __init__(self, entries: Sequence[Entry], root: Node) -> None:
        self._entries = entries
        self._root = root
        self._by_kind: dict[str, list[Entry]] = {}
        self._by_rule: dict[str, dict[Node, Node]] = {}

    def candidates(self) -> list[Node]:
        """Return the nodes of the whole tree that an entry may match."""
        kinds = {kind for entry in self._entries if "rule" not in entry for kind in entry["kind"].split()}
        by_rule = (node for entry in self._entries if "rule" in entry for node in self._found_by(entry["rule"]))
        return list(dict.fromkeys([*find_kinds(self._root, kinds), *by_rule]))

    def matches(self, node: Node) -> Iterator[tuple[Entry, Node]]:
        """Yield each entry that matches a node, and the node with that entry's metavariables."""
        kind = str(node.kind())
        if kind not in self._by_kind:
            self._by_kind[kind] = [entry for entry in self._entries if _allows_kind(entry, kind)]
        for entry in self._by_kind[kind]:
            matched = self._found_by(entry["rule"]).get(node) if "rule" in entry else node
            if matched and meets(matched, entry):
                yield entry, matched

    def _found_by(self, rule: Any) -> dict[Node, Node]:
        key = repr(rule)
        if key not in self._by_rule:
            self._by_rule[key] = {node: node for node in self._root.find_all({"rule": rule})}
        return self._by_rule[key]


def _allows_kind(entry: Entry, kind: str) -> bool:
    """Return whether a node of this kind may match, going by the `kind` of the entry or else that of its rule."""
    return kind in entry.get("kind", entry.get("rule", {}).get("kind", kind)).split()


@cache
def parse_selector(selector: str) -> list[list[Step]]:
    """Return the steps of each alternative."""
    return [list(map(_parse_step, path.split("/"))) for path in selector.lstrip("$").split("|")]


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.DOTALL)


def _parse_step(written: str) -> Step:
    axis, *pieces = re.split("(!=|[:!=])", written)
    filters = list(zip(pieces[::2], pieces[1::2], strict=True))
    kinds = tuple(word for sign, word in filters if sign == ":")
    return Step(axis or "*", kinds, tuple(each for each in filters if each[0] != ":"))


def _take(node: Node, step: Step) -> list[Node]:
    axis, kinds, other_filters = step
    found = _AXES[axis](node, kinds) if axis in _AXES else _children_at(node, axis)
    if kinds:
        found = [each for each in found if each.kind() in kinds]
    if len(found) > 1 and (
        kinds or axis != "*"
    ):  # a keyword can share its name with a kind, and a field can hold commas
        found = list(filter(is_value, found)) or found
    for sign, word in other_filters:
        if sign == "!":
            found = [each for each in found if each.kind() != word]
        else:
            found = [each for each in found if (each.text().rpartition(".")[2] == word) == (sign == "=")]
    return found


def _children_at(node: Node, axis: str) -> list[Node]:
    if axis.islower():
        return node.field_children(axis)
    if axis.isupper():
        one = node.get_match(axis)
        return [one] if one else [each for each in node.get_multiple_matches(axis) if each.is_named()]
    start, is_range, stop = axis.partition("..")
    if is_range:
        return _children(node, ())[int(start or 0) : int(stop) if stop else None]
    children, index = _children(node, ()), int(start)
    return [children[index]] if -len(children) <= index < len(children) else []


def _run_before(node: Node, kinds: tuple[str, ...]) -> list[Node]:
    """Return the unbroken run of siblings of these kinds just before a node. Comments do not break it."""
    run, previous = [], node.prev()
    while previous and (previous.kind() in kinds or previous.kind() in COMMENTS):
        run.append(previous)
        previous = previous.prev()
    return run[::-1]


def _later(node: Node, kinds: tuple[str, ...]) -> list[Node]:
    return [each for each in node.next_all() if kinds or (each.is_named() and each.kind() not in COMMENTS)]


def _next_sibling(node: Node) -> Node | None:
    later = node.next()
    while later and (not later.is_named() or later.kind() in COMMENTS):
        later = later.next()
    return later


def _next_in_file(node: Node, kinds: tuple[str, ...]) -> list[Node]:
    """Return the first node of these kinds that follows a node or one of its ancestors."""
    later = (each for outer in (node, *node.ancestors()) for each in outer.next_all() if each.kind() in kinds)
    return list(islice(later, 1))


def _parent(node: Node, kinds: tuple[str, ...]) -> list[Node]:
    parent = node.parent()
    return [parent] if parent else []


def _children(node: Node, kinds: tuple[str, ...]) -> list[Node]:
    children = node.children()
    return children if kinds else [each for each in children if is_value(each) and each.kind() not in COMMENTS]


_AXES: dict[str, Callable[[Node, tuple[str, ...]], list[Node]]] = {
    "self": lambda node, kinds: [node],
    "*": _children,
    "**": find_kinds,
    "^": _parent,
    "^^": lambda node, kinds: node.ancestors()[::-1],
    "<": _run_before,
    ">": _later,
    ">>": _next_in_file,
}
