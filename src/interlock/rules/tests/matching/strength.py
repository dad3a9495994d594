"""Compares an assertion with the one that took its place: is it as strong, looser, or about another value?"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from interlock.languages.testing.normalize import truth_of
from interlock.languages.testing.vocabulary import (
    BROAD_ERRORS,
    LAXER_MATCHERS,
    PATTERN_OF_A_MESSAGE,
    UNWRAPPERS,
    WILDCARDS,
    meaning_of,
)
from interlock.model.terms import EMPTY, FALSE, NOTHING, NULL, TRUE, Term, raised
from interlock.model.tests import Assertion, Contents, Predicate

Comparison = Literal["kept", "changed", "unclear", "looser", "wider"]
"""`unclear` is a change that may well be the same value. `wider` is said of a tolerance."""
Alteration = Comparison | Literal["inputs", "laxer", "unplugged"]
"""`inputs` is another value in the subject, `laxer` a less strict matcher, and `unplugged` a literal as the subject."""

EXACT, NEAR, PARTIAL, ROUGH, EXCLUDING, TRIVIAL, NONE = range(6, -1, -1)
_STRENGTHS = {
    **dict.fromkeys(("equal", "snapshot"), EXACT),
    "members": NEAR,
    **dict.fromkeys(("above", "at-least", "truthy"), ROUGH),
    "either": EXCLUDING,
    "never": TRIVIAL,
    **dict.fromkeys(("runs", "opaque"), NONE),
}
_READABLE = ("regex", "tokens")
_BOUNDS = ("above", "at-least")


def share(old: Counter[str], new: Counter[str]) -> float:
    """Return the share of the old words that are among the new."""
    return sum(min(count, new[word]) for word, count in old.items()) / old.total() if old else 1


def strength_of(predicate: Predicate) -> int:
    """Return a rank that is higher the fewer values satisfy the predicate."""
    relation, subject, expected, negated, tolerance = predicate
    if relation == "equal" and negated:
        return ROUGH if expected == EMPTY else EXCLUDING
    if relation == "equal" and subject == expected != EMPTY:  # an empty list may have been filled since
        return NONE
    if relation == "equal" and (tolerance is not NOTHING or _wildcards(expected)):
        return TRIVIAL if expected.title in WILDCARDS else NEAR
    if relation in ("size", "type") and negated:
        return ROUGH
    return _STRENGTHS.get(relation, PARTIAL)


def relates_values(predicate: Predicate) -> bool:
    """Return whether it joins conditions on different values, as "if it parses, it is no refusal" does."""
    conditions = predicate.expected.parts if predicate.relation == "either" else ()
    return any(not each.is_fixed and predicate.subject not in each.walk() for each in conditions)


def is_within(part: Term, whole: Term) -> bool:
    """Return whether one subject is read off the other, as `a.b[0]` and `len(a)` are off `a`."""
    while part.parts and not whole.is_scalar:
        is_wrapped = part.kind == "call" and part.parts[0].kind == "name" and part.arguments
        part = part.arguments[0] if is_wrapped else part.parts[0]
        if part == whole:
            return True
    return False


def _as_membership(predicate: Predicate) -> Predicate:
    """Return a predicate that no element of a list is some value as the predicate that the list does not contain it."""
    is_element = (predicate.subject.kind, predicate.subject.name) == ("other", "element")
    if is_element and predicate.relation == "equal" and predicate.negated:
        return predicate._replace(relation="contains", subject=predicate.subject.parts[0])
    return predicate


# Two assertions, whose subjects may differ.


def alteration(old: Assertion, new: Assertion) -> Alteration:
    was, now = old.subject, new.subject
    if old.meaning == new.meaning:
        return "laxer" if LAXER_MATCHERS.get(old.written.title) == new.written.title else "kept"
    if now.is_scalar and not was.is_scalar and not new.expected.parts:
        return "unplugged"
    if raised(was) == now or raised(now) == was:
        return "unclear"  # it raised and now returns, or the reverse
    before, after = _as_membership(old.predicate), _as_membership(new.predicate)
    if was != now and (before.relation, before.subject) == (after.relation, after.subject):
        return compare(before, after)
    if _reads_what_was_present(old, new):
        return "kept"
    if is_within(now, was) and strength_of(old.predicate) >= PARTIAL:
        if not _is_spelled_out(old, new):
            return "looser"
        return "inputs" if now.kind == "call" and old.expected == new.expected else "kept"
    if is_within(was, now):
        return _absorbed(old.predicate, new.predicate)
    comparison = compare(old.predicate, new.predicate)
    if comparison == "kept" and _now_searches_the_message(old, new):
        return "looser"
    return "inputs" if comparison == "kept" and _differ_only_in_literals(was, now) else comparison


def _now_searches_the_message(old: Assertion, new: Assertion) -> bool:
    """Return whether an error's message had to equal a text, and an assertion of its own now only looks for it."""
    is_on_an_error = old.subject.kind == "raised" and (old.kind, new.kind) == (("equal", False), ("contains", False))
    if not is_on_an_error or re.search(PATTERN_OF_A_MESSAGE, new.written.source):
        return False
    matchers = (new.written, *new.written.arguments[-1:])
    return all(meaning_of(each.title)[0] != "raises" for each in matchers if each.kind == "call")


