"""Which files are test code, going by the frameworks' conventions."""

_FOLDERS = frozenset(("test", "tests", "testing", "__tests__", "__mocks__", "spec", "e2e", "testdata"))
_STEM_ENDINGS = ("_test", "_tests", ".test", ".spec", "-test", "_spec")
_JAVA_ENDINGS = ("Test.java", "Tests.java", "IT.java", "TestCase.java")


def is_test_path(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    return (
        not _FOLDERS.isdisjoint(folders)
        or stem.startswith("test_")
        or stem.endswith(_STEM_ENDINGS)
        or stem in ("conftest", "tests", "test")
        or (name.endswith(_JAVA_ENDINGS) and "src/main/" not in path)
    )
