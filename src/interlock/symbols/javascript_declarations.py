"""What JavaScript and TypeScript code declares: the names of each scope, exports, functions and classes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from interlock.languages.catalogue import language_named
from interlock.languages.definitions import imports_in, signature_of
from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, is_field, line_of, parts, unquote
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import, Parameter
from interlock.symbols.names import (
    ANY,
    AWAIT,
    CALL,
    DEFAULT,
    INSTANCE,
    PROMISE,
    SUPER,
    UNKNOWN,
    WHOLE,
    BindingKind,
    ClassInfo,
    FunctionInfo,
    NameBinding,
    Reference,
    ScopedName,
    as_scope,
)

_JAVASCRIPT = language_named("javascript")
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

VARIABLES = ("lexical_declaration", "variable_declaration")
_HAVE_PARAMETERS = FUNCTIONS | SIGNATURES | {"call_signature", "construct_signature", "constructor_type"}
_BLOCKS = frozenset(("statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause"))
_HOLDERS = ("export_statement", "ambient_declaration", "expression_statement", "switch_case", "switch_default", "ERROR")
_NAMED: dict[str, BindingKind] = {
    **dict.fromkeys(("function_declaration", "generator_function_declaration", "function_signature"), "function"),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration", "enum_declaration"), "class"),
    **dict.fromkeys(("internal_module", "module"), "module"),
    "interface_declaration": "type",
}

_EXPORTS = r"(?:module\.)?exports"
_AN_EXPORT = rf"^(?:module\.exports|{_EXPORTS}\.[\w$]+)$"
_FILLED_BY_A_CALL = rf"[(,]\s*{_EXPORTS}\s*[,)]|\b{_EXPORTS}\[|(?<!\bexports) = {_EXPORTS}\s*(?:;|\n|=)"

PROMISED = r"Promise|Thenable|Async|Awaitable|^(?:any|unknown|[A-Z])$"
TYPED_ENDINGS = (".ts", ".tsx", ".mts", ".cts")
_TESTING_OPERATORS = ("||", "&&", "??", "==", "!=", "===", "!==", "instanceof", "!", "typeof", "||=", "??=", "=")
_NEEDING_A_VALUE = (
    *("member_expression", "subscript_expression", "call_expression", "new_expression", "binary_expression"),
    *("template_substitution", "augmented_assignment_expression", "for_in_statement", "spread_element"),
)
_NOT_A_PROMISE = (
    "object",
    "array",
    "string",
    "number",
    "true",
    "false",
    "null",
    "template_string",
    "binary_expression",
)

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "property_signature", "pair", "enum_assignment")
_OF_ANY_OBJECT = ("constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty")
_OF_A_CLASS = (*_OF_ANY_OBJECT, "prototype", "call", "apply", "bind")
_OF_AN_ERROR = ("name", "message", "stack", "cause")
_SETS_ANY_MEMBER = r"Object\.(?:assign|defineProperty|defineProperties)\(\s*this\b|\bthis\[[^\]]+\]\s*=[^=]|new Proxy\("


def reference(node: Node | None) -> Reference:
    """Return an expression as a reference."""
    if node is None:
        return UNKNOWN
    kind = node.kind()
    if kind in _NAMES:
        return Reference(ScopedName(node.text(), node))
    if kind == "member_expression":
        return reference(node.field("object")).then(field_text(node, "property"))
    if kind == "nested_type_identifier":
        first, *rest = node.text().split(".")
        return Reference(ScopedName(first, node), tuple(rest))
    if kind in ("call_expression", "new_expression"):
        return _call(node)
    if kind in ("this", "super"):
        return _this(node)
    if kind in FUNCTIONS or kind in ("class", "object"):
        return Reference(node)
    return _wrapped(node)


def typed(node: Node | None) -> Reference:
    """Return what a name of this type holds."""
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
    """Return a property's name, or nothing if it is computed."""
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


def opens_scope(node: Node, child: Node) -> bool:
    kind = node.kind()
    return kind in _BLOCKS or (kind in _HAVE_PARAMETERS and child != node.field("name")) or _is_generic(node)


