"""Who may accept a check, and what `init` and `doctor` then do."""

import json
import os
import pty
import subprocess
import tomllib

import pytest

from interlock.install import check_proofs
from tests.shop import CART
from tests.support import BIN

POLICY = "interlock.toml"
PYTEST = "python -m pytest -q"
OURS = '# ours\r\nprotect = ["LICENSE"]  # legal\r\n\r\n[rules]\r\n"shape/complexity" = "off"'


def at_terminal(project, typed, *arguments, env=None):
    """Run interlock with a real terminal, and return its status and what it showed."""
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    options = {"cwd": project.root, "env": project.environment | (env or {}), "timeout": 60}
    done = subprocess.run([BIN / "interlock", *arguments], stdin=theirs, stdout=theirs, stderr=theirs, **options)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return done.returncode, shown


def commands(project):
    return [check["run"] for check in tomllib.loads(project.read(POLICY)).get("check", [])]


def check_of(command, extra=""):
    return {POLICY: f"[[check]]\nname = 'tests'\nrun = '{command}'\n{extra}"}


@pytest.mark.parametrize(("typed", "added"), [("\n", [PYTEST]), ("1\n", [PYTEST]), ("n\n", []), ("\x04", [])])
def test_a_person_is_shown_the_command_and_enter_accepts(shop, typed, added):
    status, shown = at_terminal(shop, typed, "init")
    assert (status, f"1. {PYTEST}" in shown, "[Y/n]" in shown, commands(shop)) == (0, True, True, added)


def test_a_script_gets_no_check_unless_it_says_so(shop):
    assert "interlock init --checks" in shop.interlock("init").stdout
    assert at_terminal(shop, "\n", "init", "--no-checks")[0] == 0
    assert commands(shop) == []
    for _ in range(2):
        shop.interlock("init", "--checks")
        assert (commands(shop), shop.read(POLICY).count("[[check]]")) == ([PYTEST], 1)


def test_an_agent_cannot_accept(shop):
    agent = {"CLAUDECODE": "1"}
    done = shop.interlock("init", "--checks", env=agent)
    assert (done.returncode, "only a person" in done.stderr, (shop.root / POLICY).exists()) == (2, True, False)
    assert (at_terminal(shop, "y\n", "init", env=agent)[0], commands(shop)) == (0, [])


def test_an_existing_policy_only_gains_lines_at_its_end(shop):
    shop.commit({POLICY: OURS})
    shop.interlock("init")
    shop.interlock("init", "--local", "--checks")
    assert (shop.root / POLICY).read_bytes() == OURS.encode()
    shop.interlock("init", "--checks")
    data = (shop.root / POLICY).read_bytes()
    assert (data.startswith(OURS.encode()), data.count(b"\n") - data.count(b"\r\n")) == (True, 0)
    assert commands(shop) == [PYTEST]
    shop.commit()


def test_an_empty_inline_list_of_checks_makes_way(shop):
    shop.write({POLICY: "check = []\n"})
    shop.interlock("init", "--checks")
    assert commands(shop) == [PYTEST]


def test_a_suite_that_may_empty_a_database_needs_a_yes_of_its_own(shop):
    shop.write({"requirements.txt": "psycopg\n"})
    assert "database server (psycopg)" in shop.interlock("init", "--checks").stdout
    assert (at_terminal(shop, "\n", "init")[0], commands(shop)) == (0, [])
    assert (at_terminal(shop, "y\n", "init")[0], commands(shop)) == (0, [PYTEST])


def test_a_fresh_clones_commands_are_shown_before_anything_is_wired(shop):
    shop.commit(check_of("pytest theirs"))
    status, shown = at_terminal(shop, "n\n", "init")
    assert (status, "pytest theirs" in shown, (shop.root / ".git/hooks").exists()) == (2, True, False)
    assert "pytest theirs" in shop.interlock("init").stdout


def test_a_policy_that_only_lints_is_offered_tests_under_another_name(shop):
    shop.write(check_of("ruff check"))
    shop.interlock("init", "--checks")
    assert commands(shop) == ["ruff check", PYTEST]


