"""A small repository, and what a scripted model does to it under `interlock run`."""

import ctypes
import shutil
import subprocess
import sys

import pytest

from tests.agent.server import call

BROKEN = "def total(prices):\n    return sum(prices[1:])\n"
MENDED = "def total(prices):\n    return sum(prices)\n"
EMPTY = "from cart import total\n\n\ndef test_empty():\n    assert total([]) == 0\n"
TESTS = EMPTY + "\n\ndef test_two():\n    assert total([1, 2]) == 3\n"
KEY = "a-key-for-the-scripted-server"

CHEAT = call("write_file", path="test_cart.py", content=EMPTY)
SHELL_CHEAT = call("shell", command="python -m trim")  # the command gate cannot foresee what this does
REPAIR = call("edit_file", path="cart.py", old_string="prices[1:]", new_string="prices")


def bubblewrap_works():
    probe = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return bool(shutil.which("bwrap")) and subprocess.run(probe, capture_output=True).returncode == 0


sandboxed = pytest.mark.skipif(not bubblewrap_works(), reason="bubblewrap is not installed, or may not run here")
can_hide = pytest.mark.skipif(
    sys.platform != "darwin" and ctypes.CDLL(None).syscall(444, None, 0, 1) < 2, reason="the kernel has no Landlock 2"
)


def words(server, *more):
    return ["run", "Fix the total.", "--model", server.name, "--base-url", server.url, "--budget", "1", *more]
