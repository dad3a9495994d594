"""Runs a project's checks on snapshots, whole or on selected test files, and caches the results."""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Literal, Protocol, Self

from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.model.snapshot import Snapshot
from interlock.model.verdict import Skipped
from interlock.model.version import VERSION
from interlock.policy.settings import CHECK_SECONDS, Table, seconds_for
from interlock.runner.environment import is_inside
from interlock.runner.isolated import IsolatedCopy
from interlock.runner.output import error_lines
from interlock.runner.probing import Probing, with_wrappers, without_early_stops
from interlock.runner.process import CommandOutcome
from interlock.runner.results import Result, Run
from interlock.runner.runners import RUNNERS
from interlock.runner.steps import CommandStep, RunnerCall, steps_of, with_steps_replaced

_MISSING = (
    r"(?m)^\S*python[\d.]*: No module named \S+$|^make.*\] Error 127$|^error: Failed to spawn: "
    r"|^Could not open input file: |^Run `bundle install` to install missing gems"
)
_NOTHING_TO_RUN = Run(0, (), "whole", (), 0.0)
_MAX_RUNS = 100
_PASS_SECONDS = 24 * 3600
_FAILURE_SECONDS = 15 * 60  # its cause may lie outside the files, such as a database that was down


class NotRunError(InterlockError):
    """A run gave no answer: it took too long, the gate's time was spent, or a program is missing."""

    def __init__(
        self, message: str, hint: str = "", cause: Literal["timeout", "budget", "missing"] = "missing"
    ) -> None:
        super().__init__(message, hint)
        self.cause = cause


class Store(Protocol):
    """A private directory with atomic writes."""

    def names(self) -> list[str]: ...

    def path(self, name: str) -> str: ...

    def read(self, name: str) -> bytes: ...

    def write(self, name: str, data: bytes) -> None: ...

    def remove(self, name: str) -> None: ...


class Suites:
    """The checks of one gate. They share one copy of the project, the cached runs and one time budget."""

    def __init__(
        self,
        repository: Repository,
        checks: Sequence[Table],
        sandbox: Sequence[str],
        store: Store,
        seconds: float | None = None,
        *,
        hides_history: bool = False,
    ) -> None:
        self._repository, self._sandbox, self._store = repository, sandbox, store
        self._hides_history = hides_history
        self._suites = [Suite(check, self) for check in checks]
        self._deadline = time.monotonic() + (seconds_for(checks) if seconds is None else seconds)
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def __iter__(self) -> Iterator["Suite"]:
        return iter(self._suites)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    @property
    def left_out(self) -> tuple[Skipped, ...]:
        """What the checkout has, and the runs so far did not."""
        return self._copy.left_out if "_copy" in vars(self) else ()

    @cached_property
    def _copy(self) -> IsolatedCopy:
        return self._exits.enter_context(IsolatedCopy(self._repository, self._sandbox, self._hides_history))

    def execute(
        self,
        check: Table,
        snapshot: Snapshot,
        steps: Sequence[CommandStep],
        replaced: Mapping[CommandStep, str],
        files: Sequence[str] | None,
        attempt: int,
        seconds: float,
    ) -> Run:
        """Return the run of a check with some steps replaced, from the cache if it has been made before."""
        kept = [step for step in steps if step not in replaced]
        wrapped = {step: text for step in kept if (text := with_wrappers(step)) != step.text}
        command, snapshot = with_steps_replaced(check["run"], snapshot, {**replaced, **wrapped})
        snapshot = without_early_stops(snapshot, _calls_in(kept))
        given = [self._copy.fingerprint(command, snapshot), files, attempt, check.get("report"), VERSION]
        key = hashlib.sha256(json.dumps(given).encode()).hexdigest()
        if known := _cached_run(self._store, key):
            return known
        spent = NotRunError("the time for checks is spent", "Give the check a longer `timeout`.", "budget")
        if not (allowed := min(seconds, self.seconds_left)):
            raise spent
        probing = Probing(self._copy.new_directory(), snapshot, _calls_in(kept), files, check.get("report", ""))
        began = time.monotonic()
        outcome = self._copy.run(command, snapshot, allowed, probing.prepare)
        if outcome.ending == "timeout":
            message, hint = (
                f"`{check['run']}` did not end in {seconds:g} seconds",
                "Find what hangs, or allow it more time.",
            )
            raise spent if allowed < seconds else NotRunError(message, hint, "timeout")
        results, report = probing.gather(self._copy.clean)
        if outcome.status and not any(result.status == "failed" for result in results):
            self._require_start(check["run"], outcome)
        said = error_lines(outcome.stdout) if outcome.status else ()
        run = Run(outcome.status, results, report, said, time.monotonic() - began)
        _cache_run(self._store, key, run)
        return run

    def _require_start(self, command: str, outcome: CommandOutcome) -> None:
        if outcome.ending == "missing" or re.search(_MISSING, outcome.stdout):
            root, hint = self._repository.root, "Install it, or put it on PATH."
            if os.path.exists(f"{root}/package.json") and not os.path.exists(f"{root}/node_modules"):
                hint = "This worktree has no node_modules, since git does not bring ignored files. "
                hint += "Install the packages in it."
            raise NotRunError(f"`{command}` could not start: {' '.join(error_lines(outcome.stdout)[-2:])}", hint)
        if "Could not find an activated virtualenv" in outcome.stdout:
            hint = "Use a virtual environment, or install before the check and not in it."
            raise NotRunError(f"`{command}` would install a scratch copy into your own Python", hint)