def test_a_suite_with_an_unknown_runner_is_offered_once(project):
    project.write({"Makefile": "test:\n\tprove\n"})
    for _ in range(2):
        project.interlock("init", "--checks")
    assert commands(project) == ["make test"]


def test_a_suite_whose_program_is_missing_is_added_only_once_that_is_installed(project):
    project.write({"composer.json": '"pestphp/pest"', "tests/FeeTest.php": ""})
    assert "`vendor/bin/pest` is not run: vendor/bin/pest is missing" in project.interlock("init", "--checks").stdout
    assert commands(project) == []
    project.write({"vendor/bin/pest": ""})
    assert "vendor/bin/pest is not executable" in project.interlock("init", "--checks").stdout
    (project.root / "vendor/bin/pest").chmod(0o755)
    project.interlock("init", "--checks")
    assert (commands(project), project.read(POLICY).count("[[check]]")) == (["vendor/bin/pest"], 1)


def doctor(project, *arguments):
    done = project.interlock("doctor", "--format", "json", *arguments)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    return report


def test_doctor_reads_the_results_of_two_files_of_a_check_that_was_just_accepted(shop):
    more = {f"tests/test_{name}.py": "def test_it():\n    assert 1\n" for name in ("x", "y")}
    shop.commit({POLICY: "version = 1\n", "cart.py": CART.replace("max", "min"), **more})
    shop.interlock("init", "--checks")
    report = doctor(shop)
    [check] = report["checks"]
    assert (report["ok"], report["runs_tests"], check["status"], check["tests"]) == (True, True, "read", 3)
    assert "2 passed, 1 failed" in check["message"]


def test_doctor_runs_no_command_that_nobody_has_accepted(shop, tmp_path):
    mark = tmp_path / "ran"
    shop.commit(check_of(f"touch {mark} && {PYTEST}"))
    assert doctor(shop)["checks"][0]["status"] == "not-run"
    assert "was not run" in at_terminal(shop, "n\n", "doctor")[1]
    assert shop.interlock("doctor", "--checks", env={"CLAUDECODE": "1"}).returncode == 2
    shop.interlock("init")
    assert doctor(shop, "--no-checks")["checks"][0]["status"] == "not-run"
    shop.write(check_of(f"touch {mark}; {PYTEST}"))
    assert (doctor(shop)["checks"][0]["status"], mark.exists()) == ("not-run", False)
    assert (doctor(shop, "--checks")["checks"][0]["status"], mark.exists()) == ("read", True)


@pytest.mark.parametrize(
    ("files", "status", "said"),
    [
        (check_of("absent/pytest"), "unreadable", "could not start"),
        (check_of(PYTEST) | {"cart.py": "import absent_package\n"}, "unreadable", "absent_package"),
        (check_of("true", "report = 'out.xml'"), "unreadable", "no result to out.xml"),
        (check_of("prove t"), "no-runner", 'report = "PATH"'),
        (
            check_of("cp in.txt out.xml", "report = 'out.xml'")
            | {"in.txt": "<testsuite><testcase name='a'/></testsuite>"},
            "read",
            "1 test: 1 passed",
        ),
    ],
)
def test_doctor_says_why_results_cannot_be_read(shop, files, status, said):
    shop.write(files)
    shop.interlock("init")
    report = doctor(shop)
    [check] = report["checks"]
    assert (check["status"], report["ok"]) == (status, status != "unreadable")
    assert said in check["message"] + check["remedy"]


def test_doctor_says_when_no_check_runs_tests(shop):
    shop.interlock("init")
    done = shop.interlock("doctor")
    assert (done.returncode, "No check in the policy runs tests" in done.stdout) == (0, True)


@pytest.mark.parametrize("words", [[], ["false"]])
def test_confinement_that_stops_nothing_or_everything_is_none(monkeypatch, words):
    monkeypatch.setattr(check_proofs, "protecting_prefix", lambda *_: words)
    assert not check_proofs.can_confine()
