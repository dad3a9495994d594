"""The rules that run something of the project's."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.gates.occasion import Occasion
from interlock.model.globs import matches
from interlock.policy.settings import Policy
from interlock.rules.rule import Rule


def rules_that_run(change: Change, policy: Policy, occasion: Occasion) -> Iterator[Rule]:
    if any("run" in shield for shield in policy.shields):
        from interlock.gates.scripts import script_rules

        yield from script_rules(policy, occasion)
    if occasion.midway:
        return
    is_asked = occasion.gate in ("check", "ci")
    due = [check for check in policy.checks if is_asked or occasion.gate in check.get("at", ("stop", "commit"))]
    # Unasked, tests are run only for a project that has said how to run something at this gate.
    if due or (is_asked and occasion.run):
        from interlock.gates.running import checks, promises
        from interlock.gates.state import State
        from interlock.runner.suite import Suites

        with Suites(occasion.repository, due, occasion.sandbox, State.of(occasion.repository, "runs")) as suites:
            for suite in suites:
                if any(matches(path, suite.check.get("paths") or ["**"]) for path in change.touched):
                    yield checks.as_rule(suite, suites, occasion)
        yield promises.as_rule(occasion)
