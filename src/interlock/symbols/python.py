"""Name resolution for Python: the uses of a name, and what the code around each expects of it."""

import builtins
import re
from collections.abc import Collection, Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.definitions import imports_in
from interlock.languages.mentions import alternatives, occurrences
from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, is_field, line_of, parts, unquote
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.names import (
    SUPER,
    CallArguments,
    CallSite,
    ClassInfo,
    FunctionInfo,
    NameBinding,
    Reference,
    Resolver,
    ResultUse,
    Role,
    ScopedName,
    Use,
)
from interlock.symbols.python_declarations import (
    AWAITABLE,
    COMPREHENSIONS,
    WORD,
    declarations,
    describe_class,
    describe_function,
    keeps_declarations,
    keywords_of,
    reference,
)

_PYTHON = language_named("python")
_DEFINITIONS = ("function_definition", "class_definition")
_NOT_EXPRESSIONS = ("dotted_name", "aliased_import", "parameters", "lambda_parameters", "typed_parameter")
_TAKES_A_PATH = r"(?:^|\.)(?:patch(?:\.dict|\.multiple)?|import_module)$|\.(?:setattr|delattr)$"
_TAKES_AN_OWNER = r"(?:^|\.)patch\.object$|\.(?:setattr|delattr|spy)$"
_NOT_OVERRIDES = ("__init__", "__new__", "__init_subclass__", "__post_init__")

_CONSUMING = frozenset(
    (
        *("subscript", "binary_operator", "unary_operator", "not_operator", "comparison_operator", "interpolation"),
        *("augmented_assignment", "assert_statement", "if_statement", "elif_clause", "while_statement", "if_clause"),
        *("list_splat", "dictionary_splat", "for_statement", "for_in_clause", "with_statement", "match_statement"),
    )
)
_TRANSPARENT = ("parenthesized_expression", "as_pattern", "with_item", "with_clause", "boolean_operator")
_NEEDS_A_VALUE = (
    r"len|str|int|float|bool|sum|min|max|abs|round|sorted|list|tuple|set|dict|print|enumerate|zip|any|all|next"
    r"|json\.\w+|self\.assert(?:Equal|True|False|In)"
)
_OF_A_COROUTINE = ("close", "send", "throw", "aclose", "asend", "__await__", "__anext__", "__aiter__", "__aenter__")


class PythonResolver(Resolver):
    constructor_calls = ("__init__", "cls")

    def opens_scope(self, node: Node, child: Node, crossed: bool) -> bool:
        kind = node.kind()
        if kind in ("function_definition", "lambda"):
            return child == node.field("body")  # defaults and annotations belong to the scope outside
        if kind == "class_definition":
            return not crossed and child == node.field("body")
        return kind in COMPREHENSIONS

    def declarations(self, scope: Node) -> Iterator[NameBinding]:
        return declarations(scope)

    def describe(self, file: SourceFile, node: Node) -> FunctionInfo | ClassInfo:
        return describe_class(file, node) if node.kind() == "class_definition" else describe_function(file, node)

    def uses(self, file: SourceFile, names: Collection[str]) -> Iterator[Use]:
        yield from (use for use in file.derive(_import_uses) if use.name in names)
        if not (words := alternatives([name for name in names if name in file.text])):
            return
        for node in file.root.find_all(
            any=[
                {"kind": "identifier", "regex": f"^(?:{words})$"},
                {"kind": "string_content", "regex": rf"^(?:{WORD}\.)*(?:{words})(?:\.{WORD})*$"},
            ]
        ):
            yield from _in_code(node) if node.kind() == "identifier" else _in_string(file, node)

    def imports(self, file: SourceFile) -> list[Use]:
        return file.derive(_import_uses)

    def keeps_declarations(self, old: SourceFile, new: SourceFile) -> bool:
        return keeps_declarations(old, new)

    def in_wildcard(self, file: SourceFile, name: str) -> bool:
        listed = file.derive(_names_in_all)
        if listed is None:
            return not name.startswith("_") or "__all__" in file.text
        return name in listed

    def submodule(self, module: str, files: Collection[str], name: str) -> str:
        is_package = all("__init__." in path for path in files)
        return (module + name if module.endswith(".") else f"{module}.{name}") if is_package else ""

    def passes_on(self, file: SourceFile, use: Use) -> bool:
        if use.role == "import":
            return "__init__." in file.path or "__all__" in file.text or "compat" in file.path
        return enclosing(use.node, ("function_definition",)) is None

    def is_guarded(self, file: SourceFile, use: Use) -> bool:
        expected = "ImportError|ModuleNotFoundError|Exception" if use.role == "import" else "NameError"
        errors = rf"\b(?:{expected}|AttributeError{'|TypeError' if use.call else ''})\b"
        child = use.node
        for node in use.node.ancestors():
            kind = node.kind()
            if kind == "try_statement" and is_field(node, "body", child) and _recovers(node, errors, use):
                return True
            if kind == "except_clause" and re.search(errors, field_text(node, "value").replace("Exception", "")):
                return True  # a fallback, for when the first way fails
            if kind == "with_statement" and is_field(node, "body", child) and _expects(parts(node)[0].text(), errors):
                return True
            if kind == "call" and not is_field(node, "function", child) and _expects(node.text().split(",")[0], errors):
                return True
            child = node
        scope = enclosing(use.node, ("function_definition",)) or file.root
        return re.search(rf"\bhasattr\([^()]+,\s*[\"']{re.escape(use.name)}[\"']", scope.text()) is not None

    def result_use(self, call: Node) -> ResultUse:
        parent = _consumer(call)
        if parent.kind() == "expression_statement":
            return "dropped"
        if parent.kind() == "assignment" and (target := parent.field("left")):
            return _use_of_variable(target) if target.kind() == "identifier" else _unpacked(target)
        return _use_of_value(call)

    def is_built_in(self, name: str) -> bool:
        return hasattr(builtins, name) or name.startswith("__")

    def makes_global(self, file: SourceFile, name: str) -> bool:
        name = re.escape(name)
        sets_it = rf"builtins\.{name} =|sys\.modules(?:\[|\.setdefault).*\b{name}[\"'].*[=,]"
        return re.search(sets_it, file.text) is not None


