"""How a JavaScript or TypeScript function may be called."""

import re

from interlock.languages.javascript.definitions import signature_of
from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, enclosing, field_text, is_field, parts
from interlock.languages.source_file import SourceFile
from interlock.model.code import Parameter
from interlock.symbols.javascript.references import FUNCTIONS, has_keyword, reference, typed
from interlock.symbols.names import Function

PROMISED = r"Promise|Thenable|Async|Awaitable|^(?:any|unknown|[A-Z])$"
TYPED_ENDINGS = (".ts", ".tsx", ".mts", ".cts")
_TESTING_OPERATORS = ("||", "&&", "??", "==", "!=", "===", "!==", "instanceof", "!", "typeof", "||=", "??=", "=")
_NEEDING_A_VALUE = (
    *("member_expression", "subscript_expression", "call_expression", "new_expression", "binary_expression"),
    *("template_substitution", "augmented_assignment_expression", "for_in_statement", "spread_element"),
)
_NOT_A_PROMISE = (
    "object",
    "array",
    "string",
    "number",
    "true",
    "false",
    "null",
    "template_string",
    "binary_expression",
)


def describe_function(file: SourceFile, node: Node) -> Function:
    is_compiled = file.path.endswith(TYPED_ENDINGS)
    signature, body, returned = signature_of(node), node.field("body"), _returned(node)
    parameters = [
        parameter._replace(optional=True) if _can_be_left_out(parameter, None if is_compiled else body) else parameter
        for parameter in signature.parameters
        if parameter.name != "this"
    ]
    reads_arguments = not is_compiled and body is not None and re.search(r"\barguments\b", body.text())
    only_promises = signature.returns.startswith("Promise<") and "|" not in signature.returns.split(">")[-1]
    is_async = signature.is_async or only_promises
    annotation = node.field("return_type")
    return Function(
        None if reads_arguments else signature._replace(parameters=tuple(parameters), is_async=is_async),
        (typed(annotation),) if annotation else tuple(reference(value) for value in returned),
        is_property=has_keyword(node, "get"),
        claims_override=has_keyword(node, "override_modifier"),
        may_return_awaitable=(
            re.search(PROMISED, signature.returns) is not None
            if annotation
            else any(value.kind() not in _NOT_A_PROMISE for value in returned)
        ),
    )


def _returned(function: Node) -> list[Node]:
    body = function.field("body")
    if body is None or body.kind() != "statement_block":
        return [body] if body else []
    own = (node for node in body.find_all(kind="return_statement") if enclosing(node, FUNCTIONS) == function)
    return [value for statement in own for value in parts(statement)]


def _can_be_left_out(parameter: Parameter, unchecked_body: Node | None) -> bool:
    """With no compiler, an argument is needed only if the body works on it and never asks whether it is there."""
    if unchecked_body is None or not parameter.name.replace("$", "_").isidentifier():
        return "void" in parameter.type.split(" | ")
    uses = occurrences(unchecked_body, ("identifier", "shorthand_property_identifier"), [parameter.name])
    return any(map(_is_tested, uses)) or not any(map(_is_needed, uses))


def _is_tested(use: Node) -> bool:
    parent, grandparent, *_ = use.ancestors()
    operator = "=" if is_field(parent, "left", use) and parent.kind() == "assignment_expression" else ""
    return (
        (operator or field_text(parent, "operator")) in _TESTING_OPERATORS
        or is_field(parent, "condition", use)
        or (is_field(grandparent, "condition", parent) and parent.kind() == "parenthesized_expression")
        or parent.text().startswith(f"{use.text()}?.")
        or (
            parent.kind() == "arguments"
            and re.search(r"(?:^|\.)is[A-Z]", field_text(grandparent, "function")) is not None
        )
    )


def _is_needed(use: Node) -> bool:
    parent, grandparent, *_ = use.ancestors()
    if parent.kind() == "spread_element":
        return grandparent.kind() != "object"
    return parent.kind() in _NEEDING_A_VALUE
