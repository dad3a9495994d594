"""Counts each request once, however often it was recorded, and follows each context window from turn to turn."""

import heapq
import sqlite3
from array import array
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from interlock.audit.context import Context
from interlock.audit.events import HISTORY, Compaction, Event, ModelRequest, Text, Thread, ToolUse, output_of
from interlock.audit.periods import Since
from interlock.audit.spend import Spend, Totals, bill
from interlock.trace.prices import Price, Prices
from interlock.trace.usage import Usage

SCHEMA = """
PRAGMA cache_size = -32000;
PRAGMA journal_mode = OFF;
CREATE TABLE call (key INTEGER PRIMARY KEY);
CREATE TABLE request (key INTEGER PRIMARY KEY, input, cache_read, cache_write, output, cache_write_1h, final, estimate);
"""

RUNS_KEPT = 20
REPLY_CHARACTERS_PER_TOKEN = 3  # as in the replies whose count is final
SPARSEST = 2  # a count within this factor of the estimate is believed
SMALLEST_CACHE_LOSS = 4096  # tokens; some models cache nothing shorter


class Charge(NamedTuple):
    """What a request has been charged for."""

    usage: Usage
    final: bool
    estimate: int  # its output, going by its text, if the recorded count is a placeholder

    @property
    def unrecorded(self) -> int:
        return 0 if self.final or self.usage.output * SPARSEST >= self.estimate else self.estimate - self.usage.output


