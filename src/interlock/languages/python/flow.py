"""How Python's values are named and put together."""

from interlock.languages.search.signs import field, node
from interlock.languages.search.syntax import UNWRITTEN, Slots, Syntax

_IMPORTS_BY_NAME = node("call", has=field("function", r"(^|\.)(import_module|__import__)$"))

SYNTAX = Syntax(
    calls={"call": ("function", "arguments")},
    members={"attribute": ("object", "attribute")},
    strings={"string": "interpolation"},
    sequences=frozenset(("list", "tuple", "set", "list_splat")),
    made_of={
        **dict.fromkeys(("parenthesized_expression", "concatenated_string", "await", "boolean_operator"), ("*",)),
        **dict.fromkeys(("generator_expression", "list_comprehension", "set_comprehension"), ("body",)),
        **dict.fromkeys(("subscript", "pair", "keyword_argument", "named_expression"), ("value",)),
        "dictionary": ("*",),
        "conditional_expression": (0, 2),
    },
    assignments={
        "assignment": Slots("left", "right", "type"),
        "augmented_assignment": Slots("left", "right"),
        "named_expression": Slots("name", "value"),
        "for_statement": Slots("left", "right"),
        "for_in_clause": Slots("left", "right"),
        "as_pattern": Slots("alias", 0),
    },
    declarations={
        "typed_parameter": Slots(0, type="type"),
        "typed_default_parameter": Slots("name", type="type"),
        "default_parameter": Slots("name", "value"),
        "function_definition": Slots("name", type="return_type"),
        "keyword_argument": Slots("name", "value"),
    },
    float_type=r"^(?!.*Callable).*\b(?:(?:con)?float(?:32|64)?|(?:Positive|NonNegative|Strict)Float)\b",
    float_value=(
        r"^(?:round\(|sum\()?float\(|^[\w.]*Float(?:Field)?\(|^NewType\(.*\bfloat\b|^float$"
        r"|^[\w.]*(?:Column|mapped_column)\([^()]*\b(?:Float|FLOAT|Double|DOUBLE\w*|REAL)\b"
    ),
    stub=rf"raise (?:NotImplemented|\w+\(.*{UNWRITTEN})",
    stub_kinds=("raise_statement",),
    aliases={"YAML(": r"(?P<alias>\b\w+) = (?P<target>[\w.]*YAML)\("},
    whole_imports=("import_from_statement",),
    inline_imports=node("string", nthChild=1, inside={"inside": _IMPORTS_BY_NAME}),
)
