import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interlock.hosts.edits import Replace, replaced, with_cell_edited
from interlock.hosts.patch import patched


@pytest.mark.parametrize(
    ("text", "old", "new", "habits", "expected"),
    [
        ("a\nb\n", "a", "x", "", "x\nb\n"),
        ("a\nb\n", "a\r\nb", "x\r\ny", "", "x\ny\n"),
        ("a a", "a", "x", "", None),
        ("a", "z", "x", "", None),
        (None, "a", "x", "", None),
        (None, "", "x", "", "x"),
        ("a", "", "x", "", None),
        ("a\nb\n", "a", "", "", "\nb\n"),
        ("a\nb\n", "a", "", "eats-newline", "b\n"),
        ("a\n", "a", "x  \ny", "trims", "x\ny\n"),
        ("s = \u201ca\u201d\n", '"a"', "1", "curls-quotes", "s = 1\n"),
        ("if a:\n    x  = 1\n", "x = 1", "y", "", None),
        ("if a:\n    x  = 1\n", "x = 1", "y", "loose-spacing", "if a:\ny\n"),
        ("if a:\n    x  = 1\n", "x = 1\n", "y\nz\n", "loose-spacing reindents", "if a:\n    y\n    z\n"),
    ],
)
def test_replace(text, old, new, habits, expected):
    assert replaced(text, Replace("a.py", ((old, new, False),), tuple(habits.split()))) == expected


def test_replace_everywhere_and_in_turn():
    assert replaced("a a", Replace("a.py", (("a", "b", True), ("b b", "c", False)))) == "c"


def apply(body, adds_at_anchor=False):
    return patched(
        f"*** Begin Patch\n{body}\n*** End Patch\n", {"f": "a\n  b\na\nc"}.get, adds_at_anchor=adds_at_anchor
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*** Add File: n\n+x\n+", {"n": "x\n\n"}),
        ("*** Delete File: f", {"f": None}),
        ("*** Update File: f\n@@\n-a\n+x", {"f": "x\n  b\na\nc\n"}),
        ("*** Update File: f\n@@ b\n-a\n+x", {"f": "a\n  b\nx\nc\n"}),
        ("*** Update File: f\n@@\n-b\n+x\n", {"f": "a\nx\na\nc\n"}),
        ("*** Update File: f\n@@\n a\n-c\n*** End of File", {"f": "a\n  b\na\n"}),
        ("*** Update File: f\n@@ a\n+x", {"f": "a\n  b\na\nc\nx\n"}),
        ("*** Update File: f\n*** Move to: g\n@@\n-c", {"f": None, "g": "a\n  b\na\n"}),
        ("*** Update File: f\n@@\n-absent", {"f": ...}),
        ("*** Update File: absent\n@@\n-a", {"absent": ...}),
    ],
)
def test_patch(body, expected):
    assert apply(body) == expected


def test_one_client_adds_after_the_anchor():
    assert apply("*** Update File: f\n@@ a\n+x", adds_at_anchor=True) == {"f": "a\nx\n  b\na\nc\n"}


PATCH_LINES = ["*** Update File: f", "*** Add File: f", "*** Delete File:", "*** Move to: g", "*** End of File", "@@"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PATCH_LINES, "@@ a", "-a", "+a", " a", "", "-"]) | st.text(max_size=4)))
def test_no_patch_crashes_the_reader(lines):
    assert all(text in (None, ...) or isinstance(text, str) for text in apply("\n".join(lines)).values())


@pytest.mark.parametrize(
    ("arguments", "sources"),
    [
        ({"cell_id": "c1"}, ["new", "two"]),
        ({"cell_id": "cell-1"}, ["one", "new"]),
        ({"cell_id": "c1", "edit_mode": "insert"}, ["one", "new", "two"]),
        ({"edit_mode": "insert"}, ["new", "one", "two"]),
        ({"cell_id": "c1", "edit_mode": "delete"}, ["two"]),
        ({"cell_id": "absent"}, None),
    ],
)
def test_notebook(arguments, sources):
    cells = [{"id": "c1", "cell_type": "code", "source": "one"}, {"cell_type": "code", "source": "two"}]
    edited = with_cell_edited(json.dumps({"cells": cells}), arguments | {"new_source": "new"})
    assert (edited and [cell["source"] for cell in json.loads(edited)["cells"]]) == sources
