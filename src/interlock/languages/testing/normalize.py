"""Puts values and predicates in one normal form, so that two ways to write the same thing compare equal."""

import re
from collections.abc import Callable, Iterator
from operator import add, ge, gt, le, lt, mul, sub, truediv

from interlock.languages.testing.assertions import of_type, read_boolean_call
from interlock.languages.testing.outline import Dialect
from interlock.languages.testing.vocabulary import (
    ANY_ERROR,
    BOOLEAN_CALLS,
    COLLECTIONS,
    CONVERSIONS,
    ITERATORS,
    LENGTHS,
    PAGE_QUERY,
    SETUP_CALLS,
    SORTERS,
    is_among,
)
from interlock.model.terms import (
    EMPTY,
    FALSE,
    NOTHING,
    NULL,
    TRUE,
    Term,
    call,
    cases,
    member,
    number,
    patterns_of,
    sequence,
    text,
)
from interlock.model.tests import Predicate

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {"+": add, "-": sub, "*": mul, "/": truediv, "**": pow}
_CUTS: dict[str, list[Term]] = {"slice": [], "subList": [], "skip": [], "take": [NULL], "limit": [NULL]}
"""Methods that take a part of a table, each with the bounds that come before its arguments."""
_ORDERS = {"<": lt, "<=": le, ">": gt, ">=": ge}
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


# Values and tables.


def truth_of(term: Term) -> bool | None:
    """Return whether a condition holds, or None if only a run can tell."""
    if term.is_fixed:
        return bool(term.parts) or (term.is_scalar and term not in (FALSE, NULL, number(0), text("")))
    if term.kind != "operator" or term.name not in ("not", "and", "or"):
        return None
    truths = [truth_of(operand) for operand in term.parts]
    if term.name == "not":
        return None if truths[0] is None else not truths[0]
    decisive = term.name == "or"
    return decisive if decisive in truths else None if None in truths else not decisive


def held(value: Term) -> Term:
    """Return a literal as a variable holds it: no longer fixed, since code that is not read may change it."""
    if not value.is_fixed:
        return value
    copy = value.with_parts(value.parts)
    copy.is_fixed = False
    return copy


def simplified(term: Term) -> Term:
    """Return a term in its normal form, given that its parts are in theirs."""
    if term.kind == "call":
        return _called(with_keywords_spread(term))
    if term.kind == "map":
        return with_keywords_spread(term)
    if term.kind == "member":
        return _selected(term.parts[0], term.name) or term
    if term.kind == "item":
        return item(*term.parts) if len(term.parts) == 2 else term
    if term.kind == "template" and all(part.kind in ("text", "number") for part in term.parts):
        return Term("text", "".join(part.name for part in term.parts), at=term)
    if term.kind == "operator" and term.parts[1:] and all(part.is_scalar for part in term.parts):
        result: Term | None = term.parts[0]
        for operand in term.parts[1:]:
            result = result and _computed(term.name, result, operand)
        return term if result is None else result if all(part.is_fixed for part in term.parts) else held(result)
    return term


def is_keyword_rest(term: Term) -> bool:
    return term.kind == "rest" and term.name == "keywords"


def with_keywords_spread(term: Term) -> Term:
    """Return a call or a map with each `**options` written out, if its entries are known. A key's last value counts."""
    if not any(map(is_keyword_rest, term.parts)):
        return term
    parts: dict[Term | int, Term] = {}
    for index, part in enumerate(term.parts):
        is_known = is_keyword_rest(part) and [each.kind for each in part.parts] == ["map"]
        for each in part.parts[0].parts if is_known else [part]:
            key = each.parts[0] if each.kind == "pair" else each if is_keyword_rest(each) else index
            parts[key] = _taken(part.parts[0], each) if is_known else each
    return term.with_parts(parts.values())


def item(owner: Term, key: Term) -> Term:
    if owner.kind == "list" and key.name.isdigit() and key.kind == "number" and int(key.name) < len(owner.parts):
        return _taken(owner, owner.parts[int(key.name)])
    if key.kind == "text":
        return _selected(owner, key.name) or member(owner, key.name)
    return Term("item", "", [owner, key], owner)