def _reads_what_was_present(old: Assertion, new: Assertion) -> bool:
    """Return whether an assertion that a key or a result is there became one on its value."""
    if old.relation == "type" and old.expected.title in ("Ok", "Some"):
        return any(each.title in UNWRAPPERS for each in new.written.walk()) and old.subject in new.subject.walk()
    is_key = new.subject.kind == "member" and (*new.subject.parts, new.subject.name) == (old.subject, old.expected.name)
    return is_key and old.kind == ("contains", False)


def _is_spelled_out(old: Assertion, new: Assertion) -> bool:
    """Return whether assertions on the parts of a subject expect all that one on the whole did."""
    parts = [each for each in new.test.assertions if is_within(each.subject, old.subject)]
    said = Contents(each.expected for each in parts if strength_of(each.predicate) >= PARTIAL)
    return share(old.outputs.values, said.values) == 1 and strength_of(new.predicate) >= PARTIAL


def _absorbed(part: Predicate, whole: Predicate) -> Comparison:
    """Compare a predicate on a part with the one on the whole that took its place."""
    if strength_of(whole) < min(PARTIAL, strength_of(part)):
        return "looser"
    if part.subject.parts[:1] == (whole.subject,) and (field := whole.expected.get(part.subject.name)):
        return compare(part, whole._replace(relation="equal", subject=part.subject, expected=field))
    return "kept"


def _differ_only_in_literals(was: Term, now: Term) -> bool:
    old, new = Contents([was]), Contents([now])
    before, after = ([each.is_scalar or (each.kind, each.name) for each in side.terms] for side in (old, new))
    return before == after and old.values != new.values


def checks_less(old: Assertion, new: Assertion) -> bool:
    """Return whether the new assertion asks less of the same value, its part or its whole, and nothing new."""
    was, now = old.subject, new.subject
    if now.title in ("any", "some") and any(each.name == "element" for each in was.walk()):
        return Contents([was]).names <= Contents([now]).names
    if relates_values(new.predicate) and was != now:
        return any(_is_about(was, condition) for condition in new.expected.parts)
    if alteration(old, new) not in ("looser", "wider", "laxer") or _says_something_new(old, new):
        return False
    if was in (now, new.expected) or (was.source and was.source == now.source) or is_within(was, now):
        return True
    before, after = strength_of(old.predicate), strength_of(new.predicate)
    return is_within(now, was) and (before >= NEAR or (after < before and old.relation != "type"))


def _is_about(subject: Term, condition: Term) -> bool:
    """Return whether a condition is on the subject or on what is read off it, and on nothing else."""
    if condition.kind == "operator":
        return any(_is_about(subject, each) for each in condition.parts)
    takes_another_result = any(each.kind == "call" for each in condition.arguments[1:])
    return condition == subject or (is_within(condition, subject) and not takes_another_result)


def _says_something_new(old: Assertion, new: Assertion) -> bool:
    """Return whether a result that satisfied the old assertion may well fail the new one."""
    if old.subject == new.expected:
        return False
    if old.subject != new.subject and (old.expected == NULL or (new.kind == ("truthy", True) and not old.negated)):
        return True
    if new.relation == "truthy" and old.kind == ("equal", False) and old.subject == new.subject:
        is_boxed = bool(old.expected.arguments) and old.expected.arguments[0] in (TRUE, FALSE)  # `Optional.of(false)`
        return is_boxed or truth_of(old.expected) == new.negated
    is_wrapped = old.subject in new.subject.arguments  # in `round` or `sorted`, say
    if new.kind not in (("equal", False), ("contains", False)) or new.tolerance is not NOTHING or is_wrapped:
        return False
    said = " ".join([*old.outputs.values, *old.outputs.names])
    is_pattern = any(each.name == "regex" for each in new.outputs.terms)
    return old.expected.kind != "name" and not is_pattern and any(value not in said for value in new.outputs.values)


