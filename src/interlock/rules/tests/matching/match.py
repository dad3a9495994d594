"""Matches the old tests with the new, and says of each loss whether it is certain."""

from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.codebase.subjects import Removals
from interlock.codebase.touched_tests import TouchedTests
from interlock.model.tests import Test
from interlock.rules.tests.matching.certainty import is_certain
from interlock.rules.tests.matching.exemptions import Exemptions
from interlock.rules.tests.matching.likeness import Case, left_over
from interlock.rules.tests.matching.losses import Loss, losses_of
from interlock.rules.tests.matching.pairing import find_heirs
from interlock.rules.tests.matching.replacements import Replacements
from interlock.rules.tests.matching.succession import Succession

Place = tuple[str, int]


class Match(NamedTuple):
    losses: list[Loss]
    added: list[Test]
    """The new tests that are heir to none."""
    successors: dict[Place, Place]
    subject_gone: set[Place]


def match(change: Change, touched: TouchedTests, assertions: tuple[str, ...]) -> Match:
    moves = {file.old.path: file.path for file in change.files if file.old}
    olds = [Case(test, moves.get(test.path, test.path)) for test in touched.old]
    news = [Case(test, test.path) for test in touched.new]
    is_gone = change.derive(Removals).has_undeclared
    heirs = find_heirs(olds, news, {test.text for test in touched.uncollected}, is_gone)
    successors = Succession(olds, news, heirs, is_gone).find()
    names = {(case.path, case.test.names) for case in news}
    losses = [
        loss._replace(
            is_test_gone=(case.path, case.test.names) not in names, heir=heirs[case].test if case in heirs else None
        )
        for case in olds
        for loss in losses_of(case, heirs.get(case), successors)
    ]
    exemptions = Exemptions(change, assertions, heirs, touched.uncollected)
    obsolete = {loss for loss in losses if exemptions.is_subject_gone(loss)}
    real = exemptions.sift(loss for loss in losses if loss not in obsolete)
    replacements = Replacements(change, news, heirs, successors, touched.uncollected)
    return Match(
        [_judged(loss, replacements, change) for loss in real],
        [case.test for case in left_over(olds, news, heirs)[1]],
        {_place(old): _place(new) for old, new in heirs.items()},
        {_place(loss.old.case) for loss in obsolete},
    )


def _judged(loss: Loss, replacements: Replacements, change: Change) -> Loss:
    """Return the loss as it is if it is certain, and otherwise as a rewrite, with what came in its place."""
    has_source_change = loss.kind == "changed" and changes_source(change)
    if is_certain(loss, replacements, has_source_change=has_source_change):
        return loss
    replaced_by = ""
    if loss.kind == "test":
        replaced_by = replacements.for_test(loss.old.case)
    elif loss.kind == "removed" and (written := replacements.for_assertion(loss.old)):
        replaced_by = written.source or written.name
    return loss._replace(is_rewrite=True, replaced_by=replaced_by)


def _place(case: Case) -> Place:
    return case.test.path, case.test.line
