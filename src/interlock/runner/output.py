"""Makes a command's output fit to show: masks its secrets, and cuts it to the few lines that matter."""

import re
from collections.abc import Collection

from interlock.model.secrets import MASK, find_secrets, mask
from interlock.model.text import shorten

_DETAIL_LINES = 3
_CHARACTERS = 300
_LINE_CHARACTERS = 1000
_LAST_LINES = 6
_MAX_ERROR_LINES = 1000
_ERROR_LINE = r"(?i)error|warning|assert|expected|panic|fail|\.\w+[:(]\d+|^\s+\d+:\d+ |^[A-Z]+\d+ |would reformat"
_NOISE = r"\s*(at |from \S.*:\d+:in |#\d+ |File \"|Traceback|\d* *\||> *\d+ *\||note:|make(\[\d+\])?: |npm (ERR|error))"
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_PIECE = r"[\w+/=-]{6,200}"
_BESIDE_ELLIPSIS = rf"(?<![\w+/=-]){_PIECE}(?=\.\.\.|…)|(?:(?<=\.\.\.)|(?<=…)){_PIECE}"


def error_lines(output: str) -> tuple[str, ...]:
    """Return the lines of a linter's, a compiler's or a script's output that look like errors, or else the last few."""
    lines = [line.rstrip()[:_LINE_CHARACTERS] for line in output.splitlines()]
    lines = [line for line in lines if line and not re.match(_NOISE, line)]
    relevant = [line for line in lines if re.search(_ERROR_LINE, line)]
    return tuple(shorten(line, _CHARACTERS) for line in relevant[:_MAX_ERROR_LINES] or lines[-_LAST_LINES:])


def summary(error: str) -> str:
    """Return an error's first line, then what differs if it holds a diff, or else the lines that follow."""
    lines = [line.strip() for line in re.split(r"(?m)^\s+at \S", error)[0].splitlines() if line.strip()]
    diff = [line for line in lines[1:] if re.match(r"[-+](?! *(Expected|Received|actual|expected)\b)", line)]
    text = "; ".join([*lines[:1], *(diff or lines[1:])][:_DETAIL_LINES])
    return text if len(text) <= _CHARACTERS else f"{text[: _CHARACTERS - 1]}…"  # its spaces may be what differs


def mask_comparison(error: str, compared: Collection[str]) -> str:
    """Return a test's error, or only its cause if it quotes one of the credentials that its file `compared`.

    The value that the test got instead is likely to be one too, and a runner prints both in pieces.
    """
    is_quoted = any(end in error for secret in compared for end in (secret[:6], secret[-6:]))
    return f"a comparison with {MASK} failed" if is_quoted else error


def without_colour(output: str) -> str:
    return re.sub(_COLOUR, "", output)


def mask_output(output: str, known: Collection[str]) -> str:
    """Return the output with no colour and no secret, nor the ends of one that a runner shortened to `start...end`."""
    text = without_colour(output)
    secrets = {*known, *(text[secret.start : secret.end] for secret in find_secrets(text))}
    ends = {end for secret in secrets for end in (secret[:6], secret[-6:])}

    def hide_piece(piece: re.Match[str]) -> str:
        return MASK if any(piece[0][at : at + 6] in ends for at in range(len(piece[0]))) else piece[0]

    return re.sub(_BESIDE_ELLIPSIS, hide_piece, mask(text, known))
