"""Reads a command line with no disk to act on."""

from interlock.shell.command import Command
from interlock.shell.interpreter import Interpreter
from interlock.shell.printing import printed


class Recorder:
    """A machine with no files, which notes the commands that are run and the paths that are written."""

    def __init__(self, line: str) -> None:
        self.commands: list[Command] = []
        self.written: list[str] = []
        Interpreter(self, {}).run_line(line, ".", {})

    def run(self, command: Command) -> str | None:
        if command.words:
            self.commands.append(command)
        return printed(command)

    def read(self, path: str) -> str | None:
        return None

    def write(self, path: str, text: str | None, append: bool) -> None:
        self.written.append(path)

    def script(self, path: str) -> str | None:
        return None

    def glob(self, pattern: str, folder: str) -> list[str]:
        return []

    def is_missing(self, folder: str) -> bool:
        return False