class CountedRecords:
    """The hashes and counts of what has been counted, never its text. It spills to disk, so memory stays flat."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # a temporary file, which SQLite removes
        self._database.executescript(SCHEMA)

    def close(self) -> None:
        self._database.close()

    def add_call(self, key: Hashable) -> bool:
        """Record a call. Return False if it was there already."""
        return self._database.execute("INSERT OR IGNORE INTO call VALUES (?)", [hash(key)]).rowcount == 1

    def request(self, key: Hashable) -> Charge | None:
        row = self._database.execute("SELECT * FROM request WHERE key = ?", [hash(key)]).fetchone()
        return Charge(Usage(*row[1:-2]), bool(row[-2]), row[-1]) if row else None

    def set_request(self, key: Hashable, charge: Charge) -> None:
        usage = charge.usage
        counts = usage.input, usage.cache_read, usage.cache_write, usage.output, usage.cache_write_1h
        self._database.execute(
            "REPLACE INTO request VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (hash(key), *counts, *charge[1:])
        )


@dataclass(slots=True)
class ModelTurn:
    """A request that was not counted before."""

    request: ModelRequest
    price: Price | None
    spends: dict[str, Spend]
    previous: ModelRequest | None  # the one whose prompt this one extends

    @property
    def lost_from_cache(self) -> int:
        """Tokens that the last turn left in the cache and this one paid for again, if they are enough to matter."""
        if self.previous is None:
            return 0
        before, usage = self.previous.usage, self.request.usage
        cached = before.cache_read + before.cache_write
        lost = min(cached, usage.prompt) - usage.cache_read
        shortened = usage.prompt < before.prompt * 0.9  # a client that clears old text breaks the cache on purpose
        return lost if lost >= max(SMALLEST_CACHE_LOSS, cached / 4) and not shortened else 0


@dataclass
class ContextRun:
    """One context window in one transcript."""

    path: str
    thread: Thread
    model: str = ""
    price: Price | None = None
    spend: Spend = field(default_factory=Spend)
    turns: "array[int]" = field(default_factory=lambda: array("Q"))  # four counts a turn, by billing type
    breaks: list[int] = field(default_factory=list)  # the turns that lost the cache, counted from 1
    hour_writes: bool = False

    def add(self, turn: ModelTurn) -> None:
        self.model, self.price = turn.request.model, turn.price
        self.hour_writes = self.hour_writes or turn.request.usage.cache_write_1h > 0
        for spend in turn.spends.values():
            self.spend.add(spend)
            self.turns.append(int(spend.tokens + spend.unrecorded_tokens))
        if turn.lost_from_cache:
            self.breaks.append(len(self.turns) // len(turn.spends))


@dataclass
class Window:
    """A run that is still being read."""

    run: ContextRun
    context: Context = field(default_factory=Context)
    previous: ModelRequest | None = None
    current: ModelRequest | None = None  # open, since a fuller copy of it may follow
    after: list[Text | Compaction] = field(default_factory=list)  # what the open request did not read


class Ledger:
    def __init__(
        self, prices: Prices, seen: CountedRecords, since: Since, on_turn: Callable[[ModelTurn], None]
    ) -> None:
        self._since = since
        self.totals = Totals()
        self.runs: list[ContextRun] = []  # the largest
        self._prices = prices
        self._on_turn = on_turn
        self._seen = seen
        self._windows: dict[Thread, Window] = {}

    def record(self, event: Event, path: str) -> None:
        window = self._windows.get(event.thread)
        if window is None:
            window = self._windows[event.thread] = Window(ContextRun(path, event.thread))
        if isinstance(event, ModelRequest):
            self._open(event, window)
            return
        if isinstance(event, ToolUse) and event.scripted:
            return
        change = Text(event.thread, output_of(event.tool), len(event.result)) if isinstance(event, ToolUse) else event
        if window.current:
            window.after.append(change)
        else:
            _apply(change, window)

    def close_transcript(self) -> None:
        for window in self._windows.values():
            self._settle(window)
        runs = [window.run for window in self._windows.values() if window.run.spend.tokens]
        self.runs = heapq.nlargest(RUNS_KEPT, self.runs + runs, key=lambda run: run.spend.tokens)
        self._windows.clear()

    def _open(self, request: ModelRequest, window: Window) -> None:
        current = window.current
        if request.aside:
            self._count(request, window)
        elif current and current.key == request.key:
            fuller = request if _size(request.usage) > _size(current.usage) else current
            window.current = replace(fuller, place=current.place, final=current.final or request.final)
        else:
            self._settle(window)
            window.current = request

    def _settle(self, window: Window) -> None:
        request, window.current = window.current, None
        if request is None:
            return
        if request.usage.prompt:
            if window.previous:
                window.context.reply_was(window.previous.usage.output)
            window.context.fit(request.usage.prompt)
        self._count(request, window)
        if request.usage.prompt:
            window.context.advance()
            window.previous = request
        for change in window.after:
            _apply(change, window)
        window.after.clear()

    def _count(self, request: ModelRequest, window: Window) -> None:
        charge = Charge(request.usage, request.final, 0 if request.final else _reply_tokens(window))
        known = self._seen.request(request.key) or self._seen.request(request.parent_key)
        if not self._since.includes(request.time, request.place.path):
            charge = known or charge
        elif known:
            charge = self._top_up(request, charge, known, window)
        else:
            self._charge_in_full(request, charge, window)
        self._seen.set_request(request.key, charge)

    def _charge_in_full(self, request: ModelRequest, charge: Charge, window: Window) -> None:
        price = self._price(request)
        spends = _with_unrecorded(bill(request.usage, price), charge.unrecorded, price)
        turn = ModelTurn(request, price, spends, None if request.aside else window.previous)
        self.totals.requests += request.count
        self.totals.placeholders += not request.final
        self.totals.charge(request, turn.spends, window.context)
        self._on_turn(turn)
        if not request.aside:
            window.run.add(turn)

    def _top_up(self, copy: ModelRequest, new: Charge, old: Charge, window: Window) -> Charge:
        """Charge what a later copy adds: more output, or a prompt where there was none. Returns the two merged."""
        charged = old.usage
        usage = replace(charged if charged.prompt else copy.usage, output=max(charged.output, copy.usage.output))
        merged = Charge(usage, old.final or new.final, max(old.estimate, new.estimate))
        self.totals.placeholders -= merged.final - old.final
        if usage != charged or merged.unrecorded != old.unrecorded:
            added = replace(Usage() if charged.prompt else usage, output=usage.output - charged.output)
            price = self._price(replace(copy, usage=usage))
            spends = _with_unrecorded(bill(added, price), merged.unrecorded - old.unrecorded, price)
            self.totals.charge(replace(copy, usage=added), spends, window.context)
        return merged

    def _price(self, request: ModelRequest) -> Price | None:
        prompt = request.usage.prompt // request.count
        return self._prices.find(request.model, prompt, at=request.time, fast=request.fast)


def _reply_tokens(window: Window) -> int:
    """Estimate the open request's output from the text of its reply."""
    texts = takewhile(lambda change: isinstance(change, Text), window.after)  # a summary follows a compaction
    characters = sum(text.characters for text in texts if isinstance(text, Text) and text.source == HISTORY)
    return characters // REPLY_CHARACTERS_PER_TOKEN


def _with_unrecorded(spends: dict[str, Spend], tokens: int, price: Price | None) -> dict[str, Spend]:
    """Add unrecorded output to a bill. Fewer than none take back an estimate, once the true count is known."""
    if tokens:
        extra, output = bill(Usage(output=abs(tokens)), price)["output"], spends["output"]
        output.unrecorded_tokens, output.unrecorded_cost = tokens, extra.known_cost * tokens / abs(tokens)
        output.priced = output.priced and extra.priced
    return spends


def _apply(change: Text | Compaction, window: Window) -> None:
    if isinstance(change, Text):
        window.context.add(change.source, change.characters)
    else:
        window.context.compact()
        window.previous = None


def _size(usage: Usage) -> int:
    return usage.prompt + usage.output
