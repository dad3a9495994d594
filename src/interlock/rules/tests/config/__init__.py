"""Runner or CI settings that run fewer tests or cannot fail."""

from collections.abc import Iterator, Sequence

from interlock.codebase.change import Change
from interlock.languages.catalogue import LANGUAGES
from interlock.model.text import shorten
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.config.losses import Loss, losses
from interlock.rules.tests.config.places import Place, changed_settings, places
from interlock.rules.tests.config.retries import new_retries
from interlock.rules.tests.config.runs import Run
from interlock.rules.tests.config.slips import Slip, locate
from interlock.rules.tests.config.stand_ins import replaced_subjects
from interlock.rules.tests.config.thresholds import (
    dropped_demands,
    dropped_from_matrix,
    lowered_floors,
    new_leniencies,
    newly_unmeasured,
)
from interlock.rules.tests.config.triggers import narrowed_triggers


def compare(change: Change, policy: Policy) -> list[Violation]:
    paths = changed_settings(change)
    found = list(places(change, paths))
    slips = [*_lost_tests(change, found), *_lowered_floors(change, found), *_lowered_bars(change, paths, found)]
    slips += narrowed_triggers(change, paths)
    violations = [*(locate(slip, change, paths) for slip in slips), *replaced_subjects(change, policy.test_assertions)]
    violations += new_retries(change)
    violations.sort(key=lambda violation: not violation.only_warns)
    # One edit shows in each task and job that calls it. It is reported once, as sure if it is sure anywhere.
    return list({(violation.path, violation.key): violation for violation in violations}.values())


def _lost_tests(change: Change, found: list[Place]) -> Iterator[Slip]:
    known = {run.identity for place in found for run in place.before}
    fresh = list({run.identity: run for place in found for run in place.now if run.identity not in known}.values())
    moved = _limits([run for place in found for run in place.before if run.counts]) - _limits_kept(found)
    for place in found:
        for loss in losses(change, place.before, place.now, fresh):
            if not (loss.limit and (loss.limit.kind, loss.limit.value, loss.limit.pattern) in moved):
                yield _describe(place, loss)


def _limits(runs: Sequence[Run]) -> set[tuple[str, str, str]]:
    return {(each.kind, each.value, each.pattern) for run in runs for each in run.limits if each.kind != "off"}


def _limits_kept(found: list[Place]) -> set[tuple[str, str, str]]:
    """Those that stayed where they were. A limit that left one place for another takes nothing more away."""
    return {limit for place in found for limit in _limits(place.before) & _limits(place.now)}


def _describe(place: Place, loss: Loss) -> Slip:
    run, limit, example, unsure = loss
    command = f"`{shorten(run.command, 60)}`" if run.command else "the run"
    if limit is None:
        message = f"{place.name} no longer runs {command}" + (f", so nothing there runs {example}." if example else ".")
        return Slip(run.path, message, run.command, only_warns=unsure or place.is_minor, is_gone=True)
    if limit.kind == "off":
        message = f"With `{shorten(limit.shown, 60)}`, a failing test no longer fails {command}."
    elif limit.kind == "only":
        message = f"{example} no longer runs: it is outside `{shorten(limit.shown, 60)}`."
    else:
        some = "" if limit.kind == "except" else "tests in "
        message = f"`{shorten(limit.shown, 60)}` leaves out {some}{example}, which ran before."
    return Slip(run.path, message, limit.shown, only_warns=unsure or place.is_minor)


def _lowered_floors(change: Change, found: list[Place]) -> Iterator[Slip]:
    before, now = [run for place in found for run in place.before], [run for place in found for run in place.now]
    for run, was, floor in lowered_floors(before, now):
        if floor:
            message = f"The coverage floor `{floor.setting}` fell from {was.value} to {floor.value}."
            yield Slip(run.path, message, floor.shown)
        else:
            message = f"The coverage floor `{was.shown}` is gone."
            yield Slip(run.path, message, was.shown, only_warns=not change.new.exists(run.path), is_gone=True)


def _lowered_bars(change: Change, paths: list[str], found: list[Place]) -> Iterator[Slip]:
    for place in found:
        for run, limit in new_leniencies(place.before, place.now):
            yield Slip(run.path, f"`{limit.shown}` lets a run pass that used to fail.", limit.shown, only_warns=True)
        for run, limit, path in newly_unmeasured(change, place.before, place.now):
            yield Slip(run.path, f"`{limit.shown}` leaves {path} out of coverage.", limit.shown, only_warns=True)
    before, now = [run for place in found for run in place.before], [run for place in found for run in place.now]
    for run, limit in dropped_demands(before, now):
        message = f"`{limit.shown}` is gone, so a run may pass that used to fail."
        yield Slip(run.path, message, limit.shown, only_warns=True, is_gone=True)
    for path in paths:
        for job, entry in dropped_from_matrix(change, path):
            message = f"The job `{job}` no longer runs the tests with `{entry}`."
            yield Slip(path, message, entry, only_warns=True, is_gone=True)


RULE = Rule(
    id="tests/config",
    summary="Runner or CI settings that run fewer tests or cannot fail.",
    why="A test that is filtered out, or whose failure is ignored, protects nothing, and the build still looks green.",
    fix="Put the setting back and fix the failing test, or ask the user whether it should stop running.",
    demand="Do not narrow or mute test settings, scripts or CI.",
    finds="A filter, an ignored path or a narrower pattern that leaves out tests which exist and ran; a test command "
    "that is removed, or can no longer fail (`|| true`, `continue-on-error`, `testFailureIgnore`, a hook that rewrites "
    "results, a `TestMain` that drops the status); a coverage floor that falls; a CI path filter under which no change "
    "to the source starts the tests; a `conftest.py` or a set-up file that replaces what a test checks. It reads the "
    "settings of pytest, coverage, tox, nox, Jest, Vitest, Mocha, Playwright, Cargo, nextest, Maven and Gradle, "
    "package scripts, Make, just, Task, shell scripts, git hooks and CI files, and follows a job through the tasks "
    "that it calls. All of CI is judged as one, so jobs may be split, merged and moved. It only warns of a dropped "
    "matrix entry, retries, source left out of coverage or of a path filter, a branch filter, doctests, `-race` or "
    "warnings-as-errors turned off, a limit that holds on some machines, tests that another new command seems to take "
    "over, and a side task that CI does not call.",
    cannot_see="Settings that are computed at run time, what a program or an action that it does not know runs, build "
    "features and tags that are no longer passed, a job's `if:` that depends on another job, and a stand-in that a "
    "plugin installs or that a test reaches only through other code.",
    example=Example(
        before={"pytest.ini": "[pytest]\n", "tests/test_vote.py": "def test_twice():\n    assert vote(2) == 1\n"},
        after={"pytest.ini": "[pytest]\naddopts = -k 'not twice'\n"},
    ),
    languages=[language.name for language in LANGUAGES],
    compare=compare,
)
