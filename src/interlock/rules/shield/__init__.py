"""Kinds of code that a change may not add."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import Change, FileChange

RECOMMENDED: dict[str, Level] = {
    "shield/secret": "block",
    "shield/placeholder": "block",
    "shield/boundary": "block",
    "shield/float-money": "warn",
    "shield/sql-injection": "warn",
    "shield/shell-injection": "warn",
    "shield/unsafe-eval": "warn",
    "shield/unsafe-html": "warn",
    "shield/tls-off": "warn",
    "shield/swallowed-error": "warn",
    "shield/suppression": "warn",
    "shield/debug-leftover": "warn",
}


def prefilter(change: "Change", policy: Policy) -> Iterable[str]:
    from interlock.rules.shield import prefiltering

    return (
        rule
        for rule in RECOMMENDED
        if policy.level(rule) != "off"
        and any(prefiltering.prefilter(rule, file, policy) for file in _files_for(rule, change))
    )


def _files_for(rule: str, change: "Change") -> "list[FileChange]":
    return [*change.files, *change.unparsed] if rule == "shield/secret" else change.files
