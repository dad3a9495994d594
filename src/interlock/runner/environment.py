"""The environment of a command that runs in a copy."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from interlock.git.command import detached_environment
from interlock.runner.inventory import read_text
from interlock.runner.process import run_command
from interlock.runner.redirect import VIRTUALENV_VARIABLES, is_virtualenv, redirect_imports
from interlock.runner.relocation import Relocation

_POETRY_SECONDS = 30
_SEARCH_PATHS = ("PATH", "PYTHONPATH", *VIRTUALENV_VARIABLES)
# These would let git or Cargo in the copy write where the user's own do.
_SHARED_STORES = ("GIT_ALTERNATE_OBJECT_DIRECTORIES", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR")
# What only tells an agent's hook, git's hook and a terminal apart.
_OF_THE_CALLER = r"""(?x)
    _ | PWD | OLDPWD | SHLVL | SHELL | PS\d | COLUMNS | LINES | (COLOR)?TERM | (NO|FORCE)_COLOR | LS_?COLORS | \w*PAGER
  | EDITOR | VISUAL | WINDOWID | STY | GPG_TTY | AI_AGENT | AGENT | CLAUDECODE | OPENCODE | PRE_COMMIT | HUSKY
  | LEFTHOOK | TMUX | COREPACK_ENABLE_AUTO_PIN | NoDefaultCurrentDirectoryInExePath
  | (GIT|SSH|TERM|ITERM|TMUX|VSCODE|XDG_SESSION|PRE_COMMIT|LEFTHOOK|INTERLOCK)_\w+
  | (CLAUDE|CODEX|CURSOR|GEMINI|COPILOT|OPENCODE)_\w+
"""


def users_environment(checkout: Path, sandbox: Sequence[str]) -> dict[str, str]:
    """Return the variables with which the user would run a command in the checkout."""
    variables = detached_environment()
    if "PRE_COMMIT" in variables and Path(sys.prefix).name.startswith("py_env-"):
        # pre-commit activates the environment that it made for interlock, whose `python` is not the project's.
        variables["PATH"] = ":".join(each for each in os.get_exec_path() if Path(each).parent != Path(sys.prefix))
        variables.pop("VIRTUAL_ENV", None)
    if (checkout / "poetry.lock").exists() and not (checkout / ".venv").exists():
        # Poetry finds its environment by the project's path, so in the copy it would make an empty one.
        words = [*sandbox, "poetry", "env", "info", "--path", "--no-plugins"]
        if (found := run_command(words, cwd=checkout, timeout=_POETRY_SECONDS, environment=variables)).status == 0:
            variables["VIRTUAL_ENV"] = found.stdout.strip()
    return variables


def telling_variables(variables: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the variables on which a command's result may depend, whoever calls the gate."""
    telling = {name: value for name, value in variables.items() if not re.fullmatch(_OF_THE_CALLER, name)}
    searched = (each for each in os.get_exec_path(variables) if not each.endswith("/git-core"))  # git adds it for hooks
    return sorted((telling | {"PATH": ":".join(dict.fromkeys(searched))}).items())


def active_virtualenvs(variables: Mapping[str, str]) -> list[str]:
    """Return those that are activated, and the one whose `python` is on PATH unless it is only interlock's own."""
    found = [variables[name] for name in VIRTUALENV_VARIABLES if name in variables]
    python = shutil.which("python", path=variables.get("PATH"))
    if python and (prefix := Path(python).parent.parent).resolve() != Path(sys.prefix).resolve():
        found.append(str(prefix))
    return [each for each in found if os.path.isabs(each) and is_virtualenv(each)]


def installed_programs(command: str, variables: Mapping[str, str]) -> list[str]:
    """Return a sign of what is installed outside the copy, so that mending the environment is noticed."""
    names = {*command.split()[:1], "python", "python3"}
    programs = {Path(found) for name in names if (found := shutil.which(name, path=variables.get("PATH")))}
    prefixes = {*(program.parent.parent for program in programs), *map(Path, active_virtualenvs(variables))}
    packages = {directory for prefix in prefixes for directory in prefix.glob("lib/*/site-packages")}
    listed = [
        f"{directory}/{name}" for directory in packages for name in os.listdir(directory) if name != "__pycache__"
    ]
    return sorted([*(f"{program} {program.lstat().st_mtime_ns}" for program in programs), *listed])


def environment_in_copy(
    variables: Mapping[str, str], relocation: Relocation, worktrees: Iterable[str], scratch: Path
) -> dict[str, str]:
    """Return the user's variables, pointed at the copy.

    Nothing is set that changes what a program prints, such as NO_COLOR: the project's tests may depend on it.
    """
    moved = {name: relocation.text(value) for name, value in variables.items() if name not in _SHARED_STORES}
    for name in variables.keys() & _SEARCH_PATHS:  # another worktree's packages may have no counterpart
        moved[name] = ":".join(relocation.path(each, from_other_worktrees=False) for each in variables[name].split(":"))
    moved["PWD"] = relocation.copy
    moved["PYTHONDONTWRITEBYTECODE"] = "1"
    moved["PIP_REQUIRE_VIRTUALENV"] = "1"  # a system or conda Python is not copied
    if is_virtualenv(f"{relocation.copy}/.venv"):
        moved["UV_NO_SYNC"] = "1"  # uv would take the moved project for a new one, and install it at each run
    if _has_shared_cargo_target(variables, relocation.copy):
        moved["CARGO_TARGET_DIR"] = f"{relocation.copy}/target"
    return redirect_imports(moved, map(Path, worktrees), Path(relocation.copy), scratch)


def _has_shared_cargo_target(variables: Mapping[str, str], copy: str) -> bool:
    """Whether Cargo's settings send builds out of the copy: the user's own do, or the project's by an absolute path."""
    home = variables.get("CARGO_HOME") or os.path.expanduser("~/.cargo")
    settings = ((home, r"target-dir\s*="), (f"{copy}/.cargo", r"""target-dir\s*=\s*["']/"""))
    return any(
        re.search(rf"(?m)^[^#\n]*{setting}", read_text(str(file)))
        for directory, setting in settings
        for file in (Path(directory, "config.toml"), Path(directory, "config"))
        if file.is_file()
    )
