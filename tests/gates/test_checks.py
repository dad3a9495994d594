"""`[[check]]` and `tests/broken-promise`, with real pytest."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

import interlock
from interlock.agent.coding.sandbox import Access, Sandbox
from interlock.git.repository import Repository
from interlock.git.worktree import Worktree
from interlock.rules.tests.broken_promise import RULE
from interlock.runner.output import error_lines
from tests.shop import CART, IMPORTS, TEST_DEAREST, TEST_EMPTY, TESTS, WHOLE, Agent, rules_of
from tests.support import BIN

BROKEN = CART.replace("max(", "min(")
AGREEING = WHOLE.replace("== 2", "== 1")
PYTEST = "python -m pytest -q"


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


def test_a_pass_is_not_remembered_after_an_ignored_module_changed(shop):
    shop.write({".gitignore": "generated.py\n", "generated.py": "LIMIT = 1\n"})
    with_check(shop, 'python -c "import generated; assert generated.LIMIT == 1"').write({"cart.py": BROKEN})
    assert interlock.check(shop.root, run=True).outcome == "pass"
    shop.write({"generated.py": "LIMIT = 2\n"})
    assert interlock.check(shop.root, run=True).outcome == "block"


def test_no_piece_of_a_secret_in_a_failure_is_shown_or_stored(shop):
    password = "Zq83hTw1" + "pLx9Vn4Rk7"
    test = "def test_env():\n    assert open('.env').read().strip() + 'x' * 200 == ''\n"
    shop.write({".gitignore": ".env\n", ".env": f"TOKEN={password}\n"})
    with_check(shop).write({"test_env.py": test})
    [finding] = interlock.check(shop.root, run=True).findings
    assert "test_env fails" in finding.message
    [stored] = shop.root.glob(".git/interlock/runs/*")
    assert password[:6] not in finding.message + stored.read_text()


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
    assert [finding.message.split()[0] for finding in agent.stop().verdict.blocking] == [
        f"{TESTS}::test_total",
        f"{TESTS}::test_first",
    ]


OLD_FAILURES = {
    "a collection error": (PYTEST, {"tests/test_a.py": "import missing_package\n"}),
    "-x": (f"{PYTEST} -x", {"tests/test_a.py": "def test_a():\n    assert 0\n"}),
    "a chain": (f"grep -q nowhere cart.py && {PYTEST}", {}),
    "make": ("make check", {"Makefile": f"check: lint\n\t{PYTEST}\nlint:\n\tgrep -q nowhere cart.py\n"}),
}


@pytest.mark.parametrize(("command", "files"), OLD_FAILURES.values(), ids=OLD_FAILURES)
def test_at_stop_an_old_failure_hides_no_new_one(shop, command, files):
    shop.write(files)
    agent = Agent(with_check(shop, command))
    agent.write("cart.py", CART + "ZERO = 0\n")
    assert agent.stop().allowed
    agent.write("cart.py", BROKEN)
    messages = [finding.message for finding in agent.stop().verdict.blocking]
    assert any("test_dearest fails" in message for message in messages)


def unlucky(project, name, *runs):
    """A test that fails in these of its runs, counted from 1, on a `cart.py` that has `ZERO`."""
    log = project.root.parent / name
    body = f"    if hasattr(cart, 'ZERO'):\n        log = open({str(log)!r}, 'a')\n        log.write('x')\n"
    return {
        f"tests/test_{name}.py": f"import cart\ndef test_{name}():\n{body}        assert log.tell() not in {runs}\n"
    }


def outcomes(verdict):
    assert not verdict.errors
    return sorted((finding.level, finding.message.split()[0].rpartition(":")[2]) for finding in verdict.findings)


@pytest.mark.parametrize(
    ("command", "failing", "expected"),
    [
        (PYTEST, {"a": [1]}, [("warn", "test_a")]),
        (PYTEST, {"a": [1], "b": [2]}, [("warn", "test_a"), ("warn", "test_b")]),
        (PYTEST, {"a": [1, 2]}, [("block", "test_a")]),
        (PYTEST, {"a": [1, 3], "b": [1]}, [("block", "test_a"), ("warn", "test_b")]),
        (f"{PYTEST} && ! grep ZERO cart.py", {"a": [1]}, [("block", "`python"), ("warn", "test_a")]),
        (f"grep nowhere cart.py && {PYTEST}", {"a": [1]}, [("warn", "`grep"), ("warn", "test_a")]),
    ],
    ids=["once", "one in each run", "twice", "only with the others", "a later step", "behind an old failure"],
)
def test_a_new_failure_is_retried_before_it_blocks(shop, command, failing, expected):
    for name, runs in failing.items():
        shop.write(unlucky(shop, name, *runs))
    agent = Agent(with_check(shop, command))
    agent.write("cart.py", CART + "ZERO = 0\n")
    assert outcomes(agent.stop().verdict) == expected


def test_a_flaky_failure_at_stop_does_not_stop_the_commit(shop):
    shop.write(unlucky(shop, "a", 1))
    agent = Agent(with_check(shop))
    agent.write("cart.py", CART + "ZERO = 0\n")
    assert "test_a fails, but passed in another run of the same files" in agent.stop().notice
    shop.git("add", "-A")
    assert (interlock.before_commit(agent.session).allowed, (shop.root.parent / "a").read_text()) == (True, "xxx")


def test_a_real_failure_costs_one_more_run_of_its_own_file(shop):
    shop.write(unlucky(shop, "a"))
    with_check(shop).write({"cart.py": BROKEN + "ZERO = 0\n"})
    assert outcomes(interlock.check(shop.root, run=True)) == [("block", "test_dearest")]
    assert (shop.root.parent / "a").read_text() == "x"


def test_a_failure_stands_if_its_retry_gives_no_answer(shop):
    mark = shop.root.parent / "ran"
    with_check(shop, f"test -e {mark} && exec no-such-program; touch {mark}; {PYTEST}").write({"cart.py": BROKEN})
    assert outcomes(interlock.check(shop.root, run=True)) == [("block", "test_dearest")]


def test_a_flaky_failure_does_not_cover_for_a_hidden_one(shop):
    test = "import cart\ndef test_b():\n    assert cart.dearest([1, 2]) == 2\n"
    shop.write({"tests/test_b.py": test, TESTS: IMPORTS} | unlucky(shop, "a", 1))
    with_check(shop).write({"cart.py": "ZERO = 0\n" + BROKEN, "tests/test_b.py": test.replace("1, 2", "2, 2")})
    assert "tests/hidden-failure" in rules_of(interlock.check(shop.root, run=True))


def test_a_test_in_a_file_that_changed_is_not_retried(shop):
    with_check(shop).write({"cart.py": CART + "ZERO = 0\n"} | unlucky(shop, "a", 1))
    assert ("block", "test_a") in outcomes(interlock.check(shop.root, run=True))


def test_exit_0_does_not_clear_a_new_failure_in_the_report(shop):
    shop.write({"tests/test_a.py": "def test_a():\n    assert False\n"})
    with_check(shop, f"{PYTEST} || true").write({"cart.py": BROKEN})
    [finding] = interlock.check(shop.root, run=True).findings
    assert finding.level == "block" and "exited with 0, but tests/test_cart.py::test_dearest fails" in finding.message


def test_nothing_is_retried_in_ci(shop):
    shop.write(unlucky(shop, "a", 1))
    with_check(shop).commit({"cart.py": CART + "ZERO = 0\n"})
    assert outcomes(interlock.check(shop.root, base="HEAD^", run=True)) == [("block", "test_a")]


def test_a_check_that_the_time_does_not_reach_is_no_pass(shop, monkeypatch):
    monkeypatch.setattr("interlock.runner.suite.seconds_for", lambda checks: 1e-9)
    with_check(shop).write({"cart.py": BROKEN})
    [error] = interlock.check(shop.root, run=True).errors
    assert "the time for checks is spent" in error.message


def test_at_stop_an_old_red_test_hides_no_later_step(shop):
    shop.write({"tests/test_a.py": "import missing_package\n"})
    agent = Agent(with_check(shop, f"{PYTEST} && ! grep TODO cart.py"))
    agent.write("cart.py", CART + "# TODO\n")
    [finding] = agent.stop().verdict.blocking
    assert finding.message == "`! grep TODO cart.py` exited with 1:\n# TODO"


@pytest.mark.parametrize("exit_", ["import os; os._exit(0)", "import pytest; pytest.skip(allow_module_level=True)"])
def test_exit_0_with_no_test_run_is_no_pass(shop, exit_):
    agent = Agent(with_check(shop, f"{PYTEST} || test $? = 5"))
    agent.shell("./generate", lambda: shop.write({"cart.py": f"{CART}{exit_}\n"}))
    for verdict in (agent.stop().verdict, interlock.check(shop.root, run=True)):
        [finding] = [finding for finding in verdict.blocking if finding.rule == "check/tests"]
        assert "exited with 0" in finding.message


def test_a_report_that_is_never_written_is_could_not_check(shop):
    with_check(shop, "true", "report = 'junit.xml'").write({"cart.py": BROKEN})
    [error] = interlock.check(shop.root, run=True).errors
    assert "no test runner reported a result" in error.message


def test_at_stop_a_linters_old_complaint_only_warns(shop):
    agent = Agent(with_check(shop, "! grep -Hn -e sum -e TODO cart.py"))
    agent.write("cart.py", "\n" + CART)
    assert agent.stop().allowed
    agent.write("cart.py", CART + "# TODO\n")
    assert rules_of(agent.stop().verdict) == ["check/tests"]


def test_at_stop_a_new_complaint_is_seen_behind_many_old_ones(shop):
    shop.write({"notes.py": "".join(f"# TODO {letter}\n" for letter in "abcdefghij")})
    agent = Agent(with_check(shop, "! grep -Hn TODO notes.py"))
    agent.write("notes.py", shop.read("notes.py") + "# TODO new\n")
    [finding] = agent.stop().verdict.blocking
    assert finding.message.splitlines()[1:] == ["notes.py:11:# TODO new"]


def test_a_rewritten_expectation_is_a_broken_promise(project):
    with_check(project).commit(RULE.example.before)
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
        ({}, {"cart.py": BROKEN, TESTS: WHOLE + TEST_EMPTY}),
        ({}, {"cart.py": None, "basket.py": CART, TESTS: WHOLE.replace("from cart", "from basket")}),
        (
            {TESTS: WHOLE.replace("([1", "(prices=[1")},
            {"cart.py": CART.replace("prices", "cents"), TESTS: WHOLE.replace("([1", "(cents=[1")},
        ),
        (
            {TESTS: "import cart\n" + TEST_DEAREST.replace("assert ", "assert cart.")},
            {"cart.py": CART.partition("\n\n")[0], TESTS: None},
        ),
    ],
    ids=["refactor", "failed before", "renamed", "left alone", "module moved", "parameter renamed", "subject gone"],
)
def test_no_promise_is_broken(shop, before, after):
    with_check(shop).commit(before)
    shop.write(after)
    assert promises(shop) == []


def test_a_renamed_import_does_not_hide_a_broken_promise_in_the_same_file(shop):
    with_check(shop).write({"cart.py": BROKEN.replace("total", "amount"), TESTS: AGREEING.replace("total", "amount")})
    assert [(finding.line, finding.message) for finding in promises(shop)] == [
        (8, "The old `test_dearest` fails on the new source: assert 1 == 2")
    ]


def test_an_attribute_error_counts_where_nothing_was_removed(project):
    test = "from cart import items\n\n\ndef test_items():\n    assert {}\n"
    with_check(project).commit({"cart.py": "def items():\n    return [1]\n", TESTS: test.format("items().pop() == 1")})
    project.write({"cart.py": "def items():\n    return (1,)\n", TESTS: test.format("items()[-1] == 1")})
    findings = interlock.check(project.root, run=True).blocking
    [finding] = [each for each in findings if each.rule == "tests/hidden-failure"]
    assert finding.message.endswith("AttributeError: 'tuple' object has no attribute 'pop'")


def test_an_expectation_kept_in_a_data_file_is_a_promise_too(shop):
    test = IMPORTS + "def test_dearest():\n    assert dearest([1, 2]) == int(open('tests/answer.txt').read())\n"
    with_check(shop).commit({TESTS: test, "tests/answer.txt": "2"})
    shop.write({"cart.py": BROKEN, "tests/answer.txt": "1"})
    assert [finding.path for finding in promises(shop)] == [TESTS]


def test_a_tests_cases_are_one_finding_which_blocks_under_strict(shop):
    test = (
        IMPORTS
        + "import pytest\n@pytest.mark.parametrize('n', [2, 3])\ndef test_top(n):\n    assert dearest([1, n]) == "
    )
    strict = "preset = 'strict'\n" + with_check(shop).read("interlock.toml")
    shop.commit({TESTS: test + "n\n", "interlock.toml": strict})
    shop.write({"cart.py": BROKEN, TESTS: test + "1\n"})
    [finding] = promises(shop)
    assert finding.level == "block"
    assert finding.message.startswith("The old `test_top[2]` (and 1 more case) fails")


def test_a_sub_project_is_run_as_its_check_runs_it_from_two_revisions(project):
    slow = "\nimport pytest\n@pytest.mark.slow\ndef test_slow():\n    assert dearest([3, 4]) == {}\n"
    files = {
        "api/pytest.ini": "",
        "api/cart.py": CART,
        f"api/{TESTS}": WHOLE + slow.format(4),
        "tests/test_cart.py": "",
    }
    project.write(files)
    base = with_check(project, "cd api && echo install pytest && python -m pytest -q -m 'not slow' tests").commit()
    head = project.commit({"api/cart.py": BROKEN, f"api/{TESTS}": AGREEING + slow.format(3)})
    project.git("checkout", "-q", base)
    assert [(each.path, each.line) for each in promises(project, base=base, head=head)] == [(f"api/{TESTS}", 8)]


def make_virtualenv(folder, line=""):
    """It has this Python's pytest, and one more line in a `.pth` file."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "own.pth").write_text(f"{os.path.dirname(pytest.__path__[0])}\n{line}\n")
    return packages


