"""Puts a claim in its one canonical form, so that `assertTrue(a == b)` and `assertEquals(b, a)` are the same."""

from collections.abc import Iterator

from interlock.languages.testing.assertions import of_type, predicate
from interlock.languages.testing.outline import Dialect
from interlock.languages.testing.values import truth_of
from interlock.languages.testing.vocabulary import PREDICATES, SORTERS
from interlock.model.terms import EMPTY, FALSE, NOTHING, NULL, TRUE, Term, number, sequence
from interlock.model.tests import Claim

_COMPARISONS = {
    "==": ("equal", False),
    "!=": ("equal", True),
    ">": ("above", False),
    "<=": ("above", True),
    ">=": ("at-least", False),
    "<": ("at-least", True),
    "instanceof": ("type", False),
    "matches": ("equal", False),
}
_MIRRORED = {"above": "at-least", "at-least": "above"}
_EMPTIES = (("list", ""), ("map", ""), ("text", ""))
_ZERO, _ONE = number(0), number(1)


def settle(claim: Claim, dialect: Dialect) -> Iterator[Claim]:
    if claim.relation == "truthy":
        yield from _condition(claim.subject, claim.negated, dialect)
        return
    claim = _oriented(claim)
    subject, expected = claim.subject, claim.expected
    if claim.relation == "equal" and expected in (TRUE, FALSE) and (dialect.is_typed or _is_boolean(subject)):
        yield from _condition(subject, claim.negated != (expected == FALSE), dialect)
    elif claim.relation == "equal" and not claim.negated and _are_tuples(subject, expected):
        for each, other in zip(subject.parts, expected.parts, strict=True):
            yield from settle(claim._replace(subject=each, expected=other), dialect)
    elif simpler := _as_distance(claim) or _as_size(claim) or _as_plain(claim):
        yield from settle(simpler, dialect)
    elif claim.relation == "equal" and not expected.parts and (expected.kind, expected.name) in _EMPTIES:
        yield claim._replace(expected=EMPTY)
    else:
        yield claim


def _are_tuples(subject: Term, expected: Term) -> bool:
    """`(a, b) == (1, 2)`."""
    is_computed = subject.kind == "list" and bool(subject.parts) and not any(part.is_fixed for part in subject.parts)
    return is_computed and expected.kind == "list" and len(subject.parts) == len(expected.parts)


def _condition(condition: Term, negated: bool, dialect: Dialect) -> Iterator[Claim]:
    sign, operands = (condition.name, condition.parts) if condition.kind == "operator" else ("", ())
    if sign == "not":
        yield from _condition(operands[0], not negated, dialect)
    elif sign in ("and", "or"):
        yield from _joined(operands, (sign == "and") != negated, negated, dialect)
    elif sign in _COMPARISONS:
        relation, flips = _COMPARISONS[sign]
        yield from settle(Claim(relation, operands[0], operands[1], negated != flips), dialect)
    elif sign in ("in", "not in"):
        yield from settle(Claim("contains", operands[1], operands[0], negated != (sign == "not in")), dialect)
    elif claim := _called(condition) if condition.kind == "call" else _searched(condition):
        yield from settle(claim._replace(negated=claim.negated != negated), dialect)
    else:
        yield Claim("truthy", condition, negated=negated)


def _joined(operands: tuple[Term, ...], needs_all: bool, negated: bool, dialect: Dialect) -> Iterator[Claim]:
    open_ones = [operand for operand in operands if truth_of(operand) is None]
    if any(truth_of(operand) == (needs_all == negated) for operand in operands) or not open_ones:
        yield Claim("truthy", FALSE if needs_all and open_ones else TRUE)
        return
    claims = [claim for operand in open_ones for claim in _condition(operand, negated, dialect)]
    if needs_all or len(open_ones) == 1:
        yield from claims
    else:
        yield Claim("either", claims[0].subject, sequence(open_ones), negated)


def _called(condition: Term) -> Claim | None:
    callee, arguments = condition.parts[0], condition.arguments
    if condition.title in ("is_ok", "is_err") and callee.kind == "member":
        return Claim("type", callee.parts[0], Term("name", "Ok"), condition.title == "is_err")
    if condition.title in ("Is", "As") and len(arguments) == 2:
        return Claim("equal" if condition.title == "Is" else "type", arguments[0], arguments[1])
    if condition.title in ("search", "match", "MatchString") and len(arguments) == 2 and arguments[0].kind == "text":
        return Claim("contains", arguments[1], arguments[0])
    if condition.title == "test" and callee.parts and callee.parts[0].name == "regex" and arguments:
        return Claim("contains", arguments[0], callee.parts[0])
    if condition.title in ("len", "bool") and len(arguments) == 1:
        return Claim("truthy", arguments[0])
    return predicate(condition) if condition.title in PREDICATES else None


