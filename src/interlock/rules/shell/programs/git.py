"""Finds git's subcommand behind options and aliases, and works out the output of those that list files.

Git is never run with the line's own arguments.
"""

import posixpath

from interlock.codebase.checkout import is_within
from interlock.rules.shell.programs import git_changes, hooks, lines
from interlock.rules.shell.programs.git_changes import GitCall, Subcommand
from interlock.rules.shell.programs.listings import is_consumed
from interlock.rules.shell.repo import SimulatedRepo
from interlock.shell.command import Command, Options

_PRINT_THE_BRANCH = ("branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD")


def run_git(command: Command, repo: SimulatedRepo) -> str | None:
    options = Options(command.arguments, "-C -c --git-dir --work-tree --namespace --config-env", in_order=True)
    if not options.operands or options.has("--help", "-h") or options.operands[1:2] in (["--help"], ["-h"]):
        return None
    name, *arguments = options.operands
    folder = _folder(options, command, repo)
    settings = hooks.settings_of(options, command)
    if name == "init" and not repo.checkout.exists(f"{(root := _new_root(arguments, folder, repo))}/.git"):
        repo.new_repositories.append(root)
    is_new = any(is_within(folder, root) for root in repo.new_repositories)
    git = repo.git_state(folder) if repo.disk.is_folder(folder) and not is_new else None
    if name not in _NOT_ALIASES and f"git {name}" not in command.within:
        known = (git.work.settings if git else {}) | repo.git_aliases | settings
        if alias := known.get(f"alias.{name.lower()}"):
            return _run_alias(alias, options, command, repo)
    is_throwaway = is_new or (repo.checkout.is_temporary(folder) and not repo.checkout.work_at(folder))
    if not is_throwaway or "--global" in arguments:
        hooks.check_git(name, arguments, settings, command, repo)
    if git is None:
        return None
    call = GitCall(name, arguments, folder, command, repo, git, git.settings | settings)
    return _current_branch(call) or _SUBCOMMANDS.get(name, lambda call: None)(_with_listed_pathspecs(call))


def _current_branch(call: GitCall) -> str | None:
    """Return the output of a call that prints the current branch."""
    words = " ".join(word for word in (call.name, *call.arguments) if word not in ("-q", "--quiet"))
    return f"{call.git.branch}\n" if words in _PRINT_THE_BRANCH and is_consumed(call.command) else None


def _with_listed_pathspecs(call: GitCall) -> GitCall:
    """Return the call with the names from `--pathspec-from-file` as its arguments."""
    source = Options(call.arguments, "--pathspec-from-file").value("--pathspec-from-file")
    if not source:
        return call
    disk = call.repo.disk
    text = call.command.stdin if source == "-" else disk.text(disk.locate(call.folder, source))
    names = ["$(…)"] if text is None else text.replace("\0", "\n").splitlines()
    others = [word for word in call.arguments if not word.startswith("--pathspec-") and word not in (source, "--")]
    command = call.command._replace(exact=call.command.exact and text is not None)
    return call._replace(arguments=[*others, "--", *filter(None, names)], command=command)


def _folder(options: Options, command: Command, repo: SimulatedRepo) -> str:
    git_dir = options.value("--git-dir") or command.variables.get("GIT_DIR", "")
    work_tree = options.value("--work-tree") or command.variables.get("GIT_WORK_TREE", "")
    folder = command.folder
    for name in (*options.values("-C"), work_tree or git_dir.rstrip("/").removesuffix(".git")):
        folder = repo.disk.locate(folder, name, follow=True)
    return folder


def _new_root(arguments: list[str], folder: str, repo: SimulatedRepo) -> str:
    return repo.disk.locate(folder, "".join(Options(arguments, "-b --initial-branch").operands[:1]))


def _run_alias(alias: str, options: Options, command: Command, repo: SimulatedRepo) -> str | None:
    name, *arguments = options.operands
    start = command.words[: -len(options.operands)]
    line = alias[1:] if alias.startswith("!") else f"{' '.join(map(_quoted, start))} {alias}"
    words = ("sh", "-c", f'{line} "$@"', name, *arguments)
    return repo.shell.run_command(command._replace(words=words, within=(*command.within, f"git {name}")))


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def _in_states(call: GitCall, *states: str) -> list[str]:
    return call.absolute(name for name, state in call.git.work.states.items() if state in states)


def _ls_files(call: GitCall) -> str | None:
    options = Options(call.arguments)
    if options.has("-o", "--others"):
        paths = _in_states(call, "ignored" if options.has("-i", "--ignored") else "untracked")
    elif options.has("-m", "--modified"):
        paths = _in_states(call, "unstaged")
    elif all(option == "-z" for option, _ in options.given):
        paths = call.absolute(call.git.work.tracked)
    else:
        paths = []
    return lines([posixpath.relpath(path, call.folder) for path in call.matching(paths, options.operands or ["."])])


def _status(call: GitCall) -> str | None:
    if call.arguments not in (["--porcelain"], ["-s"], ["--short"]):
        return None
    codes = {"untracked": "??", "unstaged": " M", "staged": "M ", "deleted": " D"}
    return lines([f"{codes[state]} {name}" for name, state in call.git.work.states.items() if state in codes])


def _diff(call: GitCall) -> str | None:
    options = Options(call.arguments)
    if not is_consumed(call.command) or options.has("--stat", "--numstat", "--shortstat", "--name-status", "--quiet"):
        return None
    staged = options.has("--cached", "--staged")
    states = ["staged"] if staged else ["staged", "unstaged"] if "HEAD" in options.operands else ["unstaged"]
    paths = call.matching(_in_states(call, *states), [name for name in options.operands if name != "HEAD"])
    if options.has("--name-only"):
        kinds = options.value("--diff-filter")
        names = [posixpath.relpath(path, call.git.work.root) for path in paths]
        return lines(names if "M" in kinds or not kinds.isupper() else [])
    call.git.piped = paths
    for operator, target in call.command.redirects:
        if operator in (">", ">>") and not target.startswith("/dev/"):
            for path in paths:
                call.repo.back_up(path, call.repo.disk.locate(call.command.folder, target))
    return None


def _show(call: GitCall) -> str | None:
    revision, colon, name = "".join(call.arguments[-1:]).partition(":")
    work = call.git.work
    commit = work.commit(revision or "HEAD") if colon and is_consumed(call.command) else None
    path = call.repo.disk.locate(call.folder if name.startswith("./") else work.root, name)
    data = work.content(commit, path[len(work.root) + 1 :]) if commit and path.startswith(f"{work.root}/") else None
    if data is None:
        return None
    text = data.decode(errors="surrogateescape")
    call.repo.old_versions.add(text)
    return text


def _rev_parse(call: GitCall) -> str | None:
    work = call.git.work
    if call.arguments[:1] == ["--git-path"] and len(call.arguments) == 2:
        return f"{work.repository.common_dir}/{call.arguments[1]}"
    return {
        "--show-toplevel": work.root,
        "--git-dir": work.repository.git_dir,
        "--absolute-git-dir": work.repository.git_dir,
        "--git-common-dir": work.repository.common_dir,
    }.get(" ".join(call.arguments))


_SUBCOMMANDS: dict[str, Subcommand] = {
    **git_changes.SUBCOMMANDS,
    "cat-file": _show,
    "diff": _diff,
    "ls-files": _ls_files,
    "rev-parse": _rev_parse,
    "show": _show,
    "status": _status,
}
_NOT_ALIASES = (*_SUBCOMMANDS, *hooks.RUN_HOOKS, "fetch", "init", "log", "remote", "update-index")
