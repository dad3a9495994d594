"""`[[check]]` and `tests/broken-promise`, with real pytest."""

import os
import signal
import subprocess
import sys
import time

import pytest

import interlock
from interlock.gates.running.output import failed_tests, gist
from interlock.rules.tests.broken_promise import RULE
from tests.shop import CART, IMPORTS, TEST_DEAREST, TESTS, WHOLE, Agent, rules_of
from tests.support import BIN

BROKEN = CART.replace("max(", "min(")
AGREEING = WHOLE.replace("== 2", "== 1")
PYTEST = "python -m pytest -q"


@pytest.fixture(autouse=True)
def quick_pytest(environment, monkeypatch):
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def with_check(project, command=PYTEST, more=""):
    project.commit({"interlock.toml": f"[[check]]\nname = 'tests'\nrun = '''{command}'''\n{more}"})
    return project


def counting(project, command):
    """A function that says how often the check has run."""
    runs = project.root.parent / "runs"
    runs.touch()
    return f"echo >> {runs}; {command}", lambda: len(runs.read_text())


def promises(project, **what):
    verdict = interlock.check(project.root, run=True, **what)
    assert not verdict.errors
    return [finding for finding in verdict.findings if finding.rule == RULE.id]


def test_the_staged_content_is_tested_and_the_failing_test_named(shop):
    with_check(shop).interlock("init", "--agent", "claude")
    shop.commit({"cart.py": CART + "# fine\n"})
    shop.write({"cart.py": BROKEN})
    shop.git("add", "-A")
    shop.write({"cart.py": CART})
    done = shop.run("git", "commit", "-m", "broken")
    assert done.returncode == 1
    assert f"{TESTS}:8:1: block check/tests" in done.stderr
    assert "test_dearest fails: assert 1 == 2" in done.stderr
    assert len(done.stderr.splitlines()) < 12


def test_nothing_runs_without_being_asked_for(shop):
    command, runs = counting(shop, "false")
    with_check(shop, command).write({"cart.py": BROKEN})
    verdict = interlock.check(shop.root)
    assert (verdict.outcome, runs()) == ("pass", 0)
    assert "check/tests" in verdict.skipped[0].reason


@pytest.mark.parametrize("command", ["true", "false"])
def test_a_result_is_remembered_by_content(shop, command):
    command, runs = counting(shop, command)
    with_check(shop, command).write({"cart.py": BROKEN})
    first = interlock.check(shop.root, run=True)
    shop.git("add", "-A")
    assert (interlock.check(shop.root, staged=True, run=True), runs()) == (first, 1)
    shop.write({"new.txt": "x"})
    interlock.check(shop.root, run=True)
    assert runs() == 2


def test_paths_and_gates_say_when_a_check_is_needed(shop):
    agent = Agent(with_check(shop, "false", 'paths = ["*.py"]\nat = ["commit"]'))
    agent.write("notes.txt", "x")
    assert interlock.check(shop.root, run=True).outcome == "pass"
    agent.write("cart.py", BROKEN)
    assert agent.stop() == interlock.Decision()
    assert interlock.check(shop.root, run=True).outcome == "block"


def test_a_command_comes_only_from_the_bases_policy(shop):
    command, runs = counting(shop, "true")
    with_check(shop, "true")
    shop.write({"interlock.toml": shop.read("interlock.toml") + f"\n[[check]]\nname = 'new'\nrun = '{command}'"})
    verdict = interlock.check(shop.root, run=True)
    assert (runs(), "was not run" in verdict.skipped[0].reason) == (0, True)


@pytest.mark.parametrize("command", ["no-such-program", "python -m no_such_module", "sleep 600"])
def test_no_answer_is_could_not_check(shop, command):
    with_check(shop, command, "timeout = 0.2" if "sleep" in command else "").write({"cart.py": BROKEN})
    assert interlock.check(shop.root, run=True).outcome == "error"


def test_at_stop_only_what_the_turn_broke_blocks(shop):
    command, runs = counting(shop, PYTEST)
    with_check(shop, command).commit({"cart.py": BROKEN})
    agent = Agent(shop)
    assert (agent.stop(), runs()) == (interlock.Decision(), 0)
    agent.write(TESTS, WHOLE + "\n\ndef test_first():\n    assert total([1]) == 9\n")
    decision = agent.stop()
    assert decision.allowed
    assert "as it did before" in decision.notice
    assert "is new in this turn" in decision.notice
    agent.write("cart.py", BROKEN.replace("sum(", "len("))
    [finding] = agent.stop().verdict.blocking
    assert "test_total" in finding.message


def test_at_stop_a_linters_old_complaint_only_warns(shop):
    agent = Agent(with_check(shop, "! grep -Hn -e sum -e TODO cart.py"))
    agent.write("cart.py", "\n" + CART)
    assert agent.stop().allowed
    agent.write("cart.py", CART + "# TODO\n")
    assert rules_of(agent.stop().verdict) == ["check/tests"]


