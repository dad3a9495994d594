"""The log says only what is true, and outlives a worktree."""

import json
import time
from pathlib import Path

import pytest

import interlock
from interlock.cli.main import main
from interlock.git.repository import Repository
from interlock.model.verdict import Approval, Finding, Verdict
from interlock.report.content import report_of_period
from interlock.session import log as log_module
from interlock.session.log import Log
from tests.approvals.test_approvals import chat
from tests.judging import comparison_of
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


def block(number, rule="tests/deleted", words=40):
    return Finding(f"{number:08x}", rule, "block", TESTS, 4 * number + 1, 1, "is gone " * words, "", "")


def many_tests(name="total"):
    return comparison_of(
        {TESTS: "".join(f"def test_{n}():\n    assert {name}({n})\n\n\n" for n in range(1000))}, {TESTS: ""}
    )


def test_a_files_lost_text_is_masked_and_stored_once(shop, monkeypatch):
    log, masked = Log(Repository.at(str(shop.root))), []
    monkeypatch.setattr(log_module, "mask", lambda text, **_: masked.append(text) or text)
    for _ in range(2):
        log.record("stop", "codex", "one", Verdict(tuple(map(block, range(1000)))), (), many_tests())
    assert (len(masked), shop.read(".git/interlock/log.jsonl").count("def test_500(")) == (2, 1)
    assert all(f"def test_{number}():" in entry.lost for number, entry in enumerate(log.entries()))


def test_a_decision_has_a_limit_in_bytes(shop):
    verdict = Verdict(tuple(block(number, words=500) for number in range(1000)))
    Log(Repository.at(str(shop.root))).record("stop", "codex", "one", verdict, (), many_tests("é" * 99))
    assert 1_000_000 < len(shop.read(".git/interlock/log.jsonl")) <= log_module.MAX_BYTES_A_DECISION


def test_huge_decisions_do_not_push_out_earlier_history(shop, monkeypatch):
    monkeypatch.setattr(log_module, "MAX_BYTES", 300_000)
    log = Log(Repository.at(str(shop.root)))
    log.record("command", "codex", "one", Verdict((block(5000, "shell/bypass"),)))
    for name in "abcdef":
        log.record("stop", "codex", "one", Verdict(tuple(map(block, range(200)))), (), many_tests(name))
    assert len(shop.read(".git/interlock/log.jsonl")) <= 300_000
    assert (len(log.entries()), log.entries()[0].finding.rule) == (201, "shell/bypass")


def test_a_finding_counts_for_each_agent_and_each_time_that_it_comes_back(shop):
    repository = Repository.at(str(shop.root))
    log = Log(repository)
    for agent, fate in (("claude", "repaired"), ("claude", None), ("codex", None), ("claude", None)):
        log.record("stop", agent, "one", Verdict((block(1),)))
        log.close({block(1).id: fate} if fate else {})
    log.record("write", "gemini", "one", Verdict(approved=(Approval("2", "tests/deleted", TESTS, "gone", "ahead"),)))
    printed = json.loads(shop.interlock("log", "--format", "json").stdout)
    assert [(entry["agent"], entry["times_blocked"]) for entry in printed["entries"]] == [("claude", 4), ("gemini", 0)]
    counts = [(row["agent"], row["left"], row["repaired"]) for row in printed["summary"]]
    assert counts == [("claude", 1, 1), ("codex", 1, 0), ("gemini", 0, 0)]
    report = report_of_period(repository, time.time() - 60)
    assert [(row.agent, row.fates.total()) for row in report.by_rule_and_agent][:2] == [("claude", 2), ("codex", 1)]
    assert [entry.agent for entry in report.stopped] == ["claude", "codex", "claude"]


UNSAFE = "def fetch(url: str) -> str:\n    return requests.get(url, verify=False)\n"
SAFE = UNSAFE.replace("False", "True")
LATER_EDITS = {
    "the line is rewritten": ("", SAFE, "repaired"),
    "something else is added": ("", "LIMIT = 3\n", "dropped"),
    "another function has a line like it": ("", SAFE.replace("fetch", "ping"), "dropped"),
    "the line stays as it was": (SAFE, SAFE + "# a note\n", "dropped"),
}


@pytest.mark.parametrize(("start", "later", "fate"), LATER_EDITS.values(), ids=LATER_EDITS)
def test_a_denied_edit_can_be_approved_until_its_line_is_rewritten(project, start, later, fate):
    project.commit({"web.py": "import requests\n" + start, "interlock.toml": '[rules]\n"shield/tls-off" = "block"\n'})
    agent = Agent(project)
    assert not agent.write("web.py", "import requests\n" + UNSAFE).allowed
    assert agent.write("web.py", "import requests\n" + later).allowed
    assert ("interlock approve" in agent.stop().notice) == (fate == "dropped")
    assert fates(project) == [("shield/tls-off", fate)]


def test_any_command_moves_the_first_releases_log_out_of_a_worktree(project, monkeypatch):
    project.commit(FILES)
    linked(project)
    project.write(RELEASED["files"])
    monkeypatch.setattr(time, "time", lambda: RELEASED["time"])
    monkeypatch.chdir(project.root)
    assert main(["rules"]) == 0
    project.git("worktree", "remove", "../side")
    assert len(fates(project)) == len(RELEASED["entries"])
