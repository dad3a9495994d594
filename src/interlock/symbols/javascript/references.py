"""JavaScript's expressions and TypeScript's types, as references."""

from interlock.languages.javascript.imports import path_argument
from interlock.languages.nodes import Node, field_text, line_of, parts, unquote
from interlock.model.code import Import
from interlock.symbols.names import AWAIT, CALL, INSTANCE, PROMISE, SUPER, UNKNOWN, Name, Reference

FUNCTIONS = frozenset(
    (
        *("function_declaration", "generator_function_declaration", "function_expression", "generator_function"),
        *("arrow_function", "method_definition"),
    )
)
SIGNATURES = frozenset(("function_signature", "method_signature", "abstract_method_signature", "function_type"))
CLASSES = frozenset(("class_declaration", "abstract_class_declaration", "class"))
WRAPPERS = frozenset(("parenthesized_expression", "non_null_expression", "satisfies_expression"))
_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
_OWN_THIS = FUNCTIONS - {"arrow_function"} | {"public_field_definition", "class_static_block"}


def reference(node: Node | None) -> Reference:
    if node is None:
        return UNKNOWN
    kind = node.kind()
    if kind in _NAMES:
        return Reference(Name(node.text(), node))
    if kind == "member_expression":
        return reference(node.field("object")).then(field_text(node, "property"))
    if kind == "nested_type_identifier":
        first, *rest = node.text().split(".")
        return Reference(Name(first, node), tuple(rest))
    if kind in ("call_expression", "new_expression"):
        return _call(node)
    if kind in ("this", "super"):
        return _this(node)
    if kind in FUNCTIONS or kind in ("class", "object"):
        return Reference(node)
    return _wrapped(node)


def typed(node: Node | None) -> Reference:
    """What a name of this type holds."""
    if node is None:
        return UNKNOWN
    kind, inner = node.kind(), parts(node)
    if kind in ("type_identifier", "nested_type_identifier"):
        return reference(node).then(INSTANCE)
    if kind in ("object_type", "function_type"):
        return Reference(node, (INSTANCE,))
    if kind == "generic_type":
        return _generic(field_text(node, "name"), inner[0], parts(inner[-1]))
    if kind == "type_query":
        return reference(inner[0])
    if kind == "this_type":
        return _this(node)
    choices = [part for part in inner if part.text() not in ("null", "undefined")]
    is_one = kind in ("type_annotation", "parenthesized_type", "union_type") and len(choices) == 1
    return typed(choices[0]) if is_one else UNKNOWN


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.kind() == keyword for child in node.children())


def key_of(node: Node | None) -> str:
    """Nothing for a computed key."""
    return "" if node is None or node.kind() == "computed_property_name" else node.text().strip("\"'")


def _generic(name: str, node: Node, arguments: list[Node]) -> Reference:
    if name == "Promise" and arguments:
        return typed(arguments[0]).then(PROMISE)
    return typed(arguments[0] if name == "Readonly" and arguments else node)


def _wrapped(node: Node) -> Reference:
    kind, inner = node.kind(), parts(node)
    if kind == "await_expression" and inner:
        return reference(inner[0]).then(AWAIT)
    if kind == "as_expression":
        return typed(inner[1]) if len(inner) > 1 else reference(inner[0])  # `as const` has no type
    if kind == "assignment_expression":
        return reference(node.field("right"))
    return reference(inner[0]) if kind in WRAPPERS and inner else UNKNOWN


def _call(node: Node) -> Reference:
    called = node.field("function") or node.field("constructor")
    name = called.text() if called else ""
    if name in ("require", "import") and (path := path_argument(node)):
        module = Reference(Import(unquote(path), "", "", line_of(path)))
        return module.then(PROMISE) if name == "import" else module
    if name == "Object.freeze":
        return reference(next(iter(parts(node.field("arguments"))), None))
    return reference(called).then(CALL)


def _this(node: Node) -> Reference:
    member, body, owner, *_ = *_from_member(node), None, None, None
    if member is None or body is None or owner is None:
        return UNKNOWN
    if body.kind() == "object":
        return Reference(body, (INSTANCE,)) if node.kind() == "this" else UNKNOWN
    if owner.kind() not in CLASSES or "(this:" in field_text(member, "parameters"):
        return UNKNOWN
    if node.kind() == "super":
        return Reference(owner, (SUPER,))
    is_static = member.kind() == "class_static_block" or has_keyword(member, "static")
    return Reference(owner, () if is_static else (INSTANCE,))


def _from_member(node: Node) -> list[Node]:
    ancestors = node.ancestors()
    return next((ancestors[depth:] for depth, around in enumerate(ancestors) if around.kind() in _OWN_THIS), [])
