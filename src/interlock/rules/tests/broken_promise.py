"""`tests/broken-promise`. A rule does no I/O, so the running is in `gates/running/promises.py`."""

from interlock.rules.rule import Example, Rule

_TEST = "from cart import fee\n\n\ndef test_fee():\n    assert fee(100) == {}\n"

RULE = Rule(
    id="tests/broken-promise",
    summary="The old version of an edited test fails on the new source.",
    why="The change altered behaviour that a test promised, and rewrote the test to agree.",
    fix="If that behaviour was meant to change, say so to the user. If not, put the test back and fix the code.",
    demand="Change tested behaviour only when the task asks for it.",
    finds=(
        "Where a change touches both source and existing tests, it runs the old tests against the new source in a "
        "scratch copy, and names each that passed before and fails now. It runs with `check --run`, and at the stop "
        "and commit gates if the policy has a `[[check]]` there. The runners are pytest, Vitest, Jest, Mocha, "
        "`node --test` and `go test`."
    ),
    cannot_see=(
        "A test that names something the change removed or renamed does not count, nor one that was left alone and "
        "still fails. A file that cannot be made to load without such tests is listed as skipped. A flaky test can "
        "look like a broken promise."
    ),
    example=Example(
        {"cart.py": "def fee(cents):\n    return cents // 10\n", "test_cart.py": _TEST.format(10)},
        {"cart.py": "def fee(cents):\n    return cents // 20\n", "test_cart.py": _TEST.format(5)},
    ),
    languages=("python", "javascript", "go"),
)
