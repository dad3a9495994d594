"""Figures as every report words them."""

import math
from collections.abc import Iterable

from interlock.trial.statistics import Estimate

PHASE_NAMES = {"screen": "screening", "confirm": "confirmation", "holdout": "held-out cases"}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def points(gain: Estimate) -> str:
    return f"{100 * gain.value:+.1f} points ({100 * gain.low:+.1f} to {100 * gain.high:+.1f})"


def chance(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def axis_reach(gains: Iterable[Estimate]) -> float:
    """How far a plot must go on each side of zero, in steps of 10 points."""
    return max([1, *(math.ceil(10 * max(-gain.low, gain.high)) for gain in gains)]) / 10
