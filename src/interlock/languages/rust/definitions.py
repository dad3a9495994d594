"""Rust's functions, types, traits and modules."""

from interlock.languages.nodes import Node, field_text, parts
from interlock.model.code import DefinitionKind, Parameter, Signature

KINDS: dict[str, DefinitionKind] = {
    "function_item": "function",
    "function_signature_item": "function",
    "closure_expression": "function",
    "impl_item": "class",
    "trait_item": "class",
    "struct_item": "type",
    "enum_item": "type",
    "union_item": "type",
    "type_item": "type",
    "mod_item": "module",
}


def name_of(node: Node) -> str:
    if node.kind() == "impl_item":
        return field_text(node, "type").partition("<")[0].rpartition("::")[2]
    return field_text(node, "name")


def is_public(node: Node, name: str) -> bool:
    return node.kind() == "impl_item" or node.text().startswith("pub")


def signature_of(node: Node) -> Signature:
    parameters = tuple(
        Parameter(field_text(part, "pattern") or part.text(), "positional", False, field_text(part, "type"))
        for part in parts(node.field("parameters"))
        if part.kind() != "attribute_item"
    )
    is_async = any(part.kind() == "function_modifiers" and "async" in part.text() for part in parts(node))
    return Signature(parameters, field_text(node, "return_type"), is_async)
