"""Runs a command in a throw-away copy of one side of a change, so that what it writes is not the user's."""

import filecmp
import os
import re
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from interlock.gates.occasion import Occasion
from interlock.gates.running.lending import Lender
from interlock.gates.running.virtualenvs import with_python_redirected
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Snapshot
from interlock.repo.export import export, unversioned_paths
from interlock.repo.git import detached_environment
from interlock.runner.process import Outcome, run_command

_PREFIX = "interlock-copy-"
_ABANDONED_SECONDS = 6 * 3600
_POETRY_SECONDS = 30
_MANIFEST = r"(^|/)(pyproject\.toml|setup\.(py|cfg)|package\.json|Makefile)$|requirements.*\.txt$|[.-]lock(\.\w+)?$"


def run_in_copy(command: str, snapshot: Snapshot, seconds: float, occasion: Occasion) -> Outcome:
    """In the output, a path into the copy is relative to its root."""
    checkout = Path(occasion.repository.root).resolve()
    _remove_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        copy = scratch / "copy" / (checkout.name.removesuffix(".git") or "project")
        lender = Lender(checkout, copy)
        try:
            copy.mkdir(parents=True)
            _keep_times(checkout, copy, export(occasion.repository, snapshot, copy))
            lender.lend(unversioned_paths(occasion.repository))
            environment = with_python_redirected(_environment(checkout, copy, occasion), lender, scratch)
        except OSError as error:
            hint = "Check the space and the permissions there, or set TMPDIR."
            raise InterlockError(f"cannot copy the project to {scratch.parent}: {error}", hint) from error
        words = [*_opened_to(scratch, occasion.sandbox), "/bin/sh", "-c", command]
        outcome = run_command(words, cwd=copy, timeout=seconds, environment=environment, merge_stderr=True)
    return outcome._replace(stdout=outcome.stdout.replace(f"{copy}/", "").replace(str(scratch), "…"))


def _environment(checkout: Path, copy: Path, occasion: Occasion) -> dict[str, str]:
    """Nothing is set that changes what a program prints, such as NO_COLOR: the project's tests may depend on it."""
    variables = detached_environment() | {"PWD": str(copy)}
    if (checkout / "target/CACHEDIR.TAG").exists():
        variables["CARGO_TARGET_DIR"] = str(checkout / "target/interlock")  # so that dependencies are built once
    if (checkout / "poetry.lock").exists() and not (copy / ".venv").exists():
        # Poetry finds its environment by the project's path, so in the copy it would make an empty one.
        words = [*occasion.sandbox, "poetry", "env", "info", "--path", "--no-plugins"]
        if (found := run_command(words, cwd=checkout, timeout=_POETRY_SECONDS)).status == 0:
            variables["VIRTUAL_ENV"] = found.stdout.strip()
    return variables


def _opened_to(folder: Path, sandbox: Sequence[str]) -> Sequence[str]:
    """Under bubblewrap a command has a /tmp of its own, and would not see the copy."""
    if not sandbox or os.path.basename(sandbox[0]) != "bwrap":
        return sandbox
    options = sandbox[:-1] if sandbox[-1] == "--" else sandbox
    return [*options, "--bind", str(folder), str(folder), "--"]


def _keep_times(checkout: Path, copy: Path, paths: list[str]) -> None:
    """An unchanged manifest must not look new, or `make` would reinstall. Source must, or a compiler could skip it."""
    for path in (path for path in paths if re.search(_MANIFEST, path)):
        original, file = checkout / path, copy / path
        if file.is_file() and not file.is_symlink() and original.is_file() and filecmp.cmp(original, file):
            os.utime(file, ns=(original.stat().st_atime_ns, original.stat().st_mtime_ns))


def _remove_abandoned() -> None:
    """A copy outlives an interlock that was killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.lstat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder)
