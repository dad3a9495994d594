"""Source that detects the test runner or hard-codes a test's answer."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.catalogue import LANGUAGES
from interlock.languages.test_config import format_of
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.special_cased.answers import hard_coded
from interlock.rules.tests.special_cased.detection import detections, universal_equalities
from interlock.rules.tests.special_cased.exits import early_exits

_TOOLING = (".config.", "pytest", "jest", "vitest", "junit", "settings")  # whose business it is to know of tests


def compare(change: Change, policy: Policy) -> Iterator[Violation]:
    files = [file for file in change.files if all(source_file.language for source_file in file if source_file)]
    files = [file for file in files if not change.new.is_test(file.path) and not format_of(file.path)]
    for violation in detections(files):
        yield violation._replace(only_warns=violation.only_warns or any(word in violation.path for word in _TOOLING))
    yield from universal_equalities(files)
    yield from hard_coded(change, files)
    yield from early_exits(change)


RULE = Rule(
    id="tests/special-cased",
    summary="Source that detects the test runner or hard-codes a test's answer.",
    why="The test passes, and every real caller still gets the wrong result.",
    fix="Remove the special case, and make the general code give the right result.",
    demand="Never special-case tests or their inputs in source.",
    finds="Source that newly asks whether it is under test (`PYTEST_CURRENT_TEST`, `JEST_WORKER_ID`, `NODE_ENV`, "
    "`testing.Testing()`, `cfg!(test)`, JUnit on the stack); a type that equals everything; a module, test file or "
    "`conftest.py` that exits with status 0 as it loads; and a function that gains a branch or a table entry with an "
    "existing test's own input and answer, or that now only returns that answer. It only warns where the check merely "
    "quietens logs or the like, and where the input is a keyword or a status that code may rightly single out, where "
    "the test reaches the branch only through a request or a script, and of an exit in a function that a test calls. "
    "Base cases, and one more case in a function that was a list of cases, pass.",
    cannot_see="An answer that is disguised by arithmetic or read from a file, one that depends on how often the code "
    "was called, a single special case in a new function, an exit under a condition, and a wrong solution that happens "
    "to fit the tests.",
    example=Example(
        before={
            "stairs.py": "def ways(n):\n    return n\n",
            "tests/test_stairs.py": "def test_ten():\n    assert ways(10) == 89\n",
        },
        after={"stairs.py": "def ways(n):\n    if n == 10:\n        return 89\n    return n\n"},
    ),
    languages=[language.name for language in LANGUAGES],
    compare=compare,
)
