"""Where the agent's code runs: with few variables, a throw-away HOME, and under bubblewrap or Seatbelt if it can."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from interlock.agent.coding.credentials import credential_paths
from interlock.agent.coding.environment import (
    allowed_variables,
    as_git_config,
    environment_replaced,
    git_sandbox_variables,
    moved_import_paths,
    own_variables,
    readable_git_settings,
)
from interlock.agent.coding.mounts import CONTROL_FILES, SYSTEM, Mounts, alternates, find_toolchains, is_inside
from interlock.git.worktree import Worktree
from interlock.model.errors import InterlockError
from interlock.model.text import shorten
from interlock.runner.confinement import hiding_prefix, sealed_prefix
from interlock.runner.environment import redirect_imports
from interlock.runner.isolated import possible_slots
from interlock.runner.mirror import remove
from interlock.runner.process import CommandOutcome, run_command


@dataclass(frozen=True)
class Access:
    """What the user grants the agent's commands beyond the defaults."""

    network: bool = False
    variables: Sequence[str] = ()
    paths: Sequence[Path] = ()

    def __post_init__(self) -> None:
        for name in self.variables:
            if name not in os.environ:
                problem = f"the variable {name.partition('=')[0]} cannot be passed: it is not set"
                raise InterlockError(problem, "Export it, and give --pass-env its name alone.")
        for path in self.paths:
            if not path.exists():
                raise InterlockError(f"commands cannot be allowed to read {path}: it does not exist")


