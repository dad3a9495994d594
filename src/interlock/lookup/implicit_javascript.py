"""The members that decorators and mixins give a class, and the calls that JavaScript makes unasked."""

import re
from collections.abc import Iterator

from interlock.languages.nodes import Node, parts
from interlock.languages.source_file import SourceFile
from interlock.lookup.implicit import Implicit
from interlock.symbols.javascript.references import CLASSES, has_keyword
from interlock.symbols.names import DEFAULT
from interlock.symbols.scopes import exported

_FROM_THE_PROTOTYPES = ("isPrototypeOf", "propertyIsEnumerable", "__proto__")
_ROUTED = r"(?:^|/)(?:(?:pages|routes)/|(?:route|page|layout|middleware|\+\w+)(?:\.\w+)+$)"
_CALLED_BY_THE_RUNTIME = ("toString", "toJSON", "valueOf", "then", "next", "return", "throw", "handleEvent")


def _generators(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    yield from _decorators(node)
    if name in _FROM_THE_PROTOTYPES:
        yield "the prototype `Object`"
    if name in ("captureStackTrace", "stackTraceLimit") and re.search(r"\bextends\s+Error\b", node.text()):
        yield "the base `Error`"


def _extensions(file: SourceFile, owner: str, name: str) -> Iterator[str]:
    owner = re.escape(owner)
    fills_it = rf"(?:Object\.(?:assign|setPrototypeOf|definePropert\w+)|[mM]ixins?|inherits)\(\s*{owner}\b"
    if re.search(rf"{fills_it}|\b{owner}\.prototype(?![.\w])", file.text):
        yield "a mixin"


def _callers(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    yield from _decorators(node)
    holder, *around = node.ancestors()
    if node.kind() == "method_definition" and name in _CALLED_BY_THE_RUNTIME:
        yield "the runtime"
    literal = around[0] if holder.kind() == "pair" else holder
    if literal.kind() == "object" and literal.ancestors()[0].kind() != "variable_declarator":
        yield "the code that is given its object"
    defaults = (found.value for found in exported(file).get(DEFAULT, []) if found.value)
    if any(value.start == node or value.spelling == (name,) for value in defaults):
        yield "a framework or an `import()` that loads the default export"
    elif name in exported(file) and re.search(_ROUTED, file.path):
        yield "a framework that loads the file by its path"
    if holder.kind() == "class_body" and re.search(r"\bthis\[\w", holder.text()):
        yield "a name that is computed at run time"


def _decorators(node: Node) -> Iterator[str]:
    """A method's decorators come before it, and an exported class's before `export`."""
    holder = node.ancestors()[0]
    nearby = parts(node) + (parts(holder) if node.kind() in CLASSES and holder.kind() == "export_statement" else [])
    earlier = node.prev()
    while earlier and earlier.kind() == "decorator":
        nearby.append(earlier)
        earlier = earlier.prev()
    return (f"the decorator `{part.text().partition('(')[0]}`" for part in nearby if part.kind() == "decorator")


def _is_accessor(function: Node) -> bool:
    return has_keyword(function, "get") or has_keyword(function, "set")


IMPLICIT = Implicit(_generators, _callers, _extensions, _is_accessor)
