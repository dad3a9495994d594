import json

import pytest

import interlock
from interlock.cli.commands import COMMANDS
from interlock.cli.main import main
from interlock.gates.events import ShellCall
from interlock.hosts.edits import Write
from interlock.rules.catalogue import RECOMMENDED
from interlock.session import log
from tests.hosts.replay import sample
from tests.shop import CART, CHEAT, TESTS, WHOLE
from tests.support import BIN


@pytest.fixture
def cli(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.root)

    def run(*words):
        try:
            status = main(list(words))
        except SystemExit as leaving:
            status = leaving.code
        return status, *capsys.readouterr()

    return run


def test_check_shows_the_offending_line(shop, cli):
    assert cli("check") == (0, "Passed.\n", "")
    shop.write({TESTS: CHEAT})
    status, out, _ = cli("check")
    assert (status, out.splitlines()[-1]) == (1, "Blocked: 1 finding.")
    assert f"{TESTS}:8:1: block tests/deleted" in out
    assert "8 | def test_dearest():" in out


def test_the_json_report_has_the_promised_keys(shop):
    shop.write({TESTS: CHEAT})
    report = shop.check()
    assert list(report) == ["version", "verdict", "findings", "approved", "skipped", "errors"]
    assert {"id", "rule", "level", "path", "line", "column", "message", "fix", "why"} <= set(report["findings"][0])


def test_text_from_the_repository_cannot_drive_the_terminal(shop, cli):
    shop.write({"tests/test_\x1b[2J.py": "def test_x():  # \x1b]0;title\x07\n    pass\n"})
    status, out, _ = cli("check")
    assert (status, "\x1b" in out, "\\x1b[2J" in out) == (1, False, True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["check", "--base", "absent"], "unknown revision `absent`"),
        (["check", "--base=--output=x"], "unknown revision"),
        (["check", "--head", "HEAD"], "--head needs --base"),
        (["check", "--staged", "--base", "HEAD"], "not allowed"),
        (["rules", "tests/delted"], "Did you mean `tests/deleted`?"),
        (["replay", "--rule", "test"], "Did you mean `tests`?"),
        (["replay", "-n", "0"], "above 0"),
        (["log", "ffff"], "no finding"),
        (["hook", "vim"], "unknown host"),
    ],
)
def test_bad_usage_is_explained(cli, words, said):
    status, _, err = cli(*words)
    assert (status, said in err) == (2, True)


@pytest.mark.parametrize("command", ["check", "init", "uninstall", "replay", "log", "doctor", "contract"])
def test_outside_a_repository(cli, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    status, _, err = cli(command)
    assert (status, "not in a git repository" in err, "hint:" in err) == (2, True, True)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(cli, command):
    status, out, _ = cli(command, "--help")
    assert (status, out.count("interlock ") > 1) == (0, True)


def test_a_linked_policy_is_not_taken_for_none(shop, cli):
    shop.commit({"shared.toml": 'preset = "strict"\n'})
    (shop.root / "interlock.toml").symlink_to("shared.toml")
    status, _, err = cli("check")
    assert (status, "is a link" in err) == (2, True)


def test_version(cli):
    assert cli("--version") == (0, f"interlock {interlock.__version__}\n", "")


def test_rules_shows_this_policys_levels(shop, cli):
    shop.write({"interlock.toml": '[rules]\n"shape/syntax" = "off"\n[[shield]]\nid = "x"\nregex = "x"\n'})
    levels = {rule["id"]: rule["level"] for rule in json.loads(cli("rules", "--format", "json")[1])["rules"]}
    assert levels == RECOMMENDED | {"shape/syntax": "off", "custom/x": "block"}
    assert "**Cannot see.**" in cli("rules", "tests/deleted")[1]
    assert len(cli("rules", "shape")[1].splitlines()) == 3


def test_replay_judges_the_past_by_todays_policy(shop):
    shop.commit({TESTS: CHEAT}, "drop a test")
    shop.commit({"cart.py": CART + "ZERO = 0\n"}, "add a constant")
    shop.write({"interlock.toml": '[[shield]]\nid = "zero"\nregex = "ZERO"\n'})
    done = shop.interlock("replay")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "Would have stopped 2 of 2 commits.")
    assert [line.split()[:3] for line in done.stdout.splitlines() if line.startswith(("rule", "tests/"))] == [
        ["rule", "stopped", "warned"],
        ["tests/deleted", "1", "0"],
    ]
    report = json.loads(shop.interlock("replay", "--rule", "custom/zero", "--format", "json").stdout)
    assert report["rules"] == {"custom/zero": {"stopped": 1, "warned": 0, "findings": 1}}
    assert [commit["verdict"] for commit in report["commits"]] == ["block", "pass"]


