"""Finds where a name gets its value, within one file of Python, JavaScript, TypeScript or Go."""

from collections import defaultdict
from typing import Literal, NamedTuple

from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, is_field, parts
from interlock.languages.source_file import SourceFile

FUNCTIONS = frozenset(
    ("function_definition", "lambda", "function_declaration", "method_declaration", "func_literal")
) | {"function_expression", "arrow_function", "method_definition"}
CLASSES = frozenset(("class_definition", "class_declaration", "abstract_class_declaration", "type_spec"))
_SCOPES = FUNCTIONS | CLASSES
_BLOCKS = ("block", "statement_block", "for_in_statement", "for_statement", "switch_case", "expression_case")
_NAME_KINDS = {
    "python": "identifier",
    "javascript": "identifier property_identifier private_property_identifier type_identifier "
    "shorthand_property_identifier shorthand_property_identifier_pattern",
    "go": "identifier field_identifier type_identifier",
}
_ASSIGNMENTS = {
    "assignment": ("left", "right"),
    "assignment_expression": ("left", "right"),
    "augmented_assignment": ("left", ""),
    "augmented_assignment_expression": ("left", ""),
    "named_expression": ("name", "value"),
    "variable_declarator": ("name", "value"),
    "public_field_definition": ("name", "value"),
    "enum_assignment": ("name", "value"),
    "const_spec": ("name", "value"),
    "var_spec": ("name", "value"),
    "field_declaration": ("name", ""),
}
"""The fields that hold the name and its value."""
_LOOPS = ("for_statement", "for_in_clause", "for_in_statement")
_PARAMETERS = frozenset(("typed_parameter", "default_parameter", "typed_default_parameter", "parameter_declaration"))
_PARAMETERS |= {"required_parameter", "optional_parameter"}
_UNPACKINGS = ("pattern_list", "tuple_pattern", "array_pattern", "list_splat_pattern", "dictionary_splat_pattern")
_HANDS_ON_ITS_CONTENT = ("then", "map", "flatMap", "forEach", "filter", "find", "some", "every")


class Bound(NamedTuple):
    """One place at which a name is given a value."""

    at: Node
    how: Literal["value", "element", "parameter", "definition"] = "value"
    """An `element` is what a loop or a callback takes from `value`. A parameter's `value` is its default."""
    value: Node | None = None
    annotation: Node | None = None
    key: str = ""
    """The member of `value` that a pattern takes."""
    is_member: bool = False


class _ScopedBound(NamedTuple):
    bound: Bound
    scope: range
    block: range
    is_block_scoped: bool
    end: int


def is_readable(file: SourceFile) -> bool:
    return file.language is not None and file.language.name in _NAME_KINDS and not file.excess


def mentions(file: SourceFile, name: str) -> list[Node]:
    """Return each node that spells a name, as a variable, a member, a key or a type."""
    return names_in(file).get(name, []) if name in file.text else []


def names_in(file: SourceFile) -> dict[str, list[Node]]:
    return file.derive(_names)


def binding_at(file: SourceFile, name: str, use: Node) -> Bound | None:
    """Return what a name means at a place. Where that depends on the path taken, the binding has no value."""
    place = span(use).start
    visible = [each for each in file.derive(_bindings, name) if not each.bound.is_member and place in each.scope]
    visible = [each for each in visible if place in each.block or not each.is_block_scoped]
    if not visible:
        return None
    scope = min((each.scope for each in visible), key=len)
    own = [each for each in visible if each.scope == scope]
    earlier = [each for each in own if each.end <= place]
    is_direct = _scope_of(use, file) == scope
    if len(own) == 1 and (earlier or not is_direct or own[0].bound.how != "value"):
        return own[0].bound
    if is_direct and earlier and place in earlier[-1].block:
        return earlier[-1].bound
    return _merged([each.bound for each in own])


def top_level_binding(file: SourceFile, name: str) -> Bound | None:
    whole = _scope_of(file.root, file)
    return _merged([each.bound for each in file.derive(_bindings, name) if each.scope == whole])


def member_binding(file: SourceFile, owner: Node, name: str) -> Bound | None:
    """Return a class's field, attribute or method."""
    found = [each for each in file.derive(_bindings, name) if each.bound.is_member and each.scope == span(owner)]
    return _merged([each.bound for each in found])


def parameters_of(function: Node) -> list[Bound]:
    listed = parts(function.field("parameters")) or function.field_children("parameter")
    names = (each.field_children("name") or [each.field("pattern") or (parts(each) or [each])[0]] for each in listed)
    found = (bound_by(name) for group in names for name in group if name.text() not in ("self", "cls"))
    return [each for each in found if each]


def span(node: Node) -> range:
    where = node.range()
    return range(where.start.index, where.end.index)


def _merged(bounds: list[Bound]) -> Bound | None:
    """Return the one binding that gives a value, or else one that says only what they all have in common."""
    empty = ("None", "null", "undefined", "nil")
    given = [each for each in bounds if not (each.value.text() in empty if each.value else _only_declares(each))]
    annotation = next((each.annotation for each in bounds if each.annotation), None)
    if len(given) == 1:
        return given[0]._replace(annotation=annotation)
    return Bound(bounds[0].at, annotation=annotation) if bounds else None


