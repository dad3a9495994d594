"""What each language adds to a type, or calls, without the code spelling it out.

These are the reasons for which a look-up answers `unknown`, or "at least" so many callers.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Protocol

from interlock.languages.catalogue import language_named
from interlock.languages.definitions import name_of
from interlock.languages.mentions import has_word
from interlock.languages.nodes import COMMENTS, Node, enclosing, field_text, find_kinds, parts
from interlock.languages.source_file import SourceFile
from interlock.symbols.javascript_declarations import CLASSES, has_keyword
from interlock.symbols.names import DEFAULT, Reference, exported, origin
from interlock.symbols.python_declarations import (
    HARMLESS,
    KEEP_THE_PARAMETERS,
    MODEL,
    decorators_of,
    keywords_of,
    standard_name,
)
from interlock.symbols.python_declarations import reference as python_reference
from interlock.symbols.rust import reference as rust_reference

_RUST = language_named("rust")
_ACCESSOR = r"(?i:property)$|\.(?:getter|setter|deleter)$"
_COMPUTED_MEMBER = r"\bgetattr\(\s*(?:self|cls),\s*[\w.]+\s*[,()[]"
_COMPUTED_GLOBAL = r"\bglobals\(\)(?:\[|\.get\()\w"
_MODULE_ATTRIBUTES = (
    *("__name__", "__doc__", "__file__", "__path__", "__package__", "__spec__", "__loader__", "__cached__"),
    *("__builtins__", "__annotations__", "__dict__"),
)

_FROM_THE_PROTOTYPES = ("isPrototypeOf", "propertyIsEnumerable", "__proto__")
_ROUTED = r"(?:^|/)(?:(?:pages|routes)/|(?:route|page|layout|middleware|\+\w+)(?:\.\w+)+$)"
_CALLED_BY_THE_RUNTIME = ("toString", "toJSON", "valueOf", "then", "next", "return", "throw", "handleEvent")

_NAMED_TYPES = ("qualified_type", "type_identifier", "generic_type")
_BASIC_TYPES = ("int", "uint", "float", "complex", "string", "bool", "byte", "rune", "uintptr")

# With what blanket implementations add to each. Any other trait or derive may give any member.
_STANDARD_TRAITS = {
    "Clone": ("clone", "clone_from", "to_owned", "clone_into"),
    "Debug": ("fmt",),
    "Default": ("default",),
    "Display": ("fmt", "to_string"),
    "Hash": ("hash", "hash_slice"),
    "Ord": ("cmp", "max", "min", "clamp"),
    "PartialEq": ("eq", "ne"),
    "PartialOrd": ("partial_cmp", "lt", "le", "gt", "ge"),
    **dict.fromkeys(("Copy", "Eq", "Send", "Sync", "Drop", "From", "TryFrom", "Deref", "DerefMut"), ()),
}
_OF_ANY_TYPE = ("from", "into", "try_from", "try_into", "borrow", "borrow_mut", "type_id")
_INERT_ATTRIBUTES = (
    *("allow", "warn", "deny", "forbid", "expect", "cfg", "cfg_attr", "derive", "doc", "repr", "deprecated"),
    *("must_use", "non_exhaustive", "inline", "cold", "track_caller"),
)

_ANNOTATIONS = ("annotation", "marker_annotation")
_ONLY_INFORM = ("Override", "Deprecated", "SuppressWarnings", "SafeVarargs", "FunctionalInterface")
_CALLED_BY_THE_PLATFORM = (
    *("main", "toString", "equals", "hashCode", "clone", "finalize"),
    *("readObject", "writeObject", "readResolve", "writeReplace"),
)


class Implicit(Protocol):
    """One language's implicit members and callers. Each text is a noun phrase, such as "the derive `Clone`"."""

    module_attributes: Collection[str] = ()
    """The names that every module has."""
    has_open_globals: bool = True
    """Whether a name that nothing in a file binds may still exist."""

    def generators(self, file: SourceFile, node: Node, name: str) -> Iterable[str]:
        """Return what in a type's declaration may give it a member of this name."""

    def callers(self, file: SourceFile, node: Node, name: str) -> Iterable[str]:
        """Return what may call a definition without writing its name."""

    def extensions(self, file: SourceFile, owner: str, name: str) -> Iterable[Reference | str]:
        """Return the bases and generators that any file adds to the type `owner`, and that may give it the member."""
        return ()

    def is_accessor(self, function: Node) -> bool:
        """Return whether reading or assigning a function's name calls it."""
        return False

    def macros(self, file: SourceFile) -> Iterable[Node]:
        """Return the regions that may declare things, and that the parser leaves as bare tokens."""
        return ()


