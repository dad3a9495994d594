"""Rust's syntax as terms."""

from interlock.languages.nodes import Node, field_text, line_of, parse, parts, tokens
from interlock.languages.testing import lowering as common
from interlock.languages.testing.lowering import Lower, Shape, first_part, lowering, part_of_kind, placed
from interlock.model.terms import NOTHING, NULL, Term, block, call, function, name, pair, sequence, text


def arguments_of(tree: Node | None) -> list[Term]:
    """The grammar leaves a macro's arguments as tokens, so they are parsed again, on the lines where they stand."""
    if tree is None:
        return []
    padding, inside = "\n" * (line_of(tree) - 1), tree.text()[1:-1]
    root = parse(f"{padding}const _: () = f({inside}\n);", "rust")
    found = None if root.find(kind="ERROR") else root.find(kind="arguments")
    return list(map(lower, parts(found))) if found else _split(tree)


def _split(tree: Node) -> list[Term]:
    """Arguments that are not all expressions: each is parsed alone, or else kept as its words."""
    groups: list[list[Node]] = [[]]
    for token in tree.children()[1:-1]:
        groups.append([]) if token.text() == "," else groups[-1].append(token)
    return [_argument(tree, group) for group in groups if group]


def _argument(tree: Node, group: list[Node]) -> Term:
    origin = tree.range().start.index
    written = tree.text()[group[0].range().start.index - origin : group[-1].range().end.index - origin]
    root = parse("\n" * (line_of(group[0]) - 1) + f"const _: () = {written};", "rust")
    if not root.find(kind="ERROR") and (value := parts(root)[0].field("value")):
        return lower(value)
    said = [token for node in group for token in tokens(node)]
    words = (text(each.strip('"')) if each[0] in '"0123456789' else name(each.replace("..", "_")) for each in said)
    return placed(Term("other", "tokens", words), group[0])


def _inner(node: Node) -> Term:
    return lower(first_part(node))


def _identifier(node: Node) -> Term:
    return NULL if node.text() == "None" else name(node.text())


def _macro(node: Node) -> Term:
    title, arguments = lower(node.field("macro")).title, arguments_of(part_of_kind(node, "token_tree"))
    if title in ("matches", "assert_matches") and len(arguments) > 1:
        matched = placed(Term("operator", "matches", arguments[:2]), node)
        return matched if title == "matches" else call("assert", matched)
    return sequence(arguments) if title == "vec" else call(title, *(each for each in arguments if each.kind != "bind"))


def _block(node: Node) -> Term:
    return block(*map(lower, parts(node)))


def _function(node: Node) -> Term:
    """Its last expression is what it returns."""
    declared = [each for each in parts(node.field("parameters")) if each.kind() not in _NOT_PARAMETERS]
    body = lower(node.field("body"))
    *statements, last = body.parts if body.kind == "block" and body.parts else [body]
    has_value = node.kind() == "closure_expression" or node.field("return_type")
    if has_value and last.kind not in ("block", "bind", "if", "each", "leave"):
        last = Term("leave", "return", [last])
    return function((lower(each.field("pattern") or each) for each in declared), block(*statements, last))


def _let(node: Node) -> Term:
    pattern, value = lower(node.field("pattern") or node.field("name")), lower(node.field("value"))
    binding = placed(Term("bind", "typed" if node.field("type") else "", [pattern, value]), node)
    if otherwise := node.field("alternative"):
        return block(placed(Term("if", "", [_matches(value, pattern), NOTHING, lower(otherwise)]), node), binding)
    return binding


def _matches(value: Term, pattern: Term) -> Term:
    """The names that a pattern binds match anything."""
    for word in {each.name for each in pattern.walk() if each.kind == "name" and each.name[:1].islower()}:
        pattern = pattern.renamed(word, "_")
    return Term("operator", "matches", [value, pattern], pattern)


