"""Which files are test code, going by the frameworks' conventions."""

import re
from collections.abc import Mapping
from typing import Any

from interlock.languages.catalogue import LANGUAGES, ending_of, language_of

_FOLDERS = frozenset(
    ("test", "tests", "testing", "__tests__", "__test__", "__mocks__", "__snapshots__", "spec", "e2e", "testdata")
) | frozenset(("testutil", "testutils", "test_utils", "test-utils", "testhelper", "testhelpers", "testFixtures"))
_STEMS = ("conftest", "tests", "test")
_HELPER_STEMS = ("testutil", "testutils", "testhelper", "testhelpers", "testsetup", "setuptests", "testfixtures")
_STEM_ENDINGS = ("_test", "_tests", ".test", ".spec", "-test", "_spec", ".test-d", ".cy", ".e2e", "-spec")
_SAMPLE_FOLDERS = frozenset(("fixtures", "__fixtures__", "testdata"))
_SNAPSHOT_FOLDERS = frozenset(("__snapshots__", "snapshots", "golden", "goldens", "expected"))
_SNAPSHOT_MARKS = frozenset(("snap", "ambr", "golden", "expected", "approved", "verified", "snapshot"))
_SOURCE_DIRECTORIES = [name for each in LANGUAGES for name in each.section("paths").get("source_directories", ())]

# Languages that have no data file.
_UNREAD_ENDINGS = {
    "Ada": ".adb",
    "C": ".c",
    "C++": ".cc .cpp .cxx .cu",
    "Clojure": ".clj .cljs .cljc",
    "CoffeeScript": ".coffee",
    "Crystal": ".cr",
    "Dart": ".dart",
    "Elixir": ".ex .exs",
    "Elm": ".elm",
    "Erlang": ".erl",
    "F#": ".fs .fsx",
    "Fortran": ".f90 .pf",
    "GDScript": ".gd",
    "Gherkin": ".feature",
    "Gleam": ".gleam",
    "Groovy": ".groovy",
    "Haskell": ".hs",
    "Julia": ".jl",
    "Lisp": ".lisp .el .scm .rkt",
    "Lua": ".lua",
    "Nim": ".nim",
    "Objective-C or MATLAB": ".m .mm",
    "OCaml": ".ml",
    "Pascal": ".pas",
    "Perl": ".pl .pm .t",
    "PHP": ".phpt",
    "PowerShell": ".ps1",
    "PureScript": ".purs",
    "R": ".r .R",
    "Robot Framework": ".robot",
    "Scala": ".scala",
    "shell": ".sh .bash .zsh .fish .bats",
    "Solidity": ".sol",
    "Swift": ".swift",
    "Tcl": ".tcl",
    "Vim script": ".vim .vader",
    "Visual Basic": ".vb",
    "Zig": ".zig",
}
_TITLES = {ending: title for title, endings in _UNREAD_ENDINGS.items() for ending in endings.split()}
# These hold tests only under a test's name. Elsewhere in a test directory they are data.
_BY_NAME_ONLY = {".sql": "SQL", ".rego": "Rego", ".hcl": "HCL", ".d": "D", ".v": "V", ".nix": "Nix", ".cls": "Apex"}
_TEST_NAME = (
    r"(?:^|/)(?:tests?[-_.]|Test[A-Z])[^/]*$"
    r"|(?:[a-z\d](?:Tests?|Spec|Suite|IT)|[-_.](?i:tests?|spec|unittest|tftest)|_SUITE|\.t)\.\w+$"
)
_TEST_PLACE = (
    r"(?:^|/)(?:t|specs|[\w.]*Tests|[\w.]*\.Test|src/\w+Test|\w+[-_]tests?|step_definitions)/"
    r"|\.(?:feature|bats|robot|phpt|vader)$"
)


def is_test_path(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    if any(directory in path for directory in _SOURCE_DIRECTORIES):
        return False
    return (
        not _FOLDERS.isdisjoint(folders)
        or stem.startswith("test_")
        or stem.endswith(_STEM_ENDINGS)
        or stem in _STEMS
        or stem.lower().replace("-", "") in _HELPER_STEMS
        or ((pattern := _paths_of(path).get("tests")) is not None and re.search(pattern, f"/{path}") is not None)
    )


def is_sample_path(path: str) -> bool:
    """Return whether tests take a file as input. What looks like a test in it is not one."""
    return not _SAMPLE_FOLDERS.isdisjoint(path.split("/")[:-1])


def is_snapshot_path(path: str) -> bool:
    """Return whether a file holds what a test expects."""
    *folders, name = path.split("/")
    is_set_apart = not _SNAPSHOT_FOLDERS.isdisjoint(folders) or "expected" in name or "golden" in name
    return (is_set_apart and is_test_path(path) and language_of(path) is None) or not _SNAPSHOT_MARKS.isdisjoint(
        name.split(".")[1:]
    )


def is_data_path(path: str) -> bool:
    """Return whether it is a file of rows or records among the tests, other than a snapshot."""
    is_data = path.endswith((".json", ".jsonl", ".csv", ".tsv", ".yaml", ".yml", ".xml", ".txt"))
    is_a_manifest = path.endswith(("package.json", "tsconfig.json", "lock.json", "requirements.txt"))
    return is_data and not is_a_manifest and is_test_path(path) and not is_snapshot_path(path)


def has_inline_tests(path: str, text: str) -> bool:
    """Return whether a source file may hold tests too, as Rust's do."""
    return any(word in text for word in _paths_of(path).get("inline_tests", ()))


def declared_tests(path: str, text: str) -> dict[str, int]:
    """Return the line of each test by its name, going by how its start looks. It needs no parser."""
    pattern = _paths_of(path).get("test_start")
    lines, line, position = {}, 1, 0
    for match in re.finditer(rf"(?m)^[ \t]*+(?:{pattern})", text) if pattern else ():
        line, position = line + text.count("\n", position, match.start()), match.start()
        lines[match[match.lastindex or 0]] = line
    return lines


def drops_inclusion(path: str, old: str, new: str) -> bool:
    """Return whether a file may have stopped compiling another, which Rust's `mod` line does."""
    words = _paths_of(path).get("inclusion_words", ())
    return bool(words) and words[0] in old and any(old.count(word) != new.count(word) for word in words)


def unread_test_language(path: str, *, is_test: bool) -> str | None:
    """Return the language of a file of tests that cannot be read. `is_test` is whether its path is a test path."""
    ending, language = ending_of(path), language_of(path)
    title = language.title if language else _TITLES.get(ending) or _BY_NAME_ONLY.get(ending)
    if title is None or is_sample_path(path) or (language and language.has("outline")):
        return None
    is_in_place = ending not in _BY_NAME_ONLY and (is_test or re.search(_TEST_PLACE, path))
    return title if is_in_place or re.search(_TEST_NAME, path) else None


def _paths_of(path: str) -> Mapping[str, Any]:
    language = language_of(path)
    return language.section("paths") if language else {}
