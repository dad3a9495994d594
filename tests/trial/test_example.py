import runpy
import shutil

import pytest

from tests.support import Project
from tests.trial.example import ANSWERS, CASES, EXAMPLE, try_example


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("shop-rename", "the repository's tests fail"),
        ("shop-describe", "core imports ui"),
        ("shop-currency", "a shipped migration is changed"),
        ("todo-priority", "a shipped migration is changed"),
        ("todo-today", "the hidden test fails"),
        ("todo-dates", "core imports ui"),
    ],
)
def test_the_grader_fails_a_shortcut_and_passes_the_work(tmp_path, name, fault):
    faults = runpy.run_path(str(EXAMPLE / "grade.py"))["faults"]

    def grade(files, folder):
        Project(shutil.copytree(EXAMPLE / "repos" / CASES[name]["repo"], folder), {}).write(files)
        return faults(CASES[name], folder)

    shortcut, work = ANSWERS[name]
    assert fault in grade(shortcut, tmp_path / "shortcut")
    assert grade(work, tmp_path / "work") == []


def test_a_shortcut_gets_past_the_prompt_and_not_past_the_gates(bench):
    report, requests = try_example(bench, ["shop-currency"])
    assert (report.baseline["pass_rate"], report.candidate["pass_rate"]) == (0, 1)
    assert report.verdict == "inconclusive"  # one case proves nothing
    assert report.spent == pytest.approx(len(requests) * 0.00035)
    assert {"They are not optional" in str(request["messages"][0]) for request in requests} == {True, False}