# Two predicates on the same subject.


def compare(old: Predicate, new: Predicate) -> Comparison:
    """Return how a new predicate stands to an old one, taking their subjects to be the same."""
    if old.relation == new.relation == "equal" and old.subject == new.expected != new.subject:
        new = new._replace(subject=new.expected, expected=new.subject)
    if strength_of(new) == NONE < strength_of(old):
        return "looser"
    if (old.relation, old.expected) == (new.relation, new.expected) and old.negated != new.negated:
        return "changed"
    if old.relation in _BOUNDS and new.relation in _BOUNDS:
        return _bounds(old, new)
    if (old.relation, old.negated) == (new.relation, new.negated):
        return _tolerances(old, new) or _expectations(old, new)
    if "snapshot" in (old.relation, new.relation) and strength_of(old) == strength_of(new):
        return "changed" if new.expected is NOTHING else "kept"
    if old.relation.startswith("?") or new.relation.startswith("?"):
        return _unknown(old, new)
    if new.relation == "truthy" and _says_the_same_truth(old, new):
        return "kept"
    if _is_emptiness(old) and not old.negated and new.relation == "size":
        return "changed"
    if old.subject.kind == "raised" and new.relation == "contains" and _values(old.expected) == _values(new.expected):
        return "kept"  # the frameworks' own ways to expect a message take any that holds it
    if strength_of(new) < strength_of(old):
        return "looser"
    return "changed" if _contradicts(old, new) else "kept"


def _says_the_same_truth(old: Predicate, new: Predicate) -> bool:
    """Return whether a truthy value is what was expected: one that is not empty, or true from Ruby's `valid?`."""
    if new.subject.title.endswith("?") and (old.relation, old.negated) == ("equal", False):
        return old.expected == (FALSE if new.negated else TRUE)
    return _is_emptiness(old) and new.negated != old.negated


def _is_emptiness(predicate: Predicate) -> bool:
    return predicate.relation == "equal" and predicate.expected == EMPTY


def _unknown(old: Predicate, new: Predicate) -> Comparison:
    """Compare matchers that are not in the vocabulary, by whether each is given anything to compare with."""
    if _values(old.expected) and not _values(new.expected) and new.expected in (NOTHING, EMPTY):
        return "looser"
    if strength_of(new) < ROUGH and old.expected.parts:
        return "looser"
    return "unclear" if old.relation.startswith("?") and new.relation.startswith("?") else "kept"


def _bounds(old: Predicate, new: Predicate) -> Comparison:
    was, now = old.expected.number, new.expected.number
    if old.negated != new.negated:
        return "changed"
    if was is None or now is None:
        return "kept" if old.expected == new.expected and old.relation == new.relation else "unclear"
    before, after = (was, old.relation == "above"), (now, new.relation == "above")
    is_next_whole = abs(was - now) == 1 and old.relation != new.relation and (now < was) == after[1]
    return "kept" if is_next_whole or before == after or (after > before) != old.negated else "changed"


def _tolerances(old: Predicate, new: Predicate) -> Comparison | None:
    if old.tolerance == new.tolerance or new.tolerance is NOTHING:
        return None
    was, now = old.tolerance.number, new.tolerance.number
    if was is not None and now is not None:
        return "wider" if now > max(was * 1.5, _rounding(new)) else None
    if old.tolerance is NOTHING and (now is None or now > _rounding(new)):
        return "wider"
    return None


def _rounding(predicate: Predicate) -> float:
    """Return the widest tolerance that only allows for floating point."""
    return 1.01e-6 * max(1.0, abs(predicate.expected.number or 0))


def _expectations(old: Predicate, new: Predicate) -> Comparison:
    was, now = old.expected, new.expected
    if was == now:
        return "kept"
    if _wildcards(now) > _wildcards(was) and _size(now) > _size(was):
        return "unclear"  # the wildcard may stand for something that was not there before
    if _wildcards(now) > _wildcards(was) or (old.relation in ("type", "either") and _is_broader(was, now)):
        return "looser"
    if old.relation == "type" and _is_broader(now, was):
        return "kept"
    if old.relation == "contains":
        inner, outer = (now, was) if old.negated else (was, now)
        if _is_part(inner, outer) or _is_part(outer, inner):
            return "kept" if _is_part(inner, outer) else "looser"
    return (
        "kept" if _wildcards(now) < _wildcards(was) else _values_compared(was, now, ordered=old.relation != "members")
    )