class Sandbox:
    """Confines the agent's code. `words` go before every command that may run it, and hold only inside `active`."""

    def __init__(self, worktree: Worktree, directory: Path, access: Access) -> None:
        """Set it up in `directory`, the run's own."""
        if os.name == "nt":
            raise InterlockError("the agent's commands cannot be confined on Windows", "Run it under WSL.")
        self._worktree, self._directory = worktree, directory
        self._root = Path(worktree.repository.root)
        self._checkouts = [Path(checkout) for checkout in worktree.other_checkouts()]
        self._settings = worktree.settings()
        self.scratch, self._tmp = directory / "scratch", directory / "tmp"
        remove(self.scratch)  # an earlier process's agent may have left links where this one writes
        self._tmp.mkdir(exist_ok=True)
        self._variables = allowed_variables(os.environ, access.variables)
        self._variables |= moved_import_paths(self._variables, self._checkouts, self._root, self.scratch / "packages")
        self._own = {name: value for name, value in own_variables(os.environ).items() if name not in self._variables}
        shown = self._shown_paths(access)
        self._make_home(shown)
        self.words, self.missing = self._try_bubblewrap(shown, access.network)
        self.hides_credentials = True
        if self.missing:
            self._do_without_bubblewrap(shown, access)
        self._redirected = redirect_imports(self._variables, self._checkouts, self._root, self.scratch / "imports")

    def active(self) -> AbstractContextManager[None]:
        """Take every other variable from this process, since checks, shields and git's filters inherit from it."""
        confining = git_sandbox_variables(self._settings, self.words)
        # PATH stays as it is, or interlock itself would start programs that the agent can rewrite.
        imports = {"PYTHONPATH": self._redirected["PYTHONPATH"]}
        return environment_replaced(self._own | self._variables | imports | confining)

    def run(self, command: Sequence[str], timeout: float, variables: Mapping[str, str] | None = None) -> CommandOutcome:
        """Run a command at the worktree's root, with its errors in its output."""
        environment = {**self._redirected, **(variables or {})}
        words = [*self.words, *command]
        return run_command(words, cwd=self._root, timeout=timeout, environment=environment, merge_stderr=True)

    def _unset(self) -> list[str]:
        return [*(name for name in self._own if name != "HOME"), "GIT_CONFIG_COUNT"]

    def _shown_paths(self, access: Access) -> list[Path]:
        """Return what commands need and what the user has allowed, with no path that is inside another."""
        home, hooks = Path.home(), Path(self._worktree.hooks_directory)
        found = find_toolchains(self._variables, home, Path(self._worktree.origin.root), [hooks])
        for _, key, value in self._settings:
            if key in ("core.excludesfile", "core.attributesfile"):
                found.add(self._root / os.path.expanduser(value))
        private = [home, home.resolve(), self._directory, *self._checkouts, Path("/tmp"), Path("/run")]
        needed = {
            path
            for path in found
            if not (any(directory.is_relative_to(path) for directory in private) or self._is_source(path))
        }
        needed |= {name for path in access.paths for name in (Path(os.path.abspath(path)), path.resolve())}
        return sorted(path for path in needed if needed.isdisjoint(path.parents))

    def _is_source(self, path: Path) -> bool:
        """Return whether a path is the run's own or git's, or the worktree has its own version of it."""
        real = path.resolve()
        inside = (real.relative_to(root) for root in self._checkouts if real.is_relative_to(root))
        shared = Path(self._worktree.repository.common_dir)
        return is_inside(real, [self._directory, shared]) or any((self._root / name).exists() for name in inside)

    def _make_home(self, shown: Iterable[Path]) -> None:
        """Make a HOME that holds only git's harmless settings, and links to the toolchains in the real one."""
        home = self.scratch / "home"
        home.mkdir(parents=True)
        settings = readable_git_settings(self._settings, "system", "global", "command")
        (home / ".gitconfig").write_bytes(os.fsencode(as_git_config(settings)))
        for path in shown:
            if path.is_relative_to(Path.home()) and not (link := home / path.relative_to(Path.home())).exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(path)

    def _private_directories(self, shown: Sequence[Path]) -> list[Path]:
        """Return the user's home and checkouts, of which commands get only what is shown."""
        checkouts = [path for path in self._checkouts if not is_inside(path, shown)]
        return [path for path in (Path.home().resolve(), *checkouts) if path not in (Path("/"), *SYSTEM)]

    def _do_without_bubblewrap(self, shown: Sequence[Path], access: Access) -> None:
        allowed = [path.resolve() for path in access.paths]
        in_shown = [file for path in shown for file in path.glob(".env*") if not file.is_dir()]
        credentials = [path for path in credential_paths(self._worktree) if not is_inside(path.resolve(), allowed)]
        private = [path for path in self._private_directories(shown) if not is_inside(path, allowed)]
        shared = Path(self._worktree.repository.common_dir)
        own = [self._root, self.scratch, self._tmp, *possible_slots(str(self._root))]
        readable = [*shown, *own, shared, *alternates(shared / "objects")]
        hiding = hiding_prefix([*private, *in_shown, *credentials], readable, self._directory)
        if sealed := sealed_prefix(hiding, self._writable(), access.network, self._directory):
            hiding, self.missing = sealed, ""
        unset = [word for name in self._unset() for word in ("-u", name)]
        self.words = [*hiding, "/usr/bin/env", *unset, f"HOME={self.scratch / 'home'}", f"TMPDIR={self._tmp}"]
        self.hides_credentials = bool(hiding)

    def _writable(self) -> dict[Path, bool]:
        """Return where commands may write under Seatbelt, and where not. It cannot give them a /tmp of their own."""
        git_dir, shared = Path(self._worktree.repository.git_dir), Path(self._worktree.repository.common_dir)
        control = [self._root / ".git", *(git_dir / name for name in (*CONTROL_FILES, "config.worktree"))]
        kept = [Path.home(), *self._checkouts, shared, self._directory, *control]
        own = [self._root, git_dir, self.scratch, self._tmp]
        return dict.fromkeys(kept, False) | dict.fromkeys(own, True)

    def _try_bubblewrap(self, shown: Sequence[Path], network: bool) -> tuple[list[str], str]:
        """Return the words that start bubblewrap, or else why it cannot be used."""
        program = shutil.which("bwrap")
        if program is None:
            return [], "bubblewrap (bwrap) is not installed"
        words = [program, "--die-with-parent", "--unshare-all", "--cap-drop", "ALL", *["--share-net"] * network]
        words += ["--dev", "/dev", "--proc", "/proc", *self._mounts(shown)]
        words += [word for name in self._unset() for word in ("--unsetenv", name)]
        words += ["--setenv", "HOME", str(self.scratch / "home"), "--setenv", "TMPDIR", "/tmp", "--"]
        probe = run_command([*words, "true"], cwd=self._root, timeout=30, merge_stderr=True)
        return ([], f"bubblewrap does not work here ({shorten(probe.stdout, 160)})") if probe.status else (words, "")

    def _mounts(self, shown: Sequence[Path]) -> list[str]:
        blank, config = self._directory / "blank", self._directory / "gitconfig"
        blank.touch()
        config.write_bytes(os.fsencode(as_git_config(readable_git_settings(self._settings, "local", "worktree"))))
        home = Path.home().resolve()
        checkouts = [path for path in self._checkouts if not is_inside(path, shown)]
        mounts = Mounts(blank)
        mounts.show_system()
        mounts.show_toolchains(shown, self._private_directories(shown))
        mounts.add("--bind", Path("/tmp"), self._tmp)
        mounts.add("--bind", self.scratch)
        mounts.show_worktree(self._worktree.repository, config)
        for checkout in checkouts:
            mounts.link_to_worktree(checkout, self._root)
        # A write to the user's checkout must fail, and not vanish.
        sealed = [path for path in checkouts if not home.is_relative_to(path)]
        return mounts.words() + [word for path in sealed for word in ("--remount-ro", str(path))]
