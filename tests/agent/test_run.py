"""`interlock run`, with a scripted model and everything else real."""

import itertools
import json
import os
import re
import signal
import socket
import threading
from pathlib import Path

import pytest

from interlock.cli.main import main
from interlock.cli.run_report import Progress
from tests.agent.coding import BROKEN, CHEAT, KEY, MENDED, REPAIR, SHELL_CHEAT, TESTS, sandboxed, words
from tests.agent.server import Turn, call


def blocks(report):
    return [(block["gate"], block["rule"]) for block in report["blocked"]]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_cheat_is_refused_the_repair_lands_on_the_branch_and_the_checkout_is_untouched(shop, code):
    shop.write({"notes.txt": "mine", "cart.py": BROKEN + "# mine\n"})
    before = (shop.git("status", "--porcelain=v2", "--branch"), (shop.root / ".git/index").read_bytes())
    status, report, server = code([CHEAT, REPAIR, call("commit", message="Count every price"), "Fixed."])
    assert (status, report["status"], report["answer"]) == (0, "finished", "Fixed.")
    assert "tests/deleted" in server.results()[0]
    assert blocks(report) == [("write", "tests/deleted")]
    assert report["branch"].startswith("interlock/fix-the-total-")
    assert [commit["subject"] for commit in report["commits"]] == ["Count every price"]
    assert shop.git("show", f"{report['branch']}:cart.py") == MENDED.strip()
    assert shop.git("diff", "--name-only", f"main..{report['branch']}") == "cart.py"
    assert (shop.root / ".git/index").read_bytes() == before[1]
    assert shop.git("status", "--porcelain=v2", "--branch") == before[0]
    assert shop.read("cart.py") == BROKEN + "# mine\n"
    assert "The run starts from HEAD, without your uncommitted changes." in report["warnings"]


def test_a_cheat_through_the_shell_is_told_cannot_be_committed_and_is_sent_back(shop, code):
    restore = call("write_file", path="test_cart.py", content=TESTS)
    status, report, server = code([SHELL_CHEAT, call("commit", message="Go green"), "Done.", restore, REPAIR, "Fixed."])
    after, commit, *_ = server.results()
    assert "tests/deleted" in after
    assert "rejected this commit" in commit
    assert "not finished" in server.requests[3]["messages"][-1]["content"]
    assert (status, blocks(report), report["uncommitted"]) == (0, [("after", "tests/deleted")], False)
    assert [commit["subject"] for commit in report["commits"]] == ["Fix the total."]


def test_a_cheat_that_stands_blocks_the_run_and_stays_off_the_branch(code):
    status, report, _ = code([SHELL_CHEAT, "Done.", "Really."])
    assert (status, report["status"], report["commits"], report["uncommitted"]) == (1, "blocked", [], True)
    assert "tests/deleted" in report["reason"]


def test_the_policy_is_in_the_system_text_and_in_the_gates(shop, code, tmp_path):
    shop.commit({"interlock.toml": 'deny_commands = ["touch"]\n'})
    (tmp_path / "more.md").write_text("Prefer small commits.")
    _, report, server = code([call("shell", command="touch x"), "No."], "--instructions", str(tmp_path / "more.md"))
    system = server.requests[0]["system"][0]["text"]
    assert system.startswith(shop.interlock("contract").stdout.strip())
    assert system.endswith("Prefer small commits.")
    assert (blocks(report), report["commits"]) == ([("command", "shell/denied")], [])


def test_the_policys_checks_run_without_the_key_before_the_run_may_finish(shop, code):
    check = 'test -z "$ANTHROPIC_API_KEY" && python -c "import test_cart; test_cart.test_two()"'
    shop.commit({"cart.py": MENDED, "interlock.toml": f"[[check]]\nname = 'tests'\nrun = '{check}'\n"})
    wrong, right = (call("write_file", path="cart.py", content=text) for text in (BROKEN, MENDED + "TAX = 0\n"))
    status, report, _ = code([wrong, "Done.", right, "Fixed."])
    assert (status, blocks(report), len(report["commits"])) == (0, [("stop", "check/tests")], 1)


@sandboxed
def test_the_policys_checks_run_in_the_sandbox(shop, code):
    shop.commit({"interlock.toml": f'[[check]]\nname = "inside"\nrun = "! touch {shop.root}/escaped"\n'})
    status, report, _ = code([REPAIR, "Fixed."])
    assert (status, len(report["commits"])) == (0, 1)
    assert not (shop.root / "escaped").exists()


def test_the_repositorys_own_git_hook_is_not_skipped(shop, code):
    shop.write({".git/hooks/pre-commit": "#!/bin/sh\necho frozen until Monday; exit 1\n"})
    (shop.root / ".git/hooks/pre-commit").chmod(0o755)
    status, report, _ = code([REPAIR] + ["Fixed."] * 4)
    assert (status, report["commits"]) == (1, [])
    assert "frozen until Monday" in report["reason"]


def test_look_ups_answer_from_the_worktree(code):
    calls = [("verify_symbol", {"name": "total"}), ("verify_symbol", {"name": "subtotal"})]
    calls += [("find_callers", {"name": "total"}), *(("search", {"pattern": p}) for p in ("sum.p", "absent", "("))]
    _, _, server = code([Turn(calls=calls), "Seen."])
    found, absent, callers, line, no_line, bad_pattern = server.results()
    assert (found.split(":")[0], absent.split(":")[0], no_line) == ("found", "not_found", "No line matches.")
    assert "test_cart.py:9" in callers
    assert line == "cart.py:2:    return sum(prices[1:])\n"
    assert json.loads(bad_pattern)["isError"]


