"""Commands that an agent may not run."""

from collections.abc import Iterable

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

RECOMMENDED: dict[str, Level] = {}


def concerned(command: str, policy: Policy) -> Iterable[str]:
    return RECOMMENDED
