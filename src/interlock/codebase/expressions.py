"""An expression of Python, JavaScript, TypeScript or Go in one form, followed to its value across files.

Nothing is run and nothing is guessed: what the text does not show has no value, and is a hole in a string.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from interlock.codebase import bindings
from interlock.codebase.bindings import CLASSES, FUNCTIONS, Bound
from interlock.codebase.tree import Tree
from interlock.languages.nodes import Node, enclosing, field_text, find_kinds, is_field, line_of, parts, unquote
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import

HOLE = re.compile("\0([^\0\1]*)\1")
"""The part of a string that is not known, with the names that the code has for it."""

_MOST_STEPS = 16
_KINDS = {
    "name": "identifier type_identifier package_identifier shorthand_property_identifier this",
    "member": "attribute member_expression selector_expression qualified_type",
    "element": "subscript subscript_expression index_expression",
    "call": "call call_expression new_expression composite_literal",
    "string": "string template_string interpreted_string_literal raw_string_literal",
    "operator": "binary_operator binary_expression boolean_operator concatenated_string",
    "object": "dictionary object literal_value",
    "list": "list tuple set array expression_list",
    "module": "module program source_file",
    "function": " ".join(FUNCTIONS),
    "class": " ".join(CLASSES),
}
_KIND_OF = {node_kind: kind for kind, node_kinds in _KINDS.items() for node_kind in node_kinds.split()}
_WRAPPERS = frozenset(("await", "await_expression", "parenthesized_expression", "literal_element"))
_WRAPPERS |= {"as_expression", "satisfies_expression", "non_null_expression"}
_CALLS = {"python": ["call"], "javascript": ["call_expression"], "go": ["call_expression"]}
_CONTAINERS = "Optional Union None list List Sequence Iterable Iterator Promise Array undefined null error typing"
_FORMAT_FIELD = r"%(?:\(\w+\))?[sdvq]|\{\w*\}"


def hole(name: str) -> str:
    return "\0" + re.sub(r"[^\w.]+", " ", name)[:200].strip() + "\1"


def calls_in(tree: Tree, file: SourceFile, within: Node | None = None) -> list["Expression"]:
    assert file.language is not None
    return [Expression(tree, file, node) for node in find_kinds(within or file.root, _CALLS[file.language.name])]


class Expression:
    """A node with its file. Its `kind` is a key of `_KINDS`, or `other`."""

    def __init__(self, tree: Tree, file: SourceFile, node: Node, steps: int = 0) -> None:
        self.tree, self.file, self.node, self._steps = tree, file, _unwrapped(node), steps
        self.kind = _KIND_OF.get(self.node.kind(), "other")
        index = self.node.field("subscript") or self.node.field("index") if self.kind == "element" else None
        if index and _KIND_OF.get(index.kind()) == "string":
            self.kind, self.name = "member", unquote(index)

    def at(self, node: Node) -> "Expression":
        """Return another node of the same file."""
        return Expression(self.tree, self.file, node, self._steps)

    def field(self, *names: str) -> "Expression | None":
        return next((self.at(node) for name in names if (node := self.node.field(name))), None)

    def implied(self, kind: str, name: str = "", receiver: "Expression | None" = None) -> "Expression":
        """Return an expression that has no node of its own, such as the member that a pattern takes."""
        made = self.at(self.node)
        made.kind, made.name, made.receiver = kind, name, receiver
        return made

    @property
    def line(self) -> int:
        return line_of(self.node)

    @property
    def language(self) -> str:
        return self.file.language.name if self.file.language else ""

    # Its parts

    @cached_property
    def name(self) -> str:
        """A variable's or a member's name, or the last name of what is called."""
        if self.kind == "call":
            return self.callee.name if self.callee and self.callee.kind != "call" else ""
        if self.kind == "name":
            return self.node.text()
        return next(
            filter(None, (field_text(self.node, each) for each in ("attribute", "property", "field", "name"))), ""
        )

    @cached_property
    def callee(self) -> "Expression | None":
        return self.field("function", "constructor", "type") if self.kind == "call" else None

    @cached_property
    def receiver(self) -> "Expression | None":
        """What stands before the dot or the bracket."""
        if self.kind == "call":
            return self.callee.receiver if self.callee and self.callee.kind == "member" else None
        return self.field("object", "operand", "package", "value") if self.kind in ("member", "element") else None

    @cached_property
    def arguments(self) -> "list[Expression]":
        """A call's arguments by position, or a list's items."""
        nodes = parts(self.node if self.kind == "list" else self.node.field("arguments"))
        return [self.at(node) for node in nodes if node.kind() not in ("keyword_argument", "dictionary_splat")]

    @cached_property
    def entries(self) -> "dict[str, Expression]":
        """A call's arguments by keyword, or an object's entries. A spread or a computed key is under `...`."""
        holder = self.node if self.kind == "object" else self.node.field("arguments") or self.node.field("body")
        found = {}
        for node in parts(holder) if self.kind in ("object", "call") else []:
            key, value = node.field("key") or node.field("name"), node.field("value")
            if node.kind() in ("pair", "keyword_argument", "keyed_element") and key and value:
                is_computed = key.kind() in ("computed_property_name", "identifier", "attribute")
                found["..." if is_computed and node.kind() == "pair" else _key_text(key)] = self.at(value)
            elif node.kind() == "shorthand_property_identifier":
                found[node.text()] = self.at(node)
            elif node.kind() == "dictionary_splat" or self.kind == "object":
                found[field_text(node, "name") or "..."] = self.at(node)
        return found

    def argument(self, index: int, *keywords: str) -> "Expression | None":
        by_keyword = next((self.entries[each] for each in keywords if each in self.entries), None)
        return by_keyword or (self.arguments[index] if index < len(self.arguments) else None)

    @cached_property
    def returned(self) -> "list[Expression]":
        """What a function returns."""
        body = self.node.field("body")
        if body is None or body.kind() not in ("block", "statement_block"):
            return [self.at(body)] if body else []
        own = (each for each in find_kinds(body, ["return_statement"]) if enclosing(each, FUNCTIONS) == self.node)
        return [self.at(value) for each in own for value in parts(each)[:1]]

    # Its value

    @cached_property
    def binding(self) -> "tuple[Expression, Bound] | None":
        """Where a variable or a member is given its value: something in that file, and the binding."""
        if self.kind == "name":
            bound = bindings.binding_at(self.file, self.name, self.node)
            return (self, bound) if bound else None
        owner = self.receiver.class_ if self.kind == "member" and self.receiver else None
        bound = bindings.member_binding(owner.file, owner.node, self.name) if owner else None
        return (owner, bound) if owner and bound else None

    @cached_property
    def source(self) -> "Expression | None":
        """What this takes its value from, one step back."""
        if self._steps >= _MOST_STEPS:
            return None
        found = self._source()
        return found._after(self._steps + 1) if found else None

    def _after(self, steps: int) -> "Expression":
        """Return a copy that counts the steps which led to it, so that a cycle of names ends."""
        is_access = self.kind in ("member", "element")
        made = Expression(self.tree, self.file, self.node, max(steps, self._steps))
        made.kind, made.name = self.kind, self.name
        if is_access and self.receiver:
            made.receiver = self.receiver._after(steps)
        return made

    def trail(self) -> "Iterator[Expression]":
        """Yield this, what it takes its value from, and so on."""
        step: Expression | None = self
        while step:
            yield step
            step = step.source

    @cached_property
    def origin(self) -> "Expression":
        return [*self.trail()][-1]

    @cached_property
    def class_(self) -> "Expression | None":
        """The class that this is, or is an instance of, if the project defines it."""
        if self.kind == "name" and self.name in ("self", "this", "cls"):
            owner = enclosing(self.node, CLASSES)
            return self.at(owner) if owner else None
        made_by = (each.origin for step in self.trail() for each in (step.declared_type, step.callee) if each)
        return next((each for each in (self.origin, *made_by) if each.kind == "class"), None)

    @cached_property
    def declared_type(self) -> "Expression | None":
        """The one type in its annotation, or in that of the function that it calls. A list counts as its items."""
        home, annotation = (self.binding[0], self.binding[1].annotation) if self.binding else (self, None)
        function = self.callee.origin if self.callee else None
        if self.binding and _is_property(self.binding[1]) and self.binding[1].value:
            function = home.at(self.binding[1].value)
        if function and function.kind == "function":
            home, annotation = function, function.node.field("return_type") or function.node.field("result")
        return home.at(annotation).as_type() if annotation and self._steps < _MOST_STEPS else None

    def as_type(self) -> "Expression | None":
        """Return the one type that an annotation names, less the containers around it."""
        text = self.node.text()
        names = [each for each in re.findall(r"[A-Za-z_][\w.]*", text) if each.split(".")[0] not in _CONTAINERS.split()]
        names = names[1:2] if names[:1] == ["Annotated"] else names
        if len(names) != 1:
            return None
        first, *rest = names[0].split(".")
        found = self.implied("name", first)
        found._steps += 1
        for name in rest:
            found = found.implied("member", name, found)
        return found

    @cached_property
    def imported(self) -> Import | None:
        """The import that gives a variable its value."""
        if self.kind != "name" or (self.binding and "require(" not in _text(self.binding[1].value)):
            return None
        return _import_of(self.file, self.name)

    @cached_property
    def qualified(self) -> tuple[str, ...]:
        """For a dotted name that starts at an import: the module as it is written, and each name after it."""
        if self.kind == "member" and self.receiver:
            return (*self.receiver.qualified, self.name) if self.receiver.qualified else ()
        if self.imported is None:
            return ()
        module = self.name if self.imported.alias.startswith(f"{self.name}.") else self.imported.module
        return (module, self.imported.name) if self.imported.name not in ("", "*", "default") else (module,)

    @cached_property
    def contents(self) -> "dict[str, Expression] | None":
        """All the entries of an object, with those assigned later. None unless the code shows that it has no more."""
        found: dict[str, Expression] = {}
        for step in self.trail():
            if step.kind == "object" or (step.kind == "call" and step.name == "dict" and not step.arguments):
                return None if "..." in step.entries else step.entries | found
            later = _assigned_entries(step) if step.kind == "name" else {} if step.kind == "call" else None
            if later is None:
                return None
            found |= later
        return None

    @cached_property
    def text(self) -> str:
        """A string's value, with a hole for each piece that is not known. A setting counts as its default."""
        names: list[str] = []
        for step in self.trail():
            if (text := _text_of(step)) is not None:
                return _renamed(text, names) if HOLE.fullmatch(text) else text
            names.append(step.node.text() if step.kind != "name" else step.name)
        return hole(" ".join(names))

    def with_arguments(self, text: str) -> str:
        """Return a string from the called function, with this call's arguments in place of its parameters."""
        function = self.callee.origin if self.callee else None
        for index, parameter in enumerate(bindings.parameters_of(function.node) if function else []):
            name = parameter.at.text()
            if hole(name) in text and (given := self.argument(index, name)):
                text = text.replace(hole(name), given.text)
        return text

    def module(self, imported: Import) -> "Expression | None":
        """Return what an import in this file gives: a module, or something in it."""
        files = [each for path in self.tree.resolve(self.file.path, imported) if (each := self.tree.file(path))]
        if not files or not bindings.is_readable(files[0]) or self._steps >= _MOST_STEPS:
            return None
        module = Expression(self.tree, files[0], files[0].root, self._steps + 1)
        stem = files[0].path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        if self.language == "python" and stem == imported.name:
            is_submodule = files[0].path not in self.tree.resolve(self.file.path, imported._replace(name=""))
            return module if is_submodule else module.exported(imported.name)
        if imported.name in ("", "*"):
            return _assigned_export(module, "module.exports") or module
        return module.exported(imported.name)

    def exported(self, name: str) -> "Expression | None":
        """Return a top-level name of this module, or in Go of its package."""
        for file in _package_of(self.tree, self.file, name):
            if bound := bindings.top_level_binding(file, name):
                return Expression(self.tree, file, bound.at, self._steps).implied("name", name)
        if imported := _import_of(self.file, name):
            return self.module(imported)
        if self.language == "python" and self.file.path.endswith("__init__.py"):
            found = self.module(Import(".", name, name, 0))
            return found if found and found.kind == "module" else None
        return _commonjs_or_default(self, name) if self.language == "javascript" else None

    def _source(self) -> "Expression | None":
        if self.imported:
            return self.module(self.imported)
        if self.binding:
            return _value_of(*self.binding)
        if self.kind == "name":
            return self.exported(self.name) if self.language == "go" else None
        if self.kind == "member" and self.receiver:
            owner = self.receiver.origin
            is_literal = owner.kind == "object" and "..." not in owner.entries
            found = owner.entries.get(self.name) if is_literal else None
            return owner.exported(self.name) if owner.kind == "module" else found
        if self.kind == "call" and self.name == "require" and self.arguments:
            return self.module(Import(unquote(self.arguments[0].node), "", "", 0))
        function = self.callee.origin if self.callee else None
        return (
            function.returned[0] if function and function.kind == "function" and len(function.returned) == 1 else None
        )


