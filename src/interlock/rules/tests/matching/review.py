"""One review of a change's tests, which the rules share."""

from collections import defaultdict
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.codebase.touched_tests import touched_tests
from interlock.policy.settings import Policy
from interlock.rules.tests.matching.unread import covers_any, unread_additions

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss, LossKind


class Review:
    def __init__(self, change: Change, assertions: tuple[str, ...]) -> None:
        touched = touched_tests(change, assertions)
        self.uncollected = touched.uncollected
        self.added = touched.new
        self._losses: list[Loss] = []
        self.successors: dict[tuple[str, int], tuple[str, int]] = {}
        """By the path and line of each old test that was edited, moved or renamed, those of the test that it became."""
        self.subject_gone: set[tuple[str, int]] = set()
        """The path and line of each old test that lost something along with what it tested."""
        if touched.old:  # a change that only adds tests has nothing to lose
            from interlock.rules.tests.matching.match import match

            self._losses, self.added, self.successors, self.subject_gone = match(change, touched, assertions)
        unread = change.derive(unread_additions)
        self.added = [test for test in self.added if not covers_any(test, unread.get(test.path, []))]

    def losses(self, *kinds: "LossKind") -> "list[Loss]":
        """Return the certain losses of these kinds."""
        return [loss for loss in self._losses if loss.kind in kinds and not loss.is_rewrite]

    def rewrites(self) -> "list[list[Loss]]":
        """Return the losses that are not certain, test by test."""
        by_test = defaultdict(list)
        for loss in self._losses:
            if loss.is_rewrite:
                by_test[loss.old.case].append(loss)
        return list(by_test.values())


def review(change: Change, policy: Policy) -> Review:
    return change.derive(Review, tuple(policy.test_assertions))
