"""Uses that a change to an interface left behind."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change

RECOMMENDED: dict[str, Level] = {"api/stale-import": "block", "api/stale-call": "block", "api/stale-override": "block"}


def concerned(change: "Change", policy: Policy) -> Iterable[str]:
    from interlock.codebase.drift import suspects

    return RECOMMENDED if change.derive(suspects) else ()
