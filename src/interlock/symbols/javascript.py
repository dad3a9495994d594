"""Name resolution for JavaScript and TypeScript: the uses of a name, and what the code around each expects of it."""

import re
from collections.abc import Collection, Iterator

from ast_grep_py import Relation

from interlock.languages.catalogue import language_named
from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, is_field, line_of, parts, unquote
from interlock.languages.selectors import select
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.javascript_declarations import (
    CLASSES,
    FUNCTIONS,
    PROMISED,
    SIGNATURES,
    TYPED_ENDINGS,
    WRAPPERS,
    declarations,
    describe_class,
    describe_function,
    exports,
    has_keyword,
    key_of,
    named_imports,
    opens_scope,
    path_argument,
    reference,
    typed,
)
from interlock.symbols.names import (
    DEFAULT,
    SUPER,
    UNKNOWN,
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
    exported,
    top_level,
)

_JAVASCRIPT = language_named("javascript")
# What a project often defines for itself until the platform has it.
_GLOBALS = """
    AbortController AbortSignal Array Awaited Blob Boolean Buffer Capitalize Comment CustomEvent Date Document Element
    Error Event EventTarget Exclude Extract File FormData Function Headers Image Iterable Iterator JSON Location Map
    Math Node NoInfer NonNullable Notification Number Object Omit Option Parameters Partial Performance Pick Promise
    PropertyKey Range ReadableStream Readonly Record Request Required Response ReturnType Set Storage String Symbol
    Text TextDecoder TextEncoder URL URLSearchParams WeakMap WebSocket Worker __dirname __filename alert atob btoa
    close confirm console crypto document escape event exports fetch globalThis history isFinite isNaN localStorage
    location module name navigator open origin parseFloat parseInt performance print process queueMicrotask require
    self setImmediate setTimeout status structuredClone window
"""

_KINDS = (
    *("identifier", "type_identifier", "property_identifier", "private_property_identifier", "super"),
    *("shorthand_property_identifier", "shorthand_property_identifier_pattern", "string_fragment"),
)
_TAKES_A_MODULE = r"^(?:require(?:\.resolve)?|import|(?:jest|vi)\.(?:mock|doMock|unmock|requireActual|importActual))$"
_STARTS_SUCH_A_CALL = r"require|jest\.|vi\.|import\s*[(/<]"
_ELEMENTS = ("jsx_opening_element", "jsx_self_closing_element")
_NAMED_USES = (*_ELEMENTS, "generic_type")
_NOT_EXPRESSIONS = (
    *("import_specifier", "import_clause", "namespace_import", "namespace_export", "import_require_clause"),
    *("jsx_closing_element", "jsx_attribute"),
)
_HERITAGE = ("extends_clause", "implements_clause", "extends_type_clause")

_CONSUMING = (
    *("subscript_expression", "template_substitution", "spread_element", "augmented_assignment_expression"),
    *("jsx_expression", "if_statement", "while_statement", "switch_statement", "for_in_statement"),
)
_NEEDS_A_VALUE = r"JSON\.\w+|Math\.\w+|Object\.(?:keys|values|entries)|Number|String|parseInt|parseFloat"
_EXPECTS_FAILURE = r"(?<!\.not)\.(?:toThrow\w*|toBeUndefined|throw)$|\.rejects\."
_COMPARES = r"^expect\(.*\)\.(?:toBe|toEqual|toStrictEqual|toContain|toHaveLength|toMatch\w*)$"


