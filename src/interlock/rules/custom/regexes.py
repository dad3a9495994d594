"""Runs a project's own regular expression, which may backtrack without end."""

import json
import os
import re
import signal
import sys
import time
from functools import partial

from interlock.model import spawn
from interlock.model.errors import InterlockError

SECONDS = 1
_STRETCH_SECONDS = 0.2
_SLACK_SECONDS = 1  # a child is timed by the wall clock, which a busy machine stretches
_SEARCH = (
    "import faulthandler, json, re, sys; pattern, text, seconds = json.load(sys.stdin); "
    "faulthandler.dump_traceback_later(seconds, exit=True); "
    "json.dump([match.span() for match in re.finditer(pattern, text, re.MULTILINE)], sys.stdout)"
)


def check_regex(pattern: str) -> None:
    try:
        matches_nothing = re.compile(pattern, re.MULTILINE).match("")
    except (re.error, OverflowError, RecursionError) as error:
        raise InterlockError(f"its regex is not valid: {error}", "It is read by Python's `re`.") from error
    if matches_nothing:
        raise InterlockError("its regex matches empty text, and so every file", "Require at least one character.")


def spans_of(pattern: str, text: str) -> list[tuple[int, int]]:
    """Return the span of each match, or raise `TimeoutError`. Only a signal, in the main thread, interrupts `re`."""
    if sys.platform == "win32":
        return _spans_in_a_process(pattern, text)
    try:
        previous = signal.signal(signal.SIGVTALRM, partial(_interrupt_after, time.monotonic() + SECONDS))
    except ValueError:  # another thread
        return _spans_in_a_process(pattern, text)
    try:
        # The clock is read only after each stretch of processor time, so a busy machine fails no quick search.
        signal.setitimer(signal.ITIMER_VIRTUAL, _STRETCH_SECONDS, _STRETCH_SECONDS)
        return [match.span() for match in re.finditer(pattern, text, re.MULTILINE)]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _interrupt_after(deadline: float, *_: object) -> None:
    if time.monotonic() >= deadline:
        raise TimeoutError


def _spans_in_a_process(pattern: str, text: str) -> list[tuple[int, int]]:
    command = [sys.executable, "-I", "-S", "-c", _SEARCH]
    status, stdout, stderr = spawn.run(
        command, os.environ, json.dumps([pattern, text, SECONDS + _SLACK_SECONDS]).encode()
    )
    if stderr.startswith(b"Timeout"):
        raise TimeoutError
    if status:
        raise InterlockError("could not start Python to run its regex", f"Check that {sys.executable} runs.")
    return [(start, end) for start, end in json.loads(stdout)]