def rows_of(table: Term) -> list[Term] | None:
    """Return a table's rows, or None if they cannot be listed."""
    if table.kind == "list" and (table.parts or table.is_fixed):
        return list(table.parts)
    if cut := _cut(table):
        rows = rows_of(cut[0])
        return [] if (cut[1].stop, cut[1].step) == (0, None) else rows[cut[1]] if rows else None
    if table.kind != "call":
        return None
    operand = next(iter(table.arguments or table.parts[0].parts), NOTHING)
    if table.title in ("items", "entries", "enumerate", "spread") and operand.kind == "map" and operand.parts:
        return [Term("list", "", entry.parts, entry.parts[0]) for entry in operand.parts if entry.kind == "pair"]
    if table.title in ("enumerate", "entries") and (rows := rows_of(operand)) is not None:
        return [Term("list", "", [Term("other", "index"), row], row) for row in rows]
    if table.title == "spread":
        return rows_of(operand)
    if table.title in ("array_values", "datasets"):
        rows = _values_of(operand) if operand.kind == "map" else rows_of(operand)
        return list(map(_as_arguments, rows)) if rows and table.title == "datasets" else rows
    return [] if table.title == "range" and table.arguments == [number(0)] else None


def _values_of(table: Term) -> list[Term]:
    return [entry.parts[1] if entry.kind == "pair" else entry for entry in table.parts]


def _as_arguments(row: Term) -> Term:
    """Return a row of a PHP dataset as a list of arguments. It may name them, or be a lone one."""
    return Term("list", "", _values_of(row) if row.kind in ("list", "map") else [row], row)


def whole_table(written: Term, table: Term) -> Term | None:
    """Return the table that a loop slices or filters in its own header. A part with a name is a table of its own."""
    if table.kind == "call" and table.title == "enumerate" and table.arguments:
        whole = whole_table(next(iter(written.arguments), written), table.arguments[0])
        return whole and call("enumerate", whole)
    if written.kind == "name":
        return None
    if (cut := _cut(table)) and not cut[1].start and (cut[1].stop or 0) > 0:
        return cut[0]
    whole = NOTHING
    if table.kind == "call" and table.title == "filter":
        whole = table.parts[0].parts[0] if table.parts[0].kind == "member" else table.parts[-1]
    elif [part.name for part in table.parts[1:]] == ["for_in_clause", "if_clause"]:
        whole = table.parts[1].parts[1] if table.parts[0] == table.parts[1].parts[0] else NOTHING
    return whole if rows_of(whole) else None


def as_loop(method: Term, body: Term) -> Term:
    """Return `rows.forEach(body)` as a loop. Some such methods spread a row or an entry over the parameters."""
    patterns, table = patterns_of(body) or [NOTHING], method.parts[0]
    if ITERATORS[method.name] and patterns[1:]:
        return cases(sequence(patterns), call("spread", table, at=table), body.parts[1])
    return cases(patterns[0], table, body.parts[1])


def _cut(table: Term) -> tuple[Term, slice] | None:
    """Return a table and the part that is taken of it: `a[:2]`, `a.slice(0, 2)`, `a.take(2)`, `a.skip(1)`."""
    if table.kind == "item" and table.parts[-1].name == "slice":
        whole, bounds = table.parts[0], list(table.parts[-1].parts)
    elif table.kind == "call" and table.parts[0].kind == "member" and table.title in _CUTS:
        whole, bounds = table.parts[0].parts[0], [*_CUTS[table.title], *table.arguments]
    else:
        return None
    if not 0 < len(bounds) < 4 or not all(each == NULL or re.fullmatch(r"-?\d+", each.name) for each in bounds):
        return None
    start, stop, step = (None if each == NULL else int(each.name) for each in [*bounds, NULL, NULL][:3])
    return whole, slice(start, stop, step or None)


def as_record(row: Term) -> Term:
    """Return a row such as `Case(text="a", size=1)` as a map of its fields."""
    is_record = row.kind == "call" and row.title[:1].isupper() and len(row.parts) > 2 and not row.arguments
    return Term("map", "", row.parts[1:], row) if is_record else row


