"""What can be worked out about a value with nothing run."""

import re
from collections.abc import Callable
from operator import add, ge, gt, le, lt, mul, sub, truediv

from interlock.languages.testing.vocabulary import COLLECTIONS, CONVERSIONS, LENGTHS, PAGE_QUERY, is_among
from interlock.model.terms import FALSE, NOTHING, NULL, TRUE, Term, call, member, number, text

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {"+": add, "-": sub, "*": mul, "/": truediv, "**": pow}
_CUTS: dict[str, list[Term]] = {"slice": [], "subList": [], "skip": [], "take": [NULL], "limit": [NULL]}
"""Methods that take a part of a table, each with the bounds that come before its arguments."""
_ORDERS = {"<": lt, "<=": le, ">": gt, ">=": ge}


def truth_of(term: Term) -> bool | None:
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
    """A literal in a variable, which code that is not followed may change."""
    if not value.is_fixed:
        return value
    copy = value.with_parts(value.parts)
    copy.is_fixed = False
    return copy


def simplified(term: Term) -> Term:
    """A term whose parts are already simple, made simple itself."""
    if term.kind == "call":
        return _called(term)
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


def item(owner: Term, key: Term) -> Term:
    if owner.kind == "list" and key.name.isdigit() and key.kind == "number" and int(key.name) < len(owner.parts):
        return _taken(owner, owner.parts[int(key.name)])
    if key.kind == "text":
        return _selected(owner, key.name) or member(owner, key.name)
    return Term("item", "", [owner, key], owner)


def rows_of(table: Term) -> list[Term] | None:
    """None unless the rows are there to be read."""
    if table.kind == "list" and (table.parts or table.is_fixed):
        return list(table.parts)
    if cut := _cut(table):
        rows = rows_of(cut[0])
        return [] if (cut[1].stop, cut[1].step) == (0, None) else rows[cut[1]] if rows else None
    if table.kind != "call":
        return None
    operand = next(iter(table.arguments or table.parts[0].parts), NOTHING)
    if table.title in ("items", "entries", "enumerate") and operand.kind == "map" and operand.parts:
        return [Term("list", "", entry.parts, entry.parts[0]) for entry in operand.parts if entry.kind == "pair"]
    if table.title in ("enumerate", "entries") and (rows := rows_of(operand)) is not None:
        return [Term("list", "", [Term("other", "index"), row], row) for row in rows]
    return [] if table.title == "range" and table.arguments == [number(0)] else None


def unnarrowed(table: Term) -> Term:
    """The table of which this is the first few rows, or those that pass a filter. Else the table itself."""
    if (cut := _cut(table)) and not cut[1].start and (cut[1].stop or 0) > 0:
        return cut[0]
    if table.kind == "call" and table.title == "enumerate" and table.arguments:
        whole = unnarrowed(table.arguments[0])
        return table if whole is table.arguments[0] else call("enumerate", whole)
    if table.kind == "call" and table.title == "filter":
        whole = table.parts[0].parts[0] if table.parts[0].kind == "member" else table.parts[-1]
    elif [part.name for part in table.parts[1:]] == ["for_in_clause", "if_clause"]:
        whole = table.parts[1].parts[1] if table.parts[0] == table.parts[1].parts[0] else NOTHING
    else:
        return table
    return whole if rows_of(whole) else table


def _cut(table: Term) -> tuple[Term, slice] | None:
    """A table and the part that is taken of it: `a[:2]`, `a.slice(0, 2)`, `a.take(2)`, `a.skip(1)`."""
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
    """A row such as `Case(text="a", size=1)` is its fields."""
    is_record = row.kind == "call" and row.title[:1].isupper() and len(row.parts) > 2 and not row.arguments
    return Term("map", "", row.parts[1:], row) if is_record else row


def element_of(table: Term) -> Term:
    """Any one of the rows that cannot be listed."""
    if table.title == "enumerate" and table.arguments:
        return Term("list", "", [Term("other", "index"), element_of(table.arguments[0])])
    return Term("other", "element", [table])


def _taken(owner: Term, value: Term) -> Term:
    is_held = not owner.is_fixed and all(part.is_fixed for part in owner.parts)
    return held(value) if is_held else value


def _selected(owner: Term, word: str) -> Term | None:
    if owner.kind == "map" and (value := owner.get(word)):
        return _taken(owner, value)
    if owner.kind == "raised" and word in ("value", "exception", "message"):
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
    if (query := re.fullmatch(PAGE_QUERY, callee.name)) and owner is not None and owner.name == "screen":
        return term.with_parts([member(owner, f"get{query[2]}"), *term.parts[1:]])
    if owner is not None and callee.name == "from" and owner.title == "String" and arguments:
        return arguments[0]
    if owner is not None and callee.name in LENGTHS and not arguments:
        return call("len", owner, at=term)
    if callee.title == "len" and callee.kind == "call" and not arguments:  # `length()`
        return callee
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
