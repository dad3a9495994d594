"""Declarations, references and scopes within one file. `program` follows references across files.

`self.cart.total(1)` is a `Reference`: start at the name `self`, then take the steps `cart`, `total` and `CALL`.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple, Protocol

from interlock.languages.catalogue import language_of
from interlock.languages.mentions import has_word
from interlock.languages.nodes import Node, line_of
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import, Parameter, Signature

# A step is the name of a member, or one of these.
CALL = "<call>"
INSTANCE = "<instance>"
"""Something of this type or of a subtype."""
AWAIT = "<await>"
PROMISE = "<promise>"
SUPER = "<super>"

# A declaration has an ordinary name, or one of these.
ANY = "*"
"""All that its value holds. With an unknown value, any name may exist."""
WHOLE = "="
"""The module itself, as in `module.exports = f`."""
DEFAULT = "default"

_RESOLVED_LANGUAGES = ("python", "javascript", "go", "rust", "java")
"""Each has a module here with a `RESOLVER`."""
_DECLARING = "def|class|function|const|let|var|interface|type|enum|namespace|as"


class ScopedName(NamedTuple):
    """A name, with the place where it is written."""

    text: str
    node: Node
    """Where it is written, which decides the scopes that are searched."""


class Reference(NamedTuple):
    """An expression, as a start and the steps taken from it."""

    start: ScopedName | Import | Node | None
    """A node is a function, a class or an object written in place."""
    steps: tuple[str, ...] = ()

    def then(self, *steps: str) -> "Reference":
        return Reference(self.start, self.steps + steps)

    @property
    def receiver(self) -> "Reference":
        """The reference without its last step."""
        return Reference(self.start, self.steps[:-1])

    @property
    def spelling(self) -> tuple[str, ...]:
        """The reference as text, which is the same wherever it is written."""
        start = self.start
        written = start[:1] if isinstance(start, ScopedName) else start[:2] if isinstance(start, Import) else ()
        return *written, *self.steps


UNKNOWN = Reference(None)
BindingKind = Literal["function", "class", "type", "module", "variable", "field", "import", "parameter"]


class NameBinding(NamedTuple):
    """One declaration of a name in a scope."""

    name: str
    kind: BindingKind
    node: Node
    value: Reference | None = UNKNOWN
    """None for a placeholder, such as `cart = None`, which says nothing of what the name will hold."""


Bindings = Mapping[str, list[NameBinding]]


class FunctionInfo(NamedTuple):
    """How a function may be called, and what it returns."""

    signature: Signature | None = None
    """None where a decorator may have changed it."""
    returns: tuple[Reference, ...] = ()
    binds: Literal["nothing", "instance", "class"] = "nothing"
    """What fills its first parameter when it is reached as a member."""
    is_property: bool = False
    claims_override: bool = False
    may_return_awaitable: bool = True


class ClassInfo(NamedTuple):
    """What a class, an interface, an enum, a namespace or an object literal holds and inherits."""

    members: Bindings
    bases: tuple[Reference, ...] = ()
    interfaces: tuple[Reference, ...] = ()
    """Interfaces that it implements, from which it inherits nothing."""
    built_in: Collection[str] = ()
    """The members that it has from the language's own classes."""
    constructor: str = ""
    """The name of the member that builds it. Nothing where that cannot be told."""
    fields: tuple[Parameter, ...] | None = ()
    """Its own, as a generated constructor would take them. None where they may go by other names."""
    generates: Literal["nothing", "record", "model"] = "nothing"
    """A record's constructor takes its fields. So does a model's, by keyword, and that of each subclass."""
    required: frozenset[str] = frozenset()
    """The members that a concrete subclass must define."""
    is_abstract: bool = False
    enforces_required: bool = True
    """Whether it and its subclasses fail without their required members."""


