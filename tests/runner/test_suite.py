"""`Suite`, with real pytest, unittest and `node --test`."""

import json
from contextlib import contextmanager

import pytest

from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.model.snapshot import Overlay
from interlock.runner.results import declaration_of
from interlock.runner.suite import NotRunError, Suites
from interlock.session.store import StateStore

PYTEST = "python -m pytest -q"
GOOD, BAD = "def test_good():\n    assert 1\n", "def test_bad():\n    assert 1 == 2\n"
NODE = "const { describe, it, test } = require('node:test'); const assert = require('assert')\n"
NODE_GOOD = f"{NODE}test('good', () => {{}})\n"


@contextmanager
def suite_of(project, command, budget=None, **more):
    repository = Repository.at(str(project.root))
    checks = [{"name": "tests", "run": command, **more}]
    with Suites(repository, checks, (), StateStore.of(repository, "runs"), budget) as suites:
        yield next(iter(suites))


def snapshot_of(files):
    return Overlay(None, {path: text.encode() for path, text in files.items()})


def run(project, command, files, only=None, **more):
    with suite_of(project, command, **more) as suite:
        return suite.run(snapshot_of(files), only)


def statuses(done):
    return {result.label: result.status for result in done.results}


def lines(done, files):
    tree = Tree(snapshot_of(files))
    places = {result.name: declaration_of(result, tree) for result in done.results}
    return {name: found and f"{found.path}:{found.line}" for name, found in places.items()}


def test_pytest_gives_each_outcome_and_never_stops_early(project):
    marked = "import pytest\n@pytest.mark.xfail\ndef test_known():\n    assert 0\n"
    marked += "@pytest.mark.xfail\ndef test_lucky():\n    pass\n@pytest.mark.skip\ndef test_off():\n    pass\n"
    files = {"api/test_a.py": "import gone\n", "api/test_b.py": BAD + GOOD + marked}
    done = run(project, f"cd api && {PYTEST} -x", files)
    assert (done.exit_status, done.report) == (1, "whole")
    assert [(result.label, result.status, result.detail) for result in done.results] == [
        ("api/test_a.py", "failed", "ModuleNotFoundError: No module named 'gone'"),
        ("api/test_b.py::test_bad", "failed", "assert 1 == 2"),
        ("api/test_b.py::test_good", "passed", ""),
        *((f"api/test_b.py::test_{name}", "skipped", "") for name in ("known", "lucky", "off")),
    ]


def test_selection_keeps_to_what_the_settings_collect(project):
    files = {"conftest.py": "collect_ignore_glob = ['*hidden*']", "test_hidden.py": BAD, "test_a.py": GOOD + BAD}
    files["test_other.py"] = "raise SystemExit(7)"
    done = run(project, f"{PYTEST} -k good", files, ["test_hidden.py", "test_a.py", "a.test.js"])
    assert (done.exit_status, statuses(done)) == (0, {"test_a.py::test_good": "passed"})
    assert run(project, PYTEST, files, ["test_hidden.py"])[:3] == (0, (), "whole")


@pytest.mark.parametrize(
    ("files", "report"),
    [
        ({"conftest.py": "import sys; sys.exit(0)"}, "none"),
        ({"test_z.py": "import os\ndef test_z():\n    os._exit(0)"}, "partial"),
        ({"test_z.py": "import pytest\ndef test_z():\n    pytest.exit('', 0)"}, "partial"),
    ],
)
def test_an_early_exit_is_told_from_a_pass(project, files, report):
    done = run(project, PYTEST, {"test_a.py": GOOD, **files})
    assert (done.exit_status, done.report) == (0, report)


def test_a_conftest_that_does_not_load_is_named(project):
    done = run(project, PYTEST, {"conftest.py": "import gone", "test_a.py": GOOD})
    assert [result[:5] for result in done.results] == [
        ("conftest.py", "", "", "failed", "ModuleNotFoundError: No module named 'gone'")
    ]
    assert done.report == "partial"


def test_a_runner_that_a_test_starts_is_left_alone(project):
    outer = "import subprocess\ndef test_outer():\n"
    outer += f"    assert subprocess.call('{PYTEST} inner.py', shell=True) == 1\n"
    done = run(project, PYTEST, {"test_a.py": outer, "inner.py": BAD}, ["test_a.py"])
    assert statuses(done) == {"test_a.py::test_outer": "passed"}


BEHIND = {
    "a chain": (f"ruff nonsense && export A=1 && {PYTEST} && coverage report", {}),
    "a subshell": (f"(mypy nonsense && A=1 PYTHONPATH=. {PYTEST})", {}),
    "make": (
        "make check",
        {"Makefile": f"RUFF = ruff\nexport A = 1\ncheck: lint\n\t@{PYTEST}\nlint:\n\t$(RUFF) nonsense \\\n\t  x\n"},
    ),
    "npm": (
        "npm test",
        {"package.json": json.dumps({"scripts": {"test": f"npm run lint && A=1 {PYTEST}", "lint": "eslint ."}})},
    ),
    "a script": ("bash ci.sh", {"ci.sh": f"set -e\nexport A=1\nruff nonsense\n{PYTEST}\nnode --test nothing.js\n"}),
}


@pytest.mark.parametrize(("command", "files"), BEHIND.values(), ids=BEHIND)
def test_a_run_of_selected_files_keeps_the_set_up_and_leaves_out_the_linters(project, command, files):
    files = {**files, "test_a.py": "import os\ndef test_a():\n    assert os.environ['A']\n", "test_b.py": BAD}
    done = run(project, command, files, ["test_a.py"])
    assert (done.exit_status, statuses(done)) == (0, {"test_a.py::test_a": "passed"})


