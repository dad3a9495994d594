"""Programs that remove, move, copy, create or edit files."""

import posixpath
import re
from itertools import takewhile

from interlock.rules.shell.programs import Program
from interlock.rules.shell.repo import SimulatedRepo
from interlock.shell.command import Command, Options


def _remove(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments)
    recursive = options.has("-r", "-R", "--recursive") or command.program in ("rimraf", "trash", "trash-put")
    names = list(filter(None, options.operands))
    paths = [repo.disk.locate(command.folder, name) for name in names]
    if recursive and (variable := _unset_folder(command, repo)):
        repo.report_loss(
            f"removes /* if {variable} is not set", f'Write "${{{variable}:?}}" so that the shell stops then.'
        )
    for path in (_emptied(paths, repo) if recursive else []) or paths:
        if recursive or repo.disk.file(path) or not repo.disk.is_folder(path):
            repo.remove(path)


def _unset_folder(command: Command, repo: SimulatedRepo) -> str | None:
    """Return the `DIR` of `$DIR/*`, if nothing can have given it a value."""
    if command.exact or any(earlier.program in ("source", ".", "read") for earlier in repo.commands):
        return None
    forms = (re.fullmatch(r"\$\{?([A-Z_]+)\}?/\*", word) for word in command.arguments)
    return next((form[1] for form in forms if form and not repo.checkout.has_variable(form[1])), None)


def _emptied(paths: list[str], repo: SimulatedRepo) -> list[str]:
    """Return `/` or the home directory, if the paths are all that is in it."""
    folders = [folder for folder in ("/", repo.checkout.home) if any(posixpath.dirname(p) == folder for p in paths)]
    visible = {folder: [name for name in repo.disk.names(folder) if name[0] != "."] or ["*"] for folder in folders}
    several = [folder for folder in folders if len(visible[folder]) > 1 or visible[folder] == ["*"]]
    return [folder for folder in several if {posixpath.join(folder, name) for name in visible[folder]} <= set(paths)]


def _transfers(options: Options, folder: str, repo: SimulatedRepo) -> list[tuple[str, str]]:
    """Return each source with its target, as `cp`, `mv` and their like read their operands."""
    names = [*options.operands, *options.values("-t", "--target-directory")]
    if len(names) < 2:
        return []
    target = repo.disk.locate(folder, names[-1], follow=True)
    into = len(names) > 2 or names[-1].endswith("/") or repo.disk.is_folder(target)
    pairs = []
    for name in names[:-1]:
        source = repo.disk.locate(folder, name)
        as_itself = not into or options.has("-T") or posixpath.basename(name) == "."
        pairs.append((source, target if as_itself else posixpath.join(target, posixpath.basename(source))))
    return pairs


def move(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments, "-t -S --target-directory")
    for source, target in _transfers(options, command.folder, repo):
        if not command.exact and "$" in target:
            repo.report_tampering(source, "moves")
        elif not (options.has("-n", "--no-clobber", "--dry-run") and repo.disk.exists(target)):
            repo.move(source, target)


def _copy(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments, "-t -S -m -o -g --target-directory --mode")
    for source, target in _transfers(options, command.folder, repo):
        if source != target and not (options.has("-n", "--no-clobber") and repo.disk.exists(target)):
            repo.copy(source, target)


def _rsync(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments, "-e -f --exclude --include --filter --rsh")
    if options.has("-n", "--dry-run", "--exclude", "--include", "--filter") or ":" in "".join(options.operands):
        return
    words = [f"{name}." if name.endswith("/") else name for name in options.operands[:-1]] + options.operands[-1:]
    for source, target in _transfers(Options(["--", *words]), command.folder, repo):
        if options.has("--delete") and repo.disk.exists(source):
            for path in repo.disk.files(target):
                if not repo.disk.exists(source + path[len(target) :]):
                    repo.remove(path)
        repo.copy(source, target)


def _link(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments, "-t -S --target-directory")
    for source, target in _transfers(options, command.folder, repo):
        if options.has("-n", "-T") and len(options.operands) == 2:
            target = repo.disk.locate(command.folder, options.operands[1])
            repo.report_tampering(target, "replaces")
        repo.write(target, "" if source == "/dev/null" else None)
        repo.disk.links[target] = source


def _truncate(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments, "-s -r --size --reference")
    for name in options.operands:
        path = repo.disk.locate(command.folder, name, follow=True)
        repo.write(path, "" if options.value("-s", "--size") == "0" else None)


def _touch(command: Command, repo: SimulatedRepo) -> None:
    for name in Options(command.arguments, "-d -r -t --date --reference").operands:
        repo.append(repo.disk.locate(command.folder, name, follow=True), "")


def _chmod(command: Command, repo: SimulatedRepo) -> None:
    words = [word for word in command.arguments if not re.fullmatch(r"-[Rcfv]+|--.*", word)]
    for name in words[1:]:
        path = repo.disk.locate(command.folder, name, follow=True)
        gate_file = repo.gate_file(path)
        reaches = gate_file is not None or "-R" in command.arguments or "--recursive" in command.arguments
        needed = "r" if gate_file and gate_file.what != "git hooks" else "rx"
        if reaches and any(_takes_away(words[0], permission) for permission in needed):
            repo.report_tampering(path, "disables")


