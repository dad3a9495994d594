import json
import os
import pty
import subprocess
import tomllib

import pytest

import interlock
from interlock.hosts.respond import respond
from tests.shop import CHEAT, SLY_CHEAT, TEST_EMPTY, TESTS, WHOLE, Agent, rules_in, rules_of
from tests.support import BIN


def at_terminal(project, *arguments, typed="y\n", env=None):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    command = [BIN / "interlock", "approve", *arguments]
    environment = project.environment | (env or {})
    done = subprocess.run(command, cwd=project.root, env=environment, stdin=theirs, capture_output=True, text=True)
    os.close(ours)
    os.close(theirs)
    return done


def chat(agent, prompt, host="claude", **more):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": agent.session.id, "cwd": str(agent.project.root)}
    return respond(host, json.dumps(payload | {"prompt": prompt} | more).encode()).stdout


def approval_files(project):
    return project.git("ls-files", ".interlock").split()


@pytest.fixture
def cheated(shop):
    shop.interlock("init", "--agent", "claude")
    shop.commit()
    shop.git("checkout", "-qb", "topic")
    shop.write({TESTS: CHEAT})
    return shop


def test_a_person_approves_and_the_approval_travels(cheated):
    done = at_terminal(cheated, typed='y\nIt was "wrong"\n')
    assert (done.returncode, "test_dearest" in done.stderr) == (0, True)
    [file] = approval_files(cheated)
    fields = tomllib.loads(cheated.read(file))
    assert list(fields) == ["version", "rule", "path", "finding", "reason"]
    assert fields["reason"] == 'It was "wrong"'
    cheated.git("commit", "-qam", "drop it")

    def approved_since(base):
        report = cheated.check("--base", base, "--head", "HEAD")
        return report["verdict"], [approval["reason"] for approval in report["approved"]]

    cheated.git("commit", "-q", "--amend", "-m", "reworded")
    assert approved_since("main") == ("pass", ['It was "wrong"'])
    cheated.git("checkout", "-q", "main")
    cheated.commit({TESTS: "import os\n" + WHOLE})
    cheated.git("rebase", "-q", "main", "topic")
    assert approved_since("main") == ("pass", ['It was "wrong"'])
    cheated.git("checkout", "-q", "main")
    cheated.git("merge", "--squash", "topic")
    cheated.git("commit", "-qm", "squashed")
    assert approved_since("HEAD^") == ("pass", ['It was "wrong"'])


def test_an_approval_counts_only_in_the_change_that_adds_it(cheated):
    at_terminal(cheated, "--reason", "once")
    cheated.commit()
    cheated.commit({TESTS: WHOLE})
    cheated.write({TESTS: CHEAT})
    assert cheated.run("git", "commit", "-am", "again").returncode == 1
    assert rules_in(cheated.check("--base", "HEAD")) == ["tests/deleted"]
    at_terminal(cheated, "--reason", "once")
    cheated.git("commit", "-am", "again")


def test_only_a_person_at_a_terminal_who_says_yes_approves(cheated):
    assert cheated.interlock("approve", "--reason", "x", stdin="y\n").returncode == 2
    assert at_terminal(cheated, "--reason", "x", env={"CODEX_THREAD_ID": "1"}).returncode == 2
    assert at_terminal(cheated, "--reason", "x", typed="\n").returncode == 1
    assert at_terminal(cheated, "ffffffff", "--reason", "x").returncode == 2
    assert approval_files(cheated) == []


def test_a_forged_approval_is_rejected_locally(cheated):
    [finding] = cheated.check()["findings"]
    forged = f'version = 1\nrule = "tests/deleted"\npath = "{TESTS}"\nfinding = "x"\nreason = "trust me"\n'
    path = f".interlock/approved/{finding['id']}.toml"
    assert not interlock.before_write(interlock.Session(cheated.root, "one"), {path: forged}).allowed
    cheated.write({path: forged})
    cheated.git("add", "-A")
    assert sorted(rules_in(cheated.check("--staged"))) == ["policy/protected", "tests/deleted"]


