"""The tools that run a program: the shell, searches and commits."""

import shutil
from typing import Annotated

from pydantic import Field

from interlock.agent.coding.committing import commit_with_hooks
from interlock.agent.coding.files import Files
from interlock.agent.coding.sandbox import Sandbox
from interlock.agent.tools import ToolError
from interlock.git.command import GitError
from interlock.git.worktree import Worktree
from interlock.lookup.callers import find_callers
from interlock.lookup.result import Lookup
from interlock.lookup.symbols import find_symbol


class Commands:
    def __init__(self, worktree: Worktree, files: Files, sandbox: Sandbox) -> None:
        self._worktree, self._files, self._sandbox = worktree, files, sandbox
        self._root = worktree.repository.root

    def shell(self, command: str, timeout: Annotated[int, Field(ge=1, le=1800, description="Seconds.")] = 120) -> str:
        """Run a command in a new shell at the repository's root. What it leaves in the background is ended."""
        done = self._sandbox.run([shutil.which("bash") or "sh", "-c", command], timeout)
        if done.ending == "timeout":
            raise ToolError(f"Ended after {timeout} seconds.\n{done.stdout}")
        if done.status:
            raise ToolError(f"Exit status {done.status}.\n{done.stdout}")
        return done.stdout

    def search(self, pattern: str, path: str = ".") -> str:
        """Find the lines that match an extended regular expression, in a file or under a folder."""
        target = self._files.locate(path)
        if not target.exists():
            raise ToolError(f"There is no {path}.")
        try:
            return self._worktree.search(pattern, str(target.relative_to(self._root))) or "No line matches."
        except GitError as error:
            raise ToolError(error.message) from error

    def verify_symbol(self, name: str) -> str:
        """Find where a function, class or variable is defined. Use it before you rely on a name."""
        return _told(find_symbol(self._root, name))

    def find_callers(self, name: str) -> str:
        """Find what calls a function. Use it before you change or remove one."""
        return _told(find_callers(self._root, name))

    def commit(self, message: Annotated[str, Field(min_length=1)]) -> str:
        """Commit every change in the worktree to your branch."""
        if not self._worktree.has_staged():  # the commit gate has staged what it judged
            return "There is nothing to commit."
        try:
            return f"Committed {commit_with_hooks(self._worktree, self._sandbox, message).id[:12]}."
        except GitError as error:
            raise ToolError(error.message) from error


def _told(lookup: Lookup) -> str:
    if lookup.status == "error":
        raise ToolError(lookup.as_text())
    return lookup.as_text()
