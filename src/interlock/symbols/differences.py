"""The names that two versions of a file declare differently."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from interlock.languages.nodes import Node, tokens
from interlock.languages.source_file import SourceFile
from interlock.symbols.names import ANY, Class, Declaration, Function, Scope, reader_of
from interlock.symbols.scopes import describe, exported, top_level, written_in_place

_TOO_COMMON = 3  # a body of so few words, such as `pass`, does not tell one function from another


class Difference(NamedTuple):
    name: str
    old: list[Declaration]
    new: list[Declaration]
    owner: str = ""
    """For a member, the name of its class."""
    successor: str = ""
    """What a name that is gone seems to be called now."""


class _Side(NamedTuple):
    file: SourceFile
    scope: Scope


def differences(old: SourceFile, new: SourceFile) -> Iterator[Difference]:
    """At the top of the file and in its classes. A name may come more than once."""
    for read in (top_level,) if exported(old) is top_level(old) else (top_level, exported):
        yield from _between(_Side(old, read(old)), _Side(new, read(new)))
    in_wildcard = reader_of(old).in_wildcard
    for name, declared in exported(new).items():
        if name in exported(old) and in_wildcard(old, name) and not in_wildcard(new, name):
            yield Difference(name, declared, declared)


def _between(old: _Side, new: _Side, owner: str = "") -> Iterator[Difference]:
    gone, added = old.scope.keys() - new.scope.keys(), new.scope.keys() - old.scope.keys()
    successors = _successors(old, new, gone, added) if gone and added else {}
    for name in sorted(old.scope.keys() | new.scope.keys()):
        before, after = old.scope.get(name, []), new.scope.get(name, [])
        if name in gone or name in added:
            yield Difference(name, before, after, owner, successors.get(name, ""))
        elif _texts(before) != _texts(after):
            if _shapes(old.file, before) != _shapes(new.file, after):
                yield Difference(name, before, after, owner)
            if (inner_old := _members(old.file, before)) and (inner_new := _members(new.file, after)):
                yield from _between(inner_old, inner_new, name)


def _members(file: SourceFile, declared: list[Declaration]) -> _Side | None:
    written = (describe(file, node) for found in declared if (node := written_in_place(found)))
    return next((_Side(file, found.members) for found in written if isinstance(found, Class)), None)


def _texts(declared: list[Declaration]) -> list[Hashable]:
    """A decorator is outside the definition's node, so the text of what holds the node is compared."""
    written = ((found, written_in_place(found)) for found in declared)
    return [
        (node.text(), _decoration(node)) if node else found.value and found.value.spelling for found, node in written
    ]


def _decoration(node: Node) -> str:
    parent = node.parent()
    wraps = parent is not None and parent.field("definition") == node
    return parent.text()[: -len(node.text())] if parent and wraps else ""


def _shapes(file: SourceFile, declared: list[Declaration]) -> set[Hashable]:
    return {_shape(file, found) for found in declared if found.value}


def _shape(file: SourceFile, declaration: Declaration) -> Hashable:
    """All that a use depends on, and nothing else."""
    node = written_in_place(declaration)
    if node is None:
        return (
            declaration.value and declaration.value.spelling
            if declaration.kind == "import" or _is_alias(declaration)
            else ""
        )
    described = describe(file, node)
    if isinstance(described, Function):
        signature = described.signature
        parameters = signature and tuple(parameter._replace(type="") for parameter in signature.parameters)
        return parameters, signature and signature.is_async, described.binds, described.is_property
    constructors = frozenset(_shapes(file, described.members.get(described.constructor, [])))
    bases = tuple(base.spelling for base in (*described.bases, *described.contracts))
    return bases, constructors, described.fields, described.required, ANY in described.members


def _is_alias(declaration: Declaration) -> bool:
    return declaration.value is not None and not any(step.startswith("<") for step in declaration.value.steps)


def _successors(old: _Side, new: _Side, gone: set[str], added: set[str]) -> dict[str, str]:
    """Pairs by body, or by shape where only one name went and one came."""
    bodies = {body: name for name in sorted(added) if (body := _body(new.scope[name]))}
    paired = {name: bodies[body] for name in gone if (body := _body(old.scope[name])) in bodies}
    left = [name for name in gone if name not in paired and old.scope[name][0].kind != "import"]
    right = [name for name in added if name not in paired.values() and new.scope[name][0].kind != "import"]
    is_one_for_one = len(left) == len(right) == 1
    if is_one_for_one and _shapes(old.file, old.scope[left[0]]) == _shapes(new.file, new.scope[right[0]]):
        paired[left[0]] = right[0]
    return paired


def _body(declared: list[Declaration]) -> tuple[str, ...]:
    node = written_in_place(declared[-1])
    body = tuple(tokens(node.field("body") or node)) if node else ()
    return body if len(body) > _TOO_COMMON else ()
