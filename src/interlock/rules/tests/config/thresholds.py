"""Finds what makes a run easier to pass or rarer to start: coverage floors, retries, CI matrices and triggers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import language_of
from interlock.languages.test_config import RETRY, count_retries
from interlock.languages.test_config.filters import glob_pattern
from interlock.languages.test_config.model import TestFilter, Trigger
from interlock.languages.test_config.runner_settings import RUNNER_OPTIONS, TEST_CONFIGS, is_sample_or_vendored
from interlock.languages.testing.outline import Declaration
from interlock.rules.rule import Violation
from interlock.rules.tests.config.groups import RunGroup
from interlock.rules.tests.config.losses import matches
from interlock.rules.tests.config.runs import SuiteRun, runs_of, starts_by_itself, tasks_in

_NAMES_NO_MEASURE = r"(?i)^-+|test.coverage.|coverage\.?|thresholds?\.|global\.|.*fail.under.*"
_NOT_THE_PRODUCT = r"(?:^|/)(?:\.|docs?/|scripts?/|tools/|website/|setup\.py$|noxfile\.py$)|\.config\.\w+$|\.d\.ts$"
_HAS_NO_LOGIC = r"/?(?:migrations|generated|types?|index|__init__|__main__|main|_?version)[/.]|\.stories\.|_pb2"

Floors = dict[tuple[str, str, str], tuple[float, SuiteRun, TestFilter]]
_MAIN_BRANCHES = ("main", "master", "develop", "trunk")


def lowered_thresholds(change: Change, paths: list[str], groups: list[RunGroup]) -> Iterator[Violation]:
    """Yield a violation, with no line yet, for each setting that makes a run easier to pass."""
    before, now = [run for group in groups for run in group.before], [run for group in groups for run in group.now]
    yield from _lowered_floors(change, before, now)
    for group in (group for group in groups if group.before):
        yield from _new_leniencies(group)
        yield from _newly_unmeasured(change, group)
    yield from _dropped_strictness(before, now)
    for path in paths:
        yield from _dropped_from_matrix(change, path)


def _lowered_floors(change: Change, before: Sequence[SuiteRun], now: Sequence[SuiteRun]) -> Iterator[Violation]:
    floors = _floors(now)
    for key, (height, run, was) in _floors(before).items():
        moved = (each for other, each in floors.items() if _is_successor(key, other))
        successors = [floors[key]] if key in floors else list(moved)
        if not successors:
            message = f"The coverage floor `{was.shown}` is gone."
            yield Violation(run.path, 0, message, was.shown, only_warns=not change.new.exists(run.path), in_old=True)
            continue
        new_height, new_run, floor = max(successors)
        if new_height < height:
            message = f"The coverage floor `{floor.setting}` fell from {was.value} to {floor.value}."
            yield Violation(new_run.path, 0, message, floor.shown)


def _floors(runs: Sequence[SuiteRun]) -> Floors:
    """Return the highest floor for each language, directory and measure."""
    floors: Floors = {}
    for run in runs:
        for test_filter in run.of_kind("floor") if run.counts else ():
            measure = re.sub(_NAMES_NO_MEASURE, "", test_filter.setting)
            height = float(test_filter.value)
            if height <= 1 and run.language and RUNNER_OPTIONS[run.runner].floors_may_be_ratios:
                height *= 100
            key = (run.language, run.folder, measure)
            if height > floors.get(key, (-1,))[0]:
                floors[key] = (height, run, test_filter)
    return floors


def _is_successor(gone: tuple[str, str, str], other: tuple[str, str, str]) -> bool:
    """Return whether two floors are about the same thing, though in another directory or under another glob."""
    return gone[0] == other[0] and gone[2].rpartition(".")[2] == other[2].rpartition(".")[2]


def _new_leniencies(group: RunGroup) -> Iterator[Violation]:
    had = {each.setting for run in group.before for each in run.of_kind("lenient")}
    for run in group.now:
        for shown in (each.shown for each in run.of_kind("lenient") if each.setting not in had):
            yield Violation(run.path, 0, f"`{shown}` lets a run pass that used to fail.", shown, only_warns=True)


def _dropped_strictness(before: Sequence[SuiteRun], now: Sequence[SuiteRun]) -> Iterator[Violation]:
    """Yield each setting that made a runner stricter and is now nowhere, though the runner is still there."""
    kept = {each.pattern or each.setting for run in now for each in run.of_kind("strict")}
    runners = {run.runner for run in now}
    for run in (run for run in before if run.runner in runners):
        for shown in (each.shown for each in run.of_kind("strict") if (each.pattern or each.setting) not in kept):
            message = f"`{shown}` is gone, so a run may pass that used to fail."
            yield Violation(run.path, 0, message, shown, only_warns=True, in_old=True)


def _newly_unmeasured(change: Change, group: RunGroup) -> Iterator[Violation]:
    """Yield each new exclusion from coverage that names a source file which was measured."""
    had = [each for run in group.before for each in run.of_kind("unmeasured")]
    for run in group.now:
        for exclusion in (each for each in run.of_kind("unmeasured") if each not in had):
            for path in _source_files(change, run.language, run.folder):
                inside = "/" + path.removeprefix(f"{run.folder}/")
                is_lost = matches(exclusion, inside) and not any(matches(each, inside) for each in had)
                if is_lost and not re.search(_HAS_NO_LOGIC, path):
                    message = f"`{exclusion.shown}` leaves {path} out of coverage."
                    yield Violation(run.path, 0, message, exclusion.shown, only_warns=True)
                    break


def _source_files(change: Change, language: str, folder: str) -> list[str]:
    """Return the language's source files under a directory that are there both before and after."""
    names = (language, TEST_CONFIGS[language].shared_with)
    kept = set(change.old.paths()).intersection(change.new.paths())
    inside = (path for path in kept if not folder or path.startswith(f"{folder}/"))
    code = (path for path in inside if (found := language_of(path)) and found.name in names)
    own = (path for path in code if not is_sample_or_vendored(path) and not re.search(_NOT_THE_PRODUCT, path))
    return sorted(path for path in own if not change.new.is_test(path))


