"""What a name stands for, as far as one file can say. `codebase.program` follows it across files.

`self.cart.total(1)` is a `Reference`: start at the name `self`, then take the steps `cart`, `total` and `CALL`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from importlib import import_module
from typing import Literal, NamedTuple

from interlock.languages.catalogue import language_of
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


class Name(NamedTuple):
    text: str
    node: Node
    """Where it is written, which decides the scopes that are searched."""


class Reference(NamedTuple):
    start: Name | Import | Node | None
    """A node is a function, a class or an object written in place."""
    steps: tuple[str, ...] = ()

    def then(self, *steps: str) -> "Reference":
        return Reference(self.start, self.steps + steps)

    @property
    def receiver(self) -> "Reference":
        """What the last step is taken from."""
        return Reference(self.start, self.steps[:-1])

    @property
    def spelling(self) -> tuple[str, ...]:
        """What stays the same wherever it is written."""
        start = self.start
        written = start[:1] if isinstance(start, Name) else start[:2] if isinstance(start, Import) else ()
        return *written, *self.steps


UNKNOWN = Reference(None)
DeclarationKind = Literal["function", "class", "type", "module", "variable", "field", "import", "parameter"]


class Declaration(NamedTuple):
    name: str
    kind: DeclarationKind
    node: Node
    value: Reference | None = UNKNOWN
    """None for a placeholder, such as `cart = None`, which says nothing of what the name will hold."""


Scope = Mapping[str, list[Declaration]]


class Function(NamedTuple):
    signature: Signature | None = None
    """None where a decorator may have changed it."""
    returns: tuple[Reference, ...] = ()
    binds: Literal["nothing", "instance", "class"] = "nothing"
    """What fills its first parameter when it is reached as a member."""
    is_property: bool = False
    claims_override: bool = False
    may_return_awaitable: bool = True


class Class(NamedTuple):
    """Or an interface, an enum, a namespace or an object literal."""

    members: Scope
    bases: tuple[Reference, ...] = ()
    contracts: tuple[Reference, ...] = ()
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
    enforces_duties: bool = True
    """Whether it and its subclasses fail without their required members."""


class Arguments(NamedTuple):
    positional: tuple[str, ...] = ()
    """Each argument as written, up to the first that is unpacked."""
    keywords: tuple[str, ...] = ()
    unpacks_positional: bool = False
    unpacks_keywords: bool = False


class Call(NamedTuple):
    node: Node
    arguments: Arguments = Arguments()


Role = Literal["import", "read", "write", "base", "member"]
Fate = Literal["awaited", "consumed", "dropped", "forgotten", "returned", "passed"]
"""What becomes of a call's result. `dropped` work never starts; `forgotten` work runs with no one waiting."""


class Use(NamedTuple):
    name: str
    node: Node
    reference: Reference
    role: Role = "read"
    """A `member` is declared here, and its reference is what it overrides."""
    call: Call | None = None
    alias: str = ""
    """The other name that it is given here."""
    within: Node | None = None
    """For a `base` or a `member`, the class."""

    @property
    def line(self) -> int:
        return line_of(self.node)


class NameReader(NamedTuple):
    """The `READER` of a language's `names` module. Those with defaults are for the `api` rules."""

    opens_scope: Callable[[Node, Node, bool], bool]
    """Given a node, its child on the way to a name, and whether a scope lies between the two."""
    declarations: Callable[[Node], Iterable[Declaration]]
    describe: Callable[[SourceFile, Node], Function | Class]
    uses: Callable[[SourceFile, Collection[str]], Iterable[Use]]
    exports: Callable[[SourceFile], Iterable[Declaration]] | None = None
    """None where a file exports all that it declares."""
    in_wildcard: Callable[[SourceFile, str], bool] = lambda file, name: True
    submodule: Callable[[str, Collection[str], str], str] = lambda module, files, name: ""
    """How to import a name as a module of its own, where the module that is asked for it is a package."""
    members_stand_apart: bool = False
    """Whether a method may be declared outside its type, as `Type.method`."""
    packages_need_no_import: bool = False
    imports: Callable[[SourceFile], Iterable[Use]] = lambda file: ()
    passes_on: Callable[[SourceFile, Use], bool] = lambda file, use: False
    """Whether other files are likely to use the alias that a use gives."""
    is_guarded: Callable[[SourceFile, Use], bool] = lambda file, use: False
    """Whether the code expects that this use may fail."""
    fate: Callable[[Node], Fate] = lambda call: "passed"
    is_built_in: Callable[[str], bool] = lambda name: False
    makes_global: Callable[[SourceFile, str], bool] = lambda file, name: False
    """Whether a file gives a name, or a module of that name, to all the others."""
    drops_surplus: bool = False
    """Whether a function ignores arguments that it does not declare."""
    is_compiled: Callable[[str], bool] = lambda path: False
    """Whether a compiler holds the calls in a file to their signatures."""
    constructing: Collection[str] = ()
    """The words with which a class's own code calls a constructor."""


def reader_of(file: SourceFile) -> NameReader:
    return reader_for(file.path)


def reader_for(path: str) -> NameReader:
    language = language_of(path)
    assert language is not None
    module = f"{language.name}.names" if language.name in ("python", "javascript") else language.name
    reader: NameReader = import_module(f"interlock.symbols.{module}").READER
    return reader
