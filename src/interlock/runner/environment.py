"""Points a command at a copy of the project: its variables, the absolute paths in its files, and Python's imports."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from interlock.git.command import detached_environment
from interlock.model.disk_paths import portable, real_path
from interlock.runner.mirror import under
from interlock.runner.process import run_command

_POETRY_SECONDS = 30
_VIRTUALENV_VARIABLES = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", *_VIRTUALENV_VARIABLES)
# These would let git or Cargo in the copy write where the user's own do.
_SHARED_STORES = ("GIT_ALTERNATE_OBJECT_DIRECTORIES", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR")
# What only tells an agent's hook, git's hook and a terminal apart.
_CALLER_VARIABLES = r"""(?x)
    _ | PWD | OLDPWD | SHLVL | SHELL | PS\d | COLUMNS | LINES | (COLOR)?TERM | (NO|FORCE)_COLOR | LS_?COLORS | \w*PAGER
  | EDITOR | VISUAL | WINDOWID | STY | GPG_TTY | AI_AGENT | AGENT | CLAUDECODE | OPENCODE | PRE_COMMIT | HUSKY
  | LEFTHOOK | TMUX | COREPACK_ENABLE_AUTO_PIN | NoDefaultCurrentDirectoryInExePath
  | (GIT|SSH|TERM|ITERM|TMUX|VSCODE|XDG_SESSION|PRE_COMMIT|LEFTHOOK|INTERLOCK)_\w+
  | (CLAUDE|CODEX|CURSOR|GEMINI|COPILOT|OPENCODE)_\w+
