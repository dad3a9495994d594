"""What each release stored still works. `record.py` had the release itself write these files."""

import json
import time
from pathlib import Path

import pytest

import interlock
from interlock.git.repository import Repository
from interlock.session.log import Log
from tests.approvals.test_approvals import chat
from tests.released.record import EMPTY, FIXED_DATES, OTHER, ROOT, SETTINGS, SKIPPED, START
from tests.session.test_state import CANARY, state_of
from tests.shop import IMPORTS, TESTS, WHOLE, Agent, rules_of

WORSE = SKIPPED.replace("WINDOWS", "True")


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.json")), ids=lambda path: path.stem)
def stored(request, project, monkeypatch):
    """A session in mid-turn: one test is lost, a script is running, and an edit and a command are approved."""
    recorded = json.loads(request.param.read_text())
    project.environment |= FIXED_DATES
    project.commit(START)
    project.write({path: text.replace(ROOT, str(project.root)) for path, text in recorded["files"].items()})
    (project.root / ".git/hooks/prepare-commit-msg").chmod(0o755)
    monkeypatch.setattr(time, "time", lambda: recorded["time"])
    return project


@pytest.fixture
def session(stored):
    return interlock.Session(stored.root, "one")


def test_the_turn_goes_on_with_its_baseline_and_its_open_call(stored, session):
    stored.write({OTHER: IMPORTS})
    assert OTHER in {finding.path for finding in interlock.after_command(session, "./tidy").verdict.blocking}
    assert [finding.path for finding in interlock.end_turn(session).verdict.blocking] == [TESTS, OTHER]


def test_the_next_prompt_keeps_the_open_finding_and_drops_the_copy_of_ignored_settings(stored):
    assert CANARY.encode() in state_of(stored)
    assert rules_of(Agent(stored).stop().verdict) == ["tests/deleted"]
    assert CANARY.encode() not in state_of(stored)


def test_another_sessions_prompt_drops_the_copy_of_ignored_settings_too(stored, session):
    Agent(stored, "two")
    assert CANARY.encode() not in state_of(stored)
    assert rules_of(interlock.end_turn(session).verdict) == ["tests/deleted"]


def test_an_approval_covers_its_text_and_no_other_at_every_gate(stored, session):
    assert not interlock.before_write(session, {EMPTY: WORSE}).allowed
    assert interlock.before_write(session, {EMPTY: SKIPPED}).allowed
    for text, outcome in ((WORSE, "block"), (SKIPPED, "pass")):
        stored.write({TESTS: WHOLE, EMPTY: text})
        stored.git("add", "-A")
        assert interlock.before_commit(session).verdict.outcome == outcome
        assert interlock.check(stored.root, base="HEAD").outcome == outcome


def test_an_approved_command_runs_once(session):
    assert [interlock.before_command(session, "echo release").allowed for _ in range(2)] == [True, False]


def test_the_log_opens_whole_and_its_findings_can_be_approved(stored):
    entries = Log(Repository.at(str(stored.root))).entries()
    fates = [("tests/skipped", "approved"), ("shell/denied", "approved"), ("tests/deleted", "left")]
    assert [(entry.finding.rule, entry.fate) for entry in entries] == fates
    assert "def test_dearest" in entries[-1].lost
    agent = Agent(stored)
    assert "Approved 1 finding" in chat(agent, f"interlock approve {entries[-1].finding.id}")
    assert agent.stop().allowed


def test_the_wiring_fires_and_uninstalls(stored):
    assert stored.interlock("doctor").returncode == 0
    assert stored.interlock("uninstall").returncode == 0
    assert stored.read(".claude/settings.local.json") == SETTINGS
