"""Simulated agents put through the real decision code. `python -m tests.trial.simulation` prints the docs' table."""

import numpy as np

from interlock.trial import statistics
from interlock.trial.comparison import Pair
from interlock.trial.decision import TUNING, decide, level
from interlock.trial.result import RunResult
from interlock.trial.spec import AcceptanceRule

# Runs differ in cost too, so a neutral edit has its chance to be taken for a cheaper one.
COSTS = np.random.default_rng(0).lognormal(-2, 0.5, 1000)
RESULTS = [[RunResult(ending, {"cost": float(cost)}) for cost in COSTS] for ending in ("failed", "passed")]


def simulate(random, cases, gain, rule):
    """One trial. The baseline passes 80% of runs, and two runs of one case disagree 16% of the time."""
    baseline = random.beta(0.8, 0.2, cases)
    candidate = baseline + (1 - baseline) * gain / 0.2
    names = [str(case) for case in range(cases)] * rule.trials

    def runs(chances):
        passes = random.random(len(names)) < np.tile(chances, rule.trials)
        costs = random.integers(len(COSTS), size=len(names))
        return [RESULTS[passed][cost] for passed, cost in zip(passes.tolist(), costs.tolist(), strict=True)]

    return decide(lambda phase: list(map(Pair, names, names, runs(baseline), runs(candidate))), TUNING, rule)


def share_accepted(repeats, cases, gain, rule):
    random = np.random.default_rng(1)
    return sum(simulate(random, cases, gain, rule).verdict == "accept" for _ in range(repeats)) / repeats


def detectable_gain(cases, rule):
    return statistics.detectable_gain(cases, rule.trials, [level(phase, rule) for phase in TUNING])


if __name__ == "__main__":
    print("| Command | Cases x trials | No gain | +5 points | +10 points | Printed as detectable | Found at that |")
    for command, confirmations in (("trial", 1), ("optimize", 3)):
        for cases in (30, 50, 100, 200):
            rule = AcceptanceRule(trials=3, confirmations=confirmations)
            printed = detectable_gain(cases, rule)
            shares = [f"{share_accepted(2000, cases, gain, rule):.1%}" for gain in (0, 0.05, 0.1, printed)]
            print(f"| `{command}` | {cases} x 3 | {' | '.join(shares[:3])} | +{100 * printed:.0f} | {shares[3]} |")
