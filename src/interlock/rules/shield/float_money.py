"""Finds money that is held in a floating-point number."""

import re
from collections.abc import Iterator, Set
from functools import partial
from typing import TYPE_CHECKING

from interlock.languages.catalogue import languages_with
from interlock.languages.matching.embedded import float_columns
from interlock.languages.matching.finders import find_floats
from interlock.languages.matching.matches import definitions_around
from interlock.rules.rule import Example, Rule, Violation
from interlock.rules.shield.prefiltering import MONEY_WORDS, prefilter
from interlock.rules.shield.scans import violation_at

if TYPE_CHECKING:
    from interlock.codebase.tree import Tree
    from interlock.languages.source_file import SourceFile
    from interlock.policy.settings import Policy

ID = "shield/float-money"
_MESSAGE = "`{}` holds money in a binary float."


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A name is about its last word, once these are set aside: `price_with_tax`, `amount_due`.
_PREPOSITIONS = _word_set("per with without of in before after for at to by from incl excl including excluding")
_QUALIFIERS = _word_set(
    "f float double value val due paid owed net gross min max limit sum raw remaining available outstanding charged"
    " refunded delta list jpy inr cad aud chf"
)
_OTHER_QUANTITIES = _word_set(
    "rate ratio factor percent percentage pct fraction multiplier probability score weight time second sec ms milli"
    " minute byte load white color colour blur scroll zoom rotation noise fade blend lerp mix opacity brightness"
    " contrast saturation damage heal rain rainfall water ml gram path edge node move movement heuristic cpu memory"
    " io query compute retry error frame epsilon audio stereo channel energy mass pitch g h"
)
# These are money only in the company of a word of commerce, or of another word for money.
_NEEDS_COMPANY = _word_set("total charge credit tip")
_COMMERCE = _word_set(
    "order invoice cart basket bill billing checkout receipt purchase sale grand ledger paid due owed account shipping"
)
_AMBIGUOUS = _word_set("amount balance budget cost") | _NEEDS_COMPANY
_MEASURES = _word_set("lerp blend interpolate mix lighten darken blur fade scroll zoom rotate scale")


def _scan(file: "SourceFile", tree: "Tree", policy: "Policy") -> Iterator[Violation]:
    money = {_singular(word.lower()) for word in policy.option(ID, "words")}
    lowered = file.text.lower()
    if tree.is_test(file.path) or not any(word.rstrip("y") in lowered for word in money):
        return
    yield from _in_code(file, money) if file.language else _in_schema(file, money)


def _in_code(file: "SourceFile", money: Set[str]) -> Iterator[Violation]:
    for match, value in find_floats(file):
        around = [owner.name for owner in definitions_around(file, match.node) if owner.name]
        if (word := _money_in(match.name, around, value, money)) and not match.is_test_code:
            yield violation_at(match, ID, _MESSAGE.format(match.name), " ".join(_words(match.name)), word)


def _in_schema(file: "SourceFile", money: Set[str]) -> Iterator[Violation]:
    for table, name, line in float_columns(file):
        if _money_in(name, [table], "", money):
            yield Violation(file.path, line, _MESSAGE.format(name), " ".join(_words(name)), new_text=table)


def _money_in(name: str, around: list[str], value: str, money: Set[str]) -> str | None:
    """Return the word that makes this a name for money, if any. `around` names what holds it, innermost first."""
    words = _words(name)
    subject = words[: next((place for place, word in enumerate(words) if place and word in _PREPOSITIONS), len(words))]
    head = next((word for word in reversed(subject) if word not in _QUALIFIERS), "")
    owners = {word for owner in around for word in _words(owner)}
    if not head:  # the `value` of a `Price`
        return next((word for word in _words("".join(around[:1]))[-1:] if word in money and "value" in words), None)
    if head not in money:
        return None
    if head not in _AMBIGUOUS:
        return head
    if _OTHER_QUANTITIES.intersection(words if head in ("amount", "total") else subject):
        return None
    if head in _NEEDS_COMPANY:
        company = {*words, *owners, *_words(value)} - _NEEDS_COMPANY
        return head if company & (money | _COMMERCE) else None
    return None if words == [head] and owners & (_MEASURES | _OTHER_QUANTITIES) else head


def _words(name: str) -> list[str]:
    return [_singular(word.lower()) for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith("xes"):
        return word[:-2]
    return word[:-1] if re.fullmatch(r"..+[^s]s", word) else word


RULE = Rule(
    id=ID,
    summary="Money held in a floating-point number.",
    why="A binary float cannot hold 0.10, so sums drift by cents.",
    fix="Use a decimal type, or whole cents in an integer.",
    demand="Never hold money in a float.",
    finds=(
        "A field, variable, parameter, result or column whose name ends in one of `words` and whose declared type or "
        "value is a float. `unit_price`, `amountDue` and `amount_f64` count; `tax_rate`, `total_seconds` and "
        "`blur_amount` do not. `total`, `charge`, `credit` and `tip` count only beside a word of trade, as in "
        "`Order.total`."
    ),
    cannot_see=(
        "A float behind an alias or an inferred type. In TypeScript `number` alone is not evidence, since it is also "
        "the integer type: a fraction, `parseFloat` or a float column is. Test code is left out."
    ),
    example=Example({}, {"src/payment.rs": "pub struct Payment {\n    pub amount: f64,\n}\n"}),
    languages=languages_with(ID),
    options={"words": MONEY_WORDS},
    prefilter=partial(prefilter, ID),
    scan=_scan,
    is_local=True,
)