def declarations(scope: Node) -> Iterator[NameBinding]:
    """Yield the names that a file, function or block binds."""
    kind = scope.kind()
    for parameter in parts(scope.field("type_parameters")):
        yield NameBinding(field_text(parameter, "name"), "parameter", parameter)
    if kind in _HAVE_PARAMETERS:
        yield from _parameters(scope)
    elif kind in ("for_in_statement", "catch_clause"):
        yield from pattern(scope.field("left") or scope.field("parameter"), UNKNOWN, "parameter")
    elif not _is_generic(scope):
        yield from without_implementations([found for part in parts(scope) for found in declared_by(part, scope)])


def declared_by(node: Node, scope: Node) -> Iterator[NameBinding]:
    kind, name = str(node.kind()), node.field("name")
    if kind in _NAMED and name:
        yield NameBinding(name.text(), _NAMED[kind], name, Reference(node))
    elif kind == "type_alias_declaration" and name:
        yield NameBinding(name.text(), "type", name, typed(node.field("value")))
    elif kind == "import_statement":
        for entry, imported in named_imports(node):
            yield NameBinding(imported.alias, "import", entry, Reference(imported))
    elif kind in VARIABLES:
        for declarator in parts(node):
            yield from _variable(declarator, None if node.text().startswith("const") else scope)
    elif kind in _HOLDERS:
        for part in parts(node):
            yield from declared_by(part, scope)


def pattern(node: Node | None, value: Reference | None, kind: BindingKind) -> Iterator[NameBinding]:
    if node is None:
        return
    if node.kind() in ("identifier", "shorthand_property_identifier_pattern"):
        yield NameBinding(node.text(), kind, node, value)
    elif node.kind() == "object_pattern":
        for entry in parts(node):
            is_plain = entry.kind() in ("pair_pattern", "shorthand_property_identifier_pattern")
            key = key_of(entry.field("key") or entry) if is_plain else ""
            yield from pattern(entry.field("value") or entry, value.then(key) if value and key else UNKNOWN, kind)
    elif left := node.field("left"):
        yield from pattern(left, UNKNOWN, kind)
    elif node.kind() in ("array_pattern", "rest_pattern"):
        for part in parts(node):
            yield from pattern(part, UNKNOWN, kind)


def without_implementations(declared: list[NameBinding]) -> Iterator[NameBinding]:
    """Yield the declarations, with no value for an overloaded function's body: callers see only its signatures."""
    overloaded = {found.name for found in declared if _is_signature(found)}
    for found in declared:
        is_hidden = found.name in overloaded and found.kind == "function" and not _is_signature(found)
        yield found._replace(value=None) if is_hidden else found


def _is_signature(declaration: NameBinding) -> bool:
    parent = declaration.node.parent()
    return parent is not None and parent.kind() in ("function_signature", "method_signature")


def _is_generic(node: Node) -> bool:
    is_type = node.kind() in CLASSES or node.kind() in ("interface_declaration", "type_alias_declaration")
    return is_type and node.field("type_parameters") is not None


def _variable(declarator: Node, assignable_in: Node | None) -> Iterator[NameBinding]:
    name, annotation, value = declarator.field("name"), declarator.field("type"), declarator.field("value")
    if annotation:
        yield from pattern(name, typed(annotation), "variable")
        return
    yield from pattern(name, reference(value) if value and value.text() != "null" else None, "variable")
    for target, assigned in _assignments_in(assignable_in).get(name.text(), ()) if name and assignable_in else ():
        yield NameBinding(target.text(), "parameter", target, reference(assigned))


@lru_cache(maxsize=1)  # a bundle declares thousands of variables in one scope
def _assignments_in(scope: Node) -> dict[str, list[tuple[Node, Node | None]]]:
    """Return, by name, the target and the value of each assignment to a variable."""
    found: dict[str, list[tuple[Node, Node | None]]] = {}
    for assignment in scope.find_all(kind="assignment_expression"):
        if (target := assignment.field("left")) and target.kind() == "identifier":
            found.setdefault(target.text(), []).append((target, assignment.field("right")))
    return found