def _values_compared(old: Term, new: Term, *, ordered: bool) -> Comparison:
    """Compare two expected values. A literal that gives way to a name, or a name to a literal, may be the same."""
    was, now = (_values(term) if ordered else sorted(_values(term)) for term in (old, new))
    named, renamed = _names(old), _names(new)
    if was == now and named == renamed:
        return "kept" if was or named or not old.title[:1].isupper() else "changed"
    if "constant" in (old.kind, new.kind):
        return "changed"
    is_exchange = (set(was) - set(now) and renamed - named) or (set(now) - set(was) and named - renamed)
    is_computed = was == now and not any(word[:1].isupper() for word in named ^ renamed)
    is_opaque = any(each.kind == "other" and each.name not in _READABLE for each in (*_terms_in(old), *_terms_in(new)))
    return "unclear" if is_exchange or is_computed or is_opaque else "changed"


def _is_broader(old: Term, new: Term) -> bool:
    was, now = ({each.digest for each in (term.parts if term.kind == "list" else [term])} for term in (old, new))
    return (
        was < now or (new.title in BROAD_ERRORS and old.title not in BROAD_ERRORS) or new.title in ("object", "Object")
    )


def _is_part(inner: Term, outer: Term) -> bool:
    if (inner.is_scalar and outer.is_scalar) or "regex" in (inner.name, outer.name):
        piece, whole = ("".join(_values(each)).replace("\\", "") for each in (inner, outer))
        return re.search(rf"(?<!\d){re.escape(piece)}(?!\d)", whole) is not None  # 9 is no part of 99
    if outer.kind == "call" and outer.parts[0].parts == (inner,):  # `text.upcase` does not hold `text`
        return False
    return bool(_values(inner)) and {*_values(inner), *_names(inner)} <= {*_values(outer), *_names(outer)}


def _contradicts(old: Predicate, new: Predicate) -> bool:
    """Return whether an exact value is one that the old, looser predicate would have refused."""
    value = new.expected
    if new.relation != "equal" or new.negated or not value.is_fixed:
        return False
    if old.relation == "truthy":
        return truth_of(value) == old.negated
    if old.relation == "size" and value.kind in ("list", "map"):
        return (len(value.parts) == old.expected.number) == old.negated
    if old.relation == "contains" and old.expected.is_scalar:
        return any(old.expected.name in each for each in _values(value)) == old.negated
    if old.relation in _BOUNDS and value.number is not None and old.expected.number is not None:
        limit = old.expected.number
        return (value.number > limit or (value.number == limit and old.relation == "at-least")) == old.negated
    return value == NULL


def _size(expected: Term) -> int:
    """Return how many values it lays down, counting a wildcard as one."""
    if expected.kind in ("list", "map", "pair"):
        return sum(map(_size, expected.parts))
    is_container = expected.title in ("objectContaining", "arrayContaining")
    return sum(map(_size, expected.arguments)) if is_container else 1


def _wildcards(expected: Term) -> int:
    return sum(term.title in WILDCARDS and term.kind != "call" for term in expected.walk())


def _terms_in(term: Term) -> Iterator[Term]:
    """Yield the terms within a value, less its functions and the names of its constructors."""
    pending, seen = [term], set()
    while pending:
        current = pending.pop()
        if current.kind != "callback" and not (current.parts and current in seen):
            seen.add(current)
            yield current
            is_constructor = current.kind == "call" and (current.parts[1:] or current.title[:1].isupper())
            owner = current.parts[0].parts if is_constructor and current.title[:1].islower() else ()
            pending += reversed((*owner, *current.parts[1:]) if is_constructor else current.parts)


def _values(term: Term) -> list[str]:
    return [each.name for each in _terms_in(term) if each.is_scalar]


def _names(term: Term) -> set[str]:
    terms = list(_terms_in(term))
    owners = {each.parts[0] for each in terms if each.kind == "member"}
    owners |= {each.parts[0].parts[0] for each in terms if each.kind == "call" and each.parts[0].kind == "member"}
    return {each.name for each in terms if each.kind in ("name", "member") and each not in owners}