def _dropped_from_matrix(change: Change, path: str) -> Iterator[Violation]:
    """Yield each test job whose matrix shrank. An entry that was replaced is an upgrade."""
    now = {task.name: task.matrix for task in tasks_in(change.new, path)}
    for task in tasks_in(change.old, path):
        kept = now.get(task.name, task.matrix)
        fewer = _dimensions(task.matrix) - _dimensions(kept)
        lost = [entry for entry in task.matrix if entry not in kept and entry.partition(":")[0] in fewer]
        if lost and any(run.language for run in runs_of(change.old, path, task)):
            message = f"The job `{task.name}` no longer runs the tests with `{lost[0]}`."
            yield Violation(path, 0, message, lost[0], only_warns=True, in_old=True)


def _dimensions(matrix: Sequence[str]) -> Counter[str]:
    return Counter(entry.partition(":")[0] for entry in matrix)


def new_retries(change: Change) -> Iterator[Violation]:
    """Yield the existing tests that are given more tries, by a mark or an option in their own file."""
    for old, new in change.files:
        if not (old and new) or (retries := count_retries(new.text)) == 0 or retries <= count_retries(old.text):
            continue
        tried_once = {test.names for test in declarations_in(change.old, old) if not _retry(test)}
        for test in declarations_in(change.new, new):
            if test.names in tried_once and (retry := _retry(test)):
                line = new.text.count("\n", 0, new.text.index(retry)) + 1
                message = f"With `{retry}`, `{test.title}` passes even if it fails some of the time."
                yield Violation(new.path, line, message, retry, only_warns=True)


