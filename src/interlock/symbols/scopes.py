"""The scopes of a file, each read once and only when a name is looked for in it."""

import re
from collections.abc import Collection, Iterable, Iterator

from interlock.languages.mentions import has_word
from interlock.languages.nodes import Node
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.names import Class, Declaration, Function, Name, Reference, Scope, Use, reader_of

_DECLARING = "def|class|function|const|let|var|interface|type|enum|namespace|as"


def scopes_around(file: SourceFile, node: Node) -> Iterator[Scope]:
    """From the innermost to the file's own."""
    reader, child, crossed = reader_of(file), node, False
    for ancestor in node.ancestors()[:-1]:
        if reader.opens_scope(ancestor, child, crossed):
            yield file.derive(_scope, ancestor)
            crossed = True
        child = ancestor
    yield top_level(file)


def top_level(file: SourceFile) -> Scope:
    return file.derive(_scope, file.root)


def exported(file: SourceFile) -> Scope:
    return file.derive(_exported)


def describe(file: SourceFile, node: Node) -> Function | Class:
    return file.derive(reader_of(file).describe, node)


def uses_of(file: SourceFile, names: Collection[str]) -> list[Use]:
    return list(reader_of(file).uses(file, names)) if names else []


def as_scope(declarations: Iterable[Declaration]) -> dict[str, list[Declaration]]:
    scope: dict[str, list[Declaration]] = {}
    for declaration in declarations:
        scope.setdefault(declaration.name, []).append(declaration)
    scope.pop("", None)  # such as a member under a symbol, which no use can spell
    return scope


def written_in_place(declaration: Declaration) -> Node | None:
    """The function, class or object that a declaration names, where it is written right there."""
    node = declaration.value.start if declaration.value else None
    if not isinstance(node, Node):
        return None
    # `self` and `this` start at the class too, which lies around the declaration.
    is_inside = node.range().start.index >= declaration.node.range().start.index
    return node if is_inside or node == declaration.node.parent() else None


def origin(file: SourceFile, reference: Reference) -> str:
    """The dotted name with its import spelled out: `dc.field` is `dataclasses.field`. Nothing for a local name."""
    if not isinstance(start := reference.start, Name):
        return ""
    found = next((scope[start.text] for scope in scopes_around(file, start.node) if start.text in scope), None)
    if found is None:
        return ".".join((start.text, *reference.steps))
    value = found[0].value
    if value is None or not isinstance(value.start, Import):
        return ""
    return ".".join(filter(None, (value.start.module, value.start.name, *value.steps, *reference.steps)))


def may_hide(file: SourceFile, name: str) -> bool:
    """Whether the file may declare the name in a part that the parser did not understand."""
    if name not in file.text or not (broken := file.derive(_unparsed)):
        return False
    declares = re.search(rf"\b(?:{_DECLARING})\s+{re.escape(name)}\b", file.text)
    return declares is not None or any(has_word(text, name) for text in broken)


def _unparsed(file: SourceFile) -> list[str]:
    return [node.text() for node in file.root.find_all(kind="ERROR")]


def _scope(file: SourceFile, node: Node) -> Scope:
    return as_scope(reader_of(file).declarations(node))


def _exported(file: SourceFile) -> Scope:
    exports = reader_of(file).exports
    return as_scope(exports(file)) if exports else top_level(file)
