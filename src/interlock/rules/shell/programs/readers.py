"""Programs whose output may name the files, or hold the text, that another command acts on."""

import posixpath
import re

from interlock.rules.shell.programs import Program, lines
from interlock.rules.shell.stage import Stage
from interlock.shell.command import Command
from interlock.shell.limits import MAX_CHARACTERS
from interlock.shell.options import Options


def is_consumed(command: Command) -> bool:
    """Output that only reaches the terminal is not worth working out."""
    return command.joiner == "|" or "$()" in command.within or any(">" in kind for kind, _ in command.redirects)


def _input(names: list[str], command: Command, stage: Stage) -> str | None:
    text = ""
    for name in names or ["-"]:
        more = command.stdin if name == "-" else stage.disk.text(stage.disk.locate(command.folder, name, follow=True))
        if more is None or len(text) > MAX_CHARACTERS:
            return None
        text += more
    return text


def _cat(command: Command, stage: Stage) -> str | None:
    options = Options(command.arguments)
    return None if options.given else _input(options.operands, command, stage)


def _ls(command: Command, stage: Stage) -> str | None:
    options = Options(command.arguments)
    names = options.operands or ["."]
    if any(option not in ("-1", "-d", "-A") for option, _ in options.given):
        return None
    path = stage.disk.locate(command.folder, names[0])
    if len(names) > 1 or options.has("-d") or not stage.disk.is_folder(path):
        return lines(names)
    return lines([name for name in stage.disk.names(path) if options.has("-A") or not name.startswith(".")])


def _grep(command: Command, stage: Stage) -> str | None:
    """Only for patterns that are plain text, apart from anchors: another dialect of regex would be a guess."""
    options = Options(command.arguments)
    form = re.fullmatch(r"(\^?)((?:[\w /,:=@?-]|\\?\.)+)(\$?)", "".join(options.operands[:1]))
    simple = all(option in ("-l", "-r", "-R", "-v", "-Z", "-0") for option, _ in options.given)
    if not form or not simple or not is_consumed(command):
        return None
    pattern, names = re.compile(form[0].replace("?", "[?]"), re.MULTILINE), options.operands[1:]
    if not options.has("-l"):
        text = None if names else command.stdin
        return text and lines([line for line in text.splitlines() if bool(pattern.search(line)) != options.has("-v")])
    paths = [path for name in names or ["."] for path in stage.disk.files(stage.disk.locate(command.folder, name))]
    return lines([path for path in paths if pattern.search(stage.disk.text(path) or "")])


def _head(command: Command, stage: Stage) -> str | None:
    form = re.fullmatch(r"(?:-n ?|-)([0-9]{1,9})(?: (\S+))?", " ".join(command.arguments))
    text = _input([form[2]] if form[2] else [], command, stage) if form else None
    return "".join(text.splitlines(keepends=True)[: int(form[1])]) if form and text else None


def _sort(command: Command, stage: Stage) -> str | None:
    for name in Options(command.arguments, "-o --output").values("-o", "--output"):
        stage.edit(stage.disk.locate(command.folder, name, follow=True))
    text = command.stdin if command.arguments in ((), ("-u",)) else None
    return text and lines(sorted(set(text.splitlines()) if command.arguments else text.splitlines()))


def _cut(command: Command, stage: Stage) -> str | None:
    form = re.fullmatch(r"-c ?([1-9])-", " ".join(command.arguments))
    return lines([line[int(form[1]) - 1 :] for line in command.stdin.splitlines()]) if form and command.stdin else None


def _decode(command: Command, stage: Stage) -> str | None:
    import binascii

    text = "".join((command.stdin or "?").split())
    if not Options(command.arguments).has("-d", "-D", "--decode") or not re.fullmatch(r"[A-Za-z0-9+/]*={0,2}", text):
        return None
    return None if len(text) % 4 else binascii.a2b_base64(text).decode(errors="replace")


def _which(command: Command, stage: Stage) -> str:
    """Only the name of a program matters, not its folder."""
    return lines([f"/usr/bin/{name}" for name in Options(command.arguments).operands])


def _realpath(command: Command, stage: Stage) -> str:
    return lines([posixpath.join(command.folder, name) for name in Options(command.arguments).operands])


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("grep", "rg"), _grep),
    **dict.fromkeys(("which", "command"), _which),
    "base64": _decode,
    "cat": _cat,
    "cut": _cut,
    "head": _head,
    "ls": _ls,
    "realpath": _realpath,
    "sort": _sort,
}
