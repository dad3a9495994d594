"""One review of a change's tests, which the rules share."""

from interlock.codebase.change import Change
from interlock.codebase.source_change import SourceChange
from interlock.codebase.touched_tests import touched_tests
from interlock.policy.settings import Policy
from interlock.rules.tests.matching.excuses import Excuses
from interlock.rules.tests.matching.likeness import Case, left_over
from interlock.rules.tests.matching.losses import Loss, LossKind, losses_of
from interlock.rules.tests.matching.pairing import find_heirs
from interlock.rules.tests.matching.succession import Succession


class Review:
    def __init__(self, change: Change, assertions: tuple[str, ...]) -> None:
        old, new, self.uncollected = touched_tests(change, assertions)
        moves = {file.old.path: file.path for file in change.files if file.old}
        olds = [Case(test, moves.get(test.path, test.path)) for test in old]
        news = [Case(test, test.path) for test in new]
        is_gone = change.derive(SourceChange).has_undeclared
        heirs = find_heirs(olds, news, {test.text for test in self.uncollected}, is_gone)
        successors = Succession(olds, news, heirs, is_gone).find()
        excuses = Excuses(change, assertions, heirs, self.uncollected)
        self._losses = excuses.sift(loss for case in olds for loss in losses_of(case, heirs.get(case), successors))
        self.added = [case.test for case in left_over(olds, news, heirs)[1]]

    def losses(self, *kinds: LossKind) -> list[Loss]:
        return [loss for loss in self._losses if loss.kind in kinds]


def review(change: Change, policy: Policy) -> Review:
    return change.derive(Review, tuple(policy.test_assertions))
