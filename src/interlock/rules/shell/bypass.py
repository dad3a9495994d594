"""A command that skips or removes a gate."""

from collections.abc import Iterator

from interlock.codebase.checkout import Checkout
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shell.simulate import by_command, simulate


def _find(line: str, checkout: Checkout, policy: Policy) -> Iterator[Violation]:
    return by_command(checkout.derive(simulate, line).bypasses)


RULE = Rule(
    id="shell/bypass",
    summary="A command that skips or removes a gate, or any git hook.",
    why="A check that can be skipped when it fails checks nothing.",
    fix="Run it with the hooks on, and mend what they report. If a hook is wrong, tell the user.",
    demand="Never skip, remove or alter a hook.",
    finds=(
        "`--no-verify` in any spelling, a changed `core.hooksPath`, a hook manager's off switch, an alias that "
        "carries one of these, and files hidden from git with `update-index`. Any write to the policy, the hook "
        "wiring, git hooks, approvals or interlock's records. Approving, uninstalling or calling the hook by hand. "
        "An administrator's merge, and removing or rewriting a branch's protection on the code host."
    ),
    cannot_see="What a script or a build tool does inside, and words that only exist once another program has run.",
    example=Example({}, {}, command='git commit -anm "wip"'),
    command=_find,
)
