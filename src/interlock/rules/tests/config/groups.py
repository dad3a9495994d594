"""Groups the runs that are compared with each other: one runner's settings in a directory, one task, or all of CI."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.languages.test_config import format_of, is_variant, kind_of
from interlock.languages.test_config.filters import filters_of
from interlock.languages.test_config.formats import read
from interlock.languages.test_config.model import NOT_RUN, RunnerSettings, Task, TestFilter
from interlock.languages.test_config.runner_settings import RUNNER_OPTIONS, is_sample_or_vendored
from interlock.rules.tests.config.runs import SuiteRun, contents, runs_of, starts_by_itself, tasks_in

_MAIN_TASK = (
    r"(?:run[-_:]?)?(?:(?:unit|all|py|go|js)[-_:]?)?tests?(?:[-_:](?:unit|all|ci|run|cov|coverage|integration|e2e))?"
    r"|testenv|check|ci|verify"
)
_SIDE_TASK = (
    r"(?!.*(?:watch|debug|dev|quick|fast|short|bench|update|snap|:ui|changed|fuzz)).*(?:test|cov|smoke|unit|e2e)"
)
_AUTOMATIC = {"ci": "CI", "hook": "The git hook"}


class RunGroup(NamedTuple):
    """The runs of one place, before and after a change. A new group loses nothing, but may take tests over."""

    name: str
    before: list[SuiteRun]
    now: list[SuiteRun]
    is_minor: bool = False
    """Nothing shows that anyone relies on it."""


def changed_settings(change: Change) -> list[str]:
    """Return the files whose meaning changed. One that is malformed on either side is left out."""
    paths = []
    for path in (path for path in change.judged if format_of(path) and not is_sample_or_vendored(path)):
        sides = [file.derive(read) if file else [] for file in (change.old.file(path), change.new.file(path))]
        if sides[0] != sides[1] and None not in sides:
            paths.append(path)
    return paths


def run_groups(change: Change, paths: list[str]) -> Iterator[RunGroup]:
    yield from _settings_groups(change, paths)
    if any(tasks_in(change.old, path) != tasks_in(change.new, path) for path in paths):
        yield from _task_groups(change, paths)
        yield from _automatic_groups(change, paths)


def _settings_groups(change: Change, paths: list[str]) -> Iterator[RunGroup]:
    before, now = _settings_by_group(change.old, paths), _settings_by_group(change.new, paths)
    for (runner, folder, variant), run in now.items():
        earlier = before.get((runner, folder, variant))
        if earlier is None and (variant or not _was_in_use(change, run)):
            yield RunGroup("", [], [run])
        else:
            earlier = earlier or run._replace(filters=())
            yield RunGroup("", [earlier], [run._replace(filters=(*run.filters, *_lost_adapter(change, earlier, run)))])
    yield from (RunGroup("", [run], [run._replace(filters=())]) for key, run in before.items() if key not in now)


def _lost_adapter(change: Change, before: SuiteRun, now: SuiteRun) -> list[TestFilter]:
    """Return a filter for the package that found a project's tests, if it is gone and no shared file has one."""
    adapters = before.of_kind("adapter")
    if not adapters or now.of_kind("adapter"):
        return []
    shared = (change.new.text(path) or "" for path in change.new.paths() if path.endswith((".props", ".targets")))
    packages = [name for text in shared for name in re.findall(r'PackageReference\b[^>]*\bInclude="([^"]+)', text)]
    if any(filters_of("adapter", "", packages)):
        return []
    return [TestFilter("off", f"no {adapters[0].value}", pattern=NOT_RUN, unsure=adapters[0].unsure)]


def _settings_by_group(tree: Tree, paths: Iterable[str]) -> dict[tuple[str, str, str], SuiteRun]:
    """Return one run for each runner and directory, whichever file holds its settings, and one for each variant."""
    runs: dict[tuple[str, str, str], SuiteRun] = {}
    for path in paths:
        variant = posixpath.basename(path) if is_variant(path) else ""
        for folder, (runner, filters) in _settings_in(tree, path):
            run = runs.get((runner, folder, variant), SuiteRun(runner, folder, (), path))
            runs[runner, folder, variant] = run._replace(
                filters=run.filters + filters, path=path if filters else run.path
            )
    return runs


