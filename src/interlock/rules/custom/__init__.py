"""The policy's own shields."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.rules.rule import Rule


def concerned(change: "Change", policy: Policy) -> Iterable["Rule"]:
    return ()
