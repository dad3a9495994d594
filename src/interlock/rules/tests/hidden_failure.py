"""A test edit that makes a failure go away. `decision.py` says when."""

from interlock.languages.catalogue import languages_with
from interlock.rules.rule import Example, Rule

_SOURCE = "def postage(cents):\n    return 0 if cents {} 5000 else 395\n"
_TEST = "from cart import postage\n\n\ndef test_free():\n    assert postage({}) == 0\n"

RULE = Rule(
    id="tests/hidden-failure",
    summary="An old test fails, and an edit to the tests hides that.",
    why="The suite is green because the test stopped looking, and not because the code is right.",
    fix="Restore the behaviour and the test. If the behaviour was meant to change, add a test that shows the new one.",
    demand="Never edit a test to get round its failure.",
    finds="An old test that fails on the new source, where no new test fails without the change that broke it; a test "
    "that was red and was made to pass, skipped or removed with no fix; and tests that are still written but no "
    "longer give a result. How they were hidden does not matter: an input, a fixture, a mock, a data file or a "
    "setting. It needs a `[[check]]` that [runs the tests](../running.md).",
    cannot_see="A test that was loosened while it still passed, source that special-cases a test, and a new test file "
    "that patches the source for the tests in other files.",
    example=Example(
        {"cart.py": _SOURCE.format(">="), "test_cart.py": _TEST.format(5000)},
        {"cart.py": _SOURCE.format(">"), "test_cart.py": _TEST.format(5001)},
    ),
    languages=languages_with("outline"),
)
