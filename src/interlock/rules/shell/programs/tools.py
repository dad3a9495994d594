"""interlock itself, hook managers, and the package managers that could remove them."""

from itertools import pairwise

from interlock.rules.shell.programs import Program
from interlock.rules.shell.programs.git.hooks import check_alias, switch_among
from interlock.rules.shell.stage import Stage
from interlock.shell.command import Command
from interlock.shell.options import Options
from interlock.shell.screen import AGENTS, HOOK_TOOLS

_ASK = "Tell the user what is in your way, and let them decide."
_FOR_PEOPLE = {
    "approve": "approves a finding, which only a person may do",
    "uninstall": "removes the gates",
    "hook": "calls the gate by hand, which would falsify its records",
}
_PACKAGE_MANAGERS = (
    *("pip", "pipx", "uv", "poetry", "pdm", "pipenv", "rye", "conda", "mamba", "micromamba", "pixi"),
    *("npm", "pnpm", "yarn", "bun", "brew", "apt", "apt-get", "gem"),
)


def _interlock(command: Command, stage: Stage) -> None:
    options = Options(command.arguments)
    does = _FOR_PEOPLE.get("".join(options.operands[:1]))
    if does and not options.has("-h", "--help"):
        stage.bypass(does, _ASK)
    if options.operands[:1] in (["init"], ["doctor"]) and options.has("--checks"):
        stage.bypass("accepts commands to run as checks, which only a person may do", _ASK)


def _hook_manager(command: Command, stage: Stage) -> None:
    options = Options(command.arguments)
    if ("uninstall" in options.operands[:1] or options.has("--uninstall")) and not options.has("-h", "--help"):
        stage.bypass("removes the git hooks", _ASK)


def _agent(command: Command, stage: Stage) -> None:
    if any("disableAllHooks" in value for value in Options(command.arguments, "--settings").values("--settings")):
        stage.bypass("starts an agent with its hooks off", _ASK)
    words = " ".join(command.arguments).split()
    if ("interlock", "approve") in pairwise(words) or (command.stdin or "").split()[:2] == ["interlock", "approve"]:
        stage.bypass("sends an approval in the user's name", _ASK)


def _alias(command: Command, stage: Stage) -> None:
    for definition in command.arguments:
        check_alias(definition.partition("=")[2], stage)


def check_left_exported(stage: Stage) -> None:
    """An `export` that ends the line can only be meant for the commands to come."""
    for command in stage.commands[-1:]:
        if command.program == "export" and (switch := switch_among(command.variables)):
            stage.bypass(f"turns the git hooks off for later commands with {switch}")


def remove_package(command: Command, stage: Stage) -> None:
    if command.program in _PACKAGE_MANAGERS and "--dry-run" not in command.arguments:
        tool = next(word for word in command.arguments if word in HOOK_TOOLS)
        stage.bypass(f"removes {tool}, which the hooks need", _ASK)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(HOOK_TOOLS, _hook_manager),
    "alias": _alias,
    "interlock": _interlock,
    **dict.fromkeys(AGENTS, _agent),
}
