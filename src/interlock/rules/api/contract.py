"""A change to an HTTP, GraphQL or protobuf contract that breaks what uses it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interlock.codebase.change import Change
from interlock.contracts.touched import touched_contracts
from interlock.model.snapshot import Snapshot
from interlock.model.verdict import Failure, Skipped
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation

if TYPE_CHECKING:
    from interlock.contracts.model import Break, BrokenUse

_NAMED_IN_A_WARNING = 3


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped | Failure]:
    files = touched_contracts(change)
    if not any(files):
        return
    from interlock.contracts.compare import breaks_of
    from interlock.contracts.model import ContractSearch

    def consumers() -> dict[str, Snapshot]:
        from interlock.symbols.consumers import find_consumers

        found = find_consumers(change.root, policy.consumers)
        search.notes += found.absent
        return found.snapshots

    search = ContractSearch(change, consumers)
    breaks = [each for each in breaks_of(search, files) if not policy.leaves_out(RULE.id, each.at.path)]
    yield from search.notes
    yield from _at_uses(breaks)
    yield from (_on_the_wire(each) for each in breaks if each.corrupts_data)
    yield from _unused([each for each in breaks if not each.uses and not each.corrupts_data])


def _at_uses(breaks: "list[Break]") -> Iterator[Violation]:
    """Yield one violation for each line and subject, though both a document and the code may declare the subject."""
    distinct: dict[tuple[str, int, str], tuple[BrokenUse, Break]] = {}
    for use, found in sorted(
        ((use, each) for each in breaks for use in each.uses), key=lambda pair: bool(pair[0].doubt)
    ):
        distinct.setdefault((use.path, use.line, found.change), (use, found))
    doubted = [pair for pair in distinct.values() if pair[0].doubt]
    # One prefix that can no longer be followed puts every route below it in doubt.
    more = len(doubted) - 1 if len(doubted) > _NAMED_IN_A_WARNING else 0
    for use, found in list(distinct.values())[: len(distinct) - more]:
        message = f"{_sentence(found)}, and {use.what}."
        if use.doubt:
            message += f" This only warns, since {use.doubt}." + f" {more} more uses are in doubt." * bool(more)
        yield Violation(use.path, use.line, message, found.key, only_warns=bool(use.doubt), excerpt=use.excerpt)


def _sentence(found: "Break") -> str:
    return f"{found.subject[0].upper()}{found.subject[1:]} ({found.at}) {found.change}"


def _on_the_wire(found: "Break") -> Violation:
    message = f"{found.subject} {found.change}, so stored messages and running programs are misread."
    fix = "Keep the number and its type. Give a new meaning a new number, and list a number that goes under `reserved`."
    return Violation(found.at.path, found.at.line, message, found.key, fix=fix)


def _unused(breaks: "list[Break]") -> Iterator[Violation]:
    """Yield one warning for each file, since a new prefix breaks every route below it."""
    by_file: dict[str, dict[str, Break]] = defaultdict(dict)
    for each in breaks:
        by_file[each.at.path].setdefault(each.key, each)
    for path, own in by_file.items():
        changes = [f"{each.subject} {each.change}" for each in own.values()]
        more = len(changes) - _NAMED_IN_A_WARNING
        listed = "; ".join(changes[:_NAMED_IN_A_WARNING]) + (f"; and {more} more" if more > 0 else "")
        message = (
            f"{listed[0].upper()}{listed[1:]}. No use that this breaks was found, but a client elsewhere may have one."
        )
        at = next(iter(own.values())).at
        fix = "Keep the old form working beside the new one, or tell the user that clients must change."
        yield Violation(path, at.line, message, "\n".join(sorted(own)), fix=fix, in_old=at.is_old, only_warns=True)


RULE = Rule(
    id="api/contract",
    summary="A change to an HTTP, GraphQL or protobuf contract breaks a request, a query or a stub that uses it.",
    why="No compiler or import joins the two ends, so the break first shows when the client runs.",
    fix="Update this use, or generate its client again; or keep the old form working beside the new one.",
    demand="Update every client of a route or a schema that you change.",
    finds=(
        "In OpenAPI documents and in routes of FastAPI, Flask, Django, Express, Hono and Go's `net/http`: a path or "
        "method that is gone, a newly required parameter or field, and a response field that is gone. In GraphQL "
        "schemas, whatever makes a document invalid. In `.proto` files, a type, field, value or rpc that is gone, and "
        "a changed number or wire type, which blocks with no use. Any other break with no known use warns. Uses are "
        "looked for in this repository and its consumers, at stop, commit and CI."
    ),
    cannot_see=(
        "A URL that is built where the code does not show it; uses in languages other than Python, JavaScript, "
        "TypeScript and Go; a GraphQL schema that exists only as classes; the types of values, and headers."
    ),
    example=Example(
        before={
            "api.py": 'from flask import Flask\n\napp = Flask(__name__)\n\n\n@app.get("/orders")\ndef orders(): ...\n',
            "web/orders.ts": 'export const load = () => fetch("/orders");\n',
        },
        after={
            "api.py": 'from flask import Flask\n\napp = Flask(__name__)\n\n\n@app.get("/sales")\ndef orders(): ...\n'
        },
    ),
    compare=compare,
)
