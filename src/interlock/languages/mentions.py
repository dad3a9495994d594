"""Where a name is written in code, as opposed to comments and strings."""

import re
from collections.abc import Iterator

from interlock.languages.facts import Facts
from interlock.languages.nodes import line_of


def mentions(facts: Facts, name: str) -> Iterator[tuple[int, bool]]:
    """Each line, and whether the name is called there."""
    for node in facts.root.find_all(regex=f"^{re.escape(name)}$", pattern="$NAME"):
        if str(node.kind()).endswith("identifier"):
            yield line_of(node), facts.text[node.range().end.index :].startswith("(")
