"""Find where a name is defined and used, in the checkout as it is now.

exit status: 0 found, 1 not found after a complete search, 2 unknown, or the search could not finish

examples:
  interlock symbol total
  interlock symbol Cart.total              also where Cart inherits it
  interlock symbol 'class Count(Aggregate)' --format json"""

import argparse

from interlock.cli.terminal import add_format, positive, print_json
from interlock.lookup.result import DEFAULT_LIMIT, Lookup
from interlock.lookup.search import find_symbol

EXIT_STATUS = {"found": 0, "not_found": 1, "unknown": 2, "error": 2}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", metavar="NAME", help="a name, a dotted name or the start of a definition")
    parser.add_argument(
        "--limit", type=positive, default=DEFAULT_LIMIT, metavar="N", help="places in each list (default: %(default)s)"
    )
    add_format(parser)


def print_lookup(answer: Lookup, arguments: argparse.Namespace) -> int:
    if arguments.format == "json":
        print_json(answer.as_json())
    else:
        print(answer.as_text())
    return EXIT_STATUS[answer.status]


def run(arguments: argparse.Namespace) -> int:
    return print_lookup(find_symbol(".", " ".join(arguments.name), arguments.limit), arguments)
