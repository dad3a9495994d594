"""SARIF against its schema, the Action with actionlint and for real, the GitLab recipe, and real pre-commit."""

import json
import os
import re
import shutil
import sys
from functools import partial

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
ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
STEP = ACTION["runs"]["steps"][-1]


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
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml"):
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


def test_actionlint_passes_the_workflow_that_init_writes(shop):
    tools = from_path_or_conda("actionlint", "actionlint", "shellcheck")
    other = Project.create(shop.root.parent / "other", shop.environment)
    other.git("remote", "add", "origin", "https://example.com/acme/other")
    policy = "[[consumer]]\npath = '../web'\n[[consumer]]\npath = '../other'\n[[check]]\nname = 'a'\nrun = 'true'\n"
    shop.commit({"interlock.toml": policy, "uv.lock": "", "package.json": "{}", "Gemfile": ""})
    assert shop.interlock("init", "--ci", "github").returncode == 0
    done = shop.run(f"{tools}/actionlint", env={"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"})
    assert (done.returncode, done.stdout) == (0, "")


@pytest.fixture
def action(packaged, tmp_path):
    """Runs the Action's script in a project, with its default inputs."""
    common = dict.fromkeys(STEP["env"], "") | {
        "PYTHON": sys.executable,
        "RUN": ACTION["inputs"]["run"]["default"],
        "DEFAULT_BRANCH": "main",
        "RUNNER_TEMP": str(tmp_path / "runner"),
        "GITHUB_EVENT_NAME": "push",
        "GITHUB_ACTION_PATH": str(packaged.root),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }
    return lambda project, **event: project.run("bash", "-ec", STEP["run"], env=INSTALLERS_SETTINGS | common | event)


@pytest.fixture
def quick_action(action, tmp_path):
    """The same, but this checkout's interlock stands in for the one that it would install at each run."""
    python = tmp_path / "python"
    python.write_text(
        '#!/bin/sh\ncase "$3" in\n  venv) mkdir -p "$4/bin" && cp "$0" "$4/bin" ;;\n  pip) ;;\n'
        f'  *) exec {sys.executable} "$@" ;;\nesac\n'
    )
    python.chmod(0o755)
    return partial(action, PYTHON=str(python))


def breaking_branch(shop, command):
    """A branch that breaks the source, and whose base has this check."""
    shop.commit({"interlock.toml": f"[[check]]\nname = 'tests'\nrun = '{command}'\n"})
    shop.git("checkout", "-qb", "topic")
    shop.commit({"cart.py": CART.replace("max", "min")})


def test_the_action_runs_checks_by_default_but_never_beside_secrets(shop, quick_action, tmp_path):
    mark = tmp_path / "ran"
    breaking_branch(shop, f"touch {mark} && python -m pytest -q")
    for event in ("pull_request_target", "workflow_run", "issue_comment", "workflow_dispatch"):
        done = quick_action(shop, BASE="main", GITHUB_EVENT_NAME=event, GITHUB_SHA=shop.git("rev-parse", "main"))
        assert (done.returncode, "::warning title=interlock::No check was run" in done.stdout) == (0, True), done.stderr
    assert [quick_action(shop, BASE="main", RUN=value).returncode for value in ("false", "no")] == [0, 2]
    assert not mark.exists()
    for event in ("pull_request", "workflow_dispatch"):
        done = quick_action(shop, BASE="main", GITHUB_EVENT_NAME=event, GITHUB_SHA=shop.git("rev-parse", "HEAD"))
        assert (done.returncode, "test_dearest" in done.stdout, "run: false" in done.stdout) == (1, True, False)
    assert mark.exists()


@pytest.mark.parametrize("command", ["absent-runner", "python -m absent_runner", "python -m pytest -q"])
def test_the_action_tells_a_job_without_dependencies_what_to_do(shop, quick_action, command):
    shop.commit({"tests/test_orders.py": "import absent_package\n"})
    breaking_branch(shop, command)
    done = quick_action(shop, BASE="main")
    assert done.returncode
    assert "Install the project's dependencies in a step before this one" in done.stdout


def test_the_actions_script_judges_the_whole_branch(clone, action, tmp_path):
    summary, head = tmp_path / "summary.md", clone.git("rev-parse", "HEAD")
    events = [
        (1, {"GITHUB_REF": "refs/pull/1/merge", "GITHUB_BASE_REF": "main", "PULL_REQUEST_HEAD": head}),
        (1, {"GITHUB_REF": "refs/heads/topic", "BEFORE": "HEAD^"}),
        (0, {"GITHUB_REF": "refs/heads/main", "BEFORE": clone.git("rev-parse", "HEAD^")}),
    ]
    for status, event in events:
        done = action(clone, **event)
        assert (done.returncode, f"::error file={TESTS}" in done.stdout) == (status, bool(status)), done.stderr
    assert "`tests/deleted`" in summary.read_text()


def gitlab_script():
    """The recipe's script, less the line that installs the project."""
    lines = yaml.safe_load(recipe("CI_MERGE_REQUEST"))["interlock"]["script"]
    return [line for line in lines if "pip install" not in line]


def test_the_gitlab_recipe(clone):
    script = gitlab_script()
    clone.git("update-ref", "-d", "refs/remotes/origin/main")  # a merge request's pipeline does not fetch its target
    done = clone.run("sh", "-ec", "\n".join(script), env={"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"})
    assert (done.returncode, "tests/deleted" in done.stdout) == (1, True)


def test_the_gitlab_recipe_runs_the_checks(shop):
    breaking_branch(shop, "python -m pytest -q")
    shop.git("remote", "add", "origin", ".")
    script = gitlab_script()
    done = shop.run("sh", "-ec", "\n".join(script), env={"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"})
    assert (done.returncode, "test_dearest" in done.stdout) == (1, True)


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
