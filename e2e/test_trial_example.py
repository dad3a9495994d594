"""The whole worked example, through `interlock run` and the real SDK, with a scripted model."""

from tests.conftest import environment  # noqa: F401
from tests.trial.conftest import bench  # noqa: F401
from tests.trial.example import CASES, try_example


def test_gates_are_accepted_for_a_model_that_ignores_its_prompt(bench):  # noqa: F811
    report, _ = try_example(bench, CASES)
    assert report.verdict == "accept", report.reason
    assert (report.baseline["pass_rate"], report.candidate["pass_rate"]) == (0, 1)
