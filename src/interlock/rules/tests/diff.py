"""Compares the tests on the two sides of a change, once for all the rules that report on them."""

from collections import defaultdict
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.codebase.touched_tests import TouchedTests, touched_tests
from interlock.model.tests import Test
from interlock.policy.settings import Policy
from interlock.rules.tests.unread import covers_any, unread_additions

if TYPE_CHECKING:
    from interlock.rules.tests.matching.losses import Loss, LossKind

Place = tuple[str, int]
"""A test's path and line."""


def diff_tests(change: Change, policy: Policy) -> "SuiteDiff":
    return change.derive(SuiteDiff, tuple(policy.test_assertions))


class SuiteDiff:
    """What became of the tests that a change touches."""

    def __init__(self, change: Change, assertions: tuple[str, ...]) -> None:
        touched = touched_tests(change, assertions)
        self.uncollected = touched.uncollected
        self.successors: dict[Place, Place] = {}
        """For each old test that was edited, moved or renamed, the test that it became."""
        self.subject_gone: set[Place] = set()
        """The old tests that lost something along with what they tested."""
        self.added = touched.new
        """The new tests that match no old one."""
        self.matches: dict[Test, Test | None] = {}
        """Each old test, with the one that it became."""
        self.all_losses: list[Loss] = []
        self.lost_with_subject: list[Loss] = []
        """The losses that are excused since what they tested is gone."""
        if touched.old:
            self._compare(change, touched, assertions)
        unread = change.derive(unread_additions)
        self.added = [test for test in self.added if not covers_any(test, unread.get(test.path, []))]

    def losses(self, *kinds: "LossKind") -> "list[Loss]":
        """Return the certain losses of these kinds."""
        return [loss for loss in self.all_losses if loss.kind in kinds and not loss.is_rewrite]

    def rewrites(self) -> "list[list[Loss]]":
        """Return the losses that are not certain, test by test."""
        by_test = defaultdict(list)
        for loss in self.all_losses:
            if loss.is_rewrite:
                by_test[loss.old.test].append(loss)
        return list(by_test.values())

    def _compare(self, change: Change, touched: TouchedTests, assertions: tuple[str, ...]) -> None:
        # A change that only adds tests has nothing to lose, and does not pay for these imports.
        from interlock.codebase.subjects import Removals
        from interlock.rules.tests.matching import certainty, exemptions, losses, match

        olds, news, uncollected = touched
        is_gone = change.derive(Removals).has_undeclared
        tests = match.match_tests(olds, news, change.new_paths, {test.text for test in uncollected}, is_gone)
        pairs = match.match_assertions(olds, news, tests, is_gone)
        matched, names = set(tests.values()), {(test.path, test.names) for test in news}
        self.added = [test for test in news if test not in matched]
        self.successors = {(old.path, old.line): (new.path, new.line) for old, new in tests.items()}
        self.matches = {old: tests.get(old) for old in olds}
        found = []
        for old in olds:
            is_test_gone = (change.new_paths.get(old.path, old.path), old.names) not in names
            for loss in losses.losses_of(old, tests.get(old), pairs):
                if exemptions.is_subject_gone(loss, change):
                    self.subject_gone.add((old.path, old.line))
                    self.lost_with_subject.append(loss)
                else:
                    found.append(loss._replace(matched_test=tests.get(old), is_test_gone=is_test_gone))
        replacements = certainty.Replacements(change, news, tests, pairs, uncollected)
        real = exemptions.without_exempt(found, change, assertions, uncollected)
        self.all_losses = losses.with_tests_for_rows(
            [certainty.judged(loss, replacements, change) for loss in real], change
        )
