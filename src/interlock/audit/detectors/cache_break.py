"""The turns that paid again for what was already in the prompt cache."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from interlock.audit.events import ModelRequest, Thread, TranscriptLine
from interlock.audit.findings import SAMPLES_KEPT, AuditFinding, AuditRule, Sample
from interlock.audit.ledger import ModelTurn
from interlock.audit.spend import bill
from interlock.model.text import plural
from interlock.trace.money import dollars
from interlock.trace.usage import Usage

RULE = AuditRule(
    "audit/cache-break",
    "warn",
    fix="Keep the model, tools and system text the same through a session. After a long pause, start a new one.",
    why="Text that was lost from the cache costs about ten times as much to read again.",
)


class BrokenCache(NamedTuple):
    lost: int
    place: TranscriptLine
    cause: str
    cost: float | None


class CacheBreak:
    def __init__(self) -> None:
        self._breaks: defaultdict[tuple[str, Thread], list[BrokenCache]] = defaultdict(list)

    def see(self, turn: ModelTurn) -> None:
        if turn.previous and (lost := turn.lost_from_cache):
            request = turn.request
            found = BrokenCache(lost, request.place, _cause(request, turn.previous), _extra_cost(turn, lost))
            self._breaks[request.place.path, request.thread].append(found)

    def findings(self) -> Iterator[AuditFinding]:
        """Yield the findings, the largest loss first."""
        for (path, thread), breaks in sorted(self._breaks.items(), key=lambda item: -sum(one.lost for one in item[1])):
            costs = [one.cost for one in breaks if one.cost is not None]
            lost, cost = sum(one.lost for one in breaks), sum(costs) if len(costs) == len(breaks) else None
            extra = "at an unknown price" if cost is None else f"for {dollars(cost)} more"
            message = f"the cache was lost on {plural(len(breaks), 'turn')}: {lost:,} tokens were read again, {extra}"
            samples = (
                Sample(*one.place, one.cause, f"{one.lost:,} tokens lost, extra cost {dollars(one.cost)}")
                for one in heapq.nlargest(SAMPLES_KEPT, breaks, key=lambda one: one.lost)
            )
            causes, lines = dict(Counter(one.cause for one in breaks)), [one.place.line for one in breaks]
            subject = thread if thread.session else path
            yield RULE.finding(
                (subject, lost), message, samples, lost_tokens=lost, cost=cost, causes=causes, lines=lines
            )


def _cause(request: ModelRequest, previous: ModelRequest) -> str:
    if request.model != previous.model:
        return "the model changed"
    lifetime, name = (
        (timedelta(hours=1), "an hour") if previous.usage.cache_write_1h else (timedelta(minutes=5), "5 minutes")
    )
    if request.time and previous.time and request.time - previous.time > lifetime:
        return f"a pause of over {name}"
    return "the prefix changed, or the provider dropped it"


def _extra_cost(turn: ModelTurn, lost: int) -> float | None:
    """Return what the lost tokens cost, less what reading them from the cache would have.

    They come first in the prompt.
    """
    written, plain = turn.spends["cache_write"], turn.spends["input"]
    from_cache = bill(Usage(cache_read=lost), turn.price)["cache_read"].cost
    if written.cost is None or plain.cost is None or from_cache is None:
        return None
    rewritten = min(lost, written.tokens)
    paid = written.cost * rewritten / max(written.tokens, 1) + plain.cost * (lost - rewritten) / max(plain.tokens, 1)
    return paid - from_cache
