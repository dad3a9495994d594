"""Follows a task through the tasks and scripts that it calls, down to the test runners that it starts."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from interlock import shell
from interlock.codebase.tree import Tree
from interlock.languages.test_config import format_of, is_variant
from interlock.languages.test_config.filters import (
    OTHER_SETTINGS,
    from_arguments,
    from_environment,
    glob_pattern,
    recognise,
)
from interlock.languages.test_config.formats import read
from interlock.languages.test_config.model import NOT_RUN, SHARED_JOBS, RunnerSettings, Task, TaskStep, TestFilter
from interlock.languages.test_config.runner_settings import RUNNER_OPTIONS, TEST_CONFIGS
from interlock.model.errors import InterlockError
from interlock.model.paths import join
from interlock.shell.command import Command
from interlock.shell.wrappers import script_file

UNKNOWN_RUNNER = "unknown runner"
UNKNOWN_PROGRAM = "unknown program"
UNSEEN_JOBS = "unseen jobs"
_IN_AN_UNKNOWN_FOLDER = TestFilter("only", "cd", pattern=OTHER_SETTINGS)
_TASK_FILES = {
    "npm": ("package.json", "deno.json"),
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml", "pyproject.toml"),
    "tox": ("tox.ini", "setup.cfg", "tox.toml", "pyproject.toml"),
    "nox": ("noxfile.py",),
    "mise": ("mise.toml", ".mise.toml"),
    "rake": ("Rakefile", "rakefile", "Rakefile.rb"),
    "composer": ("composer.json",),
}
_TOOLS = dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno", "run-s", "run-p", "npm-run-all"), "npm") | {
    tool: tool
    for tool in ("make", "just", "task", "tox", "nox", "poe", "pdm", "hatch", "pixi", "mise", "rake", "composer")
}
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd")
_ELSEWHERE = r"-[rFwf]|--recursive|--filter|(?:--)?workspaces?"
_SESSION_OPTIONS = ("-e", "-s", "--session", "--sessions")
_RUNS_NO_TESTS = "|".join(
    [
        r"echo|printf|true|false|:|exit|set|export|cd|ls|cat|cp|mv|rm|mkdir|touch|sleep|test|\[\[?|chmod|tee|grep|find",
        r"sed|git|curl|apt(?:-get)?|info|warning|\$\(.*",
        *(config.other_commands for config in TEST_CONFIGS.values()),
    ]
)
_TEST_WORD = r"(?i)(?:^|[\s/:_.-])(?:run-?)?(?:tests?|tox|nox|nextest)(?:$|[\s:_.-])|\brake(?:$| spec)"
_SHOWS_ITS_INPUT = ("tee", "cat", "tail", "head")
_NEVER_STARTED = ("if:", "on:", "when:", "enabled:", "condition:", "exit 0")
_SUCCEEDS = ("true", ":", "echo", "printf", "exit")


class SuiteRun(NamedTuple):
    """One start of a test runner, with the filters that hold for it."""

    runner: str
    """A known runner, or else whether the command at least sounds like tests."""
    folder: str
    filters: tuple[TestFilter, ...]
    path: str
    """The file in which it is written."""
    command: str = ""
    task: str = ""
    """The outermost task that starts it."""

    @property
    def language(self) -> str:
        return RUNNER_OPTIONS[self.runner].language if self.runner in RUNNER_OPTIONS else ""

    @property
    def identity(self) -> tuple[object, ...]:
        """A value that is the same for runs that test the same things."""
        filters = frozenset(each for each in self.filters if each.kind in ("only", "except", "named", "not-named"))
        return (self.runner, self.folder, filters) if self.language else (self.folder, self.command)

    @property
    def is_tests(self) -> bool:
        return self.runner not in (UNKNOWN_PROGRAM, UNSEEN_JOBS, "coverage", "nyc")

    @property
    def may_run_anything(self) -> bool:
        return self.runner in (UNKNOWN_RUNNER, UNSEEN_JOBS) and self.counts

    @property
    def counts(self) -> bool:
        """Whether its failure is sure to fail the task."""
        return not self.of_kind("off")

    def of_kind(self, *kinds: str) -> list[TestFilter]:
        return [each for each in self.filters if each.kind in kinds]


class TaskCall(NamedTuple):
    """A command that starts tasks. With no names, it starts whichever its tool would."""

    tool: str
    names: Sequence[str]
    folder: str = ""
    arguments: Sequence[str] = ()


def contents(tree: Tree, path: str) -> list[RunnerSettings | Task]:
    """Return the settings and tasks in a file of a tree."""
    file = tree.file(path)
    return (file.derive(read) if file and not file.why_unreadable else None) or []


def usual_settings(tree: Tree, folder: str, runner: str) -> list[TestFilter]:
    """Return the filters that hold for a runner in a directory, from the settings files there."""
    beside = (path for path in tree.paths() if path.rpartition("/")[0] == folder and not is_variant(path))
    return [each for path in beside for each in _filters_in(tree, path, runner) if each.pattern != OTHER_SETTINGS]


def _filters_in(tree: Tree, path: str, runner: str) -> Iterator[TestFilter]:
    for each in contents(tree, path):
        if isinstance(each, RunnerSettings) and each.runner == runner:
            yield from each.filters


def tasks_in(tree: Tree, path: str) -> list[Task]:
    return [each for each in contents(tree, path) if isinstance(each, Task)]


def runs_of(tree: Tree, path: str, task: Task) -> list[SuiteRun]:
    """Return the runs that a task starts, directly or through others."""
    folder = "" if task.tool in ("ci", "hook", "script") else posixpath.dirname(path)
    return [run._replace(task=task.name) for run in _Follower(tree).task(path, task, folder)]


class _Follower:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._followed: dict[tuple[str, str, str, str], list[SuiteRun]] = {}

    def task(self, path: str, task: Task, folder: str) -> list[SuiteRun]:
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

    def _step(self, path: str, step: TaskStep, folder: str, is_for_tests: bool) -> Iterator[SuiteRun]:
        folder = _known_path(folder, step.folder)
        try:
            commands = shell.parse(step.script)
        except InterlockError:  # past the shell reader's limits, so it is one more program that we do not know
            yield SuiteRun(UNKNOWN_PROGRAM, folder, (), path, step.script)
            return
        for index, command in enumerate(commands):
            command = command._replace(variables={**step.variables, **command.variables})
            runs = list(self._command(path, command, _known_path(folder, command.folder)))
            matters = is_for_tests or any(run.runner != UNKNOWN_PROGRAM for run in runs)
            suppressor = step.suppressed_by or (what_hides_failure(commands, index, step) if matters else "")
            effect = NOT_RUN if suppressor.startswith(_NEVER_STARTED) else ""
            filters = [TestFilter("off", suppressor, pattern=effect)] if suppressor else []
            filters += [_IN_AN_UNKNOWN_FOLDER] if "$" in step.folder + command.folder else []
            yield from (_filtered(run, filters) for run in runs)

    def _command(self, path: str, command: Command, folder: str) -> Iterator[SuiteRun]:
        text = " ".join(command.words)
        if started := recognise((command.program, *command.arguments), command.variables):
            yield self._with_named_settings(SuiteRun(started.runner, folder, started.filters, path, text))
        elif (call := call_in(command)) and (called := self._called(call, folder)):
            runs = (run for file, task in called for run in self.task(file, task, posixpath.dirname(file)))
            yield from (_with_arguments(run, call.arguments, command) for run in runs)
        elif inner := unwrapped(command):
            if command.program in ("nyc", "c8"):
                yield SuiteRun("nyc", folder, from_arguments("nyc", command.arguments), path, text)
            yield from self._command(path, inner, folder)
        elif script := script_file(command):
            found = [_with_arguments(run, script[1], command) for run in self._script(script[0], folder)]
            yield from found if any(run.language for run in found) else _unknown(path, command, folder)
        else:
            yield from _unknown(path, command, folder)

    def _with_named_settings(self, run: SuiteRun) -> SuiteRun:
        """Add the filters of a settings file that the command names, beyond those of the usual one."""
        for path in (_known_path(run.folder, each.value) for each in run.of_kind("settings-file")):
            usual = self._tree.derive(usual_settings, run.folder, run.runner)
            is_beside = posixpath.dirname(path) == run.folder  # its paths are relative to itself
            for each in _filters_in(self._tree, path, run.runner) if is_variant(path) else ():
                if (is_beside or each.kind not in ("only", "except")) and (each.kind == "only" or each not in usual):
                    run = _filtered(run, [each])
        return run

    def _called(self, call: TaskCall, folder: str) -> list[tuple[str, Task]]:
        files = [_known_path(folder, call.folder, name) for name in _TASK_FILES.get(call.tool, ["pyproject.toml"])]
        tasks = [(file, task) for file in files for task in tasks_in(self._tree, file) if task.tool == call.tool]
        named = [(file, task) for file, task in tasks if any(_is_named(task, name) for name in call.names)]
        if call.tool in ("tox", "nox") and (not call.names or "$" in "".join(call.names)):
            return tasks
        if call.tool == "tox" and len(named) < len(call.names):
            return named + [(file, task) for file, task in tasks if task.name == "testenv"]
        if call.tool == "rake" and not call.names:
            return [(file, task) for file, task in tasks if task.name == "default"]
        return named if call.names or call.tool in ("npm", "composer") else tasks[:1]

    def _script(self, name: str, folder: str) -> list[SuiteRun]:
        path = _known_path(folder, name)
        tasks = tasks_in(self._tree, path) if format_of(path) == "script" else []
        return [run for task in tasks for run in self.task(path, task, folder)]


def _unknown(path: str, command: Command, folder: str) -> Iterator[SuiteRun]:
    text = " ".join(command.words)
    if _runs_unseen_jobs(command):
        yield SuiteRun(UNSEEN_JOBS, folder, (), path, text)
    elif not _runs_no_tests(command):
        yield SuiteRun(UNKNOWN_RUNNER if _sounds_like_tests(command) else UNKNOWN_PROGRAM, folder, (), path, text)


def _is_named(task: Task, name: str) -> bool:
    if task.tool == "tox":
        return re.match(f"{glob_pattern(task.name)}(?:-|$)", name) is not None
    return fnmatchcase(task.name, name) or (task.tool == "nox" and name.replace("-", "_").startswith(task.name))


def _with_arguments(run: SuiteRun, arguments: Sequence[str], caller: Command) -> SuiteRun:
    if not run.language:
        return run
    variables = {**caller.variables, **dict(word.partition("=")[::2] for word in caller.arguments)}  # `rake TEST=…`
    return _filtered(run, from_arguments(run.runner, [*from_environment(run.runner, variables), *arguments]))


def _filtered(run: SuiteRun, more: Sequence[TestFilter]) -> SuiteRun:
    return run._replace(filters=tuple(dict.fromkeys((*run.filters, *more))))


def starts_by_itself(path: str) -> bool:
    """Return whether a file holds CI jobs or git hooks."""
    is_hook = path.startswith((".husky/", ".pre-commit-config", "lefthook", ".lefthook"))
    is_at_the_root = "/" not in path or path.startswith(".")
    return is_hook or (is_at_the_root and format_of(path) in ("github", "ci"))


def _known_path(*folders: str) -> str:
    """Join paths. A directory that is not known is taken to be the root."""
    joined = join(*folders)
    return "" if "$" in joined or joined.startswith(("/", "..", "~")) else joined


def call_in(command: Command) -> TaskCall | None:
    """Return the tasks that a command calls, if it is a task runner's."""
    wrapper = "".join(command.within[-1:]).removesuffix(" run")
    if wrapper in ("hatch", "pdm") and command.program not in _TOOLS:
        return TaskCall(wrapper, command.words[:1], arguments=command.arguments)
    tool, words = _TOOLS.get(command.program), list(command.arguments)
    is_elsewhere = tool in ("npm", "make") and any(re.fullmatch(_ELSEWHERE, word.partition("=")[0]) for word in words)
    if tool is None or is_elsewhere:
        return None
    own, passed = (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, [])
    own, passed = (own + passed, []) if tool == "make" else (own, passed)
    own = [part for word in own for part in (word.split("=", 1) if word.startswith("--") else [word])]
    folder = "".join(_values(own, _FOLDER_OPTIONS)[-1:])
    if tool in ("tox", "nox"):
        names = [name for value in _values(own, _SESSION_OPTIONS) for name in value.split(",")]
        return TaskCall(tool, names, folder, passed)
    names = [word for word in own if word not in (folder, "run", "run-script", "task") and not re.search("^-|=", word)]
    if command.program in ("npm", "pnpm", "yarn", "bun") and names:
        passed += [] if command.program == "npm" else words[words.index(names[0]) + 1 : len(words) - len(passed)]
        names = ["test" if names[0] == "t" else names[0]]
    return TaskCall(tool, names, folder, passed)


