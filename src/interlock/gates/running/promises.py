"""Runs the old versions of a change's tests against its new source, for `tests/broken-promise`."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from interlock.codebase.change import Change
from interlock.codebase.source_change import changes_source
from interlock.gates.occasion import Occasion
from interlock.gates.running.output import FailedTest
from interlock.gates.running.places import Place, place_of
from interlock.gates.running.removals import Removals
from interlock.gates.running.results import Result, result_of
from interlock.gates.running.runners import commands_for, tests_behind
from interlock.gates.running.salvage import salvage
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Overlay, Snapshot
from interlock.model.text import plural
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import CHECK_SECONDS, Policy
from interlock.rules.rule import Fault, Rule
from interlock.rules.tests.broken_promise import RULE

_SALVAGE_ROUNDS = 5


def as_rule(occasion: Occasion) -> Rule:
    return RULE._replace(compare=partial(_compare, occasion))


def _compare(occasion: Occasion, change: Change, policy: Policy) -> Iterator[Fault | Skipped | Failure]:
    edited = [file for file in change.files if file.old and change.old.is_test(file.old.path)]
    if not edited or not changes_source(change):
        return
    behind = {path for file in edited for path in tests_behind(file, change.old)}
    files = sorted(path for path in behind if not policy.leaves_out(RULE.id, path))
    if files and not occasion.run:
        yield Skipped(files[0], f"{RULE.id} runs the old tests, which needs --run")
        return
    for command, paths in commands_for(files, change, policy).items():
        if not command:
            yield from (Skipped(path, f"{RULE.id} knows no runner for this file") for path in paths)
            continue
        try:
            yield from _OldTests(command, paths, change, policy, occasion).broken()
        except InterlockError as error:
            # A rule that only warns must not stop a commit because a runner that nobody configured is missing.
            was_asked_for = policy.level(RULE.id) == "block" or occasion.gate in ("check", "ci")
            reason = f"{RULE.id}: {error.message}"
            yield Failure(reason, error.hint, paths[0]) if was_asked_for else Skipped(paths[0], reason)


class _OldTests:
    """The test files that one command runs, as they were before the change."""

    def __init__(self, command: str, paths: list[str], change: Change, policy: Policy, occasion: Occasion) -> None:
        self._command, self._paths, self._change, self._occasion = command, paths, change, occasion
        self._seconds = max((check.get("timeout", CHECK_SECONDS) for check in policy.checks), default=CHECK_SECONDS)
        self._files = {path: change.old.snapshot.read(path) for path in change.judged if change.old.is_test(path)}

    def broken(self) -> Iterator[Fault | Skipped]:
        now = self._on_new_source()
        if now.status == 0 or (now.some_ran and not now.tests):  # a coverage floor, say
            return
        before = self._on_old_source()
        if not now.tests:
            yield Skipped(self._paths[0], f"{RULE.id}: the old tests no longer run: {' '.join(now.complaints[:1])}")
        cases: dict[tuple[Place, str], list[FailedTest]] = defaultdict(list)
        for test in now.tests:
            place = place_of(test, self._change.old, self._paths) or Place(self._paths[0])
            if not test.name:
                yield Skipped(place.path, f"{RULE.id}: the old tests do not load: {test.detail}")
            elif not before.had_failed(test) and not self._change.derive(Removals).explain(test, place):
                cases[place, test.title].append(test)
        for (place, _), tests in cases.items():
            if self._was_made_to_agree(tests[0], place):
                yield _fault(tests, place)

    def _on_new_source(self) -> Result:
        result = self._run(snapshot := Overlay(self._change.new.snapshot, dict(self._files)))
        if result.has_loaded:
            return result
        # A file that never loaded misses something else than the change removed, and that must not be papered over.
        unloadable = [test for test in self._on_old_source().tests if not test.name]
        hopeless = {place.path for test in unloadable if (place := place_of(test, self._change.old, self._paths))}
        for _ in range(_SALVAGE_ROUNDS):
            salvaged = salvage(self._paths, result.complaints, snapshot, self._change)
            if result.has_loaded or hopeless.issuperset(salvaged):
                break
            self._files |= {path: data for path, data in salvaged.items() if path not in hopeless}
            result = self._run(snapshot := Overlay(self._change.new.snapshot, dict(self._files)))
        return result

    def _on_old_source(self) -> Result:
        """The same tests, so that what was left out to make them load cannot pass for a change in behaviour."""
        tests = {path: data for path, data in self._files.items() if self._change.old.is_test(path)}
        result = self._run(Overlay(self._change.old.snapshot, tests))
        if result.status and not result.some_ran and not any(test.name for test in result.tests):
            cause = result.tests[0].detail if result.tests else " ".join(result.complaints[:2])
            raise InterlockError(f"the old tests do not run on the old source: {cause}", f"Try: {self._command}")
        return result

    def _was_made_to_agree(self, test: FailedTest, place: Place) -> bool:
        """A test that was left alone and still fails is a red test, which is for a `[[check]]` to report."""
        if place.text not in (self._change.new.text(place.path) or ""):
            return True
        return not self._run(self._change.new.snapshot).had_failed(test)

    def _run(self, snapshot: Snapshot) -> Result:
        return result_of(self._command, snapshot, self._seconds, self._occasion)


def _fault(cases: list[FailedTest], place: Place) -> Fault:
    first, *others = cases
    more = f" (and {plural(len(others), 'more case')})" if others else ""
    message = f"The old `{first.name}`{more} fails on the new source: {first.detail}".rstrip(": ")
    return Fault(place.path, place.line, message, first.title, in_old=True, excerpt=None if place.text else "")
