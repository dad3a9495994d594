"""What a reference leads to. None stands for whatever the code cannot tell."""

from typing import NamedTuple

from interlock.languages.nodes import Node, field_text, line_of_name
from interlock.languages.source_file import SourceFile
from interlock.model.code import Signature
from interlock.symbols.names import Class, Function
from interlock.symbols.scopes import describe


class Site(NamedTuple):
    """A function, class or object, where it is written."""

    file: SourceFile
    node: Node

    @property
    def place(self) -> str:
        return f"{self.file.path}:{line_of_name(self.node)}"

    @property
    def name(self) -> str:
        return field_text(self.node, "name")

    @property
    def as_class(self) -> Class:
        described = describe(self.file, self.node)
        assert isinstance(described, Class)
        return described

    @property
    def as_function(self) -> Function:
        described = describe(self.file, self.node)
        assert isinstance(described, Function)
        return described


class Module(NamedTuple):
    importer: str
    written: str
    files: tuple[str, ...]


class Routine(NamedTuple):
    """A function, with its overloads."""

    sites: tuple[Site, ...]
    is_bound: bool = False

    @property
    def traits(self) -> Function:
        return self.sites[-1].as_function

    @property
    def signatures(self) -> tuple[Signature, ...]:
        """As a caller sees them. There are none if any is unknown."""
        declared = [site.as_function.signature for site in self.sites]
        known = tuple(_without_receiver(found) if self.is_bound else found for found in declared if found)
        return known if len(known) == len(declared) else ()


class Type(NamedTuple):
    """A class, or with `is_instance` something of that class."""

    site: Site
    is_instance: bool = False
    is_exact: bool = True
    """False where it may be of a subclass."""
    skips_own: bool = False
    """As `super` sees it."""


class Promise(NamedTuple):
    result: "Value"


class Opaque(NamedTuple):
    """Certainly declared, as something that cannot be told."""

    file: SourceFile


class Missing(NamedTuple):
    """Certainly not there."""

    name: str
    owner: Module | Type | SourceFile | None
    """The file, for a name that nothing binds. None for a module."""


Value = Module | Routine | Type | Promise | Opaque | Missing | None


def file_of(value: Value) -> str:
    """Where it is written, if in one known file."""
    if isinstance(value, Module):
        return value.files[0] if value.files else ""
    if isinstance(value, Routine):
        return value.sites[0].file.path
    return value.site.file.path if isinstance(value, Type) else value.file.path if isinstance(value, Opaque) else ""


def _without_receiver(signature: Signature) -> Signature:
    takes_it = signature.parameters and signature.parameters[0].kind in ("positional", "either")
    return signature._replace(parameters=signature.parameters[1:]) if takes_it else signature