class CallArguments(NamedTuple):
    positional: tuple[str, ...] = ()
    """Each argument as written, up to the first that is unpacked."""
    keywords: tuple[str, ...] = ()
    unpacks_positional: bool = False
    unpacks_keywords: bool = False
    keys: tuple[frozenset[str] | None, ...] = ()
    """For each argument that is an object written in place, all of its keys. Given only if a compiler checks them."""


class CallSite(NamedTuple):
    node: Node
    arguments: CallArguments = CallArguments()


Role = Literal["import", "read", "write", "base", "member"]
ResultUse = Literal["awaited", "consumed", "dropped", "forgotten", "returned", "passed"]
"""What becomes of a call's result. `dropped` work never starts; `forgotten` work runs with no one waiting."""


class Use(NamedTuple):
    """One use of a name."""

    name: str
    node: Node
    reference: Reference
    role: Role = "read"
    """A `member` is declared here, and its reference is what it overrides."""
    call: CallSite | None = None
    alias: str = ""
    """The other name that it is given here."""
    within: Node | None = None
    """For a `base` or a `member`, the class."""

    @property
    def line(self) -> int:
        return line_of(self.node)


class Resolver(Protocol):
    """How names work in one language. The first four methods are all that look-ups need; the rest serve `api/*`."""

    has_detached_methods: bool = False
    """Whether a method may be declared outside its type, as `Type.method`."""
    packages_need_no_import: bool = False
    ignores_extra_arguments: bool = False
    """Whether a function ignores arguments that it does not declare."""
    constructor_calls: Collection[str] = ()
    """The words with which a class's own code calls a constructor."""

    def opens_scope(self, node: Node, child: Node, crossed: bool) -> bool:
        """Return whether a node is a scope for the names in its child. `crossed` says that a nearer scope exists."""

    def declarations(self, scope: Node) -> Iterable[NameBinding]:
        """Return the names that a scope declares."""

    def describe(self, file: SourceFile, node: Node) -> FunctionInfo | ClassInfo:
        """Return what a function takes and returns, or what a class holds."""

    def uses(self, file: SourceFile, names: Collection[str]) -> Iterable[Use]:
        """Return the uses of these names."""

    def exports(self, file: SourceFile) -> Iterable[NameBinding] | None:
        """Return what a file gives its importers, or None if that is all that it declares."""
        return None

    def imports(self, file: SourceFile) -> Iterable[Use]:
        """Return the uses that are imports."""
        return ()

    def keeps_declarations(self, old: SourceFile, new: SourceFile) -> bool:
        """Return True only if two versions of a file certainly declare the same. It saves parsing them."""
        return False

    def in_wildcard(self, file: SourceFile, name: str) -> bool:
        """Return whether a wildcard import of the file brings this name."""
        return True

    def submodule(self, module: str, files: Collection[str], name: str) -> str:
        """Return how to import a name as a submodule, or nothing if the module is not a package."""
        return ""

    def passes_on(self, file: SourceFile, use: Use) -> bool:
        """Return whether other files are likely to use the alias that a use gives."""
        return False

    def is_guarded(self, file: SourceFile, use: Use) -> bool:
        """Return whether the code expects that this use may fail."""
        return False

    def result_use(self, call: Node) -> ResultUse:
        """Return what the code does with a call's result."""
        return "passed"

    def is_built_in(self, name: str) -> bool:
        """Return whether a name may exist without a declaration or an import."""
        return False

    def makes_global(self, file: SourceFile, name: str) -> bool:
        """Return whether a file gives a name, or a module of that name, to all the others."""
        return False

    def is_compiled(self, path: str) -> bool:
        """Return whether a compiler checks the calls in a file against their signatures."""
        return False


class _NoResolver(Resolver):
    """For a language that is only a data file: no name is known to be declared, used or missing."""

    def opens_scope(self, node: Node, child: Node, crossed: bool) -> bool:
        return False

    def declarations(self, scope: Node) -> Iterable[NameBinding]:
        return ()

    def describe(self, file: SourceFile, node: Node) -> FunctionInfo | ClassInfo:
        return FunctionInfo()

    def uses(self, file: SourceFile, names: Collection[str]) -> Iterable[Use]:
        return ()

    def is_built_in(self, name: str) -> bool:
        return True


