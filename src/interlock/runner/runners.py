"""The test runners whose results can be read, and what it takes to reach each."""

from typing import NamedTuple

_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_JVM = (".java", ".kt")


class Runner(NamedTuple):
    suffixes: tuple[str, ...]
    """Of the files that it may run."""
    variable: str = ""
    """The one that loads its probe."""
    programs: tuple[str, ...] = ()
    """What is wrapped on PATH: always if it has no variable, and otherwise where the command sets that itself."""
    launcher: str = ""
    """A script in the project that starts it. As that is not on PATH, the wrapper is put before it in the command."""
    reports: str = ""
    """A glob for the JUnit XML that it writes unasked."""
    unread: str = ""
    """A pattern for commands that take its arguments, and that its probe does not fit."""


_PYTHON = Runner((".py",), "PYTHONPATH", ("python", "python3", "pytest", "coverage"), unread=r"nose|hatch")
_NODE = Runner(_SCRIPTS, "NODE_OPTIONS", ("node",), unread=r"ava|tap|jasmine|bun|deno")
RUNNERS = {
    "pytest": _PYTHON,
    "unittest": _PYTHON,
    "vitest": _NODE,
    "jest": _NODE,
    "mocha": _NODE,
    "node": _NODE,
    "go": Runner((".go",), programs=("go",)),
    "cargo": Runner((".rs",), programs=("cargo",), unread=r"cross|.* (nextest|tarpaulin|llvm-cov|miri|hack)"),
    "maven": Runner(_JVM, programs=("mvn",), launcher="mvnw", reports="**/target/*-reports/TEST-*.xml"),
    "gradle": Runner(_JVM, programs=("gradle",), launcher="gradlew", reports="**/build/test-results/**/TEST-*.xml"),
}
