"""Python's expressions and annotations, as references."""

import re

from interlock.languages.nodes import Node, enclosing, field_text, parts
from interlock.symbols.names import AWAIT, CALL, INSTANCE, SUPER, UNKNOWN, Name, Reference

_SAME_AS_ARGUMENT = r"(?:\w+\.)?(?:Optional|Final|ClassVar|Annotated)\[([\w.]+)(?:,.*)?\]"


def reference(node: Node | None) -> Reference:
    if node is None:
        return UNKNOWN
    kind = node.kind()
    if kind == "identifier":
        return Reference(Name(node.text(), node))
    if kind == "attribute":
        return _attribute(node)
    if kind == "call":
        return _call(node)
    if kind == "await":
        return reference(_only_part(node)).then(AWAIT)
    if kind == "assignment":
        return reference(node.field("right"))
    return reference(_only_part(node)) if kind == "parenthesized_expression" else UNKNOWN


def annotated(annotation: Node) -> Reference:
    """What a name with this annotation holds. It goes by the text, since an annotation may be a string."""
    text = re.sub(r"[\s\"']|\|\s*None\b|\bNone\s*\|", "", annotation.text())
    if wrapped := re.fullmatch(_SAME_AS_ARGUMENT, text):
        text = wrapped[1]
    if re.fullmatch(r"(?:\w+\.)?Self", text):
        return own_class(annotation).then(INSTANCE)
    if not (named := re.fullmatch(r"([\w.]+)(?:\[[^|]*\])?", text)):
        return UNKNOWN
    first, *rest = named[1].split(".")
    return Reference(Name(first, annotation), (*rest, INSTANCE))


def own_class(node: Node) -> Reference:
    return Reference(enclosing(node, ("class_definition",)))


def decorators_of(definition: Node) -> list[Node]:
    parent = definition.parent()
    decorators = parts(parent)[:-1] if parent and parent.kind() == "decorated_definition" else []
    return [expression for decorator in decorators for expression in parts(decorator)]


def keywords_of(arguments: Node | None) -> dict[str, str]:
    pairs = (part for part in parts(arguments) if part.kind() == "keyword_argument")
    return {field_text(pair, "name"): field_text(pair, "value") for pair in pairs}


def _attribute(node: Node) -> Reference:
    owner, name = reference(node.field("object")), field_text(node, "attribute")
    if name == "__init__" and owner.steps[-1:] == (SUPER,):
        return owner  # calling it builds the base, whose `__init__` may be a generated one
    return own_class(node) if node.text() == "self.__class__" else owner.then(name)


def _call(node: Node) -> Reference:
    called = field_text(node, "function")
    if called == "super":
        start = parts(node.field("arguments"))[:1]
        return (reference(start[0]) if start else own_class(node)).then(SUPER)
    if called == "type" and field_text(node, "arguments") == "(self)":
        return own_class(node)
    return reference(node.field("function")).then(CALL)


def _only_part(node: Node) -> Node | None:
    return next(iter(parts(node)), None)
