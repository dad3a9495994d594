"""git: finds the subcommand behind global options and aliases, and the repository that it acts on."""

from interlock.codebase.checkout import is_within
from interlock.rules.shell.programs.git import history, hooks, listing, stash, worktree
from interlock.rules.shell.programs.git.call import Call
from interlock.rules.shell.stage import Stage
from interlock.shell.command import Command
from interlock.shell.options import Options

_SUBCOMMANDS = {**history.SUBCOMMANDS, **listing.SUBCOMMANDS, **worktree.SUBCOMMANDS, "stash": stash.stash}
_NOT_ALIASES = (*_SUBCOMMANDS, *hooks.RUN_HOOKS, "config", "fetch", "init", "log", "remote", "update-index")


def git(command: Command, stage: Stage) -> str | None:
    options = Options(command.arguments, "-C -c --git-dir --work-tree --namespace --config-env", in_order=True)
    if not options.operands or options.has("--help", "-h") or options.operands[1:2] in (["--help"], ["-h"]):
        return None
    name, *arguments = options.operands
    folder = _folder(options, command, stage)
    settings = hooks.settings_of(options, command)
    if name == "init" and not stage.checkout.exists(f"{(root := _new_root(arguments, folder, stage))}/.git"):
        stage.new_repositories.append(root)
    is_new = any(is_within(folder, root) for root in stage.new_repositories)
    ledger = stage.ledger(folder) if stage.disk.is_folder(folder) and not is_new else None
    if name not in _NOT_ALIASES and f"git {name}" not in command.within:
        known = (ledger.work.settings if ledger else {}) | stage.git_aliases | settings
        if alias := known.get(f"alias.{name.lower()}"):
            return _run_alias(alias, options, command, stage)
    is_throwaway = is_new or (stage.checkout.is_temporary(folder) and not stage.checkout.work_at(folder))
    if not is_throwaway or "--global" in arguments:
        hooks.check(name, arguments, settings, command, stage)
    if ledger is None:
        return None
    return _SUBCOMMANDS.get(name, lambda call: None)(Call(name, arguments, folder, command, stage, ledger))


def _folder(options: Options, command: Command, stage: Stage) -> str:
    git_dir = options.value("--git-dir") or command.variables.get("GIT_DIR", "")
    work_tree = options.value("--work-tree") or command.variables.get("GIT_WORK_TREE", "")
    folder = command.folder
    for name in (*options.values("-C"), work_tree or git_dir.rstrip("/").removesuffix(".git")):
        folder = stage.disk.locate(folder, name, follow=True)
    return folder


def _new_root(arguments: list[str], folder: str, stage: Stage) -> str:
    return stage.disk.locate(folder, "".join(Options(arguments, "-b --initial-branch").operands[:1]))


def _run_alias(alias: str, options: Options, command: Command, stage: Stage) -> str | None:
    name, *arguments = options.operands
    start = command.words[: -len(options.operands)]
    line = alias[1:] if alias.startswith("!") else f"{' '.join(map(_quoted, start))} {alias}"
    words = ("sh", "-c", f'{line} "$@"', name, *arguments)
    return stage.shell.run_command(command._replace(words=words, within=(*command.within, f"git {name}")))


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"
