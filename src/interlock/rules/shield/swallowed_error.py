"""Finds a handler that drops any error, or turns it into an empty answer."""

import re
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from interlock.languages.catalogue import languages_with
from interlock.languages.matching.matches import CodeMatch, functions_around
from interlock.languages.nodes import line_of
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import scan_for_matches

if TYPE_CHECKING:
    from interlock.languages.definitions import Definition
    from interlock.languages.source_file import SourceFile

ID = "shield/swallowed-error"
_GIVES_A_REASON = r"(?://|/\*|#)(?!.*(?:TODO|FIXME))(?:[^\w\n]*\w+\b){5}"
_NAMED_AS_IGNORED = r"^(?:catch|except)\b[^{:]*\b_?(?:ignored?|expected)\s*[):]"
_EMPTY = r"""(?:\b(?:empty|nil|null|none|undefined|zero|nothing)\b|""|\[\]|\{\})"""
_FAILURE = r"\b(?:errors?|fail\w*|cannot|can't|not|invalid|malformed|unreadable|missing)\b"
_RETURNS_EMPTY = rf"\b(?:return|yield)s?\b[^.]{{0,60}}{_EMPTY}"
_PROMISES_IT = rf"(?i)best.effort|{_RETURNS_EMPTY}[^.]{{0,80}}{_FAILURE}|{_FAILURE}[^.]{{0,80}}{_RETURNS_EMPTY}"
_ROLLS_BACK = r"""(?i)["'`]rollback\b"""
_DOCSTRING = r'(?s):\s*r?"""(.*?)"""'
_DOC_CHARACTERS = 2000


def _is_explained(match: CodeMatch, policy: Policy) -> bool:
    """Return whether the code states its intent. That lifts no block, since an agent can write a comment."""
    if policy.level(ID) != "warn":
        return False
    if re.search(f"{_GIVES_A_REASON}|{_NAMED_AS_IGNORED}", match.text) or re.search(_ROLLS_BACK, match.text):
        return True
    functions = functions_around(match.file, match.node)
    return bool(functions and re.search(_PROMISES_IT, _documentation(match.file, functions[0])))


def _documentation(file: "SourceFile", function: "Definition") -> str:
    """Return the comment above a function, and its docstring."""
    above = map(file.line_at, range(line_of(function.node) - 1, 0, -1))
    comment = list(takewhile(lambda line: line.lstrip().startswith(("//", "/*", "*", "#", "@")), above))
    docstring = re.search(_DOCSTRING, function.text)
    return " ".join([*reversed(comment), docstring[1] if docstring else ""])[-_DOC_CHARACTERS:]


RULE = Rule(
    id=ID,
    summary="Any error dropped, or turned into an empty answer.",
    why="An outage then reads as success, or as nothing found.",
    fix="Handle only the error that you expect, and pass the rest on.",
    demand="Never drop an error, or turn it into an empty answer.",
    finds=(
        "A handler for every error that does nothing, or only gives back nothing, zero, an empty collection or, in "
        "Python and JavaScript, a fixed success such as `{ok: true}`: `except Exception`, `catch`, `.catch`, `if err "
        "!= nil`, `Err(_)`. Also the result of a save, a commit or a write thrown away. A narrow handler passes, as "
        "does one that logs, raises, answers a yes-or-no question or leads to a real fallback. While the rule only "
        "warns, a handler also passes if a comment of five words or more explains it, if it names the error `ignored`, "
        "or if its function's documentation promises an empty result on failure; and so does a discarded `ROLLBACK`. "
        "Set to block, it accepts none of these."
    ),
    cannot_see="Which other discarded results are errors, since it has no types. Test code is left out.",
    example=Example({}, {"orders.py": "try:\n    save()\nexcept Exception:\n    pass\n"}),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=scan_for_matches(ID, "{} drops the error without a trace.", _is_explained),
)
