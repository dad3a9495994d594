"""Rust's syntax as terms."""

import re

from interlock.languages.nodes import Node, field_text, find_kinds, line_of, parse, parts, tokens
from interlock.languages.testing import lowering as common
from interlock.languages.testing.lowering import Lower, Shape, first_part, lowering, part_of_kind, placed
from interlock.model.terms import NOTHING, NULL, Term, block, call, function, member, name, pair, sequence, text


def arguments_of(tree: Node | None) -> list[Term]:
    """The grammar leaves a macro's arguments as tokens, so they are parsed again, on the lines where they stand."""
    if tree is None:
        return []
    root = reparse(f"const _: () = f({tree.text()[1:-1]}\n);", tree)
    found = None if root.find(kind="ERROR") else root.find(kind="arguments")
    return list(map(lower, parts(found))) if found else [_argument(tree, group) for group in _groups(tree)]


def _groups(tree: Node) -> list[list[Node]]:
    """The tokens between each two commas."""
    groups: list[list[Node]] = [[]]
    for token in tree.children()[1:-1]:
        if token.text() == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return [group for group in groups if group]


def _argument(tree: Node, group: list[Node]) -> Term:
    """One of several that are not all expressions: it is parsed alone, or else kept as its words."""
    origin = tree.range().start.index
    written = tree.text()[group[0].range().start.index - origin : group[-1].range().end.index - origin]
    root = reparse(f"const _: () = {written};", group[0])
    if not root.find(kind="ERROR") and (value := parts(root)[0].field("value")):
        return lower(value)
    return placed(Term("other", "tokens", map(_word, (token for node in group for token in tokens(node)))), group[0])


def _word(token: str) -> Term:
    return text(token.strip('"')) if token[:1] in '"0123456789' else name(token)


def reparse(code: str, origin: Node) -> Node:
    """Parses code as if it stood on the line of a node."""
    return parse("\n" * (line_of(origin) - 1) + code, "rust")


def _inner(node: Node) -> Term:
    return lower(first_part(node))


def _index(node: Node) -> Term:
    owner, key = parts(node)[0], parts(node)[-1]
    is_slice = key.kind() == "range_expression" and "..=" not in key.text()
    return Term("item", "", [lower(owner), common.bounds(key.children(), lower) if is_slice else lower(key)])


def _identifier(node: Node) -> Term:
    return NULL if node.text() == "None" else name(node.text())


def _macro(node: Node) -> Term:
    title, tree = lower(node.field("macro")).title, part_of_kind(node, "token_tree")
    groups = _groups(tree) if tree and title in ("matches", "assert_matches") else []
    if tree and groups[1:]:
        matched = _matches(_argument(tree, groups[0]), *groups[1])
        return matched if title == "matches" else call("assert", matched)
    return sequence(arguments_of(tree)) if title == "vec" else call(title, *arguments_of(tree))


def _macro_rule(node: Node) -> Term:
    """A rule of `macro_rules!` as a function. One that declares a test is that test's body."""
    parameters = re.findall(r"\$(\w+)\s*:", field_text(node, "left"))
    right = node.field("right") or node
    root = reparse(f"fn f() {{{right.text()[1:-1].replace('$', '')}}}", right)
    functions = root.find_all(kind="function_item")
    body = (
        _function(functions[-1] if "#[test]" in right.text() else functions[0]) if functions else function([], NOTHING)
    )
    return function(map(name, parameters), _returned(body.parts[1]))


def _returned(last: Term) -> Term:
    if last.kind == "block" and last.parts:
        return block(*last.parts[:-1], _returned(last.parts[-1]))
    return last if last.kind in ("block", "bind", "if", "each", "leave") else Term("leave", "return", [last])


def _block(node: Node) -> Term:
    return block(*map(lower, parts(node)))


