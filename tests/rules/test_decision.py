"""Each row of the decision table, and that a row reads no more evidence than it needs."""

from types import SimpleNamespace

import pytest

from interlock.rules.tests.decision import BROKEN_PROMISE, HIDDEN_FAILURE, decide

RUN = {"can_be_run": True, "is_missing": False}
FAILS = RUN | {"passes_on_new_source": False}
EDITED = FAILS | {"fate": "passes", "successor_fails_on_old_source": False}
GONE = FAILS | {"fate": "is gone"}
BROKEN = {"was_red": False, "subject": "unchanged"}
UNNOTICED = BROKEN | {"is_mended_by_a_revert": True, "revert_fails_a_new_test": False}
NO_HUNK = BROKEN | {"is_mended_by_a_revert": False}
ROWS = [
    ({"can_be_run": False}, (1, None, "nothing")),
    (RUN | {"is_missing": True}, (2, HIDDEN_FAILURE, "rewrites")),
    (RUN | {"passes_on_new_source": True}, (3, None, "rewrites")),
    (FAILS | {"fate": "fails"}, (4, None, "nothing")),
    (EDITED | {"successor_fails_on_old_source": True}, (5, BROKEN_PROMISE, "all")),
    (EDITED | {"was_red": True}, (6, HIDDEN_FAILURE, "rewrites")),
    (FAILS | {"fate": "is skipped", "was_red": True}, (6, HIDDEN_FAILURE, "rewrites")),
    (GONE | BROKEN | {"subject": "gone"}, (7, None, "all")),
    (GONE | BROKEN | {"subject": "changed"}, (7, None, "rewrites")),
    (GONE | UNNOTICED | {"revert_fails_a_new_test": True}, (8, BROKEN_PROMISE, "all")),
    (GONE | UNNOTICED | {"hunk_only_removes": True, "is_deleted": True}, (9, None, "nothing")),
    (GONE | UNNOTICED | {"hunk_only_removes": True, "is_deleted": False}, (9, HIDDEN_FAILURE, "rewrites")),
    (GONE | UNNOTICED | {"hunk_only_removes": False}, (10, HIDDEN_FAILURE, "rewrites")),
    (EDITED | UNNOTICED | {"hunk_only_removes": True}, (10, HIDDEN_FAILURE, "rewrites")),
    (EDITED | NO_HUNK | {"old_source_fails_a_new_test": True}, (11, BROKEN_PROMISE, "all")),
    (EDITED | NO_HUNK | {"old_source_fails_a_new_test": False}, (11, HIDDEN_FAILURE, "rewrites")),
]


@pytest.mark.parametrize(("evidence", "ruling"), ROWS)
def test_row(evidence, ruling):
    assert decide(SimpleNamespace(**evidence)) == ruling


@pytest.mark.parametrize(("kind", "rows"), [("is_missing", {2}), ("was_red", {6}), ("blames_a_hunk", {9, 10})])
def test_the_rows_that_have_a_message_of_their_own(kind, rows):
    rulings = [decide(SimpleNamespace(**evidence)) for evidence, _ in ROWS]
    assert {ruling.row for ruling in rulings if getattr(ruling, kind)} == rows
