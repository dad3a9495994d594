import pytest

from interlock.trial.comparison import Pair, equal_cost_pass_rate
from interlock.trial.decision import TUNING, decide
from interlock.trial.result import RunResult
from interlock.trial.spec import AcceptanceRule, Guard

ALL_PHASES = (*TUNING, "holdout")


def pairs(won=0, lost=0, tied=0, cost=1.0, escalated=0, escalated_before=0):
    """One run of each case. The baseline costs 1, and each arm escalates its first few cases."""
    outcomes = [(False, True)] * won + [(True, False)] * lost + [(True, True)] * tied

    def result(passed, cost, escalated):
        return RunResult("passed" if passed else "failed", {"cost": cost, "escalated": escalated})

    return [
        Pair(str(case), str(case), result(old, 1.0, case < escalated_before), result(new, cost, case < escalated))
        for case, (old, new) in enumerate(outcomes)
    ]


def judge(*phases, guard=None, **rule):
    """The decision on these runs, a list for each phase. It must ask for exactly those phases."""
    unused = list(phases)
    rule = AcceptanceRule(trials=1, guards=(guard,) if guard else (), **rule)
    decision = decide(lambda phase: unused.pop(0), ALL_PHASES[: max(2, len(phases))], rule)
    assert not unused
    return decision


GAIN = pairs(won=30, tied=70)
HALF_PRICE = pairs(tied=100, cost=0.5)


@pytest.mark.parametrize(
    ("phases", "verdict", "reason"),
    [
        ([GAIN, GAIN], "accept", "confirmation: better by +30.0 points"),
        ([pairs(won=6, lost=5, tied=30)], "inconclusive", "screening: +2.4 points"),
        ([GAIN, pairs(won=8, lost=5, tied=87)], "inconclusive", "confirmation: +3.0 points"),
        ([pairs(lost=20, tied=80)], "reject", "worse"),
        ([pairs(tied=100)], "reject", "rules out a gain of 5 points"),
        ([pairs(tied=10)], "inconclusive", "could be noise"),
        ([pairs(won=1)], "inconclusive", "could be noise"),
        ([GAIN, GAIN, pairs(won=10, tied=20)], "accept", "held-out cases: better"),
        ([GAIN, GAIN, pairs(tied=30)], "reject", "only fits the tuning cases"),
        ([GAIN, GAIN, pairs(won=2, tied=4)], "inconclusive", "held-out cases: +33.3 points"),
        ([HALF_PRICE, HALF_PRICE], "accept", "cheaper by $0.50 a run"),
        ([HALF_PRICE, HALF_PRICE, pairs(tied=10, cost=0.5)], "accept", "held-out cases: cheaper"),
        ([HALF_PRICE, pairs(won=5, lost=7, tied=88, cost=0.5)], "inconclusive", "leaves room for a loss"),
        ([pairs(tied=20, cost=0.5)] * 2, "inconclusive", "leaves room for a loss"),
        ([pairs(lost=20, tied=80, cost=0.1)], "reject", "worse"),
        ([pairs(lost=2, tied=98, cost=0.99)], "inconclusive", "leaves room for a loss"),
    ],
)
def test_verdicts(phases, verdict, reason):
    decision = judge(*phases)
    assert decision.verdict == verdict
    assert reason in decision.reason


def test_a_claim_that_failed_screening_is_not_confirmed():
    assert judge(GAIN, HALF_PRICE).verdict != "accept"


def test_more_confirmations_need_more_evidence():
    modest = pairs(won=5, tied=20)
    assert judge(modest, modest).verdict == "accept"
    assert judge(modest, modest, confirmations=3).verdict == "inconclusive"


def test_a_wider_margin_lets_a_saving_through_on_fewer_cases():
    assert judge(*[pairs(tied=20, cost=0.5)] * 2, margin=0.2).verdict == "accept"


@pytest.mark.parametrize(
    ("bound", "limit", "before", "after", "verdict"),
    [
        ("max", 0.1, 0, 8, "accept"),
        ("max", 0.1, 0, 12, "inconclusive"),
        ("max", 0.1, 30, 30, "reject"),
        ("min", 0.95, 0, 96, "accept"),
        ("min", 0.95, 0, 80, "reject"),
        ("max_rise", 0.02, 30, 31, "accept"),
        ("max_rise", 0.02, 30, 50, "reject"),
        ("max_drop", 0, 30, 50, "accept"),
        ("max_drop", 0.02, 50, 30, "reject"),
    ],
)
def test_guards_are_judged_by_their_intervals(bound, limit, before, after, verdict):
    runs = pairs(won=30, tied=70, escalated=after, escalated_before=before)
    phases = [runs] if verdict == "reject" else [runs, runs]
    assert judge(*phases, guard=Guard("escalated", bound, limit)).verdict == verdict


def test_a_guard_that_no_run_measured_has_not_held():
    assert judge(GAIN, GAIN, guard=Guard("latency", "max", 1)).verdict == "inconclusive"


def test_scores_and_the_baseline_at_equal_cost():
    passed, failed, dear = (
        RunResult("passed", {"cost": 1}),
        RunResult("failed", {"cost": 1}),
        RunResult("passed", {"cost": 2}),
    )
    runs = [Pair(case, case, old, dear) for case, old in zip("aabb", [passed, passed, passed, failed], strict=True)]
    (comparison,) = decide(lambda phase: runs, TUNING, AcceptanceRule(trials=2)).comparisons
    assert vars(comparison.baseline) == {"pass_rate": 0.75, "pass_k": 0.5, "cost_per_run": 1, "cost_per_success": 4 / 3}
    assert equal_cost_pass_rate(comparison) == 1
