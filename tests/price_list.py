"""The price list that tests see, in place of the one that genai-prices ships and changes with each release.

It is fixed for the test process only. A test that starts `interlock` and needs a cost passes `--price`.
"""

from decimal import Decimal

from genai_prices import types
from genai_prices.data_snapshot import DataSnapshot

RATES = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")


def price(*rates):
    """Dollars per million tokens, in the order of RATES. A pair is the rate up to 200,000 tokens, and above."""

    def parse(rate):
        if isinstance(rate, tuple):
            return types.TieredPrices(parse(rate[0]), [types.Tier(200_000, parse(rate[1]))])
        return Decimal(str(rate))

    return types.ModelPrice(**dict(zip(RATES, map(parse, rates), strict=False)))


def model(name, prices, *aliases, **more):
    """An entry that, like many real ones, also matches any longer name."""
    match = types.ClauseOr([types.ClauseStartsWith(prefix) for prefix in (name, *aliases)])
    return types.ModelInfo(name, match, prices=prices, **more)


def provider(name, prefix, *models):
    return types.Provider(name, name, "", model_match=types.ClauseStartsWith(prefix), models=list(models))


FAST = types.PriceVariant({"speed": "fast"}, price(10, 50, 1, 12.5, 20))
PRICE_LIST = DataSnapshot(
    [
        provider(
            "anthropic",
            "claude",
            model(
                "claude-sonnet-4-5", price((3, 6), (15, 22.5), (0.3, 0.6), (3.75, 7.5), (6, 12)), "claude-sonnet-4.5"
            ),
            model("claude-sonnet-4-6", price(3, 15, 0.3, 3.75, 6)),
            model("claude-sonnet-4-0", price(3, 15, 0.3, 3.75, 6), "claude-sonnet-4"),
            model("claude-opus-4-6", price(5, 25, 0.5, 6.25, 10)),
            model("claude-opus-4-8", price(5, 25, 0.5, 6.25, 10), price_variants=[FAST]),
            model("claude-haiku-4-5", price(1, 5, 0.1, 1.25, 2)),
            model("claude-3-5-haiku-latest", price(0.8, 4, 0.08, 1, 1.6), "claude-3-5-haiku"),
        ),
        provider(
            "openai",
            "gpt",
            model("gpt-0", price(0, 0)),
            model("gpt-4o", price(2.5, 10, 1.25)),
            model("gpt-5.4", price(2.5, 15, 0.25)),
            model("gpt-5.5", price(5, 30, 0.5)),
            model("gpt-5", price(1.25, 10, 0.125), "gpt-5-codex"),
        ),
        provider("google", "gemini", model("gemini-2.5-pro", price(1.25, 10, 0.125))),
    ],
    from_auto_update=False,
)