def _function(node: Node) -> Term:
    """Its last expression is what it returns."""
    declared = [each for each in parts(node.field("parameters")) if each.kind() not in _NOT_PARAMETERS]
    body = lower(node.field("body"))
    has_value = node.kind() == "closure_expression" or node.field("return_type")
    return function((lower(each.field("pattern") or each) for each in declared), _returned(body) if has_value else body)


def _let(node: Node) -> Term:
    pattern, value = lower(node.field("pattern") or node.field("name")), lower(node.field("value"))
    binding = placed(Term("bind", "typed" if node.field("type") else "", [pattern, value]), node)
    if otherwise := node.field("alternative"):
        return block(
            placed(Term("if", "", [_matches(value, node.field("pattern")), NOTHING, lower(otherwise)]), node), binding
        )
    return binding


def _matches(value: Term, *pattern: Node | None) -> Term:
    """A pattern is kept as its words. The names that it binds match anything."""
    said = [token for node in pattern if node for token in tokens(node) if token[:1].isalnum() or token[:1] in '_"']
    said = ["_" if token[:1].islower() and token not in ("true", "false") else token for token in said]
    if method := _PLAIN_PATTERNS.get(" ".join(said)):
        return call(member(value, method), at=value)
    return Term("operator", "matches", [value, call("Pattern", *map(_word, said))], value)


def _if(node: Node) -> Term:
    condition = node.field("condition") or node
    then, otherwise = lower(node.field("consequence")), lower(node.field("alternative"))
    if condition.kind() != "let_condition":
        return Term("if", "", [lower(condition), then, otherwise])
    pattern, value = lower(condition.field("pattern")), lower(condition.field("value"))
    return Term(
        "if",
        "",
        [_matches(value, condition.field("pattern")), block(Term("bind", "", [pattern, value]), then), otherwise],
    )


def _match(node: Node) -> Term:
    value = lower(node.field("value"))
    arms: list[tuple[Term | None, Term]] = []
    for arm in parts(node.field("body")):
        pattern = lower(first_part(arm.field("pattern")))
        body = block(Term("bind", "", [pattern, value]), lower(arm.field("value")))
        is_default = pattern is NOTHING or (pattern.kind == "name" and pattern.name[:1].islower())
        arms.append((None if is_default else placed(_matches(value, arm.field("pattern")), arm), body))
    return common.choice(NOTHING, arms)


def _struct(node: Node) -> Term:
    return Term("map", "", map(lower, parts(node.field("body"))))


def _path(node: Node) -> Term:
    path, word = node.field("path"), field_text(node, "name")
    is_module = path is None or (path.text().islower() and "<" not in path.text())
    return name(word) if is_module else common.selection(lower(path), word)


_PLAIN_PATTERNS = {"Ok _": "is_ok", "Err _": "is_err", "Some _": "is_some", "None": "is_none"}
_NOT_PARAMETERS = ("attribute_item", "self_parameter")
_WRAPPERS = "expression_statement parenthesized_expression await_expression generic_function else_clause"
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
    **dict.fromkeys(("loop_expression", "while_expression"), lambda node: common.loop(node, lower(node.field("body")))),
    **dict.fromkeys(
        ("return_expression", "break_expression", "continue_expression"), lambda node: common.leave(node, lower)
    ),
    **dict.fromkeys(("empty_statement", "use_declaration", "unit_expression"), common.nothing),
    "identifier": _identifier,
    "boolean_literal": common.constant,
    "block": _block,
    "scoped_identifier": _path,
    "field_expression": lambda node: Term("member", field_text(node, "field"), [lower(node.field("value"))]),
    "index_expression": _index,
    "call_expression": lambda node: call(lower(node.field("function")), *map(lower, parts(node.field("arguments")))),
    "tuple_struct_pattern": ("call",),
    "impl_item": lambda node: Term("other", "class", map(_function, find_kinds(node, ["function_item"]))),
    "try_expression": lambda node: call(member(_inner(node), "unwrap")),
    "macro_rule": _macro_rule,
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