"""
_PATH_CHARACTER = r"""[^\s:;,"'`=?#<>|()\[\]{}\\\x00]"""
# Not the rest of a longer path, nor a URL's host, nor the database in `postgres:///name`.
_PATH_START = rf"(?<![\w.~$}}-])(?<!:/)(?!(?<=://)/(?:(?!/){_PATH_CHARACTER})*+(?!/))"
_IN_HOME = re.compile(rf"(?<![\w.~-])(?:~|\$HOME|\$\{{HOME\}})(/{_PATH_CHARACTER}+)")
SHIM_MODULE = "interlock_redirect.py"
_SHIM = Path(__file__).with_name("shim")
_MAX_SCRIPT_BYTES = 100_000


def is_inside(path: str, directory: str) -> bool:
    return f"{path}/".startswith(f"{directory.rstrip('/')}/")


def innermost(path: str, directories: Iterable[str]) -> str | None:
    return max((directory for directory in directories if is_inside(path, directory)), key=len, default=None)


class Relocation:
    """Maps the user's absolute paths to their places in a copy.

    The copy holds each path under `root`, so `../library` and relative links lead to the same things there.
    A path in another worktree stands for the same path in the checkout, unless it was copied for its own sake.
    """

    def __init__(self, root: str, checkout: str, worktrees: Iterable[str], outside: Iterable[str]) -> None:
        self.root, self.copy = root, under(root, checkout)
        self._copied = {path: under(root, path) for path in (checkout, *outside)}
        self._places = dict.fromkeys(worktrees, self.copy) | self._copied
        self._real = cache(real_path)
        self._paths = _path_pattern(self._places)

    def text(self, text: str, *, from_other_worktrees: bool = True) -> str:
        """Return the text with each path that has a place in the copy replaced by it."""
        return self._paths.sub(lambda match: self.path(match[0], from_other_worktrees=from_other_worktrees), text)

    def home_paths(self, settings: str) -> str:
        """Return a `.env` file with each path from the home directory that has a place in the copy replaced by it."""

        def move(match: re.Match[str]) -> str:
            path = os.path.expanduser(f"~{match[1]}")
            return moved if (moved := self.path(path)) != path else match[0]

        return _IN_HOME.sub(move, settings)

    def path(self, path: str, *, from_other_worktrees: bool = True) -> str:
        if not os.path.isabs(path) or is_inside(portable(path), self.root):
            return path
        directory, name = os.path.split(path)
        for spelling in (portable(path), portable(os.path.join(self._real(directory), name)), self._real(path)):
            if place := innermost(spelling, self._places):
                is_moved = from_other_worktrees or place in self._copied
                return self._places[place] + spelling[len(place) :] if is_moved else path
        return path


def _path_pattern(places: Iterable[str]) -> re.Pattern[str]:
    """Return what finds an absolute path in a text. One in these places may have any character in that part."""
    if sys.platform == "win32":
        spelled = (re.escape(place).replace("/", r"[\\/]") for place in sorted(places, key=len, reverse=True))
        return re.compile(rf"(?i)(?<!\w)(?:{'|'.join(spelled)}){_PATH_CHARACTER}*")
    starts = sorted([*places, *(f"/{name}/" for name in os.listdir("/"))], key=len, reverse=True)
    return re.compile(f"(?=/){_PATH_START}(?:{'|'.join(map(re.escape, starts))}){_PATH_CHARACTER}*")


def users_environment(checkout: Path, sandbox: Sequence[str]) -> dict[str, str]:
    """Return the variables with which the user would run a command in the checkout."""
    variables = detached_environment()
    if "PRE_COMMIT" in variables and Path(sys.prefix).name.startswith("py_env-"):
        # pre-commit activates the environment that it made for interlock, whose `python` is not the project's.
        variables["PATH"] = os.pathsep.join(
            each for each in os.get_exec_path() if Path(each).parent != Path(sys.prefix)
        )
        variables.pop("VIRTUAL_ENV", None)
    if (checkout / "poetry.lock").exists() and not (checkout / ".venv").exists():
        # Poetry finds its environment by the project's path, so in the copy it would make an empty one.
        words = [*sandbox, "poetry", "env", "info", "--path", "--no-plugins"]
        if (found := run_command(words, cwd=checkout, timeout=_POETRY_SECONDS, environment=variables)).status == 0:
            variables["VIRTUAL_ENV"] = found.stdout.strip()
    return variables


def with_local_virtualenvs(command: str, checkout: str) -> str:
    """Return a command that names a virtual environment's programs as this system has them: in `bin` or `Scripts`."""

    def local(match: re.Match[str]) -> str:
        root = Path(checkout, match[1])
        found = (
            name for name in (match[2], "bin", "Scripts") if (root / "pyvenv.cfg").exists() and (root / name).is_dir()
        )
        return f"{match[1]}/{next(found, match[2])}/"

    return re.sub(r"(?<![\w./-])([\w.][\w./-]*)/(bin|Scripts)/", local, command)


def relevant_variables(variables: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the variables on which a command's result may depend, whoever calls the gate."""
    relevant = {name: value for name, value in variables.items() if not re.fullmatch(_CALLER_VARIABLES, name)}
    searched = (each for each in os.get_exec_path(variables) if not each.endswith("/git-core"))  # git adds it for hooks
    return sorted((relevant | {"PATH": os.pathsep.join(dict.fromkeys(searched))}).items())


def active_virtualenvs(variables: Mapping[str, str]) -> list[str]:
    """Return the activated virtual environments, and that of the `python` on PATH unless it is interlock's own."""
    found = [variables[name] for name in _VIRTUALENV_VARIABLES if name in variables]
    python = shutil.which("python", path=variables.get("PATH"))
    if python and (prefix := Path(python).parent.parent).resolve() != Path(sys.prefix).resolve():
        found.append(str(prefix))
    return [each for each in found if os.path.isabs(each) and is_virtualenv(each)]


def installed_programs(command: str, variables: Mapping[str, str]) -> list[str]:
    """List what is installed outside the copy, so that a fix to the environment invalidates cached runs."""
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
        moved[name] = os.pathsep.join(
            relocation.path(each, from_other_worktrees=False) for each in variables[name].split(os.pathsep)
        )
    moved["PWD"] = relocation.copy
    moved["PYTHONDONTWRITEBYTECODE"] = "1"
    moved["PIP_REQUIRE_VIRTUALENV"] = "1"  # a system or conda Python is not copied
    if is_virtualenv(f"{relocation.copy}/.venv"):
        moved["UV_NO_SYNC"] = "1"  # uv would take the moved project for a new one, and install it at each run
    if _has_shared_cargo_target(variables, relocation.copy):
        moved["CARGO_TARGET_DIR"] = f"{relocation.copy}/target"
    return redirect_imports(moved, map(Path, worktrees), Path(relocation.copy), scratch)


def _has_shared_cargo_target(variables: Mapping[str, str], copy: str) -> bool:
    """Return whether Cargo's settings send builds out of the copy: the user's, or the project's by an absolute path."""
    home = variables.get("CARGO_HOME") or os.path.expanduser("~/.cargo")
    settings = ((home, r"target-dir\s*="), (f"{copy}/.cargo", r"""target-dir\s*=\s*["']/"""))
    return any(
        re.search(rf"(?m)^[^#\n]*{setting}", read_text(str(file)))
        for directory, setting in settings
        for file in (Path(directory, "config.toml"), Path(directory, "config"))
        if file.is_file()
    )


def named_paths(settings: str) -> set[str]:
    """Return the paths in a `.env` file that are absolute, or start from the home directory."""
    expanded = _IN_HOME.sub(lambda match: os.path.expanduser(f"~{match[1]}"), settings)
    return {"/" + path.lstrip("/") for path in re.findall(f"{_PATH_START}/{_PATH_CHARACTER}+", expanded)}


def redirect_imports(
    environment: Mapping[str, str], sources: Iterable[Path], destination: Path, scratch: Path
) -> dict[str, str]:
    """Return `environment`, changed so that what would be imported or run from `sources` comes from `destination`.

    That covers editable installs of every style, and entries of PYTHONPATH and PATH. Installed packages stay where
    they are. `destination` may lie inside a source, and one source inside another.

    Start-up files are written to `scratch`, a directory of the caller's that the command must be able to read: under
    a sandbox with its own /tmp, bind it. It can be used again for the same sources and destination.
    """
    redirect = _Redirect(sources, destination, scratch)
    imported = [
        str(redirect.moved(Path(entry))) for entry in environment.get("PYTHONPATH", "").split(os.pathsep) if entry
    ]
    variables = {name: redirect.programs(environment[name]) for name in _VIRTUALENV_VARIABLES if name in environment}
    variables["PATH"] = os.pathsep.join(map(redirect.programs, os.get_exec_path(environment)))
    variables["PYTHONPATH"] = os.pathsep.join([str(redirect.shim), *imported])
    return {**environment, **variables}


def is_virtualenv(directory: str | Path) -> bool:
    return os.path.isfile(f"{directory}/pyvenv.cfg") and os.path.isdir(f"{directory}/bin")


def shim_module(sources: Iterable[Path], destination: Path) -> bytes:
    """Return the text of `SHIM_MODULE`, which redirects imports when it is imported."""
    call = f"\n\ninstall({[str(source.resolve()) for source in sources]!a}, {str(destination.resolve())!a})\n"
    return (_SHIM / SHIM_MODULE).read_bytes() + call.encode()


class _Redirect:
    def __init__(self, sources: Iterable[Path], destination: Path, scratch: Path) -> None:
        self.sources = [source.resolve() for source in sources]
        self.destination, self.scratch = destination.resolve(), scratch
        self.shim = scratch / "shim"
        self.shim.mkdir(parents=True, exist_ok=True)
        shutil.copy(_SHIM / "sitecustomize.py", self.shim)
        (self.shim / SHIM_MODULE).write_bytes(shim_module(self.sources, self.destination))

    def moved(self, path: Path) -> Path:
        """Return the counterpart of an absolute path in a source. Any other path, and installed packages, stay."""
        real = path.resolve()
        root = next((parent for parent in (real, *real.parents) if parent in (*self.sources, self.destination)), None)
        if not path.is_absolute() or root is None or "site-packages" in real.relative_to(root).parts:
            return path
        return self.destination / real.relative_to(root)

    def programs(self, name: str) -> str:
        """Return what to use in place of a directory on PATH, or of a virtual environment."""
        directory = Path(name)
        if not directory.is_absolute():
            return name
        if (moved := self.moved(directory)) != directory and moved.exists():
            return str(moved)
        virtualenv = directory.parent if directory.name == "bin" else directory
        if not is_virtualenv(virtualenv) or any(virtualenv.glob(f"lib/*/site-packages/{SHIM_MODULE}")):
            return name
        layer = self.scratch / "layers" / virtualenv.relative_to("/")
        if not layer.exists():
            self._layer_over(virtualenv, layer)
        return str(layer / directory.relative_to(virtualenv))

    def _layer_over(self, original: Path, layer: Path) -> None:
        """Make an empty environment that falls back on the original.

        It redirects even a command that sets its own PYTHONPATH, and `pip install` in it leaves the original alone.
        """
        (layer / "bin").mkdir(parents=True)
        for program in (original / "bin").iterdir():
            _copy_program(program, layer / "bin" / program.name, original, layer)
        for packages in original.glob("lib/*/site-packages"):
            own = layer / packages.relative_to(original)
            own.mkdir(parents=True)
            (own / SHIM_MODULE).write_bytes(shim_module(self.sources, self.destination))
            start = f"import site; site.addsitedir({str(packages)!a}); import interlock_redirect\n"
            (own / "interlock.pth").write_text(start)
        shutil.copy(original / "pyvenv.cfg", layer)
        for entry in original.iterdir():
            if not (layer / entry.name).exists():
                (layer / entry.name).symlink_to("lib" if entry.name == "lib64" else entry)


def _copy_program(program: Path, target: Path, original: Path, layer: Path) -> None:
    """Copy an entry of `bin`. A script names its environment, in its first line or, like `activate`, below."""
    if program.is_symlink() or program.name.startswith("python"):
        shutil.copy2(program, target, follow_symlinks=False)
    elif program.is_file() and program.stat().st_size <= _MAX_SCRIPT_BYTES:
        script = os.fsdecode(program.read_bytes())
        if "\0" not in script:
            spellings = "|".join(re.escape(str(directory)) for directory in (original.resolve(), original))
            script = re.sub(spellings, lambda _: str(layer), script)
        target.write_bytes(os.fsencode(script))
        shutil.copystat(program, target)
    elif program.is_file():
        target.symlink_to(program)


def read_text(path: str) -> str:
    """Return a file's text. It is empty for one that cannot be read, which the copy will not have either."""
    try:
        return as_text(Path(path).read_bytes())
    except (FileNotFoundError, PermissionError):
        return ""


def as_text(data: bytes) -> str:
    """Decode any bytes so that they can be encoded again. On Windows, `os.fsdecode` refuses all but UTF-8."""
    return data.decode(errors="surrogateescape")
