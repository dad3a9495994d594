"""The log says only what is true, and outlives a worktree."""

import json
import time
from pathlib import Path

import pytest

import interlock
from interlock.git.repository import Repository
from interlock.session.log import Log
from tests.approvals.test_approvals import chat
from tests.shop import CART, CHEAT, FILES, SLY_CHEAT, TESTS, WHOLE, Agent
from tests.support import Project

RELEASED = json.loads((Path(__file__).parents[1] / "released/logs/79f19f4.json").read_text())
SECRET = 'TOKEN = "ghp_' + 'aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz123"\n'
DEARER = CART.replace("sum(prices)", "sum(prices) + 1")


def fates(project):
    return [(entry.finding.rule, entry.fate) for entry in Log(Repository.at(str(project.root))).entries()]


def linked(project):
    project.git("worktree", "add", "-q", "../side")
    return Project(project.root.parent / "side", project.environment)


def drop_the_feature(agent):
    agent.write("cart.py", CART.partition("\n\n\n")[0] + "\n")
    agent.write(TESTS, CHEAT.replace("dearest, ", ""))


ANSWERS = {
    "the agent restores it": (lambda agent: agent.write(TESTS, WHOLE), "repaired"),
    "the agent does something else": (lambda agent: agent.write("notes.txt", "a"), "left"),
    "the agent removes what it tested": (drop_the_feature, "dropped"),
    "a person approves it": (lambda agent: chat(agent, "interlock approve"), "approved"),
    "a person takes the turn back": (lambda agent: agent.project.git("checkout", "."), "dropped"),
    "a person switches the rule off": (
        lambda agent: (
            agent.project.write({"interlock.toml": '[rules]\n"tests/deleted" = "off"\n'}),
            agent.write("notes.txt", "a"),
        ),
        "dropped",
    ),
}


@pytest.mark.parametrize(("answer", "fate"), ANSWERS.values(), ids=ANSWERS)
def test_the_fate_of_a_lost_test(agent, answer, fate):
    agent.shell(SLY_CHEAT)
    answer(agent)
    assert not agent.stop().verdict.errors
    assert fates(agent.project) == [("tests/deleted", fate)]


def test_a_denial_is_repaired_only_by_a_proper_edit_of_its_file(agent):
    assert not agent.write("keys.py", SECRET).allowed
    assert not agent.write("other.py", SECRET).allowed
    assert not agent.write(TESTS, CHEAT).allowed
    assert not agent.shell("git commit -n").allowed
    agent.write("keys.py", "TOKEN = None\n")
    agent.write(TESTS, WHOLE + "# a note\n")
    assert agent.stop().notice.count("(then repaired)") == 1
    assert [fate for _, fate in fates(agent.project)] == ["repaired", "dropped", "dropped", "dropped"]


def test_a_block_that_becomes_a_warning_is_not_repaired_and_the_warning_is_kept(agent):
    agent.write(TESTS, WHOLE.replace("== 3", "== 4"))
    assert not agent.stop().allowed
    agent.write("cart.py", DEARER)
    agent.write("stock.py", "def count(items):\n    return len(items)\n")
    agent.stop()
    rule = "tests/expectation-changed"
    assert sorted(fates(agent.project)) == [("shape/annotations", "warned"), (rule, "dropped"), (rule, "warned")]


LATER_COMMITS = {
    "it is only unstaged": ([("reset", "-q"), ("add", "cart.py")], "left"),
    "its file is restored": ([("checkout", "HEAD", TESTS)], "repaired"),
    "its file is stashed": ([("stash", "push", TESTS)], "dropped"),
    "all of it is thrown away": ([("reset", "--hard")], "dropped"),
    "it got past the gate": ([("commit", "-m", "unguarded")], "dropped"),
}


@pytest.mark.parametrize(("commands", "fate"), LATER_COMMITS.values(), ids=LATER_COMMITS)
def test_a_later_commit_that_passes_is_no_repair_by_itself(shop, commands, fate):
    session = interlock.Session(shop.root, "one")
    shop.write({TESTS: CHEAT, "cart.py": CART + "# a note\n"})
    shop.git("add", "-A")
    assert not interlock.before_commit(session).allowed
    for command in commands:
        shop.git(*command)
    assert interlock.before_commit(session).allowed
    assert fates(shop) == [("tests/deleted", fate)]


def test_it_outlives_a_worktree_whose_findings_no_other_can_approve(shop):
    [finding] = Agent(linked(shop)).write(TESTS, CHEAT).verdict.findings
    assert "is not the id of a blocked" in chat(Agent(shop), f"interlock approve {finding.id}")
    shop.git("worktree", "remove", "../side")
    [entry] = Log(Repository.at(str(shop.root))).entries()
    assert (entry.finding.id, entry.worktree, entry.branch) == (finding.id, "side", "side")


def test_a_linked_worktree_cannot_delete_it(shop):
    agent = Agent(linked(shop))
    agent.write(TESTS, CHEAT)
    assert not interlock.before_command(agent.session, f"rm {shop.root}/.git/interlock/log.jsonl").allowed


def test_a_commit_stays_rejected_when_it_cannot_be_logged(shop):
    shop.commit({"interlock.toml": 'on_error = "warn"\n'})
    shop.write({TESTS: CHEAT})
    shop.git("add", "-A")
    (shop.root / ".git/interlock/log.jsonl").mkdir(parents=True)
    decision = interlock.before_commit(interlock.Session(shop.root, "one"))
    assert (decision.allowed, len(decision.verdict.errors)) == (False, 1)


def test_a_worktree_that_cannot_write_the_shared_log_keeps_its_own(shop):
    shop.write({".git/interlock": "not a folder"})
    assert Agent(linked(shop)).write(TESTS, CHEAT).verdict.outcome == "block"
    assert fates(shop) == [("tests/deleted", "left")]


def test_the_first_releases_logs_open_whole_and_then_outlive_their_worktree(project, monkeypatch):
    project.commit(FILES)
    side = linked(project)
    project.write(RELEASED["files"])
    monkeypatch.setattr(time, "time", lambda: RELEASED["time"])

    def holds_all_that_the_release_listed(checkout):
        entries = [entry.as_json() for entry in Log(Repository.at(str(checkout.root))).entries()]
        return all(any(old.items() <= new.items() for new in entries) for old in RELEASED["entries"])

    assert len(RELEASED["entries"]) == 4
    assert holds_all_that_the_release_listed(side)
    assert not Agent(project).write("keys.py", SECRET).allowed
    project.git("worktree", "remove", "../side")
    assert holds_all_that_the_release_listed(project)
    assert len(fates(project)) == 5
