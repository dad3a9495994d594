"""Mistakes as a tree-sitter grammar sees them. Every grammar lags its language, so each comes with its gaps."""

from collections.abc import Iterable

from interlock.languages.facts import Facts
from interlock.languages.nodes import COMMENTS, Node, column_of, line_of, parse
from interlock.languages.syntax import Gaps, Mistake, bridged
from interlock.model.text import shorten

_MAY_BE_EMPTY = (
    *("program", "source_file", "module", "doc_comment", "string_content", "raw_string_literal_content"),
    "!",  # TypeScript's grammar makes one up for a tagged template with type arguments
)


def grammar_mistake(facts: Facts, gaps: Gaps) -> Mistake | None:
    """An error spreads far from its cause, so a gap is bridged and the file parsed again, rather than excused."""
    if not broken_nodes(facts.root):
        return None
    comments = [node for node in facts.root.find_all(regex="^/[/*]") if node.kind() in COMMENTS]
    text = emptied(facts.root, comments, " {}")
    broken = broken_nodes(parse(bridged(text, gaps), facts.grammar))
    return _describe(_innermost(broken)) if broken else None


def broken_nodes(root: Node) -> list[Node]:
    """What the parser skipped, and what it had to make up. A made-up node is known only by having no text."""
    found = root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}])
    return [node for node in found if node.kind() not in _MAY_BE_EMPTY]


def emptied(root: Node, nodes: Iterable[Node], stand_in: str) -> str:
    """The text with a stand-in for each of these nodes, whose `{}` takes the node's line ends."""
    edits = [node.replace(stand_in.format("\n" * node.text().count("\n"))) for node in nodes]
    return "\n" * root.range().start.line + root.commit_edits(edits)


def _innermost(broken: list[Node]) -> Node:
    first = broken[0]
    for node in broken[1:]:
        if node.range().start.index >= first.range().end.index:
            break
        first = node
    return first


def _describe(node: Node) -> Mistake:
    text = node.text().partition("\n")[0]
    reason = f"cannot make sense of `{shorten(text, 40)}`" if text else f"expected `{node.kind()}`"
    return Mistake(line_of(node), column_of(node), reason)
