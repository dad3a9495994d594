"""Puts a test's body into the tables, loops and skips that its marks stand for."""

import re
from collections.abc import Callable, Iterator

from interlock.model.terms import (
    FALSE,
    NOTHING,
    NULL,
    STATEMENTS,
    TRUE,
    Term,
    block,
    call,
    cases,
    member,
    number,
    sequence,
    text,
)

TEST = Term("other", "test")
"""Where the test goes in a template."""
EFFECT_FORMS = ("row", "rows", "spread", "csv")
_CELLS = {"true": TRUE, "false": FALSE, "": NULL}


def marked(body: Term, effects: list[Term], parameters: list[Term], expand: Callable[[Term], Term]) -> Term:
    """Return a body that runs once for each row of the tables among the effects, after the statements among them."""
    tables = [_table(each, parameters, body, expand) for each in effects if each.name in EFFECT_FORMS]
    body = block(*tables) if tables else body
    first = []
    for effect in (each for each in effects if each.kind in STATEMENTS and each is not NOTHING):
        if TEST in effect.walk():
            body = with_test(effect, body, expand)
        else:
            first.append(effect)
    return block(*first, body) if first else body


def with_test(wrapper: Term, body: Term, expand: Callable[[Term], Term]) -> Term:
    """Return a statement with a body in place of `TEST`. A loop with several names over a map goes over its items."""
    if wrapper.kind not in STATEMENTS or not wrapper.parts:
        return body if wrapper == TEST else wrapper
    parts = [with_test(part, body, expand) for part in wrapper.parts]
    if wrapper.kind == "each" and parts[0].kind == "list" and expand(parts[1]).kind == "map":
        parts[1] = call(member(parts[1], "items"), at=parts[1])
    return wrapper.with_parts(parts)


def _table(effect: Term, parameters: list[Term], body: Term, expand: Callable[[Term], Term]) -> Term:
    columns = sequence(parameters)
    if effect.name == "row":
        skips = [each for each in effect.parts if each.kind == "skip"]
        cells = [each for each in effect.parts if each.kind not in ("skip", "pair")]
        if parameters and parameters[-1].kind == "rest":  # it takes the cells that are left, or a list of them
            *single, rest = parameters
            left = cells[len(single) :]
            gathered = left[0] if [each.kind for each in left] == ["list"] else sequence(left)
            columns, cells = sequence([*single, *rest.parts]), [*cells[: len(single)], gathered]
        return cases(columns, sequence([Term("list", "", cells, effect)]), block(*skips, body))
    rows = _csv_table(*effect.parts) if effect.name == "csv" else effect.parts[0]
    is_spread = effect.name == "spread" and (
        rows.title == "datasets" or all(row.kind == "list" for row in expand(rows).parts)
    )
    return cases(parameters[0] if len(parameters) == 1 and not is_spread else columns, rows, body)


def _csv_table(mark: Term, types: Term) -> Term:
    """Return the rows of JUnit's `@CsvSource`."""
    named = mark.get("value", "textBlock")
    given = [named] if named else mark.arguments
    entries = [entry for each in given for entry in (each.parts if each.kind == "list" else [each])]
    delimiter = (mark.get("delimiter", "delimiterString") or text(",")).name
    are_text = [each.name.rstrip("?") == "String" for each in types.parts]
    return sequence(row for entry in entries for row in _csv_rows(entry, delimiter, are_text))


def _csv_rows(entry: Term, delimiter: str, are_text: list[bool]) -> Iterator[Term]:
    for offset, line in enumerate(entry.name.split("\n")):
        cells = [cell.strip() for cell in re.split(rf"{re.escape(delimiter)}(?=(?:[^']*'[^']*')*[^']*$)", line)]
        if line.strip() and not line.lstrip().startswith("#"):
            values = [
                _cell(cell, is_text) for cell, is_text in zip(cells, [*are_text, *[True] * len(cells)], strict=False)
            ]
            row = values[0].with_parts(()) if len(are_text) == 1 else sequence(values)
            row.line, row.source = entry.line + offset, line.strip()
            yield row


def _cell(cell: str, is_text: bool) -> Term:
    if cell and is_text:
        return text(cell.strip("'"))
    return number(float(cell)) if re.fullmatch(r"-?\d+(\.\d+)?", cell) else _CELLS.get(cell, text(cell.strip("'")))
