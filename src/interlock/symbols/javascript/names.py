"""How names work in JavaScript and TypeScript."""

import re

from interlock.languages.nodes import Node, enclosing
from interlock.languages.source_file import SourceFile
from interlock.symbols.javascript import context, declarations, uses
from interlock.symbols.javascript.classes import describe_class
from interlock.symbols.javascript.exports import exports
from interlock.symbols.javascript.functions import TYPED_ENDINGS, describe_function
from interlock.symbols.javascript.references import FUNCTIONS, SIGNATURES
from interlock.symbols.names import DEFAULT, Class, Function, NameReader, Use
from interlock.symbols.scopes import exported, top_level

# What a project often defines for itself until the platform has it.
_GLOBALS = """
    AbortController AbortSignal Array Awaited Blob Boolean Buffer Capitalize Comment CustomEvent Date Document Element
    Error Event EventTarget Exclude Extract File FormData Function Headers Image Iterable Iterator JSON Location Map
    Math Node NoInfer NonNullable Notification Number Object Omit Option Parameters Partial Performance Pick Promise
    PropertyKey Range ReadableStream Readonly Record Request Required Response ReturnType Set Storage String Symbol
    Text TextDecoder TextEncoder URL URLSearchParams WeakMap WebSocket Worker __dirname __filename alert atob btoa
    close confirm console crypto document escape event exports fetch globalThis history isFinite isNaN localStorage
    location module name navigator open origin parseFloat parseInt performance print process queueMicrotask require
    self setImmediate setTimeout status structuredClone window
"""


def _describe(file: SourceFile, node: Node) -> Function | Class:
    is_function = node.kind() in FUNCTIONS or node.kind() in SIGNATURES
    return describe_function(file, node) if is_function else describe_class(file, node)


def _passes_on(file: SourceFile, use: Use) -> bool:
    statement = use.node.ancestors()[-2]
    return (
        statement.kind() != "import_statement"
        and enclosing(use.node, FUNCTIONS) is None
        and (use.alias in exported(file) or "export" in statement.text()[:20])
    )


def _makes_global(file: SourceFile, name: str) -> bool:
    is_script = re.search(r"\b(?:import|export|exports|require)\b", file.text) is None
    if ("declare global" in file.text and name.isidentifier()) or (is_script and name in top_level(file)):
        return True
    return any(f"{holder}.{name} =" in file.text for holder in ("window", "global", "globalThis"))


READER = NameReader(
    declarations.opens_scope,
    declarations.declarations,
    _describe,
    uses.uses,
    exports=exports,
    in_wildcard=lambda file, name: name != DEFAULT,
    imports=lambda file: file.derive(uses.imports),
    passes_on=_passes_on,
    is_guarded=context.is_guarded,
    fate=context.fate,
    is_built_in=lambda name: name in _GLOBALS.split(),
    makes_global=_makes_global,
    drops_surplus=True,
    is_compiled=lambda path: path.endswith(TYPED_ENDINGS),
    constructing=("super",),
)
