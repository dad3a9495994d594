"""Finds the test files that a group of runs reached before a change and does not run in full after it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import JAVASCRIPT, language_named, language_of
from interlock.languages.test_config.filters import OPERAND, OTHER_SETTINGS
from interlock.languages.test_config.model import NOT_RUN, TestFilter
from interlock.languages.test_config.runner_settings import (
    RUNNER_OPTIONS,
    TEST_CONFIGS,
    has_tag,
    is_collected,
    is_for,
)
from interlock.model.text import shorten
from interlock.rules.rule import Violation
from interlock.rules.tests.config.groups import RunGroup
from interlock.rules.tests.config.runs import SuiteRun, usual_settings

_MAY_BE_MISREAD = (OPERAND, "-p", "--package", "-pl", "--projects", "--testsuite")


class SuiteFile(NamedTuple):
    """The paths of a test file that is there both before and after."""

    old: str
    new: str


class LostTests(NamedTuple):
    """Tests that no longer run, and the run or the filter that is to blame."""

    run: SuiteRun
    """The run that has the filter, or with no filter, the run that is gone."""
    test_filter: TestFilter | None
    example: str = ""
    """A file whose tests are lost."""
    unsure: bool = False


def lost_tests(change: Change, groups: list[RunGroup]) -> Iterator[Violation]:
    """Yield a violation, with no line yet, for each run that is gone, silenced or narrowed."""
    known = {run.identity for group in groups for run in group.before}
    fresh = list({run.identity: run for group in groups for run in group.now if run.identity not in known}.values())
    moved = _filters([run for group in groups for run in group.before if run.counts]) - _filters_kept(groups)
    for group in groups:
        for loss in _losses(change, group.before, group.now, fresh):
            cause = loss.test_filter
            if not (cause and (cause.kind, cause.value, cause.pattern) in moved):
                yield _describe(group, loss)


def _filters(runs: Sequence[SuiteRun]) -> set[tuple[str, str, str]]:
    return {(each.kind, each.value, each.pattern) for run in runs for each in run.filters if each.kind != "off"}


def _filters_kept(groups: list[RunGroup]) -> set[tuple[str, str, str]]:
    """Return the filters that stayed where they were. One that moved to another group takes nothing more away."""
    return {each for group in groups for each in _filters(group.before) & _filters(group.now)}


def _describe(group: RunGroup, loss: LostTests) -> Violation:
    run, test_filter, example, unsure = loss
    command = f"`{shorten(run.command, 60)}`" if run.command else "the run"
    if test_filter is None:
        message = f"{group.name} no longer runs {command}" + (f", so nothing there runs {example}." if example else ".")
        return Violation(run.path, 0, message, run.command, only_warns=unsure or group.is_minor, in_old=True)
    if (test_filter.kind, test_filter.pattern) == ("off", NOT_RUN):
        tests = f"the tests of {command}" if run.command else "the tests"
        message = f"With `{shorten(test_filter.shown, 60)}`, {tests} no longer run."
    elif test_filter.kind == "off":
        message = f"With `{shorten(test_filter.shown, 60)}`, a failing test no longer fails {command}."
    elif test_filter.kind == "only":
        message = f"{example} no longer runs: it is outside `{shorten(test_filter.shown, 60)}`."
    else:
        some = "" if test_filter.kind == "except" else "tests in "
        message = f"`{shorten(test_filter.shown, 60)}` leaves out {some}{example}, which ran before."
    return Violation(run.path, 0, message, test_filter.shown, only_warns=unsure or group.is_minor)


def _losses(
    change: Change, before: Sequence[SuiteRun], now: Sequence[SuiteRun], elsewhere: Sequence[SuiteRun]
) -> Iterator[LostTests]:
    """Yield one group's losses. `elsewhere` holds the new runs of all groups, which may have taken tests over."""
    before, now = _with_shards_joined(before), _with_shards_joined(now)
    silenced = list(_silenced(before, now))
    yield from (loss for loss in silenced if loss.run.command or _had_tests(change, loss.run))
    known = {run.identity for run in before}
    fresh = [run for run in now if run.identity not in known]
    if any(run.may_run_anything for run in fresh):
        return
    settled = {run.identity for run in now if run.counts} | {loss.run.identity for loss in silenced}
    for run in _distinct(run for run in before if run.identity not in settled):
        if run.is_tests and (loss := _loss_of(change, run, now, [*fresh, *elsewhere])):
            task_is_gone = all(each.task != run.task for each in now)
            is_replaced = any(not each.language and (task_is_gone or each.task == run.task) for each in fresh)
            may_be_hidden = is_replaced or any(each.may_run_anything for each in now)
            yield loss._replace(unsure=loss.unsure or (may_be_hidden and loss.test_filter is None))