def _parameters(function: Node) -> Iterator[NameBinding]:
    if function.kind() == "function_expression" and (name := function.field("name")):
        yield NameBinding(name.text(), "function", name, Reference(function))
    yield from pattern(function.field("parameter"), UNKNOWN, "parameter")
    for parameter in parts(function.field("parameters")):
        yield from pattern(parameter.field("pattern"), typed(parameter.field("type")), "parameter")


def exports(file: SourceFile) -> Iterator[NameBinding]:
    """Yield what a file gives its importers, as an ES module or through CommonJS."""
    statements = parts(file.root)
    yield from exported_by(statements, file.root)
    if "exports" in file.text:
        yield from _common_js(file)
    if file.path.endswith((".d.ts", ".d.mts", ".d.cts")):  # there, a declaration needs no `export`
        ambient = (part for part in statements if part.kind() != "export_statement")
        yield from (found for part in ambient for found in declared_by(part, file.root) if found.kind != "import")


def exported_by(statements: list[Node], scope: Node) -> Iterator[NameBinding]:
    exporting = (statement for statement in statements if statement.kind() == "export_statement")
    return without_implementations([found for statement in exporting for found in _exported(statement, scope)])


def _exported(statement: Node, scope: Node) -> Iterator[NameBinding]:
    is_default = has_keyword(statement, "default")
    if statement.field("source"):
        for entry, imported in named_imports(statement):
            value = Reference(imported._replace(name="") if imported.name == "*" else imported)
            yield NameBinding(imported.alias or ANY, "import", entry, value)
    elif declaration := statement.field("declaration"):
        yield from (found._replace(name=DEFAULT) if is_default else found for found in declared_by(declaration, scope))
    elif is_default or has_keyword(statement, "="):
        yield NameBinding(DEFAULT if is_default else WHOLE, "import", statement, reference(parts(statement)[-1]))
    else:
        for entry in (entry for clause in parts(statement) for entry in parts(clause)):
            name = field_text(entry, "name")
            yield NameBinding(field_text(entry, "alias") or name, "import", entry, Reference(ScopedName(name, entry)))


def _common_js(file: SourceFile) -> Iterator[NameBinding]:
    for assignment in file.root.find_all(kind="assignment_expression", has={"field": "left", "regex": _AN_EXPORT}):
        target, value = field_text(assignment, "left"), assignment.field("right")
        if target == "module.exports":
            yield NameBinding(WHOLE, "import", assignment, reference(value))
        else:
            is_alias = value is not None and value.kind() == "identifier"
            name = target.rpartition(".")[2]
            yield NameBinding(name, "import" if is_alias else "variable", assignment, reference(value))
            yield NameBinding(DEFAULT, "import", assignment, None)  # an ES module may import the lot
    if re.search(_FILLED_BY_A_CALL, file.text) and re.search(r"\bmodule\.exports\b|\bexports\.", file.text):
        yield NameBinding(ANY, "import", file.root)


def describe_function(file: SourceFile, node: Node) -> FunctionInfo:
    """Return how a function may be called."""
    is_compiled = file.path.endswith(TYPED_ENDINGS)
    signature, body, returned = signature_of(node, _JAVASCRIPT), node.field("body"), _returned(node)
    parameters = [
        parameter._replace(optional=True) if _can_be_left_out(parameter, None if is_compiled else body) else parameter
        for parameter in signature.parameters
        if parameter.name != "this"
    ]
    if is_compiled and "defaultProps" not in file.text:
        parameters = [each._replace(required_keys=_required_keys(file, node, each)) for each in parameters]
    reads_arguments = not is_compiled and body is not None and re.search(r"\barguments\b", body.text())
    only_promises = signature.returns.startswith("Promise<") and "|" not in signature.returns.split(">")[-1]
    is_async = signature.is_async or only_promises
    annotation = node.field("return_type")
    return FunctionInfo(
        None if reads_arguments else signature._replace(parameters=tuple(parameters), is_async=is_async),
        (typed(annotation),) if annotation else tuple(reference(value) for value in returned),
        is_property=has_keyword(node, "get"),
        claims_override=has_keyword(node, "override_modifier"),
        may_return_awaitable=(
            re.search(PROMISED, signature.returns) is not None
            if annotation
            else any(value.kind() not in _NOT_A_PROMISE for value in returned)
        ),
    )


