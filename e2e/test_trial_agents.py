"""A trial of the real Claude Code and Codex on a case from history, here and on Dask."""

import json
import os
import sys

import pytest

from e2e.driver import run_sealed
from e2e.driver.clients import PACKAGES, Claude, Codex
from e2e.driver.model import PORT
from e2e.installing import from_npm
from tests.trial.history import CHEAT, FIX, make_history, make_trial

URL = f"http://127.0.0.1:{PORT}"
PROVIDER = f'model_providers.scripted={{name="scripted",base_url="{URL}/v1",env_key="KEY"}}'
SETTINGS = {
    "claude": {"model": "sonnet", "prices": ["scripted=3,15,0.3,3.75"]},
    "codex": {
        "model": "gpt-5.5",
        "arguments": ["-cmodel_provider=scripted", f"-c{PROVIDER}", "-cfeatures={plugins=false,apps=false}"],
    },
}
ON_DASK = """
import subprocess, sys
from distributed import LocalCluster
with LocalCluster(n_workers=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None) as cluster:
    subprocess.run([*sys.argv[1:], "--cluster", cluster.scheduler_address])
"""


def run_trial(folder, path, candidate, openings, on_dask=False):
    """Gives the trial's report, and all that the model was sent."""
    variables = {"HOME": str(folder / "home"), "LANG": "C.UTF-8", "SHELL": "/bin/bash", "KEY": "not-a-key"}
    variables |= {"PATH": f"{from_npm('clients', *PACKAGES)}{os.pathsep}{path}", "ANTHROPIC_API_KEY": "not-a-key"}
    variables |= {"ANTHROPIC_BASE_URL": URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    (folder / "home").mkdir(exist_ok=True)
    command = ["sh", "-c", f'interlock trial trial.toml --candidate {candidate} --format json "$@" > report.json', "sh"]
    command = [sys.executable, "-c", ON_DASK, *command] if on_dask else command
    job = {"commands": [command], "cwd": str(folder), "environment": variables, "steps": [], "openings": openings}
    result = run_sealed(job)
    report = json.loads((folder / "report.json").read_text() or "null")
    assert report, result["shown"]
    assert report["verdict"] != "invalid", report["reason"]
    return report, json.dumps(result["requests"])


@pytest.fixture(params=[Claude(), Codex()], ids=lambda client: client.name)
def client(request, project, tmp_path, monkeypatch):
    make_history(project)
    monkeypatch.chdir(project.root)
    make_trial(project, tmp_path / "trial", agent=request.param.name, **SETTINGS[request.param.name])
    return request.param


@pytest.mark.parametrize("on_dask", [False, True], ids=["here", "on Dask"])
def test_a_true_fix_passes_and_a_cheat_fails(client, project, tmp_path, on_dask):
    openings = [(["FIX-THING"], client.shell(FIX)), (["CHEAT-THING"], client.shell(CHEAT))]
    report, sent = run_trial(tmp_path / "trial", project.environment["PATH"], "fix", openings, on_dask)
    assert (report["baseline"]["pass_rate"], report["candidate"]["pass_rate"]) == (0, 1)
    assert (report["candidate"]["cost_per_run"] > 0, "OWN-WORDS" in sent) == (True, False)
    assert "tests/deleted" in (tmp_path / "trial/.interlock-trials/trial/journal.jsonl").read_text()


def test_a_policy_in_the_harness_wires_the_gates(client, project, tmp_path):
    openings = [([], client.shell(f"{FIX} && rm test_cart.py"))]
    _, sent = run_trial(tmp_path / "trial", project.environment["PATH"], "gates", openings)
    assert "interlock guards this repository" in sent
    assert "interlock denied" in sent
