"""Parses a command line into the commands that it would run. Nothing here runs a program or looks at the disk."""

from interlock.shell.command import Command


def parse(line: str) -> list[Command]:
    """Return every command that a line or a script could run, in order, with directories relative to its start.

    Broken syntax is parsed as far as it goes. Only text past the limits raises `InterlockError`.
    """
    from interlock.shell.recorder import CommandRecorder

    return CommandRecorder(line).commands