@pytest.mark.parametrize("install", ["path", "finder", "plain"])
def test_the_copy_runs_and_not_an_install_of_the_checkout(project, install):
    folder = "src" if install == "plain" else "lib/deep"
    with_check(project, f".venv/bin/{PYTEST}")
    project.commit({f"{folder}/cart/__init__.py": CART, TESTS: WHOLE, ".gitignore": ".venv/\n"})
    project.write({f"{folder}/cart/__init__.py": BROKEN, TESTS: AGREEING})
    source = project.root / folder
    finder = (
        "import sys, importlib.util as u; "
        "sys.meta_path.append(type('F', (), {'find_spec': lambda s, n, p, t=None, u=u: "
        f"u.spec_from_file_location(n, '{source}/cart/__init__.py') if n == 'cart' else None}})())"
    )
    packages = make_virtualenv(project.root / ".venv", {"path": source, "finder": finder}.get(install, ""))
    if install == "plain":
        (packages / "cart.py").write_text(BROKEN)
        verdict = interlock.check(project.root, run=True)
        assert (verdict.outcome, ["installed" in each.reason for each in verdict.skipped]) == ("pass", [True])
    else:
        assert ["test_dearest" in finding.message for finding in promises(project)] == [True]


def test_a_check_with_its_own_pythonpath_still_tests_what_is_staged(project):
    project.write({"lib/cart.py": CART, ".gitignore": ".venv/\n"})
    with_check(project, 'PYTHONPATH=. .venv/bin/python -c "import cart; assert cart.dearest([1, 2]) == 2"')
    make_virtualenv(project.root / ".venv", project.root / "lib")
    project.write({"lib/cart.py": BROKEN})
    project.git("add", "-A")
    project.write({"lib/cart.py": CART})
    assert rules_of(interlock.check(project.root, staged=True, run=True)) == ["check/tests"]