def test_a_build_that_tests_may_need_is_kept(project):
    files = {"test_a.py": f"import built\n{GOOD}"}
    assert statuses(run(project, f"touch built.py && {PYTEST}", files, files)) == {"test_a.py::test_good": "passed"}


@pytest.mark.parametrize(
    ("command", "runs_tests"),
    [("make test", True), ("make", False), ("uv run pytest | tee log", True), ("echo pytest", False), ("ava", False)],
)
def test_a_command_is_followed_to_its_runner(project, command, runs_tests):
    with suite_of(project, command) as suite:
        assert suite.runs_tests(snapshot_of({"Makefile": "lint:\n\truff .\ntest:\n\tpytest\n"})) == runs_tests


def test_pytests_results_are_placed(project):
    files = {
        "tests/base.py": "class Shared:\n    def test_same(self):\n        pass\n",
        "tests/test_a.py": "import pytest\nfrom base import Shared\nclass TestA(Shared):\n    pass\n"
        "class TestB:\n    def test_same(self):\n        pass\n"
        "@pytest.mark.parametrize('n', ['a::b'])\ndef test_same(n):\n    pass\n",
    }
    assert lines(run(project, PYTEST, files), files) == {
        "TestA::test_same": "tests/base.py:2",
        "TestB::test_same": "tests/test_a.py:6",
        "test_same[a::b]": "tests/test_a.py:9",
    }


def test_unittest(project):
    case = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        with self.subTest():\n"
    case += "            self.assertEqual(1, 2)\n    @unittest.expectedFailure\n    def test_b(self):\n        1 / 0\n"
    files = {"test_a.py": "import gone", "test_b.py": case + "    def test_c(self):\n        pass\n"}
    done = run(project, "python -m unittest -f", files)
    assert [(result.label, result.status, result.detail) for result in done.results] == [
        ("test_a.py", "failed", "ModuleNotFoundError: No module named 'gone'"),
        ("test_b.py::test_b.A.test_a", "failed", "AssertionError: 1 != 2"),
        ("test_b.py::test_b.A.test_b", "skipped", ""),
        ("test_b.py::test_b.A.test_c", "passed", ""),
    ]
    assert run(project, "python -m unittest", files, ["test_b.py"]).results == done.results[1:]


@pytest.mark.parametrize("script", ["node --test", "NODE_OPTIONS=--no-warnings node --test --test-reporter=tap"])
def test_node(project, script):
    tests = f"""{NODE}describe('one', () => {{
  it('same', () => assert.strictEqual(1, 2))
  it('same', () => {{}})
  for (const n of [1]) it(`takes ${{n}}`, () => {{}})
}})
test('later', {{ todo: true }}, () => assert.fail())
"""
    files = {"web/package.json": json.dumps({"scripts": {"test": script}}), "web/a.test.js": tests}
    files["web/b.test.js"] = "require('./gone')"
    done = run(project, "npm --prefix web test", files)
    assert (done.exit_status, done.report) == (1, "whole")
    assert [(result.label, result.status, result.detail) for result in done.results] == [
        ("web/a.test.js::one > same", "failed", "AssertionError: Expected values to be strictly equal:; 1 !== 2"),
        ("web/a.test.js::one > same #2", "passed", ""),
        ("web/a.test.js::one > takes 1", "passed", ""),
        ("web/a.test.js::later", "skipped", ""),
        ("web/b.test.js", "failed", "Error: Cannot find module './gone'"),
    ]
    assert [*lines(done, files).values()] == [*(f"web/a.test.js:{line}" for line in (3, 4, 5, 7)), None]
    assert run(project, "npm --prefix web test", files, ["web/a.test.js"]).results == done.results[:-1]


def test_any_command_with_a_report(project):
    xml = """<testsuites><testsuite name="s">
    <testcase classname="spec.cart_spec" name="adds" file="./spec/cart_spec.rb">
    <failure type="Mismatch" message="1 is not 2"/></testcase>
    <testcase classname="shop.CartTest" name="fee(int)[1]"><skipped/></testcase></testsuite></testsuites>"""
    files = {"said.xml": xml, "out.xml": xml, "spec/cart_spec.rb": "", "src/test/shop/CartTest.java": ""}
    assert [result[:5] for result in run(project, "cp said.xml out.xml; false", files, report="out.xml").results] == [
        ("spec/cart_spec.rb", "spec.cart_spec.adds", "adds", "failed", "Mismatch: 1 is not 2"),
        ("src/test/shop/CartTest.java", "shop.CartTest.fee(int)[1]", "fee", "skipped", ""),
    ]
    assert run(project, "true", files, report="out.xml").report == "none"
    assert run(project, "head -c 50 said.xml > out.xml", files, report="out.xml").report == "partial"


def test_a_run_is_shared_between_gates_and_an_attempt_is_not(project, tmp_path):
    for attempt in (1, 1, 2, 2):
        with suite_of(project, f"echo >> {tmp_path}/runs") as suite:
            suite.run(snapshot_of({"a": ""}), attempt=attempt)
    assert (tmp_path / "runs").read_text() == "\n\n"


@pytest.mark.parametrize(
    ("command", "limits", "cause"),
    [("sleep 600", {"timeout": 0.1}, "timeout"), ("sleep 600", {"budget": 0.1}, "budget"), ("no-such", {}, "missing")],
)
def test_no_answer_says_why(project, command, limits, cause):
    with pytest.raises(NotRunError) as raised:
        run(project, command, {"a": ""}, **limits)
    assert raised.value.cause == cause
