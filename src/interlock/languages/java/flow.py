"""How Java's values are named and put together."""

from interlock.languages.search.signs import node
from interlock.languages.search.syntax import UNWRITTEN, Slots, Syntax

SYNTAX = Syntax(
    calls={"method_invocation": ("name", "arguments"), "object_creation_expression": ("type", "arguments")},
    members={"field_access": ("object", "field")},
    strings={"string_literal": ""},
    sequences=frozenset(("array_initializer", "array_creation_expression")),
    made_of={
        **dict.fromkeys(("cast_expression", "array_creation_expression"), ("value",)),
        **dict.fromkeys(("parenthesized_expression", "switch_block", "expression_statement"), ("*",)),
        **dict.fromkeys(("throw_statement", "unary_expression"), ()),
        "array_access": ("array",),
        "ternary_expression": ("consequence", "alternative"),
        "switch_expression": ("body",),
        "switch_rule": (-1,),
    },
    assignments={
        "variable_declarator": Slots("name", "value", "../type"),
        "assignment_expression": Slots("left", "right"),
        "enhanced_for_statement": Slots("name", "value", "type"),
        "resource": Slots("name", "value", "type"),
    },
    declarations=dict.fromkeys(("formal_parameter", "method_declaration"), Slots("name", type="type")),
    float_type=r"^(?!.*Function).*\b(?:[dD]ouble|[fF]loat)\b",
    float_value=r"^(?:Double\.parseDouble|Float\.parseFloat)\([^()]*\)$",
    stub=rf"throw new (?:UnsupportedOperation|NotImplemented|.*{UNWRITTEN})",
    stub_kinds=("throw_statement",),
    comments=("line_comment", "block_comment"),
    inline_imports=node("scoped_type_identifier field_access", r"^([a-z][a-z0-9_]*\.){2,}[A-Z][[:word:]]*$"),
    plain_type=r"int|long|short|byte|double|float|boolean|Integer|Long|Double|Boolean|BigDecimal|UUID|LocalDate\w*",
)
