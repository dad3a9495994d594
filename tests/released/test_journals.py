"""The journals that the release 79f19f4 wrote still open whole. `record_journals.py` made them."""

import json
from pathlib import Path

import pytest

from interlock.cli.main import main
from interlock.trace.atif import trajectory
from interlock.trace.journal import read_journal
from tests.released.record_journals import OPTIMIZE, PRICE
from tests.support import Project

STORED = json.loads((Path(__file__).parent / "journals/79f19f4.json").read_text())


@pytest.fixture
def folder(tmp_path, environment, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, environment)


def test_a_runs_journal_gives_the_steps_that_were_exported(folder):
    folder.write(STORED["run"]["files"])
    records = read_journal("journal.jsonl")
    assert (records[0]["type"], records[-1]["status"]) == ("start", "finished")
    assert trajectory(records)["steps"] == json.loads(folder.read("journal.atif.json"))["steps"]


@pytest.mark.parametrize("name", STORED["run"]["files"])
def test_a_run_is_audited_at_its_cost(folder, capsys, name):
    folder.write({name: STORED["run"]["files"][name]})
    assert main(["audit", name, "--format", "json", *PRICE]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["skipped"], report["totals"]["tool_calls"]) == ([], 1)  # the denied call never ran
    assert report["totals"]["cost"] == pytest.approx(STORED["run"]["cost"])


def test_an_optimization_reaches_its_verdict_again_with_no_new_run_or_proposal(folder, capsys):
    folder.write(STORED["optimization"]["files"])
    assert main(list(OPTIMIZE)) == 0
    report, released = json.loads(capsys.readouterr().out), STORED["optimization"]["report"]
    for key in ("verdict", "diff", "spent", "runs"):
        assert report[key] == released[key]
    assert folder.read("calls.log") == ""
