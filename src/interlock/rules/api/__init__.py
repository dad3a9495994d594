"""Uses that a change to an interface left behind."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change

RECOMMENDED: dict[str, Level] = {"api/stale-import": "block", "api/stale-call": "block", "api/stale-override": "block"}


def prefilter(change: "Change", policy: Policy) -> Iterable[str]:
    from interlock.symbols.prefilter import may_break_uses

    if may_break_uses(change):
        return RECOMMENDED
    if policy.consumers and any(file.latest.language for file in change.files):
        from interlock.symbols.consumers import find_consumers

        if find_consumers(change.root, policy.consumers).absent:
            return RECOMMENDED  # say so now, and not on the day that it matters
    return ()
