"""Compares the runs of type checkers and linters in CI, hooks and task files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from interlock import shell
from interlock.codebase.change import Change
from interlock.codebase.tree import Tree
from interlock.languages.test_config import format_of
from interlock.languages.test_config.documents import MalformedError
from interlock.languages.test_config.formats import read
from interlock.languages.test_config.model import Task
from interlock.languages.tooling import CheckingTool, tools
from interlock.model.errors import InterlockError
from interlock.model.text import shorten
from interlock.rules.rule import Violation
from interlock.rules.tests.config.runs import call_in, runs_of, tasks_in, what_hides_failure
from interlock.rules.tooling.settings import has_changed
from interlock.shell.command import Command

_CHECKING_TASK = r"(?!.*(?:fix|watch|format))(?:.*[-_:])?(?:lint|type-?check|check-types|types|tsc|mypy|clippy)\b"
_LAUNCHER = r"(?:(?:python -m|php|yarn|pnpm|bun|(?:pnpm|npm|bundle|composer) exec) )?(?:\S*/)?"
_DOES_NOTHING = ("echo", "true", ":", "exit", "printf")


class _ToolRun(NamedTuple):
    """One command of a task."""

    name: str
    """The tool, or the checking task that it calls. Empty for any other command."""
    tool: CheckingTool | None
    text: str
    hidden_by: str
    path: str
    task: Task


def laxer_commands(change: Change, paths: Sequence[str]) -> Iterator[Violation]:
    """Yield a violation, with no line yet, for each run of a tool that is gone, cannot fail or asks for less."""
    edited = [path for path in paths if format_of(path) and _tasks_differ(change, path)]
    before, now = ([run for path in edited for run in _runs_in(tree, path)] for tree in (change.old, change.new))
    fresh = [run for run in now if all(run.text != other.text for other in before)]
    for old in (run for run in before if run.name and not run.hidden_by):
        same = [run for run in now if run.name == old.name]
        in_place = [run for run in same if _place(run) == _place(old)]
        if any((run.text, run.hidden_by) == (old.text, "") for run in in_place or same):
            continue
        binding = [run for run in in_place or same if not run.hidden_by]
        muted = [run for run in in_place if run.hidden_by and (not binding or run.text == old.text)]
        if muted and not _mutes_tests(change.new, muted[0]):
            message = f"With `{muted[0].hidden_by}`, `{shorten(muted[0].text)}` can no longer fail."
            yield Violation(old.path, 0, message, f"{old.name} {muted[0].hidden_by}")
        elif in_place and binding and old.tool:
            yield from _laxer_options(change, old.tool, old, binding)
        elif not same and _is_dropped(change, old, fresh):
            yield Violation(old.path, 0, f"`{old.task.name}` no longer runs `{shorten(old.text)}`.", old.text)


def _tasks_differ(change: Change, path: str) -> bool:
    """Return whether a file's tasks changed. One that is malformed is for `shape/syntax` to report."""
    files = [file for tree in (change.old, change.new) if (file := tree.file(path))]
    is_read = all(not file.why_unreadable and file.derive(read) is not None for file in files)
    return is_read and tasks_in(change.old, path) != tasks_in(change.new, path)


def _place(run: _ToolRun) -> tuple[str, str]:
    return run.path, run.task.name


def _runs_in(tree: Tree, path: str) -> Iterator[_ToolRun]:
    for task in tasks_in(tree, path):
        for step in task.steps:
            try:
                commands = shell.parse(step.script)
            except InterlockError:  # past the shell reader's limits, so it is one more command that we do not know
                yield _ToolRun("", None, step.script, "", path, task)
                continue
            for index, command in enumerate(commands):
                if command.words and command.program not in _DOES_NOTHING:
                    name, tool = _what_runs(command)
                    hidden_by = (step.suppressed_by or what_hides_failure(commands, index, step)) if name else ""
                    yield _ToolRun(name, tool, " ".join(command.words), hidden_by, path, task)


def _what_runs(command: Command) -> tuple[str, CheckingTool | None]:
    text = " ".join((command.program, *command.arguments))
    if {"--version", "--watch"}.isdisjoint(command.arguments):
        for tool in tools():
            if re.match(rf"{_LAUNCHER}(?:{tool.command})(?: |$)", text):
                return tool.name, tool
    call = call_in(command)
    return next((name for name in call.names if re.match(_CHECKING_TASK, name)), "") if call else "", None


def _mutes_tests(tree: Tree, run: _ToolRun) -> bool:
    """Return whether the same setting mutes tests, which `tests/config` reports."""
    tests = (each for each in runs_of(tree, run.path, run.task) if each.is_tests)
    return any(off.setting == run.hidden_by for each in tests for off in each.of_kind("off"))


def _is_dropped(change: Change, old: _ToolRun, fresh: list[_ToolRun]) -> bool:
    """Return whether a check is gone from a place that binds, with no new command that may have taken it over."""
    stays = any(task.name == old.task.name for task in tasks_in(change.new, old.path))
    had_tests = any(run.is_tests for run in runs_of(change.old, old.path, old.task))
    binds = old.task.tool in ("ci", "hook") or (stays and re.match(_CHECKING_TASK, old.task.name) is not None)
    if fresh or not binds or (had_tests and not stays):  # `tests/config` reports a job that took its tests along
        return False
    others = (path for path in change.new.paths() if format_of(path) in ("github", "ci") and path != old.path)
    elsewhere = (run for path in others for run in _runs_in(change.new, path))
    return not any((run.name, run.hidden_by) == (old.name, "") for run in elsewhere)


def _laxer_options(change: Change, tool: CheckingTool, old: _ToolRun, now: list[_ToolRun]) -> Iterator[Violation]:
    """Yield the laxer options that all of a run's successors have, unless they may have moved to or from settings."""
    with suppress(MalformedError):  # `laxer_settings` names such a file
        if has_changed(change, tool, [path for path in change.judged if tool.tables_in(path) and path != old.path]):
            return
    problems = [list(_option_problems(tool, old.text, run.text)) for run in now]
    for option, what in problems[0] if all(problems) else ():
        yield Violation(old.path, 0, f"In `{old.task.name}`, {tool.name} {what}.", f"{tool.name} {option}")


def _option_problems(tool: CheckingTool, before: str, now: str) -> Iterator[tuple[str, str]]:
    had, has = (_options(tool.lenient_flags, text) for text in (before, now))
    yield from ((each, f"is now run with `{each}`") for name, each in has.items() if name not in had)
    had, has = (_options(tool.strict_flags, text) for text in (before, now))
    if has.keys() <= had.keys():  # a new one may stand for several old ones
        yield from ((each, f"is no longer run with `{each}`") for name, each in had.items() if name not in has)
    for flag, sign in ((tool.limit_flag, 1), (tool.floor_flag, -1)):
        old, new = (re.search(rf"(?<= )(?:{flag})[ =]?(\d+|max)\b", text) for text in (before, now))
        if old and not new and sign > 0:
            yield old[0], f"is no longer run with `{old[0]}`"
        elif old and new and sign * (float(new[1].replace("max", "inf")) - float(old[1].replace("max", "inf"))) > 0:
            yield new[0], f"went from `{old[0]}` to `{new[0]}`"


def _options(pattern: str, text: str) -> dict[str, str]:
    """Return the options that match, as written, by a name that is the same however they are spelled."""
    found = re.finditer(rf"(?<= )(?:{pattern})(?= |$)", text)
    return {each[each.lastindex or 0].replace("=", " "): each[0] for each in found}
