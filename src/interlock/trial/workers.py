"""One run of the user's command, or of the probes, on whichever machine does the work."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from interlock.runner.process import run_command
from interlock.trial.fingerprint import changed_files
from interlock.trial.harness import Harness
from interlock.trial.result import FIX_THE_TOOL, Invalid, RunResult, quoted_output, read_result
from interlock.trial.spec import LONGEST_VARIABLE, Probe, TrialCase
from interlock.trial.transcripts import read_masked


@dataclass(frozen=True)
class Setup:
    """What all runs of a trial share."""

    folder: Path
    command: str
    files: dict[str, str]
    probes: list[Probe]
    timeout: float
    cap: float | None
    is_cap_hard: bool = True


@dataclass(frozen=True)
class TrialJob:
    key: str
    arm: str
    harness: Harness
    case: TrialCase

    def __str__(self) -> str:
        return f"the {self.arm}'s run of case `{self.case.id}`"


class Attempt(NamedTuple):
    result: RunResult
    transcript: bytes | None = None


class Workers(Protocol):
    @property
    def slots(self) -> int: ...

    def run(self, setup: Setup, job: TrialJob, stop: threading.Event) -> Attempt:
        """Run the command at most once, and wait for it."""

    def probe(self, setup: Setup, harness: Harness) -> None:
        """Raise Invalid unless the probes pass wherever a run could be made."""


@dataclass(frozen=True)
class LocalWorkers:
    slots: int

    def run(self, setup: Setup, job: TrialJob, stop: threading.Event) -> Attempt:
        with _environment(job.harness) as environment:
            case, file = job.case.json.encode(), Path(environment["INTERLOCK_SCRATCH"]).with_name("case.json")
            file.write_bytes(case)
            environment |= {"INTERLOCK_CASE_FILE": str(file), "INTERLOCK_SEED": str(int(job.key, 16) % 2**31)}
            if len(case) <= LONGEST_VARIABLE:
                environment["INTERLOCK_CASE"] = os.fsdecode(case)  # so it is UTF-8 in any locale
            if setup.cap is not None:
                environment["INTERLOCK_CAP"] = str(setup.cap)
            outcome = run_command(
                setup.command, cwd=setup.folder, timeout=setup.timeout, environment=environment, stop=stop
            )
            if outcome.ending == "timeout" and stop.is_set():
                return Attempt(RunResult("lost"))
            _check_files(setup)
            result = read_result(outcome, str(job))
            return Attempt(result, _read_transcript(setup, job, result))

    def probe(self, setup: Setup, harness: Harness) -> None:
        _check_files(setup)
        for probe in setup.probes:
            with _environment(harness) as environment:
                outcome = run_command(probe.run, cwd=setup.folder, timeout=setup.timeout, environment=environment)
            if outcome.ending == "timeout":
                problem = "timed out"
            elif outcome.status:
                problem = f"exited with status {outcome.status}"
            elif probe.expect not in outcome.stdout:
                problem = f"did not print `{probe.expect}`"
            else:
                continue
            raise Invalid(f"the probe `{probe.run}` {problem}{quoted_output(outcome)}", FIX_THE_TOOL)


@contextmanager
def _environment(harness: Harness) -> Iterator[dict[str, str]]:
    """Yield the environment of one command, with a copy of the harness and an empty folder that last as long as it."""
    with tempfile.TemporaryDirectory(prefix="interlock-trial-", ignore_cleanup_errors=True) as root:
        scratch = Path(root, "scratch")
        scratch.mkdir()
        inherited = {
            name: value for name, value in os.environ.items() if name not in ("INTERLOCK_CAP", "INTERLOCK_CASE")
        }
        yield inherited | {
            "INTERLOCK_HARNESS": str(harness.write(Path(root, "harness"))),
            "INTERLOCK_SCRATCH": str(scratch),
            "INTERLOCK_PYTHON": sys.executable,
        }


def _check_files(setup: Setup) -> None:
    if changed := changed_files(setup.folder, setup.files):
        raise Invalid(
            f"{setup.folder / changed[0]} is not as it was when the trial began",
            "The command's files must stay the same, on every worker. Give a log a name that ends in .log.",
        )


def _read_transcript(setup: Setup, job: TrialJob, result: RunResult) -> bytes | None:
    if not (result.transcript and result.counts):
        return None
    path = setup.folder / result.transcript
    if not path.is_file():
        raise Invalid(f"{job} named the transcript {path}, which is not a file", "It must outlast the command.")
    return read_masked(path, str(job))
