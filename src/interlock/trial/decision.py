"""The acceptance rule: screen, confirm on fresh runs, then try the held-out cases.

A candidate makes two claims, to be better and to be cheaper. Each phase tests only those that the last one left.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from interlock.trace.money import dollars
from interlock.trial.comparison import GuardReading, Pair, Phase, PhaseComparison, compare
from interlock.trial.result import Invalid, OutOfBudget
from interlock.trial.spec import AcceptanceRule
from interlock.trial.statistics import PHASE_NAMES, chance, points, unseen_share

Verdict = Literal["accept", "reject", "inconclusive", "invalid"]
Claim = Literal["better", "cheaper"]
TUNING: tuple[Phase, ...] = ("screen", "confirm")
SCREENING_LEVEL = 0.2
ALPHA = 0.05


@dataclass(frozen=True)
class TrialDecision:
    verdict: Verdict
    reason: str
    comparisons: tuple[PhaseComparison, ...] = ()
    claims: tuple[Claim, ...] = ()
    stopped_by: Invalid | OutOfBudget | None = None


UNTRIED = TrialDecision("accept", "nothing has been tried", claims=("better", "cheaper"))


def level(phase: Phase, rule: AcceptanceRule) -> float:
    """Return the p at or under which a phase takes a candidate to be better."""
    return {"screen": SCREENING_LEVEL, "confirm": ALPHA / rule.confirmations, "holdout": ALPHA}[phase]


def decide(
    measure: Callable[[Phase], Sequence[Pair]],
    phases: Sequence[Phase],
    rule: AcceptanceRule,
    so_far: TrialDecision = UNTRIED,
) -> TrialDecision:
    """Go through the phases for as long as the candidate passes them. `measure` makes the runs of one phase."""
    for phase in phases:
        if so_far.verdict != "accept":
            break
        try:
            pairs = measure(phase)
        except (Invalid, OutOfBudget) as error:
            return stopped(error, so_far.comparisons)
        so_far = _judge(compare(phase, pairs, rule, min(ALPHA, level(phase, rule))), rule, so_far)
    return so_far


def stopped(error: Invalid | OutOfBudget, comparisons: tuple[PhaseComparison, ...] = ()) -> TrialDecision:
    verdict: Verdict = "invalid" if isinstance(error, Invalid) else "inconclusive"
    return TrialDecision(verdict, error.message, comparisons, stopped_by=error)


def describe_guard(reading: GuardReading) -> str:
    guard, estimate = reading.guard, reading.estimate
    if estimate is None:
        return f"no pair of runs gave `{guard.metric}`"
    verb, form = ("changed by", "+.3g") if guard.relative else ("is", ".3g")
    figures = f"{estimate.value:{form}} ({estimate.low:{form}} to {estimate.high:{form}})"
    return f"`{guard.metric}` {verb} {figures}, with {guard.bound} = {guard.limit:g}"


def _judge(comparison: PhaseComparison, rule: AcceptanceRule, so_far: TrialDecision) -> TrialDecision:
    claims = tuple(claim for claim in so_far.claims if _SHOWS[claim](comparison, rule))
    guards = {reading.state: describe_guard(reading) for reading in reversed(comparison.guards)}
    verdict: Verdict
    if "broken" in guards:
        verdict, reason = "reject", f"a guard is broken: {guards['broken']}"
    elif not claims:
        verdict, reason = _without_a_claim(comparison, rule, so_far)
    elif "doubtful" in guards and comparison.phase != "screen":
        verdict, reason = "inconclusive", f"a guard may be broken: {guards['doubtful']}"
    elif "better" in claims:
        verdict, reason = "accept", f"better by {points(comparison.gain)}, {chance(comparison.p)}"
    else:
        verdict, reason = "accept", f"{_saving(comparison)} at {points(comparison.gain)}"
    return TrialDecision(
        verdict, f"{PHASE_NAMES[comparison.phase]}: {reason}", (*so_far.comparisons, comparison), claims
    )


def _is_better(comparison: PhaseComparison, rule: AcceptanceRule) -> bool:
    return comparison.p <= level(comparison.phase, rule)


def _is_cheaper(comparison: PhaseComparison, rule: AcceptanceRule) -> bool:
    baseline, candidate, gain = comparison.baseline, comparison.candidate, comparison.gain
    cheaper_successes = candidate.cost_per_run * baseline.pass_rate < baseline.cost_per_run * candidate.pass_rate
    worst_gain = gain.value
    if comparison.phase == "confirm":  # few cases can agree closely and still miss the ones that the edit harms
        worst_gain = min(gain.low, gain.value - unseen_share(comparison.units, comparison.alpha))
    return comparison.cost_change.high < 0 and cheaper_successes and worst_gain > -rule.margin


_SHOWS: dict[Claim, Callable[[PhaseComparison, AcceptanceRule], bool]] = {"better": _is_better, "cheaper": _is_cheaper}


def _without_a_claim(comparison: PhaseComparison, rule: AcceptanceRule, so_far: TrialDecision) -> tuple[Verdict, str]:
    """Decide on a candidate that is neither better nor cheaper.

    Only evidence of no gain rejects it; a lack is inconclusive.
    """
    gain, margin = comparison.gain, f"{100 * rule.margin:g} points"
    if gain.high < 0:
        return "reject", f"worse, at {points(gain)}"
    if "cheaper" in so_far.claims and comparison.cost_change.high < 0:
        return "inconclusive", f"{_saving(comparison)}, but {points(gain)} leaves room for a loss that outweighs it"
    if comparison.phase == "holdout" and gain.high < so_far.comparisons[-1].gain.low:
        return "reject", f"{points(gain)}, so the edit only fits the tuning cases"
    if gain.high < rule.margin:
        return "reject", f"{points(gain)} rules out a gain of {margin}"
    return "inconclusive", f"{points(gain)} could be noise, {chance(comparison.p)}"


def _saving(comparison: PhaseComparison) -> str:
    return f"cheaper by {dollars(-comparison.cost_change.value)} a run"
