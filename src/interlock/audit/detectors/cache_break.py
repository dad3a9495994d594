"""The turns that paid again for what was already in the prompt cache."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from interlock.audit.events import ModelRequest, TranscriptLine
from interlock.audit.findings import SAMPLES_KEPT, AuditFinding, AuditRule, Sample
from interlock.audit.ledger import ModelTurn
from interlock.audit.spend import Spend, bill
from interlock.model.text import plural
from interlock.trace.usage import Usage

RULE = AuditRule(
    "audit/cache-break",
    "warn",
    fix="Keep the model, tools and system text the same through a session. After a long pause, start a new one.",
    why="Text that was lost from the cache costs about ten times as much to read again.",
)
RANKED = 20


class BrokenCache(NamedTuple):
    extra: Spend  # the tokens, and what they cost beyond a read of the cache
    place: TranscriptLine
    cause: str


class CacheBreak:
    """Gives one finding for all the losses, with the sessions ranked by what theirs cost."""

    def __init__(self) -> None:
        self._breaks: defaultdict[str, list[BrokenCache]] = defaultdict(list)

    def see(self, turn: ModelTurn) -> None:
        if turn.previous and (lost := turn.lost_from_cache):
            request, cost = turn.request, _extra_cost(turn, lost)
            found = BrokenCache(Spend(lost, cost or 0, cost is not None), request.place, _cause(request, turn.previous))
            self._breaks[request.thread.session or request.place.path].append(found)

    def findings(self) -> Iterator[AuditFinding]:
        if not self._breaks:
            return
        every = [one for breaks in self._breaks.values() for one in breaks]
        totals = {session: _sum(breaks) for session, breaks in self._breaks.items()}
        ranked = heapq.nlargest(RANKED, totals, key=lambda session: totals[session].weight)
        worst = [max(self._breaks[session], key=lambda one: one.extra.weight) for session in ranked]
        total = _sum(every)
        extra = f"for {total.shown_cost} more" if total.known_cost or total.priced else "at an unknown price"
        where = f"{plural(len(every), 'turn')} of {plural(len(totals), 'session')}"
        sessions = [
            {"session": session, "path": one.place.path, "turns": len(self._breaks[session]), **_loss(totals[session])}
            for session, one in zip(ranked, worst, strict=True)
        ]
        yield RULE.finding(
            "all",
            f"the cache was lost on {where}: {total.tokens:,} tokens were read again, {extra}",
            (
                Sample(*one.place, one.cause, f"{totals[session].shown_cost} lost in this session")
                for session, one in zip(ranked[:SAMPLES_KEPT], worst, strict=False)
            ),
            lost_tokens=total.tokens,
            cost=total.cost,
            known_cost=total.known_cost,
            causes=dict(Counter(one.cause for one in every).most_common()),
            lines=[one.place.line for one in every if one.place.path == worst[0].place.path],
            sessions=sessions,
        )


def _sum(breaks: list[BrokenCache]) -> Spend:
    total = Spend()
    for one in breaks:
        total.add(one.extra)
    return total


def _loss(extra: Spend) -> dict[str, object]:
    return {"lost_tokens": extra.tokens, "cost": extra.cost, "known_cost": extra.known_cost}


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
