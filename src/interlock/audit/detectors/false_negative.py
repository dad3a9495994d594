"""A lookup that said "not found" of a symbol which the repository defines."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatch

from interlock.audit.answers import ResultKind
from interlock.audit.events import ToolUse
from interlock.audit.findings import SAMPLES_KEPT, AuditFinding, AuditRule, Sample
from interlock.audit.tools import (
    ToolKind,
    command_of,
    inputs_of,
    is_mcp,
    kind_of,
    looks_elsewhere,
    responder_of,
    searches_disk,
    words_of,
)
from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.git.snapshots import Stored
from interlock.lookup.result import LookupPlace, parse_query
from interlock.lookup.search import find_definitions
from interlock.model.errors import InterlockError
from interlock.model.text import plural
from interlock.model.verdict import Skipped

RULE = AuditRule(
    "audit/false-negative",
    "block",
    fix="Check the tool's token and index, and that it reports its own failures as errors and never as a miss.",
    why="An agent told that something does not exist writes it again, or gives up.",
)
SYMBOLS_LISTED = 20
SYMBOL = re.compile(r"(?:(?:def|class|func|function|fn|struct|type) )?([A-Za-z_]\w*(?:(?:\.|::)\w+)*)(?:\(\))?")
SYMBOL_KEY = re.compile(r"symbol|name|function|class|method|identifier|query|pattern|term|^q$", re.IGNORECASE)
SCOPE_KEY = re.compile(r"path|file|dir|folder|glob|include|^(type|lang\w*|offset)$", re.IGNORECASE)
ABOUT_CODE = re.compile(r"symbol|defin|function|class|method|code|repo\b|grep|lsp|[a-z][_A-Z][A-Za-z]")
BARE_LOOKUPS = ("lookup", "look up", "find", "search")  # these name no other subject, as `find_customer` does
# A symbol that exists may well have no callers, and need not be the name of a file.
ABOUT_USES = re.compile(r"call(er|ee|s)|refer|usage|implement|depend|glob|file|test", re.IGNORECASE)
WRITES = re.compile(r"<<|[^2]>|sed -i|perl -\w*i|apply_patch")


class History:
    """The repository as it was when a call was made, as far as git can tell."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._head = repository.head()
        self._trees: dict[str, Tree] = {}

    def before_change(self, path: str, time: datetime) -> Tree | None:
        """Return the last commit before `time`, if the file has been written since and git has so old a commit."""
        git, seconds = self._repository.git, int(time.timestamp())
        if self._head is None or os.path.getmtime(os.path.join(self._repository.root, path)) < seconds:
            return None
        commit = git.text("rev-list", "--max-count=1", "--first-parent", f"--min-age={seconds}", self._head, "--")
        return self._trees.setdefault(commit, Tree(Stored(git, commit))) if commit else None


@dataclass
class Miss:
    call: ToolUse
    symbol: str
    edited: set[str] = field(default_factory=set)  # the files into which an agent wrote the name afterwards