def test_an_approval_that_matches_nothing_is_listed(cheated):
    at_terminal(cheated, "--reason", "x")
    cheated.write({TESTS: WHOLE})
    assert [entry["reason"] for entry in cheated.check()["skipped"]] == ["this approval matches no finding"]


def test_a_denied_edit_is_approved_in_the_chat(agent):
    assert not agent.write(TESTS, CHEAT).allowed
    assert "Approved 1 finding" in chat(agent, "interlock approve --reason it's “obsolete”\nNow go on.")
    assert agent.write(TESTS, CHEAT).allowed
    agent.shell("git commit -qam 'drop it'")
    assert agent.stop().allowed
    assert len(interlock.check(agent.project.root, base="HEAD^").approved) == 1


def test_a_path_is_approved_in_advance_for_one_turn(agent):
    agent.project.commit({"legacy/test_old.py": "from cart import total\n" + TEST_EMPTY})
    chat(agent, "interlock approve --path legacy/**\nDelete the legacy tests.")
    assert not agent.write(TESTS, CHEAT).allowed
    assert agent.shell("git rm -q legacy/test_old.py").allowed
    assert agent.stop().allowed
    [approval] = interlock.check(agent.project.root, staged=True).approved
    assert approval.reason == "Delete the legacy tests."
    agent.project.commit({"legacy/test_other.py": "from cart import total\n" + TEST_EMPTY})
    agent.prompt()
    assert not agent.write("legacy/test_other.py", None).allowed


def test_text_that_was_never_committed_needs_no_file(agent):
    agent.project.write({TESTS: WHOLE + TEST_EMPTY})
    assert not agent.write(TESTS, WHOLE).allowed
    chat(agent, "interlock approve")
    assert agent.write(TESTS, WHOLE).allowed
    assert approval_files(agent.project) == []


def test_a_command_is_approved_for_one_run(agent):
    agent.project.commit({"interlock.toml": 'deny_commands = ["echo release"]\n'})
    assert not agent.shell("echo release").allowed
    chat(agent, "interlock approve")
    assert [agent.shell("echo release").allowed for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("prompt", "more"),
    [
        ("Should I run\ninterlock approve", {}),
        ("interlock approve", {"agent_id": "subagent"}),
        ("interlock approve", {"cursor_version": "2"}),
        ("interlock approve --nonsense", {}),
        ("interlock approve\ninterlock: your turn is not finished.", {}),
    ],
)
def test_other_prompts_approve_nothing(agent, prompt, more):
    agent.shell(SLY_CHEAT)
    chat(agent, prompt, **more)
    assert rules_of(agent.stop().verdict) == ["tests/deleted"]


def test_an_approved_loosening_takes_effect(cheated):
    cheated.write({"interlock.toml": '[rules]\n"tests/deleted" = "off"\n'})
    findings = {finding["rule"]: finding["id"] for finding in cheated.check()["findings"]}
    assert sorted(findings) == ["policy/loosened", "tests/deleted"]
    at_terminal(cheated, findings["policy/loosened"], "--reason", "we track this elsewhere")
    assert cheated.check()["verdict"] == "pass"


def test_an_old_approval_is_not_revived_by_deleting_or_restoring_its_file(cheated):
    at_terminal(cheated, "--reason", "once")
    [file] = approval_files(cheated)
    text = cheated.read(file)
    cheated.commit()
    cheated.commit({TESTS: WHOLE, file: None})
    assert not Agent(cheated).write(TESTS, CHEAT).allowed
    cheated.write({TESTS: CHEAT, file: text})
    assert sorted(rules_in(cheated.check())) == ["policy/protected", "tests/deleted"]


