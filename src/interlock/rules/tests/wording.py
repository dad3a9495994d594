"""How the rules about tests quote code and name what they found."""

import re
from collections.abc import Iterable, Iterator

from interlock.model.terms import Term
from interlock.model.tests import Test
from interlock.model.text import shorten
from interlock.rules.rule import Fault

_WIDTH = 90
_LEAD = 30
"""How much of a long quotation is shown before the place where it differs."""


def quoted(code: Term | Test | str) -> str:
    text = code.name if isinstance(code, Test) else code.source if isinstance(code, Term) else code
    return f"`{shorten(text, _WIDTH)}`"


def contrasted(was: Term, now: Term) -> tuple[str, str]:
    """Quotes both. If the difference would be cut off the end, their shared start is cut instead."""
    old, new = (" ".join(term.source.split()) for term in (was, now))
    shared = next((index for index, letter in enumerate(old) if letter != new[index : index + 1]), len(old))
    if old != new and max(len(old), len(new)) > _WIDTH and shared > _WIDTH - _LEAD:
        old, new = (f"…{text[shared - _LEAD :]}" for text in (old, new))
    return quoted(old), quoted(new)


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