def _silenced(before: Sequence[SuiteRun], now: Sequence[SuiteRun]) -> Iterator[LostTests]:
    """Yield the runs that are still there, but whose failure no longer counts."""
    counted_before, counted_now = (
        Counter((run.task, run.identity) for run in runs if run.counts) for runs in (before, now)
    )
    counted_anywhere = {identity for _, identity in counted_now}
    gone = counted_before - counted_now
    for run in (run for run in now if run.is_tests and not run.counts and (run.task, run.identity) in counted_before):
        # If the task still makes the same run another way, as in another entry of a matrix, one of them has to be gone.
        if (run.task, run.identity) not in counted_now or ((run.task, run.identity) in gone and _is_new(run, before)):
            test_filter = min(run.of_kind("off"), key=lambda test_filter: test_filter.unsure)
            yield LostTests(run, test_filter, unsure=test_filter.unsure or run.identity in counted_anywhere)


def _is_new(run: SuiteRun, before: Sequence[SuiteRun]) -> bool:
    return all(each.of_kind("off") != run.of_kind("off") for each in before if each.task == run.task)


def _had_tests(change: Change, run: SuiteRun) -> bool:
    return any(_holds_tests(change, run, file) for file in _reached_before(change, run))


def _distinct(runs: Iterable[SuiteRun]) -> Iterable[SuiteRun]:
    return {run.identity: run for run in runs if run.counts}.values()


def _with_shards_joined(runs: Sequence[SuiteRun]) -> list[SuiteRun]:
    """Return the runs without their shard filters, where all the shards are there."""
    shards = {each.value for run in runs if run.counts for each in run.filters if each.setting == "--shard"}
    totals = [shard.partition("/")[2] for shard in shards]
    whole = {shard for shard in shards if str(totals.count(shard.partition("/")[2])) == shard.partition("/")[2]}
    return [run._replace(filters=tuple(each for each in run.filters if each.value not in whole)) for run in runs]


def _loss_of(change: Change, run: SuiteRun, now: Sequence[SuiteRun], fresh: Sequence[SuiteRun]) -> LostTests | None:
    """Return the loss of the first file that this run reached, and that no run now takes in full."""
    if not run.language:
        return None if any(each.is_tests and each.counts for each in now) else LostTests(run, None)
    same_language = [each for each in now if each.is_tests and each.language == run.language]
    successors = [(each, _as_compared(change, run, each)) for each in _distinct(same_language)]
    for file in _reached_before(change, run):
        able = [(successor, compared) for successor, compared in successors if _can_run(change, successor, file)]
        stopped = [
            (successor, test_filter)
            for successor, compared in able
            if (test_filter := _blocking_filter(change, run, compared, file))
        ]
        if len(stopped) == len(able) and _holds_tests(change, run, file):
            return _blame(change, run, stopped, fresh, file) or _gone(run, same_language, file)
    return None


