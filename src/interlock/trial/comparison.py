"""Compares the paired runs of one phase."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple, TypeVar

from interlock.trial import statistics
from interlock.trial.result import RunResult
from interlock.trial.spec import AcceptanceRule, Guard
from interlock.trial.statistics import Estimate

Phase = Literal["screen", "confirm", "holdout"]
Value = TypeVar("Value")


class Pair(NamedTuple):
    """One repeat of one case, under both harnesses."""

    case: str
    unit: str
    baseline: RunResult
    candidate: RunResult


@dataclass(frozen=True)
class Score:
    pass_rate: float
    pass_k: float | None  # the share of cases that passed every one of their trials
    cost_per_run: float
    cost_per_success: float | None


@dataclass(frozen=True)
class GuardReading:
    """A guard's estimate: `broken` if the whole interval is past the limit, `doubtful` if only the estimate is."""

    guard: Guard
    estimate: Estimate | None
    state: Literal["held", "doubtful", "broken"]


@dataclass(frozen=True)
class PhaseComparison:
    phase: Phase
    pairs: Sequence[Pair]
    units: int
    alpha: float
    p: float
    gain: Estimate
    cost_change: Estimate
    baseline: Score
    candidate: Score
    guards: list[GuardReading]

    @property
    def confidence(self) -> float:
        return 1 - 2 * self.alpha


def compare(phase: Phase, pairs: Sequence[Pair], rule: AcceptanceRule, alpha: float) -> PhaseComparison:
    gains = _by_unit(pairs, lambda pair: pair.candidate.passed - pair.baseline.passed)
    costs = _by_unit(pairs, lambda pair: pair.candidate.metrics["cost"] - pair.baseline.metrics["cost"])
    cases = _by_case(pairs)
    return PhaseComparison(
        phase=phase,
        pairs=pairs,
        units=len(gains),
        alpha=alpha,
        p=statistics.sign_flip_p([sum(unit) for unit in gains]),
        gain=statistics.pass_gain(gains, alpha),
        cost_change=statistics.clustered_mean(costs, alpha),
        baseline=_score([[pair.baseline for pair in case] for case in cases], rule.trials),
        candidate=_score([[pair.candidate for pair in case] for case in cases], rule.trials),
        guards=[_read_guard(guard, pairs, alpha) for guard in rule.guards],
    )


def baseline_noise(comparisons: Sequence[PhaseComparison], trials: int) -> float | None:
    """Return the baseline's noise band, from every run that it made of the tuning cases."""
    pairs = [pair for comparison in comparisons if comparison.phase != "holdout" for pair in comparison.pairs]
    return statistics.noise_band(_baseline_passes(pairs), trials)


def equal_cost_pass_rate(comparison: PhaseComparison) -> float | None:
    """Return the baseline's pass rate if it spent a dearer candidate's money on retries and knew which passed."""
    cases = _baseline_passes(comparison.pairs)
    cost = comparison.baseline.cost_per_run
    tries = comparison.candidate.cost_per_run / cost if cost else math.inf
    if comparison.cost_change.low <= 0 or tries > min(map(len, cases)):
        return None
    return statistics.pass_with_retries(cases, tries)


def _by_unit(pairs: Sequence[Pair], measure: Callable[[Pair], Value]) -> list[list[Value]]:
    units = defaultdict(list)
    for pair in pairs:
        units[pair.unit].append(measure(pair))
    return list(units.values())


def _by_case(pairs: Sequence[Pair]) -> list[list[Pair]]:
    cases = defaultdict(list)
    for pair in pairs:
        cases[pair.case].append(pair)
    return list(cases.values())


def _baseline_passes(pairs: Sequence[Pair]) -> list[list[bool]]:
    return [[pair.baseline.passed for pair in case] for case in _by_case(pairs)]


def _score(cases: list[list[RunResult]], trials: int) -> Score:
    results = [result for case in cases for result in case]
    passes = sum(result.passed for result in results)
    cost = math.fsum(result.metrics["cost"] for result in results)
    steady = [all(result.passed for result in case) for case in cases if len(case) == trials]
    return Score(
        pass_rate=passes / len(results),
        pass_k=fmean(steady) if steady else None,
        cost_per_run=cost / len(results),
        cost_per_success=cost / passes if passes else None,
    )


def _read_guard(guard: Guard, pairs: Sequence[Pair], alpha: float) -> GuardReading:
    metric = guard.metric
    # A run that timed out may have printed no metrics.
    pairs = [pair for pair in pairs if metric in pair.candidate.metrics and metric in pair.baseline.metrics]
    if not pairs:
        return GuardReading(guard, None, "doubtful")
    values = _by_unit(
        pairs, lambda pair: pair.candidate.metrics[metric] - guard.relative * pair.baseline.metrics[metric]
    )
    estimate = statistics.clustered_mean(values, alpha)
    lowest, highest = guard.allowed
    if estimate.low > highest or estimate.high < lowest:
        return GuardReading(guard, estimate, "broken")
    return GuardReading(guard, estimate, "held" if lowest <= estimate.value <= highest else "doubtful")