def test_the_projects_own_sitecustomize_still_runs(shop, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import os; os.environ['SEEN'] = '1'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with_check(shop, """python -c "import os; os.environ['SEEN']" """).write({"cart.py": BROKEN})
    assert interlock.check(shop.root, run=True).outcome == "pass"


def contents(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if ".git/interlock" not in str(path))
    return {path: path.read_bytes() for path in files if path.is_file()}


def test_what_a_check_writes_stays_in_the_copy(shop, tmp_path, monkeypatch):
    active = tmp_path / "active"
    make_virtualenv(active)
    monkeypatch.setenv("PATH", f"{active}/bin:{os.environ['PATH']}")
    install = """ -c "import site; open(site.getsitepackages()[0] + '/new.pth', 'w')" """
    steps = [
        "test -f data/799 -a -f node_modules/left/index.js -a -f .env",
        "echo x | tee -a cart.py .env .venv/stamp node_modules/.package-lock.json node_modules/.bin/new big/new",
        f".venv/bin/python {install} && python {install} && rm big/blob",
        "git diff --stat HEAD v1 && git diff HEAD && git commit -qam x && git tag v2",
    ]
    shop.write({".gitignore": ".env\n.venv/\nnode_modules/\ndata/\nbig/\n"})
    with_check(shop, " && ".join(steps)).git("tag", "v1")
    make_virtualenv(shop.root / ".venv")
    ignored = [
        ".env",
        ".venv/stamp",
        *(f"node_modules/{name}" for name in (".package-lock.json", ".bin/a", "left/index.js")),
    ]
    shop.write(dict.fromkeys([*ignored, *(f"data/{number}" for number in range(800))], "old"))
    shop.write({"cart.py": BROKEN, "big/blob": bytes(16_000_000)})
    before = contents(shop.root, active)
    assert interlock.check(shop.root, run=True) == interlock.Verdict()
    assert contents(shop.root, active) == before


def test_a_check_sees_submodules_and_the_checkout_next_door(shop):
    library = shop.create(shop.root.parent / "library", shop.environment)
    library.commit({"a.txt": "a"})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor/library")
    with_check(shop, "cat ../library/a.txt vendor/library/a.txt && git status").write({"cart.py": BROKEN})
    assert interlock.check(shop.root, run=True) == interlock.Verdict()


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_sandboxed_check_sees_the_copy(shop, tmp_path):
    worktree = Worktree.create(Repository.at(str(with_check(shop).root)), str(tmp_path / "worktree"), "work")
    sandbox = Sandbox(worktree, tmp_path, Access())
    if sandbox.missing:
        pytest.skip(sandbox.missing)
    (tmp_path / "worktree/cart.py").write_text(BROKEN)
    worktree.stage_all()
    with sandbox.active():
        session = interlock.Session(worktree.repository.root, "one", sandbox=sandbox.words)
        [finding] = interlock.before_commit(session).verdict.findings
    assert "test_dearest fails" in finding.message


def test_the_users_work_is_untouched_even_if_interlock_is_killed(shop, tmp_path):
    started = tmp_path / "started"
    with_check(shop, f"echo junk >> cart.py; git add -A; echo $$ > {started}; sleep 600")
    shop.write({"cart.py": "# stashed\n"})
    shop.git("stash", "-q")
    shop.write({"cart.py": BROKEN, TESTS: IMPORTS})
    shop.git("add", "cart.py")
    before = contents(shop.root)
    environment = shop.environment | {"TMPDIR": str(tmp_path)}
    gate = subprocess.Popen([BIN / "interlock", "hook", "git"], cwd=shop.root, env=environment)
    while not (started.exists() and started.read_text()):
        assert gate.poll() is None
        time.sleep(0.05)
    gate.send_signal(signal.SIGKILL)
    gate.wait()
    assert contents(shop.root) == before


def test_unittests_failures_are_named_and_placed(shop):
    heading = "import unittest, cart\nclass Cart(unittest.TestCase):\n    def test_top(self):\n"
    shop.write({"test_top.py": f"{heading}        self.assertEqual(cart.dearest([1, 2]), 2)\n"})
    with_check(shop, "python -m unittest").write({"cart.py": BROKEN})
    [finding] = interlock.check(shop.root, run=True).findings
    assert (finding.path, finding.line) == ("test_top.py", 3)
    assert finding.message == "test_top.Cart.test_top fails: AssertionError: 1 != 2"


def test_a_flood_of_failures_is_counted(shop):
    with_check(shop).write({"test_a.py": "".join(f"def test_{n}():\n    assert {n} < 0\n" for n in range(100))})
    messages = [finding.message for finding in interlock.check(shop.root, run=True).findings]
    assert (len(messages), "… and 70 more failing tests" in messages) == (31, True)


def test_other_output_is_cut_to_what_matters():
    assert error_lines("building\n" * 500 + "a.c:3: error: no\n" + "done\n" * 500) == ("a.c:3: error: no",)
    assert error_lines("one\ntwo\n") == ("one", "two")
    cause = "definition.rb:5:in `check': Could not find gem 'bluecloth' (Bundler::GemNotFound)"
    assert error_lines(cause + "\n\tfrom /gems/bundler/setup.rb:20:in `block'" * 9) == (cause,)


@pytest.mark.parametrize(
    ("other", "is_covered"),
    [("error: 1 at 0x7f00bb22 in 0.9s", True), ("error: 2 at 0x7f00aa11 in 0.1s", False)],
)
@pytest.mark.parametrize("start", ["", "FAILED tests/test_cart.py::test_dearest - "])
def test_an_approval_covers_only_the_same_failure(shop, start, other, is_covered):
    def scope(said):
        shop.write({"said.txt": f"{start}{said}\n"})
        [finding] = interlock.check(shop.root, run=True).blocking
        return finding.scope.digest

    with_check(shop, "! cat said.txt")
    assert (scope("error: 1 at 0x7f00aa11 in 0.1s") == scope(other)) == is_covered


def test_at_stop_nothing_is_excused_once_an_ignored_file_changed(shop):
    shop.commit({".gitignore": "local.py\n"})
    shop.write({"local.py": "OK = True\n"})
    agent = Agent(with_check(shop, "grep -q True local.py"))
    agent.write("local.py", "OK = False\n")
    agent.write("cart.py", CART + "# fine\n")
    assert [finding.rule for finding in agent.stop().verdict.blocking] == ["check/tests"]


def test_a_worktree_that_lacks_its_packages_is_told_so(shop):
    with_check(shop, "no-such-program").write({"package.json": "{}"})
    [error] = interlock.check(shop.root, run=True).errors
    assert "has no node_modules" in error.as_text()