def _unwrapped(node: Node) -> Node:
    while True:
        kind = node.kind()
        is_wrapper = kind in _WRAPPERS or (kind == "unary_expression" and node.text().startswith("&"))
        inner = parts(node) if is_wrapper or kind == "expression_list" else []
        if not inner or (not is_wrapper and len(inner) > 1):
            return node
        node = inner[0]


def _text(node: Node | None) -> str:
    return node.text() if node else ""


def _key_text(key: Node) -> str:
    return unquote(key) if key.kind() == "string" else key.text().strip('"')


def _import_of(file: SourceFile, name: str) -> Import | None:
    return next((each for each in file.imports if each.alias.partition(".")[0] == name), None)


def _package_of(tree: Tree, file: SourceFile, name: str) -> Iterator[SourceFile]:
    yield file
    for path in tree.derive(_go_files, posixpath.dirname(file.path)) if file.path.endswith(".go") else []:
        other = tree.file(path)
        if other and path != file.path and name in other.text and bindings.is_readable(other):
            yield other


def _go_files(tree: Tree, folder: str) -> list[str]:
    return tree.resolve(posixpath.join(folder, "any.go"), Import(".", "", "", 0))


def _is_property(bound: Bound) -> bool:
    definition = bound.value if bound.how == "definition" else None
    decorated = definition.parent() if definition and definition.kind() == "function_definition" else definition
    return bool(re.match(r"@(?:\w+\.)?(?:cached_)?property\b|get \w", _text(decorated)))


