"""What can be worked out about a value with nothing run."""

from collections.abc import Callable
from operator import add, ge, gt, le, lt, mul, sub, truediv

from interlock.languages.testing.vocabulary import COLLECTIONS, CONVERSIONS, LENGTHS, is_among
from interlock.model.terms import FALSE, NOTHING, NULL, TRUE, Term, call, member, number, text

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {"+": add, "-": sub, "*": mul, "/": truediv, "**": pow}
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
    if table.kind != "call":
        return None
    operand = next(iter(table.arguments or table.parts[0].parts), NOTHING)
    if table.title in ("items", "entries", "enumerate") and operand.kind == "map" and operand.parts:
        return [Term("list", "", entry.parts, entry.parts[0]) for entry in operand.parts if entry.kind == "pair"]
    if table.title in ("enumerate", "entries") and (rows := rows_of(operand)) is not None:
        return [Term("list", "", [Term("other", "index"), row], row) for row in rows]
    return [] if table.title == "range" and table.arguments == [number(0)] else None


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
