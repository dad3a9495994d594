"""What the simplest programs print, so that `echo … | sh` and `cat > file <<EOF` can be followed."""

import posixpath
import re

from interlock.shell.command import Command
from interlock.shell.escapes import unescape
from interlock.shell.limits import MAX_CHARACTERS, hold

_SILENT = ("", ":", "true", "false", "cd", "pushd", "popd", "export", "set", "test", "[", "exit")


def printed(command: Command) -> str | None:
    """The output of a command that looks at nothing but its own words and input; otherwise None."""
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
    hold(rounds * len(template), MAX_CHARACTERS, "characters once expanded")
    remaining = iter(values)
    return "".join(next(remaining, "") if piece == "%s" else piece.replace("%%", "%") for piece in pieces * rounds)
