"""All the rules, each loaded only when it is needed.

A family is a package with `RECOMMENDED`, its rules' levels, and `concerned`, a cheap test of which are worth loading.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from interlock.policy.settings import Catalogue, Policy
from interlock.rules import api, policy, shape, shell, shield, tests

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.rules.rule import Rule

_FAMILIES = (tests, api, shape, shield, shell, policy)
RECOMMENDED = {rule: level for family in _FAMILIES for rule, level in family.RECOMMENDED.items()}


def load(rule_id: str) -> "Rule":
    rule: Rule = import_module("interlock.rules." + rule_id.replace("/", ".").replace("-", "_")).RULE
    return rule


CATALOGUE = Catalogue(RECOMMENDED, lambda rule_id: load(rule_id).options)


def for_change(change: "Change", settings: Policy) -> Iterator["Rule"]:
    for family in (tests, api, shape, shield, policy):
        if any(settings.level(rule) != "off" for rule in family.RECOMMENDED):
            yield from (load(rule) for rule in family.concerned(change, settings) if settings.level(rule) != "off")
    if settings.shields or settings.shield_dirs:
        from interlock.rules import custom

        yield from custom.concerned(change, settings)


def for_command(command: str, settings: Policy) -> Iterator["Rule"]:
    return (load(rule) for rule in shell.concerned(command, settings) if settings.level(rule) != "off")
