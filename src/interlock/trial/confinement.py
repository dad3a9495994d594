"""Keeps a proposer's command from reading the cases and writing to the grader, where bubblewrap works."""

import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from interlock.runner.process import run_command

# Everything else stays as it is: the command needs its own settings, and the network to reach its model.
_BUBBLEWRAP = ("bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL")


@cache
def is_available() -> bool:
    return bool(shutil.which("bwrap")) and run_command([*_BUBBLEWRAP, "true"], cwd="/", timeout=30).status == 0


def confined(command: str, read_only: Iterable[Path], hidden: Iterable[Path]) -> str | list[str]:
    if not is_available():
        return command
    words, hidden = list(_BUBBLEWRAP), _outermost(hidden)
    for path in _outermost([*read_only, *hidden]):
        words += ["--ro-bind", str(path), str(path)]
    for path in hidden:
        words += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
    return [*words, "/bin/sh", "-c", command]


def _outermost(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for all that it holds, since bubblewrap takes only so many mounts."""
    resolved = set(map(Path.resolve, paths))
    return sorted(path for path in resolved if resolved.isdisjoint(path.parents))