def _values(words: list[str], options: Sequence[str]) -> list[str]:
    return [value for option, value in pairwise(words) if option in options]


def unwrapped(command: Command) -> Command | None:
    """Return the command inside a coverage tool or a package manager."""
    if command.program in ("nyc", "c8", "yarn", "pnpm", "bun", "dotenv", "env-cmd"):
        for index, word in enumerate(command.arguments, 1):
            if re.fullmatch(r"_?mocha|jest|vitest|ava|tap|playwright|node|tsx|npm|yarn|pnpm|nyc|c8", word):
                return command._replace(words=command.words[index:])
    return None


def _runs_no_tests(command: Command) -> bool:
    """Return whether a command is known to run no tests."""
    return re.match(f"(?:{_RUNS_NO_TESTS})(?: |$)", " ".join((command.program, *command.arguments))) is not None


def _runs_unseen_jobs(command: Command) -> bool:
    """Return whether what a command runs is written out of sight: another repository, a default goal, a variable."""
    has_no_goal = command.program in ("mvn", "mvnw") and all(word.startswith("-") for word in command.arguments)
    call = call_in(command)
    return has_no_goal or command.program == SHARED_JOBS or (call is not None and "$" in "".join(call.names))


def _sounds_like_tests(command: Command) -> bool:
    """Return whether a command's words name tests. An operand `tests` is a directory, which a linter takes too."""
    operands = [word for word in command.arguments if not word.startswith("-") and word.strip("./") != "tests"][:3]
    is_set_up = not {"install", "add", "ci", "setup"}.isdisjoint(operands)
    return not is_set_up and re.search(_TEST_WORD, " ".join([command.words[0], *operands])) is not None


