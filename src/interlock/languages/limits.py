"""Files that the parser is not given, because it would take minutes or gigabytes over them."""

import re
from itertools import accumulate

from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.model.text import is_binary

MAX_LINE_CHARACTERS = 200_000
MAX_NESTING = 1_000
MAX_COMMENT_LINES = 3_000  # the Python grammar reads the rest of the run again at each line
_DEPTH = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def why_unreadable(data: bytes, text: str, *, is_code: bool) -> str | None:
    if len(data) > MAX_FILE_BYTES:
        return f"larger than {MAX_FILE_BYTES // 1_000_000} MB"
    if not is_code:
        return None
    if len(text) > MAX_LINE_CHARACTERS and max(map(len, text.split("\n"))) > MAX_LINE_CHARACTERS:
        return f"has a line of over {MAX_LINE_CHARACTERS:,} characters"
    if sum(map(text.count, "([{")) > MAX_NESTING and _nesting(text) > MAX_NESTING:
        return f"nested over {MAX_NESTING:,} brackets deep"
    if text.count("#") > MAX_COMMENT_LINES and _cost_of_comments(text) > MAX_COMMENT_LINES**2:
        return f"has over {MAX_COMMENT_LINES:,} `#` comment lines in a row, or many runs nearly as long"
    if is_binary(text):
        return "not text"
    return None


def _nesting(text: str) -> int:
    return max(accumulate(map(_DEPTH.__getitem__, re.findall(r"[()\[\]{}]", text))))


def _cost_of_comments(text: str) -> int:
    starts = "".join(line.lstrip()[:1] for line in text.split("\n"))
    return sum(len(run) ** 2 for run in re.findall("#+", starts))
