"""The file system that bubblewrap shows a command: nothing but the system, the toolchains and the worktree.

A toolchain is never shown whole, since many keep a login beside their programs, as ~/.cargo and ~/.docker do.
"""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import interlock
from interlock.agent.coding.environment import DATA_PATHS, IMPORT_PATHS, TOOLCHAIN_HOMES
from interlock.git.repository import Repository

# What git reads in the directory that all worktrees share. Its settings and other worktrees' state are left out.
_SHARED_GIT_FILES = ("HEAD", "objects", "packed-refs", "reftable", "shallow", "info", "hooks", "lfs/objects")
# What tells git where the repository and the branch are, and the gates' own state.
CONTROL_FILES = ("commondir", "gitdir", "HEAD", "interlock")
_SYSTEM_LOGINS = [Path("/etc", name) for name in ("environment", "gitconfig", "pip.conf", "npmrc")]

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


class Mounts:
    """Collects mounts in any order, and gives them to bubblewrap with each directory before what is inside it."""

    def __init__(self, blank: Path) -> None:
        """Start with no mounts. `blank` is an empty file, to be shown in place of a hidden one."""
        self._blank = blank
        self._mounts: dict[Path, list[str]] = {}

    def add(self, option: str, path: Path, source: Path | None = None) -> None:
        self._mounts[path] = [option, str(source or path), str(path)]

    def hide(self, path: Path) -> None:
        if path.is_dir():
            self._mounts[path] = ["--tmpfs", str(path)]
        elif path.is_file():
            self.add("--ro-bind", path, self._blank)

    def words(self) -> list[str]:
        return [word for path in sorted(self._mounts) for word in self._mounts[path]]

    def show_system(self) -> None:
        """Show the system's directories, less what only some users may read of its settings."""
        for path in (*SYSTEM, Path("/etc/resolv.conf").resolve()):
            self.add("--ro-bind-try", path)
        self.hide(Path("/var/tmp"))
        for path in (*_SYSTEM_LOGINS, *_private_files(Path("/etc"))):
            if not path.is_symlink():
                self.hide(path)

    def show_toolchains(self, paths: Iterable[Path], hidden: Sequence[Path]) -> None:
        """Hide these directories but for the `paths`. One that is a project still hides its `.env` and `.git`."""
        for directory in hidden:
            self.hide(directory)
        for path in paths:
            if is_inside(path, hidden) or not is_inside(path, SYSTEM):
                self.add("--ro-bind-try", path)
                for private in (*path.glob(".env*"), *path.glob(".git")):
                    if not private.is_symlink():
                        self.hide(private)

    def show_worktree(self, repository: Repository, config: Path) -> None:
        """Let commands write the worktree and its index, and read history. `config` stands in for git's settings."""
        root, git_dir, shared = Path(repository.root), Path(repository.git_dir), Path(repository.common_dir)
        self.hide(shared)
        refs = [path for path in (shared / "refs").iterdir() if path.is_dir()]  # so not the user's stash
        for path in (*(shared / name for name in _SHARED_GIT_FILES), *refs, *alternates(shared / "objects")):
            self.add("--ro-bind-try", path)
        self.add("--ro-bind", shared / "config", config)
        self.add("--bind", root)
        self.add("--bind", git_dir)
        for path in (root / ".git", *(git_dir / name for name in CONTROL_FILES)):
            self.add("--ro-bind-try", path)
        (git_dir / "config.worktree").touch()  # or a command could write settings that git obeys outside
        self.hide(git_dir / "config.worktree")

    def link_to_worktree(self, checkout: Path, worktree: Path) -> None:
        """Fill a hidden checkout with links to the worktree, so that whatever still names it gets the new code."""
        for entry in worktree.iterdir():
            path = checkout / entry.name
            if entry.name == ".git" or path in self._mounts:
                continue
            if not any(mount.is_relative_to(path) for mount in self._mounts):
                self.add("--symlink", path, entry)
            elif entry.is_dir():
                self.link_to_worktree(path, entry)


def _private_files(directory: Path) -> Iterator[Path]:
    """Yield what this user may read in a directory, and others may not."""
    for entry in list(os.scandir(directory)):
        if entry.is_symlink() or not os.access(entry, os.R_OK):
            continue
        if not entry.stat().st_mode & stat.S_IROTH:
            yield Path(entry)
        elif entry.is_dir():
            yield from _private_files(Path(entry))


def alternates(objects: Path) -> Iterator[Path]:
    """Yield the object directories that a clone made with `--shared` or `--reference` borrows from."""
    listing = objects / "info/alternates"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        yield (borrowed := (objects / line).resolve())
        yield from alternates(borrowed)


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