def what_hides_failure(commands: Sequence[Command], index: int, step: TaskStep) -> str:
    """Return the shell syntax that lets a step succeed though this command fails, or the empty string."""
    earlier, rest = commands[:index], commands[index:]
    end = next((at for at, each in enumerate(rest) if each.joiner not in ("&&", "|")), len(rest) - 1)
    last, later = rest[end], rest[end + 1 :]
    if _has_left(earlier):
        return "exit 0"
    if "PIPESTATUS" in step.script:
        return ""
    if last.joiner == "||" and later and later[0].program in ("true", ":"):
        return f"|| {later[0].program}"
    if any(map(_may_fail_on_purpose, rest[1:])):
        return ""
    step = _with_options(step, earlier)
    return _hidden_by_a_pipe(rest, step) or _hidden_by_what_follows(last, later, step)


def _has_left(earlier: Sequence[Command]) -> bool:
    joiners = [";", *(command.joiner for command in earlier)]
    certain = (each for each, joiner in zip(earlier, joiners, strict=False) if joiner == ";" and not each.within)
    return any(command.words in (("exit",), ("exit", "0")) for command in certain)


def _with_options(step: TaskStep, earlier: Sequence[Command]) -> TaskStep:
    options = " ".join(word for command in earlier if command.program == "set" for word in command.words)
    switches = re.findall(r" ([-+])(?:[a-z]*e|o errexit)", options)
    stops_on_error = switches[-1] == "-" if switches else step.stops_on_error
    return step._replace(stops_on_error=stops_on_error, fails_in_pipes=step.fails_in_pipes or "pipefail" in options)


def _hidden_by_a_pipe(rest: Sequence[Command], step: TaskStep) -> str:
    end = next((command for command in rest if command.joiner != "|"), rest[0])
    return f"| {end.program}" if end.program in _SHOWS_ITS_INPUT and not step.fails_in_pipes else ""


def _hidden_by_what_follows(last: Command, later: Sequence[Command], step: TaskStep) -> str:
    if last.joiner == "&":
        return "" if any(each.program == "wait" for each in later) else "&"
    if "if" in last.within:
        return "if"
    if not later or later[0].program not in _SUCCEEDS:
        return ""
    if last.joiner == "||":
        return f"|| {later[0].program}"
    may_be_another_branch = "branch" in last.within and later[-1].program != "exit"
    if step.stops_on_error or may_be_another_branch or any(each.program not in _SUCCEEDS for each in later):
        return ""
    return "set +e" if "set +e" in step.script else f"; {later[-1].program}"


def _may_fail_on_purpose(command: Command) -> bool:
    if command.program in ("exit", "return"):
        return command.arguments != ("0",)
    return command.program == "false" or any("$?" in word for word in command.words if command.program != "echo")
