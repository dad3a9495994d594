"""New tests that would pass without the change that they came with."""

from interlock.languages.catalogue import languages_with
from interlock.rules.rule import Example, Rule

RULE = Rule(
    id="tests/unproven",
    summary="The source changed and tests were added, and none of them fails on the old source.",
    why="A test that passes without the change would not notice if the change were lost.",
    fix="If the change alters behaviour, give a test an input on which the old code is wrong. A refactor needs none.",
    demand="A test for a fix must fail without it.",
    finds="The new tests are run on the old source, and it warns once if they all pass there. It needs a `[[check]]` "
    "that [runs the tests](../running.md).",
    cannot_see="Whether the change was meant to alter behaviour, and an idle test beside one that does fail.",
    example=Example(
        {"cart.py": "def due(price, paid):\n    return price - paid\n"},
        {
            "cart.py": "def due(price, paid):\n    return max(0, price - paid)\n",
            "test_cart.py": "from cart import due\n\n\ndef test_never_negative():\n    assert due(3, 3) == 0\n",
        },
    ),
    languages=languages_with("outline"),
)
