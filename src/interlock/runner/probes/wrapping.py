"""Stands in for a runner that has no variable through which to load a plugin. This runs in interlock's own Python.

python RUN_DIRECTORY RUNNER PROGRAM ARGUMENT...
"""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from . import VARIABLE, ResultWriter, hide_from_tests


def main() -> None:
    runner, program, *arguments = sys.argv[1:]
    probe = import_module(f"{__package__}.for_{runner}")
    if VARIABLE not in os.environ or not probe.runs_tests(arguments):
        os.execvp(program, [program, *arguments])
    report = ResultWriter()
    hide_from_tests()
    report.write(event="start")
    sys.exit(probe.run(program, arguments, report))


def follow(words: Sequence[str], read: Callable[[str], str]) -> int:
    """Run a program, print what `read` makes of each line of its output, and return its exit status."""
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace") as process:
        for line in process.stdout or ():
            sys.stdout.write(read(line))
            sys.stdout.flush()
    return process.returncode


def ask(words: Sequence[str]) -> str:
    """Return what a program prints. If it fails, this process fails with it."""
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout
