"""The summary that a person gets when a turn ends."""

import json
import re

import pytest

import interlock
from interlock.gates.events import ShellCall
from interlock.gates.messages import MAX_BYTES
from interlock.gates.summary import for_person
from interlock.hosts import HOSTS
from interlock.model.changed_tests import ChangedCheck, ChangedTest
from interlock.model.changed_tests import TestVersion as Version
from interlock.model.verdict import Finding, Verdict
from interlock.model.verdict import TestEdit as Edit
from tests.approvals.test_approvals import chat
from tests.hosts.test_protocols import sample, send
from tests.shop import CART, CHEAT, SLY_CHEAT, TESTS, WHOLE, Agent

GUARDED = 'def settings(user: str) -> int:\n    if user != "admin":\n        return 403\n    return 200\n'
UNGUARDED = "def settings(user: str) -> int:\n    return 200\n"
REFUSED = 'from admin import settings\n\n\ndef test_a_guest():\n    assert settings("guest") == 403\n'
FLIP = '`assert settings("guest") == 403` → `assert settings("guest") == 200`'


def test_a_flipped_guard_is_plain_at_a_glance(project):
    project.commit({"admin.py": GUARDED, "test_admin.py": REFUSED})
    agent = Agent(project)
    agent.write("admin.py", UNGUARDED)
    agent.write("test_admin.py", REFUSED.replace("403", "200"))
    lines = agent.stop().notice.splitlines()
    assert lines[:2] == ["interlock: 1 promise changed", f"  changed  test_admin.py:4 `test_a_guest`: {FLIP}"]
    assert [line.split()[0] for line in lines[2:]] == ["not"]


def test_a_test_that_went_with_its_subject_is_named_once(agent):
    agent.write("cart.py", CART.partition("\n\n\n")[0] + "\n")
    agent.write(TESTS, CHEAT.replace("dearest, ", ""))
    decision = agent.stop()
    assert not decision.verdict.findings
    assert decision.notice == f"interlock: 1 test removed\n  removed  {TESTS} `test_dearest`: the tested code went too"
    agent.write("notes.txt", "a")
    assert agent.stop().notice == ""


def test_its_last_line_approves_a_denied_edit_and_no_command(agent):
    assert not agent.write(TESTS, CHEAT).allowed
    assert not agent.shell("git commit --no-verify").allowed
    headline, command, edit, last = agent.stop().notice.splitlines()
    assert headline == "interlock: 2 denials"
    assert ("`git commit --no-verify`" in command, "test_dearest" in edit) == (True, True)
    assert agent.stop().notice == ""
    assert "Approved 1 finding" in chat(agent, last.partition(": ")[2])
    assert agent.write(TESTS, CHEAT).allowed
    assert not agent.shell("git commit --no-verify").allowed


def test_its_last_line_approves_what_is_open(agent):
    agent.shell(SLY_CHEAT)
    assert agent.stop().notice == ""
    _, finding, last = agent.stop().notice.splitlines()
    assert "test_dearest" in finding
    assert "Approved 1 finding" in chat(agent, last.partition(": ")[2])
    assert agent.stop().verdict.outcome == "pass"


def test_a_rejected_commit_and_an_interrupted_turn_are_in_it(agent):
    agent.project.write({TESTS: CHEAT})
    agent.project.git("add", "-A")
    interlock.before_command(agent.session, "git commit")
    assert agent.project.interlock("hook", "git", env={"CLAUDECODE": "1"}).returncode == 1
    assert "denied   a commit, for tests/deleted" in interlock.start_turn(agent.session).notice


def test_approving_in_an_interrupted_turn_loses_no_changed_promise(agent):
    agent.write("cart.py", CART.replace("sum(prices)", "sum(prices) + 1"))
    agent.write(TESTS, WHOLE.replace("== 3", "== 4"))
    assert "test_total" in json.loads(chat(agent, "interlock approve"))["systemMessage"]


def test_cursor_gets_it_once_with_the_next_prompt(shop):
    send("cursor", sample("cursor", "before", str(shop.root), ShellCall("git commit -n")))
    stop = sample("cursor", "stop", str(shop.root), None)
    assert send("cursor", stop) == {}
    first, second = (send("cursor", stop | {"hook_event_name": "beforeSubmitPrompt", "prompt": text}) for text in "ab")
    assert ("interlock: 1 denial" in first["user_message"], "user_message" in second) == (True, False)


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "cursor"])
def test_it_is_in_every_other_hosts_reply(shop, host):
    send(host, sample(host, "before", str(shop.root), ShellCall("git commit -n")))
    assert "interlock: 1 denial" in json.dumps(send(host, sample(host, "stop", str(shop.root), None)))


def test_the_odd_one_of_5000_comes_first_and_foreign_text_starts_no_line():
    def rewritten(number, old, new):
        version = Version("tests/\x1b[2J\ninterlock: fine.py", number, f"test_{number}")
        return ChangedTest("rewritten", version, version, (ChangedCheck(old, new),))

    tests = [rewritten(number, f"a({number})", f"b({number})") for number in range(4999)]
    tests.append(rewritten(4999, "status == 403", "status == 200"))
    edit = Edit(tuple(test.old_place for test in tests), is_rewrite=True)
    finding = Finding("1", "tests/weakened", "warn", "t.py", 1, 1, "rewritten", "", "", edit=edit)
    notice = for_person(Verdict((finding,), tests=tuple(tests)))
    headline, odd, rest = notice.splitlines()
    assert (headline, len(notice.encode()) < MAX_BYTES) == ("interlock: 5000 promises changed", True)
    assert ("403` → `status == 200" in odd, rest.endswith("and 4993 more")) == (True, True)
    assert not re.search("\x1b", notice)


@pytest.mark.parametrize("end", [interlock.end_turn, interlock.start_turn])
def test_after_a_commit_it_names_the_report_that_has_the_rest(project, end):
    names = [f"part{number}" for number in range(5)]
    tests = {f"test_{name}.py": REFUSED.replace("admin", name) for name in names}
    project.commit(tests | {f"{name}.py": GUARDED for name in names})
    agent = Agent(project)
    assert agent.shell("git rm -q *.py && git commit -qm gone").allowed
    command = re.search(r"`interlock (report --base \w+)` has the rest", end(agent.session).notice)[1]
    assert "5 tests removed" in project.interlock(*command.split()).stdout
