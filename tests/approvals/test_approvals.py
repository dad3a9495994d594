import json
import os
import pty
import subprocess
import tomllib

import pytest

import interlock
from interlock.hosts.respond import respond
from tests.shop import CART, CHEAT, IMPORTS, SLY_CHEAT, TEST_EMPTY, TESTS, WHOLE, Agent, rules_in, rules_of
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
    assert list(fields) == ["version", "rule", "path", "finding", "reason", "digest"]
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
    assert approval_files(agent.project) == []  # a gate wrote the file, and no gate writes the index
    agent.project.git("add", ".interlock")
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
    [finding] = agent.shell("echo release").verdict.blocking
    chat(agent, f"interlock approve {finding.id}")
    assert [agent.shell("echo release").allowed for _ in range(2)] == [True, False]


def test_a_command_is_approved_by_its_id_alone(agent):
    [finding] = agent.shell("git push --force origin main").verdict.blocking
    for said in (chat(agent, "interlock approve"), at_terminal(agent.project, "--reason", "x").stderr):
        assert f"interlock approve {finding.id}" in said
    assert not agent.shell("git push --force origin main").allowed


def test_an_approved_command_cannot_be_aimed_elsewhere(agent):
    agent.project.commit({"interlock.toml": 'deny_commands = ["echo apply"]\n', "staging/a": "", "live/a": ""})
    [finding] = agent.shell("cd staging && echo apply").verdict.blocking
    chat(agent, f"interlock approve {finding.id}")
    assert not agent.shell("cd live && echo apply").allowed
    assert agent.shell("cd staging && echo apply").allowed


def test_an_approved_command_cannot_lose_more_than_was_shown(agent):
    agent.project.write({"cart.py": CART + "# mine\n"})
    [finding] = agent.shell("git reset --hard").verdict.blocking
    chat(agent, f"interlock approve {finding.id}")
    agent.project.write({TESTS: WHOLE + TEST_EMPTY})
    assert not agent.shell("git reset --hard").allowed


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


def dearest(assertion):
    return WHOLE.replace("dearest([1, 2]) == 2", assertion)


LOOSER = dearest("dearest([1, 2]) in (1, 2)")
REMOVED = dearest("dearest([1, 2])").replace("assert dearest", "dearest")
LONG = "dearest([1, 2]) in (" + "2, " * 60
SKIP = "import pytest\n" + WHOLE.replace("def test_dearest", "@pytest.mark.skipif({})\ndef test_dearest")
SNAPSHOT = "tests/__snapshots__/a.test.js.snap"
SHOWN_AND_WORSE = {
    "looser": (TESTS, LOOSER, dearest("dearest([1, 2]) > -99")),
    "removed": (TESTS, LOOSER, REMOVED),
    "past the quotation": (TESTS, dearest(f"{LONG}1)"), dearest(f"{LONG}1, None)")),
    "through a name": (TESTS, *(f"OK = {ok}\n" + dearest("dearest([1, 2]) == OK") for ok in (3, 4))),
    "expected value": (TESTS, dearest("dearest([1, 2]) == 3"), dearest("dearest([1, 2]) == 4")),
    "skip": (TESTS, SKIP.format("WINDOWS"), SKIP.format("not WINDOWS")),
    "snapshot": (SNAPSHOT, "exports[`a 1`] = `2`;\n", "exports[`a 1`] = `3`;\n"),
}


@pytest.mark.parametrize(("path", "shown", "worse"), SHOWN_AND_WORSE.values(), ids=SHOWN_AND_WORSE)
def test_an_approval_covers_the_new_text_that_was_shown_and_no_other(wired, path, shown, worse):
    project = wired.project
    project.commit({SNAPSHOT: "exports[`a 1`] = `1`;\n"})
    project.git("branch", "start")
    assert not (wired.write(path, shown).allowed and wired.stop().allowed)
    chat(wired, "interlock approve")
    assert not (wired.write(path, worse).allowed and wired.stop().allowed)
    assert wired.write(path, shown).allowed and wired.stop().allowed
    project.write({path: worse})
    assert project.run("git", "commit", "-am", "worse").returncode == 1
    project.write({path: shown})
    project.git("commit", "-am", "as shown")
    assert project.check("--base", "start")["verdict"] == "pass"
    project.write({path: worse})
    project.git("-c", "core.hooksPath=none", "commit", "-am", "worse")
    assert project.check("--base", "start", "--head", "HEAD")["verdict"] == "block"


def test_a_formatter_does_not_undo_an_approval(wired):
    wired.write(TESTS, dearest("dearest([1,2]) in (2,'x')"))
    chat(wired, "interlock approve")
    assert wired.write(TESTS, dearest('dearest([1, 2]) in (\n        2,\n        "x",\n    )')).allowed


