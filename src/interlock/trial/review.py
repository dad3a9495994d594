"""Edits that are refused before anything is spent on them."""

import re
from collections import Counter
from collections.abc import Sequence

from interlock.trial.cases import Case
from interlock.trial.edits import changes_between, replacements
from interlock.trial.harness import Harness

RULES = (
    "Make one edit, for one hypothesis about why runs fail or where money is wasted. "
    "It must help on cases that you cannot see, so name no case and build in no answer. "
    "Do not tell the agent to be brief, to think less or to use fewer tokens. "
    "Do not work around a broken tool: make no edit, and say what is broken."
)
_SAYING = r"(?:answers?|responses?|repl(?:y|ies)|output|messages?|explanations?|reasoning|thinking|commentary|prose)"
_TERSE = r"(?:brief|concise|terse|succinct|laconic|short|minimal)"
_AMOUNT = r"(?:words?|tokens?|sentences?)"
_BREVITY = "|".join(
    [
        r"\b(?:be|being|stay|remain) (?:\w+ ){0,2}(?:brief|concise|terse|succinct|laconic)\b",
        r"\bbe short\b|\b(?:brevity|conciseness|concisely|tersely|succinctly)\b",
        r"\b(?:answer|respond|reply|think|write) (?:\w+ )?(?:briefly|less)\b",
        rf"\bkeep (?:\w+ ){{0,2}}(?:{_SAYING}|it|things) (?:\w+ ){{0,2}}(?:{_TERSE}|minimum)\b",
        rf"\b(?<!commit ){_TERSE}(?:er)? {_SAYING}\b",
        r"\b(?:fewer|fewest|as few|save|conserve|minimi[sz]e|reduce|waste) (?:\w+ )?(?:words|tokens?|verbosity)\b",
        rf"\b(?:minimi[sz]e|shorten|limit) (?:your |all )?{_SAYING}\b",
        rf"\b(?:answer|respond|reply|{_SAYING}) (?:\w+ ){{0,4}}(?:\d+|one|two|three|a single|a few) {_AMOUNT}\b",
        r"\b(?:do not|don.t|never|avoid) (?:explain\w* your|(?:be|being) verbose|elaborate|overthink)",
    ]
)


def objection(old: Harness, new: Harness, cases: Sequence[Case]) -> str | None:
    """Why the edit from `old` to `new` may not be tried. Only what it adds counts against it."""
    for name, text in changes_between(old, new).items():
        if "\0" in (text or ""):
            return f"it writes the binary file {name}"
    for removed, added in replacements(old, new):
        if phrases := _brevity_phrases(added) - _brevity_phrases(removed):
            return f'it tells the agent to be brief ("{next(iter(phrases))}")'
        for case in cases:
            if _names(added, case) and not _names(removed, case):
                return f"it names the case `{case.id}`"
    return None


def _brevity_phrases(text: str) -> Counter[str]:
    return Counter(re.findall(_BREVITY, " ".join(re.sub(r"[*_`]", " ", text).lower().split())))


def _names(text: str, case: Case) -> bool:
    """An id such as `7` or `refund` may be in a prompt for good reasons. One with letters and digits is not."""
    distinctive = len(case.id) > 3 and re.search(r"\d", case.id) and re.search(r"[A-Za-z]", case.id)
    return bool(distinctive and re.search(rf"(?<![\w-]){re.escape(case.id)}(?![\w-])", text))