def element_of(table: Term) -> Term:
    """Return a term that stands for any row of a table that cannot be listed."""
    if table.title == "enumerate" and table.arguments:
        return Term("list", "", [Term("other", "index"), element_of(table.arguments[0])])
    return Term("other", "element", [table])


def _taken(owner: Term, value: Term) -> Term:
    is_held = not owner.is_fixed and all(part.is_fixed for part in owner.parts)
    return held(value) if is_held else value


def _selected(owner: Term, word: str) -> Term | None:
    if owner.kind == "map" and (value := owner.get(word)):
        return _taken(owner, value)
    if owner.kind == "raised" and word in ("value", "exception", "message", "Message"):
        return owner
    if word == "called":
        return member(owner, "call_count")
    return call("len", owner, at=owner) if word == "length" else None


def _called(term: Term) -> Term:
    callee, arguments = term.parts[0], term.arguments
    owner = callee.parts[0] if callee.kind == "member" else None
    if is_among(callee, COLLECTIONS):
        is_array = callee.title == "asList" and [each.kind for each in arguments] == ["list"]
        return arguments[0] if is_array else Term("list", "", arguments, term)
    if owner is not None and callee.name in CONVERSIONS and (not arguments or callee.name.startswith("expect")):
        return owner
    if callee.kind == "name" and callee.name in ("str", "String") and len(arguments) == 1:
        return arguments[0]
    if callee.title == "getattr" and len(arguments) == 2 and arguments[1].kind == "text":
        return item(*arguments)
    if owner is not None and owner.name == "screen" and (query := re.fullmatch(PAGE_QUERY, callee.name)):
        return term.with_parts([member(owner, f"get{query[2]}"), *term.parts[1:]])
    if owner is not None and callee.name in LENGTHS and not arguments:
        return call("len", owner, at=term)
    return term


def _computed(sign: str, left: Term, right: Term) -> Term | None:
    if sign == "+" and left.kind == "text" and right.kind in ("text", "number"):
        return text(left.name + right.name)
    if sign in ("==", "!=") and left.is_fixed and right.is_fixed:
        return TRUE if (left == right) == (sign == "==") else FALSE
    if left.number is None or right.number is None:
        return None
    if sign in _ORDERS and left.is_fixed and right.is_fixed:
        return TRUE if _ORDERS[sign](left.number, right.number) else FALSE
    try:
        return number(float(_ARITHMETIC[sign](left.number, right.number))) if sign in _ARITHMETIC else None
    except (ArithmeticError, TypeError):  # the latter for a complex power
        return None


# Predicates.


def predicates(predicate: Predicate, dialect: Dialect) -> Iterator[Predicate]:
    """Yield a predicate in its normal form, so that `assertTrue(a == b)` and `assertEquals(b, a)` are the same."""
    if predicate.relation == "truthy":
        yield from _condition(predicate.subject, predicate.negated, dialect)
        return
    predicate = _oriented(predicate)
    subject, expected = predicate.subject, predicate.expected
    if predicate.relation == "equal" and expected in (TRUE, FALSE) and (dialect.is_typed or _is_boolean(subject)):
        yield from _condition(subject, predicate.negated != (expected == FALSE), dialect)
    elif predicate.relation == "equal" and not predicate.negated and _are_tuples(subject, expected):
        for each, other in zip(subject.parts, expected.parts, strict=True):
            yield from predicates(predicate._replace(subject=each, expected=other), dialect)
    elif simpler := _as_distance(predicate) or _as_size(predicate) or _as_plain(predicate):
        yield from predicates(simpler, dialect)
    elif predicate.relation == "equal" and not expected.parts and (expected.kind, expected.name) in _EMPTIES:
        yield predicate._replace(expected=EMPTY)
    else:
        yield predicate


def _are_tuples(subject: Term, expected: Term) -> bool:
    """Return whether it compares several results at once, as `(a, b) == (1, 2)` does."""
    is_computed = subject.kind == "list" and bool(subject.parts) and not any(part.is_fixed for part in subject.parts)
    return is_computed and expected.kind == "list" and len(subject.parts) == len(expected.parts)


