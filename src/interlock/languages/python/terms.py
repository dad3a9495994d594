"""Python's syntax as terms."""

from interlock.languages.nodes import Node, field_text, parts
from interlock.languages.testing import lowering as common
from interlock.languages.testing.lowering import Lower, Shape, first_part, lowering, part_of_kind, placed
from interlock.model.terms import NOTHING, Term, block, call, function, name, pair, text


def _inner(node: Node) -> Term:
    return lower(first_part(node))


def _string(node: Node) -> Term:
    if part_of_kind(node, "interpolation") is None:
        return common.string(node)
    pieces = parts(node)[1:-1]
    return Term(
        "template",
        "",
        (
            _inner(piece) if piece.kind() == "interpolation" else text(common.unescaped(piece.text()))
            for piece in pieces
        ),
    )


def _concatenation(node: Node) -> Term:
    pieces = [lower(part) for part in parts(node)]
    if all(piece.kind == "text" for piece in pieces):
        return text("".join(piece.name for piece in pieces))
    return Term("template", "", pieces)


def _call(node: Node) -> Term:
    arguments = node.field("arguments")
    given = parts(arguments) if arguments and arguments.kind() == "argument_list" else [arguments]
    return call(lower(node.field("function")), *map(lower, given))


def _comparison(node: Node) -> Term:
    operands = [lower(part) for part in parts(node)]
    signs = [" ".join(sign.text().split()) for sign in node.children() if not sign.is_named()]
    links = [common.signed(sign, *both) for sign, *both in zip(signs, operands, operands[1:], strict=False)]
    return links[0] if len(links) == 1 else Term("operator", "and", links)


def _function(node: Node) -> Term:
    parameters = [each for each in map(_parameter, parts(node.field("parameters"))) if each is not NOTHING]
    body, parent = lower(node.field("body")), node.parent()
    decorators = parts(parent)[:-1] if parent and parent.kind() == "decorated_definition" else []
    body = Term("leave", "return", [body]) if node.kind() == "lambda" else body
    return placed(function(parameters, body, *map(_inner, decorators)), node)


def _parameter(node: Node) -> Term:
    if node.text() in ("self", "cls", "*", "/"):
        return NOTHING
    word = name(node.text().partition(":")[0].partition("=")[0].strip("* "))
    return Term("rest", "", [word]) if node.text().startswith("*") else pair(word, lower(node.field("value")))


def _definition(node: Node) -> Term:
    return Term("bind", "", [name(field_text(node, "name")), _function(node)])


def _class(node: Node) -> Term:
    """A class within a test, whose methods are callbacks."""
    members = [lower(statement) for statement in parts(node.field("body"))]
    values = [each.parts[1] if each.kind == "bind" else each for each in members]
    bases = map(lower, parts(node.field("superclasses")))
    return Term("bind", "", [name(field_text(node, "name")), Term("other", "class", [*bases, *values])])


def _assertion(node: Node) -> Term:
    """`assert all(a for b in c)` is a loop."""
    condition = _inner(node)
    generator = condition.arguments[0] if condition.title == "all" and condition.arguments else NOTHING
    if [part.name for part in generator.parts[1:]] != ["for_in_clause"]:
        return call("assert", condition)
    return Term("each", "", [*generator.parts[1].parts[:2], placed(call("assert", generator.parts[0]), node)])


def _if(node: Node) -> Term:
    chain = NOTHING
    for clause in reversed([node, *node.field_children("alternative")]):
        if clause.kind() == "else_clause":
            chain = lower(clause.field("body"))
        else:
            branches = lower(clause.field("condition")), lower(clause.field("consequence")), chain
            chain = placed(Term("if", "", branches), clause)
    return chain


def _aliased(node: Node | None) -> tuple[Term, Term]:
    """The halves of `value as pattern`."""
    if node and node.kind() == "as_pattern":
        return _inner(node), lower(first_part(node.field("alias")))
    return lower(node), NOTHING


def _with(node: Node) -> Term:
    body = lower(node.field("body"))
    for entry in reversed(parts(first_part(node))):
        body = placed(Term("with", "", [*_aliased(entry.field("value")), body]), entry)
    return body


def _try(node: Node) -> Term:
    catches = [
        placed(Term("catch", "", [*_aliased(clause.field("value")), lower(parts(clause)[-1])]), clause)
        for clause in parts(node)
        if clause.kind() == "except_clause"
    ]
    otherwise, final = (lower(part_of_kind(node, kind)) for kind in ("else_clause", "finally_clause"))
    return block(Term("try", "", [lower(node.field("body")), otherwise, *catches]), final)


_LISTS = "list tuple set expression_list pattern_list tuple_pattern list_pattern"
_SHAPES: dict[str, Shape] = {
    **dict.fromkeys(_LISTS.split(), ("list",)),
    **dict.fromkeys(("block", "else_clause", "finally_clause"), ("block",)),
    "while_statement": lambda node: NOTHING if common.never_runs(node) else block(*map(lower, parts(node))),
    **dict.fromkeys(("expression_statement", "parenthesized_expression"), _inner),
    **dict.fromkeys(("true", "false", "none"), common.constant),
    **dict.fromkeys(("integer", "float"), common.numeral),
    **dict.fromkeys(
        ("return_statement", "break_statement", "continue_statement", "yield"), lambda node: common.leave(node, lower)
    ),
    **dict.fromkeys(("pass_statement", "import_statement", "import_from_statement", "ellipsis"), common.nothing),
    **dict.fromkeys(
        ("binary_operator", "boolean_operator", "unary_operator", "not_operator"),
        lambda node: common.operation(node, lower),
    ),
    "string": _string,
    "concatenated_string": _concatenation,
    "dictionary": ("map",),
    "pair": ("pair", "key", "value"),
    "keyword_argument": lambda node: pair(field_text(node, "name"), lower(node.field("value"))),
    "attribute": lambda node: common.selection(lower(node.field("object")), field_text(node, "attribute")),
    "subscript": ("item",),
    "slice": lambda node: common.bounds(node.children(), lower),
    "call": _call,
    "await": ("await",),
    "comparison_operator": _comparison,
    "lambda": _function,
    "function_definition": _definition,
    "decorated_definition": lambda node: lower(node.field("definition")),
    "class_definition": _class,
    "assignment": ("bind", "left", "right"),
    "assert_statement": _assertion,
    "raise_statement": ("throw",),
    "if_statement": _if,
    "for_statement": ("each", "left", "right", "body"),
    "with_statement": _with,
    "try_statement": _try,
}
lower: Lower = lowering(_SHAPES)