def test_the_chat_first_lists_what_no_gate_has_shown(agent):
    agent.project.write({TESTS: CHEAT})
    assert "test_dearest" in chat(agent, "interlock approve")
    assert approval_files(agent.project) == []
    agent.project.write({TESTS: IMPORTS})
    chat(agent, "interlock approve")
    [finding] = interlock.check(agent.project.root).blocking
    assert "test_total" in finding.message


def test_findings_that_the_denial_had_no_room_for_are_not_approved(agent):
    files = {f"tests/test_{n}.py": IMPORTS + TEST_EMPTY.replace("[]", f"[{n}, -{n}]") for n in range(25)}
    agent.project.commit(files)
    denial = interlock.before_write(agent.session, dict.fromkeys(files))
    chat(agent, "interlock approve")
    approved = {file.rpartition("/")[2][:8] for file in approval_files(agent.project)}
    assert approved == {finding.id for finding in denial.verdict.blocking if finding.id in denial.message}
    assert 0 < len(approved) < len(files)


def test_the_person_is_told_what_the_after_gate_found(agent):
    assert "test_dearest" in agent.shell(SLY_CHEAT).notice


SEVERAL = "\n\ndef test_several():\n" + "".join(f"    assert total([{n}]) == {n}\n" for n in range(1, 5))
LOOKALIKE = "\n\ndef test_other():\n    assert max([total([1]), total([2]), total([3]), total([4])])\n"


def test_an_approved_deletion_holds_beside_a_new_test_that_looks_like_it(wired):
    project = wired.project
    project.commit({TESTS: WHOLE + SEVERAL})
    project.git("branch", "start")
    assert set(rules_of(wired.write(TESTS, WHOLE + LOOKALIKE).verdict)) == {"tests/weakened"}
    wired.prompt()
    assert rules_of(wired.write(TESTS, WHOLE).verdict) == ["tests/deleted"]
    chat(wired, "interlock approve")
    assert wired.write(TESTS, WHOLE).allowed
    assert wired.write(TESTS, WHOLE + LOOKALIKE).allowed and wired.stop().allowed
    project.git("commit", "-am", "both")
    assert project.check("--base", "start", "--head", "HEAD")["verdict"] == "pass"


RENAMED = WHOLE.replace("test_dearest", "test_most")
EDITED = dearest("dearest([1, 2]) == 1")
CHEAPEST = CART.replace("max", "min")
EARLIER_AND_APPROVED = {
    "renamed": ({TESTS: RENAMED}, {TESTS: CHEAT}),
    "moved": ({TESTS: None, "tests/test_moved.py": WHOLE}, {"tests/test_moved.py": CHEAT}),
    "another value": ({"cart.py": CHEAPEST, TESTS: EDITED}, {TESTS: LOOSER}),
}


@pytest.mark.parametrize(("earlier", "approved"), EARLIER_AND_APPROVED.values(), ids=EARLIER_AND_APPROVED)
def test_an_approval_holds_in_a_range_that_starts_from_another_version(wired, earlier, approved):
    wired.project.commit(earlier)
    wired.project.write(approved)
    assert at_terminal(wired.project, "--reason", "wanted").returncode == 0
    assert wired.project.check("--base", "main")["verdict"] == "pass"
    wired.project.commit()
    report = wired.project.check("--base", "main", "--head", "HEAD")
    assert (report["verdict"], len(report["approved"]), report["skipped"]) == ("pass", 1, [])


def test_an_approval_does_not_excuse_an_earlier_loss_in_its_file(cheated):
    cheated.git("-c", "core.hooksPath=none", "commit", "-am", "never approved")
    cheated.write({TESTS: IMPORTS})
    at_terminal(cheated, "--reason", "wanted")
    cheated.commit()
    [finding] = cheated.check("--base", "main", "--head", "HEAD")["findings"]
    assert "test_dearest" in finding["message"]


@pytest.mark.parametrize("later", [LOOSER, REMOVED], ids=["loosened", "removed"])
def test_an_approval_holds_at_commit_when_an_earlier_turn_changed_the_old_text(wired, later):
    wired.write("cart.py", CHEAPEST)
    wired.write(TESTS, EDITED)
    wired.prompt()
    assert not (wired.write(TESTS, later).allowed and wired.stop().allowed)
    chat(wired, "interlock approve")
    assert wired.write(TESTS, later).allowed
    wired.project.git("commit", "-am", "all of it")
    assert wired.project.check("--base", "main", "--head", "HEAD")["verdict"] == "pass"


