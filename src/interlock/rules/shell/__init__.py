"""Commands that an agent may not run. The rules share one simulation of the line, in which nothing is really run."""

from typing import TYPE_CHECKING

from interlock.model.verdict import Level
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.checkout import Checkout

RECOMMENDED: dict[str, Level] = {
    "shell/bypass": "block",
    "shell/destructive": "block",
    "shell/irreversible": "block",
    "shell/denied": "block",
}


def prefilter(command: str, policy: Policy) -> list[str]:
    from interlock.shell.cues import may_destroy_data, may_pass_review
    from interlock.shell.prefilter import is_harmless

    rules = [] if is_harmless(command) and not may_pass_review(command) else ["shell/bypass", "shell/destructive"]
    rules += ["shell/irreversible"] if may_destroy_data(command) else []
    return [*rules, "shell/denied"] if policy.deny_commands else rules


def predicted_changes(command: str, checkout: "Checkout", policy: Policy) -> dict[str, bytes | None]:
    """Return the files that a command line plainly changes, for the ordinary rules to judge. None is a removal."""
    from interlock.shell.prefilter import is_harmless

    if is_harmless(command):
        return {}
    from interlock.rules.shell.simulate import predict

    return predict(command, checkout, policy)
