"""Name resolution for Rust: enough to find a definition and to tell whose method is called."""

from collections.abc import Collection, Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.definitions import name_of, read_imports, signature_of
from interlock.languages.mentions import occurrences
from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, is_field, line_of, parts
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.names import (
    ANY,
    CALL,
    INSTANCE,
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

_RUST = language_named("rust")
_FUNCTIONS = ("function_item", "function_signature_item", "closure_expression")
_ITEMS: dict[str, BindingKind] = {
    **dict.fromkeys(("function_item", "function_signature_item", "macro_definition"), "function"),
    **dict.fromkeys(("struct_item", "enum_item", "union_item"), "type"),
    "trait_item": "class",
    "mod_item": "module",
}
_VALUES = ("const_item", "static_item", "field_declaration", "enum_variant", "type_item")
_MATCHING = ("for_expression", "match_arm", "if_expression", "while_expression")
_PATHS = ("scoped_identifier", "scoped_type_identifier")
_TRANSPARENT = ("try_expression", "await_expression", "parenthesized_expression", "generic_function", "generic_type")
_WRAPPING_TYPES = ("Box", "Rc", "Arc", "Result", "Option")


class RustResolver(Resolver):
    has_detached_methods = True
    packages_need_no_import = True

    def opens_scope(self, node: Node, child: Node, crossed: bool) -> bool:
        if node.kind() in (*_FUNCTIONS, "mod_item"):
            return child == node.field("body")
        return node.kind() == "block" or (node.kind() in _MATCHING and child != node.field("condition"))

    def declarations(self, scope: Node) -> Iterator[NameBinding]:
        if scope.kind() in _FUNCTIONS:
            for parameter in parts(scope.field("parameters")):
                yield from _pattern(parameter.field("pattern") or parameter, _typed(parameter.field("type")))
        elif scope.kind() in _MATCHING:
            yield from _pattern((scope.field("condition") or scope).field("pattern"), UNKNOWN)
        else:
            yield from (found for item in parts(scope.field("body") or scope) for found in _item(item))

    def describe(self, file: SourceFile, node: Node) -> FunctionInfo | ClassInfo:
        if _ITEMS[str(node.kind())] == "function":
            return FunctionInfo(signature_of(node, _RUST), (_typed(node.field("return_type")),))
        return ClassInfo(as_scope(self.declarations(node)), is_abstract=node.kind() == "trait_item")

    def uses(self, file: SourceFile, names: Collection[str]) -> Iterator[Use]:
        for name in occurrences(file.root, ("identifier", "type_identifier", "field_identifier"), names):
            parent = name.ancestors()[0]
            if parent.kind() == "token_tree":
                yield _in_macro(name)
            elif is_field(parent, "field", name) or (parent.kind() in _PATHS and is_field(parent, "name", name)):
                yield Use(name.text(), name, reference(parent), _role(name), _call_of(parent), _alias_of(parent))
            elif parent.kind() == "struct_expression" or not is_field(parent, "name", name):
                yield Use(name.text(), name, reference(name), _role(name), _call_of(name), _alias_of(name))


RESOLVER: Resolver = RustResolver()


def _item(node: Node) -> Iterator[NameBinding]:
    kind, name = str(node.kind()), node.field("name")
    if kind == "mod_item" and name and not node.field("body"):
        yield NameBinding(name.text(), "module", name, Reference(Import(f"self::{name.text()}", "", "", line_of(node))))
    elif kind in _ITEMS and name:
        yield NameBinding(name.text(), _ITEMS[kind], name, Reference(node))
    elif kind in _VALUES and name:
        is_item = kind.endswith("item")
        yield NameBinding(name.text(), "variable" if is_item else "field", name, _typed(node.field("type")))
    elif kind == "impl_item":
        members = (found for part in parts(node.field("body")) for found in _item(part))
        yield from (found._replace(name=f"{name_of(node, _RUST)}.{found.name}") for found in members)
    elif kind == "let_declaration":
        annotation = node.field("type")
        value = _typed(annotation) if annotation else reference(node.field("value"))
        yield from _pattern(node.field("pattern"), value)
    elif kind == "use_declaration":
        for imported in read_imports(node, _RUST):
            segments = [*imported.module.split("::"), imported.name.strip("*")]
            yield NameBinding(imported.alias or ANY, "import", node, _path(list(filter(None, segments)), node))


def _pattern(node: Node | None, value: Reference) -> Iterator[NameBinding]:
    for name in find_kinds(node, ("identifier", "shorthand_field_identifier")) if node else ():
        if not name.text()[0].isupper():
            yield NameBinding(name.text(), "parameter", name, value if name == node else UNKNOWN)


def _path(segments: list[str], node: Node) -> Reference:
    first, *rest = segments
    inline = enclosing(node, ("mod_item",))
    if first == "Self":
        owner = enclosing(node, ("impl_item", "trait_item"))
        return Reference(ScopedName(name_of(owner, _RUST), owner), tuple(rest)) if owner else UNKNOWN
    if first == "self" and inline:
        return Reference(inline, tuple(rest))
    if first == "super" and inline:
        return _path(["self", *rest], inline)
    if first in ("crate", "self", "super"):
        ups = rest.count("super")
        return Reference(Import("::".join(segments[: ups + 1]), "", "", line_of(node)), tuple(rest[ups:]))
    return Reference(ScopedName(first, node), tuple(rest))


def reference(node: Node | None) -> Reference:
    if node is None:
        return UNKNOWN
    kind = node.kind()
    if kind == "self":
        return _path(["Self"], node).then(INSTANCE)
    if kind in ("identifier", "type_identifier", *_PATHS):
        return _path([part.strip() for part in node.text().split("::") if "<" not in part] or [""], node)
    if kind == "field_expression":
        return reference(node.field("value")).then(field_text(node, "field"))
    if kind == "call_expression":
        called = reference(node.field("function"))
        gives_the_same = called.steps[-1:] in (("unwrap",), ("expect",), ("clone",))
        return called.receiver if gives_the_same else called.then(CALL)
    if kind == "struct_expression":
        return _typed(node.field("name"))
    if kind in (*_TRANSPARENT, "reference_expression"):
        return reference(node.field("value") or parts(node)[0])
    return UNKNOWN


def _typed(node: Node | None) -> Reference:
    if node and node.kind() in ("reference_type", "dynamic_type", "abstract_type"):
        return _typed(parts(node)[-1])
    if node and node.kind() == "generic_type" and field_text(node, "type").endswith(_WRAPPING_TYPES):
        return _typed(next(iter(parts(node.field("type_arguments"))), None))
    return reference(node).then(INSTANCE)


def _role(name: Node) -> Role:
    return "import" if enclosing(name, ("use_declaration",)) else "read"


def _alias_of(path: Node) -> str:
    holder = path.ancestors()[0]
    return field_text(holder, "alias") if is_field(holder, "path", path) else ""


def _call_of(node: Node) -> CallSite | None:
    holder = node.ancestors()[0]
    if holder.kind() == "generic_function":
        return _call_of(holder)
    is_called = is_field(holder, "function", node) or is_field(holder, "macro", node)
    return CallSite(holder) if is_called or holder.kind() == "struct_expression" else None


def _in_macro(name: Node) -> Use:
    """Return a use in a macro's arguments. They are bare tokens, so only `a::b(…)` and `a.b(…)` can be read."""
    segments, node = [name.text()], name
    while (joint := node.prev()) and joint.text() in ("::", ".") and (earlier := joint.prev()):
        segments, node = [earlier.text(), *segments], earlier
    after = name.next()
    is_called = after and after.text().startswith(("(", "!")) and after.text() != "!="
    is_declared = (before := name.prev()) is not None and before.text() == "fn"
    call = CallSite(after) if after and is_called and not is_declared else None
    is_own = segments[0] == "self" and (joint := node.next()) is not None and joint.text() == "."
    value = _path(["Self", INSTANCE, *segments[1:]] if is_own else segments, name)
    return Use(name.text(), name, value, call=call)
