"""Type checkers, linters and coverage measures that a change makes laxer."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change

RECOMMENDED: dict[str, Level] = {"tooling/loosened": "warn"}
_SETTINGS = r"\.(?:toml|jsonc?|ya?ml|ini|cfg|neon|dist)$|\.config\.|(?:^|/)\.(?:eslint|flake8|coveragerc|nycrc|c8rc)"


def prefilter(change: "Change", policy: Policy) -> Iterator[str]:
    from interlock.languages.test_config import format_of

    if any(re.search(_SETTINGS, path) or format_of(path) for path in change.judged):
        yield "tooling/loosened"
