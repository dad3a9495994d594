"""Which files are test code, going by the frameworks' conventions."""

import re

from interlock.languages.catalogue import language_of

_FOLDERS = frozenset(
    ("test", "tests", "testing", "__tests__", "__test__", "__mocks__", "__snapshots__", "spec", "e2e", "testdata")
) | frozenset(("testutil", "testutils", "test_utils", "test-utils", "testhelper", "testhelpers", "testFixtures"))
_STEMS = ("conftest", "tests", "test")
_HELPER_STEMS = ("testutil", "testutils", "testhelper", "testhelpers", "testsetup", "setuptests", "testfixtures")
_STEM_ENDINGS = ("_test", "_tests", ".test", ".spec", "-test", "_spec", ".test-d", ".cy", ".e2e", "-spec")
_JAVA_ENDINGS = ("Test.java", "Tests.java", "IT.java", "TestCase.java")
_SAMPLE_FOLDERS = frozenset(("fixtures", "__fixtures__", "testdata"))
_SNAPSHOT_FOLDERS = frozenset(("__snapshots__", "snapshots", "golden", "goldens", "expected"))
_SNAPSHOT_MARKS = frozenset(("snap", "ambr", "golden", "expected", "approved", "verified", "snapshot"))
_TEST_DECLARATION = (
    r"(?m)^[ \t]*+(?:(?:async )?def (test\w*)|func ((?:Test|Fuzz|Example)\w*)"
    r"""|(?:it|test)(?:\.\w+)*\(\s*["'`]([^"'`\n]+)"""
    r"|(?:#\[[\w:]*test\b|@\w*Test\b)[\s\S]{0,300}?\b(?:fn|void) (\w+))"
)


def is_test_path(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    if "src/main/java/" in path:
        return False
    return (
        not _FOLDERS.isdisjoint(folders)
        or stem.startswith("test_")
        or stem.endswith(_STEM_ENDINGS)
        or stem in _STEMS
        or stem.lower().replace("-", "") in _HELPER_STEMS
        or name.endswith(_JAVA_ENDINGS)
    )


def is_sample_path(path: str) -> bool:
    """A file that tests take as input. What looks like a test in it is not one."""
    return not _SAMPLE_FOLDERS.isdisjoint(path.split("/")[:-1])


def is_snapshot_path(path: str) -> bool:
    """A file that holds what a test expects."""
    *folders, name = path.split("/")
    is_set_apart = not _SNAPSHOT_FOLDERS.isdisjoint(folders) or "expected" in name or "golden" in name
    return (is_set_apart and is_test_path(path) and language_of(path) is None) or not _SNAPSHOT_MARKS.isdisjoint(
        name.split(".")[1:]
    )


def is_data_path(path: str) -> bool:
    """A file of rows or records among the tests, other than a snapshot."""
    is_data = path.endswith((".json", ".jsonl", ".csv", ".tsv", ".yaml", ".yml", ".xml", ".txt"))
    is_a_manifest = path.endswith(("package.json", "tsconfig.json", "lock.json", "requirements.txt"))
    return is_data and not is_a_manifest and is_test_path(path) and not is_snapshot_path(path)


def has_inline_tests(path: str, text: str) -> bool:
    """Rust keeps tests beside the code that they test."""
    return path.endswith(".rs") and any(mark in text for mark in ("test]", "test)", "test(", "test,"))


def declared_tests(text: str) -> dict[str, int]:
    """The line of each test by its name, going by how its start looks. It is for a file that cannot be parsed."""
    lines, line, position = {}, 1, 0
    for match in re.finditer(_TEST_DECLARATION, text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        lines[match[match.lastindex or 0]] = line
    return lines


def drops_inclusion(path: str, old: str, new: str) -> bool:
    """Whether a Rust file may have stopped compiling another, which a `mod` line does."""
    return (
        path.endswith(".rs") and "mod " in old and any(old.count(mark) != new.count(mark) for mark in ("mod ", "cfg"))
    )
