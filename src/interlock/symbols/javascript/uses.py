"""Where JavaScript or TypeScript code uses a name: in an import, an expression, a type, an override or a spy."""

from collections.abc import Collection, Iterator

from interlock.languages.javascript.imports import STATEMENTS, entries_of, path_argument, source_of
from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, is_field, line_of, parts, unquote
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.javascript.references import CLASSES, WRAPPERS, has_keyword, key_of, reference, typed
from interlock.symbols.names import DEFAULT, SUPER, UNKNOWN, Arguments, Call, Name, Reference, Role, Use

_KINDS = (
    *("identifier", "type_identifier", "property_identifier", "private_property_identifier", "super"),
    *("shorthand_property_identifier", "shorthand_property_identifier_pattern", "string_fragment"),
)
_TAKES_A_MODULE = r"^(?:require(?:\.resolve)?|import|(?:jest|vi)\.(?:mock|doMock|unmock|requireActual|importActual))$"
_ELEMENTS = ("jsx_opening_element", "jsx_self_closing_element")
_NAMED_USES = (*_ELEMENTS, "generic_type")
_NOT_EXPRESSIONS = (
    *("import_specifier", "import_clause", "namespace_import", "namespace_export", "import_require_clause"),
    *("jsx_closing_element", "jsx_attribute"),
)
_HERITAGE = ("extends_clause", "implements_clause", "extends_type_clause")


def uses(file: SourceFile, names: Collection[str]) -> Iterator[Use]:
    yield from (use for use in file.derive(imports) if use.name in names and use.name != DEFAULT)
    for node in occurrences(file.root, _KINDS, names):
        parent = node.parent()
        if parent and parent.kind() not in _NOT_EXPRESSIONS and (use := _use(node, parent)):
            yield use


def imports(file: SourceFile) -> list[Use]:
    found = []
    for statement in find_kinds(file.root, STATEMENTS):
        if source := source_of(statement):
            found.append(_module_use(source))
        for node, imported in entries_of(statement):
            if imported.name != "*":
                alias = imported.alias if imported.alias != imported.name or imported.name == DEFAULT else ""
                found.append(Use(imported.name, node, Reference(imported), "import", alias=alias))
    for call in file.root.find_all(kind="call_expression", has={"field": "function", "regex": _TAKES_A_MODULE}):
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
        return Use(name, node, Reference(Name(name, node)), alias=field_text(parent, "alias")) if is_local else None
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
        return None if is_tag else use._replace(call=Call(parent, Arguments(unpacks_positional=True)))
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


def _call(node: Node) -> Call:
    listed = node.field("arguments")
    if listed and listed.kind() == "template_string":
        return Call(node, Arguments(unpacks_positional=True))
    arguments = [argument.text() for argument in parts(listed)]
    spread = next((index for index, text in enumerate(arguments) if text.startswith("...")), None)
    return Call(node, Arguments(tuple(arguments[:spread]), unpacks_positional=spread is not None))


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
    string, listed, call, *_ = *fragment.ancestors(), None, None
    if call is None or not field_text(call, "function").endswith((".spyOn", "sinon.stub", "sinon.spy", "mock.method")):
        return None
    owner, *rest = parts(listed)
    name = fragment.text()
    return Use(name, fragment, reference(owner).then(name), "import") if rest[:1] == [string] else None
