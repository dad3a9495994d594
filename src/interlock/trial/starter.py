"""Writes a trial that is ready to run: its cases, its file, and harnesses from the project's own agent files."""

import json
from collections.abc import Sequence
from pathlib import Path

from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.policy.settings import COPIES_FOLDER, POLICY_FILE, Table
from interlock.policy.wiring import INSTRUCTION_FILES

_TRIAL = """\
cases = "cases.jsonl"
agent = "{agent}"
model = "{model}"
baseline = "bare"
trials = 3
budget = 100.0 # dollars, for each candidate
cap = 2.0      # dollars, for one run
"""
_MODELS = {"claude": "sonnet", "codex": "gpt-5.5", "interlock": "anthropic:claude-sonnet-4-6"}


def write_trial(
    folder: Path, repository: Repository, cases: Sequence[str], checks: Sequence[Table], agent: str
) -> list[str]:
    """Write it, and return the names of the candidate harnesses. The baseline has no file at all."""
    disk = Disk(repository.git)
    shared = [path for path in disk.paths() if path.startswith(f"{COPIES_FOLDER}/")]
    files = {f"instructions/{path}": disk.read(path) for path in INSTRUCTION_FILES}
    files |= {f"gates/{path}": disk.read(path) for path in shared}
    files[f"gates/{POLICY_FILE}"] = disk.read(POLICY_FILE) or _policy_with(checks).encode()
    files["cases.jsonl"] = "".join(f"{line}\n" for line in cases).encode()
    files["trial.toml"] = _TRIAL.format(agent=agent, model=_MODELS[agent]).encode()
    (folder / "bare").mkdir(parents=True)
    for name, data in files.items():
        if data is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    return [name for name in ("instructions", "gates") if (folder / name).exists()]


def _policy_with(checks: Sequence[Table]) -> str:
    tables = (
        f'\n[[check]]\nname = "{each["name"]}"\nrun = {json.dumps(each["run"], ensure_ascii=False)}\n'
        for each in checks
    )
    return "version = 1\n" + "".join(tables)
