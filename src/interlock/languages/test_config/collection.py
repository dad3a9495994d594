"""The files in which a language's runners look for tests when nothing tells them otherwise."""

import re

from interlock.languages.source_file import SourceFile

_FILES = {
    "python": r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$",
    "javascript": r"(?:[._-](?:test|spec)|(?:^|/)(?:tests?|__tests__|spec|e2e)/.*|(?:^|/)test)\.[cm]?[jt]sx?$",
    "go": r"_test\.go$",
    "rust": r"\.rs$",
    "java": r"(?:^|/)(?:Test\w*|\w+(?:Tests?|TestCase))\.java$",
}
_NOT_THE_PROJECTS = (
    r"(?:^|/)(?:node_modules|vendor|testdata|_*fixtures?_*|examples?|templates?|samples?|dist|bench\w*)/"
)
TAG = r"""(?:mark\.|@|(?:@tag|@category|groups *=)[^\n]*|\.run\(")\b{}\b"""
"""How a name is put on a test, other than as its own name, in lower case."""
_OWN_IMPORT = {"playwright": "@playwright/test", "vitest": "vitest", "node": "node:test", "jest": "@jest/globals"}


def is_collected(path: str, language: str) -> bool:
    return bool(re.search(_FILES[language], path)) and not path.startswith(".") and not is_an_aside(path)


def is_an_aside(path: str) -> bool:
    """Whether it belongs to a sample, a fixture or a dependency, not to the project's own suite."""
    outside_packages = path.partition("/java/")[0]
    return re.search(_NOT_THE_PROJECTS, outside_packages) is not None


def words_of_inline_tests(language: str) -> tuple[list[str], list[str]] | None:
    """Where tests live inside source files, what to grep for, and in which files."""
    return (["test]", "::test("], ["*.rs"]) if language == "rust" else None


def is_for(file: SourceFile, runner: str) -> bool:
    """A JavaScript test that imports one runner belongs to it, and one that drives a browser is not a unit runner's."""
    text = file.text
    if owners := [owner for owner, module in _OWN_IMPORT.items() if f'"{module}"' in text or f"'{module}'" in text]:
        return runner in owners
    if "({ page" in text:
        return runner == "playwright"
    return runner != "playwright" and "cy.visit(" not in text and ("Deno.test" not in text or runner == "node")


def is_usual_settings(path: str) -> bool:
    """Not a variant such as `jest.e2e.config.js`, which holds only when a command names it."""
    name = path.rpartition("/")[2]
    return not re.match(r"(?:jest|vitest|vite|playwright)\.(?!config\.\w+$|.*(?i:setup|teardown))", name)
