"""The policy's own shields. Those that are scripts are run by `runner`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from interlock.policy.settings import Policy
from interlock.rules.custom.shield import rule_of, shields_of

if TYPE_CHECKING:
    from interlock.codebase.change import Change
    from interlock.rules.rule import Rule


def rules_for(change: "Change", policy: Policy) -> Iterable["Rule"]:
    shields = [shield for shield in shields_of(policy) if not shield.command]
    if policy.shield_dirs:
        from interlock.rules.custom.directories import shields_for_change

        shields += shields_for_change(change, policy)
    return (rule_of(shield) for shield in shields if policy.level(shield.id, shield.level) != "off")