def _required_keys(file: SourceFile, function: Node, parameter: Parameter) -> tuple[str, ...]:
    """Return the keys that a parameter's type requires, if it is written in place or declared once in this file."""
    name = parameter.type
    if parameter.kind == "rest" or not (name.startswith("{") or (name.isidentifier() and name[0].isupper())):
        return ()
    if name.startswith("{"):
        annotations = (each.field("type") for each in parts(function.field("parameters")))
        types = [each for annotation in annotations for each in parts(annotation)]
        body = next((each for each in types if each.text().split() == name.split()), None)
    else:
        scopes = (function, *function.ancestors())
        is_a_variable = any(name in re.findall(r"\w+", field_text(scope, "type_parameters")) for scope in scopes)
        body = None if is_a_variable else file.derive(_object_types).get(name)
    members = parts(body) if body and body.kind() in ("object_type", "interface_body") else []
    keys = {key_of(member.field("name")) for member in members if _is_required(member, True)}
    return tuple(sorted(keys - {"", *_OF_ANY_OBJECT}))


def _object_types(file: SourceFile) -> dict[str, Node | None]:
    """Return the body of each interface and type alias at the top of a file. A name that is declared twice has none."""
    found: dict[str, Node | None] = {}
    for node in find_kinds(file.root, ("interface_declaration", "type_alias_declaration")):
        name, is_at_top = field_text(node, "name"), enclosing(node, ("statement_block",)) is None
        found[name] = (node.field("body") or node.field("value")) if is_at_top and name not in found else None
    return found


def _returned(function: Node) -> list[Node]:
    body = function.field("body")
    if body is None or body.kind() != "statement_block":
        return [body] if body else []
    own = (node for node in body.find_all(kind="return_statement") if enclosing(node, FUNCTIONS) == function)
    return [value for statement in own for value in parts(statement)]


def _can_be_left_out(parameter: Parameter, unchecked_body: Node | None) -> bool:
    """Return whether a call may omit a parameter.

    With no compiler, an argument is needed only if the body works on it and never tests whether it is there.
    """
    if unchecked_body is None or not parameter.name.replace("$", "_").isidentifier():
        return "void" in parameter.type.split(" | ")
    uses = occurrences(unchecked_body, ("identifier", "shorthand_property_identifier"), [parameter.name])
    return any(map(_is_tested, uses)) or not any(map(_is_needed, uses))


def _is_tested(use: Node) -> bool:
    parent, grandparent, *_ = use.ancestors()
    operator = "=" if is_field(parent, "left", use) and parent.kind() == "assignment_expression" else ""
    return (
        (operator or field_text(parent, "operator")) in _TESTING_OPERATORS
        or is_field(parent, "condition", use)
        or (is_field(grandparent, "condition", parent) and parent.kind() == "parenthesized_expression")
        or parent.text().startswith(f"{use.text()}?.")
        or (
            parent.kind() == "arguments"
            and re.search(r"(?:^|\.)is[A-Z]", field_text(grandparent, "function")) is not None
        )
    )


def _is_needed(use: Node) -> bool:
    parent, grandparent, *_ = use.ancestors()
    if parent.kind() == "spread_element":
        return grandparent.kind() != "object"
    return parent.kind() in _NEEDING_A_VALUE


