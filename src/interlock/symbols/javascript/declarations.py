"""The names that a JavaScript or TypeScript file, function or block binds."""

from collections.abc import Iterator

from interlock.languages.javascript.imports import entries_of
from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, field_text, parts
from interlock.symbols.javascript.references import CLASSES, FUNCTIONS, SIGNATURES, key_of, reference, typed
from interlock.symbols.names import UNKNOWN, Declaration, DeclarationKind, Reference

VARIABLES = ("lexical_declaration", "variable_declaration")
_HAVE_PARAMETERS = FUNCTIONS | SIGNATURES | {"call_signature", "construct_signature", "constructor_type"}
_BLOCKS = frozenset(("statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause"))
_HOLDERS = ("export_statement", "ambient_declaration", "expression_statement", "switch_case", "switch_default", "ERROR")
_NAMED: dict[str, DeclarationKind] = {
    **dict.fromkeys(("function_declaration", "generator_function_declaration", "function_signature"), "function"),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration", "enum_declaration"), "class"),
    **dict.fromkeys(("internal_module", "module"), "module"),
    "interface_declaration": "type",
}


def opens_scope(node: Node, child: Node, crossed: bool) -> bool:
    kind = node.kind()
    return kind in _BLOCKS or (kind in _HAVE_PARAMETERS and child != node.field("name")) or _is_generic(node)


def declarations(scope: Node) -> Iterator[Declaration]:
    kind = scope.kind()
    for parameter in parts(scope.field("type_parameters")):
        yield Declaration(field_text(parameter, "name"), "parameter", parameter)
    if kind in _HAVE_PARAMETERS:
        yield from _parameters(scope)
    elif kind in ("for_in_statement", "catch_clause"):
        yield from pattern(scope.field("left") or scope.field("parameter"), UNKNOWN, "parameter")
    elif not _is_generic(scope):
        yield from without_implementations([found for part in parts(scope) for found in declared_by(part, scope)])


def declared_by(node: Node, scope: Node) -> Iterator[Declaration]:
    kind, name = str(node.kind()), node.field("name")
    if kind in _NAMED and name:
        yield Declaration(name.text(), _NAMED[kind], name, Reference(node))
    elif kind == "type_alias_declaration" and name:
        yield Declaration(name.text(), "type", name, typed(node.field("value")))
    elif kind == "import_statement":
        for entry, imported in entries_of(node):
            yield Declaration(imported.alias, "import", entry, Reference(imported))
    elif kind in VARIABLES:
        for declarator in parts(node):
            yield from _variable(declarator, None if node.text().startswith("const") else scope)
    elif kind in _HOLDERS:
        for part in parts(node):
            yield from declared_by(part, scope)


def pattern(node: Node | None, value: Reference | None, kind: DeclarationKind) -> Iterator[Declaration]:
    if node is None:
        return
    if node.kind() in ("identifier", "shorthand_property_identifier_pattern"):
        yield Declaration(node.text(), kind, node, value)
    elif node.kind() == "object_pattern":
        for entry in parts(node):
            is_plain = entry.kind() in ("pair_pattern", "shorthand_property_identifier_pattern")
            key = key_of(entry.field("key") or entry) if is_plain else ""
            yield from pattern(entry.field("value") or entry, value.then(key) if value and key else UNKNOWN, kind)
    elif left := node.field("left"):
        yield from pattern(left, UNKNOWN, kind)
    elif node.kind() in ("array_pattern", "rest_pattern"):
        for part in parts(node):
            yield from pattern(part, UNKNOWN, kind)


def without_implementations(declared: list[Declaration]) -> Iterator[Declaration]:
    """Callers of an overloaded function see its signatures alone."""
    overloaded = {found.name for found in declared if _is_signature(found)}
    for found in declared:
        is_hidden = found.name in overloaded and found.kind == "function" and not _is_signature(found)
        yield found._replace(value=None) if is_hidden else found


def _is_signature(declaration: Declaration) -> bool:
    parent = declaration.node.parent()
    return parent is not None and parent.kind() in ("function_signature", "method_signature")


def _is_generic(node: Node) -> bool:
    is_type = node.kind() in CLASSES or node.kind() in ("interface_declaration", "type_alias_declaration")
    return is_type and node.field("type_parameters") is not None


def _variable(declarator: Node, assignable_in: Node | None) -> Iterator[Declaration]:
    name, annotation, value = declarator.field("name"), declarator.field("type"), declarator.field("value")
    if annotation:
        yield from pattern(name, typed(annotation), "variable")
        return
    yield from pattern(name, reference(value) if value and value.text() != "null" else None, "variable")
    for use in occurrences(assignable_in, ("identifier",), [name.text()]) if name and assignable_in else ():
        parent = use.parent()
        if parent and parent.kind() == "assignment_expression" and parent.field("left") == use:
            yield Declaration(use.text(), "parameter", use, reference(parent.field("right")))


def _parameters(function: Node) -> Iterator[Declaration]:
    if function.kind() == "function_expression" and (name := function.field("name")):
        yield Declaration(name.text(), "function", name, Reference(function))
    yield from pattern(function.field("parameter"), UNKNOWN, "parameter")
    for parameter in parts(function.field("parameters")):
        yield from pattern(parameter.field("pattern"), typed(parameter.field("type")), "parameter")
