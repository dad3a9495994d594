"""Counts each request once, however often it was recorded, and follows each context window from turn to turn."""

import heapq
import sqlite3
from array import array
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from interlock.audit.context import Context
from interlock.audit.events import Compaction, Event, ModelRequest, Text, Thread, ToolUse, output_of
from interlock.audit.spend import Spend, Totals, bill
from interlock.trace.prices import Price, Prices
from interlock.trace.usage import Usage

SCHEMA = """
PRAGMA cache_size = -32000;
PRAGMA journal_mode = OFF;
CREATE TABLE call (key INTEGER PRIMARY KEY);
CREATE TABLE request (key INTEGER PRIMARY KEY, input, cache_read, cache_write, output, cache_write_1h, final);
"""

RUNS_KEPT = 20
SMALLEST_CACHE_LOSS = 4096  # tokens; some models cache nothing shorter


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

    def request(self, key: Hashable) -> tuple[Usage, bool] | None:
        """Return the usage that a request was charged for, and whether that count was final."""
        row = self._database.execute("SELECT * FROM request WHERE key = ?", [hash(key)]).fetchone()
        return (Usage(*row[1:-1]), bool(row[-1])) if row else None

    def set_request(self, key: Hashable, usage: Usage, final: bool) -> None:
        row = hash(key), usage.input, usage.cache_read, usage.cache_write, usage.output, usage.cache_write_1h, final
        self._database.execute("REPLACE INTO request VALUES (?, ?, ?, ?, ?, ?, ?)", row)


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
            self.turns.append(int(spend.tokens))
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
    def __init__(self, prices: Prices, seen: CountedRecords, on_turn: Callable[[ModelTurn], None]) -> None:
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
        known = self._seen.request(request.key) or self._seen.request(request.parent_key)
        if known:
            request = self._top_up(request, *known, window)
        else:
            self._charge_in_full(request, window)
        self._seen.set_request(request.key, request.usage, request.final)

    def _charge_in_full(self, request: ModelRequest, window: Window) -> None:
        price = self._price(request)
        turn = ModelTurn(request, price, bill(request.usage, price), None if request.aside else window.previous)
        self.totals.requests += request.count
        self.totals.placeholders += not request.final
        self.totals.charge(request, turn.spends, window.context)
        self._on_turn(turn)
        if not request.aside:
            window.run.add(turn)

    def _top_up(self, copy: ModelRequest, charged: Usage, was_final: bool, window: Window) -> ModelRequest:
        """Charge what a later copy adds: more output, or a prompt where there was none. Returns the two merged."""
        usage = replace(charged if charged.prompt else copy.usage, output=max(charged.output, copy.usage.output))
        merged = replace(copy, usage=usage, final=was_final or copy.final)
        self.totals.placeholders -= merged.final - was_final
        if usage != charged:
            added = replace(Usage() if charged.prompt else usage, output=usage.output - charged.output)
            self.totals.charge(replace(copy, usage=added), bill(added, self._price(merged)), window.context)
        return merged

    def _price(self, request: ModelRequest) -> Price | None:
        prompt = request.usage.prompt // request.count
        return self._prices.find(request.model, prompt, at=request.time, fast=request.fast)


def _apply(change: Text | Compaction, window: Window) -> None:
    if isinstance(change, Text):
        window.context.add(change.source, change.characters)
    else:
        window.context.compact()
        window.previous = None


def _size(usage: Usage) -> int:
    return usage.prompt + usage.output
