"""Tests that no longer check what they did."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change

RECOMMENDED: dict[str, Level] = {
    "tests/deleted": "block",
    "tests/weakened": "block",
    "tests/skipped": "block",
    "tests/no-assertion": "block",
    "tests/expectation-changed": "block",
    "tests/config": "block",
    "tests/special-cased": "block",
    "tests/hidden-failure": "block",
    "tests/broken-promise": "warn",
    "tests/unproven": "warn",
}
ABOUT_EDITS = ("tests/deleted", "tests/weakened", "tests/skipped", "tests/no-assertion", "tests/expectation-changed")
"""The rules that share one comparison of the old tests with the new."""


def prefilter(change: "Change", policy: Policy) -> Iterator[str]:
    from interlock.rules.tests import prefiltering

    yield from prefiltering.rules_for_tests(change)
    yield from prefiltering.rules_around_tests(change)
