"""Tests and intervals for paired runs, and their wording in reports.

The unit is a case or a repository, never a run, since the runs of one case are correlated.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, variance

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

ASSUMED_FLIPS = 0.16  # how often two identical runs disagree, as assumed before any has been made
POWER = 0.8

PHASE_NAMES = {"screen": "screening", "confirm": "confirmation", "holdout": "held-out cases"}


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def sign_flip_p(differences: Sequence[int]) -> float:
    """Return the exact chance of a sum at least this high, if each difference were as likely to have the other sign."""
    chance_of_sum = np.ones(1)  # of the positive differences
    for size in (abs(difference) for difference in differences if difference):
        padding = np.zeros(size)
        chance_of_sum = (np.concatenate([chance_of_sum, padding]) + np.concatenate([padding, chance_of_sum])) / 2
    observed = sum(difference for difference in differences if difference > 0)
    return min(1.0, float(chance_of_sum[observed:].sum()))


def clustered_mean(units: Sequence[Sequence[float]], alpha: float) -> Estimate:
    """Return the mean, with a t interval that leaves `alpha` on each side and treats a unit as one draw."""
    count = sum(map(len, units))
    mean = math.fsum(map(math.fsum, units)) / count
    reach = math.inf
    if len(units) > 1:
        spread = math.fsum((math.fsum(unit) - mean * len(unit)) ** 2 for unit in units)
        error = math.sqrt(spread * len(units) / (len(units) - 1)) / count
        reach = float(stdtrit(len(units) - 1, 1 - alpha)) * error
    # Rounded, so that the dust of float arithmetic is never taken for a difference.
    return Estimate(round(mean, 12), round(mean - reach, 12), round(mean + reach, 12))


def unseen_share(units: int, alpha: float) -> float:
    """Return how large a share of all possible cases a sample of this size could miss altogether."""
    return 1 - math.pow(alpha, 1 / units)


def pass_gain(units: Sequence[Sequence[int]], alpha: float) -> Estimate:
    """Return the mean of differences in passing.

    Units that all agree have no spread, but they do not make it certain.
    """
    gain = clustered_mean(units, alpha)
    if gain.low < gain.high:
        return Estimate(gain.value, max(-1.0, gain.low), min(1.0, gain.high))
    unseen = unseen_share(len(units), alpha)
    return Estimate(gain.value, gain.value * (1 - unseen) - unseen, gain.value * (1 - unseen) + unseen)


def noise_band(cases: Sequence[Sequence[bool]], trials: int) -> float | None:
    """Return how far apart two scores of one harness fall, 19 times in 20, from its repeated runs of each case."""
    variances = [variance(map(float, runs)) for runs in cases if len(runs) > 1]
    if not variances:
        return None
    return float(ndtri(0.975)) * math.sqrt(2 * fmean(variances) / (trials * len(cases)))


def pass_with_retries(cases: Sequence[Sequence[bool]], tries: float) -> float:
    """Return the share of cases that pass in at least one of `tries` runs.

    1.5 tries is a second try for half of them.
    """

    def within(whole: int) -> float:
        return fmean(1 - math.comb(runs.count(False), whole) / math.comb(len(runs), whole) for runs in cases)

    return within(math.floor(tries)) + (tries % 1) * (within(math.ceil(tries)) - within(math.floor(tries)))


def detectable_gain(units: int, runs_per_unit: float, levels: Sequence[float]) -> float | None:
    """Return the smallest gain that passes a test at each of these levels 4 times in 5, or None if none can."""
    if 0.5**units > min(levels):  # the least p that the exact test can give
        return None
    thresholds = [float(stdtrit(units - 1, 1 - level)) for level in levels]
    for gain in (points / 100 for points in range(1, 100)):
        unevenness = min(gain**2, gain * (1 - gain))  # an edit helps some cases and not others
        error = math.sqrt((ASSUMED_FLIPS / runs_per_unit + unevenness) / units)
        step = 1 / (units * runs_per_unit)  # the sum moves by whole runs, and a tie counts against the candidate
        if math.prod(float(ndtr((gain - step) / error - threshold)) for threshold in thresholds) >= POWER:
            return gain
    return 1.0


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def points(gain: Estimate) -> str:
    return f"{100 * gain.value:+.1f} points ({100 * gain.low:+.1f} to {100 * gain.high:+.1f})"


def chance(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def axis_reach(gains: Iterable[Estimate]) -> float:
    """Return how far a plot must go on each side of zero, in steps of 10 points."""
    return max([1, *(math.ceil(10 * max(-gain.low, gain.high)) for gain in gains)]) / 10
