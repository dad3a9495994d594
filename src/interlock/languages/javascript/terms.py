"""The syntax of JavaScript and TypeScript as terms."""

from interlock.languages.nodes import Node, field_text, parts, unquote
from interlock.languages.testing import lowering as common
from interlock.languages.testing.lowering import Lower, Shape, first_part, lowering, placed
from interlock.model.terms import NOTHING, NULL, Term, block, call, function, name, pair, text


def _inner(node: Node) -> Term:
    return lower(first_part(node))


def _statement(node: Node) -> Term:
    """`a && b();` is an `if`."""
    term = _inner(node)
    if term.kind != "operator" or term.name not in ("and", "or"):
        return term
    condition, action = term.parts
    return Term("if", "", [condition, action, NOTHING] if term.name == "and" else [condition, NOTHING, action])


def _template(node: Node) -> Term:
    if not any(piece.kind() == "template_substitution" for piece in parts(node)):
        return common.string(node)
    return Term("template", "", map(_piece, parts(node)))


def _piece(node: Node) -> Term:
    return _inner(node) if node.kind() == "template_substitution" else text(common.unescaped(node.text()))


def _entry(node: Node) -> Term:
    key = node.field("key") or node.field("name") or node.field("left") or node
    value = node.field("value") or node.field("left")
    title = _inner(key) if key.kind() == "computed_property_name" else text(unquote(key) if parts(key) else key.text())
    if node.kind() == "method_definition":
        return pair(title, _function(node))
    return placed(pair(title, name(title.name) if value is None or value == key else lower(value)), node)


def _call(node: Node) -> Term:
    callee, arguments = lower(node.field("function") or node.field("constructor")), node.field("arguments")
    given = [lower(arguments)] if arguments and arguments.kind() == "template_string" else map(lower, parts(arguments))
    if callee.kind == "await":  # the grammar reads `await f<T>()` as `(await f)<T>()`
        return Term("await", "", [placed(call(callee.parts[0], *given), node)])
    types = "".join(field_text(node, "type_arguments").split())
    if types and callee.title.endswith(("TypeOf", "assertEqual", "assertType")):  # the types are what is compared
        return call(callee, *given, text(types) if callee.title.startswith("to") else name(types))
    return call(callee, *given)


def _function(node: Node) -> Term:
    lone, body = node.field("parameter"), node.field("body")
    parameters = [lower(lone)] if lone else map(_parameter, parts(node.field("parameters")))
    statements = lower(body)
    is_block = body is None or body.kind() == "statement_block"
    return function(parameters, statements if is_block else Term("leave", "return", [statements]))


def _parameter(node: Node) -> Term:
    return pair(lower(node.field("pattern") or node), lower(node.field("value")))


def _declarator(node: Node) -> Term:
    value = lower(node.field("value")) if node.field("value") else NULL
    return Term("bind", "typed" if node.field("type") else "", [lower(node.field("name")), value])


def _try(node: Node) -> Term:
    handler, catches = node.field("handler"), []
    if handler:
        clause = NOTHING, lower(handler.field("parameter")), lower(handler.field("body"))
        catches.append(placed(Term("catch", "", clause), handler))
    return block(Term("try", "", [lower(node.field("body")), NOTHING, *catches]), lower(node.field("finalizer")))


def _switch(node: Node) -> Term:
    arms = [(lower(arm.field("value")) if arm.field("value") else None, _arm(arm)) for arm in parts(node.field("body"))]
    return common.choice(lower(node.field("value")), arms)


def _arm(node: Node) -> Term:
    return block(*(lower(each) for each in node.field_children("body") if each.kind() != "break_statement"))


def _unary(node: Node) -> Term:
    return lower(node.field("argument")) if field_text(node, "operator") == "void" else common.operation(node, lower)


_BLOCKS = "statement_block lexical_declaration variable_declaration else_clause finally_clause"
_WRAPPERS = "parenthesized_expression as_expression satisfies_expression non_null_expression"
_ENTRIES = (
    "pair pair_pattern shorthand_property_identifier shorthand_property_identifier_pattern object_assignment_pattern "
    "method_definition"
)
_SHAPES: dict[str, Shape] = {
    **dict.fromkeys(_BLOCKS.split(), ("block",)),
    **dict.fromkeys(_WRAPPERS.split(), _inner),
    **dict.fromkeys(_ENTRIES.split(), _entry),
    **dict.fromkeys(("array", "array_pattern"), ("list",)),
    **dict.fromkeys(("object", "object_pattern"), ("map",)),
    **dict.fromkeys(("true", "false", "null", "undefined"), common.constant),
    **dict.fromkeys(("call_expression", "new_expression"), _call),
    **dict.fromkeys(("arrow_function", "function_expression", "generator_function"), _function),
    **dict.fromkeys(
        ("for_statement", "while_statement", "do_statement"), lambda node: common.loop(node, lower(node.field("body")))
    ),
    **dict.fromkeys(
        ("return_statement", "break_statement", "continue_statement"), lambda node: common.leave(node, lower)
    ),
    **dict.fromkeys(("empty_statement", "interface_declaration"), common.nothing),
    "expression_statement": _statement,
    "number": common.numeral,
    "string": common.string,
    "template_string": _template,
    "regex": lambda node: Term("other", "regex", [text(field_text(node, "pattern"))]),
    "jsx_text": lambda node: text(" ".join(node.text().split())),
    "rest_pattern": lambda node: Term("rest", "", [_inner(node)]),
    "member_expression": lambda node: common.selection(lower(node.field("object")), field_text(node, "property")),
    "subscript_expression": ("item", "object", "index"),
    "await_expression": ("await",),
    "binary_expression": lambda node: common.operation(node, lower),
    "unary_expression": _unary,
    "function_declaration": lambda node: Term("bind", "", [name(field_text(node, "name")), _function(node)]),
    "variable_declarator": _declarator,
    "assignment_expression": ("bind", "left", "right"),
    "if_statement": ("if", "condition", "consequence", "alternative"),
    "for_in_statement": ("each", "left", "right", "body"),
    "try_statement": _try,
    "switch_statement": _switch,
    "throw_statement": ("throw",),
}
lower: Lower = lowering(_SHAPES)
