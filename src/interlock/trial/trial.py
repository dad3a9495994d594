"""Runs one trial of a candidate against the baseline, after saying what it can detect and may cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from interlock.model.text import plural, shorten
from interlock.trace.money import dollars
from interlock.trial import statistics
from interlock.trial.comparison import Phase
from interlock.trial.confinement import can_confine
from interlock.trial.decision import TUNING, TrialDecision, decide, level
from interlock.trial.experiment import Experiment, Observer, open_experiment
from interlock.trial.fingerprint import digest
from interlock.trial.harness import Harness
from interlock.trial.journal import Spending
from interlock.trial.spec import Spec
from interlock.trial.workers import Workers


@dataclass(frozen=True)
class TrialResult:
    spec: Spec
    decision: TrialDecision
    spending: Spending
    notes: list[str]


def run_trial(spec: Spec, baseline: Harness, candidate: Harness, workers: Workers, observer: Observer) -> TrialResult:
    phases: tuple[Phase, ...] = (*TUNING, "holdout") if spec.held_out else TUNING
    with open_experiment(spec, workers, observer, digest(baseline.digest, candidate.digest)) as experiment:
        announce(experiment)
        if baseline.digest == candidate.digest:
            experiment.notes.append("The two harnesses have the same content, so any difference is noise.")
        decision = decide(partial(experiment.measure, baseline, candidate), phases, spec.rule)
        return TrialResult(spec, decision, experiment.budget.spending(), experiment.notes)


def detectable_gain(spec: Spec, phases: Sequence[Phase] = TUNING) -> float | None:
    cases = spec.held_out if "holdout" in phases else spec.tuning
    units = len(set(map(spec.unit_of, cases)))
    levels = [level(phase, spec.rule) for phase in phases]
    return statistics.detectable_gain(units, spec.rule.trials * len(cases) / units, levels)


def announce(experiment: Experiment) -> None:
    spec, say = experiment.spec, experiment.observer.say
    trials = spec.rule.trials
    say(f"{plural(len(spec.tuning), 'case')}, {plural(trials, 'trial')} each: {_reach(spec, TUNING)}")
    if spec.held_out:
        say(f"{plural(len(spec.held_out), 'held-out case')}: {_reach(spec, ['holdout'])}")
    runs = 2 * trials * (len(TUNING) * len(spec.tuning) + len(spec.held_out))
    say(f"Accepting a candidate takes {runs} runs, {dollars(spec.budget / runs)} each within {dollars(spec.budget)}.")
    if spec.cap is None:
        say("With no `cap`, the dearest run so far is reserved, and the budget can be passed by that much.")
    elif not spec.is_cap_hard:
        say("This agent can pass its `cap`. Such a run fails, and the budget can be passed by that much.")
    if spec.agent and not can_confine():
        say("With no bubblewrap here, the agent's commands may be able to write whatever you can.")
    files = shorten(", ".join([spec.case_file.name, *experiment.setup.files]), 200)
    say(f"Results are kept until these files change: {files}. List any others under `files`.")
    if spent := experiment.budget.spent():
        say(f"Resuming, with {dollars(spent)} spent.")


def _reach(spec: Spec, phases: Sequence[Phase]) -> str:
    gain = detectable_gain(spec, phases)
    if gain is None:
        return f"too few {spec.unit}s to detect any gain, so nothing can be accepted as better."
    return f"the smallest detectable gain is about {100 * gain:.0f} points."
