"""Follows a task through the tasks and scripts that it calls, down to the test runners that it starts."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from interlock import shell
from interlock.codebase.tree import Tree
from interlock.languages.test_config import format_of
from interlock.languages.test_config.arguments import from_arguments, from_environment, recognise
from interlock.languages.test_config.limits import OTHER_SETTINGS, glob_pattern
from interlock.languages.test_config.model import Limit, Settings, Step, Task, read
from interlock.languages.test_config.vocabulary import RUNNERS
from interlock.model.errors import InterlockError
from interlock.model.paths import join
from interlock.rules.tests.config.commands import (
    Call,
    call_in,
    is_harmless,
    leaves_it_to_others,
    sounds_like_tests,
    unwrapped,
)
from interlock.rules.tests.config.hiding import what_hides_failure
from interlock.shell.command import Command
from interlock.shell.wrappers import script_file

UNKNOWN_RUNNER = "unknown runner"
UNKNOWN_PROGRAM = "unknown program"
UNSEEN_JOBS = "unseen jobs"
_IN_AN_UNKNOWN_FOLDER = Limit("only", "cd", pattern=OTHER_SETTINGS)
_TASK_FILES = {
    "npm": ("package.json", "deno.json"),
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml", "pyproject.toml"),
    "tox": ("tox.ini", "setup.cfg", "tox.toml", "pyproject.toml"),
    "nox": ("noxfile.py",),
    "mise": ("mise.toml", ".mise.toml"),
}


class Run(NamedTuple):
    runner: str
    """One in the vocabulary, or else whether the command at least sounds like tests."""
    folder: str
    limits: tuple[Limit, ...]
    path: str
    """The file in which it is written."""
    command: str = ""
    task: str = ""
    """The outermost task that starts it."""

    @property
    def language(self) -> str:
        return RUNNERS[self.runner].language if self.runner in RUNNERS else ""

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for runs that test the same things."""
        limits = frozenset(limit for limit in self.limits if limit.kind in ("only", "except", "named", "not-named"))
        return (self.runner, self.folder, limits) if self.language else (self.folder, self.command)

    @property
    def is_tests(self) -> bool:
        return self.runner not in (UNKNOWN_PROGRAM, UNSEEN_JOBS, "coverage", "nyc")

    @property
    def may_run_anything(self) -> bool:
        return self.runner in (UNKNOWN_RUNNER, UNSEEN_JOBS) and self.counts

    @property
    def counts(self) -> bool:
        """Whether its failure is sure to be heard."""
        return not self.of_kind("off")

    def of_kind(self, *kinds: str) -> list[Limit]:
        return [limit for limit in self.limits if limit.kind in kinds]


def contents(tree: Tree, path: str) -> list[Settings | Task]:
    file = tree.file(path)
    return (file.derive(read) if file and not file.why_unreadable else None) or []


def tasks_in(tree: Tree, path: str) -> list[Task]:
    return [each for each in contents(tree, path) if isinstance(each, Task)]


def runs_of(tree: Tree, path: str, task: Task) -> list[Run]:
    folder = "" if task.tool in ("ci", "hook", "script") else posixpath.dirname(path)
    return [run._replace(task=task.name) for run in _Follower(tree).task(path, task, folder)]


