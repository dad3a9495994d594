"""Says from words alone which shields an edit could concern, so that most edits load none and parse nothing."""

from collections.abc import Set
from typing import TYPE_CHECKING

from interlock.languages.facts import Facts
from interlock.languages.search.signs import cued_signs, words_in, words_of
from interlock.model.secrets import may_hold_secrets
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import FileChange

MONEY_WORDS = (
    *("amount", "balance", "price", "cost", "fee", "tax", "vat", "total", "subtotal", "money", "cash", "fund"),
    *("payment", "payout", "refund", "deposit", "withdrawal", "debit", "fare", "salary", "wage", "revenue", "profit"),
    *("income", "expense", "surcharge", "budget", "rent", "cent", "dollar", "euro", "usd", "eur", "gbp"),
)
SUPPRESSION_CUES = ("noqa", "ignore", "disable", "skip-file", "nocheck", "nolint", "nosec", "nosonar", "nopmd", ":off")
_PLACEHOLDER_CUES = ("...", "…", "todo", "fixme", "implement", "unsupported", "stub", "placeholder", "pass\n")
_ELISION_CUES = (
    "rest of",
    "remain",
    "unchanged",
    "existing",
    "previous",
    "same",
    "before",
    "omitted",
    "here",
    "keep",
    "no change",
)
_COMMENT_MARKS = ("#", "//", "/*", "<!--", "--")
_FOLLOW_VALUES = ("sql-injection", "shell-injection", "unsafe-eval", "unsafe-html")
_LINES_AROUND = 8  # how far a handler's keyword, or a setting's name, may be from the edit that made it a fault


def is_cued(rule: str, file: "FileChange", policy: Policy) -> bool:
    new, subject = file.new, rule.removeprefix("shield/")
    if new is None:
        return False
    near = new.derive(_near_the_edit, file.old)
    if subject == "secret":
        return may_hold_secrets(near)
    if subject == "placeholder":
        return new.derive(may_hold_a_placeholder, file.old)
    if new.language is None:
        return False
    if subject == "boundary":
        return bool(policy.boundaries)
    if subject == "float-money":
        return _mentions(near, policy.setting(rule).get("words", MONEY_WORDS))
    if subject == "suppression" and _mentions(near, SUPPRESSION_CUES):
        return True
    # A value may be put together far from where it is used.
    words = new.derive(words_of) if subject in _FOLLOW_VALUES else new.derive(_words_near_the_edit, file.old)
    return bool(cued_signs(new, subject, words))


def may_hold_a_placeholder(new: Facts, old: Facts | None) -> bool:
    known = set(old.lines) if old else set()
    added = "".join(f"{line}\n" for line in new.lines if line not in known)
    if _mentions(added, _PLACEHOLDER_CUES) or (_mentions(added, _COMMENT_MARKS) and _mentions(added, _ELISION_CUES)):
        return True
    near = new.derive(_near_the_edit, old)
    return old is not None and ("{}" in "".join(near.split()) or _mentions(near, _PLACEHOLDER_CUES))


def _near_the_edit(new: Facts, old: Facts | None) -> str:
    """From a little before the first line that differs to a little after the last."""
    before, after = old.lines if old else [], new.lines
    first = _lines_alike(before, after)
    last = len(after) - _lines_alike(before[first:][::-1], after[first:][::-1])
    return "\n".join(after[max(0, first - _LINES_AROUND) : last + _LINES_AROUND])


def _lines_alike(these: list[str], those: list[str]) -> int:
    differing = (number for number, (this, that) in enumerate(zip(these, those, strict=False)) if this != that)
    return next(differing, min(len(these), len(those)))


def _words_near_the_edit(new: Facts, old: Facts | None) -> Set[str]:
    return words_in(new.derive(_near_the_edit, old))


def _mentions(text: str, cues: "tuple[str, ...] | list[str]") -> bool:
    lowered = text.lower()
    return any(cue.lower() in lowered for cue in cues)
