"""What a class, an interface, an enum, a namespace or an object literal holds."""

import re
from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, parts
from interlock.languages.source_file import SourceFile
from interlock.symbols.javascript.declarations import without_implementations
from interlock.symbols.javascript.exports import exported_by
from interlock.symbols.javascript.references import CLASSES, has_keyword, key_of, reference, typed
from interlock.symbols.names import ANY, Class, Declaration, Reference
from interlock.symbols.scopes import as_scope

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "property_signature", "pair", "enum_assignment")
_OF_ANY_OBJECT = ("constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty")
_OF_A_CLASS = (*_OF_ANY_OBJECT, "prototype", "call", "apply", "bind")
_OF_AN_ERROR = ("name", "message", "stack", "cause")
_SETS_ANY_MEMBER = r"Object\.(?:assign|defineProperty|defineProperties)\(\s*this\b|\bthis\[[^\]]+\]\s*=[^=]|new Proxy\("


def describe_class(file: SourceFile, node: Node) -> Class:
    body = node.field("body") or node
    if node.kind() in ("internal_module", "module"):
        return Class(as_scope(exported_by(parts(body), body)))
    is_class = node.kind() in CLASSES
    declared = [found for member in parts(body) for found in _member(member)]
    bases = _heritage(node, "extends_clause", "value") + _heritage(node, "extends_type_clause", "type")
    is_error = [base.text() for base in bases] == ["Error"]
    if is_class:
        declared += _set_in_methods(file, node, {found.name for found in declared})
    members = as_scope(without_implementations(declared))
    is_contract = node.kind() in ("interface_declaration", "object_type")
    return Class(
        members,
        () if is_error else tuple(_named_type(base) for base in bases),
        tuple(_named_type(contract) for contract in _heritage(node, "implements_clause", "")),
        (*(_OF_A_CLASS if is_class else _OF_ANY_OBJECT), *(_OF_AN_ERROR if is_error else ())),
        "constructor" if is_class and (not is_error or "constructor" in members) else "",
        required=frozenset(key_of(part.field("name")) for part in parts(body) if _is_required(part, is_contract))
        - {""},
        is_abstract=is_contract or node.kind() == "abstract_class_declaration",
    )


def _heritage(node: Node, kind: str, field: str) -> list[Node]:
    clauses = [
        clause for part in parts(node) for clause in (parts(part) if part.kind() == "class_heritage" else [part])
    ]
    wanted = (clause for clause in clauses if clause.kind() == kind)
    return [base for clause in wanted for base in (clause.field_children(field) if field else parts(clause))]


def _named_type(node: Node) -> Reference:
    return reference(node.field("name") if node.kind() == "generic_type" else node)


def _is_required(member: Node, is_contract: bool) -> bool:
    is_declared = has_keyword(member, "abstract") or (is_contract and member.kind() != "index_signature")
    return is_declared and not has_keyword(member, "?")


def _member(node: Node) -> Iterator[Declaration]:
    kind = node.kind()
    name = node.field("name") or node.field("key") or node
    if kind in ("index_signature", "spread_element") or (not key_of(name) and "Symbol." not in name.text()):
        yield Declaration(ANY, "import", node)
    elif kind in _METHODS:
        yield Declaration(key_of(name), "function", name, None if has_keyword(node, "set") else Reference(node))
        if name.text() == "constructor":
            yield from _parameter_properties(node)
    elif kind in _FIELDS:
        annotation, value = node.field("type"), node.field("value")
        is_alias = value is not None and value.kind() == "identifier" and value.text() == name.text()
        held = typed(annotation) if annotation else reference(value) if value and value.text() != "null" else None
        yield Declaration(key_of(name), "import" if is_alias else "field", name, held)
    elif kind == "shorthand_property_identifier":
        yield Declaration(node.text(), "import", node, reference(node))
    elif kind in ("property_identifier", "string"):
        yield Declaration(key_of(node), "field", node)


def _parameter_properties(constructor: Node) -> Iterator[Declaration]:
    for parameter in parts(constructor.field("parameters")):
        if has_keyword(parameter, "accessibility_modifier") or has_keyword(parameter, "readonly"):
            yield Declaration(field_text(parameter, "pattern"), "field", parameter, typed(parameter.field("type")))


def _set_in_methods(file: SourceFile, node: Node, declared: set[str]) -> Iterator[Declaration]:
    for assignment in node.find_all(kind="assignment_expression", has={"field": "left", "regex": r"^this\.[\w$#]+$"}):
        name, value = field_text(assignment, "left").removeprefix("this."), assignment.field("right")
        if name not in declared and f"this.{name}.bind(" not in assignment.text():
            yield Declaration(name, "field", assignment, reference(value) if value and value.text() != "null" else None)
    whole_prototype = rf"\b{re.escape(field_text(node, 'name'))}\.prototype(?![.\w])"
    if re.search(_SETS_ANY_MEMBER, node.text()) or re.search(whole_prototype, file.text):
        yield Declaration(ANY, "import", node)
