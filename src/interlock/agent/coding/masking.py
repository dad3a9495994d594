"""Masks secrets in what the model reads, and keeps the model from writing a mask over the real value."""

import re
from collections.abc import Iterable

from interlock.agent.coding.tools import Files
from interlock.agent.messages import ToolCall
from interlock.agent.tools import ToolError
from interlock.model.secrets import MASK, Secret, find_secrets

_CUT_OUTPUT = r"(?<!\S)\S{0,4000}+(?P<note>\n\[\d+ bytes left out\]\n)\S{0,4000}"
_SHORTEST_START = 8  # of a secret that was cut short
_WRITTEN = {"write_file": ["content"], "edit_file": ["old_string", "new_string"], "shell": ["command"]}


class Masker:
    def __init__(self, known: Iterable[str], files: Files, *, has_masked: bool) -> None:
        self._known = sorted(known, key=len, reverse=True)
        self._files = files
        self._has_masked = has_masked

    def mask(self, text: str) -> str:
        """Return the text with known values and real-looking secrets hidden.

        The model has to edit what it reads, so placeholders and names stay, and so does the number of lines.
        """
        masked = re.sub(_CUT_OUTPUT, r"\g<note>", text) if " bytes left out]" in text else text
        for value in self._known:
            masked = masked.replace(value, MASK)
        masked = _mask_shapes("…".join(map(self._mask_end, masked.split("…"))) if "…" in masked else masked)
        self._has_masked |= masked != text
        return masked

    def refuse_written_masks(self, call: ToolCall) -> str | None:
        """Deny a call that holds more masks than its file really does."""
        written = max((call.arguments[name].count(MASK) for name in _WRITTEN.get(call.name, ())), default=0)
        if not (written and self._has_masked) or written <= self._real_masks(call):
            return None
        return (
            f"`{MASK}` stands for a value that is hidden from you, and writing it would destroy that value. "
            "Use `edit_file` on the text before or after it, or move the file with `mv`."
        )

    def _real_masks(self, call: ToolCall) -> int:
        try:
            text = "" if call.name == "shell" else self._files.read_file(call.arguments["path"])
        except ToolError:
            return 0
        return text.count(MASK)

    def _mask_end(self, text: str) -> str:
        """Hide the start of a known value at the end of a text that a gate's message has shortened."""
        for value in self._known:
            start = text.rfind(value[:_SHORTEST_START])
            if start >= 0 and value.startswith(text[start:]):
                return text[:start] + MASK
        return text


def _mask_shapes(text: str) -> str:
    kept, position = [], 0
    for secret in find_secrets(text):
        if _looks_real(secret, text):
            kept += [text[position : secret.start], MASK, "\n" * text.count("\n", secret.start, secret.end)]
            position = secret.end
    return "".join(kept) + text[position:]


def _looks_real(secret: Secret, text: str) -> bool:
    """Return whether a match is a real secret.

    Unquoted, `password=password2` is code and `PASSWORD=hunter22` a setting.
    """
    if secret.is_bare and secret.evidence == "weak":
        return bool(re.fullmatch(r"[A-Z]=", text[secret.start - 2 : secret.start]))
    return secret.evidence != "example"
