"""Tests that are written in a language for which there is no reader."""

import re

from interlock.languages.catalogue import ending_of
from interlock.languages.test_paths import is_sample_path

_ENDINGS = {
    "Ada": ".adb",
    "C": ".c",
    "C#": ".cs",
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
    "Kotlin": ".kt",
    "Lisp": ".lisp .el .scm .rkt",
    "Lua": ".lua",
    "Nim": ".nim",
    "Objective-C or MATLAB": ".m .mm",
    "OCaml": ".ml",
    "Pascal": ".pas",
    "Perl": ".pl .pm .t",
    "PHP": ".php .phpt",
    "PowerShell": ".ps1",
    "PureScript": ".purs",
    "R": ".r .R",
    "Robot Framework": ".robot",
    "Ruby": ".rb",
    "Scala": ".scala",
    "shell": ".sh .bash .zsh .fish .bats",
    "Solidity": ".sol",
    "Swift": ".swift",
    "Tcl": ".tcl",
    "Vim script": ".vim .vader",
    "Visual Basic": ".vb",
    "Zig": ".zig",
}
_TITLES = {ending: title for title, endings in _ENDINGS.items() for ending in endings.split()}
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


def unread_test_language(path: str, *, is_test: bool) -> str | None:
    """The language of a file of tests that cannot be read. `is_test` is whether its path is a known test path."""
    ending = ending_of(path)
    title = _TITLES.get(ending) or _BY_NAME_ONLY.get(ending)
    if title is None or is_sample_path(path):
        return None
    is_in_place = ending in _TITLES and (is_test or re.search(_TEST_PLACE, path))
    return title if is_in_place or re.search(_TEST_NAME, path) else None
