"""The test runners whose results can be read, and what it takes to reach each."""

from typing import NamedTuple

_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")


class Runner(NamedTuple):
    suffixes: tuple[str, ...]
    """Of the files that it may run."""
    variable: str = ""
    """The one that loads its probe."""
    programs: tuple[str, ...] = ()
    """What is wrapped on PATH: always if it has no variable, and otherwise where the command sets that itself."""
    reports: str = ""
    """A glob for the JUnit XML that it writes unasked."""
    unread: str = ""
    """A pattern for programs that take its arguments, and that its probe does not fit."""


_PYTHON = Runner((".py",), "PYTHONPATH", ("python", "python3", "pytest", "coverage"), unread=r"nose|hatch")
_NODE = Runner(_SCRIPTS, "NODE_OPTIONS", ("node",), unread=r"ava|tap|jasmine|bun|deno")
RUNNERS = {
    "pytest": _PYTHON,
    "unittest": _PYTHON,
    "vitest": _NODE,
    "jest": _NODE,
    "mocha": _NODE,
    "node": _NODE,
}
