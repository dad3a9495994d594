"""One trial: a candidate against the baseline."""

from dataclasses import dataclass
from functools import partial

from interlock.trial.budget import Spending
from interlock.trial.comparison import Phase
from interlock.trial.decision import TUNING, Decision, decide
from interlock.trial.fingerprint import digest
from interlock.trial.harness import Harness
from interlock.trial.lab import Observer, open_lab
from interlock.trial.plan import announce
from interlock.trial.spec import Spec
from interlock.trial.workers import Workers


@dataclass(frozen=True)
class Trial:
    spec: Spec
    decision: Decision
    spending: Spending
    notes: list[str]


def run_trial(spec: Spec, baseline: Harness, candidate: Harness, workers: Workers, observer: Observer) -> Trial:
    phases: tuple[Phase, ...] = (*TUNING, "holdout") if spec.held_out else TUNING
    with open_lab(spec, workers, observer, digest(baseline.digest, candidate.digest)) as lab:
        announce(lab)
        if baseline.digest == candidate.digest:
            lab.notes.append("The two harnesses have the same content, so any difference is noise.")
        decision = decide(partial(lab.measure, baseline, candidate), phases, spec.rule)
        return Trial(spec, decision, lab.budget.spending(), lab.notes)
