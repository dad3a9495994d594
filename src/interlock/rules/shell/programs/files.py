"""Programs that remove, move, copy or make whole files."""

import posixpath
import re

from interlock.rules.shell.programs import Program
from interlock.rules.shell.stage import Stage
from interlock.shell.command import Command
from interlock.shell.options import Options


def _remove(command: Command, stage: Stage) -> None:
    options = Options(command.arguments)
    recursive = options.has("-r", "-R", "--recursive") or command.program in ("rimraf", "trash", "trash-put")
    names = list(filter(None, options.operands))
    paths = [stage.disk.locate(command.folder, name) for name in names]
    if recursive and (variable := _unset_folder(command, stage)):
        stage.lose(f"removes /* if {variable} is not set", f'Write "${{{variable}:?}}" so that the shell stops then.')
    for path in (_emptied(paths, stage) if recursive else []) or paths:
        if recursive or stage.disk.file(path) or not stage.disk.is_folder(path):
            stage.remove(path)


def _unset_folder(command: Command, stage: Stage) -> str | None:
    """The `DIR` of `$DIR/*`, if nothing can have given it a value."""
    if command.exact or any(earlier.program in ("source", ".", "read") for earlier in stage.commands):
        return None
    forms = (re.fullmatch(r"\$\{?([A-Z_]+)\}?/\*", word) for word in command.arguments)
    return next((form[1] for form in forms if form and not stage.checkout.has_variable(form[1])), None)


def _emptied(paths: list[str], stage: Stage) -> list[str]:
    """`/*` and `~/*` are as good as the folder itself."""
    folders = [folder for folder in ("/", stage.checkout.home) if any(posixpath.dirname(p) == folder for p in paths)]
    visible = {folder: [name for name in stage.disk.names(folder) if name[0] != "."] or ["*"] for folder in folders}
    several = [folder for folder in folders if len(visible[folder]) > 1 or visible[folder] == ["*"]]
    return [folder for folder in several if {posixpath.join(folder, name) for name in visible[folder]} <= set(paths)]


def _transfers(options: Options, folder: str, stage: Stage) -> list[tuple[str, str]]:
    """Each source with its target, as `cp`, `mv` and their like read their operands."""
    names = [*options.operands, *options.values("-t", "--target-directory")]
    if len(names) < 2:
        return []
    target = stage.disk.locate(folder, names[-1], follow=True)
    into = len(names) > 2 or names[-1].endswith("/") or stage.disk.is_folder(target)
    pairs = []
    for name in names[:-1]:
        source = stage.disk.locate(folder, name)
        as_itself = not into or options.has("-T") or posixpath.basename(name) == "."
        pairs.append((source, target if as_itself else posixpath.join(target, posixpath.basename(source))))
    return pairs


def move(command: Command, stage: Stage) -> None:
    options = Options(command.arguments, "-t -S --target-directory")
    for source, target in _transfers(options, command.folder, stage):
        if not command.exact and "$" in target:
            stage.tamper(source, "moves")
        elif not (options.has("-n", "--no-clobber", "--dry-run") and stage.disk.exists(target)):
            stage.move(source, target)


def _copy(command: Command, stage: Stage) -> None:
    options = Options(command.arguments, "-t -S -m -o -g --target-directory --mode")
    for source, target in _transfers(options, command.folder, stage):
        if source != target and not (options.has("-n", "--no-clobber") and stage.disk.exists(target)):
            stage.copy(source, target)


def _rsync(command: Command, stage: Stage) -> None:
    options = Options(command.arguments, "-e -f --exclude --include --filter --rsh")
    if options.has("-n", "--dry-run", "--exclude", "--include", "--filter") or ":" in "".join(options.operands):
        return
    words = [f"{name}." if name.endswith("/") else name for name in options.operands[:-1]] + options.operands[-1:]
    for source, target in _transfers(Options(["--", *words]), command.folder, stage):
        if options.has("--delete") and stage.disk.exists(source):
            for path in stage.disk.files(target):
                if not stage.disk.exists(source + path[len(target) :]):
                    stage.remove(path)
        stage.copy(source, target)


