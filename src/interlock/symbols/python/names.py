"""How names work in Python."""

import builtins
import re
from collections.abc import Collection

from interlock.languages.nodes import Node, enclosing
from interlock.languages.source_file import SourceFile
from interlock.symbols.names import Class, Function, NameReader, Use
from interlock.symbols.python import context, declarations, uses
from interlock.symbols.python.classes import describe_class
from interlock.symbols.python.functions import describe_function


def _describe(file: SourceFile, node: Node) -> Function | Class:
    return describe_class(file, node) if node.kind() == "class_definition" else describe_function(file, node)


def _submodule(module: str, files: Collection[str], name: str) -> str:
    is_package = all("__init__." in path for path in files)
    return (module + name if module.endswith(".") else f"{module}.{name}") if is_package else ""


def _passes_on(file: SourceFile, use: Use) -> bool:
    if use.role == "import":
        return "__init__." in file.path or "__all__" in file.text or "compat" in file.path
    return enclosing(use.node, ("function_definition",)) is None


def _makes_global(file: SourceFile, name: str) -> bool:
    name = re.escape(name)
    sets_it = rf"builtins\.{name} =|sys\.modules(?:\[|\.setdefault).*\b{name}[\"'].*[=,]"
    return re.search(sets_it, file.text) is not None


READER = NameReader(
    declarations.opens_scope,
    declarations.declarations,
    _describe,
    uses.uses,
    in_wildcard=declarations.in_wildcard,
    submodule=_submodule,
    imports=lambda file: file.derive(uses.imports),
    passes_on=_passes_on,
    is_guarded=context.is_guarded,
    fate=context.fate,
    is_built_in=lambda name: hasattr(builtins, name) or name.startswith("__"),
    makes_global=_makes_global,
    constructing=("__init__", "cls"),
)