def _searched(condition: Term) -> Claim | None:
    """A loop that looks for a value."""
    found = condition.parts[0] if condition.kind == "ever" else NOTHING
    if found.name == "==" and len(found.parts) == 2 and found.parts[0].name == "element":
        return Claim("contains", found.parts[0].parts[0], found.parts[1])
    return None


def _is_boolean(term: Term) -> bool:
    if term.kind == "operator":
        return term.name in _COMPARISONS or term.name in ("not", "in", "not in")
    return term.kind == "call" and term.title in PREDICATES


def _oriented(claim: Claim) -> Claim:
    """The side that is more plainly a given value is the expected one."""
    if claim.relation in ("equal", "members", *_MIRRORED) and _activity(claim.subject) < _activity(claim.expected):
        relation = _MIRRORED.get(claim.relation, claim.relation)
        negated = claim.negated != (claim.relation in _MIRRORED)
        return Claim(relation, claim.expected, claim.subject, negated, claim.tolerance)
    return claim


def _activity(term: Term) -> int:
    if term.is_fixed:
        return 0
    if term.is_scalar or term.kind in ("list", "map", "template") or term.title in ("approx", "Some", "Ok", "Err"):
        return 1
    return 2 if term.kind != "call" and term.title[:1].isupper() and _is_path(term) else 3


def _is_path(term: Term) -> bool:
    return term.kind == "name" or (term.kind == "member" and _is_path(term.parts[0]))


def _as_distance(claim: Claim) -> Claim | None:
    """`a == approx(b)` and `abs(a - b) < d`."""
    relation, subject, expected, negated, _ = claim
    if relation == "equal" and expected.title == "approx" and expected.arguments:
        given = [each for each in (expected.get("abs"), expected.get("rel"), *expected.arguments[1:]) if each]
        return Claim(relation, subject, expected.arguments[0], negated, _widest(given, expected))
    if relation in _MIRRORED and negated and subject.kind == "call" and subject.title.lower() in ("abs", "fabs"):
        difference = next(iter(subject.arguments or subject.parts[0].parts), NOTHING)
        if difference.kind == "operator" and difference.name == "-" and len(difference.parts) == 2:
            return Claim("equal", difference.parts[0], difference.parts[1], False, expected)
    return None


def _as_size(claim: Claim) -> Claim | None:
    relation, subject, expected, negated, _ = claim
    if subject.title == "len" and subject.arguments:
        if relation == "equal":
            return Claim("size", subject.arguments[0], expected, negated)
        if (relation, expected) in (("above", _ZERO), ("at-least", _ONE)):
            return Claim("equal", subject.arguments[0], EMPTY, not negated)
    return Claim("equal", subject, EMPTY, negated) if relation == "size" and expected == _ZERO else None


def _as_plain(claim: Claim) -> Claim | None:
    """Other roundabout ways to say a simple thing."""
    relation, subject, expected, negated, _ = claim
    if relation == "equal" and subject.title == "Diff" and subject.arguments[1:]:  # Go: `cmp.Diff(want, got) == ""`
        return Claim(relation, subject.arguments[1], subject.arguments[0], negated)
    if relation == "equal" and subject.title in SORTERS and subject.kind == "call" and len(subject.parts) < 3:
        return Claim("members", _unsorted(subject), _unsorted(expected), negated)
    if relation == "contains" and subject.kind == "list" and subject.is_fixed and subject.parts and expected.parts:
        return Claim("either", expected, subject, negated)
    if subject.kind == "raised":
        if relation == "type" and of_type(subject, expected).relation != "type":
            return Claim("truthy", subject, negated=negated)
        if relation == "equal" and expected == NULL:
            return Claim("truthy", subject, negated=not negated)
    return None


def _unsorted(term: Term) -> Term:
    is_sorted = term.kind == "call" and term.title in SORTERS
    return next(iter(term.arguments or term.parts[0].parts), term) if is_sorted else term


def _widest(tolerances: list[Term], approx: Term) -> Term:
    """`pytest.approx` passes if either of its tolerances is met. A relative one is turned into a distance."""
    size, relative = approx.arguments[0].number, approx.get("rel") or next(iter(approx.arguments[1:]), None)
    if any(each.number is None for each in tolerances):
        return sequence(tolerances)
    scale = abs(size) if size else 1.0
    distances = [(each.number or 0) * (scale if each is relative else 1) for each in tolerances]
    return number(max(distances, default=1e-6 * scale))
