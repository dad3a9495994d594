"""Programs that write into the files that they are given."""

import re
from itertools import takewhile

from interlock.rules.shell.programs import Program, lines
from interlock.rules.shell.stage import Stage
from interlock.shell.command import Command
from interlock.shell.options import Options


def edit_all(names: list[str], script: str, command: Command, stage: Stage) -> None:
    for name in names:
        path = stage.disk.locate(command.folder, name, follow=True)
        if stage.disk.file(path) or (stage.guard(path) and name):
            stage.edit(path, script)


def _sed(command: Command, stage: Stage) -> None:
    options = Options([word for word in command.arguments if word], "-e -f --expression --file", "-i -I")
    if not options.has("-i", "-I", "--in-place"):
        return
    scripts = options.values("-e", "--expression", "-f", "--file")
    names = options.operands if scripts else options.operands[1:]
    script = ";".join(scripts or options.operands[:1])
    for name in names:
        path = stage.disk.locate(command.folder, name, follow=True)
        kept = _truncated(stage.disk.text(path), script)
        if kept is None:
            edit_all([name], script, command, stage)
        else:
            stage.write(path, kept)


def _truncated(text: str | None, script: str) -> str | None:
    """What is left by a sed script that deletes from some line to the end."""
    form = re.fullmatch(r"d|/\.\*/d|(?:([1-9][0-9]{0,6})|/(\^?[\w ]+)/), ?\$ ?d", script)
    if text is None or form is None:
        return None
    before = text.splitlines(keepends=True)
    if form[2]:
        return "".join(takewhile(lambda line: not re.search(form[2], line), before))
    return "".join(before[: int(form[1] or 1) - 1])


def _awk(command: Command, stage: Stage) -> str | None:
    """Its output is known only for `{print $2}`, the usual way to cut a name out of a listing."""
    _edit_with_option(command, stage)
    form = re.fullmatch(r"\{ ?print \$([1-9]) ?\}", " ".join(command.arguments))
    if not form or command.stdin is None:
        return None
    return lines(["".join(line.split()[int(form[1]) - 1 :][:1]) for line in command.stdin.splitlines()])


def _edit_with_option(command: Command, stage: Stage) -> None:
    options = Options(command.arguments)
    if options.has("-i", "--inplace", "--in-place"):
        edit_all(options.operands, " ".join(command.arguments), command, stage)


def _edit(command: Command, stage: Stage) -> None:
    options = Options(command.arguments, "-c -i --input")
    names = [] if options.has("-R") else options.operands
    edit_all(names[2:] if command.program == "sd" else names, " ".join(command.arguments), command, stage)


def _tee(command: Command, stage: Stage) -> str | None:
    options = Options(command.arguments)
    write = stage.append if options.has("-a", "--append") else stage.write
    for name in options.operands:
        write(name if name.startswith("/dev/") else stage.disk.locate(command.folder, name, follow=True), command.stdin)
    return command.stdin


def _dd(command: Command, stage: Stage) -> None:
    settings = dict(word.partition("=")[::2] for word in command.arguments)
    if re.match(r"/dev/(sd|hd|vd|xvd|nvme|r?disk|mmcblk)", settings.get("of", "")):
        stage.lose(f"overwrites the disk {settings['of']}")
    elif "of" in settings:
        wipes = settings.get("if") in ("/dev/null", "/dev/zero", "/dev/urandom")
        stage.write(stage.disk.locate(command.folder, settings["of"], follow=True), "" if wipes else None)


def _download(command: Command, stage: Stage) -> None:
    short, long = ("-o", "--output") if command.program == "curl" else ("-O", "--output-document")
    for name in Options(command.arguments, f"{short} {long} -X -H -d").values(short, long):
        if name != "-":
            stage.write(stage.disk.locate(command.folder, name, follow=True), None)


def patched_names(patch: str | None) -> list[str]:
    return re.findall(r"(?m)^(?:\+\+\+|---) (?:[ab]/)?([^\t\n]+)", patch or "")


def _patch(command: Command, stage: Stage) -> None:
    options = Options(command.arguments, "-i -p -d --input")
    if not options.has("--dry-run"):
        edit_all(options.operands[:1] or patched_names(command.stdin), command.stdin or "", command, stage)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("sed", "gsed"), _sed),
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("yq", "tomlq"), _edit_with_option),
    **dict.fromkeys(("ed", "ex", "vi", "vim", "nvim", "sd"), _edit),
    **dict.fromkeys(("tee", "sponge"), _tee),
    **dict.fromkeys(("curl", "wget"), _download),
    "dd": _dd,
    "patch": _patch,
}
