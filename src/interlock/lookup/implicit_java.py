"""The members that Lombok writes, and the calls that the JVM and frameworks make unasked."""

import re
from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, find_kinds, parts
from interlock.languages.source_file import SourceFile
from interlock.lookup.implicit import Implicit

_ANNOTATIONS = ("annotation", "marker_annotation")
_ONLY_INFORM = ("Override", "Deprecated", "SuppressWarnings", "SafeVarargs", "FunctionalInterface")
_CALLED_BY_THE_PLATFORM = (
    *("main", "toString", "equals", "hashCode", "clone", "finalize"),
    *("readObject", "writeObject", "readResolve", "writeReplace"),
)


def _generators(file: SourceFile, node: Node, name: str) -> Iterator[str]:
    """Other annotation processors can only write new classes."""
    imported = {found.name for found in file.imports if found.module.partition(".")[0] == "lombok"}
    for annotation in (field_text(found, "name") for found in find_kinds(node, _ANNOTATIONS)):
        by_wildcard = "*" in imported and annotation not in _ONLY_INFORM
        if annotation in imported or annotation.startswith("lombok.") or by_wildcard:
            yield f"Lombok's `@{annotation}`"


def _callers(file: SourceFile, node: Node, name: str) -> Iterator[str]:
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


IMPLICIT = Implicit(_generators, _callers)
