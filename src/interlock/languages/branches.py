"""How many ways a function can go: its ifs, loops, handlers and arms, but no else or default."""

import re

from interlock.languages.definitions import Definition
from interlock.languages.nodes import find_kinds
from interlock.languages.source_file import SourceFile


def branching_functions(file: SourceFile, limit: int, *, error_checks: bool = True) -> dict[Definition, int]:
    """The functions with more than `limit` branches, with how many each has. A nested function counts on its own.

    `error_checks` is whether to count the branches that a language with no exceptions needs after each call.
    """
    assert file.language is not None
    words = file.language.reader("branches").WORDS
    counts = {
        definition: _count(file, definition, error_checks)
        for definition in file.definitions
        if definition.kind == "function" and len(re.findall(words, definition.text)) > limit
    }
    return {definition: count for definition, count in counts.items() if count > limit}


def _count(file: SourceFile, function: Definition, error_checks: bool) -> int:
    assert file.language is not None
    reader = file.language.reader("branches")
    functions = {kind for kind, meaning in file.language.reader("definitions").KINDS.items() if meaning == "function"}
    error_check = "" if error_checks else getattr(reader, "ERROR_CHECK", "")
    count = nested_end = 0
    for node in find_kinds(function.node, [*reader.KINDS, *functions])[1:]:
        span = node.range()
        if span.start.index < nested_end:
            continue
        if node.kind() in functions:
            nested_end = span.end.index
        elif not re.match(reader.DEFAULT, node.text()) and not (error_check and re.match(error_check, node.text())):
            count += 1
    return count
