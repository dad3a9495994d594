"""Keeps a proposer's command from reading the cases and writing to the grader, where bubblewrap works."""

import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from interlock.gates.process import run_command

# Everything else stays as it is: the command needs its own settings, and the network to reach its model.
_BUBBLEWRAP = ("bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL")


@cache
def is_available() -> bool:
    return bool(shutil.which("bwrap")) and run_command([*_BUBBLEWRAP, "true"], cwd="/", timeout=30).status == 0


def confined(command: str, read_only: Iterable[Path], hidden: Iterable[Path]) -> str | list[str]:
    if not is_available():
        return command
    words = list(_BUBBLEWRAP)
    for path in map(Path.resolve, read_only):
        words += ["--ro-bind", str(path), str(path)]
    for path in map(Path.resolve, hidden):
        words += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
    return [*words, "/bin/sh", "-c", command]
