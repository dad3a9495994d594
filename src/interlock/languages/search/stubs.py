"""Functions that do nothing."""

import re
from typing import TYPE_CHECKING, NamedTuple

from interlock.languages.nodes import Node, find_kinds, parts
from interlock.languages.search.matches import Match, functions_around
from interlock.languages.search.syntax import UNWRITTEN, syntax_of
from interlock.languages.source_file import SourceFile

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition

_NOTHING = (
    r"""None|null|nil|undefined|[Tt]rue|[Ff]alse|-1|0(?:\.0)?|""|''|\[\]|\(\)|[\w.\[\]]*\{\}|vec!\[\]"""
    r"|[\w.:<> ]+(?:::new|::default|\.of|\.empty\w*|List<>)\(\)|Ok\((?:\(\)|vec!\[\]|[\w:]+\(\))\)"
)
_IDLE = rf"(?:pass|\.\.\.|(?:let )?_ = \w+|return|(?:return )?(?:{_NOTHING})(?:, (?:{_NOTHING}))*);?"
_DECLARES_ONLY = r"@\S*(?:abstract|overload)|^class \w+[\[(].*\bProtocol\b"


class Stub(NamedTuple):
    statement: Match | None
    """None if the body is empty."""
    fails: bool
    """It raises, where others return."""
    comments: list[Match]
    """With its docstring."""


def has_body(function: "Definition") -> bool:
    return function.node.field("body") is not None


def stub_in(file: SourceFile, function: "Definition") -> Stub | None:
    """None for a function that does something, or that by design has no body."""
    body, syntax = function.node.field("body"), syntax_of(file)
    if body is None or "block" not in body.kind() or _only_declares(file, function):
        return None
    statements = _statements(body)
    docstring = statements[:1] if statements and statements[0].text().lstrip("r")[:3] in ('"""', "'''") else []
    working = statements[len(docstring) :]
    failing = [statement for statement in working if re.match(syntax.stub, statement.text())]
    if not all(statement in failing or re.fullmatch(_IDLE, statement.text()) for statement in working):
        return None
    comments = [Match(file, node) for node in (*find_kinds(function.node, syntax.comments), *docstring)]
    return Stub(next((Match(file, node) for node in failing or working), None), bool(failing), comments)


def unwritten_branches(file: SourceFile) -> list[Match]:
    """The statements that only say that they are not written, where they are less than a function's whole body."""
    syntax = syntax_of(file)
    found = [node for node in find_kinds(file.root, syntax.stub_kinds) if re.match(syntax.stub, node.text())]
    matches = [Match(file, node) for node in found if re.search(f"^todo!|{UNWRITTEN}", node.text())]
    return [match for match in matches if not any(stub_in(file, each) for each in functions_around(file, match.node))]


def _statements(body: Node) -> list[Node]:
    return [part for child in parts(body) for part in (parts(child) if child.kind() == "statement_list" else [child])]


def _only_declares(file: SourceFile, function: "Definition") -> bool:
    parent = function.node.parent()
    decorators = (
        [child.text() for child in parts(parent)[:-1]] if parent and parent.kind() == "decorated_definition" else []
    )
    heading = function.parent.text.partition("\n")[0] if function.parent else ""
    return file.path.endswith(".pyi") or any(re.search(_DECLARES_ONLY, text) for text in (*decorators, heading))
