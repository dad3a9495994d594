"""Runner or CI settings that run fewer tests or cannot fail."""

import re

from interlock.codebase.change import Change
from interlock.languages.catalogue import LANGUAGES
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.tests.config.groups import changed_settings, run_groups
from interlock.rules.tests.config.losses import lost_tests
from interlock.rules.tests.config.stand_ins import replaced_subjects
from interlock.rules.tests.config.thresholds import lowered_thresholds, narrowed_triggers, new_retries

_IF_MOVING = "Put it back, or ask the user. If it is moving, add it in its new place first."


def compare(change: Change, policy: Policy) -> list[Violation]:
    paths = changed_settings(change)
    groups = list(run_groups(change, paths))
    in_settings = [*lost_tests(change, groups), *lowered_thresholds(change, paths, groups)]
    in_settings += narrowed_triggers(change, paths)
    violations = [_with_line(violation, change, paths) for violation in in_settings]
    violations += [*replaced_subjects(change, policy.test_assertions), *new_retries(change)]
    violations.sort(key=lambda violation: not violation.only_warns)
    # One edit shows in each task and job that calls it. It is reported once, as sure if it is sure anywhere.
    return list({(violation.path, violation.key): violation for violation in violations}.values())


def _with_line(violation: Violation, change: Change, paths: list[str]) -> Violation:
    """Put a violation on the changed line that shares most words with its key, in its own file if that will do.

    Settings are compared as data, which has no lines.
    """
    words = _words(violation.key)
    ranked = [
        (len(words & _words(side.line_at(number))), side.path == violation.path, -number, side.path)
        for file in change.files
        if (side := file.old if violation.in_old else file.new) and side.path in paths
        for number in (file.removed_lines() if violation.in_old else file.added_lines())
    ]
    *_, negated_line, path = max(
        ranked, default=(0, False, -1, violation.path if violation.path in paths else paths[0])
    )
    return violation._replace(path=path, line=-negated_line, fix=_IF_MOVING if violation.in_old else "")


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w|]+", text))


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
    "settings of pytest, coverage, tox, nox, Jest, Vitest, Mocha, Playwright, Cargo, nextest, Maven, Gradle, "
    "RSpec, Minitest, Rails, PHPUnit, Pest and `dotnet test`; package and Composer scripts, Make, just, Task, Rake, "
    "shell scripts, git hooks and CI files; and it follows a job through the tasks "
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
