"""The flags that several commands share: the model, its price, and where a trial's runs are made."""

import argparse
import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from interlock.cli.terminal import add_format, positive
from interlock.model.errors import InterlockError
from interlock.trace.money import PRICE_FORM

if TYPE_CHECKING:
    from interlock.agent import Model
    from interlock.trial.workers import Workers

DEFAULT_JOBS = 4


def add_model_options(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--model", required=required, metavar="PROVIDER:NAME", help="anthropic:NAME or openai:NAME")
    parser.add_argument("--base-url", metavar="URL", help="another server that speaks the provider's API")
    parser.add_argument("--api-key-env", metavar="NAME", help="the variable with the key to send, as for --base-url")
    add_price_option(parser)
    parser.add_argument("--max-tokens", type=int, default=8192, metavar="N", help="the longest reply (default: 8192)")
    parser.add_argument(
        "--thinking",
        type=lambda text: int(text) if text.isdecimal() else text,
        metavar="EFFORT",
        help="none, low, medium, high and so on; or, for Anthropic, a number of tokens",
    )
    parser.add_argument("--temperature", type=float, metavar="T", help="the sampling temperature")
    parser.add_argument("--top-p", type=float, metavar="P", help="the share of likely tokens that are sampled from")
    parser.add_argument("--context-window", type=positive, metavar="N", help="in tokens (default: as listed or learnt)")
    parser.add_argument(
        "--patience", type=float, default=120, metavar="SECONDS", help="how long to retry a busy server (default: 120)"
    )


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
        arguments.model,
        base_url=arguments.base_url,
        api_key=key,
        price=price,
        max_tokens=arguments.max_tokens,
        thinking=arguments.thinking,
        temperature=arguments.temperature,
        top_p=arguments.top_p,
        context_window=arguments.context_window,
        patience=arguments.patience,
    )


def add_trial_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="TRIAL.toml", help="the trial file")
    parser.add_argument(
        "--jobs", type=positive, metavar="N", help=f"runs at a time (default: {DEFAULT_JOBS}, or the cluster's threads)"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="make the runs on this Dask scheduler's workers")
    add_format(parser)


def workers_for(arguments: argparse.Namespace) -> AbstractContextManager["Workers"]:
    if arguments.cluster is None:
        from interlock.trial.workers import LocalWorkers

        return nullcontext(LocalWorkers(arguments.jobs or DEFAULT_JOBS))
    from interlock.trial.cluster import connect

    return connect(arguments.cluster, arguments.jobs)