RESOLVER: Resolver = PythonResolver()


def _names_in_all(file: SourceFile) -> set[str] | None:
    """Return the names in `__all__`, or None unless it is one plain list."""
    lists = file.root.find_all(pattern="__all__ = $NAMES") if file.text.count("__all__") == 1 else []
    names = lists[0]["NAMES"] if lists else None
    if names is None or names.kind() not in ("list", "tuple") or any(part.kind() != "string" for part in parts(names)):
        return None
    return {unquote(part) for part in parts(names)}


def _import_uses(file: SourceFile) -> list[Use]:
    found = []
    for statement in find_kinds(file.root, ("import_statement", "import_from_statement")):
        if module := statement.field("module_name"):
            whole = Import("".join(module.text().split()), "", "", line_of(module))
            found.append(Use(whole.module, module, Reference(whole), "import"))
        for node, imported in imports_in(statement, _PYTHON):
            if imported.name != "*":
                alias = field_text(node, "alias")
                found.append(Use(imported.name or imported.module, node, Reference(imported), "import", alias=alias))
    return found


def _in_code(node: Node) -> Iterator[Use]:
    parent = node.parent()
    assert parent is not None
    if is_field(parent, "attribute", node):
        yield _expression(node, parent)
    elif _is_declared(node, parent):
        yield from _member(node, parent)
    elif parent.kind() == "dotted_name" and _is_matched_against(parent):
        first, *rest = parts(parent)[: parts(parent).index(node) + 1]
        yield Use(node.text(), node, reference(first).then(*(step.text() for step in rest)))
    elif parent.kind() not in _NOT_EXPRESSIONS and not is_field(parent, "name", node):
        yield _expression(node, node)


def _is_matched_against(name: Node) -> bool:
    """Return whether a dotted name is a class or a constant in a `case`, where a lone name would be a capture."""
    holder = name.ancestors()[0].kind()
    return holder == "class_pattern" or (len(parts(name)) > 1 and enclosing(name, ("case_pattern",)) is not None)


def _is_declared(name: Node, parent: Node) -> bool:
    if parent.kind() == "assignment":
        return is_field(parent, "left", name)
    return parent.kind() in _DEFINITIONS and is_field(parent, "name", name)


def _member(name: Node, definition: Node) -> Iterator[Use]:
    owner = enclosing(definition, _DEFINITIONS)
    if owner and owner.kind() == "class_definition" and name.text() not in _NOT_OVERRIDES:
        yield Use(name.text(), name, Reference(owner, (SUPER, name.text())), "member", within=owner)


def _expression(name: Node, node: Node) -> Use:
    use = Use(name.text(), name, reference(node))
    parent, grandparent, *_ = *node.ancestors(), None
    assert parent is not None
    if is_field(parent, "function", node):
        return use._replace(call=_call(parent))
    if parent.kind() == "decorator":
        return use._replace(call=CallSite(parent, CallArguments(("",))))
    if parent.kind() == "assignment" and is_field(parent, "right", node):
        return use._replace(alias=field_text(parent, "left").rpartition(".")[2])
    if parent.kind() == "pattern_list" or (parent.kind() == "assignment" and is_field(parent, "left", node)):
        return use._replace(role="write")
    bases = grandparent if parent.kind() == "subscript" and is_field(parent, "value", node) else parent
    if bases and (owner := bases.parent()) and is_field(owner, "superclasses", bases):
        return use._replace(role="base", alias=field_text(owner, "name"), within=owner)
    return use


