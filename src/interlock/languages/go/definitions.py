"""Go's functions, methods and types."""

from interlock.languages.nodes import Node, field_text, parts
from interlock.model.code import DefinitionKind, Parameter, Signature

KINDS: dict[str, DefinitionKind] = {
    "function_declaration": "function",
    "method_declaration": "function",
    "func_literal": "function",
    "type_spec": "type",
    "type_alias": "type",
}


def name_of(node: Node) -> str:
    receivers = [
        field_text(receiver, "type").lstrip("*").partition("[")[0] for receiver in parts(node.field("receiver"))
    ]
    return ".".join([*receivers, field_text(node, "name")])


def is_public(node: Node, name: str) -> bool:
    return name[:1].isupper()


def signature_of(node: Node) -> Signature:
    parameters = []
    for group in parts(node.field("parameters")):
        rest = group.kind() == "variadic_parameter_declaration"
        for name in [name.text() for name in group.field_children("name")] or ["_"]:
            parameters.append(Parameter(name, "rest" if rest else "positional", rest, field_text(group, "type")))
    return Signature(tuple(parameters), field_text(node, "result"))
