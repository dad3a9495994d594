"""Go's syntax as terms."""

from interlock.languages.nodes import Node, field_text, find_kinds, parts
from interlock.languages.testing import lowering as common
from interlock.languages.testing.lowering import Lower, Shape, first_part, lowering, part_of_kind, placed
from interlock.model.terms import (
    FALSE,
    NOTHING,
    NULL,
    Term,
    block,
    call,
    function,
    name,
    number,
    pair,
    raised,
    sequence,
    text,
)

_ZEROS = {"string": text(""), "bool": FALSE} | dict.fromkeys(("int", "int64", "uint", "float64"), number(0))


def _inner(node: Node) -> Term:
    return lower(first_part(node))


def _several(node: Node) -> Term:
    terms = [lower(part) for part in parts(node)]
    return terms[0] if len(terms) == 1 else sequence(terms)


def _function(node: Node) -> Term:
    """A `*testing.T` and a testify suite go by fixed names, whatever the function calls them."""
    parameters, handles = [], {}
    for group in parts(node.field("parameters")):
        for word in [lower(each) for each in group.field_children("name") if each.is_named()] or [name("_")]:
            is_rest = group.kind() == "variadic_parameter_declaration"
            parameters.append(Term("rest", "", [word]) if is_rest else word)
            if field_text(group, "type").lstrip("*").startswith("testing."):
                handles[word.name] = "testing.T"
    for receiver in parts(node.field("receiver")):
        if "suite" in field_text(receiver, "type").lower():
            handles[field_text(receiver, "name")] = "testify.Suite"
    lowered = function(parameters, lower(node.field("body")))
    for binding in lowered.walk() if ".New(" in node.text() else ():
        if binding.kind == "bind" and binding.parts[1].source.startswith(("assert.New(", "require.New(")):
            handles[binding.parts[0].name] = "require"
    for written, handle in handles.items():
        lowered = lowered.renamed(written, handle)
    return lowered


def _call(node: Node) -> Term:
    if node.text() == "recover()":
        return raised(NOTHING)
    return call(lower(node.field("function")), *map(lower, parts(node.field("arguments"))))


def _slice(node: Node) -> Term:
    operand, *rest = node.children()
    return Term("item", "", [lower(operand), common.bounds(rest, lower)])


def _variables(node: Node) -> Term:
    words = [lower(each) for each in node.field_children("name") if each.is_named()]
    value = lower(node.field("value")) if node.field("value") else _zero(node.field("type") or node)
    kind = "typed" if node.field("type") else ""
    return Term("bind", kind, [words[0] if len(words) == 1 else sequence(words), value])


def _zero(declared: Node) -> Term:
    """What a variable of a type starts as."""
    is_object = declared.kind() in ("struct_type", "qualified_type") or declared.text()[:1].isupper()
    return call("new", lower(declared)) if is_object else _ZEROS.get(declared.text(), NULL)


def _assignment(node: Node) -> Term:
    left, right, sign = lower(node.field("left")), lower(node.field("right")), field_text(node, "operator")
    return Term("bind", "", [left, right if sign in ("=", "") else common.signed(sign[:-1], left, right)])


def _if(node: Node) -> Term:
    branches = (lower(node.field(field)) for field in ("condition", "consequence", "alternative"))
    return block(lower(node.field("initializer")), placed(Term("if", "", branches), node))


def _for(node: Node) -> Term:
    clause, body = part_of_kind(node, "range_clause"), lower(node.field("body"))
    if clause is None:
        return common.loop(node, body)
    rows = call("enumerate", lower(clause.field("right")))
    return Term("each", "", [sequence(map(lower, parts(clause.field("left")))), rows, body])


def _switch(node: Node) -> Term:
    arms: list[tuple[Term | None, Term]] = []
    for arm in parts(node):
        if str(arm.kind()).endswith("_case"):
            label = arm.field("value") or arm.field("communication") or arm.field("type")
            arms.append((lower(label) if label else None, lower(part_of_kind(arm, "statement_list"))))
    return block(lower(node.field("initializer")), common.choice(lower(node.field("value")), arms))