class JavaScriptResolver(Resolver):
    ignores_extra_arguments = True
    constructor_calls = ("super",)

    def opens_scope(self, node: Node, child: Node, crossed: bool) -> bool:
        return opens_scope(node, child)

    def declarations(self, scope: Node) -> Iterator[NameBinding]:
        return declarations(scope)

    def describe(self, file: SourceFile, node: Node) -> FunctionInfo | ClassInfo:
        is_function = node.kind() in FUNCTIONS or node.kind() in SIGNATURES
        return describe_function(file, node) if is_function else describe_class(file, node)

    def uses(self, file: SourceFile, names: Collection[str]) -> Iterator[Use]:
        yield from (use for use in file.derive(_import_uses) if use.name in names and use.name != DEFAULT)
        for node in occurrences(file.root, _KINDS, names):
            parent = node.parent()
            if parent and parent.kind() not in _NOT_EXPRESSIONS and (use := _use(node, parent)):
                yield use._replace(call=_with_keys(use.call)) if use.call and self.is_compiled(file.path) else use

    def exports(self, file: SourceFile) -> Iterator[NameBinding]:
        return exports(file)

    def imports(self, file: SourceFile) -> list[Use]:
        return file.derive(_import_uses)

    def in_wildcard(self, file: SourceFile, name: str) -> bool:
        return name != DEFAULT

    def passes_on(self, file: SourceFile, use: Use) -> bool:
        statement = use.node.ancestors()[-2]
        return (
            statement.kind() != "import_statement"
            and enclosing(use.node, FUNCTIONS) is None
            and (use.alias in exported(file) or "export" in statement.text()[:20])
        )

    def is_guarded(self, file: SourceFile, use: Use) -> bool:
        starts = {use.line, *(line_of(node) for node in use.node.ancestors()[:3])}
        if any(re.search(r"@ts-(?:expect-error|ignore)", file.line_at(line - 1)) for line in starts):
            return True
        child = use.node
        for node in use.node.ancestors():
            if node.kind() == "try_statement" and use.role == "import":
                return node.field("handler") is not None
            if node.kind() == "call_expression" and _expects_failure(node, child, use):
                return True
            child = node
        if use.role == "import" or file.path.endswith((".ts", ".tsx")):
            return False
        name, scope = re.escape(use.name), enclosing(use.node, FUNCTIONS) or file.root
        probes = rf"typeof [\w$.]*\b{name}\b|\.{name}\s*(?:\?|&&|\|\|)|if \(!?[\w$.]+\.{name}\)|[\"']{name}[\"'] in "
        return re.search(probes, scope.text()) is not None

    def result_use(self, call: Node) -> ResultUse:
        parent = _consumer(call)
        if parent.kind() == "expression_statement":
            return "forgotten"
        if parent.kind() == "variable_declarator" and (target := parent.field("name")):
            if declared := field_text(parent, "type").lstrip(": "):
                return "passed" if re.search(PROMISED, declared) else "consumed"
            return _use_of_variable(target) if target.kind() == "identifier" else "consumed"
        return _use_of_value(call)

    def is_built_in(self, name: str) -> bool:
        return name in _GLOBALS.split()

    def makes_global(self, file: SourceFile, name: str) -> bool:
        is_script = re.search(r"\b(?:import|export|exports|require)\b", file.text) is None
        if ("declare global" in file.text and name.isidentifier()) or (is_script and name in top_level(file)):
            return True
        return any(f"{holder}.{name} =" in file.text for holder in ("window", "global", "globalThis"))

    def is_compiled(self, path: str) -> bool:
        return path.endswith(TYPED_ENDINGS)


RESOLVER: Resolver = JavaScriptResolver()


def _import_uses(file: SourceFile) -> list[Use]:
    found = []
    for statement in find_kinds(file.root, ("import_statement", "export_statement")):
        for source in select(statement, "$source|:import_require_clause/source"):
            found.append(_module_use(source))
        for node, imported in named_imports(statement):
            if imported.name != "*":
                alias = imported.alias if imported.alias != imported.name or imported.name == DEFAULT else ""
                found.append(Use(imported.name, node, Reference(imported), "import", alias=alias))
    takes_a_module: Relation = {"field": "function", "regex": _TAKES_A_MODULE}
    may_have_one = re.search(_STARTS_SUCH_A_CALL, file.text)
    for call in file.root.find_all(kind="call_expression", has=takes_a_module) if may_have_one else ():
        if (path := path_argument(call)) and "virtual: true" not in call.text():
            found.append(_module_use(path)._replace(alias=_alias_of(call)))
    return found


