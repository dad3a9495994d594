"""The files in which a language's runners look for tests when nothing tells them otherwise."""

import re

_FILES = {
    "python": r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$",
    "javascript": r"(?:[._-](?:test|spec)|(?:^|/)(?:tests?|__tests__|spec|e2e)/.*|(?:^|/)test)\.[cm]?[jt]sx?$",
    "go": r"_test\.go$",
    "rust": r"\.rs$",
    "java": r"(?:^|/)(?:Test\w*|\w+(?:Tests?|TestCase))\.java$",
}
_NOT_OF_THE_SUITE = (
    r"(?:^|/)(?:node_modules|vendor|testdata|_*fixtures?_*|examples?|templates?|samples?"
    r"|dist|build|target|bench\w*|\.\w+)/"
)
_TESTS = {
    "python": r"\bdef test",
    "javascript": r"(?<![\w.])(?:it|test|Deno\.test)(?:\.\w+)*\s*[(`]",
    "go": r"(?m)^func Test(?!Main\b)",
    "rust": r"#\[(?:\w+::)*(?:rs)?test\b",
    "java": r"@\w*Test\b|\bvoid test",
}
_OWN_IMPORT = {"playwright": "@playwright/test", "vitest": "vitest", "node": "node:test", "jest": "@jest/globals"}


def is_collected(path: str, language: str) -> bool:
    outside_packages = path.partition("/java/")[0]
    return bool(re.search(_FILES[language], path)) and not re.search(_NOT_OF_THE_SUITE, outside_packages)


def words_of_inline_tests(language: str) -> tuple[list[str], list[str]] | None:
    """Where tests live inside source files, what to grep for, and in which files."""
    return (["test]", "::test("], ["*.rs"]) if language == "rust" else None


def count_tests(text: str, language: str) -> int:
    return len(re.findall(_TESTS[language], text))


def is_for(runner: str, path: str, text: str) -> bool:
    """Several runners can share a project. A file that imports one of them belongs to it."""
    if not re.search(_FILES["javascript"], path):
        return True
    owners = [owner for owner, module in _OWN_IMPORT.items() if re.search(f"""["']{module}["']""", text)]
    if runner == "playwright" and not owners:
        return bool(re.search(r"\bpage\b", text))
    return runner in owners if owners else not re.search(r"\bcy\.|\bDeno\.test|\(\{ *page\b", text) or runner == "node"


def is_usual_settings(path: str) -> bool:
    """Not a variant such as `jest.e2e.config.js`, which holds only when a command names it."""
    name = path.rpartition("/")[2]
    return not re.match(r"(?:jest|vitest|vite|playwright)\.(?!config\.\w+$|.*(?i:setup|teardown))", name)
