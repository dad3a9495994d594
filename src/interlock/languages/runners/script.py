"""A shell script, as a task that is named by its path."""

from collections.abc import Iterator

from interlock.languages.facts import Facts
from interlock.languages.runners.model import Step, Task


def read(facts: Facts) -> Iterator[Task]:
    is_hook = facts.path.startswith(".husky/")
    step = Step(facts.text, stops_on_error=is_hook or " -e" in facts.lines[0])
    yield Task("hook" if is_hook else "script", facts.path, (step,))
