"""Task files that are plain data: Task, mise, and the hooks of pre-commit and Lefthook."""

import re
from collections.abc import Iterable, Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import Table, from_toml, from_yaml, is_true, listed, table, texts
from interlock.languages.test_config.model import Step, Task

_COMMAND_KEYS = ("cmd", "cmds", "shell", "run", "composite", "sequence")
_DEPENDENCY_KEYS = ("deps", "depends", "depends-on", "task", "ref")


def read(file: SourceFile) -> Iterator[Task]:
    if file.path.endswith(".toml"):
        yield from (simple_task("mise", name, task) for name, task in table(from_toml(file), "tasks").items())
        return
    document = from_yaml(file)
    yield from (simple_task("task", name, task) for name, task in table(document, "tasks").items())
    for repository in listed(document.get("repos")):
        yield from (_pre_commit_hook(table(hook)) for hook in listed(table(repository).get("hooks")))
    for stage in ("pre-commit", "pre-push"):
        for name, hook in table(document, stage, "commands").items():
            excuse = "skip" if is_true(table(hook).get("skip")) else ""
            yield Task("hook", name, tuple(step._replace(excused_by=excuse) for step in _steps("hook", hook, "")))


def simple_task(tool: str, name: str, written: object) -> Task:
    """A task written as a command, a list of commands, or a table that holds either."""
    return Task(tool, name, tuple(_steps(tool, written, "")))


def quoted(words: Iterable[str]) -> str:
    return " ".join(
        word if re.fullmatch(r"[\w$./:=-]+", word) else "'{}'".format(word.replace("'", "")) for word in words
    )


def _steps(tool: str, written: object, excuse: str) -> Iterator[Step]:
    if isinstance(written, str):
        script = re.sub(r"\{args(?::([^{}]*))?\}|\{\{ *\.CLI_ARGS *\}\}", lambda match: match[1] or "", written)
        script = re.sub(r"\{\{.*?\}\}", "$UNKNOWN", script)
        excuse = "a leading -" if script.startswith("- ") else excuse
        yield Step(script.removeprefix("- "), excused_by=excuse, stops_on_error=True)
    elif isinstance(written, list):
        yield from (step for each in written for step in _steps(tool, each, excuse))
    elif settings := table(written):
        excuse = next((key for key in ("ignore_error", "ignore_fail") if is_true(settings.get(key))), excuse)
        others = [f"{tool} run {name}" for key in _DEPENDENCY_KEYS for name in texts(settings.get(key))]
        steps = _steps(tool, [*others, *(settings.get(key) for key in _COMMAND_KEYS)], excuse)
        yield from (step._replace(folder=str(settings.get("dir", step.folder))) for step in steps)


def _pre_commit_hook(hook: Table) -> Task:
    excuse = "stages: [manual]" if hook.get("stages") == ["manual"] else ""
    script = f"{hook.get('entry', hook.get('id'))} {quoted(texts(hook.get('args')))}"
    return Task("hook", str(hook.get("id")), (Step(script, excused_by=excuse),))