class FalseNegative:
    def __init__(self, repository: Tree, history: History | None, on_skip: Callable[[Skipped], None]) -> None:
        self._repository, self._history = repository, history
        self._on_skip = on_skip
        self._misses: dict[tuple[str, str], Miss] = {}
        self._working: set[str] = set()

    def see(self, call: ToolUse, answer: ResultKind) -> None:
        kind, tool = kind_of(call.tool), responder_of(call)
        if kind is ToolKind.ACTION or (
            kind is ToolKind.SHELL and WRITES.search(command_of(call) or str(call.arguments))
        ):
            self._edited(" ".join(inputs_of(call).values()))
        elif tool and answer is ResultKind.POSITIVE:
            self._working.add(tool)
        elif tool and answer is ResultKind.NEGATIVE and kind is not ToolKind.WEB and (symbol := symbol_in(call)):
            self._misses.setdefault((tool, symbol), Miss(call, symbol))

    def findings(self) -> Iterator[AuditFinding]:
        wrong: defaultdict[str, list[tuple[Miss, str]]] = defaultdict(list)
        for (tool, _), miss in self._misses.items():
            # A grep read the disk as it was then, so it knows better than today's repository unless it looks broken.
            if not (searches_disk(tool) and tool in self._working) and (place := self._defined_at(miss)):
                wrong[tool].append((miss, place))
        for tool, misses in wrong.items():
            if searches_disk(tool) and len(misses) == 1:
                continue
            first, place = misses[0]
            message = f"`{tool}` did not find `{first.symbol}`, which is defined at {place}"
            if len(misses) > 1:
                message += f", nor {plural(len(misses) - 1, 'other symbol')} that the repository defines"
            samples = (Sample.of(miss.call) for miss, _ in misses[:SAMPLES_KEPT])
            defined = {miss.symbol: place for miss, place in misses[:SYMBOLS_LISTED]}
            yield RULE.finding(tool, message, samples, tool=tool, symbols=len(misses), defined=defined)

    def _edited(self, text: str) -> None:
        words = set(re.findall(r"\w+", text)) if self._misses else set()
        for miss in self._misses.values():
            if re.split(r"\W+", miss.symbol)[-1] in words:
                miss.edited.update(re.findall(r"[\w-]+(?:\.\w+)+", text))

    def _defined_at(self, miss: Miss) -> str | None:
        try:
            places = _findable(self._repository, miss)
            if place := next((place for place in places if self._was_there(place, miss)), None):
                return f"{place.path}:{place.line}"
        except InterlockError as error:
            self._on_skip(Skipped(miss.call.place.path, f"could not look up `{miss.symbol}`: {error.message}"))
            return None
        if places:
            reason = f"the miss of `{miss.symbol}` is not judged: it is defined now, but was not committed at the time"
            self._on_skip(Skipped(miss.call.place.path, reason))
        return None

    def _was_there(self, place: LookupPlace, miss: Miss) -> bool:
        then = self._history.before_change(place.path, miss.call.time) if self._history and miss.call.time else None
        return then is None or bool(_findable(then, miss))


def _findable(repository: Tree, miss: Miss) -> list[LookupPlace]:
    """Return the definitions where the call looked, less those that the agent wrote afterwards."""
    places = (place for place in _definitions(repository, miss.symbol) if _in_scope(place.path, miss.call))
    return [place for place in places if place.path.rpartition("/")[2] not in miss.edited]


def _definitions(repository: Tree, symbol: str) -> list[LookupPlace]:
    """Return a symbol's definitions, less modules: a lookup of symbols need not know a file by its name."""
    answer = find_definitions(repository, parse_query(symbol))
    if answer.errors or answer.references:  # it is in a file that could not be read or parsed
        raise InterlockError(answer.errors[0].message if answer.errors else answer.message)
    return [place for place in answer.definitions if place.kind != "module"]


def symbol_in(call: ToolUse) -> str | None:
    """Return the name that a call asked about, if it asked whether some piece of code exists."""
    if kind_of(call.tool) is ToolKind.SHELL:
        question, _, last = command_of(call).rpartition(" ")
        asked = [last.strip("'\"")]
    else:
        inputs = inputs_of(call)
        question = f"{words_of(call.tool)} {inputs.get('operation', '')}"
        asked = [value for key, value in inputs.items() if len(inputs) == 1 or SYMBOL_KEY.search(key)]
    if ABOUT_USES.search(question) or looks_elsewhere(question):
        return None
    symbols = (match[1] for value in asked if (match := SYMBOL.fullmatch(value)))
    context = " ".join([question, *call.arguments]).replace("_", " ")
    bare = not is_mcp(call.tool) and words_of(call.tool) in BARE_LOOKUPS
    return next((symbol for symbol in symbols if bare or ABOUT_CODE.search(f"{context} {symbol}")), None)


def _in_scope(path: str, call: ToolUse) -> bool:
    """Return whether the call was meant to look in this file.

    A filter that we cannot read gets the benefit of the doubt.
    """
    for key, value in inputs_of(call).items():
        if SCOPE_KEY.search(key) and call.arguments[key] and not isinstance(call.arguments[key], bool):
            scope = value.removeprefix(call.directory).removeprefix(".").strip("/") if "*" not in value else value
            if scope and not (f"/{scope}/" in f"/{path}/" or fnmatch(path, scope) or fnmatch(f"/{path}", scope)):
                return False
    return True
