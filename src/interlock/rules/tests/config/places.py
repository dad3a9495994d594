"""The places where tests are started or limited, each with its runs before and after a change."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.languages.test_config import format_of
from interlock.languages.test_config.collection import is_an_aside, is_usual_settings
from interlock.languages.test_config.model import Settings, Task, read
from interlock.rules.tests.config.runs import Run, contents, runs_of, tasks_in

_MAIN_TASK = (
    r"(?:run[-_:]?)?(?:(?:unit|all|py|go|js)[-_:]?)?tests?(?:[-_:](?:unit|all|ci|run|cov|coverage|integration|e2e))?"
    r"|testenv|check|ci|verify"
)
_SIDE_TASK = (
    r"(?!.*(?:watch|debug|dev|quick|fast|short|bench|update|snap|:ui|changed|fuzz)).*(?:test|cov|smoke|unit|e2e)"
)
_AUTOMATIC = {"ci": "CI", "hook": "The git hook"}


class Place(NamedTuple):
    """One with no runs before is new. It loses nothing, but may take tests over."""

    name: str
    before: list[Run]
    now: list[Run]
    is_minor: bool = False
    """Nothing shows that anyone relies on it."""


def changed_settings(change: Change) -> list[str]:
    """The files whose meaning changed. One that is malformed on either side says nothing."""
    paths = []
    for path in (path for path in change.judged if format_of(path) and not is_an_aside(path)):
        sides = [file.derive(read) if file else [] for file in (change.old.file(path), change.new.file(path))]
        if sides[0] != sides[1] and None not in sides:
            paths.append(path)
    return paths


def places(change: Change, paths: list[str]) -> Iterator[Place]:
    yield from _settings(change, paths)
    if any(tasks_in(change.old, path) != tasks_in(change.new, path) for path in paths):
        yield from _tasks(change, paths)
        yield from _automatic(change, paths)


def _settings(change: Change, paths: list[str]) -> Iterator[Place]:
    before, now = _settings_by_place(change.old, paths), _settings_by_place(change.new, paths)
    for (runner, folder, variant), run in now.items():
        earlier = before.get((runner, folder, variant))
        if earlier is None and (variant or not _was_in_use(change, run)):
            yield Place("", [], [run])
        else:
            yield Place("", [earlier or run._replace(limits=())], [run])
    yield from (Place("", [run], [run._replace(limits=())]) for key, run in before.items() if key not in now)


def _settings_by_place(tree: Tree, paths: Iterable[str]) -> dict[tuple[str, str, str], Run]:
    """A runner's settings in one folder are one place, whichever file holds them. A variant such as e2e is its own."""
    runs: dict[tuple[str, str, str], Run] = {}
    for path in paths:
        folder, name = posixpath.split(path)
        folder = re.sub(r"(?:^|/)\.(?:config|mvn)$|(?:^|/)src/test/resources$", "", folder)
        variant = "" if is_usual_settings(path) else name
        for runner, limits in (each for each in contents(tree, path) if isinstance(each, Settings)):
            run = runs.get((runner, folder, variant), Run(runner, folder, (), path))
            runs[runner, folder, variant] = run._replace(limits=run.limits + limits, path=path if limits else run.path)
    return runs


def _was_in_use(change: Change, run: Run) -> bool:
    """The first settings of a runner that is itself new take nothing away, nor do those of a folder that is new."""
    if run.language == "javascript" and run.runner != "node":
        manifests = (posixpath.join(folder, "package.json") for folder in (run.folder, ""))
        return any(run.runner in (change.old.text(manifest) or "") for manifest in manifests)
    return not run.folder or any(path.startswith(f"{run.folder}/") for path in change.old.paths())


def _tasks(change: Change, paths: list[str]) -> Iterator[Place]:
    def by_name(tree: Tree) -> dict[tuple[str, str, str], tuple[str, Task]]:
        tasks = ((path, task) for path in paths for task in tasks_in(tree, path) if task.tool not in _AUTOMATIC)
        return {(posixpath.dirname(path), task.tool, task.name): (path, task) for path, task in tasks}

    before, now = by_name(change.old), by_name(change.new)
    runs_now = {key: runs_of(change.new, *found) for key, found in now.items()}
    everything = [run for runs in runs_now.values() for run in runs]
    yield from (Place("", [], runs) for key, runs in runs_now.items() if key not in before)
    for key, (path, task) in before.items():
        name = re.sub(r".*/|\.(?:ba)?sh$", "", task.name)
        is_main = re.fullmatch(_MAIN_TASK, name) is not None
        if is_main or (key in now and re.match(_SIDE_TASK, name)):
            is_minor = not is_main or key not in now  # whoever calls a task that is gone hears of it
            yield Place(f"`{task.name}`", runs_of(change.old, path, task), runs_now.get(key, everything), is_minor)


def _automatic(change: Change, paths: list[str]) -> Iterator[Place]:
    """All of CI is one place, since jobs move between files and services. So are the hooks."""
    runs: dict[tuple[str, Tree], list[Run]] = defaultdict(list)
    for tree in (change.old, change.new):
        for path in filter(starts_by_itself, tree.paths()):
            for task in tasks_in(tree if path in paths else change.old, path):
                runs[task.tool, tree] += runs_of(tree, path, task)
    for tool, name in _AUTOMATIC.items():
        yield Place(name, runs[tool, change.old], runs[tool, change.new])


def starts_by_itself(path: str) -> bool:
    is_hook = path.startswith((".husky/", ".pre-commit-config", "lefthook", ".lefthook"))
    is_at_the_root = "/" not in path or path.startswith(".")
    return is_hook or (is_at_the_root and format_of(path) in ("github", "ci"))
