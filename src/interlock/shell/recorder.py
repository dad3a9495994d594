"""Lists the commands of a line without looking at the disk, and works out what the simplest of them print."""

import posixpath
import re

from interlock.shell.command import Command
from interlock.shell.interpreter import ShellInterpreter
from interlock.shell.lexer import MAX_CHARACTERS, check_limit, unescape

_SILENT = ("", ":", "true", "false", "cd", "pushd", "popd", "export", "set", "test", "[", "exit")


class CommandRecorder:
    """A machine with no files, which notes the commands that are run and the paths that are written."""

    def __init__(self, line: str) -> None:
        self.commands: list[Command] = []
        self.written: list[str] = []
        ShellInterpreter(self, {}).run_line(line, ".", {})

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


def printed(command: Command) -> str | None:
    """Return the output of a command that reads nothing but its own words and input; otherwise None."""
    program, arguments = command.program, list(command.arguments)
    if program in _SILENT:
        return ""
    if not command.exact:
        return None
    if program == "echo":
        return _echo(arguments)
    if program == "printf" and arguments:
        return _printf(unescape(arguments[0]), arguments[1:])
    if program == "cat" and arguments in ([], ["-"]):
        return command.stdin
    if program == "dirname" and len(arguments) == 1:
        return (posixpath.dirname(arguments[0]) or ".") + "\n"
    if program == "basename" and arguments:
        return posixpath.basename(arguments[0].rstrip("/")).removesuffix("".join(arguments[1:2])) + "\n"
    return command.folder + "\n" if program == "pwd" else None


def _echo(arguments: list[str]) -> str:
    flags = ""
    while arguments and arguments[0] in ("-n", "-e", "-E", "-ne", "-en"):
        flags += arguments.pop(0)
    text = " ".join(arguments)
    return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _printf(template: str, values: list[str]) -> str | None:
    if template.startswith("-") or re.search("%[^s]", template.replace("%%", "")):
        return None
    pieces = re.split("(%[s%])", template)
    slots = pieces.count("%s")
    rounds = max(1, -(-len(values) // slots)) if slots else 1
    check_limit(rounds * len(template), MAX_CHARACTERS, "characters once expanded")
    remaining = iter(values)
    return "".join(next(remaining, "") if piece == "%s" else piece.replace("%%", "%") for piece in pieces * rounds)
