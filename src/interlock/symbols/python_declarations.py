"""What Python code declares: the names of each scope, and what its functions and classes take and hold."""

import builtins
import re
from collections.abc import Iterator
from importlib import import_module

from ast_grep_py import Relation

from interlock.languages.catalogue import language_named
from interlock.languages.definitions import imports_in, name_of, signature_of
from interlock.languages.narrowing import FUNCTION_STARTS, indent_of, logical_lines, narrowed
from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, parts, unquote
from interlock.languages.source_file import SourceFile
from interlock.model.code import Parameter
from interlock.symbols.names import (
    ANY,
    AWAIT,
    CALL,
    INSTANCE,
    SUPER,
    UNKNOWN,
    BindingKind,
    Bindings,
    ClassInfo,
    FunctionInfo,
    NameBinding,
    Reference,
    ScopedName,
    as_scope,
    origin,
    written_in_place,
)

_PYTHON = language_named("python")
_SAME_AS_ARGUMENT = r"(?:\w+\.)?(?:Optional|Final|ClassVar|Annotated)\[([\w.]+)(?:,.*)?\]"

WORD = "[[:word:][:^ascii:]]+"
"""A name, in ast-grep's regexes. Unicode's `\\w` takes it a millisecond to compile."""
COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
_TARGET_LISTS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "list_splat_pattern")
_LITERALS = ("string", "tuple", "list", "set", "dictionary")
_GROWS = r"(?:\[.*\] *=[^=]|\.(?:update|add|append|extend|insert|setdefault)\b| *[|+]=)"
_COMPOUND_ENDINGS = ("_statement", "_clause", "block", "with_item", "decorated_definition", "ERROR")
_NAMESPACE_WORDS = ("globals()", "locals()", "vars()", "exec(", "sys.modules")
_WRITES_OWN_NAMESPACE = (
    r"\b(?:globals|locals|vars)\(\)\s*(?:\[[^\n]*\]\s*=[^=]|\.update|\.setdefault)"
    r"|(?m:^\s{0,4}exec\()|sys\.modules(?:\[|\.get\()__name__\b"
    # A helper that is handed the namespace, or the module's name, at the top of the file.
    r"|(?m:^(?:\w.*[(,=]|\s+(?:\w+=)?)\s*globals\(\)\s*(?:[,)]|$)|^[\w.]+\(\s*__name__\s*,)"
)

AWAITABLE = r"Awaitable|Coroutine|Future|Task|Deferred|Async|Any"
_PROPERTIES = frozenset(("property", "cached_property", "abstractproperty"))
_KEEP_THE_RESULT = _PROPERTIES | {
    *("staticmethod", "classmethod", "abstractmethod", "override", "final", "no_type_check"),
    *("cache", "lru_cache", "deprecated"),
}
KEEP_THE_PARAMETERS = _KEEP_THE_RESULT | {"contextmanager", "asynccontextmanager"}
_STANDARD = ("", "abc", "contextlib", "functools", "typing", "typing_extensions", "warnings")
_IMPLICIT_CLASS_METHODS = ("__init_subclass__", "__class_getitem__")
_MAY_BE_AWAITABLE = ("call", "identifier", "attribute", "subscript", "conditional_expression")

# Asking these modules what a base class holds runs none of the project's code.
_SAFE_TO_ASK = ("abc", "collections", "collections.abc", "contextlib", "enum", "threading", "unittest")
_ADD_NOTHING = ("object", "abc.ABC", "typing.Generic", "typing.Protocol", "typing_extensions.Protocol")
_NAMED_TUPLES = ("typing.NamedTuple", "typing_extensions.NamedTuple")
MODEL = "pydantic.BaseModel"
_MODEL_MEMBERS = (
    *("copy", "dict", "json", "schema", "schema_json", "validate", "construct", "parse_obj", "parse_raw", "from_orm"),
    *("model_config", "model_construct", "model_copy", "model_dump", "model_dump_json", "model_extra", "model_fields"),
    *("model_fields_set", "model_json_schema", "model_post_init", "model_validate", "model_validate_json"),
)
_RECORDS = frozenset(("dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.define", "attr.frozen"))
HARMLESS = _RECORDS | {"final", "total_ordering", "runtime_checkable", "deprecated", "enum.unique"}
_SETS_ANY_ATTRIBUTE = r"setattr\((?:self|cls)\b|__setattr__\(|self\.__dict__(?:\.update|\[|\s*=[^=])|vars\(self\)"
_ASSIGNING = ("assignment", "pattern_list", "tuple_pattern", "as_pattern_target")
# All by which a statement in a function's body can bear on what this module finds declared outside it.
_REACHES_OUTSIDE = (
    r"\b(?:self|cls)\.\w+\b(?![(.\[])|\b(?:global|globals|locals|vars|exec|setattr)\b|__\w+__|:="
    r"|alias|_validator|\.default"
)
_RENAMES_FIELDS = r"alias(?:_generator)?\s*=|@(?:model|root)_validator|\.default\n"