def _condition(condition: Term, negated: bool, dialect: Dialect) -> Iterator[Predicate]:
    sign, operands = (condition.name, condition.parts) if condition.kind == "operator" else ("", ())
    if sign == "not":
        yield from _condition(operands[0], not negated, dialect)
    elif sign in ("and", "or"):
        yield from _joined(operands, (sign == "and") != negated, negated, dialect)
    elif sign in _COMPARISONS:
        relation, flips = _COMPARISONS[sign]
        yield from predicates(Predicate(relation, operands[0], operands[1], negated != flips), dialect)
    elif sign in ("in", "not in"):
        yield from predicates(Predicate("contains", operands[1], operands[0], negated != (sign == "not in")), dialect)
    elif predicate := _of_call(condition) if condition.kind == "call" else _searched(condition):
        yield from predicates(predicate._replace(negated=predicate.negated != negated), dialect)
    else:
        yield Predicate("truthy", condition, negated=negated)


def _joined(operands: tuple[Term, ...], needs_all: bool, negated: bool, dialect: Dialect) -> Iterator[Predicate]:
    open_ones = [operand for operand in operands if truth_of(operand) is None]
    if any(truth_of(operand) == (needs_all == negated) for operand in operands) or not open_ones:
        yield Predicate("truthy", FALSE if needs_all and open_ones else TRUE)
        return
    found = [predicate for operand in open_ones for predicate in _condition(operand, negated, dialect)]
    if needs_all or len(open_ones) == 1:
        yield from found
    else:
        yield Predicate("either", found[0].subject, sequence(open_ones), negated)


def _of_call(condition: Term) -> Predicate | None:
    callee, arguments = condition.parts[0], condition.arguments
    if condition.title in ("is_ok", "is_err") and callee.kind == "member":
        return Predicate("type", callee.parts[0], Term("name", "Ok"), condition.title == "is_err")
    if condition.title in ("Is", "As") and len(arguments) == 2:
        return Predicate("equal" if condition.title == "Is" else "type", arguments[0], arguments[1])
    if condition.title in ("search", "match", "MatchString") and len(arguments) == 2 and arguments[0].kind == "text":
        return Predicate("contains", arguments[1], arguments[0])
    if condition.title == "test" and callee.parts and callee.parts[0].name == "regex" and arguments:
        return Predicate("contains", arguments[0], callee.parts[0])
    if condition.title in ("len", "bool") and len(arguments) == 1:
        return Predicate("truthy", arguments[0])
    return read_boolean_call(condition) if condition.title in BOOLEAN_CALLS else None


def _searched(condition: Term) -> Predicate | None:
    """Read a flag that a loop sets when it finds a value as `contains`."""
    found = condition.parts[0] if condition.kind == "ever" else NOTHING
    if found.name == "==" and len(found.parts) == 2 and found.parts[0].name == "element":
        return Predicate("contains", found.parts[0].parts[0], found.parts[1])
    return None


def _is_boolean(term: Term) -> bool:
    if term.kind == "operator":
        return term.name in _COMPARISONS or term.name in ("not", "in", "not in")
    return term.kind == "call" and term.title in BOOLEAN_CALLS


def _oriented(predicate: Predicate) -> Predicate:
    """Return a predicate with the side that is more like a literal as its expected value."""
    relation, subject, expected, negated, tolerance = predicate
    if relation in ("equal", "members", *_MIRRORED) and _activity(subject) < _activity(expected):
        negated = negated != (relation in _MIRRORED)
        return Predicate(_MIRRORED.get(relation, relation), expected, subject, negated, tolerance)
    return predicate


def _activity(term: Term) -> int:
    """Return how far a term is from being a literal."""
    if term.is_fixed:
        return 0
    if term.is_scalar or term.kind in ("list", "map", "template") or term.title in ("approx", "Some", "Ok", "Err"):
        return 1
    return 2 if term.kind != "call" and term.title[:1].isupper() and _is_path(term) else 3


def _is_path(term: Term) -> bool:
    return term.kind == "name" or (term.kind == "member" and _is_path(term.parts[0]))


