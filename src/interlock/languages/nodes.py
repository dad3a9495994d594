"""The parser, and the few things that every language does with its nodes."""

from collections.abc import Collection, Iterable, Iterator

from ast_grep_py import Rule, SgNode, SgRoot

from interlock.languages.catalogue import LANGUAGES

Node = SgNode
COMMENTS = frozenset(kind for language in LANGUAGES for kind in language.section("comments"))
_STRINGS = frozenset(kind for language in LANGUAGES for kind in language.section("strings"))
_MAY_BE_EMPTY = frozenset(kind for language in LANGUAGES for kind in language.section("may_be_empty"))
_PUNCTUATION_OF_STYLE = frozenset((",", ";", "(", ")", "\n", "\\\n"))


def parse(text: str, grammar: str) -> Node:
    return SgRoot(text, grammar).root()


def find_kinds(node: Node, kinds: Iterable[str]) -> list[Node]:
    """Return all nodes of these kinds, in the order of the text, in one pass."""
    rules: list[Rule] = [{"kind": kind} for kind in kinds]
    found = node.find_all(any=rules) if rules else []
    return [match for match in found if match.is_named()]  # a keyword can share its name with a kind


def line_of(node: Node) -> int:
    return node.range().start.line + 1


def line_of_name(node: Node) -> int:
    return line_of(node.field("name") or node)


def column_of(node: Node) -> int:
    return node.range().start.column + 1


def field_text(node: Node, name: str) -> str:
    field = node.field(name)
    return field.text() if field else ""


def parts(node: Node | None) -> list[Node]:
    """Return the named children, less comments."""
    return [child for child in node.named_children() if child.kind() not in COMMENTS] if node else []


def is_field(parent: Node | None, field: str, node: Node) -> bool:
    return parent is not None and node in parent.field_children(field)


def enclosing(node: Node, kinds: Collection[str]) -> Node | None:
    return next((ancestor for ancestor in node.ancestors() if ancestor.kind() in kinds), None)


def unquote(node: Node) -> str:
    return node.text().lstrip("rRbBuU#").rstrip("#").strip("\"'`")


def tokens(node: Node) -> Iterator[str]:
    """Yield a node's words, less what a formatter may change: comments, spacing, quotes, commas and parentheses."""
    pending = [node]
    while pending:
        current = pending.pop()
        kind = current.kind()
        if kind in _STRINGS:
            yield f'"{unquote(current)}"'
        elif kind in COMMENTS:
            continue
        elif children := current.children():
            pending.extend(reversed(children))
        elif (text := current.text()) not in _PUNCTUATION_OF_STYLE:
            yield text


def broken_nodes(root: Node) -> list[Node]:
    """Return what the parser skipped, and what it had to make up. A made-up node is known only by having no text."""
    found = root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}])
    return [node for node in found if node.kind() not in _MAY_BE_EMPTY]


def lines_of(nodes: list[Node]) -> set[int]:
    return {line for node in nodes for line in range(line_of(node), node.range().end.line + 2)}