def _value_of(home: Expression, bound: Bound) -> Expression | None:
    if bound.value is None or bound.how == "parameter":
        return None
    value = home.at(bound.value)
    if _is_property(bound):
        return value.returned[0] if len(value.returned) == 1 else None
    value = value.implied("element", "", value) if bound.how == "element" else value
    return value.implied("member", bound.key, value) if bound.key else value


def _assigned_export(module: Expression, target: str) -> Expression | None:
    statements = (each for statement in parts(module.node) for each in parts(statement)[:1])
    found = (each for each in statements if each.kind() == "assignment_expression")
    return next((module.at(each).field("right") for each in found if field_text(each, "left") == target), None)


def _commonjs_or_default(module: Expression, name: str) -> Expression | None:
    whole = _assigned_export(module, "module.exports")
    for statement in parts(module.node):
        if name == "default" and statement.text().startswith("export default"):
            return module.at(statement).field("value", "declaration")
        for each in find_kinds(statement, ["export_specifier"]) if statement.kind() == "export_statement" else []:
            if field_text(each, "alias") == name:
                return module.at(each).field("name")
    if whole:
        return whole if name == "default" else whole.implied("member", name, whole)
    return _assigned_export(module, f"exports.{name}") or _assigned_export(module, f"module.exports.{name}")


