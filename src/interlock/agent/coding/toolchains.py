"""Finds the files outside the system's directories that commands need: toolchains, and installed packages.

A toolchain is never taken whole, since many keep a login beside their programs, as ~/.cargo and ~/.docker do.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import interlock
from interlock.agent.coding.environment import DATA_PATHS, IMPORT_PATHS, TOOLCHAIN_HOMES

_SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /etc /sys /nix /snap /var/lib/gems"
SYSTEM = [Path(name) for name in _SYSTEM.split()]
_PROGRAM_DIRECTORIES = ("bin", "sbin", "shims", "condabin")
# What a toolchain's directory holds of programs, libraries and packages.
_PARTS = """
    bin sbin lib lib64 libexec include share pyvenv.cfg conda-meta ssl/cacert.pem ssl/cert.pem Cellar opt
    boot jmods release conf/security conf/logging conf/logging.properties conf/net.properties
    shims versions version plugins pyenv.d rbenv.d installs candidates alias nvm.sh tools/image tools/user
    toolchains settings.toml registry git pkg gems specifications extensions repository caches wrapper
"""
_HOME_TOOLCHAINS = ".cargo .rustup .pyenv .nvm .volta .asdf .rbenv .sdkman .m2 .gradle go .local/share/mise"
_HOME_DATA = """
    .local/lib .local/share/uv/python .local/share/virtualenvs .cache/pypoetry/virtualenvs .cache/pre-commit
    .cache/node/corepack .cache/ms-playwright .nuget/packages .tool-versions .config/git/ignore .config/git/attributes
    Library/Python Library/Caches/pypoetry/virtualenvs Library/Caches/ms-playwright
"""


def find_toolchains(variables: Mapping[str, str], home: Path, checkout: Path, programs: Iterable[Path]) -> set[Path]:
    """Return the paths that commands need. `programs` are more directories of programs than those on PATH."""
    finder = _Finder([Path("/"), home, home / ".local", checkout])
    for directory in (*_paths(variables, "PATH"), *programs):
        finder.add_programs(directory)
    virtualenvs = [settings.parent for depth in ("*", "*/*") for settings in checkout.glob(f"{depth}/pyvenv.cfg")]
    defaults = [home / name for name in _HOME_TOOLCHAINS.split()]
    for prefix in (*_paths(variables, TOOLCHAIN_HOMES), *virtualenvs, *defaults, Path(sys.prefix)):
        finder.add_toolchain(prefix)
    own_source = Path(interlock.__file__).parent  # for the git hook that `interlock init` installs
    data = [home / name for name in _HOME_DATA.split()]
    for path in (*_paths(variables, IMPORT_PATHS + DATA_PATHS), *data, own_source):
        finder.add(path)
    return finder.found


def is_inside(path: Path, directories: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, directories))


def _paths(variables: Mapping[str, str], names: str) -> list[Path]:
    entries = (entry for name in names.split() for entry in variables.get(name, "").split(os.pathsep))
    return [Path(os.path.normpath(entry)) for entry in entries if os.path.isabs(entry)]


class _Finder:
    def __init__(self, not_toolchains: list[Path]) -> None:
        self.found: set[Path] = set()
        self._not_toolchains = not_toolchains  # although each may have a `bin`
        self._seen: set[Path] = set()

    def add(self, path: Path) -> None:
        """Add a path under its own name and its real one. A package brings the others that are installed with it."""
        for name in (path, Path(os.path.realpath(path))) if os.path.exists(path) else ():
            self.found.add(next((parent for parent in reversed(name.parents) if parent.name == "node_modules"), name))

    def add_programs(self, directory: Path) -> None:
        """Add a directory of programs, the toolchain around it, and whatever its links lead to."""
        if directory in self._seen:
            return
        self._seen.add(directory)
        self.add(directory)
        if directory.name in _PROGRAM_DIRECTORIES:
            self.add_toolchain(directory.parent)
        with suppress(OSError):  # PATH often names what is not there
            for entry in list(os.scandir(directory)):
                if entry.is_symlink():
                    self._add_target(Path(entry.path))

    def add_toolchain(self, prefix: Path) -> None:
        if prefix in self._seen or prefix in self._not_toolchains:
            return
        self._seen.add(prefix)
        is_go = os.path.isdir(prefix / "pkg/tool")  # which compiles its library from the source beside it
        for part in [prefix] if is_go else [prefix / name for name in _PARTS.split()]:
            self.add(part)
        self.add_programs(prefix / "bin")
        if os.path.isfile(prefix / "pyvenv.cfg"):
            for base in re.findall(r"(?m)^home *= *(/.*)", (prefix / "pyvenv.cfg").read_text(errors="replace")):
                self.add_programs(Path(base))
        for source in _editable_sources(prefix):
            self.add(source)

    def _add_target(self, link: Path) -> None:
        target = Path(os.path.normpath(link.parent.resolve() / link.readlink()))
        if target.parent.name in _PROGRAM_DIRECTORIES:
            self.add_programs(target.parent)
        elif os.path.isfile(target):
            self.add(target)
            if target.is_symlink():
                self._add_target(target)


def _editable_sources(prefix: Path) -> Iterator[Path]:
    """Yield the directories that editable installs import from, by path file or by setuptools' finder."""
    for pattern in ("*.pth", "__editable__*finder.py"):
        for file in prefix.glob(f"lib/python*/site-packages/{pattern}"):
            yield from map(Path, re.findall(r"(?m)(?:^|: ')(/[^'\n]+)", file.read_text(errors="replace")))
