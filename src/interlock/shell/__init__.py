"""Command lines to the commands that they would run. Nothing here runs a program or looks at the disk."""

from interlock.shell.command import Command


def parse(line: str) -> list[Command]:
    """Every command that a line or a script could run, in order, with folders relative to where it starts.

    Broken syntax is read as far as it goes. Only text past the limits raises `InterlockError`.
    """
    from interlock.shell.recorder import Recorder

    return Recorder(line).commands
