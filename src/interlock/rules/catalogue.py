"""All the rules, each loaded only when it is needed.

A family is a package with `RECOMMENDED`, its rules' levels, and `prefilter`, which guesses from the text
which of them are worth loading. Only the gates of a change in progress use that guess: a miss there is caught at the
end of the turn, and a miss in CI would be final.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from interlock.policy.settings import Catalogue, Policy
from interlock.rules import api, policy, shape, shell, shield, tests, tooling

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.rules.rule import Rule

_FAMILIES = (tests, api, shape, shield, shell, tooling, policy)
RECOMMENDED = {rule: level for family in _FAMILIES for rule, level in family.RECOMMENDED.items()}


def load(rule_id: str) -> "Rule":
    rule: Rule = import_module("interlock.rules." + rule_id.replace("/", ".").replace("-", "_")).RULE
    return rule


CATALOGUE = Catalogue(RECOMMENDED, lambda rule_id: load(rule_id).options)


def for_change(
    change: "Change", settings: Policy, *, prefiltered: bool = False, confirming: frozenset[str] | None = None
) -> list["Rule"]:
    """Return the rules that are on and read a change. With `prefiltered`, only those that its text suggests.

    `confirming` narrows the built-in rules to those, and to any that may report the same fault under another name.
    """
    if not change.touched:
        return []
    wanted = set(RECOMMENDED if confirming is None else confirming)
    wanted.update(*(group for group in (tests.ABOUT_EDITS, api.RECOMMENDED) if not wanted.isdisjoint(group)))
    rules = []
    for family in (tests, api, shape, shield, tooling, policy):
        if are_on := [rule for rule in family.RECOMMENDED if rule in wanted and settings.level(rule) != "off"]:
            chosen = family.prefilter(change, settings) if prefiltered else are_on
            rules += [load(rule) for rule in chosen if rule in are_on]
    if settings.shields or settings.shield_dirs:
        from interlock.rules import custom

        rules += custom.rules_for(change, settings)
    return rules


def for_command(command: str, settings: Policy) -> Iterator["Rule"]:
    return (load(rule) for rule in shell.prefilter(command, settings) if settings.level(rule) != "off")
