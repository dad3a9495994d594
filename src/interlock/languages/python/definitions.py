"""Python's functions and classes."""

from interlock.languages.nodes import Node, field_text, parts
from interlock.model.code import DefinitionKind, Parameter, ParameterKind, Signature

KINDS: dict[str, DefinitionKind] = {"function_definition": "function", "class_definition": "class"}


def name_of(node: Node) -> str:
    return field_text(node, "name")


def is_public(node: Node, name: str) -> bool:
    return not name.startswith("_")


def signature_of(node: Node) -> Signature:
    parameters: list[Parameter] = []
    kind: ParameterKind = "either"
    for part in parts(node.field("parameters")):
        text = part.text()
        if text == "/":
            parameters = [parameter._replace(kind="positional") for parameter in parameters]
        elif text != "*":
            parameters.append(_parameter(part, kind))
        if text.startswith("*"):
            kind = "keyword"
    return Signature(tuple(parameters), field_text(node, "return_type"), node.text().startswith("async"))


def _parameter(node: Node, kind: ParameterKind) -> Parameter:
    name = node.text().partition(":")[0].partition("=")[0].strip()
    if name.startswith("*"):
        kind = "keyword-rest" if name.startswith("**") else "rest"
        return Parameter(name.lstrip("* "), kind, True, field_text(node, "type"))
    return Parameter(name, kind, node.field("value") is not None, field_text(node, "type"))
