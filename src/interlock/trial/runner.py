"""Makes the runs that the journal does not have yet, in parallel and within the budget."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from interlock.model.text import plural, shorten
from interlock.trace.money import dollars
from interlock.trial.journal import TrialBudget, TrialJournal
from interlock.trial.result import Crashed, Invalid, RunResult
from interlock.trial.workers import Attempt, Setup, TrialJob, Workers

ATTEMPTS = 3  # for a run that is void or lost
MOST_GIVEN_UP = 0.1  # beyond this share, the runs that remain may not be a fair sample
MOST_UNPRICED = 5


@dataclass
class JobRunner:
    setup: Setup
    workers: Workers
    journal: TrialJournal
    budget: TrialBudget
    transcripts: Path
    guarded: set[str]  # metrics that every finished run must give

    def run(self, jobs: Sequence[TrialJob], on_progress: Callable[[int], None]) -> dict[str, RunResult]:
        """Return the result of each job, by its key. A few may be void."""
        batch = _Batch(
            len(jobs),
            len({job.case.id for job in jobs}),
            deque(job for job in jobs if job.key not in self.journal.records),
        )
        with ThreadPoolExecutor(self.workers.slots) as pool:
            try:
                while batch.left:
                    left = batch.left
                    self._start_runs(batch, pool)
                    batch.collect()
                    on_progress(left - batch.left)
            except Exception:
                wait(batch.running)  # they are paid for, so let them reach the journal
                raise
            finally:
                batch.stop.set()
        for job in batch.given_up:  # only now: after an outage that ends the phase, all are tried again
            self.journal.record(job.key, asdict(RunResult("void")))
        for job, error in batch.crashes:
            self.journal.record(job.key, asdict(RunResult("crashed", output=error.message)))
        return {job.key: self._recall(job) for job in jobs}

    def _start_runs(self, batch: "_Batch", pool: ThreadPoolExecutor) -> None:
        self._check_costs_are_known(batch)
        while self._has_room(batch) and (ticket := self.budget.reserve(self.setup.cap, "run")) is not None:
            job = batch.waiting.popleft()
            batch.running[pool.submit(self._attempt, job, ticket, batch.stop)] = job
        if not batch.running:
            raise self.budget.exhausted(f"this phase needs {plural(batch.left, 'more run')}")

    def _has_room(self, batch: "_Batch") -> bool:
        """Return whether another run may start. With no cap, they go singly until each arm has a cost to reserve."""
        informed = self.setup.cap is not None or (batch.attempts.total() >= 2 and self.budget.knows_a_cost)
        return bool(batch.waiting) and len(batch.running) < (self.workers.slots if informed else 1)

    def _check_costs_are_known(self, batch: "_Batch") -> None:
        if self.setup.cap is None and batch.attempts.total() >= MOST_UNPRICED and not self.budget.knows_a_cost:
            hint = "Runs that time out or are void still spend. Set `cap`, raise `timeout`, or print their `cost`."
            raise Invalid(f"none of the first {MOST_UNPRICED} runs gave a cost", hint)

    def _attempt(self, job: TrialJob, ticket: int, stop: threading.Event) -> RunResult:
        """Make one run and journal its result at once. It runs in a thread of the pool."""
        cost = None
        try:
            attempt = self.workers.run(self.setup, job, stop)
            cost = attempt.result.metrics.get("cost")
            result = self._keep_transcript(job, attempt)
            self._check(job, result)
        except Invalid as error:
            self.journal.settle(ticket, cost, "invalid", {})
            error.arm = job.arm
            raise
        self.journal.settle(ticket, cost, result.ending, {job.key: asdict(result)} if result.counts else {})
        return result

    def _check(self, job: TrialJob, result: RunResult) -> None:
        cost, cap = result.metrics.get("cost", 0), self.setup.cap
        if cap is not None and self.setup.is_cap_hard and round(cost - cap, 9) > 0:
            hint = "The budget holds only if the command stops within $INTERLOCK_CAP."
            raise Invalid(f"{job} cost {dollars(cost)}, which is over its cap of {dollars(cap)}", hint)
        if result.ending in ("passed", "failed") and (missing := self.guarded - set(result.metrics)):
            hint = "Print it on the last line of every run, as a number or as true or false."
            raise Invalid(f"{job} did not give `{min(missing)}`, which a guard needs", hint)

    def _keep_transcript(self, job: TrialJob, attempt: Attempt) -> RunResult:
        if attempt.transcript is None:
            return attempt.result
        name = job.key + Path(attempt.result.transcript).suffix
        self.transcripts.mkdir(exist_ok=True)
        (self.transcripts / name).write_bytes(attempt.transcript)
        return replace(attempt.result, transcript=name)

    def _recall(self, job: TrialJob) -> RunResult:
        result = RunResult(**self.journal.records[job.key])
        self._check(job, result)  # a guard may have been added since
        if "cost" in result.metrics:
            return result
        return replace(result, metrics={**result.metrics, "cost": self.budget.worst_case(self.setup.cap)})


class _Batch:
    """The progress of each job of a phase."""

    def __init__(self, size: int, cases: int, waiting: deque[TrialJob]) -> None:
        self.size, self.cases = size, cases
        self.crashes: list[tuple[TrialJob, Crashed]] = []
        self.waiting = waiting
        self.running: dict[Future[RunResult], TrialJob] = {}
        self.attempts: Counter[str] = Counter()
        self.given_up: list[TrialJob] = []
        self.stop = threading.Event()

    @property
    def left(self) -> int:
        return len(self.waiting) + len(self.running)

    def collect(self) -> None:
        """Wait a while for a run to end. An endless wait would sleep through a Ctrl-C that came as it began."""
        for future in wait(self.running, timeout=1, return_when=FIRST_COMPLETED).done:
            job = self.running.pop(future)
            try:
                result = future.result()
            except Crashed as error:
                self._leave_out(job, error)
                continue
            self.attempts[job.key] += 1
            if not result.counts:
                self._retry(job, result)

    def _leave_out(self, job: TrialJob, error: Crashed) -> None:
        """Go on without a run that crashed, while crashes are the fault of a few cases and not of the command."""
        self.crashes.append((job, error))
        crashed = len({each.case.id for each, _ in self.crashes})
        if crashed == self.cases or crashed > max(1, MOST_GIVEN_UP * self.cases):
            raise error

    def _retry(self, job: TrialJob, result: RunResult) -> None:
        if self.attempts[job.key] < ATTEMPTS:
            self.waiting.insert(ATTEMPTS, job)  # soon, to notice an outage early, but not at once
            return
        self.given_up.append(job)
        if len(self.given_up) > MOST_GIVEN_UP * self.size:
            count = f"{len(self.given_up)} of {plural(self.size, 'run')}"
            last = shorten(result.output, 200) or "its worker died"
            hint = "Run this again when the provider has recovered. Finished runs are kept."
            raise Invalid(f"{count} stayed void through {ATTEMPTS} attempts; the last: {last}", hint)
