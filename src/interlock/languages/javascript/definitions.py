"""Functions, classes and types in JavaScript and TypeScript."""

from interlock.languages.nodes import Node, field_text, parts
from interlock.model.code import DefinitionKind, Parameter, Signature

KINDS: dict[str, DefinitionKind] = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_expression": "function",
    "generator_function": "function",
    "arrow_function": "function",
    "method_definition": "function",
    "class_declaration": "class",
    "class": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "type",
    "type_alias_declaration": "type",
    "enum_declaration": "type",
    "internal_module": "module",
}
_NAME_IN_PARENT = {
    "variable_declarator": "name",
    "public_field_definition": "name",
    "pair": "key",
    "assignment_expression": "left",
}


def name_of(node: Node) -> str:
    parent = node.parent()
    if parent and (field := _NAME_IN_PARENT.get(str(parent.kind()))):
        return field_text(parent, field).rpartition(".")[2]
    return field_text(node, "name")


def is_public(node: Node, name: str) -> bool:
    return not name.startswith(("_", "#"))


def signature_of(node: Node) -> Signature:
    lone = node.field("parameter")
    parameters = tuple(_parameter(part) for part in ([lone] if lone else parts(node.field("parameters"))))
    is_async = any(child.kind() == "async" for child in node.children())
    return Signature(parameters, field_text(node, "return_type").lstrip(": "), is_async)


def _parameter(node: Node) -> Parameter:
    name = field_text(node, "pattern") or node.text()
    rest = name.startswith("...")
    optional = rest or node.kind() == "optional_parameter" or node.field("value") is not None
    declared = field_text(node, "type").lstrip(": ")
    return Parameter(name.lstrip("."), "rest" if rest else "positional", optional, declared)
