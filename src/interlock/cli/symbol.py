"""Find where a name is defined and used, in the checkout as it is now.

exit status: 0 found, 1 not found after a complete search, 2 unknown, or the search could not finish

examples:
  interlock symbol total
  interlock symbol Cart.total              also where Cart inherits it
  interlock symbol 'class Count(Aggregate)' --format json"""

import argparse

from interlock.cli import lookups
from interlock.lookup.symbols import find_symbol

configure = lookups.add_arguments


def run(arguments: argparse.Namespace) -> int:
    return lookups.report(find_symbol(".", " ".join(arguments.name), arguments.limit), arguments)
