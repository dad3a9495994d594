"""Runs a hook's command in each way that some client does."""

import json
import os
import shutil
import tempfile

from interlock.hosts.edits import Write
from interlock.policy.wiring import hook_command
from tests.hosts.replay import denial, sample
from tests.shop import CHEAT, TESTS
from tests.support import BIN

WAYS = {
    "stdin": "{command}",
    # Cursor
    "here-document": "{command} <<'END'\n{payload}\nEND",
    "here-string": "@'\n{payload}\n'@ | & {command}",
    "script-block": "Get-Content -LiteralPath '{file}' -Raw | & {{ $input | {command} }}",
    # Gemini CLI
    "last-status": "{command}; if ($LASTEXITCODE -ne 0) {{ exit $LASTEXITCODE }}",
}
POSIX_WAYS = ("stdin", "here-document")
POWERSHELL_WAYS = ("stdin", "here-string", "script-block", "last-status")


def run_hook(project, shell, way, payload, path):
    file = project.root.parent / "payload.json"
    file.write_text(payload)
    line = WAYS[way].format(command=hook_command("claude", "PreToolUse"), payload=payload, file=file)
    flags = ["-NoProfile", "-NonInteractive", "-Command"] if "pwsh" in shell else ["-c"]
    variables = {"PATH": path, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return project.run(shell, *flags, line, stdin=payload if way in ("stdin", "last-status") else "", env=variables)


def _cheat(project):
    return json.dumps(sample("claude", "before", str(project.root), Write(TESTS, CHEAT + "# $HOME `x` \\ é\n")))


def _path_with(project, *programs):
    """A PATH with nothing else but `dirname`, which conda-forge's `pwsh` needs to start."""
    folder = tempfile.mkdtemp(dir=project.root.parent)
    for name in (*programs, "dirname"):
        os.symlink(shutil.which(name), f"{folder}/{name}")
    return folder


def _denies(done):
    assert (done.returncode, done.stderr) == (0, "")
    return "tests/deleted" in denial("claude", json.loads(done.stdout))


def check_with_and_without_interlock(project, shell, way):
    assert _denies(run_hook(project, shell, way, _cheat(project), _path_with(project, "git", "interlock")))
    missing = run_hook(project, shell, way, _cheat(project), _path_with(project, "git"))
    assert (missing.returncode, missing.stderr) == (0, "")
    assert "not installed" in json.loads(missing.stdout).pop("systemMessage")


def check_where_it_looks(project, shell):
    without_git = run_hook(project, shell, "stdin", "{}", _path_with(project))
    assert (without_git.returncode, list(json.loads(without_git.stdout))) == (0, ["systemMessage"])
    for folder in (f"{project.environment['HOME']}/.local/bin", str(project.root.parent / "my programs")):
        os.makedirs(folder)
        os.symlink(f"{BIN}/interlock", program := f"{folder}/interlock")
        if "my programs" in folder:
            project.git("config", "interlock.program", program)
        assert _denies(run_hook(project, shell, "stdin", _cheat(project), _path_with(project, "git")))
        assert run_hook(project, shell, "stdin", "{", _path_with(project, "git")).returncode == 2
        os.remove(program)