def _composite(node: Node) -> Term:
    declared = node.field("type")
    value = _literal(node.field("body") or node, declared)
    is_struct = declared is not None and declared.kind() in ("type_identifier", "qualified_type", "generic_type")
    if is_struct and declared and not _fields(declared):
        return call(lower(declared), value)
    return value


def _literal(body: Node, declared: Node | None) -> Term:
    """A struct is a map with every field filled in, so that a table's rows read alike however they are written."""
    inner = declared and (declared.field("element") or declared.field("value"))
    fields = _fields(declared) if declared and not inner else {}
    entries = []
    for element, field in zip(parts(body), [*fields, *[""] * len(parts(body))], strict=False):
        if element.kind() == "keyed_element":
            key = _element(parts(element)[0], None)
            key = text(key.name) if key.kind == "name" and not inner else key
            entries.append(pair(key, _element(parts(element)[-1], inner or fields.get(key.name))))
        else:
            entries.append(pair(field, _element(element, fields[field])) if field else _element(element, inner))
    given = {entry.parts[0].name for entry in entries if entry.kind == "pair"}
    entries += [pair(field, _ZEROS.get(kind.text(), NULL)) for field, kind in fields.items() if field not in given]
    return placed(Term("map" if entries and entries[0].kind == "pair" else "list", "", entries), body)


def _element(element: Node, declared: Node | None) -> Term:
    value = first_part(element) or element
    return _literal(value, declared) if value.kind() == "literal_value" else lower(value)


def _fields(declared: Node) -> dict[str, Node]:
    """The fields of a struct that is declared in place or in the same file, with their types."""
    if declared.kind() == "pointer_type":
        return _fields(parts(declared)[0])
    if declared.kind() == "type_identifier":
        around = (block for ancestor in declared.ancestors() for block in _type_declarations(ancestor))
        found = next((spec for spec in around if field_text(spec, "name") == declared.text()), None)
        declared = (found and found.field("type")) or declared
    fields = parts(first_part(declared)) if declared.kind() == "struct_type" else []
    return {
        word.text(): field.field("type") or field
        for field in fields
        for word in field.field_children("name")
        if word.is_named()
    }


def _type_declarations(node: Node) -> list[Node]:
    if node.kind() not in ("statement_list", "source_file"):
        return []
    found = [child for child in node.named_children() if child.kind() == "type_declaration"]
    return [spec for declaration in found for spec in find_kinds(declaration, ["type_spec"])]


_BLOCKS = "block statement_list var_declaration const_declaration var_spec_list"
_SHAPES: dict[str, Shape] = {
    **dict.fromkeys(_BLOCKS.split(), ("block",)),
    **dict.fromkeys(("expression_statement", "parenthesized_expression", "defer_statement", "go_statement"), _inner),
    **dict.fromkeys(("true", "false", "nil"), common.constant),
    **dict.fromkeys(("int_literal", "float_literal"), common.numeral),
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal", "rune_literal"), common.string),
    **dict.fromkeys(("binary_expression", "unary_expression"), lambda node: common.operation(node, lower)),
    **dict.fromkeys(("function_declaration", "method_declaration", "func_literal"), _function),
    **dict.fromkeys(("short_var_declaration", "assignment_statement"), _assignment),
    **dict.fromkeys(("var_spec", "const_spec"), _variables),
    **dict.fromkeys(
        ("return_statement", "break_statement", "continue_statement"), lambda node: common.leave(node, lower)
    ),
    **dict.fromkeys(("expression_switch_statement", "type_switch_statement", "select_statement"), _switch),
    "expression_list": _several,
    "type_declaration": common.nothing,
    "selector_expression": lambda node: Term("member", field_text(node, "field"), [lower(node.field("operand"))]),
    "qualified_type": lambda node: name(field_text(node, "name")),
    "index_expression": ("item", "operand", "index"),
    "slice_expression": _slice,
    "call_expression": _call,
    "composite_literal": _composite,
    "if_statement": _if,
    "for_statement": _for,
}
lower: Lower = lowering(_SHAPES)
