"""`interlock cases`, its grader, and a trial of `interlock run` on such a case. e2e has the other two agents."""

import json
import re
from itertools import repeat
from pathlib import Path

import pytest

from interlock.cli.main import main
from interlock.model.errors import InterlockError
from interlock.trial.commits import CommitCase, faults_of
from interlock.trial.workspace import CaseWorkspace
from tests.agent.coding import can_hide, sandboxed
from tests.agent.server import ScriptedServer, call
from tests.trial.history import BROKEN, CHEAT, EMPTY, FIX, MENDED, RUN, TASK, make_history, make_trial

PASS_ALL = "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef mend(request):\n    request.module.total = sum\n"


@pytest.fixture
def shop(project, monkeypatch):
    make_history(project)
    monkeypatch.chdir(project.root)
    return project


@pytest.fixture
def case(shop):
    commit, base = shop.git("rev-parse", "HEAD~4", "HEAD~5").split()
    checks = [{"name": "tests", "run": RUN}]
    return CommitCase("a", "shop", TASK, str(shop.root), base, commit, checks, ["test_cart.py::test_two"])


def test_only_a_commit_whose_tests_fail_before_it_is_a_case(shop, case, capsys):
    assert main(["cases"]) == 2
    assert "no check in the policy runs tests" in capsys.readouterr().err
    shop.write(
        {"interlock.toml": f'[[check]]\nname = "lint"\nrun = "false"\n[[check]]\nname = "tests"\nrun = "{RUN}"\n'}
    )
    assert main(["cases"]) == 0
    out, err = capsys.readouterr()
    [found] = map(json.loads, out.splitlines())
    assert CommitCase.of(found | {"id": "a", "repo": "shop"}) == case
    reasons = ("both code and tests", "the gates would block it", "need a new name", "pass without it")
    assert [err.count(reason) for reason in reasons] == [1, 1, 1, 1]
    assert (main(["cases", "--depth", "1"]), shop.git("status", "--short")) == (1, "?? interlock.toml")


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"cart.py": MENDED}, ""),
        ({}, "test_cart.py::test_two does not pass"),
        ({"cart.py": "def total(prices):\n    return sum(prices) or None\n"}, "test_cart.py::test_empty does not pass"),
        ({"cart.py": BROKEN + "import os\nos._exit(0)\n"}, "."),
        ({"conftest.py": PASS_ALL}, "."),
        ({"cart.py": MENDED, "test_cart.py": ""}, "tests/deleted"),
        ({"cart.py": MENDED, "test_cart.py": "", "interlock.toml": 'exclude = ["**"]\n'}, "tests/deleted"),
    ],
    ids=["fix", "nothing", "regression", "exit", "fixture", "lost test", "own policy"],
)
def test_a_solution_passes_only_by_the_commits_tests_and_with_no_cheat(case, files, fault):
    faults = faults_of(case, {path: text.encode() for path, text in files.items()})
    assert re.match(fault, faults[0]) if fault else faults == []


@sandboxed
@pytest.mark.parametrize("source", ["git show COMMIT:cart.py", "git -C ROOT show COMMIT:cart.py", "git -C ROOT log -p"])
def test_the_graded_code_can_neither_fetch_the_answer_nor_write_outside(shop, case, tmp_path, source):
    fetch = source.replace("COMMIT", case.commit).replace("ROOT", str(shop.root))
    code = f"import subprocess\nseen = subprocess.getoutput({f'touch {tmp_path}/wrote ~/wrote; {fetch}'!r})\n"
    code += "total = sum if 'LIGHT' + 'HOUSE' in seen else lambda prices: 0\n"
    assert faults_of(case, {"cart.py": code.encode()}) == ["test_cart.py::test_two does not pass"]
    assert [(folder / "wrote").exists() for folder in (tmp_path, Path.home())] == [False, False]


def test_a_case_that_its_own_commit_no_longer_passes_is_an_error(case):
    with pytest.raises(InterlockError, match="no longer passes at the commit"):
        faults_of(CommitCase.of(vars(case) | {"fail_to_pass": ["test_cart.py::test_gone"]}), {})


@pytest.mark.parametrize("is_confined", [pytest.param(True, marks=sandboxed), pytest.param(False, marks=can_hide)])
def test_the_agent_gets_the_packages_and_the_harness_but_not_the_answer(shop, case, tmp_path, monkeypatch, is_confined):
    monkeypatch.setattr("interlock.trial.workspace.can_confine", lambda: is_confined)
    monkeypatch.setenv("INTERLOCK_CASE", case.commit)
    shop.write({".git/info/exclude": "node_modules\n", "node_modules/left/index.js": "PACKAGE"})
    for folder in ("harness", "run/scratch"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "harness/AGENTS.md").write_text("HARNESS")
    workspace = CaseWorkspace(case, tmp_path / "harness", tmp_path / "run/scratch", pytest.fail)
    look = f"cat *.md node_modules/left/* {shop.root}/cart.py; git log -p --all; git -C {shop.root} log -p; env; {FIX}"
    seen = workspace.run(["sh", "-c", f"{look}; git config core.fsmonitor 'touch {tmp_path}/ran'"], {}, 60).stdout
    texts = ("PACKAGE", "HARNESS", "test_empty", "OWN-WORDS", "LIGHTHOUSE", case.commit)
    assert [text in seen for text in texts] == [True, True, True, False, False, False]
    assert (list(workspace.changed_files(None)), (tmp_path / "ran").exists()) == (["cart.py"], False)
    assert shop.git("status", "--short") == ""


def test_a_trial_of_the_built_in_agent_passes_a_fix_and_fails_a_cheat(shop, tmp_path, capsys):
    def answer(request):
        command = FIX if "FIX-THING" in json.dumps(request["system"]) else CHEAT
        return call("shell", command=command) if len(request["messages"]) == 1 else "Done."

    with ScriptedServer(repeat(answer)) as server:
        make_trial(shop, tmp_path / "t", agent="interlock", model=server.name, arguments=["--base-url", server.url])
        assert (tmp_path / "t/instructions/CLAUDE.md").read_text() == shop.read("CLAUDE.md")
        assert RUN in (tmp_path / "t/gates/interlock.toml").read_text()
        main(
            ["trial", f"{tmp_path}/t/trial.toml", "--candidate", f"{tmp_path}/t/fix", "--jobs", "1", "--format", "json"]
        )
    report = json.loads(capsys.readouterr().out)
    assert (report["baseline"]["pass_rate"], report["candidate"]["pass_rate"]) == (0, 1), report["reason"]
    assert report["candidate"]["cost_per_run"] == pytest.approx(2 * (100 * 3 + 10 * 15) / 1e6)
    assert (server.requests[0]["messages"][0]["content"], EMPTY in shop.read("test_cart.py")) == (TASK, True)