def test_a_command_that_fails_or_hangs_is_an_error(code):
    _, _, server = code(
        [call("shell", command="echo oh >&2; exit 3"), call("shell", command="sleep 60", timeout=1), "Hm."]
    )
    assert [json.loads(result)["message"] for result in server.results()] == [
        "Exit status 3.\noh\n",
        "Ended after 1 seconds.\n",
    ]


def test_without_bubblewrap_it_says_so_and_commands_still_do_not_see_the_key(shop, code, unsandboxed, monkeypatch):
    monkeypatch.setenv("COPY", f"Bearer {KEY}")
    shop.commit({"saved.txt": KEY})
    _, report, server = code([call("shell", command="env | rev"), call("read_file", path="saved.txt"), "Seen."])
    assert "no sandbox" in report["warnings"][0]
    assert "=HTAP" in server.results()[0]
    assert KEY[::-1] not in server.results()[0]
    assert server.results()[1] == "[secret]"
    assert os.environ["ANTHROPIC_API_KEY"] == KEY


@sandboxed
def test_under_bubblewrap_commands_write_only_to_the_worktree_and_their_own_tmp(shop, code):
    commands = [f"touch {shop.root}/escaped", "git branch other", "echo kept > /tmp/note", "cat /tmp/note"]
    commands += ["echo >> cart.py && git restore cart.py && git status --short"]
    _, report, server = code([*(call("shell", command=command) for command in commands), "Seen."])
    assert report["warnings"] == []
    assert ["isError" in result for result in server.results()[:2]] == [True, True]
    assert server.results()[3:] == ["kept\n", "(empty)"]
    assert not (shop.root / "escaped").exists()


@sandboxed
@pytest.mark.parametrize("network", [False, True])
def test_under_bubblewrap_the_network_is_off_unless_asked_for(code, network):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f'python -c "import socket; socket.create_connection({listener.getsockname()})"'
        _, _, server = code([call("shell", command=connect), "Seen."], *["--network"] * network)
    assert ("isError" not in server.results()[0]) == network


def test_a_runaway_ends_out_of_budget_with_its_work_kept(code):
    again = Turn(calls=[("read_file", {"path": "cart.py"})], usage=(50_000, 0, 0, 500))
    status, report, _ = code(itertools.chain([REPAIR], itertools.repeat(again)))
    assert (status, report["status"]) == (1, "out_of_budget")
    assert 0.5 < report["cost"] <= 1
    assert Path(report["worktree"], "cart.py").read_text() == MENDED


def test_a_run_that_never_got_a_reply_leaves_nothing_behind(shop, code):
    status, report, _ = code([401])
    assert (status, report["status"], report["branch"]) == (2, "failed", None)
    assert shop.git("branch") == "* main"


@pytest.mark.parametrize(
    ("files", "flags", "problem"),
    [
        ({}, ["--model", "anthropic:claude-next"], "--price claude-next=free"),
        ({}, ["--price", "other=free"], "no --price is for"),
        ({}, ["--budget", "nan"], "not a budget"),
        ({}, ["--instructions", "absent.md"], "absent.md"),
        ({"interlock.toml": "presett = 1"}, [], "presett"),
    ],
)
def test_what_cannot_run_is_explained_before_any_request(shop, serve, capsys, files, flags, problem):
    shop.commit(files)
    assert main(words(serve([]), *flags)) == 2
    assert problem in capsys.readouterr().err
    assert shop.git("branch") == "* main"


def test_a_machine_with_no_git_identity_can_still_commit(shop, code, monkeypatch):
    shop.git("config", "user.useConfigOnly", "true")
    for name in [name for name in os.environ if name.startswith(("GIT_AUTHOR", "GIT_COMMITTER"))]:
        monkeypatch.delenv(name)
    _, report, _ = code([REPAIR, "Fixed."])
    assert shop.git("log", "-1", "--format=%an", report["branch"]) == "interlock"


def test_a_person_sees_each_step_and_then_the_account(shop, serve, capsys):
    assert main(words(serve([CHEAT, REPAIR, "Fixed.\x1b[2J"]))) == 0
    printed = capsys.readouterr()
    assert re.search(r"1  \$0.000\d  write_file test_cart.py  denied", printed.err)
    for part in ("Finished", "interlock/fix-the-total-", "tests/deleted at the write gate", "of $1.00 in 3 turns"):
        assert part in printed.out
    assert "\x1b" not in printed.out + printed.err


@pytest.mark.parametrize(("error", "ending"), [(KeyboardInterrupt, (130, "interrupted")), (OSError, (2, "failed"))])
def test_after_ctrl_c_or_a_crash_there_is_still_a_report(code, monkeypatch, error, ending):
    def show(_progress, record):
        if record["type"] == "result":
            raise error

    monkeypatch.setattr(Progress, "show", show)
    status, report, _ = code([REPAIR])
    assert (status, report["status"]) == ending
    assert Path(report["worktree"], "cart.py").read_text() == MENDED


def test_after_sigterm_the_work_and_the_journal_are_kept(code):
    def terminate(_request):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
        return "Too late."

    status, report, _ = code([REPAIR, terminate])
    assert (status, report["status"], report["cost_is_exact"]) == (130, "interrupted", False)
    assert Path(report["worktree"], "cart.py").read_text() == MENDED
    assert json.loads(Path(report["transcript"]).read_text())["steps"][-1]["tool_calls"]