def _call(node: Node) -> CallSite:
    listed = node.field("arguments")
    arguments = [listed] if listed and listed.kind() == "generator_expression" else parts(listed)
    kinds = [argument.kind() for argument in arguments]
    plain = arguments[: kinds.index("list_splat")] if "list_splat" in kinds else arguments
    positional = (part.text() for part in plain if part.kind() not in ("keyword_argument", "dictionary_splat"))
    return CallSite(
        node,
        CallArguments(
            tuple(positional), tuple(keywords_of(listed)), "list_splat" in kinds, "dictionary_splat" in kinds
        ),
    )


def _in_string(file: SourceFile, content: Node) -> Iterator[Use]:
    """Yield the uses in a string: an entry of `__all__`, or the target of a patch or of `getattr`."""
    string, holder, call, *_ = *content.ancestors(), None, None
    if holder is None or call is None or len(parts(string)) != 3:
        return
    if field_text(call, "left") == "__all__":
        yield Use(content.text(), content, _listed_in_all(file, content), "import")
    elif call.kind() == "call" and keywords_of(holder).keys().isdisjoint(("create", "raising")):
        called, arguments = field_text(call, "function"), parts(holder)
        needs_member = re.search(_TAKES_AN_OWNER, called) or (called == "getattr" and len(arguments) == 2)
        if arguments[0] == string and re.search(_TAKES_A_PATH, called):
            yield from _dotted_path(content)
        elif arguments[1:2] == [string] and (needs_member or called == "setattr"):
            role: Role = "import" if needs_member else "write"
            yield Use(content.text(), content, reference(arguments[0]).then(content.text()), role)


def _listed_in_all(file: SourceFile, content: Node) -> Reference:
    """Return what an entry of `__all__` refers to. A package's may name a submodule, as `from . import name` may."""
    name = content.text()
    is_package = file.path.rpartition("/")[2] in ("__init__.py", "__init__.pyi")
    return Reference(Import(".", name, name, line_of(content)) if is_package else ScopedName(name, content))


def _dotted_path(content: Node) -> Iterator[Use]:
    package, *steps = content.text().split(".")
    for count, name in enumerate((package, *steps)):
        start = Import(package, "", "", line_of(content))
        yield Use(name, content, Reference(start, tuple(steps[:count])), "import")


def _unpacked(target: Node) -> ResultUse:
    return "consumed" if str(target.kind()).endswith(("pattern", "pattern_list")) else "passed"


def _use_of_variable(target: Node) -> ResultUse:
    scope = enclosing(target, ("function_definition", "module")) or target
    later = [
        node
        for node in occurrences(scope, ("identifier",), [target.text()])
        if node.range().start.index > target.range().start.index and not is_field(node.parent(), "attribute", node)
    ]
    result_uses = {_use_of_value(node) for node in later}
    handed_on = bool(later) and _use_of_value(later[0]) == "passed"
    ranked: tuple[ResultUse, ...] = ("awaited", "passed" if handed_on else "consumed", "returned")
    return next((result_use for result_use in ranked if result_use in result_uses), "passed")


def _use_of_value(node: Node) -> ResultUse:
    parent = _consumer(node)
    kind = parent.kind()
    if kind == "await" or (kind in _CONSUMING and parent.text().startswith("async ")):
        return "awaited"
    if kind == "attribute":
        return "passed" if field_text(parent, "attribute") in _OF_A_COROUTINE else "consumed"
    if kind == "return_statement":
        return _returned_from(enclosing(parent, ("function_definition",)) or parent)
    if kind == "argument_list" and (call := parent.parent()):
        return "consumed" if re.fullmatch(_NEEDS_A_VALUE, field_text(call, "function")) else "passed"
    if kind == "conditional_expression":
        return "consumed" if parts(parent)[1] == node else "passed"
    if kind == "comparison_operator" and re.search(r"\bis (?:not )?None$", parent.text()):
        return "passed" if node.kind() == "identifier" else "consumed"
    return "consumed" if kind in _CONSUMING else "passed"


def _returned_from(function: Node) -> ResultUse:
    declared = field_text(function, "return_type")
    if re.search(AWAITABLE, declared):
        return "passed"
    return "consumed" if declared or function.text().startswith("async") else "returned"


def _consumer(node: Node) -> Node:
    """Return the node that takes an expression's value, past parentheses and the like."""
    return next(ancestor for ancestor in node.ancestors() if ancestor.kind() not in _TRANSPARENT)


def _recovers(statement: Node, errors: str, use: Use) -> bool:
    for clause in parts(statement):
        caught = " ".join(value.text() for value in clause.field_children("value"))
        if clause.kind() == "except_clause" and (re.search(errors, caught) if caught else use.role == "import"):
            return not parts(clause)[-1].text().startswith("raise")
    return False


def _expects(text: str, errors: str) -> bool:
    return re.search(rf"(?:[rR]aises\w*|suppress)\(.*(?:{errors}|\bException\b)", text, re.DOTALL) is not None
