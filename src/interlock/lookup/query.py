"""The name in what an agent types: `def as_sql`, `Aggregate.as_sql`, `class Count(Aggregate)`, `cart.py::total`."""

import re
from typing import NamedTuple

from interlock.languages.catalogue import language_of
from interlock.model.errors import InterlockError

_NAME = r"#?(?:[^\W\d]|\$)[\w$]*"
_DOTTED = rf"{_NAME}(?:\.{_NAME})*"
_DECLARING = r"\b(?:def|class|function\*?|func|fn|struct|enum|trait|interface|record|type|mod|namespace|macro_rules!)"
_NO_OWNER = frozenset(("self", "cls", "this", "super", "Self", "crate", "prototype"))


class Query(NamedTuple):
    name: str
    owners: tuple[str, ...] = ()
    """The classes, modules and folders written before the name."""
    path: str = ""
    wants_definition: bool = False

    def __str__(self) -> str:
        return ".".join((*self.owners, self.name))


def parse_query(typed: str) -> Query:
    path, text = _split_path(typed.strip().strip("`'\""))
    text = _flatten(text)
    declared = re.search(rf"{_DECLARING}\s+\*?\s*({_DOTTED})", text)
    # With no keyword, the name is the last word before its parameters, value or type: `static int total(…)`.
    head = re.split(r"[(={:]|\b(?:extends|implements)\b", text)[0]
    written = [declared[1]] if declared else re.findall(_DOTTED, head)
    if not written:
        raise InterlockError(f"there is no name in `{typed}`", "Give a name, such as `total` or `Cart.total`.")
    *owners, name = written[-1].split(".")
    return Query(name, tuple(owner for owner in owners if owner not in _NO_OWNER), path, declared is not None)


def _split_path(text: str) -> tuple[str, str]:
    path, separator, rest = text.partition(":")
    return (path.removeprefix("./"), rest.lstrip(":")) if separator and language_of(path) else ("", text)


def _flatten(text: str) -> str:
    """Each language's way to name a member, as a dotted name."""
    for pattern, replacement in (
        (r"^from\s+\.*([\w.]+)\s+import\s+(\w+).*", r"\1.\2"),
        (r"^import\s+(?:type\s+)?\{?\s*([\w$.]+).*", r"\1"),
        (r"^@\w+(?:\([^)]*\))?\s+(?=\S)", ""),
        (r"<[^<>()]*(?:<[^<>()]*>[^<>()]*)*>|\[[^\[\]]*\]|(?<=\bpub)\(\w+\)|\(\)(?=\.)", ""),
        (r"(?:^|(?<=func ))\((?:\w+\s+)?\*?(\w+)\)\s*\.?\s*(?=\w)", r"\1."),  # Go's `func (c *Cart) Total`
        (r"(?<=\w)(?:::|#|->|/|:(?=\w))", "."),
    ):
        text = re.sub(pattern, replacement, text)
    return text