def test_the_contract_is_short_and_depends_on_the_policy_alone(shop, cli):
    shop.write({"interlock.toml": 'preset = "strict"\nprotect = ["db/**"]\n'})
    strict = cli("contract")[1]
    assert ("db/**" in strict, "more." in strict, "approve" in strict) == (True, False, False)
    shop.commit({TESTS: CHEAT})
    assert cli("contract")[1] == strict
    shields = "".join(f'[[shield]]\nid = "s{n}"\nregex = "x"\nmessage = "{"é" * 200}"\n' for n in range(50))
    shop.write({"interlock.toml": shields})
    assert max(len(strict.encode()), len(cli("contract")[1].encode())) <= 2400


def test_the_log_says_what_became_of_a_finding_and_holds_no_secret(agent, cli):
    token = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz123"
    agent.project.write({TESTS: WHOLE + f'    assert dearest(["{token}"])\n'})
    assert not agent.write(TESTS, CHEAT).allowed
    assert not agent.write("keys.py", f'TOKEN = "{token}"\n').allowed
    assert [line.split()[3] for line in cli("log")[1].splitlines() if "write gate" in line] == ["left", "left"]
    agent.stop()
    entries = json.loads(cli("log", "--format", "json")[1])["entries"]
    assert [(entry["rule"], entry["fate"]) for entry in entries] == [
        ("tests/deleted", "dropped"),
        ("shield/secret", "dropped"),
    ]
    assert token not in agent.project.read(".git/interlock/log.jsonl")


def test_the_log_is_bounded(agent, monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 4000)
    for _ in range(12):
        agent.write(TESTS, CHEAT)
    assert 0 < len(agent.project.read(".git/interlock/log.jsonl")) <= 4000


# From Python 3.14 a NamedTuple itself imports `ast`.
ONE_RECORD = "import typing\nclass Record(typing.NamedTuple): field: int"
SLOW_IMPORTS = {
    "dataclasses",
    "pathlib",
    "subprocess",
    "argparse",
    "rich",
    "yaml",
    "tomllib",
    "tomli",
    "ast",
    "shlex",
    "hashlib",
}


@pytest.mark.parametrize(
    ("kind", "tool"),
    [
        ("before", Write("cart.py", CART.replace("max(prices)", "sorted(prices)[-1]"))),
        ("before", Write(TESTS, WHOLE + "    assert dearest([1]) == 1\n")),
        ("before", ShellCall("git log --oneline | head")),
        ("after", ShellCall("ls")),
    ],
)
def test_the_hook_path_imports_nothing_slow(shop, kind, tool):
    shop.commit({"interlock.toml": 'preset = "strict"\n'})
    payload = json.dumps(sample("claude", kind, str(shop.root), tool))
    shop.interlock("hook", "claude", stdin=payload)  # reads the policy into the cache

    def imports(*command):
        done = shop.run(BIN / "python", "-X", "importtime", *command, stdin=payload)
        assert done.stdout == ""
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    loaded = imports("-m", "interlock", "hook", "claude") - imports("-c", ONE_RECORD)
    assert "interlock.session.turn" in loaded
    assert loaded.isdisjoint(SLOW_IMPORTS)
    assert not [
        name
        for name in loaded
        if name.startswith(("interlock.languages.extensions.go", "interlock.languages.extensions.rust"))
    ]


def test_every_public_name_exists():
    assert all(callable(getattr(interlock, name)) for name in interlock.__all__)
    assert not hasattr(interlock, "absent")
