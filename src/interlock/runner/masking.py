"""Hides secrets in a command's output."""

import re
from collections.abc import Collection

from interlock.model.secrets import MASK, find_secrets, mask

_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_PIECE = r"[\w+/=-]{6,200}"
_BESIDE_ELLIPSIS = rf"(?<![\w+/=-]){_PIECE}(?=\.\.\.|…)|(?:(?<=\.\.\.)|(?<=…)){_PIECE}"


def mask_output(output: str, known: Collection[str]) -> str:
    """Return the output with no colour and no secret, nor the ends of one that a runner shortened to `start...end`."""
    text = re.sub(_COLOUR, "", output)
    secrets = {*known, *(text[secret.start : secret.end] for secret in find_secrets(text))}
    ends = {end for secret in secrets for end in (secret[:6], secret[-6:])}

    def hide_piece(piece: re.Match[str]) -> str:
        return MASK if any(piece[0][at : at + 6] in ends for at in range(len(piece[0]))) else piece[0]

    return re.sub(_BESIDE_ELLIPSIS, hide_piece, mask(text, known))
