"""Subcommands whose output another command may act on. Git is never run with the line's own arguments."""

import posixpath

from interlock.rules.shell.programs import lines
from interlock.rules.shell.programs.git.call import Call, Subcommand
from interlock.rules.shell.programs.readers import is_consumed
from interlock.shell.options import Options


def _in_states(call: Call, *states: str) -> list[str]:
    return call.absolute(name for name, state in call.ledger.work.states.items() if state in states)


def _ls_files(call: Call) -> str | None:
    options = Options(call.arguments)
    if options.has("-o", "--others"):
        paths = _in_states(call, "ignored" if options.has("-i", "--ignored") else "untracked")
    elif options.has("-m", "--modified"):
        paths = _in_states(call, "unstaged")
    elif all(option == "-z" for option, _ in options.given):
        paths = call.absolute(call.ledger.work.tracked)
    else:
        paths = []
    return lines([posixpath.relpath(path, call.folder) for path in call.matching(paths, options.operands or ["."])])


def _status(call: Call) -> str | None:
    if call.arguments not in (["--porcelain"], ["-s"], ["--short"]):
        return None
    codes = {"untracked": "??", "unstaged": " M", "staged": "M ", "deleted": " D"}
    return lines([f"{codes[state]} {name}" for name, state in call.ledger.work.states.items() if state in codes])


def _diff(call: Call) -> str | None:
    options = Options(call.arguments)
    if not is_consumed(call.command) or options.has("--stat", "--numstat", "--shortstat", "--name-status", "--quiet"):
        return None
    staged = options.has("--cached", "--staged")
    states = ["staged"] if staged else ["staged", "unstaged"] if "HEAD" in options.operands else ["unstaged"]
    paths = call.matching(_in_states(call, *states), [name for name in options.operands if name != "HEAD"])
    if options.has("--name-only"):
        kinds = options.value("--diff-filter")
        names = [posixpath.relpath(path, call.ledger.work.root) for path in paths]
        return lines(names if "M" in kinds or not kinds.isupper() else [])
    call.ledger.piped = paths
    for operator, target in call.command.redirects:
        if operator in (">", ">>") and not target.startswith("/dev/"):
            for path in paths:
                call.stage.back_up(path, call.stage.disk.locate(call.command.folder, target))
    return None


def _show(call: Call) -> str | None:
    revision, colon, name = "".join(call.arguments[-1:]).partition(":")
    work = call.ledger.work
    commit = work.commit(revision or "HEAD") if colon and is_consumed(call.command) else None
    path = call.stage.disk.locate(call.folder if name.startswith("./") else work.root, name)
    data = work.content(commit, path[len(work.root) + 1 :]) if commit and path.startswith(f"{work.root}/") else None
    if data is None:
        return None
    text = data.decode(errors="surrogateescape")
    call.stage.old_versions.add(text)
    return text


def _rev_parse(call: Call) -> str | None:
    work = call.ledger.work
    if call.arguments[:1] == ["--git-path"] and len(call.arguments) == 2:
        return f"{work.repository.common_dir}/{call.arguments[1]}"
    return {
        "--show-toplevel": work.root,
        "--git-dir": work.repository.git_dir,
        "--absolute-git-dir": work.repository.git_dir,
        "--git-common-dir": work.repository.common_dir,
    }.get(" ".join(call.arguments))


SUBCOMMANDS: dict[str, Subcommand] = {
    "cat-file": _show,
    "diff": _diff,
    "ls-files": _ls_files,
    "rev-parse": _rev_parse,
    "show": _show,
    "status": _status,
}
