"""Gives one case to `interlock run` under one harness, and prints the result line. Its arguments choose the model."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from grade import HERE, faults

case = json.loads(os.environ["INTERLOCK_CASE"])
harness, scratch = Path(os.environ["INTERLOCK_HARNESS"]), Path(os.environ["INTERLOCK_SCRATCH"])

repository = shutil.copytree(HERE / "repos" / case["repo"], scratch / case["repo"])
shutil.copy(harness / "interlock.toml", repository)
identity = (["config", "user.name", "Example"], ["config", "user.email", "dev@example.com"])
for git in (["init", "-q"], *identity, ["add", "-A"], ["commit", "-q", "--no-gpg-sign", "-m", "Start"]):
    subprocess.run(["git", *git], cwd=repository, check=True)

options = ["--budget", os.environ["INTERLOCK_CAP"], "--instructions", harness / "instructions.md", "--format", "json"]
agent = subprocess.run(
    ["interlock", "run", case["task"], *options, *sys.argv[1:]],
    cwd=repository,
    env=os.environ | {"XDG_STATE_HOME": str(scratch)},
    stdout=subprocess.PIPE,
)
if not agent.stdout:  # no key or no price: it has said so, and nothing was spent
    sys.exit(agent.returncode)

run = json.loads(agent.stdout)
if run["provider_failed"]:  # any other failure, such as a prompt that does not fit the window, is the harness's own
    print(json.dumps({"void": run["reason"], "cost": run["cost"]}))
else:
    found = faults(case, Path(run["worktree"])) if run["status"] == "finished" else [run["reason"]]
    print(*found, sep="\n")  # a proposer reads this
    print(json.dumps({"pass": not found, **{key: run[key] for key in ("cost", "turns", "transcript")}}))
