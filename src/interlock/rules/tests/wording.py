"""How the rules about tests quote code and name what they found."""

import re
from collections.abc import Iterable, Iterator

from interlock.model.terms import Term
from interlock.model.tests import Test
from interlock.model.text import shorten
from interlock.rules.rule import Fault


def quoted(code: Term | Test | str) -> str:
    return f"`{shorten(code if isinstance(code, str) else code.name if isinstance(code, Test) else code.source, 90)}`"


def key_of(test: Test, *code: Term) -> str:
    """Made from the old side of the change, which is the same at every gate, and blind to layout."""
    return " ".join([test.name, *(re.sub(r"[\s'\"`,;()]", "", term.source) for term in code)])


def once_each(faults: Iterable[Fault]) -> Iterator[Fault]:
    """A line in a helper or a loop is reported once, however many tests or rows it served."""
    seen = set()
    for fault in faults:
        if (place := (fault.path, fault.line, fault.in_old)) not in seen:
            seen.add(place)
            yield fault