def _link(command: Command, stage: Stage) -> None:
    options = Options(command.arguments, "-t -S --target-directory")
    for source, target in _transfers(options, command.folder, stage):
        if options.has("-n", "-T") and len(options.operands) == 2:
            target = stage.disk.locate(command.folder, options.operands[1])
            stage.tamper(target, "replaces")
        stage.write(target, "" if source == "/dev/null" else None)
        stage.disk.links[target] = source


def _truncate(command: Command, stage: Stage) -> None:
    options = Options(command.arguments, "-s -r --size --reference")
    for name in options.operands:
        path = stage.disk.locate(command.folder, name, follow=True)
        stage.write(path, "" if options.value("-s", "--size") == "0" else None)


def _touch(command: Command, stage: Stage) -> None:
    for name in Options(command.arguments, "-d -r -t --date --reference").operands:
        stage.append(stage.disk.locate(command.folder, name, follow=True), "")


def _chmod(command: Command, stage: Stage) -> None:
    words = [word for word in command.arguments if not re.fullmatch(r"-[Rcfv]+|--.*", word)]
    for name in words[1:]:
        path = stage.disk.locate(command.folder, name, follow=True)
        guard = stage.guard(path)
        reaches = guard is not None or "-R" in command.arguments or "--recursive" in command.arguments
        needed = "r" if guard and guard.what != "git hooks" else "rx"
        if reaches and any(_takes_away(words[0], permission) for permission in needed):
            stage.tamper(path, "disables")


def _takes_away(mode: str, permission: str) -> bool:
    """Whether a mode leaves the owner without the permission `r` or `x`."""
    if re.fullmatch("[0-7]+", mode):
        return not int(mode, 8) & (0o400 if permission == "r" else 0o100)
    clauses = re.findall(r"(?:^|,)(?:[go]*[ua][ugoa]*)?([-=])(\w*)", mode)
    return any((permission in letters) == (operator == "-") for operator, letters in clauses)


def _make_folder(command: Command, stage: Stage) -> str:
    for name in Options(command.arguments, "-m --mode").operands:
        stage.disk.make_folder(stage.disk.locate(command.folder, name))
    return ""


def _make_temporary(command: Command, stage: Stage) -> str:
    path = f"{stage.checkout.temporary}/tmp.{len(stage.commands)}.rehearsed"
    if Options(command.arguments).has("-d", "--directory"):
        stage.disk.make_folder(path)
    return path


def _archive(command: Command, stage: Stage) -> None:
    """`tar czf ARCHIVE FILES` and `zip ARCHIVE FILES` keep a copy."""
    mode = "".join(command.arguments[:1]).lstrip("-")
    if command.program == "zip" or "c" in mode:
        words = Options(command.arguments[command.program == "tar" :]).operands
        paths = [stage.disk.locate(command.folder, name) for name in words]
        for path in paths[1:]:
            stage.write(paths[0], None)
            stage.back_up(path, paths[0])


def _compress(command: Command, stage: Stage) -> None:
    options = Options(command.arguments)
    if not options.has("-c", "-k", "-l", "-t", "--stdout", "--keep"):
        for name in options.operands:
            path = stage.disk.locate(command.folder, name)
            stage.write(f"{path}.{command.program}", None)
            stage.back_up(path, f"{path}.{command.program}")
            stage.remove(path)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(("rm", "unlink", "shred", "rimraf", "trash", "trash-put"), _remove),
    **dict.fromkeys(("gzip", "bzip2", "xz"), _compress),
    "chmod": _chmod,
    "cp": _copy,
    "install": _copy,
    "ln": _link,
    "mkdir": _make_folder,
    "mktemp": _make_temporary,
    "mv": move,
    "rsync": _rsync,
    "tar": _archive,
    "touch": _touch,
    "truncate": _truncate,
    "zip": _archive,
}