def _module_use(path: Node) -> Use:
    return Use(unquote(path), path, Reference(Import(unquote(path), "", "", line_of(path))), "import")


def _use(node: Node, parent: Node) -> Use | None:
    kind, name = node.kind(), node.text()
    if kind == "string_fragment":
        return _spied_on(node)
    if kind == "shorthand_property_identifier_pattern" or (parent.kind() == "pair_pattern" and kind != "identifier"):
        return _destructured(node, parent)
    if parent.kind() == "export_specifier":
        is_local = is_field(parent, "name", node) and not parent.ancestors()[1].field("source")
        return (
            Use(name, node, Reference(ScopedName(name, node)), alias=field_text(parent, "alias")) if is_local else None
        )
    if is_field(parent, "property", node) or (parent.kind() == "nested_type_identifier" and kind == "type_identifier"):
        return _expression(node, parent)
    if str(kind).endswith("property_identifier") and kind != "shorthand_property_identifier":
        return _member(node, parent)
    return _expression(node, node) if parent.kind() in _NAMED_USES or not is_field(parent, "name", node) else None


def _member(name: Node, member: Node) -> Use | None:
    owner = member.ancestors()[1] if is_field(member, "name", name) else None
    if owner is None or owner.kind() not in CLASSES or name.text() == "constructor" or name.text().startswith("#"):
        return None
    return Use(name.text(), name, Reference(owner, (SUPER, name.text())), "member", within=owner)


def _expression(name: Node, written: Node) -> Use | None:
    use = Use(name.text(), name, reference(written))
    node, parent = written, written.ancestors()[0]
    while parent.kind() in WRAPPERS or (parent.kind() == "generic_type" and is_field(parent, "name", node)):
        node, parent = parent, parent.ancestors()[0]
    if is_field(parent, "function", node) or is_field(parent, "constructor", node):
        return use._replace(call=_call(parent))
    if parent.kind() in _ELEMENTS:
        is_tag = node.kind() == "identifier" and name.text()[0].islower()
        return None if is_tag else use._replace(call=CallSite(parent, CallArguments(unpacks_positional=True)))
    if parent.kind() == "assignment_expression" and is_field(parent, "left", node):
        return use._replace(role="write")
    if parent.kind() in _HERITAGE and (owner := enclosing(parent, {*CLASSES, "interface_declaration"})):
        return use._replace(role="base", alias=field_text(owner, "name"), within=owner)
    return use._replace(alias=_alias_of(node))


def _alias_of(node: Node) -> str:
    parent = node.ancestors()[0]
    if parent.kind() == "export_statement":
        return DEFAULT if has_keyword(parent, "default") else ""
    if parent.kind() == "assignment_expression":
        target = field_text(parent, "left")
        return DEFAULT if target == "module.exports" else target.rpartition(".")[2]
    named = parent.field("name") or parent.field("key") if is_field(parent, "value", node) else None
    return key_of(named) if named and not str(named.kind()).endswith("pattern") else ""


def _call(node: Node) -> CallSite:
    listed = node.field("arguments")
    if listed and listed.kind() == "template_string":
        return CallSite(node, CallArguments(unpacks_positional=True))
    arguments = [argument.text() for argument in parts(listed)]
    spread = next((index for index, text in enumerate(arguments) if text.startswith("...")), None)
    return CallSite(node, CallArguments(tuple(arguments[:spread]), unpacks_positional=spread is not None))


def _with_keys(call: CallSite) -> CallSite:
    """Return the call with the keys of each object literal that it passes. An element passes its attributes."""
    node = call.node
    if node.kind() not in _ELEMENTS:
        arguments = parts(node.field("arguments"))[: len(call.arguments.positional)]
        keys = [_keys(parts(argument)) if argument.kind() == "object" else None for argument in arguments]
    elif any(attribute.kind() != "jsx_attribute" for attribute in node.field_children("attribute")):
        keys = []
    else:
        names = [parts(attribute)[0].text() for attribute in node.field_children("attribute")]
        keys = [frozenset(names + ["children"] * (node.kind() == "jsx_opening_element"))]
    return call._replace(arguments=call.arguments._replace(keys=tuple(keys)))


