"""Bubblewrap's words for the code that a trial runs: a proposer, an agent, and the tests of an agent's work."""

import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import interlock
from interlock.git.export import Export
from interlock.git.repository import Repository
from interlock.runner.isolated import possible_slots
from interlock.runner.process import run_command
from interlock.trial.fingerprint import STATE_FOLDER

# Everything else stays as it is: a command needs its own settings, and the network to reach its model.
BUBBLEWRAP = ("bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL")


@cache
def can_confine() -> bool:
    return bool(shutil.which("bwrap")) and run_command([*BUBBLEWRAP, "true"], cwd="/", timeout=30).status == 0


def places_of_answers(origin: Repository) -> list[Path]:
    """Return the places that hold a repository's later commits, a copy of one, or other runs' results."""
    places = [*map(Path, Export(origin).worktrees()), Path(origin.common_dir), *possible_slots(origin.root)]
    return sorted(path for path in (*places, Path(STATE_FOLDER).resolve()) if path.exists())


def read_only_without_answers(origin: Repository) -> list[str]:
    """Return the start of a command that can write only a /tmp of its own, and finds the checkout empty."""
    words = ["bwrap", "--die-with-parent", "--unshare-pid", "--cap-drop", "ALL", "--ro-bind", "/", "/"]
    words += ["--cap-add", "CAP_SETFCAP"] if Path("/proc/self").stat().st_uid == 0 else []  # root needs it to nest
    words += ["--dev", "/dev", "--proc", "/proc", *_own_temporary_directories()]
    return words + [word for path in places_of_answers(origin) for word in ("--tmpfs", str(path))]


def _own_temporary_directories() -> list[str]:
    """Return mounts that hide other runs' work, and keep only those temporary directories that hold a toolchain."""
    needed = [*os.get_exec_path(), sys.prefix, sys.base_prefix, interlock.__file__, os.path.expanduser("~")]
    words = []
    for top in sorted({Path("/tmp").resolve(), Path(tempfile.gettempdir()).resolve()}):
        inside = (path.relative_to(top).parts for each in needed if top in (path := Path(each).resolve()).parents)
        words += ["--tmpfs", str(top)]
        for name in sorted({parts[0] for parts in inside}):
            words += ["--ro-bind-try", str(top / name), str(top / name)]
    return words
