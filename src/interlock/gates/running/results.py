"""Runs a command on a snapshot, and remembers the result by content."""

import hashlib
import json
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from interlock.gates.occasion import Occasion
from interlock.gates.process import run_command
from interlock.gates.running.output import FailedTest, failed_tests, gist
from interlock.gates.running.scratch import scratch_copy, variables_for
from interlock.gates.state import State
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.snapshot import Overlay, Snapshot
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.repo.export import entries_of
from interlock.repo.git import detached_environment
from interlock.repo.repository import Repository
from interlock.repo.snapshots import Disk

_RESULTS = "results.json"
_MAX_RESULTS = 100
_MAX_TESTS = 500
_PASS_SECONDS = 24 * 3600
_FAILURE_SECONDS = 15 * 60  # its cause may lie outside the files, such as a database that was down
_INSTALLED = ("node_modules", ".env", ".venv/lib/*/site-packages", "venv/lib/*/site-packages")
_MISSING = r"(?m)^\S*python[\d.]*: No module named \S+$|^make.*\] Error 127$"
_PLAIN_OUTPUT = {"NO_COLOR": "1", "COLUMNS": "250", "PYTHONDONTWRITEBYTECODE": "1"}


class Result(NamedTuple):
    status: int
    tests: list[FailedTest]
    gist: list[str]
    some_passed: bool


def result_of(command: str, snapshot: Snapshot, seconds: float, occasion: Occasion) -> Result:
    """Raises where the command gave no answer: it ran out of time, or its program is missing."""
    state, key = State.of(occasion.repository), _key(command, snapshot, occasion.repository)
    if known := _remembered(state).get(key):
        status, tests, lines, some_passed = known["result"]
        return Result(status, [FailedTest(*test) for test in tests], lines, some_passed)
    result = _run(command, snapshot, seconds, occasion)
    with suppress(OSError), state.locked():  # remembering only saves time
        results = _remembered(state) | {key: {"time": time.time(), "result": result}}
        state.save(_RESULTS, {"results": dict(list(results.items())[-_MAX_RESULTS:])})
    return result


def _run(command: str, snapshot: Snapshot, seconds: float, occasion: Occasion) -> Result:
    checkout = Path(occasion.repository.root)
    if _is_the_disk(snapshot):
        return _run_in(checkout, {}, command, seconds, occasion)
    with scratch_copy(snapshot, occasion) as copy:
        return _run_in(copy, variables_for(checkout, copy), command, seconds, occasion)


def _is_the_disk(snapshot: Snapshot) -> bool:
    if isinstance(snapshot, Overlay) and snapshot.under and not snapshot.files:
        return _is_the_disk(snapshot.under)
    return isinstance(snapshot, Disk)


def _run_in(folder: Path, variables: dict[str, str], command: str, seconds: float, occasion: Occasion) -> Result:
    with TemporaryDirectory(prefix="interlock-") as cache:
        pytest_options = f"{os.environ.get('PYTEST_ADDOPTS', '')} -o 'cache_dir={cache}'"
        environment = detached_environment() | _PLAIN_OUTPUT | variables | {"PYTEST_ADDOPTS": pytest_options}
        words = [*occasion.sandbox, "/bin/sh", "-c", command]
        outcome = run_command(words, cwd=folder, timeout=seconds, environment=environment, merge_stderr=True)
    output = mask(outcome.stdout.replace(f"{folder}/", ""))
    if outcome.ending == "timeout":
        raise InterlockError(
            f"`{command}` did not end in {seconds:g} seconds", "Find what hangs, or allow it more time."
        )
    if outcome.status == 0:
        return Result(0, [], [], True)
    tests = failed_tests(output)[:_MAX_TESTS]
    if not tests and (outcome.ending == "missing" or re.search(_MISSING, output)):
        raise InterlockError(f"`{command}` could not start: {' '.join(gist(output))}", "Install it, or put it on PATH.")
    return Result(outcome.status, tests, gist(output), re.search(r"\b[1-9]\d* passed", output) is not None)


def _key(command: str, snapshot: Snapshot, repository: Repository) -> str:
    """The files, and a sign of what is installed, so that mending the environment is noticed too."""
    entries = sorted(entry for entry in entries_of(repository, snapshot).items() if APPROVALS_FOLDER not in entry[0])
    places = [place for pattern in _INSTALLED for place in Path(repository.root).glob(pattern)]
    if program := shutil.which(command.split()[0]):
        places += [Path(program), *Path(program).parent.parent.glob("lib/*/site-packages")]
    installed = [(str(place), place.lstat().st_mtime_ns) for place in places]
    return hashlib.sha256(json.dumps([command, entries, installed]).encode()).hexdigest()


def _remembered(state: State) -> dict[str, dict[str, Any]]:
    try:
        results = state.load(_RESULTS).get("results", {})
    except InterlockError:  # the next result replaces a damaged file
        return {}
    return {
        key: known
        for key, known in results.items()
        if time.time() - known["time"] < (_FAILURE_SECONDS if known["result"][0] else _PASS_SECONDS)
    }
