"""Where the agent's commands run: without the API key, and under bubblewrap if that works here."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from interlock.agent.hooks import AfterHook
from interlock.agent.messages import ToolCall, ToolResult
from interlock.model.text import shorten
from interlock.repo.repository import Repository
from interlock.runner.process import run_command

KEY_VARIABLES = r"(ANTHROPIC|OPENAI)_.*|.*_API_KEY"
SHORTEST_KEY = 12  # a placeholder such as "none" also occurs in values that are no secret
TMP = Path("/tmp")
# What tells git where the repository and the branch are, and the gates' own state.
CONTROL_FILES = ("commondir", "gitdir", "HEAD", "config.worktree", "interlock")


class Sandbox(NamedTuple):
    words: tuple[str, ...]  # to put before a command; none if there is no sandbox
    missing: str = ""  # why not


def bubblewrap(repository: Repository, scratch: Path, *, network: bool) -> Sandbox:
    """A command may read the machine, and write only to the worktree, its index and a /tmp of the run's own."""
    program = shutil.which("bwrap")
    if program is None:
        return Sandbox((), "bubblewrap (bwrap) is not installed")
    scratch.mkdir()
    root, git_dir = Path(repository.root), Path(repository.git_dir)
    words = [program, "--die-with-parent", "--unshare-all", "--cap-drop", "ALL", *(["--share-net"] if network else [])]
    words += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", str(scratch), str(TMP)]
    words += _mounts("--ro-bind-try", *_needed_from_tmp(repository))
    words += _mounts("--bind", root, git_dir)
    words += _mounts("--ro-bind-try", root / ".git", *(git_dir / name for name in CONTROL_FILES))
    words += ["--setenv", "TMPDIR", str(TMP), "--setenv", "XDG_CACHE_HOME", str(TMP / ".cache"), "--"]
    probe = run_command([*words, "true"], cwd=root, timeout=30, merge_stderr=True)
    if probe.status:
        return Sandbox((), f"bubblewrap does not work here ({shorten(probe.stdout, 160)})")
    return Sandbox(tuple(words))


def _mounts(option: str, *paths: Path) -> list[str]:
    return [word for path in paths for word in (option, str(path), str(path))]


def _needed_from_tmp(repository: Repository) -> list[Path]:
    """The folders that the private /tmp would hide, and that hold the repository or a program."""
    needed = map(Path, (repository.common_dir, sys.prefix, *os.get_exec_path()))
    return sorted({TMP / path.relative_to(TMP).parts[0] for path in needed if TMP in path.parents})


@contextmanager
def keys_withheld() -> Iterator[list[str]]:
    """Take the API keys out of this process's environment, and give their values.

    Checks and git hooks run the agent's code too, so it would not be enough to clean the shell tool's environment.
    """
    original = dict(os.environ)
    keys = [value for name, value in original.items() if name.endswith("_API_KEY") and len(value) >= SHORTEST_KEY]
    for name, value in original.items():
        if re.fullmatch(KEY_VARIABLES, name) or any(key in value for key in keys):
            del os.environ[name]
    # The first tells `interlock approve` that no person is here. The second keeps bytecode out of the commits.
    os.environ.update(AI_AGENT="interlock", PYTHONDONTWRITEBYTECODE="1")
    try:
        yield keys
    finally:
        os.environ.clear()
        os.environ.update(original)


def hiding(keys: list[str]) -> AfterHook:
    """A key may also lie in a file that a command can read. It must not reach the journal from there."""

    def hide_keys(_call: ToolCall, result: ToolResult) -> ToolResult:
        for key in keys:
            result = replace(result, content=result.content.replace(key, "[secret]"))
        return result

    return hide_keys
