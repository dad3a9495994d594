"""What `symbol` and `callers` share."""

import argparse

from interlock.cli.terminal import add_format, positive, print_json
from interlock.lookup.result import DEFAULT_LIMIT, Lookup

EXIT_STATUS = {"found": 0, "not_found": 1, "unknown": 2, "error": 2}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", metavar="NAME", help="a name, a dotted name or the start of a definition")
    parser.add_argument(
        "--limit", type=positive, default=DEFAULT_LIMIT, metavar="N", help="places in each list (default: %(default)s)"
    )
    add_format(parser)


def report(answer: Lookup, arguments: argparse.Namespace) -> int:
    if arguments.format == "json":
        print_json(answer.as_json())
    else:
        print(answer.as_text())
    return EXIT_STATUS[answer.status]