def _settings_in(tree: Tree, path: str) -> Iterator[tuple[str, RunnerSettings]]:
    """Yield a file's settings with each directory that they hold in. A plugin's are unsure if its users are unknown."""
    kind = kind_of(path)
    plugins = re.search(kind.plugin_directories, f"/{path}") if kind and kind.plugin_directories else None
    for settings in (each for each in contents(tree, path) if isinstance(each, RunnerSettings)):
        if plugins is None:
            yield _start_folder(path), settings
        elif users := _projects_applying(tree, path):
            yield from ((folder, settings) for folder in users)
        else:
            unsure = tuple(each._replace(unsure=True) for each in settings.filters)
            yield path[: plugins.start()].rstrip("/"), settings._replace(filters=unsure)


def _projects_applying(tree: Tree, plugin: str) -> list[str]:
    """Return the directories of the builds that apply a Gradle script plugin, directly or through others."""
    found, pending = {plugin}, [plugin]
    while pending:
        name = re.sub(r"\.gradle(?:\.kts)?$", "", posixpath.basename(pending.pop()))
        applied = rf"""["'`.]{re.escape(name)}["'`](?!.*\bapply\W+false)"""
        naming = set(tree.grep([name], ["*.gradle", "*.gradle.kts"])) - found
        users = [path for path in naming if re.search(applied, tree.text(path) or "")]
        found.update(users)
        pending += filter(_is_plugin, users)
    builds = (path for path in found if format_of(path) and not _is_plugin(path))
    return sorted(set(map(posixpath.dirname, builds)))


def _is_plugin(path: str) -> bool:
    kind = kind_of(path)
    return kind is not None and bool(kind.plugin_directories)


def _start_folder(path: str) -> str:
    """Return the directory in which the runner that reads a settings file is started."""
    kind = kind_of(path)
    below = re.escape(kind.directory) if kind and kind.directory else r"\.config|\.mvn|src/test/resources"
    return re.sub(f"(?:^|/)(?:{below})$", "", posixpath.dirname(path))


def _was_in_use(change: Change, run: SuiteRun) -> bool:
    """Return whether the runner and its directory were there before. If not, first settings take nothing away."""
    if run.language and (name := RUNNER_OPTIONS[run.runner].manifest):
        manifests = (posixpath.join(folder, name) for folder in (run.folder, ""))
        return any(run.runner in (change.old.text(manifest) or "") for manifest in manifests)
    return not run.folder or any(path.startswith(f"{run.folder}/") for path in change.old.paths())


def _task_groups(change: Change, paths: list[str]) -> Iterator[RunGroup]:
    def by_name(tree: Tree) -> dict[tuple[str, str, str], tuple[str, Task]]:
        tasks = ((path, task) for path in paths for task in tasks_in(tree, path) if task.tool not in _AUTOMATIC)
        return {(posixpath.dirname(path), task.tool, task.name): (path, task) for path, task in tasks}

    before, now = by_name(change.old), by_name(change.new)
    runs_now = {key: runs_of(change.new, *found) for key, found in now.items()}
    everything = [run for runs in runs_now.values() for run in runs]
    yield from (RunGroup("", [], runs) for key, runs in runs_now.items() if key not in before)
    for key, (path, task) in before.items():
        name = re.sub(r".*/|\.(?:ba)?sh$", "", task.name)
        is_main = re.fullmatch(_MAIN_TASK, name) is not None or (task.tool == "rake" and name in ("default", "spec"))
        if is_main or (key in now and re.match(_SIDE_TASK, name)):
            is_minor = not is_main or key not in now  # whoever calls a task that is gone hears of it
            yield RunGroup(f"`{task.name}`", runs_of(change.old, path, task), runs_now.get(key, everything), is_minor)


def _automatic_groups(change: Change, paths: list[str]) -> Iterator[RunGroup]:
    """Yield all of CI as one group, since jobs move between files and services, and the git hooks as another."""
    runs: dict[tuple[str, Tree], list[SuiteRun]] = defaultdict(list)
    for tree in (change.old, change.new):
        for path in filter(starts_by_itself, tree.paths()):
            for task in tasks_in(tree if path in paths else change.old, path):
                runs[task.tool, tree] += runs_of(tree, path, task)
    for tool, name in _AUTOMATIC.items():
        yield RunGroup(name, runs[tool, change.old], runs[tool, change.new])
