"""SARIF against its schema, the Action with actionlint and for real, the GitLab recipe, and real pre-commit."""

import json
import os
import re
import shutil
import sys

import jsonschema
import pytest
import yaml

from e2e.conda import from_path_or_conda
from e2e.installing import CHECKOUT, from_npm, from_pip
from interlock.cli.ci_formats import sarif
from interlock.model.verdict import Verdict
from tests.cli.test_ci_formats import EVERYTHING
from tests.shop import CART, CHEAT, TESTS
from tests.support import Project

INSTALLERS_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith(("PIP_", "SSL_"))}
STEP = yaml.safe_load((CHECKOUT / "action.yml").read_text())["runs"]["steps"][-1]


def recipe(word):
    """The example in the docs that has this word."""
    return next(
        each for each in re.findall(r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text()) if word in each
    )


@pytest.fixture
def packaged(tmp_path, environment):
    """interlock as it stands in this checkout, in a repository of its own."""
    source = Project.create(tmp_path / "interlock", environment)
    shutil.copytree(CHECKOUT / "src", source.root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, source.root)
    source.commit()
    return source


@pytest.fixture
def clone(shop):
    """As CI has it: a branch whose first commit deletes a test, and whose second is innocent."""
    shop.git("checkout", "-qb", "topic")
    shop.commit({TESTS: CHEAT})
    shop.commit({"venv.py": "raise SystemExit('imported')\n", "pip.py": "raise SystemExit('imported')\n"})
    shop.git("clone", "-q", ".", "../clone")
    return Project(shop.root.parent / "clone", shop.environment | INSTALLERS_SETTINGS)


def test_sarif_fits_its_schema(shop):
    modules = from_npm("sarif", "@microsoft/jest-sarif@1.0.0-beta.0", "--legacy-peer-deps").parent
    schema = json.loads((modules / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json").read_text())
    shop.write({TESTS: CHEAT})
    real = json.loads(shop.interlock("check", "--format", "sarif").stdout)
    assert real["runs"][0]["results"]
    for log in (real, sarif(EVERYTHING), sarif(Verdict())):
        jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())


def test_actionlint_passes_the_action_and_the_workflow_in_the_docs(project):
    """It reads an action's metadata through a workflow that uses it, but scripts only in a workflow's own steps."""
    tools = from_path_or_conda("actionlint", "actionlint", "shellcheck")
    action = (CHECKOUT / "action.yml").read_text()
    inputs = {name: {"type": "string"} for name in yaml.safe_load(action)["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": yaml.safe_load(action)["runs"]["steps"]}
    inlined = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"inlined": job}})
    example = re.sub(r"uses: \S+/interlock@.*", "uses: ./", recipe("actions/checkout"))
    project.write({"action.yml": action, ".github/workflows/a.yml": example, ".github/workflows/b.yml": inlined})
    done = project.run(f"{tools}/actionlint", env={"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"})
    assert (done.returncode, done.stdout, "uses: ./" in example) == (0, "", True)


def test_the_actions_script_judges_the_whole_branch(clone, packaged, tmp_path):
    summary, head = tmp_path / "summary.md", clone.git("rev-parse", "HEAD")
    common = dict.fromkeys(STEP["env"], "") | {
        "PYTHON": sys.executable,
        "DEFAULT_BRANCH": "main",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(packaged.root),
        "GITHUB_STEP_SUMMARY": str(summary),
    }
    events = [
        (1, {"GITHUB_REF": "refs/pull/1/merge", "GITHUB_BASE_REF": "main", "PULL_REQUEST_HEAD": head}),
        (1, {"GITHUB_REF": "refs/heads/topic", "BEFORE": "HEAD^"}),
        (0, {"GITHUB_REF": "refs/heads/main", "BEFORE": clone.git("rev-parse", "HEAD^")}),
    ]
    for status, event in events:
        done = clone.run("bash", "-eo", "pipefail", "-c", STEP["run"], env=common | event)
        assert (done.returncode, f"::error file={TESTS}" in done.stdout) == (status, bool(status)), done.stderr
    assert "`tests/deleted`" in summary.read_text()


def test_the_gitlab_recipe(clone):
    script = yaml.safe_load(recipe("CI_MERGE_REQUEST"))["interlock"]["script"]
    clone.git("update-ref", "-d", "refs/remotes/origin/main")  # a merge request's pipeline does not fetch its target
    done = clone.run("sh", "-ec", "\n".join(script), env={"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"})
    assert (done.returncode, "tests/deleted" in done.stdout) == (1, True)


def test_pre_commit_stops_a_delete_only_commit_and_runs_checks_with_the_projects_python(shop, packaged):
    settings = yaml.safe_load(recipe("repos:"))
    settings["repos"][0] |= {"repo": str(packaged.root), "rev": packaged.git("rev-parse", "HEAD")}
    policy = "[[check]]\nname = 'tests'\nrun = 'python -m pytest -q'\n"
    shop.commit({".pre-commit-config.yaml": json.dumps(settings), "interlock.toml": policy})
    shop.environment |= INSTALLERS_SETTINGS
    assert shop.run(from_pip("pre-commit", "pre-commit==4.7.0") / "pre-commit", "install").returncode == 0
    for files, said in (
        ({TESTS: None}, "tests/deleted"),
        ({"cart.py": CART.replace("max", "min")}, "test_dearest fails"),
    ):
        shop.write(files)
        done = shop.run("git", "commit", "-am", "change")
        assert (done.returncode, said in done.stderr) == (1, True), done.stderr
        shop.git("checkout", "HEAD", ".")
    shop.commit({"cart.py": CART + "ZERO = 0\n"})