def reference(node: Node | None) -> Reference:
    """Return an expression as a reference."""
    if node is None:
        return UNKNOWN
    kind = node.kind()
    if kind == "identifier":
        return Reference(ScopedName(node.text(), node))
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
    """Return what a name with this annotation holds. It goes by the text, since an annotation may be a string."""
    text = re.sub(r"[\s\"']|\|\s*None\b|\bNone\s*\|", "", annotation.text())
    if wrapped := re.fullmatch(_SAME_AS_ARGUMENT, text):
        text = wrapped[1]
    if re.fullmatch(r"(?:\w+\.)?Self", text):
        return own_class(annotation).then(INSTANCE)
    if not (named := re.fullmatch(r"([\w.]+)(?:\[[^|]*\])?", text)):
        return UNKNOWN
    first, *rest = named[1].split(".")
    return Reference(ScopedName(first, annotation), (*rest, INSTANCE))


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


def declarations(scope: Node) -> Iterator[NameBinding]:
    """Yield the names that a module, class, function or comprehension binds."""
    if scope.kind() in COMPREHENSIONS:
        for clause in parts(scope):
            yield from targets(clause.field("left") if clause.kind() == "for_in_clause" else None, UNKNOWN)
        return
    yield from _parameters(scope)
    body = scope.field("body") or scope
    for declaration in _statements(body):
        yield declaration
        if declaration.name == "__getattr__" and declaration.kind != "function":  # as `lazy_loader.attach` makes it
            yield NameBinding(ANY, "import", declaration.node)
    text = body.text()
    for walrus in body.find_all(kind="named_expression") if ":=" in text else ():
        yield from targets(walrus.field("name"), reference(walrus.field("value")))
    if scope.parent() is None:
        yield from _dynamic_globals(scope, text)


def targets(node: Node | None, value: Reference | None, kind: BindingKind = "variable") -> Iterator[NameBinding]:
    if node and node.kind() == "identifier":
        yield NameBinding(node.text(), kind, node, value)
    elif node and node.kind() in (*_TARGET_LISTS, "as_pattern_target"):
        for part in parts(node):
            yield from targets(part, UNKNOWN, kind)


def assigned_value(assignment: Node) -> Reference | None:
    annotation = assignment.field("type")
    if annotation and not annotation.text().endswith(("TypeAlias", "Final")):
        return annotated(annotation)
    return None if field_text(assignment, "right") == "None" else reference(assignment.field("right"))


def _statements(node: Node) -> Iterator[NameBinding]:
    for part in node.named_children():
        kind = str(part.kind())
        if kind in ("function_definition", "class_definition"):
            yield from _definition(part)
        elif kind in ("import_statement", "import_from_statement"):
            yield from _imports(part)
        elif kind == "assignment":
            yield from targets(part.field("left"), assigned_value(part))
            yield from _statements(part)
        else:
            yield from _other_bindings(part, kind)
            if kind.endswith(_COMPOUND_ENDINGS):
                yield from _statements(part)


def _other_bindings(node: Node, kind: str) -> Iterator[NameBinding]:
    if kind in ("for_statement", "augmented_assignment"):
        yield from targets(node.field("left"), UNKNOWN)
    elif kind == "as_pattern" and (alias := node.field("alias")) and (parent := node.parent()):
        entered = reference(parts(node)[0]).then("__enter__", CALL) if parent.kind() == "with_item" else UNKNOWN
        yield from targets(next(iter(parts(alias)), alias), entered)
    elif kind == "case_pattern":
        captures = node.find_all(kind="identifier", regex="^[a-z_]")
        yield from (NameBinding(name.text(), "parameter", name) for name in captures)
    elif kind == "type_alias_statement" and (name := node.find(kind="identifier")):
        yield NameBinding(name.text(), "type", name)


def _definition(node: Node) -> Iterator[NameBinding]:
    name = node.field("name") or node
    kind: BindingKind = "class" if node.kind() == "class_definition" else "function"
    # The implementation speaks for its overloads, and the getter for its property.
    is_part = any(mark.text().endswith(("overload", ".setter", ".deleter")) for mark in decorators_of(node))
    yield NameBinding(name.text(), kind, name, None if is_part else Reference(node))
    if name.text() in ("__getattr__", "__getattribute__"):
        yield from (NameBinding(served, "import", name) for served in _served_by(node))


def _served_by(fallback: Node) -> list[str]:
    """Return the names that a `__getattr__` answers for. That is any, unless it picks them out and refuses the rest."""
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
    """Return the literal in `name == "old"` or `name in _MOVED`."""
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


