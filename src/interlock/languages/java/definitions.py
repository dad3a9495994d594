"""Java's classes, interfaces and methods."""

from interlock.languages.nodes import Node, field_text, parts
from interlock.model.code import DefinitionKind, Parameter, Signature

KINDS: dict[str, DefinitionKind] = {
    "method_declaration": "function",
    "constructor_declaration": "function",
    "compact_constructor_declaration": "function",
    "lambda_expression": "function",
    "class_declaration": "class",
    "interface_declaration": "class",
    "enum_declaration": "class",
    "record_declaration": "class",
    "annotation_type_declaration": "type",
}


def name_of(node: Node) -> str:
    return field_text(node, "name")


def is_public(node: Node, name: str) -> bool:
    return not any(part.kind() == "modifiers" and "private" in part.text().split() for part in parts(node))


def signature_of(node: Node) -> Signature:
    parameters = []
    for part in parts(node.field("parameters")):
        rest = part.kind() == "spread_parameter"
        name = field_text(part, "name") or part.text().rpartition("...")[2].strip()
        parameters.append(Parameter(name, "rest" if rest else "positional", rest, field_text(part, "type")))
    return Signature(tuple(parameters), field_text(node, "type"))