def _assigned_entries(variable: Expression) -> dict[str, Expression] | None:
    """Return the entries that are assigned to a variable's object, or None if other code may add to it."""
    found = {}
    scope = enclosing(variable.binding[1].at, FUNCTIONS) if variable.binding else None
    for node in bindings.mentions(variable.file, variable.name):
        parent = node.parent()
        if parent is None or node == variable.node or (scope and bindings.span(node).start not in bindings.span(scope)):
            continue
        access, statement = variable.at(parent), parent.parent()
        if parent.kind() in ("arguments", "argument_list") or is_field(statement, "function", parent):
            return None
        if access.receiver and access.receiver.node == node and statement and is_field(statement, "left", parent):
            if access.kind != "member":
                return None
            found[access.name] = access
    return found


def _renamed(text: str, names: list[str]) -> str:
    return hole(" ".join([*names, text[1:-1]]))


def _text_of(value: Expression) -> str | None:
    """Return the string that an expression spells itself, or None if it takes it from elsewhere."""
    if value.kind == "string":
        return "".join(_piece(value, node) for node in parts(value.node))
    if value.kind == "operator":
        return _operated(value)
    if value.kind == "call":
        return _computed(value)
    bound = value.binding[1] if value.binding else None
    default = value.at(bound.value).text if bound and bound.how == "parameter" and bound.value else ""
    return default if "://" in default else None