def _keys(entries: list[Node]) -> frozenset[str] | None:
    """Return an object literal's keys, or None if a spread or a computed key may add any."""
    keys = frozenset(key_of(entry.field("key") or entry.field("name") or entry) for entry in entries)
    return None if any(not key or key.startswith("...") for key in keys) else keys


def _destructured(name: Node, parent: Node) -> Use | None:
    whole = parent.parent() if parent.kind() == "pair_pattern" else parent
    holder = whole.parent() if whole and whole.kind() == "object_pattern" else None
    if holder is None:
        return None
    annotation = holder.field("type")
    value = reference(holder.field("value")) if holder.kind() == "variable_declarator" else UNKNOWN
    source = typed(annotation) if annotation else value
    role: Role = "import" if isinstance(source.start, Import) else "read"
    return Use(name.text(), name, source.then(name.text()), role, alias=field_text(parent, "value"))


def _spied_on(fragment: Node) -> Use | None:
    """Return the use in a string that names the target of a spy."""
    string, listed, call, *_ = *fragment.ancestors(), None, None
    if call is None or not field_text(call, "function").endswith((".spyOn", "sinon.stub", "sinon.spy", "mock.method")):
        return None
    owner, *rest = parts(listed)
    name = fragment.text()
    return Use(name, fragment, reference(owner).then(name), "import") if rest[:1] == [string] else None


def _expects_failure(call: Node, child: Node, use: Use) -> bool:
    called = field_text(call, "function")
    if is_field(call, "arguments", child):
        return use.role != "import" and called.endswith((".throws", ".rejects"))
    return re.search(_EXPECTS_FAILURE, called) is not None or (use.role == "import" and called.endswith(".catch"))


def _use_of_variable(target: Node) -> ResultUse:
    scope = enclosing(target, ("statement_block", "program")) or target
    later = [node for node in occurrences(scope, ("identifier",), [target.text()]) if node != target]
    result_uses = {_use_of_value(node) for node in later}
    ranked: tuple[ResultUse, ...] = ("awaited", "consumed", "returned")
    return next((result_use for result_use in ranked if result_use in result_uses), "passed")


def _use_of_value(node: Node) -> ResultUse:
    parent = _consumer(node)
    kind = parent.kind()
    if kind == "await_expression" or (kind == "for_in_statement" and has_keyword(parent, "await")):
        return "passed"  # any value may be awaited
    if kind == "member_expression":
        return "awaited" if field_text(parent, "property") in ("then", "catch", "finally") else "consumed"
    if kind in ("return_statement", "arrow_function"):
        return _returned_from(parent if kind == "arrow_function" else enclosing(parent, FUNCTIONS) or parent)
    if kind == "arguments":
        call, member, *_ = parent.ancestors()
        is_needed = re.fullmatch(_NEEDS_A_VALUE, field_text(call, "function")) or re.search(_COMPARES, member.text())
        return "consumed" if is_needed else "passed"
    if kind in ("binary_expression", "unary_expression"):
        operator = field_text(parent, "operator")
        return "passed" if operator in ("void", "typeof", "instanceof", "??", "||", "&&") else "consumed"
    is_condition = kind == "ternary_expression" and parts(parent)[0] == node
    return "consumed" if kind in _CONSUMING or is_condition else "passed"


def _returned_from(function: Node) -> ResultUse:
    declared = field_text(function, "return_type").lstrip(": ")
    if has_keyword(function, "async") or re.search(PROMISED, declared) or declared == "void":
        return "passed"
    return "consumed" if declared else "returned"


def _consumer(node: Node) -> Node:
    """Return the node that takes an expression's value, past parentheses and the like."""
    return next(ancestor for ancestor in node.ancestors() if ancestor.kind() not in WRAPPERS)
