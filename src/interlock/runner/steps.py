"""Splits a check's command into steps, through package scripts, Makefiles and shell scripts, and leaves some out.

A step is changed where it is written, in the command or in the snapshot. So `make` and `npm` still set up the rest.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from interlock import shell
from interlock.codebase.tree import Tree
from interlock.languages.test_config import model
from interlock.languages.test_config.documents import texts
from interlock.languages.test_config.filters import recognise
from interlock.languages.test_config.tasks import composer_command
from interlock.model.errors import InterlockError
from interlock.model.paths import join
from interlock.model.snapshot import Overlay, Snapshot
from interlock.rules.tests.config.runs import call_in, tasks_in, unwrapped
from interlock.runner.runners import runner_of
from interlock.shell.command import Command
from interlock.shell.grammar import statements
from interlock.shell.wrappers import script_file

_TASK_FILES = {
    "npm": ("package.json",),
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml", "pyproject.toml"),
    "composer": ("composer.json",),
    "mise": ("mise.toml", ".mise.toml"),
    **dict.fromkeys(("poe", "pdm", "pixi"), ("pyproject.toml",)),
}
_SET_UP = r"cd|pushd|popd|export|unset|set|source|\.|eval|exit|trap|umask|ulimit|shift|echo|printf|true|:|mkdir"
# Programs that leave nothing behind which a test could need.
_LINTERS = (
    r"ruff|mypy|(?:based)?pyright|ty|flake8|pylint|black|isort|bandit|codespell|lint-imports|pre-commit|"
    r"coverage (?:report|xml|html|json|lcov)|eslint|prettier|biome|oxlint|stylelint|xo|standard|knip|next lint|"
    r"(?:vue-)?tsc (?:\S+ )*--noEmit|svelte-check|shellcheck|golangci-lint|staticcheck|gofmt|go vet|"
    r"go build \./\.\.\.$|cargo(?: \+\S+)? (?:check|clippy|fmt|doc)|rubocop|standardrb|brakeman|"
    r"phpstan|psalm|phpcs|php-cs-fixer|pint|rector|dotnet format|ktlint|detekt"
)
_SHELL_SYNTAX = ("if", "branch", "for", "while", "until")
_MAX_DEPTH = 8


class RunnerCall(NamedTuple):
    """A command that starts a known test runner."""

    runner: str
    word: str
    """Its program, as written."""
    within: tuple[str, ...]
    """The programs that start it, such as `timeout`."""
    folder: str
    """Where its tests lie. It is the root if that is not known."""
    variables: frozenset[str]
    """Those that the command sets for it."""


class CommandStep(NamedTuple):
    text: str
    kind: Literal["tests", "lint", "other"]
    calls: tuple[RunnerCall, ...]
    counts: bool
    """Whether the command fails if it does."""
    path: str
    """The file in which it is written. It is empty for the command itself."""
    script: str
    """The package script, recipe line or whole file that holds it."""
    span: tuple[int, int]


class _Context(NamedTuple):
    path: str = ""
    folder: str = ""
    variables: frozenset[str] = frozenset()
    counts: bool = True
    callers: tuple[str, ...] = ()


def steps_of(command: str, tree: Tree) -> list[CommandStep]:
    """Return the steps in the order in which they run, less those that only set the shell up."""
    try:
        return list(_steps(command, _Context(), tree))
    except InterlockError:  # past the shell reader's limits
        return [CommandStep(command, "other", (), True, "", command, (0, len(command)))]


def with_steps_replaced(command: str, snapshot: Snapshot, texts: Mapping[CommandStep, str]) -> tuple[str, Snapshot]:
    """Return the command and the snapshot with other text in place of some steps."""
    scripts: dict[tuple[str, str], dict[tuple[int, int], str]] = defaultdict(dict)
    for step, text in texts.items():
        scripts[step.path, step.script][step.span] = text
    files: dict[str, bytes | None] = {}
    for (path, script), spans in scripts.items():
        edited = script
        for (start, end), text in sorted(spans.items(), reverse=True):
            edited = edited[:start] + text + edited[end:]
        if path:
            written = (files.get(path) or snapshot.read(path) or b"").decode(errors="surrogateescape")
            files[path] = _replaced(path, written, script, edited).encode(errors="surrogateescape")
        else:
            command = edited
    return command, Overlay(snapshot, files) if files else snapshot


def _replaced(path: str, written: str, script: str, edited: str) -> str:
    name = posixpath.basename(path)
    if name == "package.json":
        package = json.loads(written.removeprefix("\ufeff"))
        package["scripts"] = {key: edited if value == script else value for key, value in package["scripts"].items()}
        return json.dumps(package, indent=2) + "\n"
    if name == "composer.json":
        package = json.loads(written.removeprefix("\ufeff"))
        for key, value in package["scripts"].items():
            if script in map(composer_command, lines := texts(value)):
                package["scripts"][key] = [edited if composer_command(line) == script else line for line in lines]
        return json.dumps(package, indent=4) + "\n"
    if name not in _TASK_FILES["make"]:
        return written.replace(script, edited)

    def replace_line(line: re.Match[str]) -> str:
        pieces = re.split(r"\$[({][\w.-]+[)}]", re.sub(r"\\\n\s*", " ", line[2]))
        pattern = ".*".join(re.escape(piece.replace("$$", "$")) for piece in pieces)
        is_it = "".join(pieces).strip() and "$UNKNOWN" not in edited and re.fullmatch(pattern, script)
        return line[1] + re.sub(r"\$(?![@<^])", "$$", edited) if is_it else line[0]

    return re.sub(r"(?m)^(\t[@+\- \t]*)((?:.*\\\n)*.*)", replace_line, written)


def _steps(script: str, context: _Context, tree: Tree, *, stops_on_error: bool = False) -> Iterator[CommandStep]:
    found, set_up = statements(script), ""
    for index, (start, end, nodes) in enumerate(found):
        text = script[start:end].rstrip()
        commands = shell.parse(f"{set_up}{text}")[len(shell.parse(set_up)) :]
        stops_on_error |= re.match(r"set +(-\w*e|-o errexit)", text) is not None
        is_chained = all(each[-1].joiner == "&&" for _, _, each in found[index:-1])
        here = context._replace(counts=context.counts and (is_chained or stops_on_error))
        own = [command for command in commands if "$()" not in command.within]
        if nodes[0].kind == "function" or all(re.fullmatch(_SET_UP, command.program) for command in own):
            set_up += f"{text}\n"
            continue
        if len(nodes) == 1 and nodes[0].kind == "(" and text.endswith(")"):
            inside = _inside(here, shell.parse(f"{set_up}:")[-1])
            yield from _in_subshell(script, start + 1, start + len(text) - 1, inside, tree)
            continue
        called = [list(_called(command, here, tree)) for command in own]
        if len(nodes) == len(own) == 1 and called[0]:
            yield from called[0]
            continue
        calls = [call for command in own for call in _runner_calls(command, here, tree)]
        calls += [call for steps in called for step in steps for call in step.calls]
        is_lint = all(_is_linter(command) or re.fullmatch(_SET_UP, command.program) for command in own)
        kind: Literal["tests", "lint", "other"] = "tests" if calls else "lint" if is_lint else "other"
        yield CommandStep(text, kind, tuple(calls), here.counts, context.path, script, (start, start + len(text)))


def _in_subshell(script: str, start: int, end: int, context: _Context, tree: Tree) -> Iterator[CommandStep]:
    for step in _steps(script[start:end], context, tree):
        is_here = (step.path, step.script) == (context.path, script[start:end])
        yield step._replace(script=script, span=(step.span[0] + start, step.span[1] + start)) if is_here else step


def _inside(context: _Context, command: Command) -> _Context:
    folder = join(context.folder, command.folder)
    is_known = "$" not in folder and not folder.startswith(("/", "..", "~"))
    return context._replace(folder=folder if is_known else "", variables=context.variables.union(command.variables))


def _runner_calls(command: Command, context: _Context, tree: Tree) -> Iterator[RunnerCall]:
    command = unwrapped(command) or command
    if runner := runner_of((command.program, *command.arguments), tree):
        inside = _inside(context, command)
        leaves = any(".." in word.replace("...", "") or word.startswith(("/", "$")) for word in command.arguments)
        within = tuple(name for name in command.within if name[0].isalpha() and name not in _SHELL_SYNTAX)
        yield RunnerCall(runner, command.words[0], within, "" if leaves else inside.folder, inside.variables)


def _is_linter(command: Command) -> bool:
    words: Sequence[str] = (command.program, *command.arguments)
    if command.program in ("bun", "yarn", "pnpm"):
        words = words[2:] if words[1:2] == ("run",) else words[1:]
    return re.match(f"(?:{_LINTERS})(?: |$)", " ".join(words)) is not None


def _called(command: Command, context: _Context, tree: Tree) -> Iterator[CommandStep]:
    """Yield the steps of the tasks or the script that a command starts."""
    words = (command.program, *command.arguments)
    if recognise(words, command.variables) or runner_of(words, tree) or len(context.callers) > _MAX_DEPTH:
        return
    context = _inside(context, command)
    for path, task in _tasks(command, context.folder, tree):
        if (name := f"{path} {task.name}") in context.callers:
            continue
        for step in task.steps:
            inner = _Context(
                path,
                context.folder if task.tool == "script" else join(posixpath.dirname(path), step.folder),
                context.variables.union(step.variables),
                context.counts and not step.suppressed_by,
                (*context.callers, name),
            )
            yield from _steps(step.script, inner, tree, stops_on_error=step.stops_on_error)


def _tasks(command: Command, folder: str, tree: Tree) -> list[tuple[str, model.Task]]:
    if call := call_in(command):
        paths = [join(folder, call.folder, name) for name in _TASK_FILES.get(call.tool, ())]
        tasks = [(path, task) for path in paths for task in tasks_in(tree, path) if task.tool == call.tool]
        named = [(path, task) for name in call.names for path, task in tasks if task.name == name]
        return named if call.names or call.tool in ("npm", "composer") else tasks[:1]
    if (script := script_file(command)) and (text := tree.text(path := join(folder, script[0]))):
        first = text.partition("\n")[0]
        if re.match(r"#!.*\b(ba|da|z|k)?sh\b", first) or (not first.startswith("#!") and path.endswith("sh")):
            step = model.TaskStep(text, stops_on_error=first.startswith("#!") and " -e" in first)
            return [(path, model.Task("script", path, (step,)))]
    return []
