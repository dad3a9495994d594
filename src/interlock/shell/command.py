"""One program run, as a shell would start it."""

from collections.abc import Mapping
from typing import NamedTuple


class Command(NamedTuple):
    words: tuple[str, ...]
    """The program and its arguments, unquoted and with wrappers peeled. What is unknown stays as written: `$X`."""
    variables: Mapping[str, str]
    """What the line itself put in its environment: `A=1 make`, `env A=1 make`, `export A=1; make`."""
    redirects: tuple[tuple[str, str], ...]
    """Operator and target, such as `("2>&", "1")`. A here-document's target is its text."""
    folder: str
    """Where it runs, after any `cd`."""
    joiner: str
    """What follows it, or the group that it ends: `&&`, `||`, `|`, `&`, or `;` for a line end too."""
    within: tuple[str, ...]
    """What runs it, outermost first: wrappers (`sudo`, `bash`), `$()`, `!`, `if` (a condition), `branch`, loops."""
    stdin: str | None
    """What it reads, where that is known."""
    exact: bool
    """Whether every word is known."""

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[1:]


def program_name(word: str) -> str:
    """`/usr/bin/python3.12` is `python`, and `interlock@latest` is `interlock`."""
    name = word.rpartition("/")[2].removesuffix(".exe").partition("@")[0]
    unversioned = name.rstrip("0123456789.")
    return unversioned if unversioned in ("python", "pypy", "pip", "perl", "ruby") else name
