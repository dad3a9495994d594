"""How Rust's values are named and put together."""

from interlock.languages.search.signs import lacking, node
from interlock.languages.search.syntax import UNWRITTEN, Slots, Syntax

_PATHS = "scoped_identifier scoped_type_identifier"
_TEST_ATTRIBUTE = node(
    "attribute_item",
    r"^#\[(cfg\((all\()?test|([[:word:]]+::)?(rs)?test)[\](),]",
    stopBy=lacking(node("attribute_item line_comment")),
)

SYNTAX = Syntax(
    calls={"call_expression": ("function", "arguments"), "macro_invocation": ("macro", -1)},
    members={"field_expression": ("value", "field"), "scoped_identifier": ("path", "name")},
    strings={"string_literal": "", "raw_string_literal": ""},
    sequences=frozenset(("array_expression", "tuple_expression", "reference_expression")),
    made_of={
        **dict.fromkeys(("parenthesized_expression", "try_expression", "await_expression", "unary_expression"), ("*",)),
        **dict.fromkeys(("else_clause", "match_block", "expression_statement"), ("*",)),
        **dict.fromkeys(("reference_expression", "match_arm"), ("value",)),
        **dict.fromkeys(("type_cast_expression", "return_expression", "range_expression"), ()),
        "index_expression": (0,),
        "block": (-1,),
        "assignment_expression": ("right",),
        "if_expression": ("consequence", "alternative"),
        "match_expression": ("body",),
    },
    assignments={
        "let_declaration": Slots("pattern", "value", "type"),
        "const_item": Slots("name", "value", "type"),
        "static_item": Slots("name", "value", "type"),
        "assignment_expression": Slots("left", "right"),
        "compound_assignment_expr": Slots("left", "right"),
        "for_expression": Slots("pattern", "value"),
    },
    declarations={
        "field_declaration": Slots("name", type="type"),
        "parameter": Slots("pattern", type="type"),
        "type_item": Slots("name", type="type"),
        "struct_item": Slots("name", type="body"),
        "function_item": Slots("name", type="return_type"),
        "function_signature_item": Slots("name", type="return_type"),
    },
    float_type=r"^(?!\{|.*\bFn).*\bf(?:32|64)\b",
    float_value=r"^[^{|]*(?:\bas f(?:32|64)(?: [*/] [\w.]+)?$|::<f(?:32|64)>\(\)(?!.*\bas [iu]))",
    stub=rf"(?:todo|unimplemented)!|panic!\(.*{UNWRITTEN}",
    stub_kinds=("macro_invocation",),
    comments=("line_comment", "block_comment"),
    whole_imports=("use_declaration",),
    inline_imports=node(
        _PATHS, all=[lacking({"inside": node(_PATHS)}), lacking({"inside": node("use_declaration", stopBy="end")})]
    ),
    plain_type=r"&?(?:[iuf](?:\d+|size)|bool|Uuid)",
    test_code={"inside": node("mod_item function_item", follows=_TEST_ATTRIBUTE, stopBy="end")},
)
