"""Path patterns, read as in `.gitignore`, with `{a,b}` added."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

_TOKEN = r"\*\*/|\*\*|\*|\?|\[[!^]?[^]/]+\]|\{[^{}]*\}|."
_EXTGLOB = r"[?*+@]?\([^()]*\)"
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matches(path: str, globs: Iterable[str]) -> bool:
    """Return whether the globs match a path.

    A glob with no `/` matches at any depth, one that matches a folder matches all in it, and `!` undoes a match.
    """
    matched = False
    for glob in globs:
        if _compiled(glob.removeprefix("!")).fullmatch(path):
            matched = not glob.startswith("!")
    return matched


def matches_pathspec(path: str, patterns: Sequence[str]) -> bool:
    """Return whether a git pathspec matches: `*` crosses folders. An empty list matches every path."""
    from fnmatch import fnmatchcase

    return not patterns or any(fnmatchcase(path, pattern) or path.startswith(f"{pattern}/") for pattern in patterns)


@cache
def _compiled(glob: str) -> re.Pattern[str]:
    anchored = "/" in glob.rstrip("/")
    body = translate(glob.removeprefix("./").strip("/"))
    return re.compile(("" if anchored else "(?:.*/)?") + body + "(?:/.*)?", re.DOTALL)


def translate(glob: str, *, extglob: bool = False) -> str:
    """Return a glob as a regular expression. With `extglob`, `?(a|b)` and its kin are read as in JavaScript's tools."""
    tokens = re.findall(rf"\*\*/?|{_EXTGLOB}|{_TOKEN}" if extglob else _TOKEN, glob, re.DOTALL)
    return "".join(_translate_token(token, extglob) for token in tokens)


def _translate_token(token: str, extglob: bool) -> str:
    if token in _WILDCARDS or len(token) == 1:
        return _WILDCARDS.get(token) or re.escape(token)
    if token.startswith("["):
        return token.replace("[!", "[^") if extglob else _character_class(token)
    choices = re.split("[,|]" if extglob else ",", token.lstrip("?*+@")[1:-1])
    repeat = token[0] if token[0] in "?*+" else ""
    return f"(?:{'|'.join(translate(choice, extglob=extglob) for choice in choices)}){repeat}"


def _character_class(token: str) -> str:
    """Return `[…]` as git reads it: a backwards range is no error, and matches only its first character."""
    negated = token[1] in "!^" and len(token) > 3
    members = re.findall(r".-.|.", token[1 + negated : -1], re.DOTALL)
    ranges = (f"{re.escape(member[0])}-{re.escape(max(member[0], member[-1]))}" for member in members)
    return f"[{'^' if negated else ''}{''.join(ranges)}]"
