"""Print what agents are told at the start of a session. It is made from the policy, and changes only when that does.

example:
  interlock contract"""

import argparse

from interlock.cli.terminal import add_format, print_json
from interlock.gates.session_start import contract


def configure(parser: argparse.ArgumentParser) -> None:
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.format == "json":
        print_json({"contract": contract()})
    else:
        print(contract(), end="")
    return 0