def _only_declares(bound: Bound) -> bool:
    parent = bound.at.parent()
    return parent is not None and bool(_ASSIGNMENTS.get(parent.kind(), ("", ""))[1])


def _names(file: SourceFile) -> dict[str, list[Node]]:
    assert file.language is not None
    found = defaultdict(list)
    for node in find_kinds(file.root, _NAME_KINDS[file.language.name].split()):
        found[node.text()].append(node)
    return dict(found)


def _scope_of(node: Node, file: SourceFile) -> range:
    scope = enclosing(node, _SCOPES)
    return span(scope) if scope else range(len(file.text) + 1)


def _bindings(file: SourceFile, name: str) -> list[_ScopedBound]:
    found = []
    for bound in filter(None, map(bound_by, mentions(file, name))):
        parent = bound.at.parent()
        assert parent is not None
        start = parent if bound.how == "definition" else bound.at
        owner, holder = enclosing(start, CLASSES), enclosing(start, _SCOPES)
        scope, block = _scope_of(start, file), enclosing(start, _BLOCKS)
        end = span(bound.value or bound.at).stop if bound.how != "definition" else 0
        is_field_too = parent.kind() in _PARAMETERS and parent.text().startswith(("private", "public", "readonly"))
        if owner and (bound.is_member or is_field_too or holder == owner):
            found.append(_ScopedBound(bound._replace(is_member=True), span(owner), scope, False, end))
        if not bound.is_member and not (owner and holder == owner):
            is_block_scoped = parent.kind() == "variable_declarator"
            found.append(_ScopedBound(bound, scope, span(block) if block else scope, is_block_scoped, end))
    return found


def bound_by(name: Node) -> Bound | None:
    """Return the binding that a node makes, if it is a name that is given a value."""
    parent = name.parent()
    kind = parent.kind() if parent else ""
    if parent is None:
        return None
    if kind in ("attribute", "member_expression"):
        is_own = field_text(parent, "object") in ("self", "this") and not is_field(parent, "object", name)
        assigned = _assigned(parent) if is_own else None
        return assigned and assigned._replace(at=name, is_member=True)
    if kind in _SCOPES and is_field(parent, "name", name):
        return Bound(name, "definition", parent)
    if kind in _LOOPS and is_field(parent, "left", name):
        return Bound(name, "element", parent.field("right"))
    if kind == "as_pattern_target":
        return Bound(name, value=parts(parent.parent())[0])
    if kind == "expression_list":
        return _listed(name, parent)
    if kind in _UNPACKINGS:
        return Bound(name)
    return _assigned(name) or _parameter(name, parent) or _destructured(name, parent)


def _assigned(target: Node) -> Bound | None:
    parent = target.parent()
    left, right = _ASSIGNMENTS.get(parent.kind(), ("", "")) if parent else ("", "")
    if parent is None or not left or not is_field(parent, left, target):
        return None
    return Bound(target, value=parent.field(right) if right else None, annotation=parent.field("type"))


def _listed(name: Node, names: Node) -> Bound | None:
    """Return the binding of one of the names on the left of a Go assignment."""
    statement = names.parent()
    if statement is None or not is_field(statement, "left", names):
        return None
    index = parts(names).index(name)
    if statement.kind() == "range_clause":
        return Bound(name, "element", statement.field("right")) if index else Bound(name)
    values = parts(statement.field("right")) if field_text(statement, "operator") in ("", "=") else []
    return Bound(name, value=values[index] if index < len(values) else None)


def _parameter(name: Node, parent: Node) -> Bound | None:
    is_bare = parent.kind() in ("parameters", "lambda_parameters") or is_field(parent, "parameter", name)
    if not is_bare and (parent.kind() not in _PARAMETERS or is_field(parent, "value", name)):
        return None
    annotation = None if is_bare else parent.field("type")
    function = enclosing(name, FUNCTIONS)
    arguments = function.parent() if function else None
    call = arguments.parent() if arguments and arguments.kind() == "arguments" else None
    callee = call.field("function") if call and parts(arguments)[0] == function else None
    is_first = is_bare or parts(parent.parent())[0] == parent
    if callee and is_first and field_text(callee, "property") in _HANDS_ON_ITS_CONTENT:
        return Bound(name, "element", callee.field("object"), annotation)
    return Bound(name, "parameter", None if is_bare else parent.field("value"), annotation)


def _destructured(name: Node, parent: Node) -> Bound | None:
    is_renamed = parent.kind() == "pair_pattern" and is_field(parent, "value", name)
    if not is_renamed and name.kind() != "shorthand_property_identifier_pattern":
        return None
    pattern = parent.parent() if is_renamed else parent
    whole = bound_by(pattern) if pattern and pattern.kind() == "object_pattern" else None
    if whole is None or whole.key or whole.how == "parameter":
        return Bound(name)
    return Bound(name, whole.how, whole.value, key=field_text(parent, "key") if is_renamed else name.text())