class _ImplicitPython(Implicit):
    module_attributes = _MODULE_ATTRIBUTES
    has_open_globals = False

    def generators(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        """Yield decorators, metaclasses, bases and slots. Known ones add only private and special names."""
        is_internal = name.startswith("_")
        for decorator in decorators_of(node):
            if _is_special(name) or standard_name(file, decorator) not in HARMLESS:
                yield f"the decorator `{_decorator_name(decorator)}`"
        arguments = node.field("superclasses")
        metaclass = keywords_of(arguments).get("metaclass")
        if metaclass and (is_internal or name == "register" or not metaclass.endswith("ABCMeta")):
            yield f"the metaclass `{metaclass}`"
        for base in (origin(file, python_reference(part.field("value") or part)) for part in parts(arguments)):
            is_foreign = "." in base and not base.startswith(".")
            if base == MODEL or (is_foreign and is_internal) or (base, name) == ("abc.ABC", "register"):
                yield f"the base `{base}`"
        slots = node.find(kind="assignment", has={"field": "left", "regex": "^__slots__$"})
        if slots and (has_word(slots.text(), name) or re.search(r"[^\w'\"]\w+\s*[(+.]|=\s*\w", slots.text())):
            yield "the `__slots__`"

    def extensions(self, file: SourceFile, owner: str, name: str) -> Iterator[str]:
        if re.search(rf"\bsetattr\(\s*(?:\w+\.)*{re.escape(owner)}\s*,\s*(?![\s'\"])", file.text):
            yield "a `setattr`"

    def callers(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        if _is_special(name) and name != "__init__":
            yield "Python itself"
        holder = enclosing(node, ["class_definition"])
        if re.search(_COMPUTED_MEMBER, holder.text()) if holder else re.search(_COMPUTED_GLOBAL, file.text):
            yield "a name that is computed at run time"
        for decorator in decorators_of(node):
            is_known = standard_name(file, decorator) in {*KEEP_THE_PARAMETERS, *HARMLESS, "overload"}
            if not is_known and not re.search(_ACCESSOR, _decorator_name(decorator)):
                yield f"the decorator `{_decorator_name(decorator)}`"

    def is_accessor(self, function: Node) -> bool:
        return any(re.search(_ACCESSOR, _decorator_name(decorator)) for decorator in decorators_of(function))


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _decorator_name(decorator: Node) -> str:
    return field_text(decorator, "function") or decorator.text()


class _ImplicitJavaScript(Implicit):
    def generators(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        yield from _decorators(node)
        if name in _FROM_THE_PROTOTYPES:
            yield "the prototype `Object`"
        if name in ("captureStackTrace", "stackTraceLimit") and re.search(r"\bextends\s+Error\b", node.text()):
            yield "the base `Error`"

    def extensions(self, file: SourceFile, owner: str, name: str) -> Iterator[str]:
        owner = re.escape(owner)
        fills_it = rf"(?:Object\.(?:assign|setPrototypeOf|definePropert\w+)|[mM]ixins?|inherits)\(\s*{owner}\b"
        if re.search(rf"{fills_it}|\b{owner}\.prototype(?![.\w])", file.text):
            yield "a mixin"

    def callers(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        yield from _decorators(node)
        holder, *around = node.ancestors()
        if node.kind() == "method_definition" and name in _CALLED_BY_THE_RUNTIME:
            yield "the runtime"
        literal = around[0] if holder.kind() == "pair" else holder
        if literal.kind() == "object" and literal.ancestors()[0].kind() != "variable_declarator":
            yield "the code that is given its object"
        defaults = (found.value for found in exported(file).get(DEFAULT, []) if found.value)
        if any(value.start == node or value.spelling == (name,) for value in defaults):
            yield "a framework or an `import()` that loads the default export"
        elif name in exported(file) and re.search(_ROUTED, file.path):
            yield "a framework that loads the file by its path"
        if holder.kind() == "class_body" and re.search(r"\bthis\[\w", holder.text()):
            yield "a name that is computed at run time"

    def is_accessor(self, function: Node) -> bool:
        return has_keyword(function, "get") or has_keyword(function, "set")


def _decorators(node: Node) -> Iterator[str]:
    """Describe a definition's decorators. A method's come before it, and an exported class's before `export`."""
    holder = node.ancestors()[0]
    nearby = parts(node) + (parts(holder) if node.kind() in CLASSES and holder.kind() == "export_statement" else [])
    earlier = node.prev()
    while earlier and earlier.kind() == "decorator":
        nearby.append(earlier)
        earlier = earlier.prev()
    return (f"the decorator `{part.text().partition('(')[0]}`" for part in nearby if part.kind() == "decorator")


class _ImplicitGo(Implicit):
    def generators(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        shape = node.field("type")
        if shape and shape.kind() in _NAMED_TYPES and shape.text().rstrip("0123456789") not in _BASIC_TYPES:
            yield f"the underlying type `{shape.text()}`"
        embedded = (
            field_text(field, "type") for field in find_kinds(node, ["field_declaration"]) if not field.field("name")
        )
        yield from (f"the embedded `{one}`" for one in embedded if one.partition("[")[0].rpartition(".")[2] == name)

    def callers(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        if node.kind() == "function_declaration" and name in ("main", "init"):
            yield "the runtime"
        if node.kind() == "method_declaration" and name[0].isupper():
            yield "a library, through an interface that the type satisfies"


class _ImplicitRust(Implicit):
    def generators(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        for attribute in _attributes(node):
            listed = " ".join(re.findall(r"\bderive\s*\(([^()]*)\)", attribute))
            yield from (f"the derive `{one}`" for one in re.findall(r"[\w:]+", listed) if _may_give(one, name))
        yield from _attribute_macros(node)
        if name in _OF_ANY_TYPE:
            yield "a blanket implementation in the standard library"
        yield from _macros_inside(node)

    def extensions(self, file: SourceFile, owner: str, name: str) -> Iterator[Reference | str]:
        for block in find_kinds(file.root, ["impl_item"]):
            if name_of(block, _RUST) == owner:
                yield from _implemented(block, name)
            elif _is_blanket(block) and re.search(rf"\bfn\s+{re.escape(name)}\b", file.text):
                yield f"a blanket implementation of `{field_text(block, 'trait')}`"
        for trait in find_kinds(file.root, ["trait_item"]):
            bounds = parts(trait.field("bounds")) if name_of(trait, _RUST) == owner else []
            yield from (
                rust_reference(bound)
                for bound in bounds
                if bound.kind() != "lifetime" and _may_give(bound.text(), name)
            )
        as_a_type = rf"\b{re.escape(owner)}\b(?!::)"
        yield from (_macro_title(macro) for macro in self.macros(file) if re.search(as_a_type, macro.text()))

    def callers(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        yield from _attribute_macros(node)
        block = enclosing(node, ("impl_item",))
        if block and block.field("trait"):
            yield f"code that uses the trait `{field_text(block, 'trait')}`"
        if name == "main" and block is None:
            yield "the runtime"

    def macros(self, file: SourceFile) -> Iterator[Node]:
        """Return the macros among items. One in a function's body declares nothing that others can name."""
        found = find_kinds(file.root, ("macro_invocation", "macro_definition"))
        return (macro for macro in found if not enclosing(macro, ("block", "const_item", "static_item")))


def _implemented(block: Node, name: str) -> Iterator[Reference | str]:
    trait = block.field("trait")
    if trait and _may_give(trait.text(), name):
        yield rust_reference(trait)
    if trait and trait.text().rpartition("::")[2] == "Deref":
        targets = (item for item in parts(block.field("body")) if field_text(item, "name") == "Target")
        for target in targets:
            named = rust_reference(target.field("type"))
            yield named if named.start else f"the `Deref` target `{field_text(target, 'type')}`"
    yield from _attribute_macros(block)
    yield from _macros_inside(block)


def _macros_inside(node: Node) -> Iterator[str]:
    items = (parts(item)[0] if item.kind() == "expression_statement" else item for item in parts(node.field("body")))
    return (_macro_title(item) for item in items if item.kind() == "macro_invocation")


def _macro_title(macro: Node) -> str:
    return f"the macro `{field_text(macro, 'macro') or field_text(macro, 'name')}!`"


def _may_give(trait: str, name: str) -> bool:
    members = _STANDARD_TRAITS.get(trait.partition("<")[0].rpartition("::")[2])
    return members is None or name in members


def _is_blanket(block: Node) -> bool:
    return bool(block.field("trait")) and has_word(
        field_text(block, "type_parameters"), name_of(block, _RUST).lstrip("&")
    )


def _attribute_macros(node: Node) -> Iterator[str]:
    names = (re.split(r"[\s(=\]]", attribute.removeprefix("#["))[0] for attribute in _attributes(node))
    return (f"the attribute `#[{name}]`" for name in names if name not in _INERT_ATTRIBUTES)


def _attributes(node: Node) -> Iterator[str]:
    earlier = node.prev()
    while earlier and earlier.kind() in ("attribute_item", *COMMENTS):
        if earlier.kind() == "attribute_item":
            yield earlier.text()
        earlier = earlier.prev()


class _ImplicitJava(Implicit):
    def generators(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        """Yield Lombok's annotations. Other annotation processors can only write new classes."""
        imported = {found.name for found in file.imports if found.module.partition(".")[0] == "lombok"}
        for annotation in (field_text(found, "name") for found in find_kinds(node, _ANNOTATIONS)):
            by_wildcard = "*" in imported and annotation not in _ONLY_INFORM
            if annotation in imported or annotation.startswith("lombok.") or by_wildcard:
                yield f"Lombok's `@{annotation}`"

    def callers(self, file: SourceFile, node: Node, name: str) -> Iterator[str]:
        modifiers = (modifier for part in parts(node) if part.kind() == "modifiers" for modifier in parts(part))
        for annotation in (field_text(modifier, "name") for modifier in modifiers):
            if annotation == "Override":
                yield "a library, through the method that it overrides"
            elif annotation not in _ONLY_INFORM:
                yield f"the framework behind `@{annotation}`"
        if name in _CALLED_BY_THE_PLATFORM:
            yield "the platform"
        if node.kind() == "method_declaration" and re.match("(?:get|set|is)[A-Z]", name):
            yield "a library that reads bean properties"


_BY_LANGUAGE: dict[str, Implicit] = {
    "python": _ImplicitPython(),
    "javascript": _ImplicitJavaScript(),
    "go": _ImplicitGo(),
    "rust": _ImplicitRust(),
    "java": _ImplicitJava(),
}


def implicit_of(file: SourceFile) -> Implicit:
    """Return the implicit members and callers of a file's language, which must have a resolver."""
    assert file.language is not None
    return _BY_LANGUAGE[file.language.name]
