"""Name resolution for Go: enough to find a definition and to tell whose method is called."""

from collections.abc import Collection, Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.definitions import name_of, read_imports, signature_of
from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, is_field, parts
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.names import (
    ANY,
    CALL,
    INSTANCE,
    UNKNOWN,
    CallSite,
    ClassInfo,
    FunctionInfo,
    NameBinding,
    Reference,
    Resolver,
    ScopedName,
    Use,
    as_scope,
)

_GO = language_named("go")
_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal", "method_elem")
_BLOCKS = ("statement_list", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement")
_GROUPS = ("type_declaration", "var_declaration", "var_spec_list", "const_declaration", "for_clause", "ERROR")


class GoResolver(Resolver):
    has_detached_methods = True

    def opens_scope(self, node: Node, child: Node, crossed: bool) -> bool:
        return node.kind() in _BLOCKS or (node.kind() in _FUNCTIONS and child == node.field("body"))

    def declarations(self, scope: Node) -> Iterator[NameBinding]:
        if scope.kind() in _FUNCTIONS:
            for group in parts(scope.field("receiver")) + parts(scope.field("parameters")):
                value = _typed(group.field("type"))
                yield from (NameBinding(name.text(), "parameter", name, value) for name in group.field_children("name"))
            return
        yield from (NameBinding(name.text(), "parameter", name) for name in parts(scope.field("alias")))
        yield from _statements(scope)
        if scope.parent() is None:
            for imported in (Import(".", "*", "", 0), *read_imports(scope, _GO)):
                yield NameBinding(imported.alias or ANY, "import", scope, Reference(imported._replace(name="")))

    def describe(self, file: SourceFile, node: Node) -> FunctionInfo | ClassInfo:
        if node.kind() in _FUNCTIONS:
            return FunctionInfo(signature_of(node, _GO), (_typed(node.field("result")),))
        shape = node.field("type") or node
        entries = parts(parts(shape)[0] if shape.kind() == "struct_type" else shape)
        members = [
            NameBinding(name.text(), "function", name, Reference(entry))
            if entry.kind() == "method_elem"
            else NameBinding(name.text(), "field", name, _typed(entry.field("type")))
            for entry in entries
            for name in entry.field_children("name")
        ]
        embedded = [
            entry for entry in entries if entry.kind() in ("field_declaration", "type_elem") and not entry.field("name")
        ]
        return ClassInfo(
            as_scope(members),
            tuple(_reference(parts(entry)[0]) for entry in embedded),
            is_abstract=shape.kind() == "interface_type",
        )

    def uses(self, file: SourceFile, names: Collection[str]) -> Iterator[Use]:
        for name in occurrences(file.root, ("identifier", "type_identifier", "field_identifier"), names):
            parent = name.ancestors()[0]
            is_member = is_field(parent, "field", name) or (parent.kind() == "qualified_type")
            if is_member or not is_field(parent, "name", name):
                node = parent if is_member else name
                yield Use(name.text(), name, _reference(node), call=_call_of(node))


RESOLVER: Resolver = GoResolver()


def _statements(node: Node) -> Iterator[NameBinding]:
    for part in parts(node):
        kind, name = part.kind(), part.field("name")
        if kind in _GROUPS:
            yield from _statements(part)
        elif kind in _FUNCTIONS and name:
            yield NameBinding(name_of(part, _GO), "function", name, Reference(part))
        elif kind in ("type_spec", "type_alias") and name:
            value = Reference(part) if kind == "type_spec" else _typed(part.field("type"))
            yield NameBinding(name.text(), "type", name, value)
        elif kind in ("var_spec", "const_spec", "short_var_declaration", "range_clause"):
            yield from _variables(part)


def _variables(node: Node) -> Iterator[NameBinding]:
    values = [] if node.kind() == "range_clause" else parts(node.field("value") or node.field("right"))
    for position, name in enumerate(node.field_children("name") or parts(node.field("left"))):
        given = _reference(values[position]) if position < len(values) else UNKNOWN
        yield NameBinding(name.text(), "variable", name, _typed(node.field("type")) if node.field("type") else given)


def _reference(node: Node | None) -> Reference:
    if node is None:
        return UNKNOWN
    kind = node.kind()
    if kind in ("identifier", "type_identifier", "package_identifier"):
        return Reference(ScopedName(node.text(), node))
    if kind in ("selector_expression", "qualified_type"):
        return _reference(parts(node)[0]).then(parts(node)[-1].text())
    if kind == "call_expression":
        return _reference(node.field("function")).then(CALL)
    if kind in ("composite_literal", "type_assertion_expression"):
        return _typed(node.field("type"))
    if kind in ("unary_expression", "parenthesized_expression", "pointer_type", "generic_type"):
        return _reference(parts(node)[0])
    return Reference(node) if kind == "func_literal" else UNKNOWN


def _typed(node: Node | None) -> Reference:
    if node and node.kind() == "parameter_list":  # of several results, the first is the one that has methods
        return _typed(parts(node)[0].field("type")) if parts(node) else UNKNOWN
    return _reference(node).then(INSTANCE)


def _call_of(node: Node) -> CallSite | None:
    holder = node.ancestors()[0]
    if holder.kind() in ("index_expression", "generic_type") and parts(holder)[0] == node:
        return _call_of(holder)
    is_built = holder.kind() in ("composite_literal", "type_conversion_expression") and is_field(holder, "type", node)
    return CallSite(holder) if is_built or is_field(holder, "function", node) else None
