"""What a trial and an optimization share: making a phase's runs, and refusing those made with a broken tool."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from interlock.model.text import plural, shorten
from interlock.trial import transcripts
from interlock.trial.comparison import Pair, Phase
from interlock.trial.fingerprint import STATE_FOLDER, command_sources, digest, files_under, fingerprints, listed_paths
from interlock.trial.harness import Harness
from interlock.trial.journal import TrialBudget, TrialJournal, open_journal
from interlock.trial.result import Invalid, RunResult
from interlock.trial.runner import JobRunner
from interlock.trial.spec import Spec, TrialCase
from interlock.trial.statistics import PHASE_NAMES
from interlock.trial.workers import Setup, TrialJob, Workers


class Observer(Protocol):
    def say(self, text: str) -> None: ...

    def begin(self, phase: str, runs: int) -> None: ...

    def advance(self, runs: int, spent: float) -> None: ...


class Experiment:
    def __init__(self, spec: Spec, workers: Workers, observer: Observer, journal: TrialJournal, purpose: str) -> None:
        self.spec, self.observer, self.journal, self._workers = spec, observer, journal, workers
        files = _dependencies(spec)
        self.setup = Setup(spec.folder, spec.run, files, spec.probes, spec.timeout, spec.cap, spec.is_cap_hard)
        cases = [[case.json for case in group] for group in (spec.tuning, spec.held_out)]
        probes = [(probe.run, probe.expect) for probe in spec.probes]
        self._conditions = digest(spec.run, self.setup.files, cases, probes, spec.timeout, spec.cap)
        self.account = digest(self._conditions, purpose)
        self.budget = TrialBudget(journal, self.account, spec.budget)
        self.transcripts = _state_folder(spec) / "transcripts"
        self.notes: list[str] = []
        guarded = {guard.metric for guard in spec.rule.guards}
        self._runner = JobRunner(self.setup, workers, journal, self.budget, self.transcripts, guarded)

    def survey(self, baseline: Harness) -> list[tuple[TrialCase, RunResult]]:
        """Make and return the baseline's screening runs alone."""
        jobs = self._jobs("screen", "baseline", baseline, "")
        results = self._run("baseline", [jobs])
        return [(job.case, results[job.key]) for job in jobs if results[job.key].counts]

    def measure(self, baseline: Harness, candidate: Harness, phase: Phase) -> list[Pair]:
        """Make a phase's runs and compare them. Only screening shares the baseline's runs among candidates."""
        pairing = "" if phase == "screen" else digest(baseline.digest, candidate.digest)
        arms = [self._jobs(phase, "baseline", baseline, pairing), self._jobs(phase, "candidate", candidate, pairing)]
        if phase == "holdout":
            self._note_held_out_use()
        results = self._run(PHASE_NAMES[phase], arms)
        pairs = [
            Pair(old.case.id, self.spec.unit_of(old.case), results[old.key], results[new.key])
            for old, new in zip(*arms, strict=True)
        ]
        # A candidate's own crash is a failure, or it could gain by crashing on what it would fail.
        return [p for p in pairs if p.baseline.counts and (p.candidate.counts or p.candidate.ending == "crashed")]

    def transcripts_of(self, results: Sequence[RunResult]) -> list[Path]:
        return [self.transcripts / result.transcript for result in results if result.transcript]

    def _jobs(self, phase: Phase, arm: str, harness: Harness, pairing: str) -> list[TrialJob]:
        return [
            TrialJob(digest(self._conditions, phase, pairing, arm, harness.digest, case.id, repeat), arm, harness, case)
            for repeat in range(self.spec.rule.trials)
            for case in (self.spec.held_out if phase == "holdout" else self.spec.tuning)
        ]

    def _run(self, name: str, arms: list[list[TrialJob]]) -> dict[str, RunResult]:
        jobs = _interleave(arms)
        self._probe(arms)
        unfinished = sum(job.key not in self.journal.records for job in jobs)
        if unfinished:
            with self._discarding(jobs):
                self._audit(arms)  # mixed with runs made after a fix, those left from before it might pass
            self.observer.begin(name, unfinished)
        results = self._runner.run(jobs, lambda runs: self.observer.advance(runs, self.budget.spent()))
        self._note_crashes(jobs, results)
        with self._discarding(jobs):
            self._audit(arms)
            if unfinished:
                self._probe(arms)  # a token may have expired on the way
        return results

    def _probe(self, arms: list[list[TrialJob]]) -> None:
        for job in (jobs[0] for jobs in arms):
            try:
                self._workers.probe(self.setup, job.harness)
            except Invalid as error:
                raise Invalid(f"with the {job.arm}, {error.message}", error.hint, arm=job.arm) from None

    def _audit(self, arms: list[list[TrialJob]]) -> None:
        for jobs in arms:
            done = [
                (job, RunResult(**self.journal.records[job.key])) for job in jobs if job.key in self.journal.records
            ]
            cases = {self.transcripts / result.transcript: job.case.id for job, result in done if result.transcript}
            for note in transcripts.refuse_lying_tools(cases, jobs[0].arm):
                self._note(note)

    def _note_crashes(self, jobs: list[TrialJob], results: dict[str, RunResult]) -> None:
        crashes = {job.case.id: results[job.key].output for job in jobs if results[job.key].ending == "crashed"}
        for output in crashes.values():
            self._note(f"Not graded: {shorten(output, 400)}")

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    @contextmanager
    def _discarding(self, jobs: list[TrialJob]) -> Iterator[None]:
        """Discard the runs if a tool proves broken.

        Fixing it, as with a wrong token, may change no file that keys them.
        """
        try:
            yield
        except Invalid:
            self.journal.discard(job.key for job in jobs)
            raise

    def _note_held_out_use(self) -> None:
        key = digest("held-out uses", sorted(str(case.repo) + case.id for case in self.spec.held_out))
        accounts = self.journal.records.get(key, [])
        if self.account not in accounts:
            self.journal.record(key, accounts := [*accounts, self.account])
        earlier = accounts.index(self.account)
        note = (
            f"The held-out cases were used by {plural(earlier, 'earlier trial')}. "
            "If those results shaped this candidate, they are no longer held out."
        )
        if earlier:
            self._note(note)


@contextmanager
def open_experiment(spec: Spec, workers: Workers, observer: Observer, purpose: str) -> Iterator[Experiment]:
    """Open the journal and the budget. `purpose` tells apart trials of one file, each of which has the whole budget."""
    state = _state_folder(spec)
    state.mkdir(parents=True, exist_ok=True)
    state.parent.chmod(0o700)
    (state.parent / ".gitignore").write_text("*\n")
    with open_journal(state / "journal.jsonl") as journal:
        yield Experiment(spec, workers, observer, journal, purpose)


def _dependencies(spec: Spec) -> dict[str, str]:
    """Return the fingerprint of each file that the command and the probes depend on."""
    files = {file for path in listed_paths(spec.folder, spec.files) for file in files_under(path)}
    for command in spec.commands:
        files |= command_sources(spec.folder, command)
    return fingerprints(spec.folder, files - {spec.path})  # or raising the budget would throw every result away


def _state_folder(spec: Spec) -> Path:
    return spec.folder / STATE_FOLDER / spec.path.stem


def _interleave(arms: list[list[TrialJob]]) -> list[TrialJob]:
    """Put each pair's runs side by side in random order, so that a provider's bad hour hurts both arms alike."""
    order = random.Random(arms[0][0].key)
    return [job for pair in zip(*arms, strict=True) for job in order.sample(pair, len(pair))]
