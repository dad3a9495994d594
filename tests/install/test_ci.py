"""`init --ci`: the job that it writes, and that job's own commands run on a branch."""

import json
from types import SimpleNamespace

import pytest
import yaml

from interlock.cli.main import main
from interlock.install import source
from tests.shop import CHEAT, TESTS
from tests.support import Project

WORKFLOW = ".github/workflows/interlock.yml"
POLICY = """[[consumer]]\npath = "../web/src"\n[[consumer]]\npath = "../crm"\noptional = true
[[consumer]]\npath = "../we*"\n[[check]]\nname = "lint"\nrun = "true"\n"""


@pytest.fixture
def init(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.root)

    def run(*words, status=0):
        assert main(["init", *words]) == status
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def web(shop):
    web = Project.create(shop.root.parent / "web", shop.environment)
    web.commit({"src/a.py": ""})
    web.git("remote", "add", "origin", "https://me:hunter2@example.com/acme/site.git")
    shop.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    shop.commit({"interlock.toml": POLICY, "requirements.txt": "", "pyproject.toml": ""})
    return web


def test_the_github_job_checks_out_consumers_beside_the_repository(shop, web, init):
    said = init("--ci", "github")
    job = yaml.safe_load(shop.read(WORKFLOW))["jobs"]["interlock"]
    checkouts = [step["with"] for step in job["steps"] if "checkout" in step.get("uses", "")]
    assert [(each.get("repository"), each["path"]) for each in checkouts] == [(None, "project"), ("acme/site", "web")]
    assert job["defaults"]["run"]["working-directory"] == "project"
    assert [text in shop.read(WORKFLOW) for text in ("install git+", "-r requirements", "-e .")] == [True, True, False]
    assert "/interlock.toml @" in said
    assert "hunter2" not in said + shop.read(WORKFLOW)
    shop.write({WORKFLOW: "# mine\n"})
    assert ("left as it is" in init("--ci", "github"), shop.read(WORKFLOW)) == (True, "# mine\n")


def test_the_gitlab_job_joins_the_pipeline_once(shop, web, init):
    pipeline = "# ours\nstages: [build, ship]\nbuild:\n  script: [!reference [.a, script]]"
    shop.write({".gitlab-ci.yml": pipeline})
    init("--ci", "gitlab")
    text = shop.read(".gitlab-ci.yml")
    job = yaml.load(text, yaml.BaseLoader)["interlock"]
    assert (text.startswith(pipeline), job["stage"], "hunter2" in text) == (True, "build", False)
    assert any(line.endswith("/acme/site.git ../web") for line in job["before_script"])
    init("--ci", "gitlab")
    assert shop.read(".gitlab-ci.yml") == text


def test_each_jobs_script_stops_a_branch(shop, init, tmp_path):
    shop.git("checkout", "-qb", "topic")
    shop.commit({TESTS: CHEAT})
    shop.git("remote", "add", "origin", ".")
    init("--ci", "github")
    init("--ci", "gitlab")
    (tmp_path / "interlock").symlink_to(shop.environment["PATH"].partition("/bin:")[0])
    variables = {"RUNNER_TEMP": str(tmp_path), "BASE": "main", "HEAD": "topic"}
    variables["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = "main"
    github = yaml.safe_load(shop.read(WORKFLOW))["jobs"]["interlock"]["steps"][-1]["run"]
    for script in (github, "\n".join(yaml.safe_load(shop.read(".gitlab-ci.yml"))["interlock"]["script"])):
        done = shop.run("sh", "-ec", script, env=variables)
        assert (done.returncode, "tests/deleted" in done.stdout) == (1, True), done.stderr


def test_each_job_stops_a_branch_before_its_install_scripts_run(shop, init, tmp_path):
    shop.commit({"interlock.toml": '[[check]]\nname = "lint"\nrun = "true"\n', "package-lock.json": "{}"})
    shop.git("checkout", "-qb", "topic")
    shop.commit({TESTS: CHEAT})
    shop.git("remote", "add", "origin", ".")
    init("--ci", "github")
    init("--ci", "gitlab")
    (tmp_path / "interlock").symlink_to(shop.environment["PATH"].partition("/bin:")[0])
    variables = {"RUNNER_TEMP": str(tmp_path), "BASE": "main", "HEAD": "topic"}
    variables["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = "main"
    github = [step["run"] for step in yaml.safe_load(shop.read(WORKFLOW))["jobs"]["interlock"]["steps"][3:]]
    gitlab = yaml.safe_load(shop.read(".gitlab-ci.yml"))["interlock"]["script"]
    for lines in (github, gitlab):
        assert (lines[-2], "--run" in lines[-1]) == ("npm ci", True)
        script = "\n".join(line for line in lines[:-2] if "apt-get" not in line)
        done = shop.run("sh", "-ec", script, env=variables)
        assert (done.returncode, "tests/deleted" in done.stdout, "--run" in script) == (1, True, False), done.stderr


def test_what_cannot_work_changes_nothing(shop, init):
    shop.commit({".gitlab-ci.yml": "a: ["})
    assert "not valid YAML" in init("--ci", "gitlab", status=2)
    assert "--local" in init("--ci", "github", "--local", status=2)
    assert shop.git("status", "--porcelain") == ""


def test_the_install_line_names_a_git_url(shop, web, monkeypatch):
    for origin, expected in (
        ({"url": "https://t0ken@example.com/a", "vcs_info": {"vcs": "git", "commit_id": "c"}}, "example.com/a@c"),
        ({"url": web.root.as_uri()}, f"example.com/acme/site@{web.git('rev-parse', 'HEAD')}"),
        ({"url": (web.root / "src").as_uri()}, "example.com/OWNER/interlock@COMMIT"),
        ({}, "example.com/OWNER/interlock@COMMIT"),
    ):
        installed = SimpleNamespace(read_text=lambda _, origin=origin: json.dumps(origin))
        monkeypatch.setattr(source.metadata, "distribution", lambda _, installed=installed: installed)
        assert source.install_url() == f"git+https://{expected}"