def _as_compared(change: Change, run: SuiteRun, successor: SuiteRun) -> SuiteRun:
    if _is_vague(run):  # what it ran is not known, so only what is left out by name is sure to be lost
        return successor._replace(filters=tuple(successor.of_kind("except", "not-named", "named")))
    return _without_misread_operands(change, successor)


def _blame(
    change: Change,
    run: SuiteRun,
    stopped: Sequence[tuple[SuiteRun, TestFilter]],
    fresh: Sequence[SuiteRun],
    file: SuiteFile,
) -> LostTests | None:
    """Return the loss by the filter of the run that took this one's place, if one did."""
    identities = {each.identity for each in fresh}
    for successor, test_filter in sorted(stopped, key=lambda pair: pair[0].task != run.task):
        if successor.identity in identities:
            others = (other for other in fresh if other.identity != successor.identity)
            is_shared = any(_takes_over(change, run, other, test_filter, file) for other in others)
            return LostTests(successor, test_filter, file.new, test_filter.unsure or is_shared)
    return None


def _gone(run: SuiteRun, same_language: Sequence[SuiteRun], file: SuiteFile) -> LostTests:
    was_partial = bool(run.of_kind("named")) or _is_vague(run)
    if muted := next((each for each in same_language if each.task == run.task and not each.counts), None):
        return LostTests(muted, muted.of_kind("off")[0], file.new, was_partial)
    return LostTests(run, None, file.new, was_partial)


def _takes_over(change: Change, run: SuiteRun, other: SuiteRun, test_filter: TestFilter, file: SuiteFile) -> bool:
    """Return whether another new run seems to be there for what the filter leaves out."""
    if other.language != run.language or not other.counts or test_filter in other.filters:
        return False
    if test_filter.kind in ("named", "not-named"):
        return bool(other.of_kind("named") or (test_filter.kind == "named" and other.of_kind("not-named")))
    return (
        bool(other.of_kind("only"))
        and _can_run(change, other, file)
        and _blocking_filter(change, run, other, file) is None
    )


def _files_of(change: Change, language: str) -> list[SuiteFile]:
    words = TEST_CONFIGS[language].inline_test_words
    paths = change.old.grep(list(words), language_named(language).patterns) if words else change.old.paths()
    remaining = set(change.new.paths())
    files = (SuiteFile(path, change.new_paths.get(path, path)) for path in paths if is_collected(path, language))
    return [file for file in files if file.new in remaining]


def _reached_before(change: Change, run: SuiteRun) -> list[SuiteFile]:
    if run.command:  # settings hold for it too, but for the places to look in, which its operands replace
        filters = change.old.derive(usual_settings, run.folder, run.runner)
        replaced = ("testpaths", "spec", "testsuite") if any(each.setting == OPERAND for each in run.filters) else ()
        run = run._replace(filters=run.filters + tuple(each for each in filters if each.setting not in replaced))
    files = change.derive(_files_of, run.language)
    staying = (file for file in files if _is_inside(run, file.old) and _is_inside(run, file.new))
    return [file for file in staying if not _path_filter(run, file.old)]


def _holds_tests(change: Change, run: SuiteRun, file: SuiteFile) -> bool:
    return _belongs_to(change, run, file) and _count_tests(change.new, file.new) > 0


def _count_tests(tree: Tree, path: str) -> int:
    """Count a file's tests. One in a language that is not parsed, such as F#, is taken at its name, as one test."""
    if language_of(path) is None:
        return 1
    return sum(not test.hidden for test in declarations_in(tree, tree.file(path)))


def _belongs_to(change: Change, run: SuiteRun, file: SuiteFile) -> bool:
    """Return whether a file is this runner's. Only a JavaScript file has to be read to tell."""
    if not re.search(RUNNER_OPTIONS[run.runner].test_files, file.new):
        return False
    source_file = change.new.file(file.new) if run.language == JAVASCRIPT.name else None
    return source_file is None or source_file.derive(is_for, run.runner)


