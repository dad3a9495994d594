"""Runs a command on a snapshot, and remembers the result by content."""

import hashlib
import json
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from interlock.gates.occasion import Occasion
from interlock.gates.running.output import FailedTest, complaints, failed_tests, plain
from interlock.gates.running.scratch import run_in_copy
from interlock.gates.state import State
from interlock.model.errors import InterlockError
from interlock.model.secrets import mask
from interlock.model.snapshot import Snapshot
from interlock.policy.wiring import APPROVALS_FOLDER
from interlock.repo.export import entries_of

_RESULTS = "results.json"
_MAX_RESULTS = 50
_MAX_LISTED = 1000
_PASS_SECONDS = 24 * 3600
_FAILURE_SECONDS = 15 * 60  # its cause may lie outside the files, such as a database that was down
_INSTALLED = ("node_modules", ".env", ".venv/lib/*/site-packages", "venv/lib/*/site-packages")
_MISSING = r"(?m)^\S*python[\d.]*: No module named \S+$|^make.*\] Error 127$|^error: Failed to spawn: .*"


class Result(NamedTuple):
    status: int
    tests: list[FailedTest]
    complaints: list[str]
    some_ran: bool
    """The runner counted tests that passed, or that it was told to leave out."""

    @property
    def has_loaded(self) -> bool:
        return all(test.name for test in self.tests) if self.tests else self.some_ran

    def had_failed(self, test: FailedTest) -> bool:
        """By itself, or along with its whole file."""
        return any(old.path == test.path and old.name in (test.name, "") for old in self.tests)


PASSED = Result(0, [], [], some_ran=True)


def result_of(command: str, snapshot: Snapshot, seconds: float, occasion: Occasion) -> Result:
    """Raises where the command gave no answer: it ran out of time, or its program is missing."""
    state, key = State.of(occasion.repository), _key(command, snapshot, occasion)
    if known := _remembered(state).get(key):
        status, tests, lines, some_ran = known["result"]
        return Result(status, [FailedTest(*test) for test in tests], lines, some_ran)
    result = _run(command, snapshot, seconds, occasion)
    with suppress(OSError), state.locked():  # remembering only saves time
        results = _remembered(state) | {key: {"time": time.time(), "result": result}}
        state.save(_RESULTS, {"results": dict(list(results.items())[-_MAX_RESULTS:])})
    return result


def _run(command: str, snapshot: Snapshot, seconds: float, occasion: Occasion) -> Result:
    outcome = run_in_copy(command, snapshot, seconds, occasion)
    if outcome.ending == "timeout":
        hint = "Find what hangs, or allow it more time."
        raise InterlockError(f"`{command}` did not end in {seconds:g} seconds", hint)
    if outcome.status == 0:
        return PASSED
    output = mask(plain(outcome.stdout))
    tests, lines = failed_tests(output)[:_MAX_LISTED], complaints(output)[:_MAX_LISTED]
    if not tests and (outcome.ending == "missing" or re.search(_MISSING, output)):
        raise InterlockError(f"`{command}` could not start: {' '.join(lines[-2:])}", "Install it, or put it on PATH.")
    if not tests and "Could not find an activated virtualenv" in output:
        hint = "Use a virtual environment, or install before the check and not in it."
        raise InterlockError(f"`{command}` would install a scratch copy into your own Python", hint)
    some_ran = re.search(r"\b[1-9]\d* (passed|passing|skipped|deselected)", output) is not None
    return Result(outcome.status, tests, lines, some_ran)


def _key(command: str, snapshot: Snapshot, occasion: Occasion) -> str:
    """The files, and a sign of what is installed, so that mending the environment is noticed too."""
    root, entries = Path(occasion.repository.root), entries_of(occasion.repository, snapshot)
    files = sorted(entry for entry in entries.items() if not entry[0].startswith(f"{APPROVALS_FOLDER}/"))
    places = [place for above in ("", "*/") for pattern in _INSTALLED for place in root.glob(above + pattern)]
    if program := shutil.which(command.split()[0]):
        places += [Path(program), *Path(program).parent.parent.glob("lib/*/site-packages")]
    installed = [(str(place), place.lstat().st_mtime_ns) for place in places]
    return hashlib.sha256(json.dumps([command, files, installed, bool(occasion.sandbox)]).encode()).hexdigest()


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
