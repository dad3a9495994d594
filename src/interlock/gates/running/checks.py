"""`[[check]]`: a command of the project's that has to succeed."""

import re
from collections.abc import Iterator
from functools import partial

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.gates.occasion import Occasion
from interlock.gates.running.output import FailedTest
from interlock.gates.running.results import Result, result_of
from interlock.model.verdict import Skipped
from interlock.policy.settings import CHECK_SECONDS, POLICY_FILE, Policy, Table
from interlock.rules.rule import Fault, Rule

_MAX_NAMED = 30


def as_rule(check: Table, occasion: Occasion) -> Rule:
    return Rule(
        id=f"check/{check['name']}",
        summary=f"`{check['run']}` fails",
        why="The project requires this check to pass.",
        fix=f"Run `{check['run']}` and mend the cause, without weakening what it checks.",
        compare=partial(_compare, check, occasion),
    )


def fault_for(test: FailedTest, tree: Tree, message: str, paths: list[str]) -> Fault:
    """Placed at the test itself, where its file is named or is one of `paths`."""
    named = [path for path in paths if f"/{path}".endswith(f"/{test.path}")] or [test.path]
    for path in named if test.path else paths:
        if facts := tree.facts(path):
            own_name = rf"(?<!\w){re.escape(test.own_name)}(?!\w)"
            line = next((n for n, line in enumerate(facts.lines, 1) if test.name and re.search(own_name, line)), 0)
            if line or test.path:
                return Fault(path, line or 1, message, test.label)
    return Fault(POLICY_FILE, 1, message, test.label, excerpt="")


def _compare(check: Table, occasion: Occasion, change: Change, policy: Policy) -> Iterator[Fault | Skipped]:
    if not occasion.run:
        yield Skipped(POLICY_FILE, f"check/{check['name']} is a command, which runs only with --run")
        return
    run = partial(result_of, check["run"], seconds=check.get("timeout", CHECK_SECONDS), occasion=occasion)
    now = run(change.new.snapshot)
    if now.status == 0:
        return
    # An agent answers for what its turn broke. A commit has to be green whoever broke it.
    before = run(change.old.snapshot) if occasion.gate == "stop" else None
    if not now.tests:
        message = "\n".join([f"`{check['run']}` exited with {now.status}:", *now.gist]).rstrip(":")
        known = before is not None and before.status != 0 and _shapes(now) <= _shapes(before)
        yield Fault(POLICY_FILE, 1, message, "fails", excerpt="", only_warns=known)
    excused = [(_excuse(test, before, change) if before else "", test) for test in now.tests]
    for excuse, test in sorted(excused, key=lambda pair: bool(pair[0]))[:_MAX_NAMED]:
        message = f"{test.label} fails{excuse}: {test.detail}".rstrip(": ")
        yield fault_for(test, change.new, message, list(change.judged))._replace(only_warns=bool(excuse))


def _shapes(result: Result) -> set[str]:
    """Its lines, less the line numbers and times that differ from run to run."""
    return {re.sub(r"\d+", "0", line) for line in result.gist}


def _excuse(test: FailedTest, before: Result, change: Change) -> str:
    if any(old.label == test.label or (not old.name and old.path == test.path) for old in before.tests):
        return ", as it did before this turn"
    if test.path in change.touched and change.old.facts(test.path) is None and not test.name:
        return ", and is new in this turn"
    name = rf"(?<!\w){re.escape(test.own_name)}(?!\w)"
    is_written_now = bool(test.name) and any(
        re.search(name, facts.text) for facts in change.new_files() if facts.path.endswith(test.path)
    )
    was_there = any(re.search(name, facts.text) for facts in change.old_files())
    return ", and is new in this turn" if is_written_now and not was_there else ""
