"""Name resolution for Java: enough to find a definition and to tell whose method is called.

A method and a field may share a name, so a method goes by `name()`.
"""

from collections.abc import Collection, Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.definitions import read_imports, signature_of
from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, enclosing, field_text, is_field, parts
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.names import (
    ANY,
    CALL,
    INSTANCE,
    SUPER,
    UNKNOWN,
    BindingKind,
    CallSite,
    ClassInfo,
    FunctionInfo,
    NameBinding,
    Reference,
    Resolver,
    Role,
    ScopedName,
    Use,
    as_scope,
)

_JAVA = language_named("java")
_CLASSES = (
    *("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"),
    "annotation_type_declaration",
)
_FUNCTIONS = ("method_declaration", "constructor_declaration", "lambda_expression")
_BLOCKS = ("block", "constructor_body", "for_statement", "enhanced_for_statement", "try_with_resources_statement")
_HOLDERS = ("enum_body_declarations", "resource_specification")
_HERITAGE = ("superclass", "super_interfaces", "extends_interfaces")
_OF_ANY_OBJECT = ("toString", "equals", "hashCode", "getClassInfo", "clone", "finalize", "notify", "notifyAll", "wait")
_OF_AN_ENUM = ("values", "valueOf", "name", "ordinal", "compareTo", "getDeclaringClass", "describeConstable")


class JavaResolver(Resolver):
    def opens_scope(self, node: Node, child: Node, crossed: bool) -> bool:
        return node.kind() in _BLOCKS or (node.kind() in (*_FUNCTIONS, *_CLASSES) and child == node.field("body"))

    def declarations(self, scope: Node) -> Iterator[NameBinding]:
        parameters = scope.field("parameters")
        if scope.kind() in _CLASSES:
            yield NameBinding(ANY, "import", scope, Reference(scope))
        elif scope.kind() == "enhanced_for_statement":
            yield from _declared(scope, "parameter")
        elif parameters and scope.kind() in _FUNCTIONS:
            yield from (found for part in parts(parameters) or [parameters] for found in _declared(part, "parameter"))
        else:
            yield from (found for part in parts(scope) for found in _statement(part, "variable"))
        if scope.parent() is None:
            yield from _imports(scope)

    def describe(self, file: SourceFile, node: Node) -> FunctionInfo | ClassInfo:
        if node.kind() not in _CLASSES:
            return FunctionInfo(signature_of(node, _JAVA), (_reference(node.field("type")).then(INSTANCE),))
        members = (
            found
            for part in parts(node.field("parameters")) + parts(node.field("body"))
            for found in _statement(part, "field")
        )
        listed = (base for clause in parts(node) if clause.kind() in _HERITAGE for base in parts(clause))
        bases = (base for entry in listed for base in (parts(entry) if entry.kind() == "type_list" else [entry]))
        return ClassInfo(
            as_scope(members),
            tuple(_reference(base) for base in bases),
            built_in=(*_OF_ANY_OBJECT, *(_OF_AN_ENUM if node.kind() == "enum_declaration" else ())),
            is_abstract=node.kind() == "interface_declaration",
        )

    def uses(self, file: SourceFile, names: Collection[str]) -> Iterator[Use]:
        for name in occurrences(file.root, ("identifier", "type_identifier"), names):
            parent = name.ancestors()[0]
            is_last = parts(parent)[-1] == name and len(parts(parent)) > 1
            if parent.kind() == "method_invocation" and is_field(parent, "name", name):
                yield Use(name.text(), name, _method(parent), call=CallSite(parent))
            elif parent.kind() == "method_reference" and is_last:
                yield Use(
                    name.text(), name, _reference(parts(parent)[0]).then(f"{name.text()}()"), call=CallSite(parent)
                )
            elif str(parent.kind()).endswith(("annotation", "scoped_identifier")) or not is_field(parent, "name", name):
                node = parent if is_last and parent.kind() in ("field_access", "scoped_type_identifier") else name
                role: Role = "import" if enclosing(name, ("import_declaration",)) else "read"
                yield Use(name.text(), name, _reference(node), role, _creation_of(node))


RESOLVER: Resolver = JavaResolver()


def _imports(root: Node) -> Iterator[NameBinding]:
    yield NameBinding(ANY, "import", root, Reference(Import(".", "", "", 0)))
    for imported in read_imports(root, _JAVA):
        segments = [*imported.module.split("."), *filter(None, [imported.alias])]
        file = next((count for count, name in enumerate(segments) if name[:1].isupper()), len(segments))
        value = Reference(Import(".".join(segments[: file + 1]), "", "", imported.line), tuple(segments[file:]))
        yield NameBinding(imported.alias or ANY, "import", root, value)
        if imported.alias and len(value.steps) > 1:
            method = value.receiver.then(f"{imported.alias}()")
            yield NameBinding(f"{imported.alias}()", "import", root, method)


def _statement(node: Node, kind: BindingKind) -> Iterator[NameBinding]:
    name = node.field("name")
    if node.kind() in _CLASSES and name:
        yield NameBinding(name.text(), "class", name, Reference(node))
    elif node.kind() in ("method_declaration", "annotation_type_element_declaration") and name:
        yield NameBinding(f"{name.text()}()", "function", name, Reference(node))
    elif node.kind() in _HOLDERS:
        yield from (found for part in parts(node) for found in _statement(part, kind))
    elif node.field("declarator") or node.kind() in ("resource", "enum_constant", "formal_parameter"):
        yield from _declared(node, kind)


def _declared(node: Node, kind: BindingKind) -> Iterator[NameBinding]:
    for declarator in node.field_children("declarator") or [node]:
        name = declarator.field("name") or declarator
        is_inferred = field_text(node, "type") == "var"
        value = _reference(declarator.field("value")) if is_inferred else _reference(node.field("type")).then(INSTANCE)
        yield NameBinding(name.text(), kind, name, value)


def _reference(node: Node | None) -> Reference:
    if node is None:
        return UNKNOWN
    kind = node.kind()
    if kind in ("identifier", "type_identifier"):
        return Reference(ScopedName(node.text(), node))
    if kind in ("this", "super"):
        return Reference(enclosing(node, _CLASSES), (INSTANCE if kind == "this" else SUPER,))
    if kind in ("field_access", "scoped_type_identifier"):
        return _reference(parts(node)[0]).then(parts(node)[-1].text())
    if kind == "method_invocation":
        return _method(node).then(CALL)
    if kind in ("object_creation_expression", "cast_expression"):
        return _reference(node.field("type")).then(INSTANCE)
    return _reference(parts(node)[0]) if kind in ("generic_type", "parenthesized_expression") else UNKNOWN


def _method(call: Node) -> Reference:
    name, receiver = f"{field_text(call, 'name')}()", call.field("object")
    return _reference(receiver).then(name) if receiver else Reference(ScopedName(name, call))


def _creation_of(node: Node) -> CallSite | None:
    holder = next(ancestor for ancestor in node.ancestors() if ancestor.kind() != "generic_type")
    names_constructor = holder.kind() == "method_reference" and holder.text().endswith("::new")
    return CallSite(holder) if names_constructor or holder.kind() == "object_creation_expression" else None
