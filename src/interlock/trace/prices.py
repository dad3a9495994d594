"""What a request costs, from the user's prices or the offline list of genai-prices. Unknown is None, never 0."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache

from genai_prices import types
from genai_prices.data_snapshot import get_snapshot

from interlock.model.errors import InterlockError
from interlock.trace.money import PRICE_FORM
from interlock.trace.usage import Usage

MILLION = 1_000_000
# A release date, "latest" or a context size still names the same model. Any other suffix may be another one.
SAME_MODEL_SUFFIX = r"([-@]\d{8}|-\d{4}-\d\d-\d\d|-latest)?(\[1m\])?$"


@dataclass(frozen=True, slots=True)
class Cost:
    """Dollars by billing type."""

    input: float = 0.0
    cache_read: float = 0.0
    cache_write: float = 0.0
    output: float = 0.0

    @property
    def total(self) -> float:
        return self.input + self.cache_read + self.cache_write + self.output


@dataclass(frozen=True, slots=True)
class Price:
    """Dollars per million tokens. A cache rate that nobody gave is None."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    cache_write_1h: float | None = None

    def __post_init__(self) -> None:
        rates = (getattr(self, field.name) for field in fields(self))
        if not all(rate is None or 0 <= rate < math.inf for rate in rates):
            raise ValueError("a rate must be a finite number, zero or more")

    def cost(self, usage: Usage) -> Cost | None:
        """Return the cost of a usage, or None if it has tokens of a type that has no rate."""
        short_writes = max(usage.cache_write - usage.cache_write_1h, 0)
        cached = (
            (usage.cache_read, self.cache_read),
            (short_writes, self.cache_write),
            (usage.cache_write_1h, self.cache_write_1h),
        )
        if any(tokens and rate is None for tokens, rate in cached):
            return None
        read, write, write_1h = (tokens * (rate or 0) / MILLION for tokens, rate in cached)
        return Cost(usage.input * self.input / MILLION, read, write + write_1h, usage.output * self.output / MILLION)


FREE = Price(0, 0, 0, 0, 0)


class Prices:
    """The user's own prices, by exact model name, and behind them the list."""

    def __init__(self, given: Mapping[str, Price] | None = None) -> None:
        self._given = dict(given or {})

    @classmethod
    def parse(cls, options: Iterable[str]) -> "Prices":
        """Parse the values of `--price`."""
        return cls(dict(map(parse_price, options)))

    def find(self, model: str, prompt: int = 0, *, at: datetime | None = None, fast: bool = False) -> Price | None:
        """Return the rates of one request. A long prompt reprices all of it, so never ask for a sum of requests."""
        if model in self._given:
            return self._given[model]
        listed = _listed_model(model.lower())
        if listed is None or (fast and not any("speed" in variant.when for variant in listed.price_variants or ())):
            return None
        rates = listed.get_prices(at or datetime.now(UTC), {"speed": "fast"} if fast else None)
        input, output, *cached = (_rate(getattr(rates, f"{field.name}_mtok"), prompt) for field in fields(Price))
        # The list holds zeros for models whose price it does not know. Only the user can declare a model free.
        return Price(input, output, *cached) if input and output else None

    def cost(self, model: str, usage: Usage, *, at: datetime | None = None, fast: bool = False) -> Cost | None:
        """Return what one request cost."""
        price = self.find(model, usage.prompt, at=at, fast=fast)
        return price.cost(usage) if price else None


def parse_price(option: str) -> tuple[str, Price]:
    """Return the model and the price in one value of `--price`."""
    model, _, rates = option.rpartition("=")
    try:
        price = FREE if rates == "free" else Price(*map(float, rates.split(",")))
    except (TypeError, ValueError):
        price = None
    if not model or price is None:
        raise InterlockError(f"`{option}` is not a price", f"Give {PRICE_FORM} per million tokens, or MODEL=free.")
    return model, price


def listed_window(model: str) -> int | None:
    """Return the tokens in a model's context window, if the list knows them."""
    listed = _listed_model(model.lower())
    return listed.context_window if listed else None


@cache
def _listed_model(model: str) -> types.ModelInfo | None:
    """Return the entry for `NAME` or `PROVIDER/NAME`.

    The list also matches by prefix, which is a guess, so we refuse that.
    """
    provider, name = model.split("/", 1) if "/" in model else (None, model)
    stem = re.sub(SAME_MODEL_SUFFIX, "", name, count=1)
    try:
        _, listed = get_snapshot().find_provider_model(name.removesuffix("[1m]"), None, provider, None)
    except LookupError:
        return None
    return listed if {name, stem} & {listed.id.lower(), *_spelled_out(listed.match)} else None


def _spelled_out(clause: types.MatchLogic) -> Iterator[str]:
    match clause:
        case types.ClauseEquals(name) | types.ClauseStartsWith(name) | types.ClauseContains(name):
            yield name.lower()
        case types.ClauseOr(clauses) | types.ClauseAnd(clauses):
            for inner in clauses:
                yield from _spelled_out(inner)


def _rate(rate: Decimal | types.TieredPrices | None, prompt: int) -> float | None:
    if isinstance(rate, types.TieredPrices):
        return float(next((tier.price for tier in reversed(rate.tiers) if prompt > tier.start), rate.base))
    return None if rate is None else float(rate)
