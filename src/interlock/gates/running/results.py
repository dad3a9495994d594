"""Runs a command on a snapshot, and remembers the result by content."""

import os
import re
import time
from contextlib import suppress
from typing import Any, NamedTuple

from interlock.gates.occasion import Occasion
from interlock.gates.running.output import FailedTest, complaints, failed_tests, plain
from interlock.gates.state import State
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Snapshot
from interlock.model.verdict import Skipped
from interlock.runner.isolated import IsolatedCopy
from interlock.runner.process import Outcome

_RESULTS = "results.json"
_MAX_RESULTS = 50
_MAX_LISTED = 1000
_PASS_SECONDS = 24 * 3600
_FAILURE_SECONDS = 15 * 60  # its cause may lie outside the files, such as a database that was down
_MISSING = r"(?m)^\S*python[\d.]*: No module named \S+$|^make.*\] Error 127$|^error: Failed to spawn: .*"


class Result(NamedTuple):
    status: int
    tests: list[FailedTest]
    complaints: list[str]
    some_ran: bool
    """The runner counted tests that passed, or that it was told to leave out."""
    left_out: tuple[Skipped, ...] = ()
    """What the checkout has and the command's copy did not."""

    @property
    def has_loaded(self) -> bool:
        return all(test.name for test in self.tests) if self.tests else self.some_ran

    def had_failed(self, test: FailedTest) -> bool:
        """By itself, or along with its whole file."""
        return any(old.path == test.path and old.name in (test.name, "") for old in self.tests)


PASSED = Result(0, [], [], some_ran=True)


def result_of(command: str, snapshot: Snapshot, seconds: float, occasion: Occasion) -> Result:
    """Raises where the command gave no answer: it ran out of time, or its program is missing."""
    state = State.of(occasion.repository)
    with IsolatedCopy(occasion.repository, occasion.sandbox) as copy:
        key = copy.fingerprint(command, snapshot)
        if known := _remembered(state).get(key):
            status, tests, lines, some_ran = known["result"]
            return Result(status, [FailedTest(*test) for test in tests], lines, some_ran, copy.left_out)
        result = _parse(command, seconds, copy.run(command, snapshot, seconds), occasion.repository.root)
    with suppress(OSError), state.locked():  # remembering only saves time
        stored = (result.status, result.tests, result.complaints, result.some_ran)
        results = _remembered(state) | {key: {"time": time.time(), "result": stored}}
        state.save(_RESULTS, {"runs": dict(list(results.items())[-_MAX_RESULTS:])})
    return result._replace(left_out=copy.left_out)


def _parse(command: str, seconds: float, outcome: Outcome, root: str) -> Result:
    if outcome.ending == "timeout":
        hint = "Find what hangs, or allow it more time."
        raise InterlockError(f"`{command}` did not end in {seconds:g} seconds", hint)
    if outcome.status == 0:
        return PASSED
    output = plain(outcome.stdout)
    tests, lines = failed_tests(output)[:_MAX_LISTED], complaints(output)[:_MAX_LISTED]
    if not tests and (outcome.ending == "missing" or re.search(_MISSING, output)):
        raise InterlockError(f"`{command}` could not start: {' '.join(lines[-2:])}", _how_to_install(root))
    if not tests and "Could not find an activated virtualenv" in output:
        hint = "Use a virtual environment, or install before the check and not in it."
        raise InterlockError(f"`{command}` would install a scratch copy into your own Python", hint)
    some_ran = re.search(r"\b[1-9]\d* (passed|passing|skipped|deselected)", output) is not None
    return Result(outcome.status, tests, lines, some_ran)


def _how_to_install(root: str) -> str:
    if os.path.exists(f"{root}/package.json") and not os.path.exists(f"{root}/node_modules"):
        return "This worktree has no node_modules, since git does not bring ignored files. Install the packages in it."
    return "Install it, or put it on PATH."


def _remembered(state: State) -> dict[str, dict[str, Any]]:
    try:
        results = state.load(_RESULTS).get("runs", {})
    except InterlockError:  # the next result replaces a damaged file
        return {}
    return {
        key: known
        for key, known in results.items()
        if time.time() - known["time"] < (_FAILURE_SECONDS if known["result"][0] else _PASS_SECONDS)
    }
