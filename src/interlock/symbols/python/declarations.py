"""The names that a Python module, class or function binds."""

import re
from collections.abc import Iterator

from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, parts, unquote
from interlock.languages.python.imports import STATEMENTS, entries_of
from interlock.languages.source_file import SourceFile
from interlock.symbols.names import ANY, CALL, INSTANCE, UNKNOWN, Declaration, DeclarationKind, Reference
from interlock.symbols.python.references import annotated, decorators_of, own_class, reference

_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
_TARGET_LISTS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "list_splat_pattern")
_LITERALS = ("string", "tuple", "list", "set", "dictionary")
_GROWS = r"(?:\[.*\] *=[^=]|\.(?:update|add|append|extend|insert|setdefault)\b| *[|+]=)"
_COMPOUND_ENDINGS = ("_statement", "_clause", "block", "with_item", "decorated_definition", "ERROR")
_WRITES_OWN_NAMESPACE = (
    r"\b(?:globals|locals|vars)\(\)\s*(?:\[[^\n]*\]\s*=[^=]|\.update|\.setdefault)"
    r"|(?m:^\s{0,4}exec\()|sys\.modules(?:\[|\.get\()__name__\b"
    # A helper that is handed the namespace, or the module's name, at the top of the file.
    r"|(?m:^(?:\w.*[(,=]|\s+(?:\w+=)?)\s*globals\(\)\s*(?:[,)]|$)|^[\w.]+\(\s*__name__\s*,)"
)


def opens_scope(node: Node, child: Node, crossed: bool) -> bool:
    kind = node.kind()
    if kind in ("function_definition", "lambda"):
        return child == node.field("body")  # defaults and annotations belong to the scope outside
    if kind == "class_definition":
        return not crossed and child == node.field("body")
    return kind in _COMPREHENSIONS


def declarations(scope: Node) -> Iterator[Declaration]:
    if scope.kind() in _COMPREHENSIONS:
        for clause in parts(scope):
            yield from targets(clause.field("left") if clause.kind() == "for_in_clause" else None, UNKNOWN)
        return
    yield from _parameters(scope)
    body = scope.field("body") or scope
    for declaration in _statements(body):
        yield declaration
        if declaration.name == "__getattr__" and declaration.kind != "function":  # as `lazy_loader.attach` makes it
            yield Declaration(ANY, "import", declaration.node)
    text = body.text()
    for walrus in body.find_all(kind="named_expression") if ":=" in text else ():
        yield from targets(walrus.field("name"), reference(walrus.field("value")))
    if scope.parent() is None:
        yield from _set_from_afar(scope, text)


def targets(node: Node | None, value: Reference | None, kind: DeclarationKind = "variable") -> Iterator[Declaration]:
    if node and node.kind() == "identifier":
        yield Declaration(node.text(), kind, node, value)
    elif node and node.kind() in (*_TARGET_LISTS, "as_pattern_target"):
        for part in parts(node):
            yield from targets(part, UNKNOWN, kind)


def assigned_value(assignment: Node) -> Reference | None:
    annotation = assignment.field("type")
    if annotation and not annotation.text().endswith(("TypeAlias", "Final")):
        return annotated(annotation)
    return None if field_text(assignment, "right") == "None" else reference(assignment.field("right"))


def in_wildcard(file: SourceFile, name: str) -> bool:
    listed = file.derive(_listed_in_all)
    if listed is None:
        return "__all__" in file.text or not name.startswith("_")
    return name in listed


def _listed_in_all(file: SourceFile) -> set[str] | None:
    """None unless `__all__` is one plain list."""
    lists = file.root.find_all(pattern="__all__ = $NAMES") if file.text.count("__all__") == 1 else []
    names = lists[0]["NAMES"] if lists else None
    if names is None or names.kind() not in ("list", "tuple") or any(part.kind() != "string" for part in parts(names)):
        return None
    return {unquote(part) for part in parts(names)}


def _statements(node: Node) -> Iterator[Declaration]:
    for part in node.named_children():
        kind = str(part.kind())
        if kind in ("function_definition", "class_definition"):
            yield from _definition(part)
        elif kind in STATEMENTS:
            yield from _imports(part)
        elif kind == "assignment":
            yield from targets(part.field("left"), assigned_value(part))
            yield from _statements(part)
        else:
            yield from _other_bindings(part, kind)
            if kind.endswith(_COMPOUND_ENDINGS):
                yield from _statements(part)


