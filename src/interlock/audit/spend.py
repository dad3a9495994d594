"""Tokens and dollars, added up by billing type, source, model, session and day."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from interlock.audit.context import Context
from interlock.audit.events import OUTPUT, UNSEEN, ModelRequest, TokenSource
from interlock.audit.periods import period_of
from interlock.trace.money import dollars
from interlock.trace.prices import Price
from interlock.trace.usage import Usage

BILLING_TYPES = ("cache_read", "cache_write", "input", "output")  # in the order that they lie in a request


@dataclass(slots=True)
class Spend:
    tokens: float = 0
    known_cost: float = 0.0  # of the tokens that have a price
    priced: bool = True
    unrecorded_tokens: float = 0  # output that a placeholder count left out, estimated from its text
    unrecorded_cost: float = 0.0

    @property
    def estimated(self) -> "Spend":
        """The spend with its unrecorded output added."""
        return Spend(self.tokens + self.unrecorded_tokens, self.known_cost + self.unrecorded_cost, self.priced)

    @property
    def cost(self) -> float | None:
        return self.known_cost if self.priced else None

    @property
    def shown_cost(self) -> str:
        return f"{dollars(self.known_cost)} + unknown" if self.known_cost and not self.priced else dollars(self.cost)

    @property
    def weight(self) -> tuple[float, float]:
        """What spends are ranked by."""
        return self.known_cost + self.unrecorded_cost, self.tokens + self.unrecorded_tokens

    def add(self, other: "Spend", share: float = 1) -> None:
        self.tokens += other.tokens * share
        self.known_cost += other.known_cost * share
        self.priced = self.priced and other.priced
        self.unrecorded_tokens += other.unrecorded_tokens * share
        self.unrecorded_cost += other.unrecorded_cost * share


def bill(usage: Usage, price: Price | None) -> dict[str, Spend]:
    """Return one request's spend by billing type. A missing rate leaves only its own type unpriced."""
    whole = price.cost(usage) if price else None
    spends = {}
    for kind in BILLING_TYPES:
        tokens = getattr(usage, kind)
        cost = whole or (price.cost(_only(kind, usage)) if price else None)
        spends[kind] = Spend(tokens, getattr(cost, kind)) if cost else Spend(tokens, priced=not tokens)
    return spends


def _only(kind: str, usage: Usage) -> Usage:
    hour = usage.cache_write_1h if kind == "cache_write" else 0
    return replace(Usage(cache_write_1h=hour), **{kind: getattr(usage, kind)})


@dataclass
class Totals:
    """The whole spend, split in several ways."""

    overall: Spend = field(default_factory=Spend)
    by_type: dict[str, Spend] = field(default_factory=lambda: {kind: Spend() for kind in BILLING_TYPES})
    by_source: defaultdict[TokenSource, Spend] = field(default_factory=lambda: defaultdict(Spend))
    by_model: defaultdict[str, Spend] = field(default_factory=lambda: defaultdict(Spend))
    by_session: defaultdict[str, Spend] = field(default_factory=lambda: defaultdict(Spend))
    by_day: defaultdict[str, Spend] = field(default_factory=lambda: defaultdict(Spend))
    requests: int = 0
    placeholders: int = 0  # requests whose output count was never finalised

    @property
    def cache_hit_rate(self) -> float | None:
        prompt = self.overall.tokens - self.by_type["output"].tokens
        return self.by_type["cache_read"].tokens / prompt if prompt else None

    def charge(self, request: ModelRequest, spends: dict[str, Spend], context: Context) -> None:
        start, session, day = 0, request.thread.session or request.place.path, period_of(request.time, "day")
        for kind, spend in spends.items():
            end = start + getattr(request.usage, kind)
            if spend.tokens or spend.unrecorded_tokens:
                splits = self.by_type[kind], self.by_model[request.model], self.by_session[session], self.by_day[day]
                for total in (self.overall, *splits):
                    total.add(spend)
                for source, share in _shares(kind, request, context, start, end):
                    self.by_source[source].add(spend, share)
            start = end


def _shares(
    kind: str, request: ModelRequest, context: Context, start: int, end: int
) -> Iterator[tuple[TokenSource, float]]:
    if kind == "output":
        yield OUTPUT, 1
    elif request.aside:
        yield UNSEEN, 1
    else:
        yield from context.shares(start, end)
