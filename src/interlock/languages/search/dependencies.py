"""All the modules that a file depends on, imported or not."""

import re
from collections.abc import Iterator

from interlock.languages.nodes import find_kinds, line_of
from interlock.languages.search.matches import search
from interlock.languages.search.syntax import syntax_of
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import


def dependencies_of(file: SourceFile) -> Iterator[Import]:
    """An import of several lines is placed at its first."""
    syntax = syntax_of(file)
    statements = find_kinds(file.root, syntax.whole_imports) if syntax.whole_imports else []
    first = {line: line_of(node) for node in statements for line in range(line_of(node), node.range().end.line + 2)}
    yield from (imported._replace(line=first.get(imported.line, imported.line)) for imported in file.imports)
    imported_names = {imported.alias for imported in file.imports}
    for node in search(file.root, syntax.inline_imports) if syntax.inline_imports else ():
        if node.kind() in syntax.strings:
            yield Import(node.text().strip("\"'"), "", "", line_of(node))
        elif (path := re.fullmatch(r"((\w+)[\w.:]*?)(?:\.|::)(\w+)", node.text())) and path[2] not in imported_names:
            yield Import(path[1], path[3], "", line_of(node))