def _as_distance(predicate: Predicate) -> Predicate | None:
    """Read `a == approx(b)` and `abs(a - b) < d` as equality with a tolerance."""
    relation, subject, expected, negated, _ = predicate
    if relation == "equal" and expected.title == "approx" and expected.arguments:
        given = [each for each in (expected.get("abs"), expected.get("rel"), *expected.arguments[1:]) if each]
        return Predicate(relation, subject, expected.arguments[0], negated, _widest(given, expected))
    if relation in _MIRRORED and negated and subject.kind == "call" and subject.title.lower() in ("abs", "fabs"):
        difference = next(iter(subject.arguments or subject.parts[0].parts), NOTHING)
        if difference.kind == "operator" and difference.name == "-" and len(difference.parts) == 2:
            return Predicate("equal", difference.parts[0], difference.parts[1], False, expected)
    return None


def _as_size(predicate: Predicate) -> Predicate | None:
    relation, subject, expected, negated, _ = predicate
    if subject.title == "len" and subject.arguments:
        if relation == "equal":
            return Predicate("size", subject.arguments[0], expected, negated)
        if (relation, expected) in (("above", _ZERO), ("at-least", _ONE)):
            return Predicate("equal", subject.arguments[0], EMPTY, not negated)
    return Predicate("equal", subject, EMPTY, negated) if relation == "size" and expected == _ZERO else None


def _as_plain(predicate: Predicate) -> Predicate | None:
    """Read the other roundabout forms: a diff, a sorted value, one of a list, and any exception."""
    relation, subject, expected, negated, _ = predicate
    if relation == "equal" and subject.title == "Diff" and subject.arguments[1:]:  # `cmp.Diff(want, got) == ""`
        return Predicate(relation, subject.arguments[1], subject.arguments[0], negated)
    if relation == "equal" and subject.title in SORTERS and subject.kind == "call" and len(subject.parts) < 3:
        return Predicate("members", _unsorted(subject), _unsorted(expected), negated)
    if relation == "contains" and subject.kind == "list" and subject.is_fixed and subject.parts and expected.parts:
        return Predicate("either", expected, subject, negated)
    if subject.kind == "raised":
        if relation == "type" and of_type(subject, expected).relation != "type":
            return Predicate("truthy", subject, negated=negated)
        if relation == "equal" and expected == NULL:
            return Predicate("truthy", subject, negated=not negated)
    return None


def _unsorted(term: Term) -> Term:
    is_sorted = term.kind == "call" and term.title in SORTERS
    return next(iter(term.arguments or term.parts[0].parts), term) if is_sorted else term


def _widest(tolerances: list[Term], approx: Term) -> Term:
    """Return the wider of an absolute and a relative tolerance, as a distance."""
    size, relative = approx.arguments[0].number, approx.get("rel") or next(iter(approx.arguments[1:]), None)
    if any(each.number is None for each in tolerances):
        return sequence(tolerances)
    scale = abs(size) if size else 1.0
    distances = [(each.number or 0) * (scale if each is relative else 1) for each in tolerances]
    return number(max(distances, default=1e-6 * scale))


def always_holds(predicate: Predicate) -> bool:
    """Return whether it is `x or True`, or a tuple, as in `assert (x, "message")`."""
    is_tuple = predicate.subject.kind == "list" and bool(predicate.subject.parts)
    return predicate.relation == "truthy" and not predicate.negated and (predicate.subject is TRUE or is_tuple)


def holds_of_any_error(predicate: Predicate, error: Term) -> bool:
    """Return whether a predicate in a handler is true whatever was caught, as `assert True` and `assert error` are."""
    relation, subject, expected, negated, _ = predicate
    if subject.is_fixed:
        is_true = relation == "truthy" and truth_of(subject) != negated
        return is_true or (relation == "equal" and (subject == expected) != negated)
    is_there = (relation, negated, expected) in (("truthy", False, NOTHING), ("equal", True, NULL))
    return subject == error and (is_there or (relation == "type" and expected.title in ANY_ERROR))


def only_guards_setup(predicate: Predicate) -> bool:
    """Return whether it only says that the standard library opened a file, compiled a pattern or the like."""
    is_success = not predicate.negated and (predicate.expected == NULL or predicate.expected.title == "Ok")
    action = predicate.subject.parts[0] if predicate.subject.kind == "item" else predicate.subject
    return is_success and action.kind == "call" and re.match(SETUP_CALLS, action.source) is not None