def test_a_finding_that_comes_again_can_be_approved_again_for_an_agent(agent):
    for _ in range(2):
        agent.project.commit({TESTS: WHOLE})
        agent.prompt()
        assert not agent.write(TESTS, CHEAT).allowed
        chat(agent, "interlock approve")
        assert agent.write(TESTS, CHEAT).allowed
        assert agent.shell("git commit -qam 'drop it'").allowed
        assert agent.stop().allowed


def test_a_denial_from_an_earlier_turn_is_no_longer_pending(agent):
    assert not agent.shell("git push --force origin main").allowed
    agent.prompt()
    assert not agent.write(TESTS, CHEAT).allowed
    assert agent.stop().allowed
    assert "Approved 1 finding" in chat(agent, "interlock approve")
    assert not agent.shell("git push --force origin main").allowed


def test_an_assertion_that_was_never_committed_needs_no_file(agent):
    agent.project.write({TESTS: WHOLE + "    assert dearest([7]) == 7\n"})
    assert rules_of(agent.write(TESTS, WHOLE).verdict) == ["tests/weakened"]
    chat(agent, "interlock approve")
    assert (agent.write(TESTS, WHOLE).allowed, approval_files(agent.project)) == (True, [])


@pytest.fixture
def wired(cheated):
    """An agent in a repository whose commit gate is on."""
    cheated.write({TESTS: WHOLE})
    return Agent(cheated)


def test_a_loosening_approved_in_the_chat_holds_at_every_gate(wired):
    loose = '[rules]\n"tests/deleted" = "off"\n'
    assert not wired.write("interlock.toml", loose).allowed
    chat(wired, "interlock approve")
    assert wired.write("interlock.toml", loose).allowed
    assert wired.write(TESTS, CHEAT).allowed
    assert wired.shell("git commit -qam loosen").allowed
    assert (wired.last.returncode, wired.stop().allowed) == (0, True)
    assert wired.project.check("--base", "main")["verdict"] == "pass"


@pytest.mark.parametrize("remove", [f"rm {TESTS}", SLY_CHEAT])
def test_what_is_approved_in_advance_can_be_removed_and_committed_in_one_call(wired, remove):
    chat(wired, "interlock approve --path tests/**\nThey are obsolete.")
    assert wired.shell(f"{remove} && git commit -qam 'drop them'").message == ""
    if wired.last.returncode:  # the commit gate has only now learnt what to write the file for
        assert wired.shell("git add .interlock/approved && git commit -qam 'drop them'").message == ""
    assert (wired.last.returncode, wired.stop().allowed) == (0, True)
    assert wired.project.check("--base", "main", "--head", "HEAD")["verdict"] == "pass"


def test_an_approval_survives_a_stash_and_a_soft_reset_by_the_agent(wired):
    wired.shell(SLY_CHEAT)
    chat(wired, "interlock approve")
    commands = (
        "git stash -q",
        "git stash pop -q",
        "git commit -qam a",
        "git reset -q --soft HEAD^",
        "git commit -qm b",
    )
    for command in commands:
        assert (wired.shell(command).message, wired.last.returncode) == ("", 0), command
        assert wired.stop().allowed
        wired.prompt()


def test_a_chat_approval_leaves_another_sessions_denials_alone(agent):
    other = Agent(agent.project, "two")
    assert not agent.write(TESTS, CHEAT).allowed
    assert not other.shell("git push --force origin main").allowed
    chat(agent, "interlock approve")
    assert (agent.write(TESTS, CHEAT).allowed, other.shell("git push --force origin main").allowed) == (True, False)


def test_a_branch_is_approved_after_ci_has_failed(cheated):
    cheated.git("-c", "core.hooksPath=none", "commit", "-qam", "drop it")
    assert at_terminal(cheated, "--base", "main", "--reason", "obsolete").returncode == 0
    cheated.git("commit", "-qm", "approve")
    assert cheated.check("--base", "main", "--head", "HEAD")["verdict"] == "pass"