def _if(node: Node) -> Term:
    condition = node.field("condition") or node
    then, otherwise = lower(node.field("consequence")), lower(node.field("alternative"))
    if condition.kind() != "let_condition":
        return Term("if", "", [lower(condition), then, otherwise])
    pattern, value = lower(condition.field("pattern")), lower(condition.field("value"))
    return Term("if", "", [_matches(value, pattern), block(Term("bind", "", [pattern, value]), then), otherwise])


def _match(node: Node) -> Term:
    value = lower(node.field("value"))
    arms: list[tuple[Term | None, Term]] = []
    for arm in parts(node.field("body")):
        pattern = lower(first_part(arm.field("pattern")))
        body = block(Term("bind", "", [pattern, value]), lower(arm.field("value")))
        is_default = pattern is NOTHING or (pattern.kind == "name" and pattern.name[:1].islower())
        arms.append((None if is_default else placed(_matches(value, pattern), arm), body))
    return common.choice(NOTHING, arms)


def _struct(node: Node) -> Term:
    return Term("map", "", map(lower, parts(node.field("body"))))


def _loop(node: Node) -> Term:
    return Term("each", "", [NOTHING, name("loop"), lower(node.field("body"))])


def _leave(node: Node) -> Term:
    return Term("leave", str(node.kind()).removesuffix("_expression"), map(lower, parts(node)))


def _path(node: Node) -> Term:
    path, word = node.field("path"), field_text(node, "name")
    is_module = path is None or (path.text().islower() and "<" not in path.text())
    return name(word) if is_module else common.selection(lower(path), word)


_NOT_PARAMETERS = ("attribute_item", "self_parameter")
_WRAPPERS = "expression_statement parenthesized_expression try_expression await_expression generic_function else_clause"
_LISTS = "array_expression tuple_expression tuple_pattern slice_pattern"
_SHAPES: dict[str, Shape] = {
    **dict.fromkeys(
        (*_WRAPPERS.split(), "generic_type", "type_cast_expression", "async_block", "unsafe_block"), _inner
    ),
    **dict.fromkeys(_LISTS.split(), ("list",)),
    **dict.fromkeys(("reference_expression", "reference_pattern", "mut_pattern"), lambda node: lower(parts(node)[-1])),
    **dict.fromkeys(("integer_literal", "float_literal"), common.numeral),
    **dict.fromkeys(("string_literal", "raw_string_literal", "char_literal"), common.string),
    **dict.fromkeys(("binary_expression", "unary_expression"), lambda node: common.operation(node, lower)),
    **dict.fromkeys(("let_declaration", "const_item", "static_item"), _let),
    **dict.fromkeys(("loop_expression", "while_expression"), _loop),
    **dict.fromkeys(("return_expression", "break_expression", "continue_expression"), _leave),
    **dict.fromkeys(("empty_statement", "use_declaration", "attribute_item", "unit_expression"), common.nothing),
    "identifier": _identifier,
    "boolean_literal": common.constant,
    "block": _block,
    "scoped_identifier": _path,
    "field_expression": lambda node: Term("member", field_text(node, "field"), [lower(node.field("value"))]),
    "index_expression": ("item",),
    "call_expression": lambda node: call(lower(node.field("function")), *map(lower, parts(node.field("arguments")))),
    "tuple_struct_pattern": ("call",),
    "macro_invocation": _macro,
    "struct_expression": _struct,
    "field_initializer": lambda node: pair(field_text(node, "field"), lower(node.field("value"))),
    "shorthand_field_initializer": lambda node: pair(node.text(), name(node.text())),
    "closure_expression": _function,
    "function_item": lambda node: Term("bind", "", [name(field_text(node, "name")), _function(node)]),
    "assignment_expression": ("bind", "left", "right"),
    "if_expression": _if,
    "match_expression": _match,
    "for_expression": ("each", "pattern", "value", "body"),
}
lower: Lower = lowering(_SHAPES)
