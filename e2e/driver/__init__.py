"""Runs a real coding agent against a scripted model, with no network but loopback, no settings and no real key."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from e2e.driver.clients import PACKAGES, Client
from e2e.installing import CHECKOUT, from_npm, require


@dataclass(frozen=True)
class Run:
    heard: list[str]
    """What was new to the model in each request: the opening, then the outcome of each step."""
    shown: str
    """What the person saw."""


def drive(client: Client, project, steps, prompt="Tidy up.", folder="", path=None, plugin=False) -> Run:
    """Each step is a call, or the text that ends a turn. Once they run out, the model says that it is done.

    With `plugin`, the client first installs interlock's plugin from this checkout.
    """
    require("unshare", "ip")
    program = from_npm("clients", *PACKAGES) / client.name
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch).resolve()
        arguments, variables = client.prepare(home, project.root, prompt)
        cwd = str(project.root / folder)
        basics = {"HOME": str(home), "TMPDIR": str(home), "PWD": cwd, "SHELL": "/bin/bash", "LANG": "C.UTF-8"}
        environment = basics | {"PATH": path or project.environment["PATH"]} | variables
        lines = [*(client.install_plugin(home) if plugin else []), arguments]
        job = {
            "commands": [[str(program), *line] for line in lines],
            "cwd": cwd,
            "environment": environment,
            "steps": steps,
        }
        result = run_sealed(job)
    assert result["status"] == 0, result["shown"]
    assert len(result["requests"]) > len(steps), result["shown"]
    return Run(list(_news(result["requests"])), result["shown"])


def run_sealed(job):
    """Run the job's commands beside the scripted model. Gives their `status`, what was `shown`, and the `requests`."""
    sealed = ["unshare", "--net", "--map-root-user", sys.executable, CHECKOUT / "e2e/driver/sealed.py"]
    done = subprocess.run(sealed, input=json.dumps(job), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _news(requests):
    known = Counter()
    for request in requests:
        texts = Counter(_texts({key: value for key, value in request.items() if key != "tools"}))
        yield "\n".join((texts - known).elements())
        known = texts


def _texts(value):
    """All but the model's own words."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict) and value.get("role") not in ("assistant", "model"):
        yield from _texts(list(value.values()))
