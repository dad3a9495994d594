"""The part of a source file that is under test: all but its comments, docstrings and inline tests."""

import re
from collections.abc import Iterator

from interlock.languages.definitions import Definition
from interlock.languages.nodes import Node, tokens
from interlock.languages.selectors import EntryMatcher, texts
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.outline import dialect_of


def source_tokens(file: SourceFile) -> list[str]:
    return [token for node in _source_nodes(file.root, file) for token in tokens(node)]


def definitions_in_source(file: SourceFile) -> list[Definition]:
    return [each for each in file.definitions if each.name and _is_source(each.node, file)]


def declared_names(file: SourceFile) -> list[tuple[str, str]]:
    """Return what other code can name: definitions, parameters, fields and constants, each with its owner's name."""
    section = file.language.section("definitions") if file.language else {}
    found = []
    for definition in definitions_in_source(file):
        if not definition.is_nested:
            owner = definition.qualified_name.rpartition(".")[0].rpartition(".")[2]
            found.append((definition.name, owner))
            if definition.kind == "function":
                callable_as = owner if definition.name == section.get("constructor") else definition.name
                found += [(parameter.name, callable_as) for parameter in definition.signature.parameters]
    matcher = EntryMatcher(section.get("fields", ()), file.root)
    for entry, node in (match for each in matcher.candidates() for match in matcher.matches(each)):
        for declared in texts(node, entry.get("name", "$name|self")) if _is_source(node, file) else ():
            if match := re.fullmatch(r"(self\.|this\.|@)?(\w+)", declared):
                around = _definitions_around(node, file)
                if match[1] or not any(each.kind == "function" for each in around):
                    owners = [*texts(node, entry.get("owner", "")), *(e.name for e in around if e.kind != "function")]
                    found.append((match[2], next(iter(owners), "")))
    return found


def _definitions_around(node: Node, file: SourceFile) -> list[Definition]:
    by_span = file.derive(_definitions_by_span)
    return [by_span[span] for span in map(_span, node.ancestors()) if span in by_span]


def _definitions_by_span(file: SourceFile) -> dict[tuple[int, int], Definition]:
    return {_span(each.node): each for each in file.definitions}


def _span(node: Node) -> tuple[int, int]:
    extent = node.range()
    return extent.start.index, extent.end.index


def _left_out(file: SourceFile) -> list[tuple[int, int]]:
    return [_span(node) for node in dialect_of(file).not_source(file.root)]


def _is_source(node: Node, file: SourceFile) -> bool:
    start = node.range().start.index
    return not any(first <= start < last for first, last in file.derive(_left_out))


def _source_nodes(node: Node, file: SourceFile) -> Iterator[Node]:
    start, end = _span(node)
    overlapping = [(first, last) for first, last in file.derive(_left_out) if first < end and start < last]
    if not overlapping:
        yield node
    elif not any(first <= start and end <= last for first, last in overlapping):
        for child in node.children():
            yield from _source_nodes(child, file)
