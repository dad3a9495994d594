"""How values are named and put together in JavaScript and TypeScript."""

from interlock.languages.search.syntax import UNWRITTEN, Slots, Syntax

SYNTAX = Syntax(
    calls={"call_expression": ("function", "arguments"), "new_expression": ("constructor", "arguments")},
    members={"member_expression": ("object", "property")},
    strings={"string": "", "template_string": "template_substitution"},
    sequences=frozenset(("array", "spread_element")),
    made_of={
        **dict.fromkeys(("parenthesized_expression", "await_expression", "object", "return_statement"), ("*",)),
        **dict.fromkeys(("as_expression", "satisfies_expression", "non_null_expression"), (0,)),
        **dict.fromkeys(("unary_expression", "update_expression", "arrow_function", "function_expression"), ()),
        "statement_block": (-1,),
        "pair": ("value",),
        "subscript_expression": ("object",),
        "ternary_expression": ("consequence", "alternative"),
    },
    assignments={
        "variable_declarator": Slots("name", "value"),
        "assignment_expression": Slots("left", "right"),
        "augmented_assignment_expression": Slots("left", "right"),
        "for_in_statement": Slots("left", "right"),
        "public_field_definition": Slots("name", "value", "decorator"),
    },
    declarations={"pair": Slots("key", "value")},
    # `number` is also the only integer, so the evidence is a fraction, a parse or a column's type.
    float_type=r"""["'](?:float|double|real)\b|\bFloat\b|\.(?:FLOAT|DOUBLE|REAL)\b""",
    float_value=(
        r"^(?:[\w.]+ \+ )?(?:Number\.)?parseFloat\(|^(?:\{\s*type: )?\w+\.(?:FLOAT|DOUBLE|REAL)\b"
        r"|^(?:real|doublePrecision|double|float)\(|^(?:Number\(|\+).*\.toFixed\([1-9]\)"
    ),
    stub=rf"throw (?:new )?(?:NotImplemented|.*{UNWRITTEN})",
    stub_kinds=("throw_statement",),
    whole_imports=("import_statement",),
    aliases={
        "require(": r"(?P<alias>\b\w+)\s*=\s*require\((?P<target>[^()]{1,100}\)\.\w+)\b(?![.(])",
        "promisify": r"(?P<alias>\b\w+)\s*=\s*(?:\w+\.)?promisify\((?P<target>[^;\n]+)\)",
    },
)