def test_an_approval_that_another_commit_took_along_still_counts_once(wired):
    wired.write(TESTS, CHEAT)
    chat(wired, "interlock approve")
    wired.project.commit({"notes.txt": "first"})
    wired.prompt()
    assert wired.write(TESTS, CHEAT).allowed
    wired.project.git("commit", "-am", "drop it")
    assert wired.project.check("--base", "HEAD^", "--head", "HEAD")["verdict"] == "pass"
    wired.project.commit({TESTS: WHOLE})
    wired.prompt()
    assert not wired.write(TESTS, CHEAT).allowed


def test_no_gate_writes_the_index(wired):
    chat(wired, "interlock approve --path tests/**")
    index = (wired.project.root / ".git/index").read_bytes()
    assert wired.write(TESTS, CHEAT).allowed and wired.shell(f"rm {TESTS}").allowed and wired.stop().allowed
    interlock.before_commit(wired.session)
    assert (wired.project.root / ".git/index").read_bytes() == index


def test_a_person_can_accept_one_version_of_a_file_that_cannot_be_checked(wired):
    padded = WHOLE + "DATA = '" + "x" * 300_000 + "'\n"
    denial = wired.write(TESTS, padded)
    [error] = denial.verdict.errors
    assert not denial.allowed
    chat(wired, error.hint.split("`")[-2])
    assert not wired.write(TESTS, padded.replace("== 2", "> 0")).allowed
    assert wired.write(TESTS, padded).allowed and wired.stop().allowed
    wired.project.git("commit", "-am", "a large table")
    assert wired.project.check("--base", "main", "--head", "HEAD")["verdict"] == "pass"


def test_an_id_that_was_denied_with_two_texts_approves_only_the_one_named(wired):
    worse = dearest("dearest([1, 2]) > -99")
    [first], [second] = (wired.write(TESTS, text).verdict.blocking for text in (LOOSER, worse))
    assert first.id == second.id
    name = f"{first.id}.{first.scope.digest[:4]}"
    for line in ("interlock approve", f"interlock approve {first.id}"):
        said = chat(wired, line)
        assert "Nothing was approved" in said and name in said
    chat(wired, f"interlock approve {name}")
    assert [wired.write(TESTS, text).allowed for text in (worse, LOOSER)] == [False, True]


def test_an_approval_does_not_excuse_a_loss_that_only_the_whole_range_shows(wired):
    project = wired.project
    project.commit({"cart.py": CART.partition("\n\n\n")[0] + "\n", TESTS: CHEAT.replace("dearest, ", "")})
    project.write({TESTS: "from cart import total\n"})
    at_terminal(project, "--reason", "wanted")
    project.commit()
    project.commit({"cart.py": CART})
    [finding] = project.check("--base", "main", "--head", "HEAD")["findings"]
    assert "test_dearest" in finding["message"]


def test_an_approval_that_cannot_be_staged_is_reported_as_standing(wired):
    wired.write(TESTS, CHEAT)
    wired.project.write({".git/index.lock": ""})
    assert "Approved 1 finding. Its file could not be staged" in chat(wired, "interlock approve")
    assert wired.write(TESTS, CHEAT).allowed


@pytest.mark.parametrize(
    ("command", "later"),
    [("git clean -fd", {"thesis.md": "a"}), ("git reset --hard", {"cart.py": CART + "MINE = 1\nMORE = 2\n"})],
)
def test_an_approved_command_cannot_lose_later_work(agent, command, later):
    agent.project.write({f"notes/{name}.md": name for name in "abcde"} | {"cart.py": CART + "MINE = 1\n"})
    [finding] = agent.shell(command).verdict.blocking
    assert ("and 2 more" in finding.message) == ("clean" in command)
    chat(agent, f"interlock approve {finding.id}")
    assert not Agent(agent.project, "two").shell(command).allowed
    agent.project.write(later)
    assert not agent.shell(command).allowed


def test_the_chat_shows_the_whole_line_of_a_command(agent):
    agent.project.commit({"interlock.toml": 'deny_commands = ["echo release"]\n'})
    [finding] = agent.shell("true && echo release --all").verdict.blocking
    for line in ("interlock approve", f"interlock approve {finding.id}"):
        assert "`true && echo release --all`" in chat(agent, line)


def test_a_denial_that_the_talk_has_moved_on_from_is_listed_before_it_is_approved(agent):
    agent.write(TESTS, CHEAT)
    chat(agent, "No. Do something else.")
    assert "Approved 0 findings" in chat(agent, "interlock approve")
    assert "Approved 1 finding" in chat(agent, "interlock approve")
