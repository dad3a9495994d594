"""A scratch git repository, and the real `interlock` program run inside it."""

import json
import os
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
REF_FORMAT = os.environ.get("TEST_REF_FORMAT", "files")
"""How the tests' repositories store their refs. `reftable` needs git 2.45."""
# Windows starts no program without these.
_SYSTEM = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP") if name in os.environ}


def clean_environment(home):
    """Nothing of the developer's own: no git settings, no agent's variables."""
    return {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        **(_SYSTEM | {"USERPROFILE": str(home)} if sys.platform == "win32" else {}),
        "GIT_DEFAULT_REF_FORMAT": REF_FORMAT,
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "true",
        "GIT_AUTHOR_NAME": "Example",
        "GIT_AUTHOR_EMAIL": "dev@example.com",
        "GIT_COMMITTER_NAME": "Example",
        "GIT_COMMITTER_EMAIL": "dev@example.com",
    }


class Project:
    def __init__(self, root, environment):
        self.root = Path(root)
        self.environment = environment

    @classmethod
    def create(cls, root, environment):
        Path(root).mkdir(parents=True, exist_ok=True)
        project = cls(root, environment)
        project.git("init", "-q", "-b", "main", "--template=")
        return project

    def run(self, *command, stdin="", cwd="", env=None):
        return subprocess.run(
            [str(word) for word in command],
            cwd=self.root / cwd,
            env=self.environment | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
        )

    def git(self, *arguments):
        done = self.run("git", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def interlock(self, *arguments, **options):
        return self.run(BIN / "interlock", *arguments, **options)

    def write(self, files):
        """Write text or bytes to each path; None deletes it."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_text()

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def check(self, *arguments, **options):
        """The JSON report of `interlock check`."""
        done = self.interlock("check", "--format", "json", *arguments, **options)
        assert done.stdout, done.stderr
        report = json.loads(done.stdout)
        assert done.returncode == {"pass": 0, "block": 1, "error": 2}[report["verdict"]]
        return report
