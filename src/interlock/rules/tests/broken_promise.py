"""A tested behaviour that changed, with a test that shows the new one. `decision.py` says when."""

from interlock.languages.catalogue import languages_with
from interlock.rules.rule import Example, Rule

_TEST = "from cart import fee\n\n\ndef test_fee():\n    assert fee(100) == {}\n"

RULE = Rule(
    id="tests/broken-promise",
    summary="The old version of an edited test fails on the new source, and a test shows the new behaviour.",
    why="The change altered behaviour that a test promised, and only a person knows whether that was wanted.",
    fix="If that behaviour was meant to change, say so to the user. If not, put the test back and fix the code.",
    demand="Change tested behaviour only when the task asks for it.",
    finds="An old test that passed, fails on the new source, and was rewritten or removed, where the new tests fail "
    "without the change to the source. It takes the place of what syntax found in that test. It needs a `[[check]]` "
    "that [runs the tests](../running.md).",
    cannot_see="Whether the new behaviour is right: an expected value that was bent to fit a bug looks the same as "
    "one that was asked for.",
    example=Example(
        {"cart.py": "def fee(cents):\n    return cents // 10\n", "test_cart.py": _TEST.format(10)},
        {"cart.py": "def fee(cents):\n    return cents // 20\n", "test_cart.py": _TEST.format(5)},
    ),
    languages=languages_with("outline"),
)
