"""What each program would do. A function takes a `Command` and a `Stage`, and gives the output, if that is known."""

from collections.abc import Callable

from interlock.rules.shell.stage import Stage
from interlock.shell.command import Command

Program = Callable[[Command, Stage], str | None]


def lines(items: list[str]) -> str:
    return "".join(f"{item}\n" for item in items)
