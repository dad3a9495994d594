"""The rules that run something of the project's."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.gates.occasion import Occasion
from interlock.policy.settings import Policy
from interlock.rules.rule import Rule


def rules_that_run(change: Change, policy: Policy, occasion: Occasion) -> Iterator[Rule]:
    yield from ()
