import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from interlock.trial import statistics
from interlock.trial.spec import AcceptanceRule
from tests.trial.simulation import detectable_gain, share_accepted


def test_a_neutral_edit_is_accepted_at_most_2_times_in_100():
    """At the level of `trial`, which is the laxer."""
    assert share_accepted(600, cases=100, gain=0, rule=AcceptanceRule(trials=3, confirmations=1)) <= 0.02


def test_a_gain_of_10_points_on_100_cases_of_3_trials_is_accepted_9_times_in_10():
    """At the level of `optimize`, which is the stricter."""
    assert share_accepted(200, cases=100, gain=0.1, rule=AcceptanceRule(trials=3, confirmations=3)) >= 0.9


def test_the_gain_that_is_called_detectable_is_usually_detected_and_half_of_it_is_not():
    gain = detectable_gain(50, AcceptanceRule())
    assert share_accepted(150, 50, gain, AcceptanceRule()) >= 0.75
    assert share_accepted(150, 50, gain / 2, AcceptanceRule()) < 0.5


def test_four_cases_can_detect_nothing():
    assert detectable_gain(4, AcceptanceRule()) is None
    assert detectable_gain(5, AcceptanceRule()) is not None


@settings(max_examples=50, deadline=None)
@given(st.lists(st.integers(-3, 3), max_size=8))
def test_the_exact_p_is_that_of_trying_every_sign(differences):
    sums = [sum(signed) for signed in itertools.product(*((value, -value) for value in differences))]
    assert statistics.sign_flip_p(differences) == pytest.approx(sum(s >= sum(differences) for s in sums) / len(sums))


def test_the_interval_is_students_over_the_units_means():
    units = [[1, 0, 1], [0, 0, 0], [1, 1, 1], [-1, 0, 0], [0, 1, 0]]
    expected = stats.ttest_1samp([sum(unit) / 3 for unit in units], 0).confidence_interval(0.9)
    estimate = statistics.clustered_mean(units, alpha=0.05)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))


def test_repeating_the_same_runs_does_not_narrow_the_interval():
    units = [[1], [0], [0], [1], [-1]]
    assert statistics.clustered_mean([unit * 10 for unit in units], 0.05) == statistics.clustered_mean(units, 0.05)


def test_no_difference_in_100_cases_still_leaves_the_rule_of_three():
    gain = statistics.pass_gain([[0]] * 100, alpha=0.05)
    assert (gain.low, gain.high) == pytest.approx((-0.03, 0.03), abs=0.001)


def test_the_noise_band_comes_from_repeats_and_is_unknown_without_them():
    assert statistics.noise_band([[True, False]] * 50, trials=2) == pytest.approx(1.96 * math.sqrt(0.01), abs=1e-4)
    assert statistics.noise_band([[True, True], [False, False]], trials=2) == 0
    assert statistics.noise_band([[True], [False]], trials=1) is None


@pytest.mark.parametrize(("tries", "rate"), [(1, 0.25), (1.5, 0.375), (2, 0.5)])
def test_retries_help_only_the_cases_that_sometimes_pass(tries, rate):
    assert statistics.pass_with_retries([[True, False], [False, False]], tries) == rate
