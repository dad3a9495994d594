"""Runs the repository's git hooks in the sandbox: for a new worktree, and around each commit of the agent's work."""

import os
import shutil
import tempfile
from pathlib import Path

from interlock.agent.coding.sandbox import Sandbox
from interlock.git.command import GitError
from interlock.git.history import Commit
from interlock.git.worktree import Worktree

HOOK_SECONDS = 1800


def commit_with_hooks(worktree: Worktree, sandbox: Sandbox, message: str) -> Commit:
    """Commit what is staged, as the hooks leave it. A hook that refuses raises `GitError`."""
    with tempfile.TemporaryDirectory(dir=sandbox.scratch, ignore_cleanup_errors=True) as directory:
        hooks = _Hooks(worktree, sandbox, Path(directory))
        file = Path(directory, "COMMIT_EDITMSG")
        file.write_bytes(f"{message.rstrip()}\n".encode(errors="replace"))
        for hook in (["pre-commit"], ["prepare-commit-msg", str(file), "message"], ["commit-msg", str(file)]):
            if failure := hooks.run(*hook):
                raise GitError(failure)
        if file.is_symlink():  # it could name a file that the sandbox hides
            raise GitError("a git hook replaced the commit message with a link")
        worktree.stage_files_of(hooks.index)
        commit = worktree.commit(file.read_bytes())
        hooks.run("post-commit")  # as in git, it cannot fail the commit
    return commit


def run_post_checkout(worktree: Worktree, sandbox: Sandbox) -> str | None:
    """Run the hook that git runs in a new worktree. Return why it failed, or None."""
    with tempfile.TemporaryDirectory(dir=sandbox.scratch, ignore_cleanup_errors=True) as directory:
        hooks = _Hooks(worktree, sandbox, Path(directory))
        return hooks.run("post-checkout", "0" * len(worktree.base), worktree.base, "1")


class _Hooks:
    """Under bubblewrap the user's objects are read-only, so hooks stage to an index and objects of their own."""

    def __init__(self, worktree: Worktree, sandbox: Sandbox, scratch: Path) -> None:
        self._directory, self._sandbox = worktree.hooks_directory, sandbox
        self.index = shutil.copy2(f"{worktree.repository.git_dir}/index", str(scratch))
        self._variables = {"GIT_EDITOR": ":", "GIT_INDEX_FILE": self.index}
        if not sandbox.missing:
            alternates = scratch / "objects/info/alternates"
            alternates.parent.mkdir(parents=True)
            alternates.write_bytes(os.fsencode(f"{worktree.repository.common_dir}/objects\n"))
            self._variables["GIT_OBJECT_DIRECTORY"] = str(scratch / "objects")

    def run(self, name: str, *arguments: str) -> str | None:
        """Run a hook, if the repository has it. Return why it failed, or None."""
        hook = os.path.join(self._directory, name)
        if not os.access(hook, os.X_OK):
            return None
        done = self._sandbox.run([hook, *arguments], HOOK_SECONDS, self._variables)
        if done.ending == "timeout":
            return f"The repository's {name} hook did not end in {HOOK_SECONDS} seconds.\n{done.stdout}"
        return f"The repository's {name} hook exited with {done.status}.\n{done.stdout}" if done.status else None
