import pytest
from genai_prices.data import providers
from genai_prices.data_snapshot import DataSnapshot

from interlock.model.errors import InterlockError
from interlock.trace import prices
from interlock.trace.prices import Prices
from interlock.trace.usage import Usage


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        ("claude-sonnet-4-5", Usage(input=200_000), 0.60),
        ("claude-sonnet-4-5", Usage(input=200_001), 1.200006),
        ("claude-sonnet-4-5", Usage(input=1, cache_read=200_000), 0.120006),
        ("claude-sonnet-4-6", Usage(cache_write=100_000), 0.375),
        ("claude-sonnet-4-6", Usage(cache_write=100_000, cache_write_1h=100_000), 0.60),
        ("claude-sonnet-4-20250514", Usage(output=1000), 0.015),
        ("claude-opus-4-6[1m]", Usage(output=1000), 0.025),
        ("claude-3-5-haiku-20241022", Usage(output=1000), 0.004),
        ("claude-sonnet-4.5", Usage(output=1000), 0.015),
        ("openai/gpt-4o", Usage(input=1000, cache_read=1000), 0.00375),
        ("GPT-5-codex", Usage(output=1000), 0.01),
    ],
)
def test_a_listed_model_is_priced(model, usage, dollars):
    assert Prices().cost(model, usage).total == pytest.approx(dollars)


@pytest.mark.parametrize("model", ["claude-sonnet-4-5-typo", "gemini-2.5-pro-ultra", "mine", "nobody/gpt-4o", ""])
def test_a_near_match_is_no_price(model):
    assert Prices().find(model) is None


def test_a_listed_price_of_zero_is_unknown():
    assert Prices().find("gpt-0") is None


def test_the_list_that_the_library_ships_can_be_read(monkeypatch):
    """Only its form is relied on here, and no model or price in it."""
    monkeypatch.setattr(prices, "get_snapshot", lambda: DataSnapshot(providers, from_auto_update=False))
    monkeypatch.setattr(prices, "_listed_model", prices._listed_model.__wrapped__)
    names = [f"{provider.id}/{model.id}" for provider in providers for model in provider.models[:5]]
    found = [price for price in map(Prices().find, names) if price]
    assert found
    assert all(price.input > 0 and price.output > 0 for price in found)


def test_a_billing_type_with_no_rate_is_unknown():
    assert Prices().cost("gpt-4o", Usage(input=10, cache_write=10)) is None


def test_fast_mode_has_its_own_price_or_none():
    usage = Usage(output=1000)
    assert Prices().cost("claude-opus-4-8", usage, fast=True).total == 2 * Prices().cost("claude-opus-4-8", usage).total
    assert Prices().cost("claude-haiku-4-5", usage, fast=True) is None


def test_the_users_price_comes_first():
    prices = Prices.parse(["gpt-4o=1,2,0.5", "qwen3:8b=free"])
    assert prices.cost("gpt-4o", Usage(input=10**6, cache_read=10**6, output=10**6)).total == 3.5
    assert prices.cost("qwen3:8b", Usage(5, 5, 5, 5, 5)).total == 0


@pytest.mark.parametrize("option", ["free", "=free", "m=", "m=1", "m=1,x", "m=-1,2", "m=nan,1", "m=1,2,3,4,5,6"])
def test_a_bad_price_is_explained(option):
    with pytest.raises(InterlockError, match="is not a price"):
        Prices.parse([option])


def test_both_ways_of_counting_give_the_same_usage():
    anthropic = {"input_tokens": 10, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20}
    assert Usage.from_anthropic(anthropic) == Usage.from_prompt(100, cache_read=70, cache_write=20)
