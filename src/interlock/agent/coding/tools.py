"""The coding agent's tools: files inside the worktree, the shell, searches, and commits with their git hooks."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

from pydantic import Field

from interlock.agent.coding.sandbox import Sandbox
from interlock.agent.tools import ToolError
from interlock.git.command import GitError
from interlock.git.history import Commit
from interlock.git.worktree import Worktree
from interlock.lookup.callers import find_callers
from interlock.lookup.result import Lookup
from interlock.lookup.search import find_symbol
from interlock.model.text import decode, encoding_of, plural
from interlock.runner.output import without_colour

MOST_BYTES = 10_000_000
Positive = Annotated[int, Field(ge=1)]

HOOK_SECONDS = 1800


class Files:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read_file(self, path: str, first_line: Positive = 1, lines: Positive | None = None) -> str:
        """Read a text file, or some lines of it. Paths are relative to the repository's root."""
        text = decode(self._read(path))
        if "\0" in text:
            raise ToolError(f"{path} is not text.")
        every = text.split("\n")
        if first_line > len(every):
            raise ToolError(f"{path} ends before line {first_line}.")
        return "\n".join(every[first_line - 1 :][:lines])

    def write_file(self, path: str, content: str) -> str:
        """Create a file, or replace all of it."""
        return self._write(path, content.encode())

    def edit_file(self, path: str, old_string: str, new_string: str, replace_all: bool = False) -> str:
        """Replace exact text in a file. It must occur once, unless `replace_all` is set."""
        return self._write(path, self.edited(path, old_string, new_string, replace_all))

    def edited(self, path: str, old_string: str, new_string: str, replace_all: bool) -> bytes:
        """Return what the file would hold, in its own encoding and with its own line ends."""
        data = self._read(path)
        encoding = encoding_of(data)
        text = data.decode(encoding)
        if "\r\n" in text and ("\n" not in old_string or old_string not in text):
            old_string, new_string = (s.replace("\r\n", "\n").replace("\n", "\r\n") for s in (old_string, new_string))
        count = text.count(old_string) if old_string else 0
        if count == 0:
            raise ToolError(f"`old_string` is not in {path}. Read the file again and copy the text exactly.")
        if count > 1 and not replace_all:
            raise ToolError(f"`old_string` is in {path} {count} times. Give more of the text, or set `replace_all`.")
        try:
            return text.replace(old_string, new_string).encode(encoding)
        except UnicodeEncodeError as error:
            raise ToolError(f"{path} is in {encoding}, which has no {error.object[error.start]!r}.") from None

    def locate(self, path: str) -> Path:
        """Return the path that a name really leads to, through any links. It must be inside the worktree."""
        target = Path(os.path.realpath(self._root / path))
        if not target.is_relative_to(self._root):
            raise ToolError(f"{path} is outside the worktree. Give a path from the repository's root.")
        if ".git" in (part.lower() for part in target.relative_to(self._root).parts):
            raise ToolError(f"{path} belongs to git.")
        return target

    def _file(self, path: str) -> Path:
        target = self.locate(path)
        if target.exists() and not target.is_file():  # opening a named pipe would never return
            raise ToolError(f"{path} is not a file.")
        return target

    def _read(self, path: str) -> bytes:
        target = self._file(path)
        if not target.exists():
            raise ToolError(f"There is no file {path}.")
        if target.stat().st_size > MOST_BYTES:
            raise ToolError(f"{path} is too large to open. Use `search` or `shell`.")
        return target.read_bytes()

    def _write(self, path: str, data: bytes) -> str:
        target = self._file(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        return f"Wrote {plural(len(data), 'byte')} to {path}."


class Commands:
    def __init__(self, worktree: Worktree, files: Files, sandbox: Sandbox) -> None:
        self._worktree, self._files, self._sandbox = worktree, files, sandbox
        self._root = worktree.repository.root

    def shell(self, command: str, timeout: Annotated[int, Field(ge=1, le=1800, description="Seconds.")] = 120) -> str:
        """Run a command in a new shell at the repository's root. What it leaves in the background is ended."""
        done = self._sandbox.run([shutil.which("bash") or "sh", "-c", command], timeout)
        output = without_colour(done.stdout)
        if done.ending == "timeout":
            raise ToolError(f"Ended after {timeout} seconds.\n{output}")
        if done.status:
            raise ToolError(f"Exit status {done.status}.\n{output}")
        return output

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
    """Runs git's hooks.

    Under bubblewrap the user's objects are read-only, so they get an index and objects of their own.
    """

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
