"""Installs what the end-to-end tests need into `.e2e/`, once."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
CACHE = CHECKOUT / ".e2e"
# Tests run in a clean environment, but an installer needs the real one's settings. It must not find this checkout's
# repository: lefthook's install script writes hooks into whichever one it is in.
_INSTALLERS = dict(os.environ, GIT_CEILING_DIRECTORIES=str(CACHE.resolve()))


def from_npm(name, *packages):
    """The folder that holds their programs."""
    require("npm")
    folder = CACHE / name
    _once(folder, packages, ["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, *packages])
    return folder / "node_modules" / ".bin"


def from_pip(name, *packages):
    """The folder that holds their programs."""
    folder = CACHE / name
    _once(folder, packages, [sys.executable, "-m", "venv", folder], [folder / "bin/pip", "install", "-q", *packages])
    return folder / "bin"


def from_debian(program, *packages):
    """Have the program on PATH, with its packages. Only root can install them, and only where there is apt."""
    if os.geteuid() == 0 and shutil.which("apt-get") and not all(map(_is_installed, packages)):
        for words in (["update"], ["install", "-y", "--no-install-recommends", *packages]):
            subprocess.run(["apt-get", "-qq", *words], env=_INSTALLERS, check=True)
    if not shutil.which(program):
        pytest.fail(f"Put {program} on PATH. On Debian: apt-get install {' '.join(packages)}")


def _is_installed(package):
    query = subprocess.run(["dpkg-query", "-Wf", "${db:Status-Status}", package], capture_output=True, check=False)
    return query.stdout == b"installed"


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.fail(f"Put {' and '.join(missing)} on PATH.")


def _once(folder, packages, *commands):
    receipt = folder / "installed"
    if not receipt.exists() or receipt.read_text().split() != list(packages):
        folder.mkdir(parents=True, exist_ok=True)
        for command in commands:
            subprocess.run(command, cwd=folder, env=_INSTALLERS, check=True)
        receipt.write_text("\n".join(packages))
