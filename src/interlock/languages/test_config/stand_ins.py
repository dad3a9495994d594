"""What a `conftest.py` or a set-up file replaces for every test."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.languages.nodes import Node, field_text, find_kinds, line_of
from interlock.languages.source_file import SourceFile

_MODULE = r"""["'](?P<module>[\w./@~-]+)["']"""
_WORD = r"""["'](?P<word>\w+)["']"""
_REPLACES = (
    rf"sys\.modules(?:\[{_MODULE}\]\s*=[^=])",
    rf"(?:\w+\.setitem\(\s*sys\.modules,|sys\.modules\.setdefault\()\s*{_MODULE}",
    r"""(?:\w+\.)*(?:patch|setattr)\(\s*["'](?P<module>[\w.]+)\.(?P<word>\w+)["']""",
    rf"(?:\w+\.)*(?:patch\.object|setattr)\(\s*(?P<module>[\w.]+),\s*{_WORD}",
    r"(?P<module>[\w.]+)\.(?P<word>\w+)\s*=[^=]",
    rf"(?:vi|jest|mock)\.(?:mock|doMock|module|unstable_mockModule)\(\s*{_MODULE}",
    rf"(?:vi|jest)\.spyOn\(\s*(?P<module>[\w.]+),\s*{_WORD}\s*\)\s*\.mock",
)
_KEEPS_THE_REAL_ONE = r"wraps|importActual|requireActual|importOriginal"
_CONDITIONS = ("if_statement", "except_clause", "catch_clause")


class StandIn(NamedTuple):
    module: str
    """As written: a module, a class, or `request.module` for each test's own file."""
    word: str
    """Nothing if the whole module is replaced."""
    text: str
    line: int
    is_conditional: bool


def stand_ins(file: SourceFile) -> Iterator[StandIn]:
    kinds = ["expression_statement", *(["with_item"] if file.path.endswith(".py") else [])]
    for statement in find_kinds(file.root, kinds):
        text = statement.text()
        found = next(filter(None, (re.match(pattern, text) for pattern in _REPLACES)), None)
        if found and not re.search(_KEEPS_THE_REAL_ONE, text) and _holds_for_all(statement):
            word = found.groupdict().get("word", "")
            yield StandIn(found["module"], word, text, line_of(statement), _is_conditional(statement))


def _holds_for_all(statement: Node) -> bool:
    """A fixture that a test has to ask for is read with that test."""
    functions = [
        node for node in statement.ancestors() if node.kind() in ("function_definition", "function_declaration")
    ]
    if not functions:
        return True
    header = (functions[-1].parent() or functions[-1]).text().partition("def ")[0]
    return "autouse=True" in header or field_text(functions[-1], "name").startswith("pytest_")


def _is_conditional(statement: Node) -> bool:
    around = statement.ancestors()
    bodies = [node.text()[: node.text().index(statement.text())] for node in around if node.kind() == "block"]
    may_leave = any(re.search(r"\breturn\b", text) for text in bodies)
    return may_leave or any(node.kind() in _CONDITIONS for node in around)
