"""Signatures and imports, in a form that is the same for all languages."""

from typing import Literal, NamedTuple

DefinitionKind = Literal["function", "class", "type", "module"]
ParameterKind = Literal["positional", "either", "keyword", "rest", "keyword-rest"]


class Parameter(NamedTuple):
    name: str
    kind: ParameterKind
    optional: bool
    type: str = ""
    required_keys: tuple[str, ...] = ()
    """For an object of options or props, the keys that its declared type is known to require."""


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    returns: str = ""
    """The declared return type, or nothing."""
    is_async: bool = False


class Import(NamedTuple):
    module: str
    """As written: `..cart`, `./cart.js`, `example.com/shop/cart`, `crate::cart`, `com.shop.Cart`."""
    name: str
    """What is taken from it: nothing for the module itself, `*` for all."""
    alias: str
    """The name that it has in this file, or nothing."""
    line: int