def _imports(statement: Node) -> Iterator[NameBinding]:
    for entry, imported in imports_in(statement, _PYTHON):
        if imported.name == "*":
            yield NameBinding(ANY, "import", entry, Reference(imported._replace(name="")))
        elif imported.name or entry.kind() == "aliased_import":
            yield NameBinding(imported.alias, "import", entry, Reference(imported))
        else:
            package = imported.module.partition(".")[0]
            yield NameBinding(package, "import", entry, Reference(imported._replace(module=package)))


def _parameters(function: Node) -> Iterator[NameBinding]:
    for position, parameter in enumerate(parts(function.field("parameters"))):
        name = parameter.text().partition(":")[0].partition("=")[0].strip()
        annotation = parameter.field("type")
        value = annotated(annotation) if annotation and name[:1] != "*" else UNKNOWN
        if position == 0 and name in ("self", "cls") and _is_method(function):
            value = own_class(function).then(INSTANCE) if name == "self" else own_class(function)
        yield NameBinding(name.lstrip("*"), "parameter", parameter, value)


def _is_method(function: Node) -> bool:
    around = enclosing(function, ("function_definition", "class_definition"))
    return around is not None and around.kind() == "class_definition"


def _dynamic_globals(module: Node, text: str) -> Iterator[NameBinding]:
    """Yield what functions bind with `global`, and whatever the module writes into its own namespace."""
    for statement in find_kinds(module, ("global_statement",)) if "global " in text else ():
        yield from (NameBinding(name.text(), "parameter", name) for name in parts(statement))
    may_write = any(word in text for word in _NAMESPACE_WORDS) or re.search(r"__name__\s*,", text)
    if may_write and re.search(_WRITES_OWN_NAMESPACE, text):
        yield NameBinding(ANY, "import", module)


def describe_function(file: SourceFile, node: Node) -> FunctionInfo:
    """Return how a function may be called, given its decorators."""
    marks = {standard_name(file, decorator) for decorator in decorators_of(node)}
    signature = signature_of(node, _PYTHON)
    returned = _returned(node)
    binds_class = "classmethod" in marks or name_of(node, _PYTHON) in _IMPLICIT_CLASS_METHODS
    return FunctionInfo(
        signature if marks <= KEEP_THE_PARAMETERS else None,
        _results(node, returned) if marks <= _KEEP_THE_RESULT else (),
        "nothing" if "staticmethod" in marks else "class" if binds_class else "instance",
        is_property=not marks.isdisjoint(_PROPERTIES),
        claims_override="override" in marks,
        may_return_awaitable=(
            re.search(AWAITABLE, signature.returns) is not None
            if signature.returns
            else any(value.kind() in _MAY_BE_AWAITABLE for value in returned)
        ),
    )


def standard_name(file: SourceFile, decorator: Node) -> str:
    """Return the bare name of a decorator from the standard library, and the full name of any other."""
    full = origin(file, reference(decorator.field("function") or decorator))
    module, _, name = full.rpartition(".")
    return name if module in _STANDARD else full


def _results(function: Node, returned: list[Node]) -> tuple[Reference, ...]:
    if annotation := function.field("return_type"):
        return (annotated(annotation),)
    return tuple(reference(value) for value in returned if value.kind() != "none")


def _returned(function: Node) -> list[Node]:
    statements = function.find_all(kind="return_statement")
    own = (statement for statement in statements if enclosing(statement, ("function_definition",)) == function)
    return [value for statement in own for value in parts(statement)]


def describe_class(file: SourceFile, node: Node) -> ClassInfo:
    """Return what a class holds and inherits, and what its constructor takes."""
    arguments = node.field("superclasses")
    written = [reference(base.field("value") or base) for base in parts(arguments) if base.kind() != "keyword_argument"]
    bases = [(base, origin(file, base)) for base in written]
    known = {name: held for _, name in bases if (held := _members_of_standard(name)) is not None}
    marks = {standard_name(file, decorator): decorator for decorator in decorators_of(node)}
    metaclass = keywords_of(arguments).get("metaclass", "")
    is_plain = marks.keys() <= HARMLESS and metaclass.rpartition(".")[2] in ("", "ABCMeta")
    members = as_scope(_members(node, is_open=not is_plain))
    options = next((keywords_of(call.field("arguments")) for name, call in marks.items() if name in _RECORDS), None)
    is_record = (options is not None and options.get("init") != "False") or not known.keys().isdisjoint(_NAMED_TUPLES)
    is_built_here = is_record or "__init__" in members or known.keys() <= {*_ADD_NOTHING, MODEL}
    is_root = "abc.ABC" in known or metaclass.endswith("ABCMeta") or any("Protocol" in name for name in known)
    fields = _fields(members, by_keyword=options is not None and options.get("kw_only") == "True")
    required = _abstract(members)
    return ClassInfo(
        members,
        tuple(base for base, name in bases if name not in known),
        built_in={*dir(type), "__weakref__", *(member for held in known.values() for member in held)},
        constructor="__init__" if is_plain and is_built_here and "__new__" not in members else "",
        fields=None if re.search(_RENAMES_FIELDS, node.text()) else tuple(fields),
        generates="model" if MODEL in known else "record" if is_record else "nothing",
        required=required,
        is_abstract=is_root or bool(required),
        enforces_required=is_root,
    )


