"""Syntax to terms. A language gives a table of its node kinds, and this does the rest."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from interlock.languages.nodes import Node, field_text, line_of, parts
from interlock.model.terms import FALSE, NOTHING, NULL, TRUE, Term, name, number, text

Lower = Callable[[Node | None], Term]
Shape = tuple[Any, ...] | Callable[[Node], Term]
"""A function, or a term's kind and the fields that hold its parts. With no fields, its parts are all the children."""

_CONSTANTS = {"true": TRUE, "false": FALSE} | dict.fromkeys(("none", "null", "nil", "undefined"), NULL)
_SIGNS = {"&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!=", "is": "==", "is not": "!="}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", "'": "'", '"': '"', "`": "`"}


def lowering(shapes: Mapping[str, Shape]) -> Lower:
    def lower(node: Node | None) -> Term:
        if node is None:
            return NOTHING
        shape = shapes.get(str(node.kind()))
        if shape is None:
            children = parts(node)
            term = Term("other", str(node.kind()), map(lower, children)) if children else name(node.text())
        elif callable(shape):
            term = shape(node)
        else:
            kind, *fields = shape
            term = Term(kind, "", map(lower, map(node.field, fields) if fields else parts(node)))
        return term if term.line or term is NOTHING else placed(term, node)

    return lower


def placed(term: Term, node: Node) -> Term:
    copy = term.with_parts(term.parts) if term.kind == "constant" else term  # constants are shared
    copy.line, copy.source = line_of(node), node.text()
    return copy


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts(node)), None)


def part_of_kind(node: Node, *kinds: str) -> Node | None:
    return next((child for child in parts(node) if child.kind() in kinds), None)


def leave(node: Node, lower: Lower) -> Term:
    return Term("leave", str(node.kind()).partition("_")[0], map(lower, parts(node)))


def loop(node: Node, body: Term) -> Term:
    """One whose rounds cannot be listed, unless its header shows that there are none."""
    return Term("each", "", [NOTHING, Term("list") if never_runs(node) else name("loop"), body])


def never_runs(loop: Node) -> bool:
    """`while (false)`, and `for (i = 0; i < 0; …)`."""
    header = loop.text().partition("\n")[0]
    counted = re.match(r"for\b[^;{]*?(\w+) *:?= *(\d+) *; *\1 *< *(\d+) *;", header)
    if counted:
        return int(counted[2]) >= int(counted[3])
    return re.match(r"(?:while|for)[ (]+(?:[fF]alse|0)[ )]*[:{]", header) is not None


def bounds(children: list[Node], lower: Lower) -> Term:
    """A slice's start, stop and step, from the nodes between its brackets. One that is left out is null."""
    found = [NULL]
    for child in children:
        if child.is_named():
            found[-1] = lower(child)
        elif child.text() in (":", ".."):
            found.append(NULL)
    return Term("other", "slice", found)


def nothing(node: Node) -> Term:
    return NOTHING


def constant(node: Node) -> Term:
    return _CONSTANTS[node.text().lower()]


def numeral(node: Node) -> Term:
    digits = node.text().replace("_", "").lower()
    is_decimal = not digits.startswith(("0x", "0b", "0o"))
    digits = re.sub(r"[iuf](\d+|size)$|[lfdn]$" if is_decimal else r"[iu](\d+|size)$|[ln]$", "", digits)
    try:
        return number(int(digits, 10 if is_decimal else 0) if digits.isdigit() or not is_decimal else float(digits))
    except ValueError:
        return name(digits)


def string(node: Node) -> Term:
    written = node.text()
    opening = re.match(r"""(\w*)(#*)(\"\"\"(?!$)|'''(?!$)|["'`])""", written)
    if opening is None:
        return text(written)
    body = written[opening.end() : len(written) - len(opening[2] + opening[3])]
    is_raw = "r" in opening[1].lower() or node.kind() == "raw_string_literal"
    return text(body if is_raw else unescaped(body))


def unescaped(body: str) -> str:
    return re.sub(r"(?s)\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)", _character, body) if "\\" in body else body


def _character(escape: re.Match[str]) -> str:
    code = escape[1][1:]
    return chr(int(code, 16)) if code else _ESCAPES.get(escape[1], escape[0])


def signed(sign: str, *operands: Term) -> Term:
    """An operator under its common name. Taking or following a reference changes nothing that a test can check."""
    if len(operands) == 1 and sign in ("&", "*", "+"):
        return operands[0]
    if len(operands) == 1 and sign == "-" and operands[0].kind == "number":
        digits = operands[0].name
        return Term("number", digits[1:] if digits.startswith("-") else f"-{digits}")
    return Term("operator", _SIGNS.get(sign, sign), operands)


def operation(node: Node, lower: Lower) -> Term:
    """A run of `+` is one operation, so that a string of a thousand pieces is not a thousand deep."""
    sign, (first, *rest) = _sign_of(node), parts(node) or [node]
    while sign == "+" and rest and first.kind() == node.kind() and _sign_of(first) == "+":
        first, *rest = *parts(first), *rest
    return signed(sign, *map(lower, (first, *rest))) if first is not node else name(sign)


def _sign_of(node: Node) -> str:
    return field_text(node, "operator") or next((each.text() for each in node.children() if not each.is_named()), "")


def selection(owner: Term, word: str) -> Term:
    """`self.cart` is `cart`, so that a method reads as the function that it could be."""
    is_own = owner.kind == "name" and owner.name in ("self", "this", "cls", "Self", "super", "crate")
    return name(word) if is_own else Term("member", word, [owner])


def choice(subject: Term, arms: list[tuple[Term | None, Term]]) -> Term:
    """A switch as a chain of ifs. An arm with no condition is the default."""
    chain = next((body for condition, body in arms if condition is None), NOTHING)
    for condition, body in reversed(arms):
        if condition is not None:
            test = condition if subject is NOTHING else Term("operator", "==", [subject, condition], condition)
            chain = Term("if", "", [test, body, chain], condition)
    return chain
