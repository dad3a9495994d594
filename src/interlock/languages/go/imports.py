"""Go's imports."""

from collections.abc import Iterator

from interlock.languages.nodes import Node, field_text, find_kinds, line_of
from interlock.model.code import Import


def read(root: Node) -> Iterator[Import]:
    for entry in find_kinds(root, ("import_spec",)):
        module, alias = field_text(entry, "path").strip('"`'), field_text(entry, "name")
        if alias == ".":
            yield Import(module, "*", "", line_of(entry))
        else:
            yield Import(module, "", alias or _package_name(module), line_of(entry))


def _package_name(module: str) -> str:
    """By convention, the last folder that is not a major version."""
    names = [name for name in module.split("/") if not (name.startswith("v") and name[1:].isdigit())]
    return names[-1].partition(".")[0] if names else module
