"""Hands a settings file to the reader of its format."""

from collections.abc import Callable, Iterable

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config import ConfigFile, ci, kind_of, may_concern_tests, set_up, settings, tasks
from interlock.languages.test_config.documents import MalformedError
from interlock.languages.test_config.model import RunnerSettings, Task

_OF_ONE_TOOL: dict[str, Callable[[SourceFile], Iterable[RunnerSettings | Task]]] = {
    "cargo": settings.read_cargo,
    "ci": ci.read_other_ci,
    "composer": tasks.read_composer,
    "conftest": set_up.read_conftest,
    "github": ci.read_github,
    "go": set_up.read_test_main,
    "gradle": settings.read_gradle,
    "javascript": settings.read_javascript,
    "make": tasks.read_makefile,
    "maven": settings.read_maven,
    "nox": tasks.read_noxfile,
    "phpunit": settings.read_phpunit,
    "python": settings.read_python,
    "rake": tasks.read_rakefile,
    "script": tasks.read_script,
    "tasks": tasks.read_task_file,
}
_OF_ANY_RUNNER: dict[str, Callable[[SourceFile, ConfigFile], Iterable[RunnerSettings]]] = {
    "arguments": settings.read_arguments,
    "text": settings.read_text,
    "xml": settings.read_xml,
}


def read(file: SourceFile) -> list[RunnerSettings | Task] | None:
    """Return a file's settings and tasks, or None if it is malformed, which is for `shape/syntax` to report."""
    kind = kind_of(file.path)
    if kind is None or (kind.runner and not may_concern_tests(file)):
        return []
    try:
        return list(_OF_ANY_RUNNER[kind.format](file, kind) if kind.runner else _OF_ONE_TOOL[kind.format](file))
    except MalformedError:
        return None
