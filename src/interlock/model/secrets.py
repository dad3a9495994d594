"""Credentials, by their shape."""

import re

_TOKEN = r"\b(?:AKIA[0-9A-Z]{16}|gh[pousr]_\w{30,}|sk-[\w-]{20,}|xox[abprs]-[\w-]{10,})"


def mask(text: str) -> str:
    return re.sub(_TOKEN, "[secret]", text)
