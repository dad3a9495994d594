"""The options that `trial` and `optimize` share."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from interlock.cli.terminal import add_format, positive
from interlock.trial.workers import LocalWorkers, Workers

DEFAULT_JOBS = 4


def add_trial_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="TRIAL.toml", help="the trial file")
    parser.add_argument(
        "--jobs", type=positive, metavar="N", help=f"runs at a time (default: {DEFAULT_JOBS}, or the cluster's threads)"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="make the runs on this Dask scheduler's workers")
    add_format(parser)


def workers_for(arguments: argparse.Namespace) -> AbstractContextManager[Workers]:
    if arguments.cluster is None:
        return nullcontext(LocalWorkers(arguments.jobs or DEFAULT_JOBS))
    from interlock.trial.cluster import connect

    return connect(arguments.cluster, arguments.jobs)
