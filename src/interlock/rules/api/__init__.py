"""Uses that a change to an interface left behind."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change

_DRIFT = ("api/stale-import", "api/stale-call", "api/stale-override")
RECOMMENDED: dict[str, Level] = {**dict.fromkeys((*_DRIFT, "api/contract"), "block"), "api/unknown-import": "warn"}


def prefilter(change: "Change", policy: Policy) -> Iterable[str]:
    """Never names `api/contract`, whose parsers and searches wait for a finished change."""
    from interlock.symbols.prefilter import may_break_uses

    if may_break_uses(change):
        return _DRIFT
    if policy.consumers and any(file.latest.language for file in change.files):
        from interlock.symbols.consumers import find_consumers

        if find_consumers(change.root, policy.consumers).absent:
            return _DRIFT  # say so now, and not on the day that it matters
    return ()