def _other_bindings(node: Node, kind: str) -> Iterator[Declaration]:
    if kind in ("for_statement", "augmented_assignment"):
        yield from targets(node.field("left"), UNKNOWN)
    elif kind == "as_pattern" and (alias := node.field("alias")) and (parent := node.parent()):
        entered = reference(parts(node)[0]).then("__enter__", CALL) if parent.kind() == "with_item" else UNKNOWN
        yield from targets(next(iter(parts(alias)), alias), entered)
    elif kind == "case_pattern":
        captures = node.find_all(kind="identifier", regex="^[a-z_]")
        yield from (Declaration(name.text(), "parameter", name) for name in captures)
    elif kind == "type_alias_statement" and (name := node.find(kind="identifier")):
        yield Declaration(name.text(), "type", name)


def _definition(node: Node) -> Iterator[Declaration]:
    name = node.field("name") or node
    kind: DeclarationKind = "class" if node.kind() == "class_definition" else "function"
    # The implementation speaks for its overloads, and the getter for its property.
    is_part = any(mark.text().endswith(("overload", ".setter", ".deleter")) for mark in decorators_of(node))
    yield Declaration(name.text(), kind, name, None if is_part else Reference(node))
    if name.text() in ("__getattr__", "__getattribute__"):
        yield from (Declaration(served, "import", name) for served in _served_by(node))


def _served_by(fallback: Node) -> list[str]:
    """The names that a `__getattr__` answers for. That is any, unless it picks them out and refuses the rest."""
    *statements, last = parts(fallback.field("body")) or [fallback]
    answering = [statement for statement in statements if statement.find(kind="return_statement")]
    tests = [part.field("condition") for one in answering for part in (one, *one.field_children("alternative"))]
    if not last.text().startswith("raise AttributeError") or not all(tests):
        return [ANY]
    listed = [_compared_with(test) for test in tests if test]
    return (
        [unquote(string) for node in listed if node for string in node.find_all(kind="string")]
        if all(listed)
        else [ANY]
    )


def _compared_with(test: Node) -> Node | None:
    """The literal in `name == "old"` or `name in _MOVED`."""
    if not re.match(r"\w+ (?:==|in) ", test.text()) or test.kind() != "comparison_operator":
        return None
    other: Node | None = parts(test)[-1]
    if other and other.kind() == "identifier":
        module = test.ancestors()[-1]
        tables = module.find_all(kind="assignment", has={"field": "left", "regex": f"^{other.text()}$"})
        is_fixed = len(tables) == 1 and not re.search(rf"\b{other.text()}{_GROWS}", module.text())
        other = tables[0].field("right") if is_fixed else None
    if other is None or other.kind() not in _LITERALS:
        return None
    entries = [other] if other.kind() == "string" else [part.field("key") or part for part in parts(other)]
    return other if all(entry.kind() == "string" and "{" not in entry.text() for entry in entries) else None


def _imports(statement: Node) -> Iterator[Declaration]:
    for entry, imported in entries_of(statement):
        if imported.name == "*":
            yield Declaration(ANY, "import", entry, Reference(imported._replace(name="")))
        elif imported.name or entry.kind() == "aliased_import":
            yield Declaration(imported.alias, "import", entry, Reference(imported))
        else:
            package = imported.module.partition(".")[0]
            yield Declaration(package, "import", entry, Reference(imported._replace(module=package)))


def _parameters(function: Node) -> Iterator[Declaration]:
    for position, parameter in enumerate(parts(function.field("parameters"))):
        name = parameter.text().partition(":")[0].partition("=")[0].strip()
        annotation = parameter.field("type")
        value = annotated(annotation) if annotation and name[:1] != "*" else UNKNOWN
        if position == 0 and name in ("self", "cls") and _is_method(function):
            value = own_class(function).then(INSTANCE) if name == "self" else own_class(function)
        yield Declaration(name.lstrip("*"), "parameter", parameter, value)


def _is_method(function: Node) -> bool:
    around = enclosing(function, ("function_definition", "class_definition"))
    return around is not None and around.kind() == "class_definition"


def _set_from_afar(module: Node, text: str) -> Iterator[Declaration]:
    """What functions bind with `global`, and whatever the module writes into its own namespace."""
    for statement in find_kinds(module, ("global_statement",)) if "global " in text else ():
        yield from (Declaration(name.text(), "parameter", name) for name in parts(statement))
    if any(word in text for word in ("s()", "exec(", "__name__")) and re.search(_WRITES_OWN_NAMESPACE, text):
        yield Declaration(ANY, "import", module)
