"""Compares a claim with the one that took its place."""

import re
from collections.abc import Iterator
from typing import Literal

from interlock.languages.testing.values import truth_of
from interlock.languages.testing.vocabulary import BROAD_ERRORS, WILDCARDS
from interlock.model.terms import EMPTY, NOTHING, NULL, Term
from interlock.model.tests import Claim

Comparison = Literal["kept", "changed", "unclear", "looser", "wider"]
"""`unclear` is a change that may well be the same value. `wider` is said of a tolerance."""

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


def strength_of(claim: Claim) -> int:
    """How few values satisfy it, roughly."""
    if claim.relation == "equal" and claim.negated:
        return ROUGH if claim.expected == EMPTY else EXCLUDING
    if claim.relation == "equal" and claim.subject == claim.expected != EMPTY:  # a list may have been filled since
        return NONE
    if claim.relation == "equal" and (claim.tolerance is not NOTHING or _wildcards(claim.expected)):
        return TRIVIAL if claim.expected.title in WILDCARDS else NEAR
    if claim.relation in ("size", "type") and claim.negated:
        return ROUGH
    return _STRENGTHS.get(claim.relation, PARTIAL)


def relates_values(claim: Claim) -> bool:
    """Return whether it joins conditions on different values, as "if it parses, it is no refusal" does."""
    conditions = [each for each in claim.expected.parts if not each.is_fixed] if claim.relation == "either" else []
    return any(claim.subject not in each.walk() for each in conditions)


def is_within(part: Term, whole: Term) -> bool:
    """Whether one subject is read off the other, as `a.b[0]` and `len(a)` are off `a`."""
    while part.parts and not whole.is_scalar:
        is_wrapped = part.kind == "call" and part.parts[0].kind == "name" and part.arguments
        part = part.arguments[0] if is_wrapped else part.parts[0]
        if part == whole:
            return True
    return False


def as_membership(claim: Claim) -> Claim:
    """Return a claim that no element of a list is some value as the claim that the list does not contain it."""
    is_element = (claim.subject.kind, claim.subject.name) == ("other", "element")
    if is_element and claim.relation == "equal" and claim.negated:
        return claim._replace(relation="contains", subject=claim.subject.parts[0])
    return claim


def compare(old: Claim, new: Claim) -> Comparison:
    if old.relation == "equal" and new.relation == "equal" and old.subject == new.expected != new.subject:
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
    if _is_emptiness(old) and new.relation == "truthy" and new.negated != old.negated:
        return "kept"
    if _is_emptiness(old) and not old.negated and new.relation == "size":
        return "changed"
    if old.subject.kind == "raised" and new.relation == "contains" and _values(old.expected) == _values(new.expected):
        return "kept"  # the frameworks' own ways to expect a message take any that holds it
    if strength_of(new) < strength_of(old):
        return "looser"
    return "changed" if _contradicts(old, new) else "kept"


def _is_emptiness(claim: Claim) -> bool:
    return claim.relation == "equal" and claim.expected == EMPTY


def _unknown(old: Claim, new: Claim) -> Comparison:
    """A matcher that is not in the tables is judged by whether it is given anything to compare with."""
    if _values(old.expected) and not _values(new.expected) and new.expected in (NOTHING, EMPTY):
        return "looser"
    if strength_of(new) < ROUGH and old.expected.parts:
        return "looser"
    return "unclear" if old.relation.startswith("?") and new.relation.startswith("?") else "kept"


def _bounds(old: Claim, new: Claim) -> Comparison:
    was, now = old.expected.number, new.expected.number
    if old.negated != new.negated:
        return "changed"
    if was is None or now is None:
        return "kept" if old.expected == new.expected and old.relation == new.relation else "unclear"
    before, after = (was, old.relation == "above"), (now, new.relation == "above")
    is_next_whole = abs(was - now) == 1 and old.relation != new.relation and (now < was) == after[1]
    return "kept" if is_next_whole or before == after or (after > before) != old.negated else "changed"


def _tolerances(old: Claim, new: Claim) -> Comparison | None:
    if old.tolerance == new.tolerance or new.tolerance is NOTHING:
        return None
    was, now = old.tolerance.number, new.tolerance.number
    if was is not None and now is not None:
        return "wider" if now > max(was * 1.5, _rounding(new)) else None
    if old.tolerance is NOTHING and (now is None or now > _rounding(new)):
        return "wider"
    return None


def _rounding(claim: Claim) -> float:
    """A tolerance this small only allows for floating point."""
    return 1.01e-6 * max(1.0, abs(claim.expected.number or 0))


def _expectations(old: Claim, new: Claim) -> Comparison:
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
    """A literal that gives way to a name, or a name to a literal, may be the same value."""
    was, now = (_values(term) if ordered else sorted(_values(term)) for term in (old, new))
    named, renamed = _names(old), _names(new)
    if was == now and named == renamed:
        return "kept" if was or named or not old.title[:1].isupper() else "changed"
    if "constant" in (old.kind, new.kind):
        return "changed"
    is_exchange = (set(was) - set(now) and renamed - named) or (set(now) - set(was) and named - renamed)
    is_computed = was == now and not any(word[:1].isupper() for word in named ^ renamed)
    is_opaque = any(each.kind == "other" and each.name not in _READABLE for each in (*_atoms(old), *_atoms(new)))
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
    return bool(_values(inner)) and {*_values(inner), *_names(inner)} <= {*_values(outer), *_names(outer)}


def _contradicts(old: Claim, new: Claim) -> bool:
    """Whether an exact value is one that the old, looser claim would have refused."""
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


def _atoms(term: Term) -> Iterator[Term]:
    """Less the functions in it, and the names of the constructors that its values are given to."""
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
    return [each.name for each in _atoms(term) if each.is_scalar]


def _names(term: Term) -> set[str]:
    atoms = list(_atoms(term))
    owners = {each.parts[0] for each in atoms if each.kind == "member"}
    owners |= {each.parts[0].parts[0] for each in atoms if each.kind == "call" and each.parts[0].kind == "member"}
    return {each.name for each in atoms if each.kind in ("name", "member") and each not in owners}
