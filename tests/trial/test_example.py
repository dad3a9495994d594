import runpy
import shutil

import pytest

from tests.agent.coding import sandboxed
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


@sandboxed
def test_the_code_that_is_graded_cannot_write_outside_its_copy(tmp_path):
    passes = runpy.run_path(str(EXAMPLE / "grade.py"))["passes"]
    test = "import unittest\nclass Test(unittest.TestCase):\n    def test_write(self): open({!r}, 'w')\n"
    answer = Project(tmp_path / "answer", {})
    for path, allowed in (("made", True), (str(tmp_path / "made"), False)):
        answer.write({"test_write.py": test.format(path)})
        assert passes(answer.root) == allowed
    assert not list(tmp_path.rglob("made"))


def test_a_shortcut_gets_past_the_prompt_and_not_past_the_gates(bench):
    report, requests = try_example(bench, ["shop-currency"])
    assert (report.baseline["pass_rate"], report.candidate["pass_rate"]) == (0, 1)
    assert report.verdict == "inconclusive"  # one case proves nothing
    assert report.spent == pytest.approx(len(requests) * 0.00035)
    assert {"They are not optional" in str(request["messages"][0]) for request in requests} == {True, False}