def has_resolver(path: str) -> bool:
    """Return whether names are resolved in a file's language."""
    language = language_of(path)
    return language is not None and language.name in _RESOLVED_LANGUAGES


def resolver_of(file: SourceFile) -> Resolver:
    return resolver_for(file.path)


@cache
def resolver_for(path: str) -> Resolver:
    """Return the resolver of a file's language. It is imported here so that a hook pays only for what it meets."""
    language = language_of(path)
    if language is None or not has_resolver(path):
        return _NoResolver()
    resolver: Resolver = import_module(f"interlock.symbols.{language.name}").RESOLVER
    return resolver


def scopes_around(file: SourceFile, node: Node) -> Iterator[Bindings]:
    """Yield the scopes in which a name at this node is looked for, from the innermost to the file's own."""
    resolver, child, crossed = resolver_of(file), node, False
    for ancestor in node.ancestors()[:-1]:
        if resolver.opens_scope(ancestor, child, crossed):
            yield file.derive(_scope, ancestor)
            crossed = True
        child = ancestor
    yield top_level(file)


def top_level(file: SourceFile) -> Bindings:
    """Return the names that a file declares at its top level."""
    return file.derive(_scope, file.root)


def exported(file: SourceFile) -> Bindings:
    """Return the names that a file gives its importers."""
    return file.derive(_exported)


def describe(file: SourceFile, node: Node) -> FunctionInfo | ClassInfo:
    """Return what a function takes and returns, or what a class holds."""
    return file.derive(resolver_of(file).describe, node)


def uses_of(file: SourceFile, names: Collection[str]) -> list[Use]:
    return list(resolver_of(file).uses(file, names)) if names else []


def as_scope(declarations: Iterable[NameBinding]) -> dict[str, list[NameBinding]]:
    """Group declarations by name."""
    scope: dict[str, list[NameBinding]] = {}
    for declaration in declarations:
        scope.setdefault(declaration.name, []).append(declaration)
    scope.pop("", None)  # such as a member under a symbol, which no use can spell
    return scope


def written_in_place(declaration: NameBinding) -> Node | None:
    """Return the function, class or object that a declaration names, if it is written right there."""
    node = declaration.value.start if declaration.value else None
    if not isinstance(node, Node):
        return None
    # `self` and `this` start at the class too, which lies around the declaration.
    is_inside = node.range().start.index >= declaration.node.range().start.index
    return node if is_inside or node == declaration.node.parent() else None


def origin(file: SourceFile, reference: Reference) -> str:
    """Return a dotted name with its import spelled out, as `dataclasses.field` for `dc.field`; nothing if local."""
    if not isinstance(start := reference.start, ScopedName):
        return ""
    found = next((scope[start.text] for scope in scopes_around(file, start.node) if start.text in scope), None)
    if found is None:
        return ".".join((start.text, *reference.steps))
    value = found[0].value
    if value is None or not isinstance(value.start, Import):
        return ""
    return ".".join(filter(None, (value.start.module, value.start.name, *value.steps, *reference.steps)))


def may_be_in_parse_error(file: SourceFile, name: str) -> bool:
    """Return whether the file may declare the name in a part that the parser did not understand."""
    if name not in file.text or not (broken := file.derive(_unparsed)):
        return False
    declares = re.search(rf"\b(?:{_DECLARING})\s+{re.escape(name)}\b", file.text)
    return declares is not None or any(has_word(text, name) for text in broken)


def _unparsed(file: SourceFile) -> list[str]:
    return [node.text() for node in file.root.find_all(kind="ERROR")]


def _scope(file: SourceFile, node: Node) -> Bindings:
    return as_scope(resolver_of(file).declarations(node))


def _exported(file: SourceFile) -> Bindings:
    exports = resolver_of(file).exports(file)
    return top_level(file) if exports is None else as_scope(exports)
