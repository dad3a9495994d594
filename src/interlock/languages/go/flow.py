"""How Go's values are named and put together."""

from interlock.languages.search.syntax import UNWRITTEN, Slots, Syntax

SYNTAX = Syntax(
    calls={"call_expression": ("function", "arguments")},
    members={"selector_expression": ("operand", "field")},
    strings={"interpreted_string_literal": "", "raw_string_literal": ""},
    sequences=frozenset(("composite_literal", "literal_value", "literal_element", "variadic_argument")),
    made_of={
        **dict.fromkeys(("unary_expression", "index_expression", "slice_expression"), ("operand",)),
        **dict.fromkeys(("type_conversion_expression", "type_assertion_expression"), ("operand",)),
        "parenthesized_expression": ("*",),
        "composite_literal": ("body",),
        "keyed_element": (1,),
    },
    assignments={
        "short_var_declaration": Slots("left", "right"),
        "assignment_statement": Slots("left", "right"),
        "var_spec": Slots("name", "value", "type"),
        "const_spec": Slots("name", "value", "type"),
        "range_clause": Slots("left", "right"),
    },
    declarations={
        **dict.fromkeys(
            ("field_declaration", "parameter_declaration", "type_spec", "type_alias"), Slots("name", type="type")
        ),
        **dict.fromkeys(("function_declaration", "method_declaration", "method_elem"), Slots("name", type="result")),
    },
    float_type=r"^(?!struct|interface|func).*(?:\bfloat(?:32|64)|NullFloat64)\b",
    float_value=r"^(?:strconv\.ParseFloat|float(?:32|64))\(",
    stub=rf"(?:panic\(|return .*(?:New|Errorf)\().*{UNWRITTEN}",
    stub_kinds=("expression_statement", "return_statement"),
    plain_type=r"u?int\d*|float\d+|bool|uuid\.UUID|time\.\w+",
)
