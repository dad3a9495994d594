"""The flags that choose a model and give its price."""

import argparse
from typing import TYPE_CHECKING

from interlock.model.errors import InterlockError
from interlock.trace.money import PRICE_FORM

if TYPE_CHECKING:
    from interlock.agent import Model


def add_model_options(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--model", required=required, metavar="PROVIDER:NAME", help="anthropic:NAME or openai:NAME")
    parser.add_argument("--base-url", metavar="URL", help="another server that speaks the provider's API")
    add_price_option(parser)
    parser.add_argument("--max-tokens", type=int, default=8192, metavar="N", help="the longest reply (default: 8192)")


def add_price_option(parser: argparse.ArgumentParser) -> None:
    meaning = f"dollars per million tokens, as {PRICE_FORM} or MODEL=free"
    parser.add_argument("--price", action="append", default=[], metavar="MODEL=RATES", help=meaning)


def model_from(arguments: argparse.Namespace) -> "Model":
    from interlock.agent import Model
    from interlock.trace.prices import parse_price

    prices = dict(map(parse_price, arguments.price))
    name = arguments.model.partition(":")[2]
    price = prices.get(name) or prices.get(arguments.model)
    if prices and name and not price:
        raise InterlockError(f"no --price is for `{name}`", f"Write it as --price {name}=RATES.")
    return Model(arguments.model, base_url=arguments.base_url, price=price, max_tokens=arguments.max_tokens)
