"""The facts of a report, as JSON and as the rows that the terminal and the page both show."""

import math
from dataclasses import asdict
from typing import Any

from interlock.model.text import plural
from interlock.trace.money import dollars
from interlock.trial.comparison import PhaseComparison, baseline_noise, equal_cost_pass_rate
from interlock.trial.decision import TrialDecision, describe_guard
from interlock.trial.optimize import Optimization, patch_of
from interlock.trial.spec import Spec
from interlock.trial.statistics import PHASE_NAMES, Estimate, percent
from interlock.trial.trial import TrialResult, detectable_gain

_ENDINGS = {"timeout": "timed out", "void": "void", "lost": "lost", "invalid": "invalid"}


def trial_json(trial: TrialResult) -> dict[str, Any]:
    return _decision_json(trial.decision, trial.spec) | _accounts_json(trial)


def optimization_json(optimization: Optimization) -> dict[str, Any]:
    spec, decision = optimization.spec, optimization.decision
    rounds = [
        {"hypothesis": round.hypothesis, "diff": patch_of(spec, round.before, round.after)}
        | _decision_json(round.decision, spec)
        for round in optimization.rounds
    ]
    verdict = {"verdict": decision.verdict, "reason": decision.reason}
    return verdict | {"diff": optimization.patch, "rounds": rounds} | _accounts_json(optimization)


def score_rows(comparison: PhaseComparison, spec: Spec) -> list[tuple[str, str, str, str, str]]:
    """Return a heading, then a row for each arm."""
    phase, trials = PHASE_NAMES[comparison.phase], spec.rule.trials
    rows = [(phase, "pass rate", f"pass^{trials}", "cost per run", "cost per success")]
    for arm, score in (("baseline", comparison.baseline), ("candidate", comparison.candidate)):
        per_success = "-" if score.cost_per_success is None else dollars(score.cost_per_success)
        rows.append((arm, percent(score.pass_rate), percent(score.pass_k), dollars(score.cost_per_run), per_success))
    return rows


def remarks(decision: TrialDecision, spec: Spec) -> list[str]:
    """Return the notes that a reader needs beside the intervals."""
    last = decision.comparisons[-1]
    lines = [f"Guard {reading.state}: {describe_guard(reading)}." for reading in last.guards]
    if (band := baseline_noise(decision.comparisons, spec.rule.trials)) is not None:
        rerun = _rerun_change(decision)
        seen = "" if rerun is None else f"; its rerun moved {100 * rerun:+.1f}"
        lines.append(f"The baseline's own noise band is ±{100 * band:.1f} points{seen}.")
    if (rate := equal_cost_pass_rate(last)) is not None:
        lines.append(f"For the candidate's cost, the baseline with retries and a verifier would pass {percent(rate)}.")
    return lines


def closing_lines(report: TrialResult | Optimization) -> list[str]:
    spending = report.spending
    unusual = ", ".join(
        f"{spending.runs[ending]} {words}" for ending, words in _ENDINGS.items() if spending.runs[ending]
    )
    runs = plural(spending.runs.total(), "run") + (f" ({unusual})" if unusual else "")
    return [f"Spent {dollars(spending.spent)} of {dollars(spending.budget)}, with {runs}.", *_notes(report)]


def _notes(report: TrialResult | Optimization) -> list[str]:
    spending, notes = report.spending, list(report.notes)
    if spending.unknown_costs:
        notes.append(f"{plural(spending.unknown_costs, 'cost')} never came in, so what was reserved is charged.")
    if spending.dearest_run == 0:
        notes.append("Every run gave a cost of 0. Unless the model is free, the budget is holding nothing back.")
    elif spending.dearest_run and report.spec.cap is None:
        dearest = dollars(spending.dearest_run)
        notes.append(f"With no `cap`, each run under way can pass the budget by about {dearest}, the dearest so far.")
    return notes


def _accounts_json(report: TrialResult | Optimization) -> dict[str, Any]:
    spending = report.spending
    return {
        "detectable_gain": detectable_gain(report.spec),
        "budget": spending.budget,
        "spent": spending.spent,
        "runs": {ending: spending.runs[ending] for ending in ("passed", "failed", *_ENDINGS)},
        "notes": _notes(report),
    }


def _decision_json(decision: TrialDecision, spec: Spec) -> dict[str, Any]:
    phases = [_comparison_json(comparison) for comparison in decision.comparisons]
    headline = {key: phases[-1][key] if phases else None for key in ("gain", "interval", "baseline", "candidate")}
    return {
        "verdict": decision.verdict,
        "reason": decision.reason,
        **headline,
        "noise_band": baseline_noise(decision.comparisons, spec.rule.trials),
        "phases": phases,
    }


def _comparison_json(comparison: PhaseComparison) -> dict[str, Any]:
    guards = [
        {
            "metric": reading.guard.metric,
            reading.guard.bound: reading.guard.limit,
            "state": reading.state,
            "value": reading.estimate and reading.estimate.value,
            "interval": reading.estimate and _interval(reading.estimate),
        }
        for reading in comparison.guards
    ]
    return {
        "phase": comparison.phase,
        "pairs": len(comparison.pairs),
        "gain": comparison.gain.value,
        "interval": _interval(comparison.gain),
        "confidence": comparison.confidence,
        "p": comparison.p,
        "cost_change": comparison.cost_change.value,
        "cost_interval": _interval(comparison.cost_change),
        "baseline": asdict(comparison.baseline),
        "candidate": asdict(comparison.candidate),
        "equal_cost_pass_rate": equal_cost_pass_rate(comparison),
        "guards": guards,
    }


def _interval(estimate: Estimate) -> list[float] | None:
    return [estimate.low, estimate.high] if math.isfinite(estimate.low) else None


def _rerun_change(decision: TrialDecision) -> float | None:
    screen, *later = decision.comparisons
    return later[0].baseline.pass_rate - screen.baseline.pass_rate if later else None
