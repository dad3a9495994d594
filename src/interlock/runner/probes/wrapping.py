"""Starts a runner with the arguments that its entry in the table asks for. This runs in interlock's own Python.

python RUN_DIRECTORY RUNNER PROGRAM ARGUMENT...
"""

import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from importlib import import_module

from . import VARIABLE, ResultWriter, hide_from_tests

_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_MAX_ERROR_LINES = 5


def main() -> None:
    name, program, *arguments = sys.argv[1:]
    writer = ResultWriter(name) if VARIABLE in os.environ else None
    line = " ".join(word.replace(" ", "_") for word in (os.path.basename(program), *arguments))
    if writer is None or not re.match(f"(?:{writer.runner['command']})(?: |$)", line):
        if sys.platform == "win32":  # where `exec` returns to the caller at once, and the status is lost
            sys.exit(subprocess.call([program, *arguments]))
        os.execvp(program, [program, *arguments])
    hide_from_tests()
    writer.write(event="start")
    probe = writer.runner["probe"]
    sys.exit((import_module(f"{__package__}.{probe}").run if probe else run)(program, arguments, writer))


def run(program: str, arguments: list[str], writer: ResultWriter) -> int:
    """Run a runner that is described by data alone, and return its exit status."""
    runner, reports = writer.runner, os.path.join(writer.directory, "reports", os.urandom(4).hex())
    os.mkdir(reports)
    own = _without(arguments, runner["dropped_arguments"])
    added = [word.replace("{reports}", reports) for word in runner["arguments"]]
    if not any(re.match(f"{runner['selection_option']}([=:]|$)", word) for word in own):  # or the command's own is lost
        added += runner["selection"]
    end = own.index("--") if "--" in own else len(own)
    status, has_loaded = build([program, *own[:end], *added, *own[end:]], writer)
    if has_loaded and (os.listdir(reports) or "{reports}" not in "".join(runner["arguments"])):
        writer.write(event="end")
    return status


def build(words: Sequence[str], writer: ResultWriter) -> tuple[int, bool]:
    """Run a program, and report each file that does not load. Return its exit status, and whether all did load."""
    errors: list[tuple[str, str]] = []
    recent: deque[str] = deque(maxlen=_MAX_ERROR_LINES)

    def read(line: str) -> str:
        if not (plain := re.sub(_COLOUR, "", line)).strip():
            return line
        recent.append(plain)
        for pattern in writer.runner["build_errors"]:
            height = pattern.count(r"\n") + 1
            if error := re.match(pattern, "".join(list(recent)[-height:])):
                path = os.path.abspath(error["path"])
                errors.append((path, f"{path}:{error['line']}: error: {error['message']}\n"))
                return errors[-1][1]
        return line

    status = follow(words, read)
    for path, detail in errors if status else ():  # a test that passes may print one
        writer.write(path=path, status="failed", detail=detail)
    return status, not (status and errors)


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


def _without(words: list[str], pattern: str) -> list[str]:
    """Return the words less each that matches, alone or with the next."""
    kept, pending = [], list(words)
    while pending:
        word = pending.pop(0)
        if pattern and re.fullmatch(pattern, word):
            continue
        if pattern and pending and re.fullmatch(pattern, f"{word} {pending[0]}"):
            del pending[0]
        else:
            kept.append(word)
    return kept