def describe_class(file: SourceFile, node: Node) -> ClassInfo:
    """Return what a class, an interface, an enum, a namespace or an object literal holds."""
    body = node.field("body") or node
    if node.kind() in ("internal_module", "module"):
        return ClassInfo(as_scope(exported_by(parts(body), body)))
    is_class = node.kind() in CLASSES
    declared = [found for member in parts(body) for found in _member(member)]
    bases = _heritage(node, "extends_clause", "value") + _heritage(node, "extends_type_clause", "type")
    is_error = [base.text() for base in bases] == ["Error"]
    if is_class:
        declared += _set_in_methods(file, node, {found.name for found in declared})
    members = as_scope(without_implementations(declared))
    is_interface = node.kind() in ("interface_declaration", "object_type")
    return ClassInfo(
        members,
        () if is_error else tuple(_named_type(base) for base in bases),
        tuple(_named_type(interface) for interface in _heritage(node, "implements_clause", "")),
        (*(_OF_A_CLASS if is_class else _OF_ANY_OBJECT), *(_OF_AN_ERROR if is_error else ())),
        "constructor" if is_class and (not is_error or "constructor" in members) else "",
        required=frozenset(key_of(part.field("name")) for part in parts(body) if _is_required(part, is_interface))
        - {""},
        is_abstract=is_interface or node.kind() == "abstract_class_declaration",
    )


def _heritage(node: Node, kind: str, field: str) -> list[Node]:
    clauses = [
        clause for part in parts(node) for clause in (parts(part) if part.kind() == "class_heritage" else [part])
    ]
    wanted = (clause for clause in clauses if clause.kind() == kind)
    return [base for clause in wanted for base in (clause.field_children(field) if field else parts(clause))]


def _named_type(node: Node) -> Reference:
    return reference(node.field("name") if node.kind() == "generic_type" else node)


def _is_required(member: Node, is_interface: bool) -> bool:
    is_declared = has_keyword(member, "abstract") or (is_interface and member.kind() != "index_signature")
    return is_declared and not has_keyword(member, "?")


def _member(node: Node) -> Iterator[NameBinding]:
    kind = node.kind()
    name = node.field("name") or node.field("key") or node
    if kind in ("index_signature", "spread_element") or (not key_of(name) and "Symbol." not in name.text()):
        yield NameBinding(ANY, "import", node)
    elif kind in _METHODS:
        yield NameBinding(key_of(name), "function", name, None if has_keyword(node, "set") else Reference(node))
        if name.text() == "constructor":
            yield from _parameter_properties(node)
    elif kind in _FIELDS:
        annotation, value = node.field("type"), node.field("value")
        is_alias = value is not None and value.kind() == "identifier" and value.text() == name.text()
        held = typed(annotation) if annotation else reference(value) if value and value.text() != "null" else None
        yield NameBinding(key_of(name), "import" if is_alias else "field", name, held)
    elif kind == "shorthand_property_identifier":
        yield NameBinding(node.text(), "import", node, reference(node))
    elif kind in ("property_identifier", "string"):
        yield NameBinding(key_of(node), "field", node)


def _parameter_properties(constructor: Node) -> Iterator[NameBinding]:
    for parameter in parts(constructor.field("parameters")):
        if has_keyword(parameter, "accessibility_modifier") or has_keyword(parameter, "readonly"):
            yield NameBinding(field_text(parameter, "pattern"), "field", parameter, typed(parameter.field("type")))


def _set_in_methods(file: SourceFile, node: Node, declared: set[str]) -> Iterator[NameBinding]:
    for assignment in node.find_all(kind="assignment_expression", has={"field": "left", "regex": r"^this\.[\w$#]+$"}):
        name, value = field_text(assignment, "left").removeprefix("this."), assignment.field("right")
        if name not in declared and f"this.{name}.bind(" not in assignment.text():
            yield NameBinding(name, "field", assignment, reference(value) if value and value.text() != "null" else None)
    whole_prototype = rf"\b{re.escape(field_text(node, 'name'))}\.prototype(?![.\w])"
    if re.search(_SETS_ANY_MEMBER, node.text()) or re.search(whole_prototype, file.text):
        yield NameBinding(ANY, "import", node)


def path_argument(call: Node) -> Node | None:
    """Return the literal path that a `require` or `import` call is given."""
    first = next(iter(parts(call.field("arguments"))), None)
    is_literal = first and first.kind() in ("string", "template_string") and "${" not in first.text()
    return first if is_literal else None


def named_imports(statement: Node) -> list[tuple[Node, Import]]:
    """Return the names that a statement imports. `import "./a"` has none."""
    return [(node, each) for node, each in imports_in(statement, _JAVASCRIPT) if each.name or each.alias]