def _takes_away(mode: str, permission: str) -> bool:
    """Return whether a mode leaves the owner without the permission `r` or `x`."""
    if re.fullmatch("[0-7]+", mode):
        return not int(mode, 8) & (0o400 if permission == "r" else 0o100)
    clauses = re.findall(r"(?:^|,)(?:[go]*[ua][ugoa]*)?([-=])(\w*)", mode)
    return any((permission in letters) == (operator == "-") for operator, letters in clauses)


def _make_folder(command: Command, repo: SimulatedRepo) -> str:
    for name in Options(command.arguments, "-m --mode").operands:
        repo.disk.make_folder(repo.disk.locate(command.folder, name))
    return ""


def _make_temporary(command: Command, repo: SimulatedRepo) -> str:
    path = f"{repo.checkout.temporary}/tmp.{len(repo.commands)}.simulated"
    if Options(command.arguments).has("-d", "--directory"):
        repo.disk.make_folder(path)
    return path


def _archive(command: Command, repo: SimulatedRepo) -> None:
    """Record the copies that `tar czf ARCHIVE FILES` and `zip ARCHIVE FILES` keep."""
    mode = "".join(command.arguments[:1]).lstrip("-")
    if command.program == "zip" or "c" in mode:
        words = Options(command.arguments[command.program == "tar" :]).operands
        paths = [repo.disk.locate(command.folder, name) for name in words]
        for path in paths[1:]:
            repo.write(paths[0], None)
            repo.back_up(path, paths[0])


def _compress(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments)
    if not options.has("-c", "-k", "-l", "-t", "--stdout", "--keep"):
        for name in options.operands:
            path = repo.disk.locate(command.folder, name)
            repo.write(f"{path}.{command.program}", None)
            repo.back_up(path, f"{path}.{command.program}")
            repo.remove(path)


def edit_all(names: list[str], script: str, command: Command, repo: SimulatedRepo) -> None:
    """Mark the named files as changed in a way that only the after gate can see."""
    for name in names:
        path = repo.disk.locate(command.folder, name, follow=True)
        if repo.disk.file(path) or (repo.gate_file(path) and name):
            repo.edit(path, script)


def _sed(command: Command, repo: SimulatedRepo) -> None:
    options = Options([word for word in command.arguments if word], "-e -f --expression --file", "-i -I")
    if not options.has("-i", "-I", "--in-place"):
        return
    scripts = options.values("-e", "--expression", "-f", "--file")
    names = options.operands if scripts else options.operands[1:]
    script = ";".join(scripts or options.operands[:1])
    for name in names:
        path = repo.disk.locate(command.folder, name, follow=True)
        kept = _truncated(repo.disk.text(path), script)
        if kept is None:
            edit_all([name], script, command, repo)
        else:
            repo.write(path, kept)


def _truncated(text: str | None, script: str) -> str | None:
    """Return what is left by a sed script that deletes from some line to the end; None for any other script."""
    form = re.fullmatch(r"d|/\.\*/d|(?:([1-9][0-9]{0,6})|/(\^?[\w ]+)/), ?\$ ?d", script)
    if text is None or form is None:
        return None
    before = text.splitlines(keepends=True)
    if form[2]:
        return "".join(takewhile(lambda line: not re.search(form[2], line), before))
    return "".join(before[: int(form[1] or 1) - 1])


def edit_with_option(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments)
    if options.has("-i", "--inplace", "--in-place"):
        edit_all(options.operands, " ".join(command.arguments), command, repo)


def _edit(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments, "-c -i --input")
    names = [] if options.has("-R") else options.operands
    edit_all(names[2:] if command.program == "sd" else names, " ".join(command.arguments), command, repo)


def _tee(command: Command, repo: SimulatedRepo) -> str | None:
    options = Options(command.arguments)
    write = repo.append if options.has("-a", "--append") else repo.write
    for name in options.operands:
        write(name if name.startswith("/dev/") else repo.disk.locate(command.folder, name, follow=True), command.stdin)
    return command.stdin


def _dd(command: Command, repo: SimulatedRepo) -> None:
    settings = dict(word.partition("=")[::2] for word in command.arguments)
    if re.match(r"/dev/(sd|hd|vd|xvd|nvme|r?disk|mmcblk)", settings.get("of", "")):
        repo.report_loss(f"overwrites the disk {settings['of']}")
    elif "of" in settings:
        wipes = settings.get("if") in ("/dev/null", "/dev/zero", "/dev/urandom")
        repo.write(repo.disk.locate(command.folder, settings["of"], follow=True), "" if wipes else None)


def _download(command: Command, repo: SimulatedRepo) -> None:
    short, long = ("-o", "--output") if command.program == "curl" else ("-O", "--output-document")
    for name in Options(command.arguments, f"{short} {long} -X -H -d").values(short, long):
        if name != "-":
            repo.write(repo.disk.locate(command.folder, name, follow=True), None)


def patched_names(patch: str | None) -> list[str]:
    return re.findall(r"(?m)^(?:\+\+\+|---) (?:[ab]/)?([^\t\n]+)", patch or "")


def _patch(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments, "-i -p -d --input")
    if not options.has("--dry-run"):
        edit_all(options.operands[:1] or patched_names(command.stdin), command.stdin or "", command, repo)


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
    **dict.fromkeys(("sed", "gsed"), _sed),
    **dict.fromkeys(("yq", "tomlq"), edit_with_option),
    **dict.fromkeys(("ed", "ex", "vi", "vim", "nvim", "sd"), _edit),
    **dict.fromkeys(("tee", "sponge"), _tee),
    **dict.fromkeys(("curl", "wget"), _download),
    "dd": _dd,
    "patch": _patch,
}
