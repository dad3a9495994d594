"""The names in a file that hold a binary floating-point number."""

import re
from collections.abc import Iterator

from interlock.languages.search.matches import Match
from interlock.languages.search.names import bindings_in
from interlock.languages.search.syntax import syntax_of
from interlock.languages.source_file import SourceFile

_FRACTION = r"-?\d[\d_]*\.\d+(?:_?f\d*|[dDF])?"


def floats_in(file: SourceFile) -> Iterator[tuple[Match, str]]:
    """Each name, with the text of its value."""
    syntax = syntax_of(file)
    for binding in bindings_in(file, {**syntax.assignments, **syntax.declarations}):
        value = binding.values[0].text() if len(binding.values) == 1 else ""
        # A fraction in a table of data or in an argument says nothing of the type that will hold it.
        is_variable = binding.node.kind() in syntax.assignments or binding.node.kind() == "default_parameter"
        is_float = re.search(syntax.float_type, binding.type) or re.search(syntax.float_value, value)
        if (is_float or (is_variable and re.fullmatch(_FRACTION, value))) and "Decimal" not in binding.type + value:
            yield Match(file, binding.target, binding.name), value