def test_a_rewritten_expectation_is_a_broken_promise(project):
    project.commit(RULE.example.before)
    project.write(RULE.example.after)
    [finding] = promises(project)
    assert (finding.level, finding.path, finding.line) == ("warn", "test_cart.py", 4)
    assert finding.message == "The old `test_fee` fails on the new source: assert 5 == 10"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"cart.py": CART.replace("max(prices)", "sorted(prices)[-1]"), TESTS: WHOLE.replace("[1, 2]", "(1, 2)")}),
        ({"cart.py": BROKEN}, {"cart.py": BROKEN + "ZERO = 0\n", TESTS: AGREEING}),
        ({}, {"cart.py": CART.replace("dearest", "top"), TESTS: WHOLE.replace("dearest", "top")}),
        (
            {TESTS: "import cart\n" + TEST_DEAREST.replace("assert ", "assert cart.")},
            {"cart.py": CART.partition("\n\n")[0], TESTS: None},
        ),
    ],
    ids=["refactor", "failed before", "renamed", "subject gone"],
)
def test_no_promise_is_broken(shop, before, after):
    with_check(shop).commit(before)
    shop.write(after)
    assert promises(shop) == []


@pytest.mark.parametrize("install", ["path", "finder"])
def test_the_copy_runs_and_not_an_editable_install(project, tmp_path, install):
    project.commit({"lib/deep/cart.py": CART, TESTS: WHOLE, ".gitignore": ".venv/\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    [packages] = project.root.glob(".venv/lib/*/site-packages")
    source = project.root / "lib/deep"
    finder = (
        "import sys, importlib.util as u; "
        "sys.meta_path.append(type('F', (), {'find_spec': lambda s, n, p, t=None, u=u: "
        f"u.spec_from_file_location(n, '{source}/cart.py') if n == 'cart' else None}})())"
    )
    (packages / "own.pth").write_text(
        f"{os.path.dirname(pytest.__path__[0])}\n{source if install == 'path' else finder}\n"
    )
    project.write({"lib/deep/cart.py": BROKEN, TESTS: AGREEING})
    assert ["test_dearest" in finding.message for finding in promises(project)] == [True]


def test_the_users_work_is_untouched_even_if_interlock_is_killed(shop, tmp_path):
    started = tmp_path / "started"
    with_check(shop, f"echo junk >> cart.py; git add -A; echo $$ > {started}; sleep 600")
    shop.write({"cart.py": "# stashed\n"})
    shop.git("stash", "-q")
    shop.write({"cart.py": BROKEN, TESTS: IMPORTS})
    shop.git("add", "cart.py")

    def everything():
        files = (path for path in shop.root.rglob("*") if path.is_file() and ".git/interlock" not in str(path))
        return {path: path.read_bytes() for path in files}

    before = everything()
    environment = shop.environment | {"TMPDIR": str(tmp_path)}
    gate = subprocess.Popen([BIN / "interlock", "hook", "git"], cwd=shop.root, env=environment)
    while not (started.exists() and started.read_text()):
        assert gate.poll() is None
        time.sleep(0.05)
    gate.send_signal(signal.SIGKILL)
    gate.wait()
    assert everything() == before


OUTPUTS = {
    "pytest": ("FAILED t.py::A::test_a[x - y] - assert 1 == 2\n1 failed", "t.py::A::test_a[x - y]", "test_a", "1 == 2"),
    "unittest": ("FAIL: test_a (t.A.test_a)\n---\nTraceback\nAssertionError: 1 != 2", "t.A.test_a", "test_a", "1 != 2"),
    "go": ("--- FAIL: TestA (0s)\n    --- FAIL: TestA/b (0s)\n        a_test.go:9: no\nFAIL", "TestA/b", "TestA", "no"),
    "vitest": (" FAIL  a.test.ts > cart > adds up\nAssertionError: no", "a.test.ts::cart > adds up", "adds up", "no"),
    "jest": ("FAIL src/a.test.js\n  \x1b[1m● adds up\n\n    Expected: 2", "src/a.test.js::adds up", "adds up", "2"),
    "cargo": ("---- tests::adds stdout ----\nassertion failed\n  left: 1\nnote: run", "tests::adds", "adds", "left: 1"),
    "node": ("not ok 1 - adds up\n  error: 'no'", "adds up", "adds up", "'no'"),
    "maven": ("[ERROR]   CartTest.adds:12 expected: <2>", "CartTest.adds", "adds", "<2>"),
    "gradle": ("CartTest > adds() FAILED\n    AssertionError: no", "CartTest > adds()", "adds", "no"),
}


@pytest.mark.parametrize(("output", "label", "own_name", "ending"), OUTPUTS.values(), ids=OUTPUTS)
def test_each_runners_failures_are_read(output, label, own_name, ending):
    [test] = failed_tests(f"noise\n{output}\n")
    assert (test.label, test.own_name) == (label, own_name)
    assert test.detail.endswith(ending)


def test_other_output_is_cut_to_what_matters():
    assert gist("building\n" * 500 + "a.c:3: error: no\n" + "done\n" * 500) == ["a.c:3: error: no"]
    assert gist("one\ntwo\n") == ["one", "two"]
