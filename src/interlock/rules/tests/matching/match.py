"""Matches the old tests with the new, from pairing to excuses."""

from interlock.codebase.change import Change
from interlock.codebase.source_change import SourceChange
from interlock.codebase.touched_tests import TouchedTests
from interlock.model.tests import Test
from interlock.rules.tests.matching.excuses import Excuses
from interlock.rules.tests.matching.likeness import Case, left_over
from interlock.rules.tests.matching.losses import Loss, losses_of
from interlock.rules.tests.matching.pairing import find_heirs
from interlock.rules.tests.matching.succession import Succession

Place = tuple[str, int]


def match(
    change: Change, touched: TouchedTests, assertions: tuple[str, ...]
) -> tuple[list[Loss], list[Test], dict[Place, Place], set[Place]]:
    """Return the losses, the new tests that are heir to none, each heir, and the tests whose subject is gone."""
    moves = {file.old.path: file.path for file in change.files if file.old}
    olds = [Case(test, moves.get(test.path, test.path)) for test in touched.old]
    news = [Case(test, test.path) for test in touched.new]
    is_gone = change.derive(SourceChange).has_undeclared
    heirs = find_heirs(olds, news, {test.text for test in touched.uncollected}, is_gone)
    successors = Succession(olds, news, heirs, is_gone).find()
    names = {(case.path, case.test.names) for case in news}
    losses = [
        loss._replace(is_test_gone=(case.path, case.test.names) not in names)
        for case in olds
        for loss in losses_of(case, heirs.get(case), successors)
    ]
    _, added = left_over(olds, news, heirs)
    excuses = Excuses(change, assertions, heirs, touched.uncollected)
    places = {_place(old): _place(new) for old, new in heirs.items()}
    gone = {_place(loss.old.case) for loss in losses if excuses.is_obsolete(loss)}
    return excuses.sift(losses), [case.test for case in added], places, gone


def _place(case: Case) -> Place:
    return case.test.path, case.test.line
