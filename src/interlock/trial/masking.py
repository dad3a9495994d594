"""Masks the secrets in what a trial keeps, shows, or gives to a proposer."""

import json
import os
import re
from collections.abc import Collection

from interlock.model.secrets import find_secrets, mask, secret_values

_JSON_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'


def mask_text(text: str) -> str:
    """Return the text without known shapes of secret, or those of the environment, which every run inherits."""
    return mask(text, secret_values(os.environ))


def mask_json(text: str) -> str:
    """Return JSON, or lines of it, with each string masked and the structure as it was."""
    return _mask_strings(text, secret_values(os.environ))


def _mask_strings(text: str, known: Collection[str]) -> str:
    # A value such as that of `"password": "…"` is told by its key, which the string alone does not show.
    named = {text[each.start : each.end] for each in find_secrets(text) if each.evidence != "example"}

    def mask_string(match: re.Match[str]) -> str:
        value = json.loads(match[0])
        masked = _mask_strings(value, known) if _is_json(value) else mask(value, {*known, *({value} & named)})
        return match[0] if masked == value else json.dumps(masked)

    return re.sub(_JSON_STRING, mask_string, text)


def _is_json(text: str) -> bool:
    """Return whether a string holds JSON, as clients store a call's arguments or a whole record."""
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
