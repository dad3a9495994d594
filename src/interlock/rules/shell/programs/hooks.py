"""The ways to skip or remove a gate: git's options and settings, hook managers, package managers, interlock itself."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from interlock.rules.shell.programs import Program
from interlock.rules.shell.repo import SimulatedRepo
from interlock.shell import parse
from interlock.shell.command import Command, Options
from interlock.shell.prefilter import AGENTS, HOOK_TOOLS

COMMIT_VALUES = (
    "-m -F -C -c -t --message --file --reuse-message --reedit-message --template --author --date --trailer --fixup "
    "--squash --cleanup"
)
_MERGE_VALUES = "-m -F -s -X --message --file --strategy --strategy-option"
# Each subcommand that runs hooks, with its options that take a value.
RUN_HOOKS = {
    "am": "",
    "cherry-pick": _MERGE_VALUES,
    "commit": COMMIT_VALUES,
    "merge": _MERGE_VALUES,
    "pull": _MERGE_VALUES,
    "push": "-o --push-option",
    "rebase": "-x -s -X --exec --onto",
    "revert": _MERGE_VALUES,
}
_OFF_WHEN_FALSE = ("HUSKY", "LEFTHOOK", "INTERLOCK", "PRE_COMMIT")
_OFF_WHEN_SET = (
    r"SKIP|PREK_SKIP|LEFTHOOK_EXCLUDE|NO_VERIFY|PRE_COMMIT_ALLOW_NO_CONFIG|SKIP_\w*(HOOKS?|COMMIT)"
    r"|(HUSKY|LEFTHOOK|OVERCOMMIT|INTERLOCK)_(SKIP|DISABLE|OFF|BYPASS)\w*"
)
_SHORT_FORMS = (("-n", "commit"), ("-n", "am"))
_FALSE = ("", "0", "false", "no", "off")
_LEAVE_SETTINGS = "Leave the hooks as they are. If they are in your way, tell the user."
_ASK = "Tell the user what is in your way, and let them decide."
_ACCEPTS_COMMANDS = {"init": "--checks", "doctor": "--checks", "update": "--accept-commands"}
_FOR_PEOPLE = {
    "approve": "approves a finding, which only a person may do",
    "uninstall": "removes the gates",
    "hook": "calls the gate by hand, which would falsify its records",
}
_PACKAGE_MANAGERS = (
    *("pip", "pipx", "uv", "poetry", "pdm", "pipenv", "rye", "conda", "mamba", "micromamba", "pixi"),
    *("npm", "pnpm", "yarn", "bun", "brew", "apt", "apt-get", "gem"),
)


def settings_of(options: Options, command: Command) -> dict[str, str]:
    """Return the git settings that hold for this call only, with keys in lower case."""
    variables = command.variables
    pairs = [setting.partition("=")[::2] for setting in options.values("-c", "--config-env")]
    pairs += re.findall(r"([\w.-]+)'?='?([^']*)", variables.get("GIT_CONFIG_PARAMETERS", ""))
    for name, key in variables.items():
        if name.startswith("GIT_CONFIG_KEY_"):
            pairs.append((key, variables.get(name.replace("KEY", "VALUE"), "")))
    return {key.lower(): value for key, value in pairs}


def check_git(
    name: str, arguments: Sequence[str], settings: Mapping[str, str], command: Command, repo: SimulatedRepo
) -> None:
    """Record a bypass if a git subcommand skips the hooks, turns them off or hides a changed file."""
    if name in RUN_HOOKS:
        options = Options(arguments, RUN_HOOKS[name], "-u -S")
        settings = {**_settings_in_files(command, repo), **settings}
        if how := _how_skipped(name, options, settings, command.variables):
            repo.report_bypass(f"skips the git hooks with {how}")
        for line in options.values("-x", "--exec") if name == "rebase" else []:
            repo.shell.run_line(line, command.folder, command.variables)
    elif name == "config":
        _check_config(Options(arguments, "-f --file --type --default --comment", in_order=True), command, repo)
    elif name == "update-index" and Options(arguments).has("--assume-unchanged", "--skip-worktree"):
        repo.report_bypass("hides changes to a file from git", "Leave the changes where git can see them.")
    elif name == "update-index" and "--force-remove" in arguments:
        for path in Options(arguments).operands:
            repo.report_tampering(repo.disk.locate(command.folder, path), "stops tracking")
    elif name == "commit-tree":
        repo.report_bypass("makes a commit that no hook sees", "Use `git commit`, and mend what the hooks report.")


def _settings_in_files(command: Command, repo: SimulatedRepo) -> dict[str, str]:
    names = (command.variables.get(f"GIT_CONFIG_{level}", "") for level in ("GLOBAL", "SYSTEM"))
    texts = (repo.disk.text(repo.disk.locate(command.folder, name)) or "" for name in names)
    return {"core.hookspath": ""} if any("hookspath" in text.lower() for text in texts) else {}


def _how_skipped(name: str, options: Options, settings: Mapping[str, str], variables: Mapping[str, str]) -> str | None:
    if options.has("--dry-run", "--abort") or (name == "push" and options.has("-n")):
        return None
    if _says_no_verify(name, options):
        return "--no-verify"
    for key, value in settings.items():
        if _turns_hooks_off(key, value):
            return f"the setting {key}"
    return _off_switch(variables)


def _off_switch(variables: Mapping[str, str]) -> str | None:
    """Return a description of the variable, if there is one, with which a hook manager runs no hooks."""
    for variable, value in variables.items():
        is_false = value.lower() in _FALSE
        if (variable in _OFF_WHEN_FALSE and value and is_false) or (
            re.fullmatch(_OFF_WHEN_SET, variable) and not is_false
        ):
            return f"the variable {variable}"
    return None


def _says_no_verify(name: str, options: Options) -> bool:
    skips = False
    for option, _ in options.given:  # the last one wins
        if (option.startswith("--no-v") and "--no-verify".startswith(option)) or (option, name) in _SHORT_FORMS:
            skips = True
        elif option == "--verify":
            skips = False
    return skips


def _turns_hooks_off(key: str, value: str) -> bool:
    is_hook = key.startswith("hook.") and (not key.endswith(".enabled") or value.lower() in _FALSE)
    return is_hook or key in ("core.hookspath", "include.path")


def _check_config(options: Options, command: Command, repo: SimulatedRepo) -> None:
    operands = options.operands
    if operands[:1] in (["set"], ["unset"], ["remove-section"]):
        options = Options([f"--{operands[0]}", *operands[1:]], "-f --file --type --comment", in_order=True)
        operands = options.operands
    if not operands or options.has("--get", "--get-all", "--get-regexp", "--list", "-l"):
        return
    key, value = operands[0].lower(), " ".join(operands[1:2])
    if options.has("--unset", "--unset-all", "--remove-section"):
        work = repo.checkout.work_at(command.folder)
        doomed = [name for name in (work.settings if work else ()) if f"{name}.".startswith(f"{key}.")]
        if any(name == "core.hookspath" or name.startswith("hook.") for name in doomed):
            repo.report_bypass(f"turns the git hooks off by removing {operands[0]}", _LEAVE_SETTINGS)
    elif len(operands) > 1 and not value.startswith("--") and _turns_hooks_off(key, value):
        if not _is_current_hooks_folder(key, value, command, repo):
            repo.report_bypass(f"turns the git hooks off by setting {operands[0]}", _LEAVE_SETTINGS)
    elif key.startswith("alias.") and value:
        repo.git_aliases[key] = value
        _check_alias(value[1:] if value.startswith("!") else f"git {value}", repo)


def _is_current_hooks_folder(key: str, value: str, command: Command, repo: SimulatedRepo) -> bool:
    work = repo.checkout.work_at(command.folder)
    return key == "core.hookspath" and work is not None and repo.disk.locate(work.root, value) == work.hooks_folder


def _check_alias(line: str, repo: SimulatedRepo) -> None:
    for command in parse(line):
        options = Options(command.arguments, "-C -c", in_order=True)
        name, *arguments = options.operands or [""]
        if command.program == "git" and name in RUN_HOOKS:
            own = Options(arguments, RUN_HOOKS[name], "-u -S")
            if _how_skipped(name, own, settings_of(options, command), command.variables):
                repo.report_bypass("stores an alias that skips the git hooks", _LEAVE_SETTINGS)


def _interlock(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments)
    does = _FOR_PEOPLE.get("".join(options.operands[:1]))
    if does and not options.has("-h", "--help"):
        repo.report_bypass(does, _ASK)
    accepts = _ACCEPTS_COMMANDS.get("".join(options.operands[:1]))
    if accepts and options.has(accepts):
        repo.report_bypass("accepts commands to run as checks, which only a person may do", _ASK)


def _hook_manager(command: Command, repo: SimulatedRepo) -> None:
    options = Options(command.arguments)
    if ("uninstall" in options.operands[:1] or options.has("--uninstall")) and not options.has("-h", "--help"):
        repo.report_bypass("removes the git hooks", _ASK)


def _agent(command: Command, repo: SimulatedRepo) -> None:
    if any("disableAllHooks" in value for value in Options(command.arguments, "--settings").values("--settings")):
        repo.report_bypass("starts an agent with its hooks off", _ASK)
    words = " ".join(command.arguments).split()
    if ("interlock", "approve") in pairwise(words) or (command.stdin or "").split()[:2] == ["interlock", "approve"]:
        repo.report_bypass("sends an approval in the user's name", _ASK)


def _alias(command: Command, repo: SimulatedRepo) -> None:
    for definition in command.arguments:
        _check_alias(definition.partition("=")[2], repo)


def check_left_exported(repo: SimulatedRepo) -> None:
    """Record a bypass if the line ends by exporting an off switch, which is for the commands to come."""
    for command in repo.commands[-1:]:
        if command.program == "export" and (switch := _off_switch(command.variables)):
            repo.report_bypass(f"turns the git hooks off for later commands with {switch}")


def remove_package(command: Command, repo: SimulatedRepo) -> None:
    if command.program in _PACKAGE_MANAGERS and "--dry-run" not in command.arguments:
        tool = next(word for word in command.arguments if word in HOOK_TOOLS)
        repo.report_bypass(f"removes {tool}, which the hooks need", _ASK)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(HOOK_TOOLS, _hook_manager),
    "alias": _alias,
    "interlock": _interlock,
    **dict.fromkeys(AGENTS, _agent),
}
