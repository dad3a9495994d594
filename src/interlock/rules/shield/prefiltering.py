"""Guesses from an edit's text which shields it concerns, so that most edits load none and parse nothing.

A guess can miss, so only the gates that judge work in progress rely on it.
"""

from collections.abc import Sequence, Set
from typing import TYPE_CHECKING

from interlock.languages.catalogue import other_endings
from interlock.languages.matching.patterns import cued_patterns, file_words_of, shield_table, words_in
from interlock.languages.source_file import SourceFile, edited_lines
from interlock.model.secrets import may_hold_secrets
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.policy.settings import Policy

if TYPE_CHECKING:
    from interlock.codebase.change import FileChange

MONEY_WORDS = (
    *("amount", "balance", "price", "cost", "fee", "tax", "vat", "total", "subtotal", "money", "cash", "fund"),
    *("payment", "payout", "refund", "deposit", "withdrawal", "debit", "fare", "salary", "wage", "revenue", "profit"),
    *("income", "expense", "surcharge", "budget", "rent", "cent", "dollar", "euro", "usd", "eur", "gbp"),
    *("charge", "credit", "tip"),
)
_PLACEHOLDER_CUES = ("...", "…", "todo", "fixme", "implement", "unsupported", "stub", "placeholder", "pass\n")
_ELISION_CUES = (
    *("rest of", "remain", "existing", "previous", "omitted", "here"),
    *("unchanged", "no change", "same", "before", "keep"),
    *("for now", "in a real", "simulat", "mock", "fake", "dummy", "sample", "canned", "hard", "pretend"),
)
_FLOAT_CUES = ("float", "double", "real", "f32", "f64", "tofixed", "to_f")
_COMMENT_MARKS = ("#", "//", "/*", "<!--", "--")
_FOLLOW_VALUES = ("shield/sql-injection", "shield/shell-injection", "shield/unsafe-eval", "shield/unsafe-html")
_LINES_AROUND = 8  # how far a handler's keyword, or a setting's name, may be from the edit that made it a fault


def prefilter(rule_id: str, file: "FileChange", policy: Policy) -> bool:
    """Return whether an edit may add something that a shield finds."""
    new = file.new
    if new is None:
        return False
    if rule_id == "shield/secret":
        return len(new.data) > MAX_FILE_BYTES or may_hold_secrets(new.derive(_edited, file.old, 1))
    if rule_id == "shield/placeholder":
        return _may_hold_a_placeholder(new, file.old)
    is_other = new.path.endswith(other_endings(rule_id))
    if is_other and rule_id == "shield/unsafe-html":
        return _mentions(new.text, ("v-html", "@html", "innerHTML"))
    if not is_other and (new.language is None or not new.language.has(rule_id)):
        return False
    if rule_id == "shield/boundary":
        return bool(policy.boundaries)
    if rule_id == "shield/float-money":
        money_words = policy.setting(rule_id).get("words", MONEY_WORDS)
        return _may_hold_float_money(new.derive(_edited, file.old, 2), money_words)
    if _mentions(new.derive(_edited, file.old, 0), shield_table(new, rule_id).directive_cues):
        return True
    # A value may be put together far from where it is used.
    words = new.derive(file_words_of) if rule_id in _FOLLOW_VALUES else new.derive(_words_near_the_edit, file.old)
    return bool(cued_patterns(new, rule_id, words))


def _may_hold_a_placeholder(new: SourceFile, old: SourceFile | None) -> bool:
    edited = new.derive(_edited, old, 0)
    comments = "\n".join(line for line in edited.split("\n") if any(mark in line for mark in _COMMENT_MARKS))
    may_be_emptied = old is not None and "{}" in "".join(new.derive(_edited, old, 1).split())
    return may_be_emptied or _mentions(f"{edited}\n", _PLACEHOLDER_CUES) or _mentions(comments, _ELISION_CUES)


def _may_hold_float_money(text: str, words: Sequence[str]) -> bool:
    has_fraction = any(f"{digit}." in text for digit in "0123456789")
    return (has_fraction or _mentions(text, _FLOAT_CUES)) and _mentions(text, [word.rstrip("sy") for word in words])


def _edited(new: SourceFile, old: SourceFile | None, margin: int) -> str:
    """Return the text from the first line that differs to the last, with `margin` more lines on each side."""
    span = edited_lines(old, new)
    return "\n".join(new.lines[max(0, span.start - margin) : span.stop + margin])


def _words_near_the_edit(new: SourceFile, old: SourceFile | None) -> Set[str]:
    return words_in(_edited(new, old, _LINES_AROUND))


def _mentions(text: str, cues: Sequence[str]) -> bool:
    lowered = text.lower()
    return any(cue.lower() in lowered for cue in cues)
