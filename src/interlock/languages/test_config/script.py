"""A shell script, as a task that is named by its path."""

from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.model import Step, Task


def read(file: SourceFile) -> Iterator[Task]:
    is_hook = file.path.startswith(".husky/")
    step = Step(file.text, stops_on_error=is_hook or " -e" in file.lines[0])
    yield Task("hook" if is_hook else "script", file.path, (step,))
