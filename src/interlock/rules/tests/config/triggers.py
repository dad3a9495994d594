"""CI filters under which a change to tested code no longer starts the tests."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.languages.test_config.limits import glob_pattern
from interlock.languages.test_config.model import Trigger
from interlock.rules.tests.config.places import starts_by_itself
from interlock.rules.tests.config.reach import source_files
from interlock.rules.tests.config.runs import Run, runs_of, tasks_in
from interlock.rules.tests.config.slips import Slip

_MAIN_BRANCHES = ("main", "master", "develop", "trunk")


class Start(NamedTuple):
    """A run of tests, and one of the things that start it."""

    run: Run
    trigger: Trigger
    path: str


def narrowed_triggers(change: Change, paths: list[str]) -> Iterator[Slip]:
    if all(_triggers(change.old, path) == _triggers(change.new, path) for path in paths):
        return
    before, now = _starts(change.old), _starts(change.new)
    for language, folder in sorted({(each.run.language, each.run.folder) for each in before}):
        earlier = [each for each in before if (each.run.language, each.run.folder) == (language, folder)]
        heirs = [each for each in now if each.run.language == language]
        fresh = [each for each in heirs if each.path in paths and each.trigger not in {old.trigger for old in earlier}]
        if fresh:  # a run that is gone altogether is another finding
            sources = source_files(change, language, folder)
            yield from _lost_files(sources, earlier, heirs, fresh) or _lost_branch(earlier, heirs, fresh[0])


def _triggers(tree: Tree, path: str) -> list[tuple[Trigger, ...]]:
    return [task.triggers for task in tasks_in(tree, path)]


def _starts(tree: Tree) -> list[Start]:
    return [
        Start(run, trigger, path)
        for path in filter(starts_by_itself, tree.paths())
        for task in tasks_in(tree, path)
        for run in (runs_of(tree, path, task) if task.tool == "ci" else ())
        for trigger in task.triggers
        if run.language and run.is_tests and run.counts
    ]


def _lost_files(sources: list[str], before: list[Start], now: list[Start], fresh: list[Start]) -> list[Slip]:
    covered = [path for path in sources if any(_fires(each.trigger, path) for each in before)]
    lost = [path for path in covered if not any(_fires(each.trigger, path) for each in now)]
    if not lost:
        return []
    start = next((each for each in fresh if not _fires(each.trigger, lost[0])), fresh[0])
    written = " ".join(glob for glob in start.trigger.paths if glob != "**").replace("!", "")
    message = f"With this path filter, a change to {lost[0]} no longer starts `{start.run.command}`."
    return [Slip(start.path, message, written, only_warns=len(lost) < len(covered))]


def _lost_branch(before: list[Start], now: list[Start], start: Start) -> list[Slip]:
    was, remains = (any(_has_a_main_branch(each.trigger) for each in side) for side in (before, now))
    message = f"With this branch filter, a change to the main branch no longer starts `{start.run.command}`."
    written = " ".join(start.trigger.branches).replace("!", "")
    return [Slip(start.path, message, f"branches {written}", only_warns=True)] if was and not remains else []


def _has_a_main_branch(trigger: Trigger) -> bool:
    named = [branch for branch in _MAIN_BRANCHES if any(branch == glob.lstrip("!") for glob in trigger.branches)]
    return any(_passes(trigger.branches, branch) for branch in named or _MAIN_BRANCHES)


def _fires(trigger: Trigger, path: str) -> bool:
    return _passes(trigger.paths, path)


def _passes(globs: tuple[str, ...], name: str) -> bool:
    """The last glob that matches decides, and `!` takes back."""
    patterns = {glob: glob_pattern(glob.lstrip("!").removeprefix("./")) for glob in globs}
    try:
        matching = [glob for glob in globs if re.fullmatch(patterns[glob], name)]
    except re.error:  # the service rejects such a glob itself
        return True
    return not globs or (bool(matching) and not matching[-1].startswith("!"))
