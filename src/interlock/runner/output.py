"""Cuts a command's output, and a test's error, to the few lines that matter."""

import re

from interlock.model.text import shorten

_DETAIL_LINES = 3
_CHARACTERS = 300
_LINE_CHARACTERS = 1000
_LAST_LINES = 6
_MAX_COMPLAINTS = 1000
_TELLING = r"(?i)error|warning|assert|expected|panic|fail|\.\w+[:(]\d+|^\s+\d+:\d+ |^[A-Z]+\d+ |would reformat"
_NOISE = r"\s*(at |File \"|Traceback|\d* *\||> *\d+ *\||note:|make(\[\d+\])?: |npm (ERR|error))"


def complaints(output: str) -> tuple[str, ...]:
    """Return what a linter, a compiler or a script objects to, or else its last words."""
    lines = [line.rstrip()[:_LINE_CHARACTERS] for line in output.splitlines()]
    lines = [line for line in lines if line and not re.match(_NOISE, line)]
    telling = [line for line in lines if re.search(_TELLING, line)]
    return tuple(shorten(line, _CHARACTERS) for line in telling[:_MAX_COMPLAINTS] or lines[-_LAST_LINES:])


def summary(error: str) -> str:
    """Return an error's first line, then what differs if it holds a diff, or else the lines that follow."""
    lines = [line.strip() for line in re.split(r"(?m)^\s+at \S", error)[0].splitlines() if line.strip()]
    diff = [line for line in lines[1:] if re.match(r"[-+](?! *(Expected|Received|actual|expected)\b)", line)]
    text = "; ".join([*lines[:1], *(diff or lines[1:])][:_DETAIL_LINES])
    return text if len(text) <= _CHARACTERS else f"{text[: _CHARACTERS - 1]}…"  # its spaces may be what differs
