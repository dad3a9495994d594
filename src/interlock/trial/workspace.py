"""The repository in which an agent works on a case: one commit, the project's packages, and no way to the answer."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import interlock
from interlock.git import compare
from interlock.git.command import STAND_IN_IDENTITY, Git, detached_environment
from interlock.git.export import Export
from interlock.git.repository import Repository
from interlock.git.snapshots import Stored
from interlock.git.status import SUBMODULE
from interlock.policy.settings import POLICY_FILE
from interlock.runner.confinement import hiding_prefix, sealed_prefix
from interlock.runner.dependencies import copy_dependencies
from interlock.runner.environment import is_inside, redirect_imports
from interlock.runner.mirror import remove
from interlock.runner.process import CommandOutcome, run_command
from interlock.trial.commits import CommitCase
from interlock.trial.confinement import can_confine, places_of_answers, read_only_without_answers
from interlock.trial.fingerprint import files_under

AGENT_FILES = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".claude", ".codex", ".mcp.json", POLICY_FILE, ".interlock")
"""The project's own are taken out, so that the harness alone decides what the agent is told."""
_TOOLCHAIN_PATHS = ("PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")


class CaseWorkspace:
    """Under bubblewrap it is shown in the checkout's place, so whatever names the checkout gets it instead."""

    def __init__(self, case: CommitCase, harness: Path, scratch: Path, wire: Callable[[Repository], object]) -> None:
        """`wire` sets up the gates, and is called if the harness has a policy."""
        self._origin, self._scratch = Repository.at(case.checkout), scratch
        self._root, self._pristine = scratch / case.repo.replace("/", "-") / "files", scratch.parent / "pristine"
        self.place = Path(self._origin.root) if can_confine() else self._root
        """The path by which the agent knows it."""
        self.home = scratch / "agent"
        """For the agent's settings, caches and transcripts."""
        (self.home / "tmp").mkdir(parents=True)
        self._not_graded = [*AGENT_FILES, *(path.relative_to(harness).as_posix() for path in files_under(harness))]
        self._check_out(case.base, harness)
        repository = Repository.at(str(self._root))
        if (self._root / POLICY_FILE).exists():
            wire(repository)
        self._commit()
        copy_dependencies(self._origin, repository, known_as=str(self.place))

    def can_nest_a_sandbox(self) -> bool:
        """Return whether an agent's own sandbox would start in this one. Inside Seatbelt or Landlock, none does."""
        return can_confine() and not self.run(["bwrap", "--unshare-user", "--ro-bind", "/", "/", "true"], {}, 30).status

    def run(self, words: Sequence[str], variables: Mapping[str, str], seconds: float) -> CommandOutcome:
        """Run the agent."""
        inherited = {name: value for name, value in detached_environment().items() if not name.startswith("INTERLOCK_")}
        own = {f"XDG_{kind}_HOME": str(self.home / kind.lower()) for kind in ("CACHE", "CONFIG", "STATE")}
        environment = inherited | own | {"TMPDIR": str(self.home / "tmp"), "PWD": str(self.place)} | dict(variables)
        if can_confine():
            words = [*self._bubblewrap(), *words]
        else:
            words, environment = [*self._hiding(), *words], self._redirected(environment)
        return run_command(words, cwd=self._root, timeout=seconds, environment=environment)

    def changed_files(self, worktree: Path | None) -> dict[str, bytes | None]:
        """Return what the agent changed, here or in a worktree that it made. Its own `.git` could run anything."""
        root = worktree or self._root
        remove(root / ".git")
        shutil.move(self._pristine, root / ".git")
        comparison = compare.working_tree(Repository.at(str(root)), "HEAD")
        paths = (path for path in comparison.paths if not any(is_inside(path, each) for each in self._not_graded))
        return {path: comparison.new.read(path) for path in paths}

    def _check_out(self, base: str, harness: Path) -> None:
        export = Export(self._origin)
        files = export.files(Stored(self._origin.git, self._origin.commit(base)))
        self._root.mkdir(parents=True)
        export.check_out({path: file for path, file in files.items() if file.mode != SUBMODULE}, self._root.parent)
        for name in AGENT_FILES:
            remove(self._root / name)
        for path in files_under(harness):
            target = self._root / path.relative_to(harness)
            target.parent.mkdir(parents=True, exist_ok=True)
            remove(target)
            shutil.copy(path, target)
        git = Git(str(self._root))
        git.output("init", "--quiet", "--initial-branch=main", "--template=")
        (self._root / ".git/info").mkdir()  # an old .gitignore may not know of today's packages
        (self._root / ".git/info/exclude").write_bytes(
            os.fsencode("".join(f"/{path}\n" for path in export.unversioned))
        )
        settings = {"core.hooksPath": ".git/hooks", "commit.gpgSign": "false", "maintenance.auto": "false"}
        for name, value in (settings | {"user.name": "Trial", "user.email": "trial@example.com"}).items():
            git.output("config", name, value)

    def _commit(self) -> None:
        git = Git(str(self._root)).with_variables(**STAND_IN_IDENTITY)
        git.output("add", "--all", "--force")
        git.output("-c", "core.hooksPath=/dev/null", "commit", "--quiet", "--allow-empty", "--message=Start")
        shutil.copytree(self._root / ".git", self._pristine, ignore=shutil.ignore_patterns("hooks", "interlock"))

    def _bubblewrap(self) -> list[str]:
        words = read_only_without_answers(self._origin)
        words += ["--bind", str(self._scratch), str(self._scratch), "--bind", str(self._root), str(self.place)]
        return [*words, "--chdir", str(self.place), "--"]

    def _hiding(self) -> list[str]:
        own = [Path(sys.prefix), Path(interlock.__file__).parent]
        hiding = hiding_prefix([*places_of_answers(self._origin), self._pristine], own, self._scratch)
        return sealed_prefix(hiding, {self._scratch: True, Path("/tmp"): True}, True, self._scratch) or hiding

    def _redirected(self, environment: dict[str, str]) -> dict[str, str]:
        """Return the variables with the checkout's toolchains and imports led to the workspace."""
        checkout = self._origin.root
        for name in environment.keys() & _TOOLCHAIN_PATHS:
            entries = environment[name].split(os.pathsep)
            moved = (str(self._root) + each[len(checkout) :] if is_inside(each, checkout) else each for each in entries)
            environment[name] = os.pathsep.join(moved)
        return redirect_imports(environment, [Path(checkout)], self._root, self.home / "imports")