def _piece(string: Expression, node: Node) -> str:
    if node.kind() in ("interpolation", "template_substitution"):
        return "".join(string.at(each).text for each in parts(node)[:1])
    return "" if node.kind() in ("string_start", "string_end") else node.text()


def _operated(value: Expression) -> str | None:
    operands, operator = [value.at(node) for node in parts(value.node)], field_text(value.node, "operator")
    if operator in ("", "+"):
        return "".join(each.text for each in operands)
    if operator == "%":
        return _formatted(operands[0].text, operands[1].arguments if operands[1].kind == "list" else operands[1:], {})
    if operator in ("or", "||", "??"):
        first, default = operands[0].text, operands[-1].text
        return default if HOLE.fullmatch(first) and default and not HOLE.fullmatch(default) else first
    return None


def _computed(call: Expression) -> str | None:
    name, receiver, arguments = call.name, call.receiver, call.arguments
    if name == "format" and receiver:
        return _formatted(receiver.text, arguments, call.entries)
    if name == "Sprintf" and arguments:
        return _formatted(arguments[0].text, arguments[1:], {})
    if receiver and (name in ("rstrip", "toString") or (name == "replace" and re.search(r"\{|/\$/", call.node.text()))):
        return receiver.text
    if name in ("urljoin", "URL") and arguments:
        *base, path = (each.text for each in (arguments[:2] if name == "urljoin" else arguments[1::-1]))
        start = re.sub(r"(?<=\w)/.*|/$", "", base[0]) if base and path.startswith("/") else "".join(base)
        return f"{start}/{path.lstrip('/')}" if base and "://" not in path else path
    if name == "Field" and (default := call.argument(0, "default")):  # of a pydantic setting
        return default.text
    if len(arguments) == 2 and re.search(r"(?i)env", _text(call.callee.node if call.callee else None)):
        return arguments[1].text or None
    return call.with_arguments(call.source.text) if call.source and call.source.kind != "module" else None


def _formatted(template: str, values: list[Expression], by_name: dict[str, Expression]) -> str:
    waiting = iter(values)

    def filled(match: re.Match[str]) -> str:
        name = match[0][1:-1] if match[0].startswith("{") else ""
        by_index = values[int(name)] if name.isdigit() and int(name) < len(values) else by_name.get(name)
        value = by_index if name else next(waiting, None)
        return value.text if value else hole(name)

    return re.sub(_FORMAT_FIELD, filled, template)
