"""Which of the project's test files a run gets to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.test_files import declarations_in
from interlock.codebase.tree import Tree
from interlock.languages.catalogue import JAVASCRIPT, language_of
from interlock.languages.test_config.arguments import OPERAND
from interlock.languages.test_config.collection import (
    TAG,
    is_an_aside,
    is_collected,
    is_for,
    is_usual_settings,
    words_of_inline_tests,
)
from interlock.languages.test_config.limits import OTHER_SETTINGS
from interlock.languages.test_config.model import Limit, Settings
from interlock.languages.test_config.vocabulary import RUNNERS
from interlock.rules.tests.config.runs import Run, contents

_NOT_THE_PRODUCT = r"(?:^|/)(?:\.|docs?/|scripts?/|tools/|website/|setup\.py$|noxfile\.py$)|\.config\.\w+$|\.d\.ts$"
_MAY_BE_MISREAD = (OPERAND, "-p", "--package", "-pl", "--projects")


class SuiteFile(NamedTuple):
    """One that is there both before and after."""

    old: str
    new: str


def files_of(change: Change, language: str) -> list[SuiteFile]:
    words = words_of_inline_tests(language)
    paths = change.old.grep(*words) if words else change.old.paths()
    remaining = set(change.new.paths())
    files = (SuiteFile(path, change.new_paths.get(path, path)) for path in paths if is_collected(path, language))
    return [file for file in files if file.new in remaining]


def source_files(change: Change, language: str, folder: str) -> list[str]:
    """The language's source files under a folder that are there both before and after."""
    kept = set(change.old.paths()).intersection(change.new.paths())
    inside = (path for path in kept if not folder or path.startswith(f"{folder}/"))
    code = (path for path in inside if (found := language_of(path)) and found.name == language)
    own = (path for path in code if not is_an_aside(path) and not re.search(_NOT_THE_PRODUCT, path))
    return sorted(path for path in own if not change.new.is_test(path))


def reached_before(change: Change, run: Run) -> list[SuiteFile]:
    if run.command:  # settings hold for it too, but for the places to look in, which its operands replace
        limits = change.old.derive(_settings_in, run.folder, run.runner)
        replaced = ("testpaths", "spec") if any(limit.setting == OPERAND for limit in run.limits) else ()
        run = run._replace(limits=run.limits + tuple(limit for limit in limits if limit.setting not in replaced))
    files = change.derive(files_of, run.language)
    staying = (file for file in files if _is_inside(run, file.old) and _is_inside(run, file.new))
    return [file for file in staying if not _path_limit(run, file.old)]


def _settings_in(tree: Tree, folder: str, runner: str) -> list[Limit]:
    beside = (path for path in tree.paths() if path.rpartition("/")[0] == folder and is_usual_settings(path))
    found = (each for path in beside for each in contents(tree, path) if isinstance(each, Settings))
    return [
        limit for each in found if each.runner == runner for limit in each.limits if limit.pattern != OTHER_SETTINGS
    ]


def holds_tests(change: Change, run: Run, file: SuiteFile) -> bool:
    return _belongs_to(change, run, file) and _count_tests(change.new, file.new) > 0


def _count_tests(tree: Tree, path: str) -> int:
    return sum(not test.hidden for test in declarations_in(tree, tree.file(path)))


def _belongs_to(change: Change, run: Run, file: SuiteFile) -> bool:
    """Several runners share a project only in JavaScript, so no other file need be read."""
    source_file = change.new.file(file.new) if run.language == JAVASCRIPT.name else None
    return source_file is None or source_file.derive(is_for, run.runner)


def read_kindly(change: Change, run: Run) -> Run:
    """Less the operands that name no test, which are more likely the values of options that we do not know."""
    if run.runner == "go" or run.of_kind("lenient"):
        return run
    paths = [_from_folder(run, file.new) for file in change.derive(files_of, run.language)]
    doubtful = [limit for limit in run.of_kind("only") if limit.setting in _MAY_BE_MISREAD]
    if any(limit.pattern == OTHER_SETTINGS or matches(limit, path) for limit in doubtful for path in paths):
        return run
    return run._replace(limits=tuple(limit for limit in run.limits if limit not in doubtful))


def takes(change: Change, run: Run, file: SuiteFile) -> bool:
    """Whether it is in a position to run the file, limits aside."""
    return _is_inside(run, file.new) and _belongs_to(change, run, file)


def obstacle(change: Change, before: Run, now: Run, file: SuiteFile) -> Limit | None:
    """The limit that keeps `now` from running all that `before` ran of a file."""
    if limit := _path_limit(now, file.new):
        return limit
    kept_before = {limit.value for limit in before.of_kind("named")}
    kept_now = now.of_kind("named")
    if kept_now and not (kept_before and kept_before <= {limit.value for limit in kept_now}):
        return kept_now[0]._replace(unsure=not {limit.value for limit in kept_now} <= kept_before and bool(kept_before))
    left_out_before = {limit.pattern for limit in before.of_kind("not-named")}
    fresh = (limit for limit in now.of_kind("not-named") if limit.pattern not in left_out_before)
    return next((limit for limit in fresh if _names_old_tests(change, limit, file)), None)


def _names_old_tests(change: Change, limit: Limit, file: SuiteFile) -> bool:
    """A name that came with new tests leaves out only those. One that came alone was put on an old test."""
    if not _has_name(change.new, file.new, limit.pattern):
        return False
    has_new_tests = _count_tests(change.new, file.new) > _count_tests(change.old, file.old)
    return not has_new_tests or _has_name(change.old, file.old, limit.pattern)


def _has_name(tree: Tree, path: str, name: str) -> bool:
    """A plain word counts in the file's path, in a test's name and as a tag, but not in passing."""
    name, text = name.lower(), (tree.text(path) or "").lower()
    if name in path.lower() or name not in text:
        return name in path.lower()
    if not name.isidentifier() or re.search(TAG.format(name), text):
        return True
    return any(name in " ".join(test.names).lower() for test in declarations_in(tree, tree.file(path)))


def _path_limit(run: Run, path: str) -> Limit | None:
    path = _from_folder(run, path)
    if left_out := next((limit for limit in run.of_kind("except") if matches(limit, path)), None):
        return left_out
    if is_vague(run):
        return None
    alternatives = _by_setting(run.of_kind("only"))
    return next((limits[0] for limits in alternatives if not any(matches(limit, path) for limit in limits)), None)


def is_vague(run: Run) -> bool:
    return any(limit.pattern == OTHER_SETTINGS for limit in run.limits)


def _by_setting(limits: Iterable[Limit]) -> Iterable[list[Limit]]:
    groups = defaultdict(list)
    for limit in limits:
        groups[limit.setting].append(limit)
    return groups.values()


def matches(limit: Limit, path: str) -> bool:
    try:
        return re.search(limit.pattern, path) is not None
    except re.error:  # in another dialect: assume that it loses nothing
        return limit.kind == "only"


def _is_inside(run: Run, path: str) -> bool:
    if not RUNNERS[run.runner].descends:
        return path.rpartition("/")[0] == run.folder
    return not run.folder or path.startswith(f"{run.folder}/")


def _from_folder(run: Run, path: str) -> str:
    return "/" + path.removeprefix(f"{run.folder}/")