class Suite:
    """One `[[check]]`. Its command is resolved against each snapshot, so old tests run under old settings."""

    def __init__(self, check: Table, suites: Suites) -> None:
        self.check, self._suites = check, suites
        self.name: str = check["name"]
        self._seconds: float = check.get("timeout", CHECK_SECONDS)
        self.confirmed_run: Run | None = None
        """The whole run that the check's verdict rests on. After a flaky failure it is the second."""

    def steps(self, snapshot: Snapshot) -> list[CommandStep]:
        return steps_of(self.check["run"], Tree(snapshot))

    def runs_tests(self, snapshot: Snapshot) -> bool:
        """Return whether the command leads to a known runner, or has a `report`."""
        return "report" in self.check or bool(_calls_in(self.steps(snapshot)))

    def run(
        self, snapshot: Snapshot, files: Iterable[str] | None = None, *, attempt: int = 1, seconds: float | None = None
    ) -> Run:
        """Run the whole command, or only its tests in `files`. Raises `NotRunError` where that gives no answer.

        Each `attempt` is a run of its own. `seconds` can only shorten the check's timeout.
        """
        steps, chosen = self.steps(snapshot), None if files is None else sorted(set(files))
        dropped = [] if chosen is None else [step for step in steps if _can_be_dropped(step, chosen)]
        calls = _calls_in(step for step in steps if step not in dropped)
        if chosen is not None and not calls and (not chosen or (_calls_in(steps) and "report" not in self.check)):
            return _NOTHING_TO_RUN
        limit = self._seconds if seconds is None else min(seconds, self._seconds)
        replaced = dict.fromkeys(dropped, "true")
        return self._suites.execute(self.check, snapshot, steps, replaced, chosen, attempt, limit)

    def run_step(
        self, snapshot: Snapshot, step: CommandStep, files: Sequence[str] | None = None, *, attempt: int = 1
    ) -> Run:
        """Run one step by itself. An earlier step that it may need still runs, and its failure is ignored."""
        steps = self.steps(snapshot)
        earlier = steps[: steps.index(step)]
        replaced = {each: "true" for each in steps if each != step}
        replaced |= {each: f"{{ {each.text} || true; }} >/dev/null 2>&1" for each in earlier if _may_be_needed(each)}
        return self._suites.execute(self.check, snapshot, steps, replaced, files, attempt, self._seconds)


def _calls_in(steps: Iterable[CommandStep]) -> list[RunnerCall]:
    return [call for step in steps for call in step.calls]


def _may_be_needed(step: CommandStep) -> bool:
    return step.kind == "other" and "<<" not in step.text


def _can_be_dropped(step: CommandStep, files: Sequence[str]) -> bool:
    return step.kind != "other" and not any(_may_run(call, path) for call in step.calls for path in files)


def _may_run(call: RunnerCall, path: str) -> bool:
    return RUNNERS[call.runner].reads(path) and is_inside(f"/{path}", f"/{call.folder}")


def _cached_run(store: Store, key: str) -> Run | None:
    with suppress(OSError, ValueError, TypeError):  # the next run replaces what is missing or damaged
        made, status, results, report, error_lines, seconds = json.loads(store.read(key))
        if time.time() - made < (_FAILURE_SECONDS if status else _PASS_SECONDS):
            return Run(status, tuple(Result(*result) for result in results), report, tuple(error_lines), seconds)
    return None


def _cache_run(store: Store, key: str, run: Run) -> None:
    with suppress(OSError):  # the cache only saves time
        store.write(key, json.dumps([time.time(), *run]).encode())
        for name in sorted(store.names(), key=lambda name: os.path.getmtime(store.path(name)))[:-_MAX_RUNS]:
            store.remove(name)
