"""The flags that choose a model and give its price."""

import argparse
import os
from typing import TYPE_CHECKING

from interlock.model.errors import InterlockError
from interlock.trace.money import PRICE_FORM

if TYPE_CHECKING:
    from interlock.agent import Model


def add_model_options(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--model", required=required, metavar="PROVIDER:NAME", help="anthropic:NAME or openai:NAME")
    parser.add_argument("--base-url", metavar="URL", help="another server that speaks the provider's API")
    parser.add_argument("--api-key-env", metavar="NAME", help="the variable with the key to send, as for --base-url")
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
    key = os.environ.get(arguments.api_key_env) if arguments.api_key_env else None
    if arguments.api_key_env and not key:
        raise InterlockError("the variable that --api-key-env names is not set", "Give its name, and not the key.")
    return Model(
        arguments.model, base_url=arguments.base_url, api_key=key, price=price, max_tokens=arguments.max_tokens
    )
