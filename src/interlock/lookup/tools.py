"""The three tools, with no word of the protocol."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from interlock.gates.review import check
from interlock.lookup.callers import find_callers
from interlock.lookup.result import DEFAULT_LIMIT, Lookup
from interlock.lookup.symbols import find_symbol
from interlock.model.verdict import Failure

_MOST_PLACES = 500


class Strict(BaseModel):
    """An argument that is silently ignored would answer another question than the one asked."""

    model_config = ConfigDict(extra="forbid")


class NameArguments(Strict):
    name: str = Field(description="As you would write it: `total`, `Cart.total`, `def total`, `class Cart(Base)`.")
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=_MOST_PLACES, description="The most places in each list.")


class ChangeArguments(Strict):
    staged: bool = Field(False, description="Judge the index, not the working tree.")
    base: str | None = Field(None, description="Judge all since the merge base with this revision.")


@dataclass(frozen=True)
class Answer:
    report: dict[str, Any]
    failures: tuple[Failure, ...] = ()
    """Why there is no answer. A miss and a block are answers."""


@dataclass(frozen=True)
class Tool:
    description: str
    arguments: type[Strict]
    run: Callable[[str, Any], Answer]


def _looked_up(lookup: Lookup) -> Answer:
    return Answer(lookup.as_json(), lookup.errors if lookup.status == "error" else ())


def _check_change(folder: str, arguments: ChangeArguments) -> Answer:
    verdict = check(folder, staged=arguments.staged, base=arguments.base)
    return Answer(verdict.as_json(), verdict.errors if verdict.outcome == "error" else ())


TOOLS = {
    "verify_symbol": Tool(
        "Find where a function, class, method or variable is defined and used, in this checkout as it is now. Use it "
        "before you call or write something that may exist. `not_found` follows a complete search and offers near "
        "names; `unknown` means that it may come from something in `gaps`, such as a library's base class; `error` "
        "says nothing of whether the name exists. Reads Python, JavaScript, TypeScript, Go, Rust, Java.",
        NameArguments,
        lambda folder, given: _looked_up(find_symbol(folder, given.name, given.limit)),
    ),
    "find_callers": Tool(
        "List the calls of a function, method or class, also under aliases. Use it before you change a signature. A "
        "`resolved` caller leads to the definition; a `by-name-only` one may be a namesake, so read it. With "
        "`gaps`, the list may be incomplete, and an empty one does not mean unused.",
        NameArguments,
        lambda folder, given: _looked_up(find_callers(folder, given.name, given.limit)),
    ),
    "check_change": Tool(
        "Judge the uncommitted work by this repository's rules: callers left behind, tests lost, secrets. Use it "
        "before you finish. Each finding has its place and its fix. It runs none of the project's code.",
        ChangeArguments,
        _check_change,
    ),
}
