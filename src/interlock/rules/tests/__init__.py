"""Tests that no longer check what they did."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change

RECOMMENDED: dict[str, Level] = {}


def concerned(change: "Change", policy: Policy) -> Iterable[str]:
    return RECOMMENDED