class _Follower:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._followed: dict[tuple[str, str, str, str], list[Run]] = {}

    def task(self, path: str, task: Task, folder: str) -> list[Run]:
        key = (path, task.tool, task.name, folder)
        if key not in self._followed:
            self._followed[key] = []  # a task may call itself
            is_for_tests = task.tool != "ci" and re.match(r"tests?\b", task.name) is not None
            runs = [run for step in task.steps for run in self._step(path, step, folder, is_for_tests)]
            if is_for_tests and not any(run.is_tests for run in runs):
                # Whatever a task of this name runs is its tests.
                runs = [run._replace(runner=UNKNOWN_RUNNER) if run.runner == UNKNOWN_PROGRAM else run for run in runs]
            self._followed[key] = list(dict.fromkeys(runs))
        return self._followed[key]

    def _step(self, path: str, step: Step, folder: str, is_for_tests: bool) -> Iterator[Run]:
        folder = _known_path(folder, step.folder)
        try:
            commands = shell.parse(step.script)
        except InterlockError:  # past the shell reader's limits, so it is one more program that we do not know
            yield Run(UNKNOWN_PROGRAM, folder, (), path, step.script)
            return
        for index, command in enumerate(commands):
            command = command._replace(variables={**step.variables, **command.variables})
            runs = list(self._command(path, command, _known_path(folder, command.folder)))
            matters = is_for_tests or any(run.runner != UNKNOWN_PROGRAM for run in runs)
            excuse = step.excused_by or (what_hides_failure(commands, index, step) if matters else "")
            limits = [Limit("off", excuse)] if excuse else []
            limits += [_IN_AN_UNKNOWN_FOLDER] if "$" in step.folder + command.folder else []
            yield from (_limited(run, limits) for run in runs)

    def _command(self, path: str, command: Command, folder: str) -> Iterator[Run]:
        text = " ".join(command.words)
        if started := recognise((command.program, *command.arguments), command.variables):
            yield Run(started.runner, folder, started.limits, path, text)
        elif (call := call_in(command)) and (called := self._called(call, folder)):
            runs = (run for file, task in called for run in self.task(file, task, posixpath.dirname(file)))
            yield from (_with_arguments(run, call.arguments, command) for run in runs)
        elif inner := unwrapped(command):
            if command.program in ("nyc", "c8"):
                yield Run("nyc", folder, from_arguments("nyc", command.arguments), path, text)
            yield from self._command(path, inner, folder)
        elif script := script_file(command):
            found = [_with_arguments(run, script[1], command) for run in self._script(script[0], folder)]
            yield from found if any(run.language for run in found) else _unknown(path, command, folder)
        else:
            yield from _unknown(path, command, folder)

    def _called(self, call: Call, folder: str) -> list[tuple[str, Task]]:
        files = [_known_path(folder, call.folder, name) for name in _TASK_FILES.get(call.tool, ["pyproject.toml"])]
        tasks = [(file, task) for file in files for task in tasks_in(self._tree, file) if task.tool == call.tool]
        named = [(file, task) for file, task in tasks if any(_is_named(task, name) for name in call.names)]
        if call.tool in ("tox", "nox") and (not call.names or "$" in "".join(call.names)):
            return tasks
        if call.tool == "tox" and len(named) < len(call.names):
            return named + [(file, task) for file, task in tasks if task.name == "testenv"]
        return named if call.names or call.tool == "npm" else tasks[:1]

    def _script(self, name: str, folder: str) -> list[Run]:
        path = _known_path(folder, name)
        tasks = tasks_in(self._tree, path) if format_of(path) == "script" else []
        return [run for task in tasks for run in self.task(path, task, folder)]


def _unknown(path: str, command: Command, folder: str) -> Iterator[Run]:
    text = " ".join(command.words)
    if leaves_it_to_others(command):
        yield Run(UNSEEN_JOBS, folder, (), path, text)
    elif not is_harmless(command):
        yield Run(UNKNOWN_RUNNER if sounds_like_tests(command) else UNKNOWN_PROGRAM, folder, (), path, text)


def _is_named(task: Task, name: str) -> bool:
    if task.tool == "tox":
        return re.match(f"{glob_pattern(task.name)}(?:-|$)", name) is not None
    return fnmatchcase(task.name, name) or (task.tool == "nox" and name.replace("-", "_").startswith(task.name))


def _with_arguments(run: Run, arguments: Sequence[str], caller: Command) -> Run:
    if not run.language:
        return run
    return _limited(run, from_arguments(run.runner, [*from_environment(run.runner, caller.variables), *arguments]))


def _limited(run: Run, more: Sequence[Limit]) -> Run:
    return run._replace(limits=tuple(dict.fromkeys((*run.limits, *more))))


def _known_path(*folders: str) -> str:
    """A folder that is not known is taken to be the root."""
    joined = join(*folders)
    return "" if "$" in joined or joined.startswith(("/", "..", "~")) else joined
