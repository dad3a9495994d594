"""Java's syntax as terms."""

from interlock.languages.nodes import Node, field_text, parts
from interlock.languages.testing import lowering as common
from interlock.languages.testing.lowering import Lower, Shape, first_part, lowering, part_of_kind, placed
from interlock.model.terms import NOTHING, NULL, Term, block, call, function, member, name, pair


def _inner(node: Node) -> Term:
    return lower(first_part(node))


def _call(node: Node) -> Term:
    owner, word = node.field("object"), field_text(node, "name")
    callee = common.selection(lower(owner), word) if owner else name(word)
    arguments = [lower(each) for each in parts(node.field("arguments"))]
    stubbing = callee.parts[0] if callee.parts else NOTHING
    if stubbing.title == "when" and stubbing.source.startswith("doReturn(") and stubbing.arguments:
        # `doReturn(1).when(a).b()` is `when(a.b()).thenReturn(1)`.
        return call(member(call("when", call(member(stubbing.arguments[0], word), *arguments)), "thenReturn"))
    return call(callee, *arguments)


def _creation(node: Node) -> Term:
    methods = [lower(each) for each in parts(part_of_kind(node, "class_body")) if each.kind() == "method_declaration"]
    return call(lower(node.field("type")), *map(lower, parts(node.field("arguments"))), *methods)


def _function(node: Node) -> Term:
    declared, body = node.field("parameters"), lower(node.field("body"))
    parameters = [declared] if declared and declared.kind() == "identifier" else parts(declared)
    return function(map(_parameter, parameters), body if body.kind == "block" else Term("leave", "return", [body]))


def _parameter(node: Node) -> Term:
    if node.kind() == "spread_parameter":
        return Term("rest", "", [name(node.text().rpartition("...")[2].strip())])
    return lower(node.field("name") or node)


def _reference(node: Node) -> Term:
    """`cart::total` is `() -> cart.total()`."""
    invocation = placed(call(common.selection(_inner(node), node.text().rpartition("::")[2].strip())), node)
    return function([], Term("leave", "return", [invocation]))


def _annotation(node: Node) -> Term:
    return call(field_text(node, "name").rpartition(".")[2], *map(lower, parts(node.field("arguments"))))


def _declarator(node: Node) -> Term:
    value = lower(node.field("value")) if node.field("value") else NULL
    return Term("bind", "typed" if node.kind() == "resource" else "", [lower(node.field("name")), value])


def _try(node: Node) -> Term:
    catches = [placed(_catch(clause), clause) for clause in parts(node) if clause.kind() == "catch_clause"]
    body = block(*map(lower, parts(node.field("resources"))), lower(node.field("body")))
    return block(Term("try", "", [body, NOTHING, *catches]), lower(part_of_kind(node, "finally_clause")))


def _catch(clause: Node) -> Term:
    parameter = first_part(clause) or clause
    types = [lower(each) for each in parts(part_of_kind(parameter, "catch_type"))]
    caught = types[0] if len(types) == 1 else Term("list", "", types)
    return Term("catch", "", [caught, lower(parameter.field("name")), lower(clause.field("body"))])


def _switch(node: Node) -> Term:
    arms = []
    for label, *statements in filter(None, map(parts, parts(node.field("body")))):
        body = block(*(lower(each) for each in statements if each.kind() != "break_statement"))
        arms.append((_inner(label) if parts(label) else None, body))
    return common.choice(lower(node.field("condition")), arms)


_WRAPPERS = "expression_statement parenthesized_expression class_literal generic_type finally_clause"
_NUMBERS = "decimal_integer_literal hex_integer_literal binary_integer_literal decimal_floating_point_literal"
_SHAPES: dict[str, Shape] = {
    **dict.fromkeys(_WRAPPERS.split(), _inner),
    **dict.fromkeys(_NUMBERS.split(), common.numeral),
    **dict.fromkeys(("string_literal", "character_literal"), common.string),
    **dict.fromkeys(("true", "false", "null_literal"), common.constant),
    **dict.fromkeys(("array_initializer", "element_value_array_initializer"), ("list",)),
    **dict.fromkeys(("binary_expression", "unary_expression"), lambda node: common.operation(node, lower)),
    **dict.fromkeys(("method_declaration", "lambda_expression"), _function),
    **dict.fromkeys(("annotation", "marker_annotation"), _annotation),
    **dict.fromkeys(("variable_declarator", "resource"), _declarator),
    **dict.fromkeys(("try_statement", "try_with_resources_statement"), _try),
    **dict.fromkeys(
        ("for_statement", "while_statement", "do_statement"), lambda node: common.loop(node, lower(node.field("body")))
    ),
    **dict.fromkeys(
        ("return_statement", "break_statement", "continue_statement"), lambda node: common.leave(node, lower)
    ),
    **dict.fromkeys(("cast_expression", "array_creation_expression"), lambda node: lower(parts(node)[-1])),
    "block": ("block",),
    "scoped_type_identifier": lambda node: name(node.text().rpartition(".")[2]),
    "field_access": lambda node: common.selection(lower(node.field("object")), field_text(node, "field")),
    "array_access": ("item", "array", "index"),
    "method_invocation": _call,
    "object_creation_expression": _creation,
    "method_reference": _reference,
    "element_value_pair": lambda node: pair(field_text(node, "key"), lower(node.field("value"))),
    "instanceof_expression": lambda node: common.signed("instanceof", *map(lower, parts(node)[:2])),
    "local_variable_declaration": lambda node: block(*map(lower, node.field_children("declarator"))),
    "assignment_expression": ("bind", "left", "right"),
    "assert_statement": lambda node: call("assert", _inner(node)),
    "if_statement": ("if", "condition", "consequence", "alternative"),
    "enhanced_for_statement": ("each", "name", "value", "body"),
    "switch_expression": _switch,
    "throw_statement": ("throw",),
}
lower: Lower = lowering(_SHAPES)
