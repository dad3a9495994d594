"""Find what calls a function or builds a class, in the checkout as it is now.

A caller is `resolved` where imports and types lead to the definition, and `by-name-only` where the code cannot tell.
Where there may be callers that cannot be listed, the answer says why.

exit status: 0 the name exists, 1 not found after a complete search, 2 unknown, or the search could not finish

examples:
  interlock callers total
  interlock callers Cart.total --format json"""

import argparse

from interlock.cli import symbol
from interlock.lookup.callers import find_callers

configure = symbol.configure


def run(arguments: argparse.Namespace) -> int:
    return symbol.print_lookup(find_callers(".", " ".join(arguments.name), arguments.limit), arguments)
