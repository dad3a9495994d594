"""What each program would do. A function takes a `Command` and a `SimulatedRepo`, and returns the output if known."""

from collections.abc import Callable

from interlock.rules.shell.repo import SimulatedRepo
from interlock.shell.command import Command

Program = Callable[[Command, SimulatedRepo], str | None]


def lines(items: list[str]) -> str:
    return "".join(f"{item}\n" for item in items)
