"""Runs the old versions of a change's tests against its new source, for `tests/broken-promise`."""

import re
from collections.abc import Iterator
from functools import partial

from interlock.codebase.change import Change
from interlock.gates.occasion import Occasion
from interlock.gates.running.checks import fault_for
from interlock.gates.running.results import result_of
from interlock.gates.running.runners import commands_for, test_file_behind
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Overlay
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import CHECK_SECONDS, Policy
from interlock.rules.rule import Fault, Rule
from interlock.rules.tests.broken_promise import RULE

_SUBJECT_IS_GONE = (
    r"ImportError|ModuleNotFoundError|NameError|AttributeError: (?!'NoneType')"
    r"|is not a (function|constructor)|Cannot find module|does not provide an export"
)


def as_rule(occasion: Occasion) -> Rule:
    return RULE._replace(compare=partial(_compare, occasion))


def _compare(occasion: Occasion, change: Change, policy: Policy) -> Iterator[Fault | Skipped | Failure]:
    test_side = [path for path in change.judged if change.old.is_test(path)]
    edited = {test_file_behind(path, change.old) for path in test_side if change.old.facts(path)}
    files = sorted(path for path in edited if path and not policy.leaves_out(RULE.id, path))
    if not files or not any(file.latest.language and not change.new.is_test(file.path) for file in change.files):
        return
    if not occasion.run:
        yield Skipped(files[0], f"{RULE.id} runs the old tests, which needs --run")
        return
    old_tests_on_new = Overlay(change.new.snapshot, {path: change.old.snapshot.read(path) for path in test_side})
    for command, paths in commands_for(files, change.old, policy, change.root).items():
        if not command:
            yield from (Skipped(path, f"{RULE.id} knows no runner for this file") for path in paths)
            continue
        try:
            yield from _broken(command, paths, old_tests_on_new, change, policy, occasion)
        except InterlockError as error:
            # A rule that only warns must not stop a commit because a runner that nobody configured is missing.
            was_asked_for = policy.level(RULE.id) == "block" or occasion.gate in ("check", "ci")
            reason = f"{RULE.id}: {error.message}"
            yield Failure(reason, error.hint, paths[0]) if was_asked_for else Skipped(paths[0], reason)


def _broken(
    command: str, paths: list[str], old_tests_on_new: Overlay, change: Change, policy: Policy, occasion: Occasion
) -> Iterator[Fault | Skipped]:
    seconds = max((check.get("timeout", CHECK_SECONDS) for check in policy.checks), default=CHECK_SECONDS)
    now = result_of(command, old_tests_on_new, seconds, occasion)
    if now.status == 0 or (now.some_passed and not now.tests):
        return
    before = result_of(command, change.old.snapshot, seconds, occasion)
    if before.status and not before.some_passed and not any(test.name for test in before.tests):
        raise InterlockError(
            f"the old tests do not run on the old source: {' '.join(before.gist[:2])}", f"Try: {command}"
        )
    failed_before = {test.label for test in before.tests}
    if not now.tests:
        yield Skipped(paths[0], f"{RULE.id}: the old tests no longer run: {' '.join(now.gist[:1])}")
    for test in now.tests:
        if test.label in failed_before or (test.path and test.path in failed_before):
            continue
        if not test.name:
            yield Skipped(test.path, f"{RULE.id}: the old tests no longer load, as something that they use is gone")
        elif not re.search(_SUBJECT_IS_GONE, test.detail):
            message = f"The old `{test.name}` fails on the new source: {test.detail}".rstrip(": ")
            yield fault_for(test, change.old, message, paths)._replace(in_old=True)
