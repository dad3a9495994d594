"""Where Python code uses a name: in an import, an expression, an override or a patch."""

import re
from collections.abc import Collection, Iterator

from interlock.languages.mentions import alternatives
from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, is_field, line_of, parts
from interlock.languages.python.imports import STATEMENTS, entries_of
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.names import SUPER, Arguments, Call, Name, Reference, Role, Use
from interlock.symbols.python.references import keywords_of, reference

_DEFINITIONS = ("function_definition", "class_definition")
_NOT_EXPRESSIONS = ("dotted_name", "aliased_import", "parameters", "lambda_parameters", "typed_parameter")
_TAKES_A_PATH = r"(?:^|\.)(?:patch(?:\.dict|\.multiple)?|import_module)$|\.(?:setattr|delattr)$"
_TAKES_AN_OWNER = r"(?:^|\.)patch\.object$|\.(?:setattr|delattr|spy)$"
_NOT_OVERRIDES = ("__init__", "__new__", "__init_subclass__", "__post_init__")


def uses(file: SourceFile, names: Collection[str]) -> Iterator[Use]:
    yield from (use for use in file.derive(imports) if use.name in names)
    words = alternatives(names)
    for node in file.root.find_all(
        any=[
            {"kind": "identifier", "regex": f"^(?:{words})$"},
            {"kind": "string_content", "regex": rf"^(?:\w+\.)*(?:{words})(?:\.\w+)*$"},
        ]
    ):
        yield from _in_code(node) if node.kind() == "identifier" else _in_string(file, node)


def imports(file: SourceFile) -> list[Use]:
    found = []
    for statement in find_kinds(file.root, STATEMENTS):
        if module := statement.field("module_name"):
            whole = Import("".join(module.text().split()), "", "", line_of(module))
            found.append(Use(whole.module, module, Reference(whole), "import"))
        for node, imported in entries_of(statement):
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
    """Whether a dotted name is a class or a constant in a `case`, where a lone name would be a capture."""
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
        return use._replace(call=Call(parent, Arguments(("",))))
    if parent.kind() == "assignment" and is_field(parent, "right", node):
        return use._replace(alias=field_text(parent, "left").rpartition(".")[2])
    if parent.kind() == "pattern_list" or (parent.kind() == "assignment" and is_field(parent, "left", node)):
        return use._replace(role="write")
    bases = grandparent if parent.kind() == "subscript" and is_field(parent, "value", node) else parent
    if bases and (owner := bases.parent()) and is_field(owner, "superclasses", bases):
        return use._replace(role="base", alias=field_text(owner, "name"), within=owner)
    return use


def _call(node: Node) -> Call:
    listed = node.field("arguments")
    arguments = [listed] if listed and listed.kind() == "generator_expression" else parts(listed)
    kinds = [argument.kind() for argument in arguments]
    plain = arguments[: kinds.index("list_splat")] if "list_splat" in kinds else arguments
    positional = (part.text() for part in plain if part.kind() not in ("keyword_argument", "dictionary_splat"))
    return Call(
        node,
        Arguments(tuple(positional), tuple(keywords_of(listed)), "list_splat" in kinds, "dictionary_splat" in kinds),
    )


def _in_string(file: SourceFile, content: Node) -> Iterator[Use]:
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
    """A package's `__all__` may name its submodules, as `from . import name` may."""
    name = content.text()
    is_package = file.path.rpartition("/")[2] in ("__init__.py", "__init__.pyi")
    return Reference(Import(".", name, name, line_of(content)) if is_package else Name(name, content))


def _dotted_path(content: Node) -> Iterator[Use]:
    package, *steps = content.text().split(".")
    for count, name in enumerate((package, *steps)):
        start = Import(package, "", "", line_of(content))
        yield Use(name, content, Reference(start, tuple(steps[:count])), "import")