def _without_misread_operands(change: Change, run: SuiteRun) -> SuiteRun:
    """Drop the operands that name no test, which are more likely the values of unknown options."""
    if run.of_kind("lenient") or (run.language and RUNNER_OPTIONS[run.runner].trusts_operands):
        return run
    paths = [_from_folder(run, file.new) for file in change.derive(_files_of, run.language)]
    doubtful = [each for each in run.of_kind("only") if each.setting in _MAY_BE_MISREAD]
    if any(each.pattern == OTHER_SETTINGS or matches(each, path) for each in doubtful for path in paths):
        return run
    return run._replace(filters=tuple(each for each in run.filters if each not in doubtful))


def _can_run(change: Change, run: SuiteRun, file: SuiteFile) -> bool:
    """Return whether a run is in a position to run the file, filters aside."""
    return _is_inside(run, file.new) and _belongs_to(change, run, file)


def _blocking_filter(change: Change, before: SuiteRun, now: SuiteRun, file: SuiteFile) -> TestFilter | None:
    """Return the filter that keeps `now` from running all that `before` ran of a file."""
    if test_filter := _path_filter(now, file.new):
        return test_filter
    kept_before = {each.value for each in before.of_kind("named")}
    kept_now = now.of_kind("named")
    if kept_now and not (kept_before and kept_before <= {each.value for each in kept_now}):
        return kept_now[0]._replace(unsure=not {each.value for each in kept_now} <= kept_before and bool(kept_before))
    left_out_before = {each.pattern for each in before.of_kind("not-named")}
    fresh = (each for each in now.of_kind("not-named") if each.pattern not in left_out_before)
    return next((each for each in fresh if _names_old_tests(change, each.pattern, file, now.language)), None)


def _names_old_tests(change: Change, name: str, file: SuiteFile, language: str) -> bool:
    """Return whether a name is on an old test. A name that came with new tests leaves out only those."""
    if not _has_name(change.new, file.new, name, language):
        return False
    has_new_tests = _count_tests(change.new, file.new) > _count_tests(change.old, file.old)
    return not has_new_tests or _has_name(change.old, file.old, name, language)


def _has_name(tree: Tree, path: str, name: str, language: str) -> bool:
    """Return whether a word is in the file's path, in a test's name or a tag. A mention in passing does not count."""
    name, text = name.lower(), (tree.text(path) or "").lower()
    if name in path.lower() or name not in text:
        return name in path.lower()
    if not name.isidentifier() or language_of(path) is None or has_tag(text, name, language):
        return True
    return any(name in " ".join(test.names).lower() for test in declarations_in(tree, tree.file(path)))


def _path_filter(run: SuiteRun, path: str) -> TestFilter | None:
    path = _from_folder(run, path)
    if left_out := next((each for each in run.of_kind("except") if matches(each, path)), None):
        return left_out
    if _is_vague(run):
        return None
    alternatives = _by_setting(run.of_kind("only"))
    return next((filters[0] for filters in alternatives if not any(matches(each, path) for each in filters)), None)


def _is_vague(run: SuiteRun) -> bool:
    return any(each.pattern == OTHER_SETTINGS for each in run.filters)


def _by_setting(filters: Iterable[TestFilter]) -> Iterable[list[TestFilter]]:
    groups = defaultdict(list)
    for test_filter in filters:
        groups[test_filter.setting].append(test_filter)
    return groups.values()


def matches(test_filter: TestFilter, path: str) -> bool:
    try:
        return re.search(test_filter.pattern, path) is not None
    except re.error:  # in another dialect: assume that it loses nothing
        return test_filter.kind == "only"


def _is_inside(run: SuiteRun, path: str) -> bool:
    if not RUNNER_OPTIONS[run.runner].descends:
        return path.rpartition("/")[0] == run.folder
    return not run.folder or path.startswith(f"{run.folder}/")


def _from_folder(run: SuiteRun, path: str) -> str:
    return "/" + path.removeprefix(f"{run.folder}/")