def _members_of_standard(name: str) -> list[str] | None:
    module, _, last = name.rpartition(".")
    if name in _ADD_NOTHING:
        return []
    if name in _NAMED_TUPLES:
        return dir(tuple)
    if name == MODEL:
        return [*_MODEL_MEMBERS]
    if module in _SAFE_TO_ASK or not module:
        found = getattr(import_module(module) if module else builtins, last, None)
        if isinstance(found, type) and not issubclass(found, type):
            return [member for ancestor in found.__mro__ for member in vars(ancestor)]
    return None


def _members(node: Node, *, is_open: bool) -> Iterator[NameBinding]:
    for declaration in declarations(node):
        is_built = declaration.value and declaration.value.steps[-1:] == (CALL,)  # so it may be a descriptor
        yield declaration._replace(value=UNKNOWN) if is_built else declaration
    assigning: Relation = {"any": [{"kind": kind} for kind in _ASSIGNING]}
    for target in node.find_all(kind="attribute", regex=rf"^(self|cls)\.{WORD}$", inside=assigning):
        parent, name = target.parent(), field_text(target, "attribute")
        if parent and parent.kind() != "assignment":
            yield NameBinding(name, "field", target)
        elif parent and parent.field("left") == target:
            yield NameBinding(name, "field", target, assigned_value(parent))
    if is_open or re.search(_SETS_ANY_ATTRIBUTE, node.text()):
        yield NameBinding(ANY, "import", node)


def _abstract(members: Bindings) -> frozenset[str]:
    functions = ((name, written_in_place(declared[0])) for name, declared in members.items())
    marks = ((name, mark) for name, node in functions if node for mark in decorators_of(node))
    return frozenset(name for name, mark in marks if "abstract" in mark.text())


def _fields(members: Bindings, *, by_keyword: bool) -> Iterator[Parameter]:
    for name, (declared, *_) in members.items():
        assignment = declared.node.parent()
        annotation = field_text(assignment, "type") if assignment and declared.kind == "variable" else ""
        if annotation.endswith("KW_ONLY"):
            by_keyword = True
        elif assignment and annotation and "ClassVar" not in annotation:
            fields = _field(name, assignment.field("right"), by_keyword=by_keyword)
            yield from (field._replace(type=annotation) for field in fields)


def _field(name: str, value: Node | None, *, by_keyword: bool) -> Iterator[Parameter]:
    optional, options = value is not None and value.text() != "...", {}
    if value and field_text(value, "function").rpartition(".")[2] in ("field", "Field", "ib"):
        options = keywords_of(value.field("arguments"))
        first = [part.text() for part in parts(value.field("arguments"))[:1] if part.kind() != "keyword_argument"]
        optional = first not in ([], ["..."]) or any("default" in option or "factory" in option for option in options)
    if options.get("init") != "False":
        by_keyword = options.get("kw_only", str(by_keyword)) == "True"
        yield Parameter(name, "keyword" if by_keyword else "either", optional)


def keeps_declarations(old: SourceFile, new: SourceFile) -> bool:
    """Return whether two versions differ only in statements of function bodies that declare nothing outside."""
    if "__getattr" in old.text:  # what it serves depends on its body, and on tables that any function may fill
        return False
    before, after = (_split_off_bodies(version.text) for version in narrowed(old, new))
    if before is None or after is None or before[0] != after[0]:
        return False
    return not any(re.search(_REACHES_OUTSIDE, line) for _, line in before[1] ^ after[1])


def _split_off_bodies(text: str) -> tuple[list[str], set[tuple[int, str]]] | None:
    """Return the logical lines outside function bodies, and those inside with their function's position."""
    if (lines := logical_lines(text)) is None:
        return None
    outside: list[str] = []
    inside = set()
    header_indent = None
    for line in lines:
        code, indent = line.lstrip(), indent_of(line)
        if not code or code[0] == "#":
            continue
        if header_indent is not None and indent > header_indent:
            inside.add((len(outside), line))
        else:
            outside.append(line)
            header_indent = indent if code.startswith(FUNCTION_STARTS) else None
    return outside, inside