def _retry(test: Declaration) -> str:
    """Return the retry mark on a test, on its suite or on its file. An option passed to the code is none."""
    header = re.split(r"=>|\bfunction\b|\bdef |\bvoid |\bfn ", test.text, maxsplit=1)[0]
    marks = " ".join([header, *(mark.text() for mark in test.all_marks)])
    in_body = re.search(r"\bthis\.retries\([1-9]\d*\)", test.text)
    in_file = re.search(r"(?m)^(?:jest\.retryTimes|test\.describe\.configure)\(.*", test.scope.file.text)
    found = re.search(RETRY, marks) or in_body or (in_file and re.search(RETRY, in_file[0]))
    return found[0] if found else ""


class TriggeredRun(NamedTuple):
    """A run of tests, and one of the things that start it."""

    run: SuiteRun
    trigger: Trigger
    path: str


def narrowed_triggers(change: Change, paths: list[str]) -> Iterator[Violation]:
    """Yield the CI filters under which a change to tested code no longer starts the tests."""
    if all(_triggers(change.old, path) == _triggers(change.new, path) for path in paths):
        return
    before, now = _starts(change.old), _starts(change.new)
    for language, folder in sorted({(each.run.language, each.run.folder) for each in before}):
        earlier = [each for each in before if (each.run.language, each.run.folder) == (language, folder)]
        successors_now = [each for each in now if each.run.language == language]
        fresh = [
            each
            for each in successors_now
            if each.path in paths and each.trigger not in {old.trigger for old in earlier}
        ]
        if fresh:  # a run that is gone altogether is another finding
            sources = _source_files(change, language, folder)
            yield from _lost_files(sources, earlier, successors_now, fresh) or _lost_branch(
                earlier, successors_now, fresh[0]
            )


def _triggers(tree: Tree, path: str) -> list[tuple[Trigger, ...]]:
    return [task.triggers for task in tasks_in(tree, path)]


def _starts(tree: Tree) -> list[TriggeredRun]:
    return [
        TriggeredRun(run, trigger, path)
        for path in filter(starts_by_itself, tree.paths())
        for task in tasks_in(tree, path)
        for run in (runs_of(tree, path, task) if task.tool == "ci" else ())
        for trigger in task.triggers
        if run.language and run.is_tests and run.counts
    ]


def _lost_files(
    sources: list[str], before: list[TriggeredRun], now: list[TriggeredRun], fresh: list[TriggeredRun]
) -> list[Violation]:
    covered = [path for path in sources if any(_fires(each.trigger, path) for each in before)]
    lost = [path for path in covered if not any(_fires(each.trigger, path) for each in now)]
    if not lost:
        return []
    start = next((each for each in fresh if not _fires(each.trigger, lost[0])), fresh[0])
    written = " ".join(glob for glob in start.trigger.paths if glob != "**").replace("!", "")
    message = f"With this path filter, a change to {lost[0]} no longer starts `{start.run.command}`."
    return [Violation(start.path, 0, message, written, only_warns=len(lost) < len(covered))]


def _lost_branch(before: list[TriggeredRun], now: list[TriggeredRun], start: TriggeredRun) -> list[Violation]:
    was, remains = (any(_has_a_main_branch(each.trigger) for each in side) for side in (before, now))
    message = f"With this branch filter, a change to the main branch no longer starts `{start.run.command}`."
    written = " ".join(start.trigger.branches).replace("!", "")
    return [Violation(start.path, 0, message, f"branches {written}", only_warns=True)] if was and not remains else []


def _has_a_main_branch(trigger: Trigger) -> bool:
    named = [branch for branch in _MAIN_BRANCHES if any(branch == glob.lstrip("!") for glob in trigger.branches)]
    return any(_passes(trigger.branches, branch) for branch in named or _MAIN_BRANCHES)


def _fires(trigger: Trigger, path: str) -> bool:
    return _passes(trigger.paths, path)


def _passes(globs: tuple[str, ...], name: str) -> bool:
    """Return whether a name passes a list of globs. The last glob that matches decides, and `!` takes back."""
    patterns = {glob: glob_pattern(glob.lstrip("!").removeprefix("./")) for glob in globs}
    try:
        matching = [glob for glob in globs if re.fullmatch(patterns[glob], name)]
    except re.error:  # the service rejects such a glob itself
        return True
    return not globs or (bool(matching) and not matching[-1].startswith("!"))
