"""Path patterns, read as in `.gitignore`, with `{a,b}` added."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

_TOKEN = r"\*\*/|\*\*|\*|\?|\[!?[^]/]+\]|\{[^{}]*\}|."
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matches(path: str, globs: Iterable[str]) -> bool:
    """A glob with no `/` matches at any depth, one that matches a folder matches all in it, and `!` takes back."""
    matched = False
    for glob in globs:
        if _compiled(glob.removeprefix("!")).fullmatch(path):
            matched = not glob.startswith("!")
    return matched


def matches_pathspec(path: str, patterns: Sequence[str]) -> bool:
    """As git reads a plain pathspec: `*` crosses folders. No patterns match every path."""
    from fnmatch import fnmatchcase

    return not patterns or any(fnmatchcase(path, pattern) or path.startswith(f"{pattern}/") for pattern in patterns)


@cache
def _compiled(glob: str) -> re.Pattern[str]:
    anchored = "/" in glob.rstrip("/")
    body = _translate(glob.removeprefix("./").strip("/"))
    return re.compile(("" if anchored else "(?:.*/)?") + body + "(?:/.*)?", re.DOTALL)


def _translate(glob: str) -> str:
    return "".join(_translate_token(token) for token in re.findall(_TOKEN, glob, re.DOTALL))


def _translate_token(token: str) -> str:
    if token in _WILDCARDS or len(token) == 1:
        return _WILDCARDS.get(token) or re.escape(token)
    if token.startswith("{"):
        return f"(?:{'|'.join(_translate(choice) for choice in token[1:-1].split(','))})"
    members = re.findall(r".-.|.", token[1:-1].removeprefix("!"))
    ranges = (f"{re.escape(member[0])}-{re.escape(max(member[0], member[-1]))}" for member in members)
    return f"[{'^' if token[1] == '!' else ''}{''.join(ranges)}]"
